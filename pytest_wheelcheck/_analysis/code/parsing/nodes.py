"""Small questions about the nodes of a syntax tree."""

from __future__ import annotations

import ast

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
# `try ... except*` has a class of its own, with the same fields. Python 3.10 lacks it.
TRY_STATEMENTS: tuple[type[ast.Try], ...] = (ast.Try, getattr(ast, "TryStar", ast.Try))


def _types_of_parts() -> frozenset[type]:
    """Return the node types that `parts_of` keeps."""
    skipped = (ast.stmt, ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)
    types: list[type] = []
    for family in ast.AST.__subclasses__():
        if family not in skipped:
            types += [family, *family.__subclasses__()]
    return frozenset(types)


_PARTS = _types_of_parts()


def parts_of(node: ast.AST) -> list[ast.AST]:
    """Return a node's children, except statements, operators and contexts. `ast.iter_child_nodes` is much slower."""
    parts: list[ast.AST] = []
    for field in node._fields:
        value = getattr(node, field)
        if type(value) is list:
            for item in value:
                if type(item) in _PARTS:
                    parts.append(item)
        elif type(value) in _PARTS:
            parts.append(value)
    return parts


def arguments_of(call: ast.Call) -> list[ast.expr]:
    """Return the positional arguments of a call, and then the values of its keyword arguments."""
    return call.args + [keyword.value for keyword in call.keywords]


def module_as_written(node: ast.ImportFrom) -> str:
    """Return the module of a `from` import with its leading dots: '..a' for `from ..a import b`."""
    return "." * node.level + (node.module or "")


def import_bindings(node: ast.Import | ast.ImportFrom) -> list[tuple[str, str]]:
    """Return each name that an import binds, with the dotted name that it stands for.

    `import os.path` gives ('os', 'os'), and `from .a import b as c` gives ('c', '.a.b').
    """
    if isinstance(node, ast.ImportFrom):
        prefix = module_as_written(node) + ("." if node.module else "")
        return [(alias.asname or alias.name, prefix + alias.name) for alias in node.names]
    bindings = []
    for alias in node.names:
        if alias.asname:
            bindings.append((alias.asname, alias.name))
        else:
            top_level = alias.name.partition(".")[0]
            bindings.append((top_level, top_level))
    return bindings
