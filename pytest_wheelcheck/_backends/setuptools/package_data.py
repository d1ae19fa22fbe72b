"""The entries of package-data and exclude-package-data, as globs."""

from __future__ import annotations

import posixpath
from typing import Any

from ..configuration import strings_in
from ..glob_index import GlobIndex
from ..listing import PackageFile
from ..patterns import glob_matches


def glob_of(package: str, entry: str) -> str:
    """Return an entry that is listed under the name `package` as a glob that starts at site-packages.

    The entry may lead out of the package's folder: `../web/*` under "demo.app" gives demo/web/*.
    """
    if package in ("*", ""):
        return "**/" + posixpath.normpath(entry).replace("../", "")
    folder = package.replace(".", "/")
    return posixpath.normpath(f"{folder}/{entry}")


def matches(glob: str, file: PackageFile) -> bool:
    return glob_matches(glob, file.path)


def index_by_package(table: dict[str, Any]) -> dict[str, GlobIndex[str]]:
    """Return an index of each package's entries, in which to look up a path within that package."""
    indexes = {}
    for package, entries in table.items():
        indexes[package] = GlobIndex((entry, entry) for entry in strings_in(entries))
    return indexes
