"""Finds the condition under which a module raised on purpose while it was being imported."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..._sources.installing.venv import Venv
from ..code.parsing.source import parse
from .results import Frame


def tests_that_fail_at(venv: Venv, frame: Frame) -> Iterator[ast.expr]:
    """Yield the test of an `assert` at this line, or of the `if` or `for` that leads directly to a `raise` there."""

    def spans_the_line(node: ast.stmt) -> bool:
        return node.lineno <= frame.line <= (node.end_lineno or node.lineno)

    try:
        tree = parse((venv.site_packages / frame.path).read_bytes()).tree
    except OSError:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and spans_the_line(node):
            yield node.test
        elif isinstance(node, ast.If | ast.For):
            raises = [child for child in node.body + node.orelse if isinstance(child, ast.Raise)]
            if any(spans_the_line(statement) for statement in raises):
                yield node.test if isinstance(node, ast.If) else node.iter
