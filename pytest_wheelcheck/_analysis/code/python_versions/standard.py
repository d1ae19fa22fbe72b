"""What the standard library of each Python has. scripts/standard_library.py writes the table."""

from __future__ import annotations

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ...._wheel.pythons import Python
from .pythons import Pythons


class StandardLibrary(NamedTuple):
    """`modules` are the top-level ones of any Python 3. The rest give the version of each change, by dotted name.

    subscripts: since when a class takes one, as in `list[int]`.
    keywords: since when a function or class takes each of its newer keywords.
    removed_keywords: since when it refuses each keyword that it once took.
    type_counts: since when a generic takes a number of types, as in `Generator[int]`.
    """

    modules: frozenset[str]
    added: dict[str, Python]
    removed: dict[str, Python]
    subscripts: dict[str, Python]
    keywords: dict[str, dict[str, Python]]
    removed_keywords: dict[str, dict[str, Python]]
    type_counts: dict[tuple[str, int], Python]


@cache
def library() -> StandardLibrary:
    table = json.loads(files(__package__).joinpath("standard_library.json").read_bytes())
    found = StandardLibrary(frozenset(table["modules"]), {}, {}, {}, {}, {}, {})
    for text, changes in table["changes"].items():
        major, minor = map(int, text.split("."))
        found.added.update(dict.fromkeys(changes.get("added", ()), (major, minor)))
        found.removed.update(dict.fromkeys(changes.get("removed", ()), (major, minor)))
        found.subscripts.update(dict.fromkeys(changes.get("subscripts", ()), (major, minor)))
        for name, keyword in map(str.split, changes.get("keywords", ())):
            found.keywords.setdefault(name, {})[keyword] = major, minor
        for name, keyword in map(str.split, changes.get("removed_keywords", ())):
            found.removed_keywords.setdefault(name, {}).setdefault(keyword, (major, minor))
        for name, count in map(str.split, changes.get("type_counts", ())):
            found.type_counts[name, int(count)] = major, minor
    return found


def is_standard(top: str, pythons: Pythons) -> bool:
    """Whether a top-level module comes with Python. One of Python 2 counts only if that is among these versions."""
    if library().removed.get(top) == (3, 0):
        return min(pythons) < (3, 0)
    return top in library().modules or top == "test"


def lacking(name: str, pythons: Pythons) -> Pythons:
    """The versions whose standard library does not have a dotted name yet, or any more."""
    added, removed = change_of(name, library().added), change_of(name, library().removed)
    return frozenset(each for each in pythons if (added and each < added[1]) or (removed and each >= removed[1]))


def change_of(name: str, changes: dict[str, Python]) -> tuple[str, Python] | None:
    """The longest start of a dotted name that is among these changes, and its version."""
    while name and name not in changes:
        name = name.rpartition(".")[0]
    return (name, changes[name]) if name else None
