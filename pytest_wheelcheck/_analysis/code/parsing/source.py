"""From the bytes of a module to its syntax tree."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from itertools import takewhile
from typing import NamedTuple

from ..python_versions.version_requirement import VersionNeed
from .guards import Guards
from .recovery import Recovery, Unread


class Parsed(NamedTuple):
    """What could be read of a module. `text` has the same lines as the tree.

    `needs` are those of syntax that is too new for the running Python, and so is not in the tree as it was written.
    """

    tree: ast.Module
    text: str
    unread: tuple[Unread, ...] = ()
    needs: tuple[VersionNeed, ...] = ()


def parse(source: bytes) -> Parsed:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # what the parser thinks of a wheel's code is not for our user's terminal
        text, undecoded = _decode(source)
        try:
            return Parsed(ast.parse(text), text, undecoded)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            recovery = Recovery(text)
    unread = (*undecoded, *(each._replace(is_fault=each.is_fault and not undecoded) for each in recovery.unread))
    return Parsed(ast.Module(recovery.body, []), text, unread, tuple(recovery.needs))


def misplaced_statements(tree: ast.Module, guards: Guards) -> Iterator[Unread]:
    """What the parser takes and the compiler does not, as far as that shows without compiling."""
    body = tree.body[ast.get_docstring(tree, clean=False) is not None :]
    opening = list(takewhile(_is_future, body))
    for node, _, scope in guards.of_kind(ast.Return, ast.ImportFrom):
        if isinstance(node, ast.Return) and isinstance(scope, (ast.Module, ast.ClassDef)):
            yield Unread(node.lineno, "`return` is outside a function", is_fault=True)
        elif _is_future(node) and node not in opening:
            yield Unread(node.lineno, "`from __future__` is not the first statement", is_fault=True)


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__" and not node.level


def _decode(source: bytes) -> tuple[str, tuple[Unread, ...]]:
    """The text as Python reads it. Bytes that Python refuses are named, and the rest is still read."""
    if (position := source.find(b"\0")) >= 0:
        fault = Unread(source.count(b"\n", 0, position) + 1, "it has a null byte, as UTF-16 does", is_fault=True)
        return _decode(source.replace(b"\0", b""))[0], (fault,)
    try:
        return decode_source(source), ()
    except (SyntaxError, ValueError, LookupError) as error:
        reason = str(error)
    lines = source.splitlines()
    text = "\n".join(line.decode("utf-8-sig", "replace") for line in lines)
    if any(line.lstrip().startswith(b"#") and b"coding" in line and not _is_utf8(line) for line in lines[:2]):
        return text, (Unread(1, reason),)  # another project, or another system, may have the codec
    for number, line in enumerate(lines, 1):
        # Python does not decode a comment.
        if (code := line.partition(b"#")[0]).decode(errors="replace").encode() != code:
            return text, (Unread(number, "it is not UTF-8, and names no other encoding", is_fault=True),)
    return text, ()


def _is_utf8(coding_line: bytes) -> bool:
    return b"utf8" in coding_line.lower().replace(b"-", b"")
