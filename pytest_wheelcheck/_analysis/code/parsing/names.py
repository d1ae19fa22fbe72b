"""The names that a module binds at its top level, and the signs that it binds more at run time."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .conditions import last_name
from .guards import Guard, Guards, Scope
from .nodes import import_bindings, parts_of
from .statement_filter import TextSearch

Trait = Literal[
    "any-name",  # The module may bind names that its text does not show, as `globals().update(...)` does.
    "any-submodule",  # The package may find submodules outside its folder, as `__path__.append(...)` lets it.
    "any-child",  # The module adds an entry to `sys.modules` under a computed name.
    "edits-path",  # The module may make a nested module importable at the top level, as `sys.path.insert` does.
]

VERSION = "__version__"
# The names that `__version__` is commonly taken from.
_VERSION_NAMES = frozenset([VERSION, "__VERSION__", "version", "VERSION", "_version", "_VERSION"])

# A function whose name ends in one of these gives access to its caller's globals.
_FRAME_GETTERS = ("_getframe", "currentframe", "current_module")
# `_DynamicFeatures` looks only at the statements that have one of these words or match one of these patterns.
_DYNAMIC_WORDS = "modules __path__ meta_path declare_namespace addsitedir global_enum".split()
_DYNAMIC_PATTERNS = (
    *(r"globals\(", r"locals\(", r"vars\(", r"exec[ (]", r"__name__(?<!\.__name__)\s*,", r"sys\.path"),
    *(*_FRAME_GETTERS, ":="),
)
_CHANGING_METHODS = ("append", "insert", "extend", "update", "setdefault", "__setitem__")
# These callables take `__name__` only to find the module's folder, so they add no names to the module.
_FOLDER_FINDERS = ("Flask", "Blueprint", "resource_filename", "resource_string", "get_data")


class Namespace(NamedTuple):
    """The names that a module binds at its top level.

    names: the first line that binds each name. `from x import name` without `as` is recorded with the imports instead.
    traits: signs that the module does more at run time, such as binding names or editing `sys.path`.
    submodules: the last part of each module name that it registers, such as 'moves' for `sys.modules["six.moves"]`.
    versions: the literal value of `__version__` and of names like it, if the name is bound once and unconditionally.
    version_aliases: for such a name that is set to another name, that name: 'VERSION', or '.about.VERSION' if imported.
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
    """Return whether a statement may bind a global when its module is imported.

    Any top-level statement may, even under an `if`, except under `if __name__ == "__main__"`.
    """
    return type(scope) is ast.Module and "main" not in guard.conditions


def namespace_of(search: TextSearch) -> Namespace:
    """Return the globals that a module binds, its literal version, and the signs that it binds more at run time."""
    names: dict[str, int] = {}
    rebound = set()
    for name, line in _bindings(search.guards):
        if name in names:
            rebound.add(name)
        names.setdefault(name, line)
    features = _DynamicFeatures(search.guards)
    for node, guard, statement in search.nodes_near(*_DYNAMIC_PATTERNS, words=_DYNAMIC_WORDS):
        features.look_at(node, guard)
        if isinstance(node, ast.NamedExpr) and is_top_level(statement.scope, statement.guard):
            names.setdefault(node.target.id, node.lineno)
    bound_once = names.keys() & (_VERSION_NAMES - rebound)
    versions, aliases = _versions(search.guards, bound_once)
    return Namespace(names, frozenset(features.traits), frozenset(features.submodules), versions, aliases)


def _bindings(guards: Guards) -> Iterator[tuple[str, int]]:
    """Yield each binding of a global, as the name and the line."""
    for declaration, _, _ in guards.of_kind(ast.Global):
        for name in declaration.names:
            yield name, 0  # The function may be called at any time, so the name may exist from the start.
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
        case ast.Import():
            return [name for name, _ in import_bindings(node)]
        case ast.ImportFrom(_, aliases):
            return _new_names(aliases)
        case ast.Assign([ast.Name(name)]):
            return [name]
        case ast.Assign():
            targets += node.targets
        case ast.AnnAssign(target) | ast.AugAssign(target) | ast.For(target):
            targets.append(target)
        case ast.With(items):
            targets += [item.optional_vars for item in items if item.optional_vars]
        case ast.Match():
            return _captured_by(node)
        case _ if type(node).__name__ == "TypeAlias":
            targets.append(node.name)  # type: ignore[attr-defined]
    names = []
    for part in targets:  # The loop also reaches the parts that it appends.
        if isinstance(part, ast.Name):
            names.append(part.id)
        elif isinstance(part, (ast.Tuple, ast.List, ast.Starred)):
            targets += parts_of(part)
    return names


def _new_names(aliases: list[ast.alias]) -> list[str]:
    """Return the names after `as` in an import. `from a import b as b` gives no new name."""
    names = []
    for alias in aliases:
        if alias.asname and alias.asname != alias.name:
            names.append(alias.asname)
    return names


def _captured_by(node: ast.Match) -> list[str]:
    """Return the names that the patterns of a `match` statement capture."""
    names = []
    for case in node.cases:
        for pattern in ast.walk(case.pattern):
            if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                names.append(name)
    return names


def _versions(guards: Guards, wanted: set[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the wanted names that are set to a literal, and those that are set to another name, with their values."""
    texts: dict[str, str] = {}
    aliases: dict[str, str] = {}
    if not wanted:
        return texts, aliases
    for node, guard, scope in guards.of_kind(ast.Assign, ast.AnnAssign, ast.ImportFrom):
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


class _DynamicFeatures:
    """Gathers what a module does to its own namespace and to the import system.

    `look_at` must get a node before its children. That is how `globals().get(name)` is known to be only a read by the
    time that `globals()` is looked at.
    """

    def __init__(self, guards: Guards) -> None:
        self.traits: set[Trait] = set()
        self.submodules: set[str] = set()
        self._dotted = guards.conditions.dotted
        self._only_read: set[ast.AST] = set()

    def look_at(self, node: ast.AST, guard: Guard) -> None:
        """Record whether one node may add names to the module, or change how modules are found."""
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
        gives_own_name = any(_is_own_name(argument) for argument in call.args)
        if name in ("getattr", "hasattr", "dir"):
            self._only_read.update(call.args)
        elif name == "globals" or (name == "sys.modules.get" and gives_own_name):
            self.traits.add("any-name")
        elif name in ("locals", "vars", "exec") or method.endswith(_FRAME_GETTERS):
            is_about_another_object = name == "vars" and bool(call.args)
            if not guard.deferred and not is_about_another_object:
                self.traits.add("any-name")
        elif method == "declare_namespace" or (owner == "__path__" and method in _CHANGING_METHODS):
            self.traits.add("any-submodule")
        elif method == "addsitedir" or (owner == "sys.path" and method in _CHANGING_METHODS):
            self.traits.add("edits-path")
        elif owner == "sys.modules" and method in _CHANGING_METHODS:
            self._note_registration(call.args[0] if call.args else call)
        elif gives_own_name and len(call.args) + len(call.keywords) > 1 and not guard.deferred:
            # A lazy importer gets the module's name and a table of its contents: `initpkg(__name__, {"path": ...})`.
            if method not in _FOLDER_FINDERS:
                self.traits.add("any-name")
            self.submodules.update(_literal_keys_in(call))

    def _note_registration(self, key: ast.expr) -> None:
        """Record `sys.modules[key] = ...`, which makes a module importable without a file.

        If the key ends in a literal, as `__name__ + ".moves"` does, the submodule 'moves' is recorded. If the key is
        computed, the module may register a submodule of any name.
        """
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


def _is_own_name(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "__name__"


def _literal_keys_in(call: ast.Call) -> Iterator[str]:
    for node in ast.walk(call):
        if isinstance(node, ast.Dict):
            for key in node.keys:
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    yield key.value
