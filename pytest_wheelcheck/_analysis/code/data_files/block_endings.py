"""Tells whether a block of statements ends in a `return`, a `raise` or the like, and so skips the code after it."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from ..parsing.conditions import last_name

_EXITS = ("exit", "_exit")
JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def ends_in_failure(block: Sequence[ast.stmt]) -> bool:
    """Return whether a block ends in an exit, or in a `raise` that no earlier `if` of the block avoids."""
    match block:
        case [*_, ast.Expr(ast.Call() as call)]:
            return last_name(call.func) in _EXITS
    return ends_in(block, (ast.Raise,)) and not has_if_ending_in(block, JUMPS)


def has_if_ending_in(block: Sequence[ast.stmt], kinds: tuple[type, ...]) -> bool:
    """Return whether a block directly contains an `if` whose body ends in a statement of one of these kinds."""
    return any(ends_in(node.body, kinds) for node in block if isinstance(node, ast.If))


def ends_in(block: Sequence[ast.stmt], kinds: tuple[type, ...]) -> bool:
    """Return whether the last statement of a block is of one of these kinds."""
    return bool(block) and isinstance(block[-1], kinds)
