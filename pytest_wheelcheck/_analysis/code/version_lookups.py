"""Where a module asks the installed metadata about its own project, as in `version("demo")`."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .parsing.conditions import last_name
from .parsing.guards import Guard, Guards
from .parsing.nodes import arguments_of
from .parsing.statement_filter import TextSearch

_MODULES = ("importlib.metadata", "importlib_metadata", "pkg_resources")
_FUNCTIONS = ("version", "metadata", "distribution", "Distribution.from_name", "get_distribution", "require")
_LOOKUPS = frozenset(f"{module}.{function}" for module, function in product(_MODULES, _FUNCTIONS))
_OWN_VERSION_NAMES = ("__version__", "__VERSION__", "VERSION")


class Lookup(NamedTuple):
    """A call that fails unless a project of this name is installed.

    name: the text that is asked for. It may be `__name__` or `__package__`, which depend on where the module lies.
    is_top_level: only the first part of that dotted name is asked for.
    sets_version: the answer becomes the module's `__version__`.
    """

    name: str
    line: int
    guard: Guard = Guard()
    is_top_level: bool = False
    sets_version: bool = False


def lookups_of(search: TextSearch) -> Iterator[Lookup]:
    """Yield a module's calls that read a project's installed metadata, such as `version("demo")`."""
    if search.words.isdisjoint(["metadata", "importlib_metadata", "pkg_resources"]):
        return
    guards = search.guards
    origins = guards.conditions.origins
    if not any(origin.startswith(("importlib", "pkg_resources")) for origin in origins.values()):
        return
    words = {function.rpartition(".")[2] for function in _FUNCTIONS}
    words.update(alias for alias, origin in origins.items() if origin in _LOOKUPS)
    for node, guard, statement in search.nodes_near(words=words):
        if not isinstance(node, ast.Call) or guards.conditions.dotted(node.func) not in _LOOKUPS:
            continue
        arguments = arguments_of(node)
        if len(arguments) != 1:
            continue
        if lookup := _asked_for(arguments[0], guards):
            sets_version = isinstance(statement.scope, ast.Module) and _sets_version(statement.node)
            yield lookup._replace(line=node.lineno, guard=guard, sets_version=sets_version)


def _asked_for(argument: ast.expr, guards: Guards) -> Lookup | None:
    """Return a `Lookup` of the project that a call's argument names, or None if the name is not known.

    The argument may be `"demo"`, `__package__` or `__name__.split(".")[0]`, for example. The caller fills in the line.
    """
    match argument:
        case ast.Constant(str(name)) | ast.Name("__name__" | "__package__" as name):
            return Lookup(name, 0)
        case ast.BoolOp(ast.Or(), [ast.Name("__package__"), _]):
            return Lookup("__package__", 0)
        case ast.Subscript(
            ast.Call(
                ast.Attribute(ast.Name("__name__" | "__package__" as name), "split" | "partition"),
                [ast.Constant("."), *_],
            ),
            ast.Constant(0),
        ):
            return Lookup(name, 0, is_top_level=True)
        case ast.Name(variable) if variable not in guards.conditions.origins:
            match guards.conditions.value_of(variable):
                case ast.Constant(str(name)) | ast.Name("__name__" | "__package__" as name):
                    return Lookup(name, 0)
    return None


def _sets_version(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets):
            return any(last_name(target) in _OWN_VERSION_NAMES for target in targets)
        case ast.AnnAssign(target):
            return last_name(target) in _OWN_VERSION_NAMES
    return False
