"""Parses a build script that is written in Python."""

from __future__ import annotations

import ast
import warnings

from .._wheel.token_limit import TOO_MANY_TOKENS, has_too_many_tokens

# The parser raises MemoryError when an expression is nested too deeply for its own stack.
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse_script(text: str) -> ast.Module:
    """Return the script's syntax tree, or raise one of PARSE_ERRORS."""
    if has_too_many_tokens(text.encode(errors="replace")):
        raise ValueError(TOO_MANY_TOKENS)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Parsing warns of invalid escape sequences, and the script is not ours.
        return ast.parse(text)
