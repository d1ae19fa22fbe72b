"""From the bytes of a module to its syntax tree."""

from __future__ import annotations

import ast
import warnings
from importlib.util import decode_source
from typing import NamedTuple


class Unread(NamedTuple):
    """A part of a module that the running Python could not parse."""

    line: int
    reason: str


class Parsed(NamedTuple):
    """What could be read of a module. `text` has the same lines as the tree."""

    tree: ast.Module
    text: str
    unread: tuple[Unread, ...] = ()


def parse(source: bytes) -> Parsed:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            text = decode_source(source)
            return Parsed(ast.parse(text), text)
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError) as error:
        return Parsed(ast.Module([], []), "", (Unread(getattr(error, "lineno", None) or 1, str(error)),))
