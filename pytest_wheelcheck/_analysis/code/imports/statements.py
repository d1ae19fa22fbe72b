"""The imports of one module."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from importlib.util import resolve_name
from typing import NamedTuple

from ..parsing.conditions import last_name
from ..parsing.guards import Guard, Guards
from ..parsing.names import is_top_level
from ..parsing.nodes import arguments_of, module_as_written
from ..parsing.statement_filter import TextSearch

_IMPORT_FUNCTIONS = ("import_module", "__import__")


class Import(NamedTuple):
    """One module that a statement imports.

    Attributes:
        module: In a summary, the name as written, with any leading dots. `Program.imports` makes it absolute.
        line: The line of the statement.
        names: The names after `from module import`.
        guard: The conditions under which the statement runs.
        unbound: Those of `names` that do not become globals of the importer under the same name.
        function: The top-level function that the statement is directly in, if any.
    """

    module: str
    line: int
    names: tuple[str, ...] = ()
    guard: Guard = Guard()
    unbound: tuple[str, ...] = ()
    function: str = ""

    def asks_for(self, name: str) -> bool:
        """Return whether this may import the module `name`. For 'a.b', `import a.b.c` and `from a import b` do."""
        package, _, last = name.rpartition(".")
        return f"{self.module}.".startswith(f"{name}.") or (self.module == package and last in self.names)


def import_statements(guards: Guards, lazy_lines: Collection[int] = ()) -> Iterator[Import]:
    """Yield what the `import` and `from` statements import. `lazy_lines` are the lines with `lazy import`."""
    for node, guard, scope in guards.imports:
        if node.lineno in lazy_lines:
            guard = guard._replace(deferred=True)
        function = ""
        if isinstance(scope, ast.FunctionDef) and scope.col_offset == 0:
            function = scope.name
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield Import(alias.name, node.lineno, guard=guard, function=function)
        else:
            names = tuple(alias.name for alias in node.names)
            unbound = names
            if is_top_level(scope, guard):
                bound = {alias.asname or alias.name for alias in node.names}
                unbound = tuple(name for name in names if name not in bound)
            yield Import(module_as_written(node), node.lineno, names, guard, unbound, function)


def import_calls(search: TextSearch) -> Iterator[Import]:
    """Yield what calls such as `import_module("a")` import, if the name is a literal or starts with one."""
    for call, guard, _ in search.nodes_near(words=_IMPORT_FUNCTIONS):
        if not isinstance(call, ast.Call):
            continue
        if module := _imported_by(call):
            yield Import(module, call.lineno, guard=guard)


def references_of(search: TextSearch) -> Iterator[Import]:
    """Yield the dictionary values of the form 'package.module:name', which is how code names what it loads later."""
    for node, guard, _ in search.nodes_near(r""":(?<=\w:)\w+["']"""):
        if not isinstance(node, ast.Dict):
            continue
        for value in node.values:
            if isinstance(value, ast.Constant) and isinstance(value.value, str):
                module, _, name = value.value.partition(":")
                if "." in module and name.isidentifier() and is_dotted_name(module):
                    yield Import(module, value.lineno, guard=guard._replace(deferred=True))


def _imported_by(call: ast.Call) -> str | None:
    """Return the module that a call of `import_module` or `__import__` is certain to import."""
    if last_name(call.func) not in _IMPORT_FUNCTIONS:
        return None
    match arguments_of(call):
        case [first]:
            name = _certain_part(first)
            if name.startswith("."):
                return None  # A relative name needs a package to start from.
        case [first, ast.Name("__name__" | "__package__")]:
            name = _certain_part(first)
        case _:
            return None
    return name if is_dotted_name(name.lstrip(".")) else None


def _certain_part(name: ast.expr) -> str:
    """Return a literal module name, or the fixed package of a computed one: 'app.db' for f"app.db.{kind}"."""
    match name:
        case ast.Constant(str(text)):
            return text
        case (
            ast.JoinedStr([ast.Constant(str(text)), *_])
            | ast.BinOp(ast.Constant(str(text)), ast.Add() | ast.Mod())
            | ast.Call(ast.Attribute(ast.Constant(str(text)), "format"))
        ):
            before_placeholders = text.partition("%")[0].partition("{")[0]
            return before_placeholders.rpartition(".")[0]
    return ""


def absolute(written: str, package: str) -> str | None:
    """Resolve a relative import: 'a.c' for '..c' in the package 'a.b'. Return None if it leaves the top package."""
    try:
        return resolve_name(written, package)
    except ImportError:
        return None


def is_dotted_name(text: str) -> bool:
    """Return whether the text consists of identifiers that are joined by dots, as 'a' and 'a.b' do."""
    return all(map(str.isidentifier, text.split(".")))


def lineage(name: str) -> list[str]:
    """Return a dotted name and its parents, outermost first: ['a', 'a.b', 'a.b.c'] for 'a.b.c'."""
    parts = name.split(".")
    return [".".join(parts[:size]) for size in range(1, len(parts) + 1)]
