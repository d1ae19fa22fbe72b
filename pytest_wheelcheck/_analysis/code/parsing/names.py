"""The names that a module binds at its top level, and the ways in which it may come by others."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .conditions import last_name
from .guards import Guard, Guards, Scope
from .statement_filter import TextSearch

Trait = Literal[
    "any-name",  # it may bind names that its text does not show
    "any-submodule",  # it may find submodules elsewhere than in its folder
    "any-child",  # it puts something in sys.modules under a computed name
    "edits-path",  # it may make a top-level import find what lies deeper in the wheel
]

VERSION = "__version__"
# The names that `__version__` is commonly taken from.
_VERSION_NAMES = frozenset([VERSION, "__VERSION__", "version", "VERSION", "_version", "_VERSION"])

_HINTS = (
    *(r"globals\(", r"locals\(", r"vars\(", r"exec[ (]", r"modules\b", "__name__(?<!\\.__name__)\\s*,", "__path__"),
    *("meta_path", "declare_namespace", "_getframe", "currentframe", r"sys\.path", "addsitedir", "global_enum"),
    *("current_module", ":="),
)
_CHANGING_METHODS = ("append", "insert", "extend", "update", "setdefault", "__setitem__")


class Namespace(NamedTuple):
    """What a module has in it, apart from what `from module import name` binds under that same name.

    names: each with the first line that binds it.
    submodules: the last parts of the names under which it makes modules appear.
    versions: the text of `__version__` and of names like it, if that is bound just once, to a literal, under no guard.
    version_aliases: for such a name that stands for another, that one: 'VERSION', or '.about.VERSION' if imported.
    """

    names: dict[str, int]
    traits: frozenset[Trait] = frozenset()
    submodules: frozenset[str] = frozenset()
    versions: dict[str, str] = {}  # noqa: RUF012 - it is never changed
    version_aliases: dict[str, str] = {}  # noqa: RUF012

    @property
    def version(self) -> str | None:
        return self.versions.get(VERSION)


def is_top_level(scope: Scope, guard: Guard) -> bool:
    """Whether a statement binds in the module when it is imported. Tests other than for `__main__` may hold."""
    return type(scope) is ast.Module and "main" not in guard.conditions


def namespace_of(search: TextSearch) -> Namespace:
    names: dict[str, int] = {}
    rebound = set()
    for name, line in _bindings(search.guards):
        if name in names:
            rebound.add(name)
        names.setdefault(name, line)
    tricks = _Tricks(search.guards)
    for node, guard, statement in search.nodes_near(*_HINTS):
        tricks.look_at(node, guard)
        if isinstance(node, ast.NamedExpr) and is_top_level(statement.scope, statement.guard):
            names.setdefault(node.target.id, node.lineno)
    versions, aliases = _versions(search.guards, {name for name in _VERSION_NAMES - rebound if name in names})
    return Namespace(names, frozenset(tricks.traits), frozenset(tricks.submodules), versions, aliases)


def _bindings(guards: Guards) -> Iterator[tuple[str, int]]:
    for declaration, _, _ in guards.of_kind(ast.Global):
        yield from ((name, 0) for name in declaration.names)  # the function may be called at any time
    for node, guard, scope in guards.outside_functions:
        if is_top_level(scope, guard):
            for name in bound_by(node):
                yield name, node.lineno


def bound_by(node: ast.stmt) -> list[str]:
    """Return the names that a statement binds, apart from those that `from` imports under their own name."""
    targets: list[ast.AST] = []
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Expr() | ast.If():
            return []
        case ast.Import(aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
        case ast.ImportFrom(_, aliases):
            return [alias.asname for alias in aliases if alias.asname and alias.asname != alias.name]
        case ast.Assign([ast.Name(name)]):
            return [name]
        case ast.Assign():
            targets += node.targets
        case ast.AnnAssign(target) | ast.AugAssign(target) | ast.For(target):
            targets.append(target)
        case ast.With(items):
            targets += [item.optional_vars for item in items if item.optional_vars]
        case ast.Match(_, cases):
            patterns = (each for case in cases for each in ast.walk(case.pattern))
            return list(filter(None, (getattr(each, "name", None) or getattr(each, "rest", "") for each in patterns)))
        case _ if type(node).__name__ == "TypeAlias":
            targets.append(node.name)  # type: ignore[attr-defined]
    inside = (each for target in targets for each in ast.walk(target))
    return [each.id for each in inside if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]


def _versions(guards: Guards, wanted: set[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Of these names, those that are set to a literal, and those that are set to another name."""
    texts: dict[str, str] = {}
    aliases: dict[str, str] = {}
    for node, guard, scope in guards.of_kind(ast.Assign, ast.AnnAssign, ast.ImportFrom) if wanted else ():
        if not isinstance(scope, ast.Module) or guard != Guard():
            continue
        for name in sorted(wanted.intersection(bound_by(node))):
            match node:
                case ast.Assign(value=ast.Constant(str(text))) | ast.AnnAssign(value=ast.Constant(str(text))):
                    texts[name] = text
                case ast.Assign(value=ast.expr() as value) | ast.AnnAssign(value=ast.expr() as value):
                    aliases[name] = guards.conditions.dotted(value)
                case ast.ImportFrom():
                    aliases[name] = guards.conditions.origins[name]
    return texts, aliases


class _Tricks:
    """Gathers what a module does to its own namespace and to the import system. It sees a node before its parts."""

    def __init__(self, guards: Guards) -> None:
        self.traits: set[Trait] = set()
        self.submodules: set[str] = set()
        self._dotted = guards.conditions.dotted
        self._only_read: set[ast.AST] = set()

    def look_at(self, node: ast.AST, guard: Guard) -> None:
        match node:
            case ast.Subscript(whole, key, context) if self._dotted(whole) == "sys.modules":
                if isinstance(context, ast.Store):
                    self._note_registration(key)
                if last_name(key) == "__name__" and node not in self._only_read:
                    self.traits.add("any-name")
            case ast.Subscript(whole, _, ast.Load()) | ast.Compare(_, [ast.In() | ast.NotIn()], [whole]):
                self._only_read.add(whole)
            case ast.Attribute(whole, "get" | "items" | "keys" | "values" | "copy" | "__file__" | "__doc__"):
                self._only_read.add(whole)
            case ast.Name("__path__", ast.Store()) | ast.Subscript(ast.Name("__path__"), _, ast.Store()):
                self.traits.add("any-submodule")
            case ast.Attribute(_, "path", ast.Store()) | ast.Subscript(ast.Attribute(_, "path"), _, ast.Store()):
                self.traits.add("edits-path")
            case ast.Attribute(_, "meta_path"):
                self.traits |= {"any-submodule", "edits-path"}
            case ast.Name("global_enum") | ast.Attribute(_, "global_enum"):
                self.traits.add("any-name")
            case ast.Call() if node not in self._only_read:
                self._look_at_call(node, guard)

    def _look_at_call(self, call: ast.Call, guard: Guard) -> None:
        name = self._dotted(call.func)
        owner, _, method = name.rpartition(".")
        gives_own_name = any(isinstance(each, ast.Name) and each.id == "__name__" for each in call.args)
        if name in ("getattr", "hasattr", "dir"):
            self._only_read.update(call.args)
        elif name == "globals" or (name == "sys.modules.get" and gives_own_name):
            self.traits.add("any-name")
        elif name in ("locals", "vars", "exec") or method.endswith(("_getframe", "currentframe", "current_module")):
            if not guard.deferred and (name != "vars" or not call.args):
                self.traits.add("any-name")
        elif method == "declare_namespace" or (owner == "__path__" and method in _CHANGING_METHODS):
            self.traits.add("any-submodule")
        elif method == "addsitedir" or (owner == "sys.path" and method in _CHANGING_METHODS):
            self.traits.add("edits-path")
        elif owner == "sys.modules" and method in _CHANGING_METHODS:
            self._note_registration(call.args[0] if call.args else call)
        elif gives_own_name and len(call.args) + len(call.keywords) > 1 and not guard.deferred:
            # A lazy importer is handed the module's name, and a table of what to put in it.
            if method not in ("Flask", "Blueprint", "resource_filename", "resource_string", "get_data"):
                self.traits.add("any-name")
            keys = (key for each in ast.walk(call) if isinstance(each, ast.Dict) for key in each.keys)
            self.submodules.update(
                key.value for key in keys if isinstance(key, ast.Constant) and type(key.value) is str
            )

    def _note_registration(self, key: ast.expr) -> None:
        """A literal end of the key says which module appears. A computed one may be any."""
        self.traits.add("edits-path")
        if last_name(key) == "__name__":
            self.traits.add("any-name")
            return
        if isinstance(key, ast.JoinedStr) and key.values:
            key = key.values[-1]
        elif isinstance(key, ast.BinOp) and isinstance(key.op, ast.Add):
            key = key.right
        if isinstance(key, ast.Constant) and isinstance(key.value, str):
            self.submodules.add(key.value.rpartition(".")[2])
        else:
            self.traits.add("any-child")
