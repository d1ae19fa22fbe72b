"""Splitting the name of a project, a module, a file or a variable into words."""

from __future__ import annotations

import re

_SEPARATORS = re.compile(r"[\W_]+")
# A run of capitals, a word with at most one capital, or a number: "HTTPServer2" has "HTTP", "Server" and "2".
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def split_name(name: str) -> list[str]:
    """Split a name at its punctuation, in lower case: 'Jinja2-time' gives ['jinja2', 'time']."""
    return [part for part in _SEPARATORS.split(name.lower()) if part]


def words_of(name: str) -> list[str]:
    """Split a name at punctuation, capitals and digits: 'IS_WIN32' and 'isWin32' both give ['is', 'win', '32']."""
    return [word.lower() for word in _WORD.findall(name)]
