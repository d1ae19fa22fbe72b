"""Turns the expressions of a syntax tree into the steps of an outline."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ..parsing.conditions import last_name
from .outline import OPAQUE, Operation, PathStep, Protection, StepId, Use, UseKind
from .values import MOST_ALTERNATIVES, OMITTED

_Default = TypeVar("_Default")

_LONGEST_TEXT = 160
_OPERATORS: dict[type, Operation] = {ast.Add: "add", ast.Div: "divide", ast.Mod: "percent"}
# `!=` and `not in` become a "not" step around the opposite comparison.
_COMPARISONS: dict[type, str] = {ast.Eq: "==", ast.NotEq: "==", ast.In: "in", ast.NotIn: "in"}
# These builtins neither use a file nor return a path, so their calls are left out of the outline.
_WITHOUT_PATHS = frozenset(
    "len isinstance issubclass range int float bool print type hasattr repr min max sum abs round id ValueError "
    "TypeError RuntimeError".split()
)


class StepTable:
    """The steps of one module, without duplicates."""

    def __init__(self) -> None:
        self._ids: dict[tuple[Operation, str, tuple[StepId, ...]], StepId] = {("opaque", "", ()): OPAQUE}

    def add(self, operation: Operation, text: str = "", *inputs: StepId) -> StepId:
        """Return the id of a step, and add the step if it is new."""
        return self._ids.setdefault((operation, text, inputs), len(self._ids))

    def steps(self) -> list[PathStep]:
        return list(map(PathStep._make, self._ids))

    def combine(self, operation: Operation, *inputs: StepId) -> StepId:
        """Add a step that applies an operation to other steps, and return its id.

        If every input is OPAQUE, which means that its value is not tracked, the result is OPAQUE and nothing is added.
        """
        return self.add(operation, "", *inputs) if any(inputs) else OPAQUE

    def choose(self, condition: StepId, first: StepId, second: StepId) -> StepId:
        """Return the step for `first if condition else second`."""
        return first if first == second else self.add("choose", "", condition, first, second)

    def both(self, first: StepId, second: StepId) -> StepId:
        """Return the id of the condition `first and second`. If one is OPAQUE (unknown), return the other alone."""
        if first and second:
            return self.add("and", "", first, second)
        return first or second


@dataclass
class Position:
    """What is known at the statement that is being read.

    variables: for each variable, the expression last assigned to it. There is one map per scope, innermost first.
    uses: the calls, returns, raises and stored values found so far in the current function.
    condition, try_line, handled_try_line, protection: the enclosing `if` and `try` statements, as `Use` describes.
    """

    variables: ChainMap[str, StepId]
    uses: list[Use] = field(default_factory=list)
    condition: StepId = OPAQUE
    try_line: int = 0
    handled_try_line: int = 0
    protection: Protection = ""

    def value_of(self, name: str, default: _Default) -> StepId | _Default:
        """Return the expression that was last assigned to a variable. `ChainMap.get` is several times slower."""
        for variables in self.variables.maps:
            if name in variables:
                return variables[name]
        return default


class Expressions:
    """Converts the expressions of one function to rows of a `StepTable`, and records each call as a `Use`."""

    def __init__(self, table: StepTable, position: Position) -> None:
        self._table = table
        self._position = position

    def step(self, node: ast.expr | None) -> StepId:
        """Add an expression and its parts to the table, and return its id, or OPAQUE if its value is not tracked."""
        table = self._table
        # Nearly all nodes are of these kinds, and a test of the type is several times faster than a pattern.
        if type(node) is ast.Name:
            step = self._position.value_of(node.id, None)
            return self._free_name(node.id) if step is None else step
        if type(node) is ast.Constant:
            return self._constant(node.value)
        if type(node) is ast.Attribute:
            owner = self.step(node.value)
            return table.add("attribute", node.attr, owner) if owner else OPAQUE
        if type(node) is ast.Call:
            return self._call(node)
        match node:
            case None:
                return OPAQUE
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp() | ast.IfExp():
                return self._logic(node)
            case ast.BinOp():
                left, right = self.step(node.left), self.step(node.right)
                operation = _OPERATORS.get(type(node.op))
                return table.combine(operation, left, right) if operation else OPAQUE
            case ast.Subscript():
                container = self.step(node.value)
                return table.add("item", "", container, self.step(node.slice)) if container else OPAQUE
            case ast.Tuple() | ast.List() | ast.Set():
                return self._sequence(node.elts)
            case ast.JoinedStr(parts):
                steps = [self.step(part) for part in parts]
                return table.combine("add", *steps)
            case ast.FormattedValue(inner) | ast.Await(inner):
                return self.step(inner)
            case ast.Lambda():
                return self._lambda(node)
            case ast.Dict(keys, values):
                return table.combine("mapping", self._sequence(keys), self._sequence(values))
            case ast.Starred(inner):
                return table.combine("starred", self.step(inner))
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item) | ast.DictComp(value=item):
                return self._comprehension(node.generators, item)
            case ast.NamedExpr(target, value):
                step = self.step(value)
                self._position.variables[target.id] = step
                return step
            case ast.Yield(value):
                self.add_use("return", self.step(value), node.lineno)
        return OPAQUE

    def add_use(self, kind: UseKind, step: StepId, line: int) -> None:
        """Record that the current statement calls, stores or returns an expression, or raises if it is true.

        Nothing is recorded for OPAQUE, the id of all the expressions whose values are not tracked.
        """
        if step:
            at = self._position
            at.uses.append(Use(kind, step, line, at.condition, at.try_line, at.handled_try_line, at.protection))

    def bind(self, target: ast.expr | None, step: StepId) -> None:
        """Record the assignment of the expression `step` to a variable. For `a, b = pair`, each name gets its item."""
        if isinstance(target, ast.Name):
            self._position.variables[target.id] = step
        elif isinstance(target, ast.Tuple | ast.List):
            has_star = any(isinstance(element, ast.Starred) for element in target.elts)
            for index, element in enumerate(target.elts):
                if step == OPAQUE or has_star:
                    self.bind(element, OPAQUE)
                else:
                    self.bind(element, self._table.add("item", "", step, self._constant(index)))
        elif isinstance(target, ast.Starred):
            self.bind(target.value, OPAQUE)

    def _free_name(self, name: str) -> StepId:
        return OPAQUE if name in _WITHOUT_PATHS else self._table.add("free", name)

    def _constant(self, value: object) -> StepId:
        """Return the id of a literal, or OPAQUE if the literal can be neither part of a path nor an index."""
        if isinstance(value, str):
            # A long string, or one with several spaces, is a message and not a path.
            is_name = len(value) <= _LONGEST_TEXT and value.count(" ") < 3 and value.isprintable()
            return self._table.add("text", value) if is_name else OPAQUE
        # A number is tracked only for use as an index, as in `parents[1]`. Sequences are cut off after
        # MOST_ALTERNATIVES items, so a larger index is of no use.
        if type(value) is int and value < MOST_ALTERNATIVES:
            return self._table.add("number", str(value))
        return OPAQUE

    def _sequence(self, items: Sequence[ast.expr | None]) -> StepId:
        steps = [self.step(item) for item in items[:MOST_ALTERNATIVES]]
        is_all_opaque = bool(steps) and not any(steps)
        if is_all_opaque:
            return OPAQUE
        if len(items) > MOST_ALTERNATIVES:
            steps.append(self._table.add("text", OMITTED))
        return self._table.add("sequence", "", *steps)

    def _lambda(self, node: ast.Lambda) -> StepId:
        """Read the body of a lambda as if it ran here with unknown arguments.

        Return OPAQUE: the lambda itself is not tracked as a value, so later calls of it are not followed.
        """
        outside = self._position.variables
        self._position.variables = outside.new_child({argument.arg: OPAQUE for argument in node.args.args})
        self.add_use("keep", self.step(node.body), node.lineno)
        self._position.variables = outside
        return OPAQUE

    def _call(self, node: ast.Call) -> StepId:
        """Add a call to the table, record it as a `Use`, and return its id."""
        callee = self.step(node.func)
        arguments = list(map(self.step, node.args))
        keywords = []
        for keyword in node.keywords:
            step = self.step(keyword.value)
            if keyword.arg:
                keywords.append(keyword.arg)
                arguments.append(step)
        if not callee:
            name = last_name(node.func)
            if name in _WITHOUT_PATHS or not any(arguments):
                return OPAQUE
            # The object is unknown, but the method's name still tells what is done: `anything.load(path)`.
            callee = self._table.add("attribute", name, OPAQUE)
        step = self._table.add("call", " ".join(keywords), callee, *arguments)
        self.add_use("call", step, node.lineno)
        return step

    def _logic(self, node: ast.expr) -> StepId:
        """Add a comparison, `and`, `or`, a unary operation or `a if test else b` to the table, and return its id."""
        table = self._table
        match node:
            case ast.Compare() if len(node.ops) == 1:
                left, right = self.step(node.left), self.step(node.comparators[0])
                operator = type(node.ops[0])
                if left and right and operator in _COMPARISONS:
                    comparison = table.add("compare", _COMPARISONS[operator], left, right)
                    is_negated = operator in (ast.NotEq, ast.NotIn)
                    return table.add("not", "", comparison) if is_negated else comparison
            case ast.UnaryOp(ast.Not(), operand):
                return table.combine("not", self.step(operand))
            case ast.UnaryOp(ast.USub(), ast.Constant(1)):
                return self._constant(-1)
            case ast.BoolOp(ast.And(), operands):
                return self._short_circuit("and", operands)
            case ast.BoolOp(ast.Or(), operands):
                return self._short_circuit("or", operands)
            case ast.IfExp(test, body, otherwise):
                condition = self.step(test)
                if_true = self._step_under(condition, body)
                if_false = self._step_under(table.combine("not", condition), otherwise)
                return table.choose(condition, if_true, if_false)
        return OPAQUE

    def _short_circuit(self, operation: Operation, operands: list[ast.expr]) -> StepId:
        """Add an `and` or an `or` to the table, and return its id.

        Each operand is read under a condition on the previous one: in `exists(p) and open(p)`, `open` runs only if `p`
        exists.
        """
        steps = [self.step(operands[0])]
        for operand in operands[1:]:
            condition = steps[-1] if operation == "and" else self._table.combine("not", steps[-1])
            steps.append(self._step_under(condition, operand))
        return self._table.combine(operation, *steps)

    def _step_under(self, condition: StepId, node: ast.expr) -> StepId:
        """Return the step of an expression that is evaluated only if a condition holds."""
        outside = self._position.condition
        self._position.condition = self._table.both(outside, condition)
        step = self.step(node)
        self._position.condition = outside
        return step

    def _comprehension(self, loops: list[ast.comprehension], item: ast.expr) -> StepId:
        """Return the step of a comprehension, as a sequence with one item that stands for all its items."""
        position, table = self._position, self._table
        outer_variables, outer_condition = position.variables, position.condition
        position.variables = outer_variables.new_child()
        filters = OPAQUE
        for loop in loops:
            self.bind(loop.target, table.combine("each", self.step(loop.iter)))
            for test in loop.ifs:
                filters = table.both(filters, self.step(test))
        position.condition = table.both(position.condition, filters)
        step = self.step(item)
        position.variables, position.condition = outer_variables, outer_condition
        if filters:
            step = table.choose(filters, step, OPAQUE)
        return table.combine("sequence", step)
