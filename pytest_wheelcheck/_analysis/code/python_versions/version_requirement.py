"""The record of one use of a feature that only some versions of Python have."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from ...._wheel.pythons import Python
from ..parsing.guards import Guard, Guards
from .pythons import Pythons


class VersionNeed(NamedTuple):
    """A feature that some code uses, and that only some versions of Python have.

    what: the feature, as a message names it.
    change: the version that added the feature, or that removed it if `how` is 'removed'.
    deferred, skipped_on: as in the code's `Guard`. Syntax must compile wherever it stands, so it has no guard.
    backport: a project that makes the code work on every version.
    is_documented: the docstring of the enclosing function names the version `change`.
    is_forward_reference: the feature is an annotation that uses a name before the name exists.
    is_in_branch: the code is in a branch of a function, which the caller may never take.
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
    is_in_branch: bool = False

    def fails_on(self, pythons: Pythons) -> Pythons:
        """Return those of these versions that run the code but lack the feature."""
        running = pythons - self.skipped_on
        if self.how == "removed":
            return frozenset(python for python in running if python >= self.change)
        return frozenset(python for python in running if python < self.change)

    def under(self, guard: Guard, errors: Collection[str]) -> list[VersionNeed]:
        """Return `[need]`, a copy of this need that records under which conditions its code runs.

        Return `[]` if an enclosing `try` or `if` may handle or avoid `errors`, which are the exceptions that the code
        raises on a Python that lacks the feature.
        """
        if guard.protects(errors):
            return []
        is_in_branch = bool(guard.conditions)
        return [self._replace(deferred=guard.deferred, skipped_on=guard.skipped_on, is_in_branch=is_in_branch)]


def with_documentation(needs: Iterable[VersionNeed], guards: Guards) -> Iterator[VersionNeed]:
    """Yield the same needs, with `is_documented` set on those whose function's docstring names the version."""
    documented: dict[Python, set[int]] = {}
    for need in needs:
        if need.deferred and need.how == "added":
            if need.change not in documented:
                documented[need.change] = _documented_lines(guards, need.change)
            need = need._replace(is_documented=need.line in documented[need.change])
        yield need


def _documented_lines(guards: Guards, python: Python) -> set[int]:
    """Return the lines of the functions whose docstring says 'Python 3.x'. A bare '3.x' may be another version."""
    major, minor = python
    mention = re.compile(rf"(?i)python\W*{major}\.{minor}\b")
    lines: set[int] = set()
    for function, _, _ in guards.functions:
        if mention.search(ast.get_docstring(function, clean=False) or ""):
            lines.update(range(function.lineno, (function.end_lineno or function.lineno) + 1))
    return lines


def first_of_each(needs: Iterable[VersionNeed]) -> tuple[VersionNeed, ...]:
    """Keep the first use of each feature under each guard. All syntax of one Python version counts as one feature."""
    kept: dict[VersionNeed, VersionNeed] = {}
    for need in sorted(needs, key=lambda need: need.line):
        feature = "" if need.how == "syntax" else need.what
        key = need._replace(line=0, what=feature)
        kept.setdefault(key, need)
    return tuple(kept.values())
