"""What the standard library of each Python has. scripts/standard_library.py writes the table."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...._wheel.pythons import Python
from .pythons import Pythons


class StandardLibrary(NamedTuple):
    """The changes to the standard library. Each dictionary goes from a dotted name to the version of the change.

    modules: the top-level modules of any Python 3.
    subscripts: the first version on which a class takes a subscript, as in `list[int]`.
    keywords: for a function or class, the first version that accepts each of its newer keyword arguments.
    removed_keywords: the first version that rejects each keyword argument that a function once accepted.
    type_counts: the first version on which a generic takes that number of types, as in `Generator[int]`.
    """

    modules: frozenset[str]
    added: dict[str, Python]
    removed: dict[str, Python]
    subscripts: dict[str, Python]
    keywords: dict[str, dict[str, Python]]
    removed_keywords: dict[str, dict[str, Python]]
    type_counts: dict[tuple[str, int], Python]


class LibraryChange(NamedTuple):
    """A dotted name that this version of Python added or removed."""

    name: str
    python: Python


@cache
def library() -> StandardLibrary:
    """Return the table of changes, which is read once."""
    table = json.loads(Path(__file__).with_name("standard_library.json").read_bytes())
    result = StandardLibrary(frozenset(table["modules"]), {}, {}, {}, {}, {}, {})
    for version, changes in table["changes"].items():
        major, minor = version.split(".")
        python = (int(major), int(minor))
        result.added.update(dict.fromkeys(changes.get("added", ()), python))
        result.removed.update(dict.fromkeys(changes.get("removed", ()), python))
        result.subscripts.update(dict.fromkeys(changes.get("subscripts", ()), python))
        # Each entry of the other lists is a dotted name, a space and a detail, as in 'builtins.zip strict'.
        for entry in changes.get("keywords", ()):
            name, keyword = entry.split()
            result.keywords.setdefault(name, {})[keyword] = python
        for entry in changes.get("removed_keywords", ()):
            name, keyword = entry.split()
            result.removed_keywords.setdefault(name, {}).setdefault(keyword, python)
        for entry in changes.get("type_counts", ()):
            name, count = entry.split()
            result.type_counts[name, int(count)] = python
    return result


def is_standard(top: str, pythons: Pythons) -> bool:
    """Return whether a top-level module comes with Python. A Python 2 module counts only if `pythons` has Python 2."""
    if library().removed.get(top) == (3, 0):
        return min(pythons) < (3, 0)
    return top in library().modules or top == "test"


def lacking(name: str, pythons: Pythons) -> Pythons:
    """Return the versions whose standard library lacks a dotted name, because it was added later or was removed."""
    without: set[Python] = set()
    if added := change_of(name, library().added):
        without.update(python for python in pythons if python < added.python)
    if removed := change_of(name, library().removed):
        without.update(python for python in pythons if python >= removed.python)
    return frozenset(without)


def change_of(name: str, changes: dict[str, Python]) -> LibraryChange | None:
    """Return the change to a dotted name, or else to the nearest module or class that contains it."""
    while name and name not in changes:
        name = name.rpartition(".")[0]
    return LibraryChange(name, changes[name]) if name else None
