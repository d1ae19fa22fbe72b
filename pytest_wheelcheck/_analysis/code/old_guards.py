"""When a statement runs, and whether its failure is provided for, judged by the blocks around it."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..._wheel.pythons import Python
from .pythons import Pythons
from .source import SourceCode, Statement, last_name

IMPORT_ERRORS = r"ImportError|ModuleNotFoundError"
FILE_ERRORS = r"OSError|IOError|EnvironmentError|FileNotFoundError|NotADirectoryError|WindowsError"

_MOST_CLAUSES = 50
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
# A condition with one of these asks what is installed or where the code runs, not what the caller wants.
_ABOUT_SURROUNDINGS = (
    r"platform|os\.name|system|win|linux|darwin|mac|posix|java|jython|pypy|cpython|implementation|version|py_?[23]"
    r"|typ\w*_check|mypy|__main__|frozen|meipass|environ|getenv|debug|avail|install|enabled|support|find_spec|exists"
    r"|is_?file|is_?dir|(?<![a-z])(has|have|is|use|with)_|hasattr|\bfalse\b|\bif 0\b"
)


class Setting(NamedTuple):
    """The circumstances of a statement.

    `pythons`: the versions on which it can be counted on to run unprotected; empty if it is guarded.
    `deferred`: it is in a function.
    `explained`: a handler catches its failure, only to raise another error.
    `fallback_for`: it is in a handler, and this is the first statement of the `try`.
    """

    pythons: Pythons
    deferred: bool = False
    explained: bool = False
    fallback_for: Statement | None = None


def setting(source: SourceCode, statement: Statement, pythons: Pythons, errors: str) -> Setting:
    """`errors` is a pattern for the exceptions with which the statement would fail."""
    headers = list(source.enclosing(statement))
    explained, fallback_for = False, None
    functions = sum(header.keyword == "def" for header in headers)
    deferred = functions > 0
    for header in headers:
        if header.keyword == "def":
            functions -= 1
        elif header.keyword == "try":
            handlers = [handler for handler in _handlers(source, header) if _catches(source.code_of(handler), errors)]
            if not all(_gives_up(source, handler) for handler in handlers):
                return Setting(frozenset())
            explained |= bool(handlers)
        elif header.keyword == "except":
            fallback_for = source.first_in(_clauses(source, header)[-1])
        elif header.keyword == "with":
            if re.search(r"(?i)suppress|raises|import|optional|except|error|ignor|try", source.code_of(header)):
                return Setting(frozenset())
        elif header.keyword in ("if", "elif", "else"):
            pythons = _taken_on(source, header, pythons, in_function=functions > 0)
        elif header.keyword == "case" and not functions:
            return Setting(frozenset())
    return Setting(pythons, deferred, explained, fallback_for)


def is_run_by_hand(source: SourceCode, statement: Statement) -> bool:
    """Whether a statement is under `if __name__ == "__main__"`."""
    headers = (source.text[header.start : header.end] for header in source.enclosing(statement))
    return any(re.match(r"if __name__ == .__main__.:", header) for header in headers)


def _handlers(source: SourceCode, opener: Statement) -> Iterator[Statement]:
    clause = source.after(opener)
    while clause and clause.keyword == "except" and clause.indent == opener.indent:
        yield clause
        clause = source.after(clause)


def _catches(header: str, errors: str) -> bool:
    """Anything but a list of other errors, by their usual names, may catch these."""
    caught = re.findall(r"(\w+)(?![\w.])", re.split(r":| as ", header.removeprefix("except"))[0])
    others = rf"(?!({errors})$)\w+(Error|Warning|Interrupt|Exit)"
    return not caught or not all(re.fullmatch(others, name) for name in caught)


def _gives_up(source: SourceCode, handler: Statement) -> bool:
    """Whether a handler always ends in an error."""
    if not (first := source.first_in(handler)):
        return False
    body = source.code[handler.end : source.end_of_block(handler)]
    return bool(re.search(rf"\n[ \t]{{{first.indent}}}(raise|sys\.exit)\b", body)) and "return" not in body


def _clauses(source: SourceCode, header: Statement) -> list[Statement]:
    """A header, and the clauses before it in the same compound statement, last first."""
    found = [header]
    while found[-1].keyword in ("elif", "else", "except") and len(found) < _MOST_CLAUSES:
        if not (earlier := source.before(found[-1])):
            break
        found.append(earlier)
    return found


def _taken_on(source: SourceCode, header: Statement, pythons: Pythons, in_function: bool) -> Pythons:
    """The versions on which a branch is taken. In a function, a branch that the caller chooses counts as taken."""
    clauses = _clauses(source, header)
    if clauses[-1].keyword != "if":
        return frozenset()
    for clause in clauses:
        if clause.keyword == "else":
            continue
        text = source.text[clause.start : clause.end]
        if in_function and not re.search(_ABOUT_SURROUNDINGS, text.lower()):
            continue
        tree = source.parse(clause)
        if not isinstance(tree, ast.If):
            return frozenset()
        pythons = frozenset(python for python in pythons if _truth(tree.test, python) is (clause is header))
    return pythons


def _truth(node: ast.expr, python: Python) -> bool | None:
    """What a condition comes to in an imported module on this version; None if more than that decides it."""
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            value = _truth(operand, python)
            return None if value is None else not value
        case ast.BoolOp(joiner, operands):
            values = {_truth(operand, python) for operand in operands}
            decisive = isinstance(joiner, ast.Or)
            return decisive if decisive in values else None if None in values else not decisive
        case ast.Compare(left, [comparison], [right]) if type(comparison) in _COMPARISONS:
            # The first and the last release of a series must agree.
            sides = [(_value(left, (*python, micro)), _value(right, (*python, micro))) for micro in (0, 99)]
            answers = {_COMPARISONS[type(comparison)](a, b) for a, b in sides if a is not None and type(a) is type(b)}
            return answers.pop() if len(answers) == 1 else None
    known = {"TYPE_CHECKING": False, "__package__": True, "PY2": python < (3, 0), "PY3": python >= (3, 0)}
    return known.get(last_name(node))


def _value(node: ast.expr, version: tuple[int, int, int]) -> tuple[int, ...] | int | None:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.Tuple(items):
            numbers = tuple(each for item in items if isinstance(each := _value(item, version), int))
            return numbers if len(numbers) == len(items) else None
        case ast.Subscript(whole, ast.Constant(0 | 1 as index)) if last_name(whole) == "version_info":
            return version[index == 1]
        case ast.Subscript(whole, ast.Slice(None | ast.Constant(0), ast.Constant(int(stop)), None)):
            return version[:stop] if last_name(whole) == "version_info" else None
        case ast.Attribute(whole, "major" | "minor" as part) if last_name(whole) == "version_info":
            return version[part == "minor"]
    return version if last_name(node) == "version_info" else None
