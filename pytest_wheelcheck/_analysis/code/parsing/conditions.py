"""What the test of an `if` is about, and whether it holds on each version of Python."""

from __future__ import annotations

import ast
import operator
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal

from ...._wheel.names import words_of
from ...._wheel.platform_words import ALL_SYSTEM_WORDS, IMPLEMENTATION_WORDS
from ...._wheel.pythons import Python
from .nodes import FunctionNode, parts_of

Topic = Literal[
    "type-checking",  # `if TYPE_CHECKING:`
    "main",  # `if __name__ == "__main__":`
    "platform",  # The system, the processor or the implementation of Python: `if os.name == "nt":`
    "python",  # Python's version, in a form that cannot be evaluated: `if sys.version.startswith("3.9"):`
    "version",  # The version of something else: `if numpy_version >= (2, 0):`
    "environment",  # What is installed, which files exist, or an environment variable: `if HAS_YAML:`
    "unknown",  # Any other test outside a function.
    "caller",  # Any other test inside a function, which the caller is assumed to decide: `if verbose:`
]

_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
# These are compared with whole words of the names in a test, so that `window` is not mistaken for Windows.
_WORDS: dict[Topic, set[str]] = {
    "platform": {*ALL_SYSTEM_WORDS, *IMPLEMENTATION_WORDS, *"platform system iswindows machine uname".split()},
    "version": {"version", "versions", "ver"},
    "environment": set(
        "frozen meipass environ getenv env avail available installed support supports "
        "supported spec exists isfile isdir has have accepts hasattr getattr modules found".split()
    ),
}
_PYTHON_WORDS = frozenset(["py", "python", "pyver", "pyversion"])
_TYPE_CHECKING = ("TYPE_CHECKING", "MYPY", "MYPY_CHECK_RUNNING", "_TYPE_CHECKING")
_VERSION_INFO = "sys.version_info"
# To classify a test that uses one of these attributes, the whole dotted name is needed: `os.name` is about the
# platform, and `user.name` is not.
_AMBIGUOUS_ATTRIBUTES = ("name", "version_info", "version", "hexversion")
_DEEPEST_ALIAS = 8


def last_name(node: ast.AST) -> str:
    """Return 'c' for `a.b.c` and for `c`, and '' for any other expression."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


class Conditions:
    """Evaluates the `if` tests of one module, using its imports and its flags.

    A flag is a name that is assigned outside functions, such as `PY2 = sys.version_info < (3,)`. `origins` maps each
    imported name to its dotted name: {'p': 'os.path'} after `import os.path as p`.
    """

    def __init__(self) -> None:
        self.origins: dict[str, str] = {}
        self._flags: dict[str, ast.expr | None] = {}
        # What the flags have been found to be, by name, version and depth. A flag may use another many times over.
        self._flag_truths: dict[tuple[str, Python, int], bool | None] = {}
        self._flag_values: dict[tuple[str, tuple[int, int, int], int], tuple[int, ...] | int | None] = {}
        # The parameters of these functions are indexed when a name is first asked about, which few modules need.
        self._functions_to_index: list[FunctionNode] = []
        # For the name of each parameter, these are the functions that have it, and the lines that they cover.
        self._functions_by_parameter: dict[str, list[FunctionNode]] = defaultdict(list)
        self._lines_by_parameter: dict[str, set[int]] = defaultdict(set)

    def note_function(self, node: FunctionNode) -> None:
        self._functions_to_index.append(node)

    def note_import(self, bindings: list[tuple[str, str]]) -> None:
        self.origins.update(bindings)
        self._forget_results()

    def note_assignment(self, name: str, value: ast.expr) -> None:
        """Record an assignment outside functions. The value of a name that is assigned twice becomes unknown."""
        self._flags[name] = None if name in self._flags else value
        self._forget_results()

    def note_globals(self, node: ast.Global) -> None:
        """Record that a function may assign these names, so that their values are unknown."""
        self._flags.update(dict.fromkeys(node.names))
        self._forget_results()

    def _forget_results(self) -> None:
        self._flag_truths.clear()
        self._flag_values.clear()

    def value_of(self, name: str) -> ast.expr | None:
        """Return what a name is set to outside functions, if it is set just once."""
        return self._flags.get(name)

    def dotted(self, node: ast.AST) -> str:
        """Return 'os.path.join' for `p.join` after `import os.path as p`, and '' if the node is not a dotted name."""
        attributes = []
        while isinstance(node, ast.Attribute):
            attributes.append(node.attr)
            node = node.value
        if not isinstance(node, ast.Name):
            return ""
        return ".".join([self.origins.get(node.id, node.id), *reversed(attributes)])

    def topics(self, test: ast.expr) -> set[Topic]:
        """Return what a test is about, judged by the names in it and in the flags that it uses."""
        topics: set[Topic] = set()
        queue: list[ast.AST] = [test]
        followed = set()
        for node in queue:
            if type(node) is ast.Name:
                name = node.id
                suggested = _topics_of_name(name, self.origins.get(name, name))
                # A parameter called `has_header` looks like a flag such as `HAS_YAML`, but it is not one.
                if "environment" in suggested and self.is_parameter(node):
                    continue
                topics |= suggested
                if name in self._flags and name not in followed:
                    followed.add(name)
                    if value := self._flags[name]:
                        queue.append(value)
                    else:
                        # The global is set in several places, as `HAS_YAML` is around a `try: import yaml`.
                        topics.add("environment")
            elif type(node) is ast.Constant:
                if node.value == "__main__":
                    topics.add("main")
            elif type(node) is ast.Attribute:
                dotted = self.dotted(node) if node.attr in _AMBIGUOUS_ATTRIBUTES else node.attr
                topics |= _topics_of_name(node.attr, dotted)
                queue.append(node.value)
            elif type(node) is ast.Compare:
                if any(map(_is_version_tuple, node.comparators)):
                    topics.add("version")
                queue += [node.left, *node.comparators]
            elif type(node) is ast.Call:  # This is a usual case, and `parts_of` is slower.
                queue += [node.func, *node.args, *node.keywords]
            else:
                queue += parts_of(node)
        if "python" in topics:
            topics.discard("version")  # The version in the test is Python's, and not a library's.
        return topics

    def is_parameter(self, node: ast.Name) -> bool:
        while self._functions_to_index:
            function = self._functions_to_index.pop()
            for parameter in (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs):
                self._functions_by_parameter[parameter.arg].append(function)
        lines = self._lines_by_parameter[node.id]
        # The lines are collected only now, since few names are ever asked about.
        for function in self._functions_by_parameter.pop(node.id, ()):
            lines.update(range(function.lineno, (function.end_lineno or function.lineno) + 1))
        return node.lineno in lines

    def truth(self, node: ast.expr, python: Python, depth: int = 0) -> bool | None:
        """Return whether a test holds in an imported module on this Python, or None if it depends on anything else.

        `depth` counts the flags that were followed to get to this node.
        """
        match node:
            case ast.Constant(value) if not depth:  # A flag such as `DEBUG = False` is meant to be changed.
                return bool(value)
            case ast.UnaryOp(ast.Not(), operand):
                answer = self.truth(operand, python, depth)
                return None if answer is None else not answer
            case ast.BoolOp(joiner, operands):
                answers = {self.truth(operand, python, depth) for operand in operands}
                decisive = isinstance(joiner, ast.Or)
                if decisive in answers:
                    return decisive
                return None if None in answers else not decisive
            case ast.Compare(ast.Name("__name__"), [ast.Eq() | ast.NotEq() as sign], [ast.Constant("__main__")]):
                return isinstance(sign, ast.NotEq)
            case ast.Compare(_, [ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
                return None
            case ast.Compare():
                # The answer must be the same for 3.x.0 and for 3.x.99.
                first = self._compare(node, (*python, 0))
                is_settled = first is not None and first == self._compare(node, (*python, 99))
                return first if is_settled else None
            case ast.Name(name) if (flag := self._flags.get(name)) and depth < _DEEPEST_ALIAS:
                key = (name, python, depth)
                if key not in self._flag_truths:
                    self._flag_truths[key] = self.truth(flag, python, depth + 1)
                if (answer := self._flag_truths[key]) is not None:
                    return answer
        name = last_name(node)
        if name in _TYPE_CHECKING:
            return False
        well_known_flags = {"__package__": True, "PY2": python < (3, 0), "PY3": python >= (3, 0)}
        return well_known_flags.get(name)

    def _compare(self, node: ast.Compare, version: tuple[int, int, int]) -> bool | None:
        """Return the result of a comparison when `sys.version_info` is `version`, or None if it is unknown."""
        values = [self._value(side, version) for side in (node.left, *node.comparators)]
        for left, sign, right in zip(values, node.ops, values[1:], strict=False):
            if left is None or type(left) is not type(right) or type(sign) not in _COMPARISONS:
                return None
            if not _COMPARISONS[type(sign)](left, right):
                return False
        return True

    def _value(self, node: ast.expr, version: tuple[int, int, int], depth: int = 0) -> tuple[int, ...] | int | None:
        """Return the value of one side of a comparison, such as `sys.version_info[:2]`, or None if it is unknown."""
        match node:
            case ast.Constant(int(number)) if not depth:
                return number
            case ast.Tuple(items):
                values = [self._value(item, version, depth) for item in items]
                numbers = tuple(value for value in values if isinstance(value, int))
                return numbers if len(numbers) == len(items) else None
            case ast.Subscript(whole, index) if isinstance(parts := self._value(whole, version, depth), tuple):
                return _part_of(parts, index)
            case ast.Attribute(whole, "major" | "minor" as part) if self._value(whole, version, depth) == version:
                return version[0] if part == "major" else version[1]
            case ast.Name(name) if (flag := self._flags.get(name)) and depth < _DEEPEST_ALIAS:
                key = (name, version, depth)
                if key not in self._flag_values:
                    self._flag_values[key] = self._value(flag, version, depth + 1)
                return self._flag_values[key]
        major, minor, micro = version
        known: dict[str, tuple[int, ...] | int] = {
            _VERSION_INFO: version,
            "sys.hexversion": major << 24 | minor << 16 | micro << 8 | 0xF0,
        }
        return known.get(self.dotted(node))


@lru_cache(maxsize=4096)
def _topics_of_name(name: str, dotted: str) -> frozenset[Topic]:
    """Return what a name in an `if` test suggests that the test is about: 'is_windows' gives {'platform'}.

    `dotted` is the full name if the name is imported, such as 'sys.version_info', and otherwise equals `name`.
    """
    if name in _TYPE_CHECKING:
        return frozenset(["type-checking"])
    words = set(words_of(name if name == dotted else f"{name} {dotted.rpartition('.')[2]}"))
    if dotted == "os.name" or "implementation" in words:
        return frozenset(["platform"])
    if dotted in (_VERSION_INFO, "sys.version", "sys.hexversion") or not _PYTHON_WORDS.isdisjoint(words):
        return frozenset(["python"])
    return frozenset(topic for topic, signs in _WORDS.items() if not signs.isdisjoint(words))


def _part_of(version: tuple[int, ...], index: ast.expr) -> tuple[int, ...] | int | None:
    """Return the value of `version[0]` or `version[:2]`, or None for any other kind of index."""
    match index:
        case ast.Constant(int(position)) if position < len(version):
            return version[position]
        case ast.Slice(None | ast.Constant(0), ast.Constant(int(stop)), None):
            return version[:stop]
    return None


def _is_version_tuple(node: ast.expr) -> bool:
    if type(node) is not ast.Tuple or not node.elts:
        return False
    return all(type(item) is ast.Constant and type(item.value) is int for item in node.elts)
