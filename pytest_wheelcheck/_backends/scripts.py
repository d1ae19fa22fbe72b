"""Parsing a build script that is written in Python."""

from __future__ import annotations

import ast
import warnings

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError)


def parse_script(text: str) -> ast.Module:
    """Return the script's syntax tree, or raise one of PARSE_ERRORS."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as for invalid escape sequences, in code that is not ours
        return ast.parse(text)
