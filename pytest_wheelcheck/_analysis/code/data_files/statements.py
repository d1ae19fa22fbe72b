"""From a module's syntax tree to its outline."""

from __future__ import annotations

import ast
import re
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar, NamedTuple

from ..parsing.conditions import last_name
from ..parsing.guards import FILE_ERRORS, IMPORT_ERRORS, Guard, Guards
from ..parsing.nodes import FunctionNode, import_bindings, module_as_written
from ..python_versions.pythons import KNOWN
from .expressions import Expressions, Position, StepTable
from .outline import OPAQUE, ClassBody, FileCode, Outline, Protection, Routine
from .path_flow import first_folder
from .relevance import ORIGINS, Relevance

_PYTHON_3 = frozenset(python for python in KNOWN if python >= (3, 0))
_UNUSUAL = frozenset(["environment", "version", "python", "unknown"])
_EXITS = ("exit", "_exit")
_METADATA_LOOKUP = re.compile(r".*(metadata\.(version|metadata|distribution)|pkg_resources\.get_distribution)")
_LOOKUP_ERRORS = frozenset(["PackageNotFoundError"])
# A longer `try` with a broad handler may fail for other reasons than the lookup.
_MOST_LOOKUP_STATEMENTS = 3


def outline_of(tree: ast.Module, text: str, guards: Guards) -> FileCode:
    """Return a module's outline. `text` is its source, which is only searched to skip irrelevant statements."""
    module = _ModuleReader(Relevance(text), guards)
    outline = module.read(tree)
    words = "".join(f"{word} " for word in sorted(_words_of(outline)))
    return FileCode(f" {words}", tuple(module.table.templates), outline.pack(), tuple(module.table.static_files))


def _words_of(outline: Outline) -> set[str]:
    """Return the names through which a path may get into a module, for `FileCode.words`."""
    words = {"*"} if outline.stars else set()
    is_imported = [False] * len(outline.steps)
    for number, (operation, text, inputs) in enumerate(outline.steps):
        if operation == "import":
            is_imported[number] = text != "os"  # `os.path` is not a global called `path` of the wheel's.
            words.update(text.split(".")[-2:])
        elif operation == "attribute" and (is_imported[inputs[0]] or text in ("__file__", "__path__", "chmod")):
            is_imported[number] = True
            words.add(text)
        elif operation == "free" and (outline.stars or text in ORIGINS):
            words.add(text)
        elif operation == "text" and "/" in text and first_folder(text)[:-1].isidentifier():
            words.add(first_folder(text))
    return words


class _PendingFunction(NamedTuple):
    """A function to read once the code around it has bound all of its names."""

    name: str
    node: FunctionNode
    variables: ChainMap[str, int]
    owner: str


class _ModuleReader:
    """Reads a module's top-level code and then its functions, into one table of steps."""

    def __init__(self, relevance: Relevance, guards: Guards) -> None:
        self.guards = {statement.node: statement.guard for statement in guards.statements}
        self.dotted = guards.conditions.dotted
        self.relevance = relevance
        self.table = StepTable()
        self.classes: dict[str, ClassBody] = {}
        self.stars: list[str] = []
        self.pending_functions: list[_PendingFunction] = []

    def read(self, tree: ast.Module) -> Outline:
        position = Position(ChainMap())
        _BlockReader(self, position, "", "").read(tree.body)
        routines = {"": Routine([], position.uses)}
        for function in self.pending_functions:
            routines[function.name] = self._read_function(function)
        names = {name: step for name, step in position.variables.maps[0].items() if step}
        return Outline(self.table.steps(), routines, self.classes, names, self.stars)

    def _read_function(self, function: _PendingFunction) -> Routine:
        position = Position(function.variables.new_child())
        expressions = Expressions(self.table, position)
        signature = function.node.args
        decorators = {last_name(each) for each in function.node.decorator_list}
        positional = [argument.arg for argument in [*signature.posonlyargs, *signature.args]]
        defaults: dict[str, ast.expr | None] = dict(zip(positional[::-1], signature.defaults[::-1], strict=False))
        by_keyword = [argument.arg for argument in signature.kwonlyargs]
        defaults.update(zip(by_keyword, signature.kw_defaults, strict=True))
        if function.owner and positional and "staticmethod" not in decorators:
            position.variables[positional.pop(0)] = self.table.add("self", function.owner)
        if signature.kwarg:
            position.variables[signature.kwarg.arg] = OPAQUE
        rest = [f"*{signature.vararg.arg}"] if signature.vararg else []
        parameters = [*positional, *rest, *by_keyword]
        for name in parameters:
            step = self.table.add("parameter", f"{function.name}:{name}", expressions.step(defaults.get(name)))
            position.variables[name.lstrip("*")] = step
        _BlockReader(self, position, function.name, function.owner).read(function.node.body)
        return Routine(parameters, position.uses, any(each.endswith("property") for each in decorators))


class _BlockReader:
    """Reads the statements of one function, class body or module in order. `owner` is the class, if there is one."""

    def __init__(
        self, module: _ModuleReader, position: Position, name: str, owner: str, is_class_body: bool = False
    ) -> None:
        self._module = module
        self._table = module.table
        self._at = position
        self._expressions = Expressions(module.table, position)
        self._name = name
        self._owner = owner
        self._is_class_body = is_class_body
        self._is_function = bool(name) and not is_class_body
        # The condition that leads directly to this point. If a `raise` is here, that condition is its cause.
        self._cause = OPAQUE

    def read(self, block: Sequence[ast.stmt]) -> None:
        for node in block:
            protection = _protection(self._module.guards[node])
            if protection is None:
                continue
            self._at.protection = protection
            self._READERS.get(type(node), _BlockReader._simple_statement)(self, node)

    def _simple_statement(self, node: ast.stmt) -> None:
        """Read a statement that has no block."""
        if type(node) is ast.Assign and last_name(node.targets[0]) == "os" and _wraps_os(node):
            return
        if self._is_function or self._is_worth_reading(node):
            try:
                self._record(node)
            except RecursionError:
                return  # Generated code may be nested too deeply, as a sum of thousands of terms is.
            return
        match node:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                self._at.variables[name] = OPAQUE

    def _is_worth_reading(self, node: ast.stmt) -> bool:
        value = getattr(node, "value", None)
        if isinstance(value, (ast.Constant, ast.Name)) and not self._is_class_body:
            return not isinstance(node, ast.Expr)
        if isinstance(node, ast.Expr) and isinstance(value, ast.Constant):
            return False
        return isinstance(node, ast.Raise) or self._module.relevance.of_statement(node)

    def _record(self, node: ast.stmt) -> None:
        step, note = self._expressions.step, self._expressions.note
        match node:
            case ast.Assign():
                self._assign(node.targets, node.value)
            case ast.Return():
                note("return", step(node.value), node.lineno)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "add" as method), [value])):
                added = step(value) if method == "extend" else self._table.combine("sequence", step(value))
                self._at.variables[name] = self._table.combine("add", self._at.variables.get(name, OPAQUE), added)
            case ast.Expr(value):
                step(value)
                if _fails([node]):
                    note("raise", self._cause, node.lineno)
            case ast.AnnAssign(target, value=ast.expr() as value):
                self._assign([target], value)
            case ast.AugAssign(ast.Name() as target, operator, value):
                self._expressions.bind(target, step(ast.BinOp(target, operator, value)))
            case ast.Raise() if not self._at.handled_try_line:  # In a handler, the caught error is the cause.
                note("raise", self._cause, node.lineno)
            case ast.Assert(test):
                note("raise", self._table.combine("not", step(test)), node.lineno)

    def _assign(self, targets: Sequence[ast.expr], value: ast.expr) -> None:
        step = self._expressions.step(value)
        for target in targets:
            self._expressions.bind(target, step)
            self._table.note_template(last_name(target), value)
            if self._owner.startswith("Media@"):
                self._table.note_static_files(value)
            if not (self._is_function and isinstance(target, (ast.Name, ast.Tuple))):
                self._expressions.note("keep", step, value.lineno)
            match target:
                case ast.Attribute(ast.Name("self" | "cls"), name) if self._owner:
                    members = self._module.classes[self._owner].members
                    members[name] = self._table.choose(OPAQUE, members.get(name, step), step)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for name, origin in import_bindings(node):
            if name == "*" and isinstance(node, ast.ImportFrom):
                self._module.stars.append(module_as_written(node))
            else:
                self._at.variables[name] = self._table.add("import", origin)

    def _function(self, node: FunctionNode) -> None:
        if not self._module.relevance.of_function(node):
            self._at.variables[node.name] = OPAQUE
            return
        # The line tells apart the definitions of one name in several branches.
        name = f"{node.name}@{node.lineno}"
        self._at.variables[node.name] = self._table.add("function", name)
        if self._is_class_body:
            self._module.pending_functions.append(_PendingFunction(name, node, self._at.variables.parents, self._owner))
        else:
            self._module.pending_functions.append(_PendingFunction(name, node, self._at.variables, ""))

    def _class(self, node: ast.ClassDef) -> None:
        name = f"{node.name}@{node.lineno}"
        at = self._at
        inside = replace(at, variables=at.variables.new_child())
        bases = []
        for base in node.bases:
            without_subscript = base.value if isinstance(base, ast.Subscript) else base
            bases.append(self._expressions.step(without_subscript))
        _BlockReader(self._module, inside, name, name, is_class_body=True).read(node.body)
        self._module.classes[name] = ClassBody(bases, dict(inside.variables.maps[0]))
        at.variables[node.name] = self._table.add("class", name)

    def _branch(self, condition: int, block: Sequence[ast.stmt]) -> dict[str, int]:
        """Read a block that may not run. Return the variables that it assigns, and restore their earlier values."""
        at = self._at
        variables = at.variables.maps[0]
        before, outside = dict(variables), (at.condition, self._cause)
        at.condition, self._cause = self._table.both(at.condition, condition), condition
        self.read(block)
        at.condition, self._cause = outside
        if variables == before:
            return {}
        changed = {name: step for name, step in variables.items() if before.get(name) != step}
        variables.clear()
        variables.update(before)
        return changed

    def _merge(self, condition: int, first: dict[str, int], second: dict[str, int]) -> None:
        """Give each variable the value from `first` if the condition holds, and the value from `second` if not."""
        variables = self._at.variables
        # Sorted, so that the same text always gives the same steps.
        for name in sorted(first.keys() | second.keys()):
            # If only one branch defines a variable, code that uses it must have taken that branch.
            assigned = first[name] if name in first else second[name]
            before = variables.get(name, assigned)
            variables[name] = self._table.choose(condition, first.get(name, before), second.get(name, before))

    def _if(self, node: ast.If) -> None:
        condition = self._expressions.step(node.test)
        opposite = self._table.combine("not", condition)
        first = self._branch(condition, node.body)
        second = self._branch(opposite, node.orelse) if node.orelse else {}
        if _ends_in_jump(node.body):
            self._continue_after_exit(opposite, second, is_failure=_fails(node.body))
        elif _ends_in_jump(node.orelse):
            self._continue_after_exit(condition, first, is_failure=_fails(node.orelse))
        else:
            self._merge(condition, first, second)

    def _continue_after_exit(self, condition: int, changed: dict[str, int], is_failure: bool) -> None:
        """Carry on after an `if` in which one branch returns, raises or jumps.

        After `if not exists: return`, the file is optional. After `if not exists: raise`, it is still needed.
        """
        self._at.variables.update(changed)
        if not is_failure:
            self._at.condition = self._table.both(self._at.condition, condition)
            self._cause = self._table.both(self._cause, condition)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        if isinstance(node, ast.While):
            self._merge(OPAQUE, self._branch(self._expressions.step(node.test), node.body), {})
        else:
            self._expressions.bind(node.target, self._table.combine("each", self._expressions.step(node.iter)))
            condition, cause = self._at.condition, self._cause
            self.read(node.body)
            self._at.condition = condition
            # After `for path in paths: if exists(path): return path`, the cause of a `raise` is that no path exists.
            # After a loop with no such `return`, the cause is what it was before the loop.
            if not any(isinstance(each, ast.If) and _ends_in_jump(each.body, ast.Return) for each in node.body):
                self._merge(OPAQUE, self._branch(self._cause, node.orelse), {})
                self._cause = cause
                return
        self.read(node.orelse)

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            self._expressions.bind(item.optional_vars, self._expressions.step(item.context_expr))
        self.read(node.body)

    def _try(self, node: ast.Try) -> None:
        at = self._at
        try_line, handled_try_line = at.try_line, at.handled_try_line
        at.try_line = node.lineno
        self.read(node.body)
        self.read(node.orelse)
        at.try_line, at.handled_try_line = try_line, node.lineno
        failure = self._failure_of_lookup(node)
        for handler in node.handlers:
            changed = self._branch(failure, handler.body)
            # Values from the `try` block win, since a handler mostly sets None or imports the same name elsewhere.
            at.variables.update({name: step for name, step in changed.items() if not at.variables.get(name)})
        at.handled_try_line = handled_try_line
        self.read(node.finalbody)
        if failure and _ends_in_jump(node.orelse or node.body):
            at.condition = self._table.both(at.condition, failure)

    def _failure_of_lookup(self, node: ast.Try) -> int:
        """Return the condition "the project is not installed" for a `try` that reads metadata, or else OPAQUE.

        An installed wheel has its own metadata, so a fallback that reads pyproject.toml never runs.
        """
        caught = self._module.guards[node.body[0]]
        if len(node.body) > _MOST_LOOKUP_STATEMENTS and caught.survived.isdisjoint(_LOOKUP_ERRORS):
            return OPAQUE
        if not caught.survives(_LOOKUP_ERRORS | IMPORT_ERRORS):
            return OPAQUE
        for statement in node.body:
            for call in ast.walk(statement):
                if not isinstance(call, ast.Call) or not call.args:
                    continue
                if _METADATA_LOOKUP.fullmatch(self._module.dotted(call.func)):
                    is_installed = self._table.combine("installed", self._expressions.step(call.args[0]))
                    return self._table.combine("not", is_installed)
        return OPAQUE

    def _match(self, node: ast.Match) -> None:
        for case in node.cases:
            self._merge(OPAQUE, self._branch(OPAQUE, case.body), {})

    _READERS: ClassVar[dict[type, Callable[..., None]]] = {
        **dict.fromkeys([ast.FunctionDef, ast.AsyncFunctionDef], _function),
        **dict.fromkeys([ast.Import, ast.ImportFrom], _import),
        **dict.fromkeys([ast.For, ast.AsyncFor, ast.While], _loop),
        **dict.fromkeys([ast.With, ast.AsyncWith], _with),
        ast.ClassDef: _class,
        ast.If: _if,
        ast.Try: _try,
        ast.Match: _match,
    }


@lru_cache(maxsize=256)
def _protection(guard: Guard) -> Protection | None:
    """Return how a guard protects code from an absent file, or None if the code never runs in an imported module."""
    if guard.skipped_on >= _PYTHON_3:
        return None
    if guard.survives(FILE_ERRORS):
        return "optional"
    if guard.conditions & _UNUSUAL:
        return "unusual"
    return "chosen" if guard.conditions else ""


def _wraps_os(node: ast.Assign) -> bool:
    """Return whether a statement is `os = wrap(os)`. The wrapper is assumed to behave as the module does."""
    match node:
        case ast.Assign([ast.Name("os")], ast.Call(args=[ast.Name("os")])):
            return True
    return False


def _fails(block: Sequence[ast.stmt]) -> bool:
    """Return whether a block ends in an exit, or in a `raise` that no earlier `if` of the block avoids."""
    match block:
        case [*_, ast.Expr(ast.Call() as call)]:
            return last_name(call.func) in _EXITS
    return _ends_in_jump(block, ast.Raise) and not any(
        isinstance(each, ast.If) and _ends_in_jump(each.body) for each in block
    )


def _ends_in_jump(block: Sequence[ast.stmt], *ways: type) -> bool:
    """Return whether a block ends in one of `ways`, which are by default `return`, `raise`, `continue` and `break`."""
    return bool(block) and isinstance(block[-1], ways or (ast.Return, ast.Raise, ast.Continue, ast.Break))
