"""The option `data_files`, which installs files outside the packages."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from typing import Any

from ..configuration import strings_in
from ..listing import CopiedFile, ListEntry
from ..patterns import glob_matches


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
    for folder, entries in folders.items():
        for entry in entries:
            for path in _files_matching(entry, files):
                installed = posixpath.normpath(posixpath.join(folder, posixpath.basename(path))).lstrip("/")
                yield CopiedFile(path, "data", installed, ListEntry(key, entry))


def _files_matching(entry: str, files: Collection[str]) -> list[str]:
    exact_path = posixpath.normpath(entry)
    if exact_path in files:
        return [exact_path]
    return sorted(path for path in files if matches(entry, path))
