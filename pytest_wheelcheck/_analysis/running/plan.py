"""The order in which the probe imports modules.

Importing `a.b` imports `a` first, so the import of `a.b` can start from a process that has imported `a`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Step(NamedTuple):
    """One import.

    Attributes:
        name: A module, or `module:attribute` for an entry point.
        parent_index: The index of the step that imports its parent, or -1 for a top-level module.
    """

    name: str
    parent_index: int


def parent_of(name: str) -> str:
    """Return what Python imports just before a name: 'a' for both 'a.b' and 'a:main', and '' for 'a'."""
    return name.partition(":")[0] if ":" in name else name.rpartition(".")[0]


def steps_for(names: Iterable[str]) -> list[Step]:
    """Return the steps for the names and for the packages above them. A parent comes before its children."""
    children: dict[str, set[str]] = {}
    for name in names:
        while name:
            children.setdefault(parent_of(name), set()).add(name)
            name = parent_of(name)
    steps: list[Step] = []

    def add_children(parent: str, index: int) -> None:
        for child in sorted(children.get(parent, ())):
            steps.append(Step(child, index))
            add_children(child, len(steps) - 1)

    add_children("", -1)
    return steps
