"""The value of a name where it is used, for names that are assigned plainly."""

from __future__ import annotations

import ast
import re
from functools import partial

from . import imports
from .paths import Evaluator, Value, parameter
from .program import Module, Program
from .source import Source, Statement

_DEEPEST = 8
_MOST_BINDINGS = 20


class Variables:
    """Keys are 'name', '.attribute' of self, 'function()', 'import name', and 'module:key' for another module's."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._depth = 0
        self._values: dict[tuple[str, int, str], Value | None] = {}
        self._bindings: dict[tuple[str, str], list[tuple[Statement, Statement | None]]] = {}
        self.results: dict[tuple[str, str], Value | None] = {}

    def evaluator(self, module: Module, statement: Statement) -> Evaluator:
        return Evaluator(self._program, module, partial(self._lookup, module, statement))

    def _lookup(self, module: Module, user: Statement | None, key: str) -> Value | None:
        owner, colon, inner = key.partition(":")
        if colon:
            other = self._program.modules.get(owner)
            return self._lookup(other, None, inner) if other else None
        if (module.name, key) in self.results:
            return self.results[module.name, key]
        if self._depth >= _DEEPEST:
            return None
        self._depth += 1
        try:
            return self._resolve(module, user, key)
        finally:
            self._depth -= 1

    def _resolve(self, module: Module, user: Statement | None, key: str) -> Value | None:
        source = self._program.source(module)
        name = key.removeprefix("import ").strip(".()")
        bindings = self._bindings_of(source, module, name, key.startswith("."))
        scopes = [header for header in source.enclosing(user) if header.keyword in ("def", "class")] if user else []
        if key.startswith("."):
            return self._assigned(module, bindings[0][0], key) if len(bindings) == 1 else None
        for scope in [*scopes, None]:
            local = [statement for statement, where in bindings if where == scope]
            if user and scope == next(iter(scopes), None):
                local = [statement for statement in local if statement.start < user.start]
            position = _position(source, scope, name) if scope and scope.keyword == "def" else None
            if local:
                # After a branch, either of two values may hold.
                blocks = [None, scope, *(source.enclosing(user) if user else ())]
                is_sure = next(source.enclosing(local[-1]), None) in blocks or (len(local) == 1 and not position)
                return self._assigned(module, local[-1], key) if is_sure else None
            if position:
                return parameter(position) if key == name and scope == scopes[0] else None
        return None

    def _bindings_of(
        self, source: Source, module: Module, name: str, on_self: bool
    ) -> list[tuple[Statement, Statement | None]]:
        """The statements that may bind a name, each with its scope. None are given of a name with too many."""
        key = (module.name, "." * on_self + name)
        if key not in self._bindings:
            found: dict[Statement, None] = {}
            code = source.code
            for at in source.occurrences(name):
                if code[at] == "\0" or (code[at - 1] == "." and not on_self):
                    continue
                before = code[max(0, at - 200) : at].rpartition("\n")[2]
                if re.match(r" *(?:[+/]?=[^=]|:|,|\)|\0*\n)", code[at + len(name) : at + len(name) + 200]) or re.search(
                    r"\b(?:import|for|as) ", before
                ):
                    statement = source.statement(at)
                    if _may_bind(source.code_of(statement), at - statement.start, name):
                        found[statement] = None
                if len(found) > _MOST_BINDINGS:
                    found.clear()
                    break
            self._bindings[key] = [(statement, source.scope(statement)) for statement in found]
            if on_self:
                self._bindings[key] = [
                    (statement, scope)
                    for statement, scope in self._bindings[key]
                    if scope and (scope.keyword == "class" or f".{name}" in source.code_of(statement))
                ]
        return self._bindings[key]

    def _assigned(self, module: Module, statement: Statement, key: str) -> Value | None:
        source = self._program.source(module)
        name = key.removeprefix("import ").strip(".()")
        for found in imports.imports_in(source, statement, module.package):
            if name in found.aliases:
                return self._imported(found, name, key)
        if key.endswith("()") or key.startswith("import "):
            return None
        memo = (module.name, statement.start, key)
        if memo not in self._values:
            value = next((value for target, value in assignments(source.parse(statement)) if target == name), None)
            self._values[memo] = value and self.evaluator(module, statement).value(value)
        return self._values[memo]

    def _imported(self, found: imports.Import, name: str, key: str) -> Value | None:
        member = found.names[found.aliases.index(name)] if found.names else None
        if not key.startswith("import "):
            other = self._program.modules.get(found.module)
            return self._lookup(other, None, key.replace(name, member)) if other and member else None
        is_top = found.module.partition(".")[0] == name
        dotted = f"{found.module}.{member}" if member else name if is_top else found.module
        return dotted if self._program.has(dotted) else None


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


def _may_bind(code: str, at: int, name: str) -> bool:
    """Whether the word at an offset in a statement is a target of it."""
    before = code[:at]
    if code.startswith(("import ", "from ")) or before.endswith(" as "):
        return True
    if code.startswith("for "):
        return " in " not in before
    is_outside_calls = not re.search(r"\w\(|=|^(?:if|elif|while|return|assert|def|with)\b", before)
    return is_outside_calls and "=" in code[at + len(name) :]


def _position(source: Source, function: Statement, name: str) -> str | None:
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
