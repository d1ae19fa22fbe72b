"""The option `data_files`, which installs files outside the packages."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from typing import Any

from ..configuration import strings_in
from ..listing import CopiedFile, ListEntry
from ..patterns import PatternList, glob_matches


def by_folder(value: Any) -> dict[str, list[str]]:
    """Return the entries for each target folder, from a table or from the list of pairs that setup() takes."""
    items = list(value.items()) if isinstance(value, dict) else value
    if not isinstance(items, (list, tuple)):
        return {}
    folders: dict[str, list[str]] = {}
    for item in items:
        match item:
            case str():
                folders.setdefault("", []).append(item)
            case (str(folder), entries):
                folders.setdefault(folder, []).extend(strings_in(entries))
    return folders


def matches(entry: str, path: str) -> bool:
    """Return whether an entry matches a path. setuptools searches without recursion, so `**` is the same as `*`."""
    return glob_matches(posixpath.normpath(entry).replace("**", "*"), path, dotfiles=False)


def copies(key: str, folders: dict[str, list[str]], files: Collection[str]) -> Iterator[CopiedFile]:
    """Yield a `CopiedFile` for each of the project's `files` that `data_files` lists.

    Only the file's base name is kept: docs/man/demo.1 with the target "share/man" is installed as share/man/demo.1.
    """
    paths_by_entry = _files_matching(set().union(*folders.values()), files)
    for folder, entries in folders.items():
        for entry in entries:
            for path in paths_by_entry[entry]:
                installed = posixpath.normpath(posixpath.join(folder, posixpath.basename(path))).lstrip("/")
                yield CopiedFile(path, "data", installed, ListEntry(key, entry))


def _files_matching(entries: set[str], files: Collection[str]) -> dict[str, list[str]]:
    """Return the files that each entry selects. An entry that is the exact path of a file selects only that file."""
    globs = {entry for entry in entries if posixpath.normpath(entry) not in files}
    paths_by_entry = {entry: [] if entry in globs else [posixpath.normpath(entry)] for entry in entries}
    if globs:
        patterns = PatternList(globs, matches)
        for path in sorted(files):
            for entry in patterns.matching(path):
                paths_by_entry[entry].append(path)
    return paths_by_entry
