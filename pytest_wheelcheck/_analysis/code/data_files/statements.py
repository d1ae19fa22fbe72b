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
from ..python_versions.pythons import KNOWN
from .expressions import Expressions, Position, StepTable
from .leads import first_folder
from .outline import OPAQUE, ClassBody, FileCode, Outline, Protection, Routine
from .relevance import ORIGINS, Relevance

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_PYTHON_3 = frozenset(python for python in KNOWN if python >= (3, 0))
_UNUSUAL = frozenset(["surroundings", "version", "python", "unknown"])
_EXITS = ("exit", "_exit")
_METADATA_LOOKUP = re.compile(r".*(metadata\.(version|metadata|distribution)|pkg_resources\.get_distribution)")
_LOOKUP_ERRORS = frozenset(["PackageNotFoundError"])
# A longer `try` with a broad handler may fail for other reasons than the lookup.
_MOST_LOOKUP_STATEMENTS = 3


def outline_of(tree: ast.Module, text: str, guards: Guards) -> FileCode:
    """`text` has the lines of the tree. It only tells which statements need not be read."""
    module = _ModuleReader(Relevance(text), guards)
    outline = module.read(tree)
    words = "".join(f"{word} " for word in sorted(_words_of(outline)))
    return FileCode(f" {words}", tuple(module.table.templates), outline.pack(), tuple(module.table.static_files))


def _words_of(outline: Outline) -> set[str]:
    words = {"*"} if outline.stars else set()
    is_imported = [False] * len(outline.steps)
    for number, (operation, text, inputs) in enumerate(outline.steps):
        if operation == "import":
            is_imported[number] = text != "os"  # `os.path` is everywhere, and never the wheel's
            words.update(text.split(".")[-2:])
        elif operation == "attribute" and (is_imported[inputs[0]] or text in ("__file__", "__path__", "chmod")):
            is_imported[number] = True
            words.add(text)
        elif operation == "free" and (outline.stars or text in ORIGINS):
            words.add(text)
        elif operation == "text" and "/" in text and first_folder(text)[:-1].isidentifier():
            words.add(first_folder(text))
    return words


class _Deferred(NamedTuple):
    """A function to read once the code around it has bound all of its names."""

    name: str
    node: FunctionNode
    variables: ChainMap[str, int]
    owner: str


class _ModuleReader:
    """What the readers of a module's functions share."""

    def __init__(self, relevance: Relevance, guards: Guards) -> None:
        self.guards = {statement.node: statement.guard for statement in guards.statements}
        self.dotted = guards.conditions.dotted
        self.relevance = relevance
        self.table = StepTable()
        self.classes: dict[str, ClassBody] = {}
        self.stars: list[str] = []
        self.deferred: list[_Deferred] = []

    def read(self, tree: ast.Module) -> Outline:
        position = Position(ChainMap())
        _BlockReader(self, position, "", "").read(tree.body)
        routines = {"": Routine([], position.uses)}
        for function in self.deferred:
            routines[function.name] = self._read_function(function)
        names = {name: step for name, step in position.variables.items() if step}
        return Outline(self.table.steps(), routines, self.classes, names, self.stars)

    def _read_function(self, function: _Deferred) -> Routine:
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
        # The condition that a `raise` at this point would be the answer to.
        self._cause = OPAQUE

    def read(self, block: Sequence[ast.stmt]) -> None:
        for node in block:
            protection = _protection(self._module.guards[node])
            if protection is None:
                continue
            self._at.protection = protection
            self._READERS.get(type(node), _BlockReader._plain)(self, node)

    def _plain(self, node: ast.stmt) -> None:
        """A statement that holds no others."""
        if type(node) is ast.Assign and last_name(node.targets[0]) == "os" and _wraps_os(node):
            return
        if self._is_function or self._is_worth_reading(node):
            try:
                self._simple(node)
            except RecursionError:
                return  # generated code, such as a sum of thousands of terms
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

    def _simple(self, node: ast.stmt) -> None:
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
            case ast.Raise() if not self._at.handles:  # in a handler, the failure has another cause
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
        for alias in node.names:
            if isinstance(node, ast.Import):
                target = alias.name if alias.asname else alias.name.partition(".")[0]
                self._at.variables[alias.asname or target] = self._table.add("import", target)
            elif alias.name == "*":
                self._module.stars.append("." * node.level + (node.module or ""))
            else:
                target = "." * node.level + ".".join(filter(None, [node.module, alias.name]))
                self._at.variables[alias.asname or alias.name] = self._table.add("import", target)

    def _function(self, node: FunctionNode) -> None:
        if not self._module.relevance.of_function(node):
            self._at.variables[node.name] = OPAQUE
            return
        # The line tells apart the definitions of one name in several branches.
        name = f"{node.name}@{node.lineno}"
        self._at.variables[node.name] = self._table.add("function", name)
        if self._is_class_body:
            self._module.deferred.append(_Deferred(name, node, self._at.variables.parents, self._owner))
        else:
            self._module.deferred.append(_Deferred(name, node, self._at.variables, ""))

    def _class(self, node: ast.ClassDef) -> None:
        name = f"{node.name}@{node.lineno}"
        at = self._at
        inside = replace(at, variables=at.variables.new_child())
        bases = [self._expressions.step(base.value if isinstance(base, ast.Subscript) else base) for base in node.bases]
        _BlockReader(self._module, inside, name, name, is_class_body=True).read(node.body)
        self._module.classes[name] = ClassBody(bases, dict(inside.variables.maps[0]))
        at.variables[node.name] = self._table.add("class", name)

    def _branch(self, condition: int, block: Sequence[ast.stmt]) -> dict[str, int]:
        """Read a block that may not run. Gives the variables that it changes, and leaves them as they were."""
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
        variables = self._at.variables
        # Sorted, so that the same text always gives the same steps.
        for name in sorted(first.keys() | second.keys()):
            before = variables.get(name, first.get(name, second.get(name, OPAQUE)))
            variables[name] = self._table.choose(condition, first.get(name, before), second.get(name, before))

    def _if(self, node: ast.If) -> None:
        condition = self._expressions.step(node.test)
        opposite = self._table.combine("not", condition)
        first = self._branch(condition, node.body)
        second = self._branch(opposite, node.orelse) if node.orelse else {}
        if _leaves(node.body):
            self._go_on(opposite, second, is_failure=_fails(node.body))
        elif _leaves(node.orelse):
            self._go_on(condition, first, is_failure=_fails(node.orelse))
        else:
            self._merge(condition, first, second)

    def _go_on(self, condition: int, changed: dict[str, int], is_failure: bool) -> None:
        """Continue after an `if` of which one branch has left. `if not exists: raise` leaves a file needed."""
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
            # What follows a search is the answer to finding nothing, unless the search breaks off when it succeeds.
            if not any(isinstance(each, ast.If) and _leaves(each.body, ast.Return) for each in node.body):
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
        attempt, handles = at.attempt, at.handles
        at.attempt = node.lineno
        self.read(node.body)
        self.read(node.orelse)
        at.attempt, at.handles = attempt, node.lineno
        failure = self._failure_of_lookup(node)
        for handler in node.handlers:
            changed = self._branch(failure, handler.body)
            # The first choice stands, since a handler mostly imports the same thing from elsewhere, or sets None.
            at.variables.update({name: step for name, step in changed.items() if not at.variables.get(name)})
        at.handles = handles
        self.read(node.finalbody)
        if failure and _leaves(node.orelse or node.body):
            at.condition = self._table.both(at.condition, failure)

    def _failure_of_lookup(self, node: ast.Try) -> int:
        """The condition for the handlers of a `try` that asks for a project's metadata; opaque for any other `try`.

        An installed wheel has its own metadata, so a fallback that reads pyproject.toml never runs.
        """
        caught = self._module.guards[node.body[0]]
        if len(node.body) > _MOST_LOOKUP_STATEMENTS and caught.survived.isdisjoint(_LOOKUP_ERRORS):
            return OPAQUE
        if not caught.survives(_LOOKUP_ERRORS | IMPORT_ERRORS):
            return OPAQUE
        for statement in node.body:
            for call in ast.walk(statement):
                if (
                    isinstance(call, ast.Call)
                    and call.args
                    and _METADATA_LOOKUP.fullmatch(self._module.dotted(call.func))
                ):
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
    """None for code that does not run in an imported module."""
    if guard.skipped_on >= _PYTHON_3:
        return None
    if guard.survives(FILE_ERRORS):
        return "optional"
    if guard.conditions & _UNUSUAL:
        return "unusual"
    return "chosen" if guard.conditions else ""


def _wraps_os(node: ast.Assign) -> bool:
    """After `os = wrap(os)`, the wrapper behaves as the module does."""
    match node:
        case ast.Assign([ast.Name("os")], ast.Call(args=[ast.Name("os")])):
            return True
    return False


def _fails(block: Sequence[ast.stmt]) -> bool:
    match block:
        case [*_, ast.Expr(ast.Call() as call)]:
            return last_name(call.func) in _EXITS
    return _leaves(block, ast.Raise) and not any(isinstance(each, ast.If) and _leaves(each.body) for each in block)


def _leaves(block: Sequence[ast.stmt], *ways: type) -> bool:
    return bool(block) and isinstance(block[-1], ways or (ast.Return, ast.Raise, ast.Continue, ast.Break))
