"""What an sdist's file name says. This is apart from `sdistfile`, so that to know a name loads no archive reader."""

from __future__ import annotations

from contextlib import suppress

from packaging.utils import canonicalize_name
from packaging.version import Version

SDIST_SUFFIXES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip")


def project_of_sdist(filename: str) -> str | None:
    """None if the file is not named as an sdist is."""
    with suppress(ValueError):
        return split_sdist_name(filename)[0]
    return None


def split_sdist_name(filename: str) -> tuple[str, Version]:
    """Raises ValueError. Older sdists have hyphens in the project's name, and suffixes that packaging refuses."""
    for suffix in SDIST_SUFFIXES:
        if filename.endswith(suffix):
            name, _, version = filename.removesuffix(suffix).rpartition("-")
            return canonicalize_name(name), Version(version)
    raise ValueError(f"{filename} is no sdist")
