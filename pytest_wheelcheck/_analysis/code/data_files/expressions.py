"""Expressions as the steps of an outline."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..parsing.conditions import last_name
from ..parsing.nodes import arguments_of
from .outline import OPAQUE, Operation, PathStep, Protection, Use
from .values import MOST_ALTERNATIVES, OMITTED

_LONGEST_TEXT = 160
_OPERATORS: dict[type, Operation] = {ast.Add: "add", ast.Div: "divide", ast.Mod: "percent"}
_COMPARISONS: dict[type, str] = {ast.Eq: "==", ast.NotEq: "==", ast.In: "in", ast.NotIn: "in"}
_WITHOUT_PATHS = frozenset(
    "len isinstance issubclass range int float bool print type hasattr repr min max sum abs round id ValueError "
    "TypeError RuntimeError".split()
)
_RENDERERS = frozenset(
    "render render_to_string render_to_response render_template get_template TemplateResponse inclusion_tag "
    "SimpleTemplateResponse".split()
)


class StepTable:
    """The steps of one module, without duplicates, and the templates and static files that it names."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Operation, str, tuple[int, ...]], int] = {("opaque", "", ()): OPAQUE}
        self.templates: list[tuple[str, int]] = []
        self.static_files: list[tuple[str, int]] = []

    def add(self, operation: Operation, text: str = "", *inputs: int) -> int:
        """Return the number of a step, and add the step if it is new."""
        return self._numbers.setdefault((operation, text, inputs), len(self._numbers))

    def steps(self) -> list[PathStep]:
        return list(map(PathStep._make, self._numbers))

    def combine(self, operation: Operation, *inputs: int) -> int:
        """Do as `add` does, but return OPAQUE if all the inputs are opaque."""
        return self.add(operation, "", *inputs) if any(inputs) else OPAQUE

    def choose(self, condition: int, first: int, second: int) -> int:
        return first if first == second else self.add("choose", "", condition, first, second)

    def both(self, first: int, second: int) -> int:
        """Return the step for `first and second`. An opaque condition is left out."""
        if first and second:
            return self.add("and", "", first, second)
        return first or second

    def note_template(self, target: str, node: ast.expr) -> None:
        """Keep a literal that is given to something such as `template_name`. An f-string's fields become '{}'."""
        if not target.lower().endswith(("template", "template_name", "template_file", "css_path")):
            return
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        name = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
        if "." in name:
            self.templates.append((name[:_LONGEST_TEXT], node.lineno))

    def note_static_files(self, node: ast.expr) -> None:
        """Keep a literal path, or those in a list or among the values of a dictionary."""
        match node:
            case ast.Constant(str(name)) if "/" in name and len(name) <= _LONGEST_TEXT:
                self.static_files.append((name, node.lineno))
            case ast.List(items) | ast.Tuple(items) | ast.Dict(values=items):
                for item in items:
                    self.note_static_files(item)


@dataclass
class Position:
    """The state at the statement that is being read. The fields after `uses` are copied into each `Use`."""

    variables: ChainMap[str, int]
    uses: list[Use] = field(default_factory=list)
    condition: int = OPAQUE
    try_line: int = 0
    handled_try_line: int = 0
    protection: Protection = ""


class Expressions:
    """Reads the expressions of one function, and notes the calls among them."""

    def __init__(self, table: StepTable, position: Position) -> None:
        self._table = table
        self._at = position

    def step(self, node: ast.expr | None) -> int:
        """Add the steps of an expression, and return the number of the one that is its value."""
        table = self._table
        # Nearly all nodes are of these kinds, and a test of the type is several times faster than a pattern.
        if type(node) is ast.Name:
            return self._variable(node.id)
        if type(node) is ast.Constant:
            return self._constant(node.value)
        if type(node) is ast.Attribute:
            step = self.step(node.value)
            return step and table.add("attribute", node.attr, step)
        if type(node) is ast.Call:
            return self._call(node)
        match node:
            case None:
                return OPAQUE
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp() | ast.IfExp():
                return self._logic(node)
            case ast.BinOp():
                sides = self.step(node.left), self.step(node.right)
                return table.combine(_OPERATORS[type(node.op)], *sides) if type(node.op) in _OPERATORS else OPAQUE
            case ast.Subscript():
                step = self.step(node.value)
                return step and table.add("item", "", step, self.step(node.slice))
            case ast.Tuple() | ast.List() | ast.Set():
                return self._sequence(node.elts)
            case ast.JoinedStr(parts):
                return table.combine("add", *map(self.step, parts))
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
                self._at.variables[target.id] = step = self.step(value)
                return step
            case ast.Yield(value):
                self.note("return", self.step(value), node.lineno)
        return OPAQUE

    def note(self, kind: str, step: int, line: int) -> None:
        at = self._at
        if step:
            at.uses.append(Use._make((kind, step, line, at.condition, at.try_line, at.handled_try_line, at.protection)))

    def bind(self, target: ast.expr | None, step: int) -> None:
        """Give a value to a name, or to a tuple of them."""
        if isinstance(target, ast.Name):
            self._at.variables[target.id] = step
        elif isinstance(target, ast.Tuple | ast.List):
            is_indexable = not any(isinstance(each, ast.Starred) for each in target.elts)
            for index, each in enumerate(target.elts):
                item = self._table.add("item", "", step, self._constant(index)) if step and is_indexable else OPAQUE
                self.bind(each, item)
        elif isinstance(target, ast.Starred):
            self.bind(target.value, OPAQUE)

    def _variable(self, name: str) -> int:
        for variables in self._at.variables.maps:
            if name in variables:
                return variables[name]
        return OPAQUE if name in _WITHOUT_PATHS else self._table.add("free", name)

    def _constant(self, value: object) -> int:
        if isinstance(value, str):
            # A long string, or one with several spaces, is a message and not a path.
            is_name = len(value) <= _LONGEST_TEXT and value.count(" ") < 3 and value.isprintable()
            return self._table.add("text", value) if is_name else OPAQUE
        return self._table.add("number", str(value)) if type(value) is int and value < MOST_ALTERNATIVES else OPAQUE

    def _sequence(self, items: Sequence[ast.expr | None]) -> int:
        steps = [self.step(item) for item in items[:MOST_ALTERNATIVES]]
        if len(items) > MOST_ALTERNATIVES and any(steps):
            steps.append(self._table.add("text", OMITTED))
        return self._table.add("sequence", "", *steps) if any(steps) or not steps else OPAQUE

    def _lambda(self, node: ast.Lambda) -> int:
        outside = self._at.variables
        self._at.variables = outside.new_child({argument.arg: OPAQUE for argument in node.args.args})
        self.note("keep", self.step(node.body), node.lineno)
        self._at.variables = outside
        return OPAQUE

    def _call(self, node: ast.Call) -> int:
        callee = self.step(node.func)
        arguments = list(map(self.step, node.args))
        keywords = []
        for keyword in node.keywords:
            step = self.step(keyword.value)
            if keyword.arg:
                self._table.note_template(keyword.arg, keyword.value)
                keywords.append(keyword.arg)
                arguments.append(step)
        name = last_name(node.func)
        if name in _RENDERERS:
            for argument in node.args[:2]:
                self._table.note_template("template", argument)
        elif name in ("Media", "static"):
            for argument in arguments_of(node):
                self._table.note_static_files(argument)
        if not callee:
            if name in _WITHOUT_PATHS or not any(arguments):
                return OPAQUE
            # The object is unknown, but the method's name still tells what is done: `anything.load(path)`.
            callee = self._table.add("attribute", name, OPAQUE)
        step = self._table.add("call", " ".join(keywords), callee, *arguments)
        self.note("call", step, node.lineno)
        return step

    def _logic(self, node: ast.expr) -> int:
        table = self._table
        match node:
            case ast.Compare() if len(node.ops) == 1:
                sides, sign = (self.step(node.left), self.step(node.comparators[0])), type(node.ops[0])
                if all(sides) and sign in _COMPARISONS:
                    equal = table.add("compare", _COMPARISONS[sign], *sides)
                    return table.add("not", "", equal) if sign in (ast.NotEq, ast.NotIn) else equal
            case ast.UnaryOp(ast.Not(), operand):
                return table.combine("not", self.step(operand))
            case ast.UnaryOp(ast.USub(), ast.Constant(1)):
                return self._constant(-1)
            case ast.BoolOp(joiner, operands):
                return self._short_circuit("and" if isinstance(joiner, ast.And) else "or", operands)
            case ast.IfExp(test, body, otherwise):
                condition = self.step(test)
                first = self._under(condition, body)
                return table.choose(condition, first, self._under(table.combine("not", condition), otherwise))
        return OPAQUE

    def _short_circuit(self, operation: Operation, operands: list[ast.expr]) -> int:
        steps = [self.step(operands[0])]
        for operand in operands[1:]:
            is_reached = steps[-1] if operation == "and" else self._table.combine("not", steps[-1])
            steps.append(self._under(is_reached, operand))
        return self._table.combine(operation, *steps)

    def _under(self, condition: int, node: ast.expr) -> int:
        """Return the step of an expression that is evaluated only if a condition holds."""
        outside = self._at.condition
        self._at.condition = self._table.both(outside, condition)
        step = self.step(node)
        self._at.condition = outside
        return step

    def _comprehension(self, loops: list[ast.comprehension], item: ast.expr) -> int:
        at, table = self._at, self._table
        outside = at.variables, at.condition
        at.variables = at.variables.new_child()
        filters = OPAQUE
        for loop in loops:
            self.bind(loop.target, table.combine("each", self.step(loop.iter)))
            for test in loop.ifs:
                filters = table.both(filters, self.step(test))
        at.condition = table.both(at.condition, filters)
        step = self.step(item)
        at.variables, at.condition = outside
        return table.combine("sequence", table.choose(filters, step, OPAQUE) if filters else step)
