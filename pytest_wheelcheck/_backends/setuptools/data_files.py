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
    folders: dict[str, list[str]] = {}
    for item in items if isinstance(items, (list, tuple)) else ():
        match item:
            case str():
                folders.setdefault("", []).append(item)
            case (str(folder), entries):
                folders.setdefault(folder, []).extend(strings_in(entries))
    return folders


def matches(entry: str, path: str) -> bool:
    """setuptools searches without recursion, so `**` is one folder, as `*` is."""
    return glob_matches(posixpath.normpath(entry).replace("**", "*"), path, dotfiles=False)


def copies(key: str, folders: dict[str, list[str]], files: Collection[str]) -> Iterator[CopiedFile]:
    """Each file goes straight into its target folder, without the folders that it has in the source."""
    for folder, entries in folders.items():
        for entry in entries:
            plain = posixpath.normpath(entry)
            paths = [plain] if plain in files else sorted(path for path in files if matches(entry, path))
            for path in paths:
                installed = posixpath.normpath(posixpath.join(folder, posixpath.basename(path))).lstrip("/")
                yield CopiedFile(path, "data", installed, ListEntry(key, entry))
