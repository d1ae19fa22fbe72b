"""The imports of one module."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from importlib.util import resolve_name
from typing import NamedTuple

from ..parsing.conditions import last_name
from ..parsing.guards import Guard
from ..parsing.names import is_top_level
from ..parsing.statement_filter import TextSearch


class Import(NamedTuple):
    """One module that a statement imports. `names` is what `from` takes of it, and `unbound` are those
    of them that do not become top-level names of the importer. `function` is the top-level function that it is
    directly in, if any.

    In a summary `module` is as written, leading dots and all. `Program` gives it absolute.
    """

    module: str
    line: int
    names: tuple[str, ...] = ()
    guard: Guard = Guard()
    unbound: tuple[str, ...] = ()
    function: str = ""

    def asks_for(self, name: str) -> bool:
        """Whether this imports a module, something inside it, or a name that may be it."""
        package, _, last = name.rpartition(".")
        return f"{self.module}.".startswith(f"{name}.") or (self.module == package and last in self.names)


def imports_of(search: TextSearch, lazy_lines: Collection[int]) -> Iterator[Import]:
    """The import statements, and then `import_module` of a name that is or starts with a literal."""
    for node, guard, scope in search.guards.imports:
        if node.lineno in lazy_lines:
            guard = guard._replace(deferred=True)
        function = scope.name if isinstance(scope, ast.FunctionDef) and not scope.col_offset else ""
        if isinstance(node, ast.Import):
            yield from (Import(alias.name, node.lineno, (), guard, (), function) for alias in node.names)
        else:
            names = tuple(alias.name for alias in node.names)
            bound = {alias.asname or alias.name for alias in node.names if is_top_level(scope, guard)}
            unbound = tuple(name for name in names if name not in bound)
            yield Import("." * node.level + (node.module or ""), node.lineno, names, guard, unbound, function)
    for call, guard, _ in search.nodes_near(r"import_module\(", r"__import__\("):
        if isinstance(call, ast.Call) and (module := _imported_by(call)):
            yield Import(module, call.lineno, (), guard)


def references_of(search: TextSearch) -> Iterator[Import]:
    """Texts such as 'package.module:name' among the values of a table, which is how code names what it loads later."""
    for node, guard, _ in search.nodes_near(r""":(?<=\w:)\w+["']"""):
        for value in node.values if isinstance(node, ast.Dict) else ():
            if isinstance(value, ast.Constant) and isinstance(value.value, str):
                module, _, name = value.value.partition(":")
                if "." in module and all(map(str.isidentifier, [*module.split("."), name])):
                    yield Import(module, value.lineno, (), guard._replace(deferred=True))


def _imported_by(call: ast.Call) -> str | None:
    if last_name(call.func) not in ("import_module", "__import__"):
        return None
    match [*call.args, *(each.value for each in call.keywords)]:
        case [first] if not (name := _certain_part(first)).startswith("."):
            pass
        case [first, ast.Name("__name__" | "__package__")]:
            name = _certain_part(first)
        case _:
            return None
    return name if all(map(str.isidentifier, name.lstrip(".").split("."))) else None


def _certain_part(name: ast.expr) -> str:
    """A literal name; or of one that is computed, such as f"app.backends.{kind}", the package that it starts with."""
    match name:
        case ast.Constant(str(text)):
            return text
        case (
            ast.JoinedStr([ast.Constant(str(text)), *_])
            | ast.BinOp(ast.Constant(str(text)), ast.Add() | ast.Mod())
            | ast.Call(ast.Attribute(ast.Constant(str(text)), "format"))
        ):
            return text.partition("%")[0].partition("{")[0].rpartition(".")[0]
    return ""


def absolute(written: str, package: str) -> str | None:
    """The module that a name with leading dots means inside a package; None if it climbs out of the top."""
    try:
        return resolve_name(written, package)
    except ImportError:
        return None


def lineage(name: str) -> list[str]:
    """['a', 'a.b', 'a.b.c'] for 'a.b.c'."""
    parts = name.split(".")
    return [".".join(parts[:size]) for size in range(1, len(parts) + 1)]
