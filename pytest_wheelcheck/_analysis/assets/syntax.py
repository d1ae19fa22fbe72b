"""The few facts that these checks need from a module's syntax tree."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..._wheel.wheelfile import WheelFile
from ..code.program import program_of


def tree_of(wheel: WheelFile, path: str, *words: bytes) -> ast.Module | None:
    """The tree of the module at a path in site-packages; None if the running Python cannot parse it.

    A module that has none of the `words` cannot matter to the caller, and reads as an empty one.
    """
    source = wheel.archive.read(wheel.layout.site[path])
    if not any(word in source for word in words):
        return ast.Module([], [])
    parsed = program_of(wheel).parse(source)
    return None if parsed.unread else parsed.tree


def imported_names(tree: ast.Module) -> Iterator[str]:
    """The dotted name of everything that is imported absolutely, anywhere in the module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def class_attributes(tree: ast.Module, name: str) -> Iterator[ast.expr]:
    """The values that the module's classes give to an attribute."""
    classes = (node for node in tree.body if isinstance(node, ast.ClassDef))
    for statement in (statement for node in classes for statement in node.body):
        if isinstance(statement, ast.Assign):
            target = statement.targets[0]
        elif isinstance(statement, ast.AnnAssign):
            target = statement.target
        else:
            continue
        if isinstance(target, ast.Name) and target.id == name and statement.value:
            yield statement.value


def text_of(node: ast.AST) -> str | None:
    """The value of a string literal."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return None
