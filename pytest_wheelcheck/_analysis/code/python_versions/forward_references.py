"""Names that an annotation uses before they exist. Python evaluates annotations at once up to 3.13 (PEP 649)."""

from __future__ import annotations

import ast
import builtins
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from importlib import import_module
from typing import NamedTuple

from ..parsing.guards import Guard, Guarded, Guards, Scope
from ..parsing.names import Namespace, bound_by
from ..parsing.nodes import TRY_STATEMENTS, import_bindings, parts_of
from .pythons import EVALUATED
from .standard import library
from .version_requirement import VersionNeed

_LAZY_ANNOTATIONS_SINCE = (3, 14)
_DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
# These expressions always evaluate all their children, and bind no name.
_PLAIN_EXPRESSIONS = frozenset([ast.Attribute, ast.BinOp, ast.Tuple, ast.List, ast.Starred, ast.Call, ast.keyword])
# Some systems and modules add these to the builtins.
_OCCASIONAL_BUILTINS = frozenset(["WindowsError", "_"])
# These modules are safe to import, so the running Python can tell which names a star import takes from them.
_KNOWN_MODULES = frozenset(["abc", "collections.abc", "dataclasses", "datetime", "enum", "math", "pathlib", "typing"])


class _Bindings(NamedTuple):
    """The names that importing a module binds.

    lines: for the module and for each of its classes, the line from which each name exists.
    for_type_checkers: the names that are bound only under `if TYPE_CHECKING`.
    """

    lines: dict[Scope, dict[str, int]]
    for_type_checkers: set[str]


class ForwardReferences:
    """Checks that the names in a module's annotations exist by the time that Python evaluates them."""

    def __init__(self, guards: Guards, namespace: Namespace) -> None:
        self._guards = guards
        self._namespace = namespace
        self._local_names: dict[ast.stmt, set[str]] = {}

    def needs(self, annotation: ast.expr, statement: Guarded) -> Iterator[VersionNeed]:
        """Yield a `VersionNeed` for each name in an annotation that is not defined when the statement runs.

        Such an annotation raises NameError before Python 3.14, which is the first version to evaluate annotations
        lazily.
        """
        for name in _names_in(annotation):
            if _is_builtin(name.id) or self._is_imported_before(name.id, statement):
                continue
            if reason := self._why_undefined(name.id, statement):
                what = f"`{name.id}` in an annotation {reason}"
                need = VersionNeed(what, name.lineno, _LAZY_ANNOTATIONS_SINCE, "added", is_forward_reference=True)
                yield from need.under(statement.guard, ["NameError"])

    def _is_imported_before(self, name: str, statement: Guarded) -> bool:
        """Return whether an earlier top-level import binds the name. That settles most names without `_bindings`."""
        line = self._import_lines.get(name)
        return line is not None and line <= statement.node.lineno

    @cached_property
    def _import_lines(self) -> dict[str, int]:
        """The line of the first top-level import of each name, apart from imports for type checkers."""
        lines: dict[str, int] = {}
        for node, guard, scope in self._guards.imports:
            if type(scope) is ast.Module and "type-checking" not in guard.conditions:
                for name, _ in self._guards.bindings[node]:
                    lines.setdefault(name, node.lineno)
        return lines

    def _why_undefined(self, name: str, statement: Guarded) -> str:
        """Return why a name does not exist when a statement runs, as the end of a message, or '' if it may exist."""
        lines, for_type_checkers = self._bindings
        module = self._guards.module
        definition_lines = []
        for scope in (module, statement.scope):
            if name in lines.get(scope, ()):
                definition_lines.append(lines[scope][name])
        # A statement in a function runs later, when the whole module has been executed.
        if definition_lines and (statement.guard.deferred or min(definition_lines) <= statement.node.lineno):
            return ""
        if self._may_be_star_imported(name) or name in self._type_parameters:
            return ""
        if definition_lines:
            return "before it is defined"
        if "any-name" in self._namespace.traits:
            return ""
        if statement.guard.deferred and self._may_be_local(name, statement):
            return ""
        if name in for_type_checkers:
            return "though it exists only for type checkers"
        # A name that the module binds in a way that is not followed here, such as by `:=`, may exist.
        return "" if name in self._namespace.names else "though nothing defines it"

    def _may_be_star_imported(self, name: str) -> bool:
        for module in self._starred_modules:
            if module not in _KNOWN_MODULES or hasattr(import_module(module), name):
                return True
            if f"{module}.{name}" in library().added or f"{module}.{name}" in library().removed:
                return True
        return False

    @cached_property
    def _starred_modules(self) -> set[str]:
        modules = set()
        for node, guard, _ in self._guards.of_kind(ast.ImportFrom):
            if node.names[0].name == "*" and not _is_only_for_type_checkers(guard):
                modules.add("." * node.level + (node.module or ""))
        return modules

    @cached_property
    def _bindings(self) -> _Bindings:
        module = self._guards.module
        bindings = _Bindings({module: {}}, set())
        # A function with a `global` statement may bind the name at any time, so the name counts from line 0.
        for declaration, _, _ in self._guards.of_kind(ast.Global):
            bindings.lines[module].update(dict.fromkeys(declaration.names, 0))
        for node, guard, scope in self._guards.outside_functions:
            if _is_only_for_type_checkers(guard):
                bindings.for_type_checkers.update(_names_bound_by(node))
                continue
            line = node.lineno
            if isinstance(node, _DEFINITIONS):
                # A class or a function gets its name only after its own annotations have been evaluated.
                line = (node.end_lineno or node.lineno) + 1
            in_scope = bindings.lines.setdefault(scope, {})
            for name in _names_bound_by(node):
                in_scope.setdefault(name, line)
        return bindings

    @cached_property
    def _type_parameters(self) -> set[str]:
        names: set[str] = set()
        for definition, _, _ in self._guards.definitions:
            for parameter in getattr(definition, "type_params", ()):
                names.add(parameter.name)
        return names

    def _may_be_local(self, name: str, statement: Guarded) -> bool:
        """Return whether the outermost function around a statement binds the name anywhere."""
        # That function is the last one that starts at or before the statement.
        position = bisect_right(self._outermost_functions, statement.node.lineno, key=lambda node: node.lineno)
        function = self._outermost_functions[position - 1]
        if function not in self._local_names:
            self._local_names[function] = {_name_bound_at(node) for node in ast.walk(function)}
        return name in self._local_names[function]

    @cached_property
    def _outermost_functions(self) -> list[ast.stmt]:
        return [function for function, guard, _ in self._guards.functions if not guard.deferred]


def _is_only_for_type_checkers(guard: Guard) -> bool:
    return guard.skipped_on == EVALUATED and "type-checking" in guard.conditions


def _names_in(annotation: ast.expr) -> Iterator[ast.Name]:
    """Yield the names that evaluating an annotation is certain to look up."""
    queue: list[ast.AST] = [annotation]
    for node in queue:
        if type(node) is ast.Name:
            yield node
        elif type(node) is ast.Subscript:  # This is the usual case, and `parts_of` is slower.
            queue += [node.value, node.slice]
        elif type(node) in _PLAIN_EXPRESSIONS:
            queue += parts_of(node)


@lru_cache(maxsize=1024)
def _is_builtin(name: str) -> bool:
    """Return whether any Python may provide a name. One that starts with `__` is Python's own or is mangled."""
    if hasattr(builtins, name) or name in _OCCASIONAL_BUILTINS or name.startswith("__"):
        return True
    return f"builtins.{name}" in library().added


def _names_bound_by(node: ast.stmt) -> list[str]:
    """Return the names that running a statement binds. A bare annotation, such as `size: int`, binds none."""
    if isinstance(node, ast.ImportFrom):
        return [name for name, _ in import_bindings(node)]
    if isinstance(node, ast.AnnAssign) and node.value is None:
        return []
    if isinstance(node, TRY_STATEMENTS):
        return [handler.name for handler in node.handlers if handler.name]
    return bound_by(node)


def _name_bound_at(node: ast.AST) -> str:
    """Return the name that a node of any kind binds by itself, or ''."""
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.MatchMapping(rest=str(name)):
            return name
        case ast.alias(imported, alias):
            return alias or imported.partition(".")[0]
    # Definitions, `except ... as` and the patterns of `match` all keep the name that they bind in this field.
    bound = getattr(node, "name", "")
    return bound if isinstance(bound, str) else ""
