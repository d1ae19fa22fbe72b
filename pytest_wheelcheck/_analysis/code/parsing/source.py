"""Parses the bytes of a module into a syntax tree, or says why that cannot be done."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from itertools import takewhile
from typing import Literal, NamedTuple

from ...._wheel.token_limit import TOO_MANY_TOKENS, has_too_many_tokens
from .guards import Guards

Cause = Literal[
    "syntax",  # The running Python rejects the module. A newer one may accept it.
    "statement",  # A statement stands where no Python allows it.
    "comment",  # A comment is not valid UTF-8. Python accepts that before 3.14.1.
    "limit",  # The module may be sound, but it is beyond what we read.
    "resources",  # This process ran out of memory or stack. Another attempt may succeed.
]

# No Python has a `__future__` feature of this name. `_is_surely_valid` says why one is needed.
_UNKNOWN_FEATURE = "stop_after_parsing"
_TOP_LEVEL_DEFINITION = re.compile(rb"\n(?:class |def |@)")
_LINE_BREAK = re.compile(rb"\r\n?|\n")
_ENCODING_COMMENT = re.compile(rb"(?:.*\n)?.*coding[:=]")


class Unread(NamedTuple):
    """Why a module could not be read."""

    cause: Cause
    reason: str
    line: int = 1


class Parsed(NamedTuple):
    """A module's tree and its text. Both are empty if `unread` is set."""

    tree: ast.Module
    text: str
    unread: Unread | None = None


def parse(source: bytes) -> Parsed:
    if has_too_many_tokens(source):
        return _unparsed(Unread("limit", TOO_MANY_TOKENS))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The parser's warnings about a wheel's code are not for our user's terminal.
        try:
            return Parsed(_tree_of(source), _text_of(source))
        except SyntaxError as error:
            # A requirement, or another system, may have a codec that this Python lacks.
            cause: Cause = "limit" if error.msg.startswith("unknown encoding") else "syntax"
            return _unparsed(Unread(cause, error.msg, error.lineno or 1))
        except ValueError as error:  # Before 3.11.4, Python raises this for a null byte.
            return _unparsed(Unread("syntax", str(error)))
        except (MemoryError, RecursionError) as error:
            return _unparsed(out_of_resources(error))


def _tree_of(source: bytes) -> ast.Module:
    """Parse as Python does before 3.14.1, which allows invalid UTF-8 in comments. A wheel may be for such a Python."""
    try:
        return ast.parse(source)
    except SyntaxError as error:
        if not error.msg.startswith("Non-UTF-8 code"):
            raise
        tree = ast.parse(_as_valid_utf_8(source))
        tree_without_invalid_bytes = ast.parse(source.decode("utf-8", "ignore").encode())
        is_in_a_string = _constants_of(tree) != _constants_of(tree_without_invalid_bytes)
        if is_in_a_string:
            raise
        return tree


def _constants_of(tree: ast.Module) -> list[object]:
    return [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]


def _as_valid_utf_8(source: bytes) -> bytes:
    return source.decode("utf-8", "replace").encode()


def parse_as_far_as_imports(source: bytes) -> Parsed:
    """Parse a module up to the first definition after its last import, and only check the syntax of the rest."""
    definition = _TOP_LEVEL_DEFINITION.search(source, max(source.rfind(b"import"), 0))
    # A file that names its encoding is not split, since its second part would be decoded as UTF-8.
    if definition and not _ENCODING_COMMENT.match(source) and not has_too_many_tokens(source):
        beginning = parse(source[: definition.start()])
        # If either part fails, the file is parsed whole. It may have been cut inside a string or brackets.
        if not beginning.unread and _is_surely_valid(source[definition.start() :]):
            return beginning
    return parse(source)


def _is_surely_valid(source: bytes) -> bool:
    """Return whether the source has valid syntax. This builds no tree, and takes little over half the time of `parse`.

    Python has no call that only parses. But `compile` refuses an unknown `__future__` feature directly after it has
    parsed the whole source, so that error shows that the parser found none.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(f"from __future__ import {_UNKNOWN_FEATURE}\n".encode() + source, "<unknown>", "exec")
        except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
            return f"future feature {_UNKNOWN_FEATURE} is not defined" in str(error)
    return False


def _text_of(source: bytes) -> str:
    """Decode a module that parses. Older Pythons do not decode comments, so a comment may have invalid bytes."""
    return io.TextIOWrapper(io.BytesIO(source), _encoding_of(source), errors="replace").read()


def _encoding_of(source: bytes) -> str:
    """Return the encoding that a module declares in its first two lines, or else UTF-8."""
    first_lines = _LINE_BREAK.split(source, maxsplit=2)[:2]
    valid_lines = (_as_valid_utf_8(line) + b"\n" for line in first_lines)
    encoding, _ = tokenize.detect_encoding(lambda: next(valid_lines, b""))
    return encoding


def undecodable_comment(source: bytes) -> Unread | None:
    """Return the first place where a module that parses has invalid bytes. That can only be in a comment."""
    if source.isascii():
        return None
    try:
        source.decode(_encoding_of(source))
    except UnicodeDecodeError as error:
        lines_so_far = error.object[: error.start + 1].splitlines()
        return Unread("comment", "a comment is not valid UTF-8; save the file as UTF-8", len(lines_so_far))
    return None


def out_of_resources(error: MemoryError | RecursionError) -> Unread:
    if isinstance(error, RecursionError):
        return Unread("resources", "it is nested too deeply")
    return Unread("resources", "there is not enough memory to parse it")


def _unparsed(unread: Unread) -> Parsed:
    return Parsed(ast.Module([], []), "", unread)


def misplaced_statement(tree: ast.Module, guards: Guards) -> Unread | None:
    """Return the first statement that `ast.parse` accepts and the compiler rejects. Only two kinds are looked for."""
    has_docstring = ast.get_docstring(tree, clean=False) is not None
    after_docstring = tree.body[1:] if has_docstring else tree.body
    leading_futures = list(takewhile(_is_future, after_docstring))
    misplaced = []
    for statement, _, scope in guards.of_kind(ast.Return):
        if isinstance(scope, (ast.Module, ast.ClassDef)):
            misplaced.append(Unread("statement", "`return` is outside a function", statement.lineno))
    for node, _, _ in guards.of_kind(ast.ImportFrom):
        if _is_future(node) and node not in leading_futures:
            misplaced.append(Unread("statement", "`from __future__` is not the first statement", node.lineno))
    return min(misplaced, key=lambda unread: unread.line, default=None)


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__" and not node.level
