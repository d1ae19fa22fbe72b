"""Reads the statements of a module in order, and keeps track of its variables and of the conditions around its code."""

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
from ..parsing.nodes import TRY_STATEMENTS, FunctionNode, import_bindings, module_as_written
from .block_endings import JUMPS, ends_in, ends_in_failure, has_if_ending_in
from .expressions import Expressions, Position, StepTable
from .outline import OPAQUE, TOP_LEVEL, ClassBody, Protection, StepId, with_line
from .relevance import Relevance

_UNUSUAL_TOPICS = frozenset(["environment", "version", "python", "unknown"])
_METADATA_LOOKUP = re.compile(r".*(metadata\.(version|metadata|distribution)|pkg_resources\.get_distribution)")
_LOOKUP_ERRORS = frozenset(["PackageNotFoundError"])
# A `try` around `version("demo")` is assumed to fail only if that project is not installed. If its handler is broader
# than PackageNotFoundError, that is assumed only of a block with at most this many statements.
_MOST_LOOKUP_STATEMENTS = 3


class PendingFunction(NamedTuple):
    """A function to read once the code around it has bound all of its names. `owner` is its class, or ''."""

    name: str
    node: FunctionNode
    variables: ChainMap[str, StepId]
    owner: str


class _BeforeBranch(NamedTuple):
    """The state to restore at the end of a block that may not run."""

    variables: dict[str, StepId]
    condition: StepId
    raise_condition: StepId


class ModuleState:
    """The state that all the `BlockReader`s of one module share: facts about its source, and the results so far."""

    def __init__(self, relevance: Relevance, guards: Guards) -> None:
        self.guards = {node: guard for node, guard, _ in guards.statements}
        self.dotted = guards.conditions.dotted
        self.relevance = relevance
        self.table = StepTable()
        self.classes: dict[str, ClassBody] = {}
        self.star_imports: list[str] = []
        self.pending_functions: list[PendingFunction] = []


class BlockReader:
    """Reads the statements of one function, class body or module in order. `owner` is the class, if there is one."""

    def __init__(
        self, module: ModuleState, position: Position, name: str, owner: str = "", is_class_body: bool = False
    ) -> None:
        self._module = module
        self._table = module.table
        self._position = position
        self._expressions = Expressions(module.table, position)
        self._owner = owner
        self._is_class_body = is_class_body
        self._is_function = name != TOP_LEVEL and not is_class_body
        # Only in a method do `self` and `cls` stand for the class. In a class body they are ordinary variables.
        self._is_method = bool(owner) and not is_class_body
        # If the current statement is a `raise`, this is the condition that triggers it: `not exists(path)` in
        # `if not exists(path): raise`. Unlike `position.condition`, it leaves out the tests of outer `if` statements.
        self._raise_condition = OPAQUE

    def read(self, block: Sequence[ast.stmt]) -> None:
        for node in block:
            protection = _protection(self._module.guards[node])
            if protection is None:
                continue
            self._position.protection = protection
            read_statement = self._READERS.get(type(node), BlockReader._simple_statement)
            read_statement(self, node)

    def _simple_statement(self, node: ast.stmt) -> None:
        """Read a statement that has no block."""
        if type(node) is ast.Assign and last_name(node.targets[0]) == "os" and _wraps_os(node):
            return
        if self._is_function or self._is_worth_reading(node):
            try:
                self._record(node)
            except RecursionError:
                # Generated code may be too deeply nested to read, such as a sum of thousands of terms. It is skipped.
                return
            return
        # The statement is skipped, so the variable that it assigns must not keep its earlier value.
        match node:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                self._position.variables[name] = OPAQUE

    def _is_worth_reading(self, node: ast.stmt) -> bool:
        """Return whether a statement outside functions may have to do with files.

        An assignment of a literal or of another name to a global always counts, since a path may be built from it
        later.
        """
        value = getattr(node, "value", None)
        if isinstance(value, (ast.Constant, ast.Name)) and not self._is_class_body:
            return not isinstance(node, ast.Expr)
        if isinstance(node, ast.Expr) and isinstance(value, ast.Constant):
            return False
        return isinstance(node, ast.Raise) or self._module.relevance.of_statement(node)

    def _record(self, node: ast.stmt) -> None:
        """Add the steps and the uses of a statement that has no block."""
        step, add_use = self._expressions.step, self._expressions.add_use
        match node:
            case ast.Assign():
                self._assign(node.targets, node.value)
            case ast.Return():
                add_use("return", step(node.value), node.lineno)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "add" as method), [value])):
                # `paths.append(path)` is read as `paths = paths + [path]`.
                added = step(value) if method == "extend" else self._table.combine("sequence", step(value))
                self._position.variables[name] = self._table.combine(
                    "add", self._position.value_of(name, OPAQUE), added
                )
            case ast.Expr(value):
                step(value)
                if ends_in_failure([node]):
                    add_use("raise", self._raise_condition, node.lineno)
            case ast.AnnAssign(target, value=ast.expr() as value):
                self._assign([target], value)
            case ast.AugAssign(ast.Name() as target, operator, value):
                self._expressions.bind(target, step(ast.BinOp(target, operator, value)))
            # A `raise` in an `except` clause is skipped, since the caught error triggers it, and not a test for a file.
            case ast.Raise() if not self._position.handled_try_line:
                add_use("raise", self._raise_condition, node.lineno)
            case ast.Assert(test):
                add_use("raise", self._table.combine("not", step(test)), node.lineno)

    def _assign(self, targets: Sequence[ast.expr], value: ast.expr) -> None:
        """Record an assignment. A value that is stored in a global or an attribute is also recorded as a `Use`."""
        step = self._expressions.step(value)
        for target in targets:
            self._expressions.bind(target, step)
            is_local = self._is_function and isinstance(target, (ast.Name, ast.Tuple))
            if not is_local:
                self._expressions.add_use("keep", step, value.lineno)
            match target:
                case ast.Attribute(ast.Name("self" | "cls"), name) if self._is_method:
                    # Methods run in any order, so the attribute may have any of the values that they assign.
                    members = self._module.classes[self._owner].members
                    members[name] = self._table.choose(OPAQUE, members.get(name, step), step)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for name, origin in import_bindings(node):
            if name == "*" and isinstance(node, ast.ImportFrom):
                self._module.star_imports.append(module_as_written(node))
            else:
                self._position.variables[name] = self._table.add("import", origin)

    def _function(self, node: FunctionNode) -> None:
        if not self._module.relevance.of_function(node):
            self._position.variables[node.name] = OPAQUE
            return
        name = with_line(node.name, node.lineno)
        variables = self._position.variables
        variables[node.name] = self._table.add("function", name)
        if self._is_class_body:
            # A method sees the variables around its class, but not those of the class body.
            function = PendingFunction(name, node, variables.parents, self._owner)
        else:
            function = PendingFunction(name, node, variables, owner="")
        self._module.pending_functions.append(function)

    def _class(self, node: ast.ClassDef) -> None:
        name = with_line(node.name, node.lineno)
        inside = replace(self._position, variables=self._position.variables.new_child())
        bases = []
        for base in node.bases:
            without_subscript = base.value if isinstance(base, ast.Subscript) else base
            bases.append(self._expressions.step(without_subscript))
        BlockReader(self._module, inside, name, owner=name, is_class_body=True).read(node.body)
        self._module.classes[name] = ClassBody(bases, dict(inside.variables.maps[0]))
        self._position.variables[node.name] = self._table.add("class", name)

    def _branch(self, condition: StepId, block: Sequence[ast.stmt]) -> dict[str, StepId]:
        """Read a block that may not run. Return the variables that it assigns, and restore their earlier values."""
        before = self._enter_branch(condition)
        self.read(block)
        return self._leave_branch(before)

    def _enter_branch(self, condition: StepId) -> _BeforeBranch:
        before = _BeforeBranch(dict(self._position.variables.maps[0]), self._position.condition, self._raise_condition)
        self._position.condition = self._table.both(before.condition, condition)
        self._raise_condition = condition
        return before

    def _leave_branch(self, before: _BeforeBranch) -> dict[str, StepId]:
        self._position.condition, self._raise_condition = before.condition, before.raise_condition
        variables = self._position.variables.maps[0]
        if variables == before.variables:
            return {}
        changed = {name: step for name, step in variables.items() if before.variables.get(name) != step}
        variables.clear()
        variables.update(before.variables)
        return changed

    def _merge(self, condition: StepId, first: dict[str, StepId], second: dict[str, StepId]) -> None:
        """Give each variable the value from `first` if the condition holds, and the value from `second` if not."""
        variables = self._position.variables
        # The names are sorted so that the same source always gives the same steps.
        for name in sorted(first.keys() | second.keys()):
            # If only one branch defines a variable, code that uses it must have taken that branch.
            assigned = first[name] if name in first else second[name]
            before = self._position.value_of(name, assigned)
            variables[name] = self._table.choose(condition, first.get(name, before), second.get(name, before))

    def _optional_block(self, condition: StepId, block: Sequence[ast.stmt]) -> None:
        """Read a block that may not run. Afterwards, each variable that it assigns may have its old or new value."""
        self._merge(OPAQUE, self._branch(condition, block), {})

    def _if(self, node: ast.If) -> None:
        """Read an `if` and its `elif` clauses. Recursion would overflow on a long chain, since each `elif` nests."""
        outer_clauses = []
        while True:
            condition = self._expressions.step(node.test)
            opposite = self._table.combine("not", condition)
            changed_if_true = self._branch(condition, node.body)
            if len(node.orelse) != 1 or type(node.orelse[0]) is not ast.If:
                break
            protection = _protection(self._module.guards[node.orelse[0]])
            if protection is None:
                break
            outer_clauses.append((node, condition, changed_if_true, self._enter_branch(opposite)))
            node, self._position.protection = node.orelse[0], protection
        changed_if_false = self._branch(opposite, node.orelse) if node.orelse else {}
        self._end_if(node, condition, changed_if_true, changed_if_false)
        for clause, condition, changed_if_true, before_else in reversed(outer_clauses):
            self._end_if(clause, condition, changed_if_true, self._leave_branch(before_else))

    def _end_if(
        self, node: ast.If, condition: StepId, changed_if_true: dict[str, StepId], changed_if_false: dict[str, StepId]
    ) -> None:
        """Set the variables and the condition for the code after an `if`, from what its two branches assigned."""
        if ends_in(node.body, JUMPS):
            opposite = self._table.combine("not", condition)
            self._continue_after_exit(opposite, changed_if_false, is_failure=ends_in_failure(node.body))
        elif ends_in(node.orelse, JUMPS):
            self._continue_after_exit(condition, changed_if_true, is_failure=ends_in_failure(node.orelse))
        else:
            self._merge(condition, changed_if_true, changed_if_false)

    def _continue_after_exit(self, condition: StepId, changed: dict[str, StepId], is_failure: bool) -> None:
        """Update the state after an `if` in which one branch ends in `return`, `raise`, `continue` or `break`.

        Only the other branch reaches the code that follows. `condition` is that branch's condition, and `changed` has
        the variables that it assigned. After `if not exists(path): return`, the following code is conditional, so the
        file is optional. After `if not exists(path): raise` (`is_failure`), the file is still needed.
        """
        self._position.variables.update(changed)
        if not is_failure:
            self._position.condition = self._table.both(self._position.condition, condition)
            self._raise_condition = self._table.both(self._raise_condition, condition)

    def _while(self, node: ast.While) -> None:
        self._optional_block(self._expressions.step(node.test), node.body)
        self.read(node.orelse)

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        """Read the body of a loop once, with a loop variable that stands for every item."""
        any_item = self._table.combine("each", self._expressions.step(node.iter))
        self._expressions.bind(node.target, any_item)
        outer_condition, outer_raise_condition = self._position.condition, self._raise_condition
        self.read(node.body)
        self._position.condition = outer_condition
        if has_if_ending_in(node.body, (ast.Return,)):
            # A `raise` after `for path in paths: if exists(path): return path` is triggered by no path existing.
            # Reading the body has put that in `_raise_condition`, so its earlier value is not restored.
            self.read(node.orelse)
        else:
            self._optional_block(self._raise_condition, node.orelse)
            self._raise_condition = outer_raise_condition

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            self._expressions.bind(item.optional_vars, self._expressions.step(item.context_expr))
        self.read(node.body)

    def _try(self, node: ast.Try) -> None:
        position = self._position
        outer_try_line, outer_handled_try_line = position.try_line, position.handled_try_line
        position.try_line = node.lineno
        self.read(node.body)
        self.read(node.orelse)
        position.try_line = outer_try_line

        position.handled_try_line = node.lineno
        failure = self._failure_of_lookup(node)
        for handler in node.handlers:
            # A handler's assignment counts only if the variable has no known value after the `try` block. Handlers
            # mostly set the variable to None, or import the same name from another module.
            for name, step in self._branch(failure, handler.body).items():
                if position.value_of(name, OPAQUE) == OPAQUE:
                    position.variables[name] = step
        position.handled_try_line = outer_handled_try_line

        self.read(node.finalbody)
        # After `try: return version("demo")`, the rest of the function runs only if that lookup failed.
        if failure and ends_in(node.orelse or node.body, JUMPS):
            position.condition = self._table.both(position.condition, failure)

    def _failure_of_lookup(self, node: ast.Try) -> StepId:
        """Return the condition "the project is not installed" for a `try` that reads metadata, or else OPAQUE.

        An installed wheel has its own metadata, so a fallback that reads pyproject.toml never runs.
        """
        guard = self._module.guards[node.body[0]]
        names_the_lookup_error = not guard.survived.isdisjoint(_LOOKUP_ERRORS)
        if len(node.body) > _MOST_LOOKUP_STATEMENTS and not names_the_lookup_error:
            return OPAQUE
        if not guard.survives(_LOOKUP_ERRORS | IMPORT_ERRORS):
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
            self._optional_block(OPAQUE, case.body)

    _READERS: ClassVar[dict[type, Callable[..., None]]] = {
        ast.FunctionDef: _function,
        ast.AsyncFunctionDef: _function,
        ast.Import: _import,
        ast.ImportFrom: _import,
        ast.For: _for,
        ast.AsyncFor: _for,
        ast.While: _while,
        ast.With: _with,
        ast.AsyncWith: _with,
        ast.ClassDef: _class,
        ast.If: _if,
        ast.Match: _match,
        **dict.fromkeys(TRY_STATEMENTS, _try),
    }


@lru_cache(maxsize=256)
def _protection(guard: Guard) -> Protection | None:
    """Return how a guard protects code from an absent file, or None if the code never runs in an imported module."""
    if guard.never_runs:
        return None
    if guard.survives(FILE_ERRORS):
        return "optional"
    if guard.conditions & _UNUSUAL_TOPICS:
        return "unusual"
    return "chosen" if guard.conditions else ""


def _wraps_os(node: ast.Assign) -> bool:
    """Return whether a statement is `os = wrap(os)`. The wrapper is assumed to behave as the module does."""
    match node:
        case ast.Assign([ast.Name("os")], ast.Call(args=[ast.Name("os")])):
            return True
    return False
