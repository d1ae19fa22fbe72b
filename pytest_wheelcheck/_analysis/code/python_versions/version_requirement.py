"""What a piece of code needs of Python's version."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ...._wheel.pythons import Python
from ..parsing.guards import Guard, Guards
from .pythons import Pythons


class VersionNeed(NamedTuple):
    """`what` came with the version `change`, or went with it if `how` is 'removed'.

    Syntax has to compile wherever it stands, so it has no guard. `backport` is a project that makes the code work.
    `is_documented`: the docstring of the function that has the code names that version.
    `is_chosen`: it is in a branch of a function, which the caller may never take.
    `is_forward_reference`: an annotation uses a name that does not exist yet.
    """

    what: str
    line: int
    change: Python
    how: Literal["syntax", "added", "removed"] = "syntax"
    deferred: bool = False
    skipped_on: Pythons = frozenset()
    backport: str = ""
    is_documented: bool = False
    is_forward_reference: bool = False
    is_chosen: bool = False

    def fails_on(self, pythons: Pythons) -> Pythons:
        has_gone = self.how == "removed"
        return frozenset(python for python in pythons - self.skipped_on if (python >= self.change) == has_gone)

    def under(self, guard: Guard, errors: Iterable[str]) -> list[VersionNeed]:
        """This need as it stands under a guard, if it can still fail there with one of these errors."""
        if guard.handling or guard.conditions - {"choice"} or guard.survives(set(errors)):
            return []
        return [self._replace(deferred=guard.deferred, skipped_on=guard.skipped_on, is_chosen=bool(guard.conditions))]


def with_documentation(needs: Iterable[VersionNeed], guards: Guards) -> Iterator[VersionNeed]:
    """The same needs, with `is_documented` set."""
    documented: dict[Python, set[int]] = {}
    for need in needs:
        if need.deferred and need.how == "added":
            if need.change not in documented:
                documented[need.change] = _documented_lines(guards, need.change)
            need = need._replace(is_documented=need.line in documented[need.change])
        yield need


def _documented_lines(guards: Guards, python: Python) -> set[int]:
    """The lines of the functions whose docstring names this Python. A bare number may be the project's own version."""
    major, minor = python
    mention = re.compile(rf"(?i)python\W*{major}\.{minor}\b")
    return {
        line
        for function, _, _ in guards.functions
        if mention.search(ast.get_docstring(function, clean=False) or "")
        for line in range(function.lineno, (function.end_lineno or function.lineno) + 1)
    }


def first_of_each(needs: Iterable[VersionNeed]) -> tuple[VersionNeed, ...]:
    """Of the needs that fail alike and have one cure, the first in the text."""
    kept: dict[VersionNeed, VersionNeed] = {}
    for need in sorted(needs, key=lambda need: need.line):
        kept.setdefault(need._replace(line=0, what="" if need.how == "syntax" else need.what), need)
    return tuple(kept.values())
