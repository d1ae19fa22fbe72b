"""The value of a name where it is used, for names that are assigned plainly."""

from __future__ import annotations

import ast
import re

from . import old_imports as imports
from .old_program import OldModule, OldProgram
from .paths import Evaluator, Place, Value, parameter
from .source import SourceCode, Statement

_DEEPEST = 8
_MOST_BINDINGS = 20


class Variables:
    """Looks names up for an `Evaluator`.

    `paths` has every name that was seen to be given a path, and `results` the path that a module's function
    returns or reads. Whoever follows the paths fills both.
    """

    def __init__(self, program: OldProgram) -> None:
        self._program = program
        self._depth = 0
        self._values: dict[tuple[str, int, str], Value | None] = {}
        self._bindings: dict[tuple[str, str], list[tuple[Statement, Statement | None]]] = {}
        self._aliases: dict[tuple[str, str], tuple[str, str | None] | None] = {}
        self.paths = {"__file__", "parent"}
        self.results: dict[tuple[str, str], Place] = {}

    def module_called(self, module: OldModule, name: str) -> str | None:
        """The wheel's module that another has imported under a name."""
        origin = self._imported(module, name)
        dotted = ".".join(filter(None, origin or ()))
        return dotted if self._program.has(dotted) else None

    def origin_of_path(self, module: OldModule) -> str:
        """The package whose `__path__` a module means."""
        return (self._imported(module, "__path__") or (module.package,))[0]

    def result(self, module: OldModule, name: str) -> Place | None:
        for _ in range(_DEEPEST):
            if (module.name, name) in self.results or not (origin := self._origin(module, name)):
                break
            module, name = origin
        return self.results.get((module.name, name))

    def value(self, module: OldModule, user: Statement | None, name: str) -> Value | None:
        """A variable as a statement sees it, or else as an importer does. '.name' is an attribute of self."""
        if self._depth >= _DEEPEST:
            return None
        self._depth += 1
        try:
            return self._resolve(module, user, name)
        finally:
            self._depth -= 1

    def _resolve(self, module: OldModule, user: Statement | None, name: str) -> Value | None:
        source = self._program.source(module)
        if (module.name, name) not in self._bindings:
            self._bindings[module.name, name] = _bindings(source, name)
        bindings = self._bindings[module.name, name]
        if name.startswith("."):
            return self._assigned(module, bindings[0][0], name[1:]) if len(bindings) == 1 else None
        blocks = list(source.enclosing(user)) if user else []
        scopes = [*(header for header in blocks if header.keyword in ("def", "class")), None]
        for scope in scopes:
            local = [statement for statement, where in bindings if where == scope]
            if user and scope == scopes[0]:
                local = [statement for statement in local if statement.start < user.start]
            position = _position(source, scope, name) if scope and scope.keyword == "def" else None
            if local:
                # After a branch, either of two values may hold.
                is_sure = next(source.enclosing(local[-1]), None) in (None, *blocks) or not (local[1:] or position)
                return self._assigned(module, local[-1], name) if is_sure else None
            if position:
                return parameter(position) if scope == scopes[0] else None
        origin = self._origin(module, name)
        return self.value(origin[0], None, origin[1]) if origin else None

    def _assigned(self, module: OldModule, statement: Statement, name: str) -> Value | None:
        key = (module.name, statement.start, name)
        if key not in self._values:
            tree = self._program.source(module).parse(statement)
            value = next((value for target, value in assignments(tree) if target == name), None)
            self._values[key] = Evaluator(self._program, self, module, statement).value(value) if value else None
        return self._values[key]

    def _origin(self, module: OldModule, name: str) -> tuple[OldModule, str] | None:
        """The wheel's module from which a name is imported, and what it is called there."""
        other, member = self._imported(module, name) or ("", None)
        return (self._program.modules[other], member) if member and other in self._program.modules else None

    def _imported(self, module: OldModule, name: str) -> tuple[str, str | None] | None:
        if (module.name, name) not in self._aliases:
            sketch = self._program.facts.scanned[module.path].code
            texts = sketch.imports.split("\0") if sketch else []
            origins = (imports.origin_of(name, text, module.package) for text in texts if name in text)
            self._aliases[module.name, name] = next(filter(None, origins), None)
        return self._aliases[module.name, name]


def _bindings(source: SourceCode, name: str) -> list[tuple[Statement, Statement | None]]:
    """The statements that may assign to a name, each with its scope. A name with too many has none."""
    word, code = name.removeprefix("."), source.code
    is_target = re.compile(r" *(?:[+/]?=[^=]|[:,)]|in )").match
    found: dict[Statement, None] = {}
    for at in source.occurrences(word):
        if code[at] == "\0" or (code[at - 1] == "." and word == name) or not is_target(code, at + len(word)):
            continue
        if _may_be_target(code[max(0, at - 200) : at].rpartition("\n")[2].lstrip()):
            statement = source.statement(at)
            if _may_be_target(code[statement.start : at]):
                found[statement] = None
        if len(found) > _MOST_BINDINGS:
            return []
    scoped = [(statement, source.scope(statement)) for statement in found]
    if word == name:
        return scoped
    return [
        (each, scope) for each, scope in scoped if scope and (scope.keyword == "class" or name in source.code_of(each))
    ]


def _may_be_target(before: str) -> bool:
    """Whether a word that comes after this start of a statement is being assigned to."""
    if before.startswith(("import ", "from ", "global ", "def ", "return ", "assert ", "if ", "elif ", "while ")):
        return False
    if before.startswith(("with ", "except ")) or before.endswith(" as "):
        return before.endswith(" as ")
    return " in " not in before if before.startswith("for ") else not re.search(r"\w\(|=", before)


def assignments(tree: ast.AST | None) -> list[tuple[str, ast.expr]]:
    """The names, and attributes of self, that a statement sets, each with its value."""
    pairs: list[tuple[ast.expr | None, ast.expr]] = []
    match tree:
        case ast.Assign(targets, value):
            pairs = [(target, value) for target in targets]
        case ast.AnnAssign(target, _, ast.expr() as value):
            pairs = [(target, value)]
        case ast.With(items):
            pairs = [(item.optional_vars, item.context_expr) for item in items]
    found = []
    for each, value in pairs:
        match each:
            case ast.Name(name) | ast.Attribute(ast.Name("self" | "cls"), name):
                found.append((name, value))
    return found


def _position(source: SourceCode, function: Statement, name: str) -> str | None:
    """'0:name' for a function's first parameter after self; None if it has none of this name."""
    tree = source.parse(function) if name in source.code_of(function) else None
    if not isinstance(tree, ast.FunctionDef | ast.AsyncFunctionDef):
        return None
    positional = [each.arg for each in (*tree.args.posonlyargs, *tree.args.args) if each.arg not in ("self", "cls")]
    if tree.args.vararg and tree.args.vararg.arg == name:
        return f"{len(positional)}:*{name}"
    if name in positional:
        return f"{positional.index(name)}:{name}"
    return f"999:{name}" if any(each.arg == name for each in tree.args.kwonlyargs) else None
