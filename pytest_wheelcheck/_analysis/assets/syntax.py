"""Reads imports, class attributes and string literals from a module's syntax tree, for the checks of assets."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..._wheel.wheelfile import WheelFile
from ..code.program import program_of


def tree_of(wheel: WheelFile, path: str, *words: bytes) -> ast.Module | None:
    """Parse the module at a path in site-packages. Return None if the running Python cannot parse it.

    To save time, a module that has none of the `words` is not parsed, and gives an empty tree.
    """
    source = wheel.archive.read(wheel.layout.site[path])
    if not any(word in source for word in words):
        return ast.Module([], [])
    parsed = program_of(wheel).parse(source)
    return None if parsed.unread else parsed.tree


def imported_names(tree: ast.Module) -> Iterator[str]:
    """Yield the dotted name of every absolute import, anywhere in the module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                yield f"{node.module}.{alias.name}"


def class_attributes(tree: ast.Module, name: str) -> Iterator[ast.expr]:
    """Yield the values that the module's classes assign to an attribute."""
    statements: list[ast.stmt] = []
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            statements.extend(node.body)
    for statement in statements:
        if isinstance(statement, ast.Assign):
            target = statement.targets[0]
        elif isinstance(statement, ast.AnnAssign):
            target = statement.target
        else:
            continue
        if isinstance(target, ast.Name) and target.id == name and statement.value:
            yield statement.value


def text_of(node: ast.AST) -> str | None:
    """Return the value of a string literal, or None for any other node."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return None
