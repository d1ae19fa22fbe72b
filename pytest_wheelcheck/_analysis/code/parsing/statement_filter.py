"""A text search that picks the few statements worth looking at, since walking every expression is slow."""

from __future__ import annotations

import ast
import re
import string
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from .guards import Guard, Guarded, Guards, Statement

# This matches text from a "#" to the end of its line, which is a comment or part of a multi-line string and can be
# removed. Text with a quote or a brace does not match, since code may follow it, as in `color = "#fff"; run()`.
_WITHOUT_CODE = re.compile(r"""#[^#"'{}\n]*$""", re.MULTILINE)
_LEADING_WORD = re.compile(r"\w*")
_PUNCTUATION = string.punctuation.replace("_", "").encode()
_PUNCTUATION_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class TextSearch:
    """Searches one module's text to find where to look in its tree.

    A match may be in a comment or a string, so callers must check the nodes. `text` has the module's lines, with their
    line numbers unchanged, but without indentation and without most docstrings and comments.
    """

    def __init__(self, text: str, guards: Guards) -> None:
        self._written = text
        lines = text.split("\n")
        for node, _, _ in guards.of_kind(ast.Expr):
            if type(node.value) is ast.Constant:
                # The first and the last line of a docstring are kept, since code may share them.
                inner_lines = (node.end_lineno or 0) - node.lineno - 1
                if inner_lines > 0:
                    lines[node.lineno : node.lineno + inner_lines] = [""] * inner_lines
        self.text = _WITHOUT_CODE.sub("", "\n".join(map(str.lstrip, lines)))
        self.guards = guards

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name in `text`, and the words of its strings. A lookup here spares a search of the whole text."""
        # Bytes are translated much faster than text that is not all ASCII.
        spaced = self.text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACES).decode()
        return frozenset(spaced.split())

    def nodes_near(self, *patterns: str, words: Iterable[str] = ()) -> Iterator[tuple[ast.AST, Guard, Guarded]]:
        """Yield every node of the statements whose lines match a pattern or have one of `words`.

        Each node comes with its guard and its statement. A word is the fastest to look for. A pattern is skipped if the
        text lacks the letters that it starts with, so those must not be optional, as they are in `files?` or `a|b`.
        """
        word_patterns = [rf"{word}\b" for word in self.words.intersection(words)]
        offsets = []
        for regex, leading_word in map(_compiled, (*patterns, *word_patterns)):
            if leading_word in self._joined_words:
                offsets += [match.start() for match in regex.finditer(self.text)]
        if not offsets:
            return
        for statement in self._statements_on(self._lines_at(offsets)):
            for node, guard in self.guards.expressions(statement):
                yield node, guard, statement

    def between(self, start: tuple[int, int], end: tuple[int | None, int | None]) -> str:
        """Return the source between two (line, column) positions of the tree. `ast` counts columns in UTF-8 bytes."""
        lines = self._encoded_lines[start[0] - 1 : end[0]]
        lines[-1] = lines[-1][: end[1]]
        lines[0] = lines[0][start[1] :]
        return b"\n".join(lines).decode(errors="replace")

    def source_of(self, node: ast.expr) -> str:
        return self.between((node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset))

    def _lines_at(self, offsets: Iterable[int]) -> Iterator[int]:
        """Yield the numbers of the lines that have these offsets into `text`."""
        line, previous_offset = 1, 0
        for offset in sorted(offsets):
            line_breaks = self.text.count("\n", previous_offset, offset)
            if line_breaks or previous_offset == 0:
                line += line_breaks
                yield line
            previous_offset = offset

    def _statements_on(self, lines: Iterable[int]) -> list[Guarded]:
        """Return the statements that these lines belong to, each once, in source order."""
        statements = self.guards.statements
        indexes = set()
        for line in lines:
            # Take the last statement that starts on or before the line, and any that share the line, as in `a; b`.
            index = bisect_right(statements, line, key=_first_line) - 1
            while index >= 0 and index not in indexes:
                indexes.add(index)
                if _first_line(statements[index]) < line:
                    break
                index -= 1
                if index >= 0 and not _starts_or_ends_on(statements[index], line):
                    break
        return [Guarded(*statements[index]) for index in sorted(indexes)]

    @cached_property
    def _joined_words(self) -> str:
        """The distinct words as one text, which is several times shorter than `text`."""
        return " ".join(self.words)

    @cached_property
    def _encoded_lines(self) -> list[bytes]:
        return self._written.encode(errors="replace").split(b"\n")


@lru_cache(maxsize=2048)  # A lookup in the cache of `re` takes longer than searching a small module.
def _compiled(pattern: str) -> tuple[re.Pattern[str], str]:
    """Return a compiled pattern, and the letters that it starts with: 'sys' for `sys[.]path`."""
    return re.compile(pattern), _LEADING_WORD.findall(pattern)[0]


def _first_line(statement: Statement) -> int:
    """Return the line on which a statement starts. A definition starts at its first decorator."""
    node, _, _ = statement
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return decorators[0].lineno if decorators else node.lineno


def _starts_or_ends_on(statement: Statement, line: int) -> bool:
    node, _, _ = statement
    return line in (_first_line(statement), node.end_lineno)
