"""The files that a Django or Jinja template names.

Only tags are read, not the grammar around them: neither engine is among our dependencies, and each refuses a
template that uses the tags of a library which is not installed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple


class Dialect(NamedTuple):
    """`tokens` finds tags and comments. `unread` are the tags whose contents the engine does not interpret."""

    tokens: re.Pattern[str]
    unread: tuple[str, ...]
    naming: tuple[str, ...]


# The search for a token's end stops at the next such start, which keeps the time linear.
_TOKENS = r"\{%(?P<tag>(?:(?!\{%).)*?)%\}|\{#(?:(?!\{#).)*?#\}"
# Django's tags and comments end on the line where they start, and Jinja's need not.
DJANGO = Dialect(re.compile(_TOKENS), ("comment", "verbatim"), ("extends", "include", "static"))
JINJA = Dialect(re.compile(_TOKENS, re.DOTALL), ("raw",), ("extends", "include", "import", "from"))

# A literal that is the whole argument: no filter or operator follows it.
_LITERAL = re.compile(r"""(["'])(?P<name>[^"'\\]+)\1(?:$|\s+(?:with|without|only|as|import)\b)""")


class NamingTag(NamedTuple):
    """{% include "a.html" %} is ('include', 'a.html')."""

    command: str
    name: str


def naming_tags(template: str, dialect: Dialect) -> Iterator[NamingTag]:
    """The tags that name a file by a literal."""
    awaited = None
    for token in dialect.tokens.finditer(template):
        words = (token["tag"] or "").strip("-+").strip().split(maxsplit=1)
        if not words:
            continue
        command, argument = words[0], words[-1]
        if awaited:
            if command == awaited:
                awaited = None
        elif command in dialect.unread:
            awaited = f"end{command}"
        elif command in dialect.naming and (literal := _LITERAL.match(argument)):
            yield NamingTag(command, literal["name"])
