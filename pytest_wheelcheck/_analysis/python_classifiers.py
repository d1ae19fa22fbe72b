"""Compares the Python versions in a project's classifiers with its Requires-Python."""

from __future__ import annotations

import re

from .._wheel.metadata import Metadata
from .._wheel.pythons import VERSIONS, allows

_PYTHON = re.compile(r"Programming Language :: Python :: ([23])(?:\.(\d{1,2}))?(?: :: Only)?")


def excluded_pythons(metadata: Metadata) -> list[str]:
    """Return the versions, such as '2' or '3.8', that a classifier names and Requires-Python excludes."""
    excluded = []
    for classifier in metadata.get_all("Classifier"):
        match = _PYTHON.fullmatch(classifier.strip())
        if not match:
            continue
        version = tuple(int(part) for part in match.groups() if part)
        pythons = [version]
        if len(version) == 1:  # A bare major version stands for all its minor versions.
            pythons = [python for python in VERSIONS if python[:1] == version]
        if not any(allows(metadata.requires_python, python) for python in pythons):
            excluded.append(".".join(map(str, version)))
    return list(dict.fromkeys(excluded))
