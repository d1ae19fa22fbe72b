"""Parsing an sdist's file name. This is separate from `sdistfile`, so that using it does not import tarfile."""

from __future__ import annotations

from contextlib import suppress

from packaging.utils import canonicalize_name
from packaging.version import Version

SDIST_SUFFIXES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip")


def project_of_sdist(filename: str) -> str | None:
    """Return the project's normalised name, or None if this is not the file name of an sdist."""
    with suppress(ValueError):
        return split_sdist_name(filename)[0]
    return None


def split_sdist_name(filename: str) -> tuple[str, Version]:
    """Return the project's name and version, or raise ValueError.

    Unlike packaging's parser, this accepts the suffixes of older sdists, such as .tar.bz2.
    """
    for suffix in SDIST_SUFFIXES:
        if filename.endswith(suffix):
            name, _, version = filename.removesuffix(suffix).rpartition("-")
            return canonicalize_name(name), Version(version)
    raise ValueError(f"{filename} is no sdist")
