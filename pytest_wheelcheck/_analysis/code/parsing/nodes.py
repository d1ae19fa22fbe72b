"""The parts of a syntax tree's nodes."""

from __future__ import annotations

import ast

_NO_PARTS = (ast.stmt, ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)
_PARTS = frozenset(
    kind
    for family in ast.AST.__subclasses__()
    if family not in _NO_PARTS
    for kind in (family, *family.__subclasses__())
)


def parts_of(node: ast.AST) -> list[ast.AST]:
    """A node's children, without statements, operators and contexts. Much faster than `ast.iter_child_nodes`."""
    parts: list[ast.AST] = []
    for field in node._fields:
        value = getattr(node, field)
        if type(value) is list:
            parts += [each for each in value if type(each) in _PARTS]
        elif type(value) in _PARTS:
            parts.append(value)
    return parts
