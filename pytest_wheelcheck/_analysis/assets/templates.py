"""The files that a Django or Jinja template names.

Only tags are read, not the grammar around them: neither engine is among our dependencies, and each refuses a
template that uses the tags of a library which is not installed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple


class Dialect(NamedTuple):
    """The syntax of a template engine.

    Attributes:
        tokens: A pattern that finds tags and comments.
        verbatim: The tags whose contents the engine does not interpret.
        naming: The tags that name a file.
    """

    tokens: re.Pattern[str]
    verbatim: tuple[str, ...]
    naming: tuple[str, ...]


# The search for the end of a tag or comment stops where the next one starts, which keeps the time linear.
_TOKENS = r"\{%(?P<tag>(?:(?!\{%).)*?)%\}|\{#(?:(?!\{#).)*?#\}"
# Django's tags and comments end on the line where they start, and Jinja's need not.
DJANGO = Dialect(re.compile(_TOKENS), ("comment", "verbatim"), ("extends", "include", "static"))
JINJA = Dialect(re.compile(_TOKENS, re.DOTALL), ("raw",), ("extends", "include", "import", "from"))

# This matches a string literal that is a tag's whole argument, with no filter or operator after it.
_LITERAL = re.compile(r"""(["'])(?P<name>[^"'\\]+)\1(?:$|\s+(?:with|without|only|as|import)\b)""")
_STATIC_URL = re.compile(
    r"""url_for\(\s*(["'])(?P<endpoint>[\w.:-]+)\1\s*,\s*(?:filename|path)\s*=\s*(["'])(?P<name>[^"'\\]{1,300})\3\s*[,)]"""
)
_COMMENT = re.compile(r"\{#(?:(?!\{#).)*?#\}", re.DOTALL)
_HTML_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


class NamingTag(NamedTuple):
    """A tag that names a file. For example, {% include "a.html" %} is ('include', 'a.html')."""

    command: str
    name: str


def naming_tags(template: str, dialect: Dialect) -> Iterator[NamingTag]:
    """Yield the tags that name a file with a string literal."""
    end_tag = None
    for token in dialect.tokens.finditer(template):
        words = (token["tag"] or "").strip("-+").strip().split(maxsplit=1)
        if not words:
            continue
        command, argument = words[0], words[-1]
        if end_tag:
            if command == end_tag:
                end_tag = None
        elif command in dialect.verbatim:
            end_tag = f"end{command}"
        elif command in dialect.naming:
            literal = _LITERAL.match(argument)
            if literal:
                yield NamingTag(command, literal["name"])


def static_urls(template: str) -> Iterator[tuple[str, str]]:
    """Yield the endpoint and the file of each `url_for("static", filename="a.css")`, or of Starlette's `path=`."""
    if "url_for(" in template:
        for call in _STATIC_URL.finditer(_HTML_COMMENT.sub("", without_comments(template))):
            yield call["endpoint"], call["name"]


def without_comments(template: str) -> str:
    return _COMMENT.sub("", template) if "#}" in template else template


def has_markup(text: str) -> bool:
    """Return whether the text has template tags or variables."""
    return "{%" in text or "{{" in text
