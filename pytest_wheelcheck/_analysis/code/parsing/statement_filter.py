"""Finding the few statements that can matter to a question, so that the others' expressions are never visited."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from .guards import Guard, Guarded, Guards

# A comment, or else text in a string that goes on in the next line. With a quote or a brace, code might follow.
_WITHOUT_CODE = re.compile(r"""#[^#"'{}\n]*$""", re.MULTILINE)
_compiled = lru_cache(maxsize=2048)(re.compile)  # re's own cache costs more than the search of a small module


class TextSearch:
    """A search only says where to look in the tree. What it finds may be in a comment or a string.

    `text` has the module's lines without their indentation, and without most of the docstrings and comments.
    """

    def __init__(self, text: str, guards: Guards) -> None:
        self._written = text
        lines = text.split("\n")
        for node, _, _ in guards.of_kind(ast.Expr):
            if (inside := (node.end_lineno or 0) - node.lineno - 1) > 0 and type(node.value) is ast.Constant:
                lines[node.lineno : node.lineno + inside] = [""] * inside
        self.text = _WITHOUT_CODE.sub("", "\n".join(map(str.lstrip, lines)))
        self.guards = guards

    def nodes_near(self, *patterns: str) -> Iterator[tuple[ast.AST, Guard, Guarded]]:
        """Each node, with its guard and its statement, of the statements whose lines match one of the patterns.

        A pattern that starts with plain text is the fastest.
        """
        offsets = (match.start() for pattern in patterns for match in _compiled(pattern).finditer(self.text))
        for statement in self._statements_on(self._lines_at(offsets)):
            for node, guard in self.guards.expressions(statement):
                yield node, guard, statement

    def between(self, start: tuple[int, int], end: tuple[int | None, int | None]) -> str:
        """The text from one line and column of the tree to another. Those columns count bytes."""
        lines = self._encoded_lines[start[0] - 1 : end[0]]
        lines[-1] = lines[-1][: end[1]]
        lines[0] = lines[0][start[1] :]
        return b"\n".join(lines).decode(errors="replace")

    def source_of(self, node: ast.expr) -> str:
        return self.between((node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset))

    def _lines_at(self, offsets: Iterable[int]) -> Iterator[int]:
        line, counted = 1, 0
        for offset in sorted(offsets):
            if (more := self.text.count("\n", counted, offset)) or not counted:
                line += more
                yield line
            counted = offset

    def _statements_on(self, lines: Iterable[int]) -> list[Guarded]:
        statements, found = self.guards.statements, {}
        for line in lines:
            # The last statement that starts by this line, and those that share the line with it.
            index = bisect_right(self._first_lines, line) - 1
            while index >= 0 and index not in found:
                found[index] = statements[index]
                if self._first_lines[index] < line:
                    break
                index -= 1
                if index >= 0 and not self._reaches(index, line):
                    break
        return [found[index] for index in sorted(found)]

    def _reaches(self, index: int, line: int) -> bool:
        node = self.guards.statements[index].node
        return self._first_lines[index] == line or node.end_lineno == line

    @cached_property
    def _first_lines(self) -> list[int]:
        decorated: dict[ast.stmt, int] = {
            node: decorators[0].lineno
            for node, _, _ in self.guards.of_kind(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
            if (decorators := getattr(node, "decorator_list", None))
        }
        return [decorated.get(node, node.lineno) for node, _, _ in self.guards.statements]

    @cached_property
    def _encoded_lines(self) -> list[bytes]:
        return self._written.encode(errors="replace").split(b"\n")
