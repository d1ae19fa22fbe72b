"""The entries by which a configuration lists files to ship."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .._wheel.layout import paths_below
from .configuration import Configuration
from .patterns import Matches


class PackageFile(NamedTuple):
    """A file of a package, with its `path` in site-packages and its `source_path` in the project."""

    path: str
    source_path: str


class ListEntry(NamedTuple):
    """An entry of a list as it is written, with the last part of the list's key: ("artifacts", "demo/*.js")."""

    key: str
    entry: str


class CopiedFile(NamedTuple):
    """A file that a setting copies into the wheel. `scheme` is "site", or a subfolder of .data such as "scripts"."""

    source_path: str
    scheme: str
    path: str
    setting: ListEntry


class IncludePattern(NamedTuple):
    """An entry that selects files to ship, with a function that tells whether it matches a file.

    `glob` is the entry as a pattern for one of the file's two paths. It serves to find the files that may match.
    """

    setting: ListEntry
    matches: Callable[[PackageFile], bool]
    glob: str


def copies_of(setting: ListEntry, configuration: Configuration, scheme: str, target: str = "") -> Iterator[CopiedFile]:
    """Yield a `CopiedFile` for each of the project's files that an entry copies into the wheel.

    The entry names a file or a folder, which is installed at `target`. With the entry "assets" and the target
    "demo/static", assets/a.css is installed as demo/static/a.css.
    """
    place = posixpath.normpath(setting.entry)
    copied = [place] if place in configuration.files else paths_below(place, configuration.sorted_files)
    for path in copied:
        installed = posixpath.normpath(target + path.removeprefix(place)).lstrip("/")
        yield CopiedFile(path, scheme, installed, setting)


def patterns_of(key: str, entries: Iterable[str], matches: Matches) -> Iterator[IncludePattern]:
    """Yield a pattern for each entry that is not negated. `matches` is given the entry, and a path in the source."""

    def pattern(entry: str) -> IncludePattern:
        return IncludePattern(ListEntry(key, entry), lambda file: matches(entry, file.source_path), entry)

    return (pattern(entry) for entry in entries if not entry.startswith("!"))
