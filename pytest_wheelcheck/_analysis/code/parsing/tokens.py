"""The logical lines and the top-level statements of a text that does not parse, by the standard tokenizer."""

from __future__ import annotations

import io
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_LAYOUT = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)
_MOST_RESTARTS = 30
_CLAUSES = ("elif", "else", "except", "finally")


class LogicalLine(NamedTuple):
    """A simple statement, or the header of a block. `first` and `last` are line numbers."""

    tokens: list[tokenize.TokenInfo]
    first: int
    last: int

    @property
    def words(self) -> list[str]:
        return [token.string for token in self.tokens]

    @property
    def indent(self) -> int:
        return self.tokens[0].start[1] if self.tokens else 0


def all_tokens(text: str) -> Iterator[tokenize.TokenInfo]:
    """As far as the tokenizer gets. The last is ENDMARKER only if it got to the end."""
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        yield from tokenize.generate_tokens(io.StringIO(text).readline)


def logical_lines(text: str, restarts: int = _MOST_RESTARTS) -> Iterator[LogicalLine]:
    """Where the tokenizer gives up, all is one line until the next top-level statement."""
    tokens: list[tokenize.TokenInfo] = []
    done, reached = 0, 1
    for token in all_tokens(text):
        reached = token.end[0] + (token.type in (tokenize.NL, tokenize.NEWLINE))
        if token.type == tokenize.NEWLINE and tokens:
            done = token.start[0]
            yield LogicalLine(tokens, tokens[0].start[0], done)
            tokens = []
        elif token.type == tokenize.ENDMARKER and not tokens:
            return
        elif token.type not in _LAYOUT and token.string.strip():
            tokens.append(token)
    rows = text.split("\n")
    last = _end_of_trouble(rows, reached) if restarts else len(rows)
    yield LogicalLine(tokens, tokens[0].start[0] if tokens else min(max(done + 1, reached), last), last)
    if last < len(rows):
        yield from logical_lines("\n" * last + "\n".join(rows[last:]), restarts - 1)


def _end_of_trouble(rows: list[str], first: int) -> int:
    """The last line before one that starts with a name. What follows triple quotes may be no code at all."""
    for number in range(first, len(rows)):
        if '"""' in rows[number - 1] or "'''" in rows[number - 1]:
            break
        if rows[number][:1].isidentifier():
            return number
    return len(rows)


def top_level_statements(text: str) -> Iterator[list[LogicalLine]]:
    """The lines of each statement, with its decorators and all of its clauses."""
    statement: list[LogicalLine] = []
    for line in logical_lines(text):
        is_decorated = bool(statement) and statement[-1].words[:1] == ["@"]
        if statement and line.tokens and not (line.indent or is_decorated or line.words[0] in _CLAUSES):
            yield statement
            statement = []
        statement.append(line)
    if statement:
        yield statement


def closing(words: list[str], opening: int) -> int | None:
    """The position of the bracket that closes the one at this position."""
    depth = 0
    for position in range(opening, len(words)):
        depth += (words[position] in ("(", "[", "{")) - (words[position] in (")", "]", "}"))
        if not depth:
            return position
    return None


def outside_brackets(words: list[str]) -> list[str]:
    found, position = [], 0
    while position < len(words):
        found.append(words[position])
        position = (closing(words, position) or position) + 1
    return found
