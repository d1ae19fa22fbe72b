"""A module's tests of Python's version, which may keep older Pythons from calling a function that is too new."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import pairwise

from ...._wheel.pythons import Python
from ..parsing.conditions import Conditions
from ..parsing.guards import Guards
from .pythons import EVALUATED, LAST_EVALUATED


def newest_python_tested(guards: Guards) -> Python | None:
    """Return the newest version that a test tells from the one before it: 3.12 for `sys.version_info >= (3, 12)`.

    No test in the module can guard the use of a feature that is newer than that. This walks the whole tree, so is slow.
    """
    conditions = guards.conditions
    versions: list[Python] = []
    for test in _tests_in(guards.module):
        if _is_about_python(test, conditions):
            versions += _versions_that_change_answer(test, conditions)
    return max(versions, default=None)


def _tests_in(module: ast.Module) -> Iterator[ast.expr]:
    """Yield each expression that decides which code runs. Of `a and not b`, those are `a` and `b`."""
    for node in ast.walk(module):
        match node:
            case ast.If(test) | ast.IfExp(test) | ast.Assert(test) | ast.Match(test) | ast.UnaryOp(ast.Not(), test):
                tests = [test]
            case ast.BoolOp(_, operands):
                tests = operands
            case _:
                continue
        # The walk comes to the operands of these later.
        yield from (test for test in tests if not isinstance(test, (ast.BoolOp, ast.UnaryOp)))


def _is_about_python(test: ast.expr, conditions: Conditions) -> bool:
    """Return whether a test is about Python's version. A parameter that is merely called `python` is no such test."""
    if "python" not in conditions.topics(test):
        return False
    return not (isinstance(test, ast.Name) and conditions.is_parameter(test))


def _versions_that_change_answer(test: ast.expr, conditions: Conditions) -> list[Python]:
    answers = {python: conditions.truth(test, python) for python in sorted(EVALUATED)}
    if answers[LAST_EVALUATED] is None:
        return [LAST_EVALUATED]  # A test that cannot be evaluated, such as an imported flag, may be for any version.
    return [newer for older, newer in pairwise(answers) if answers[older] != answers[newer]]
