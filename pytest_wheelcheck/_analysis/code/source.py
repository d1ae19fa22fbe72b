"""One module's text, taken apart by indentation and brackets.

Those work alike in every version of Python and in most templates, whichever interpreter runs us. `ast` sees only
single statements.
"""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

_BLANK = " \t\f\0"
_STRIDE = 1024
_SEARCHES_BEFORE_INDEX = 250
# Both keep the parser, and whatever walks its tree, clear of the recursion limit.
_LONGEST_STATEMENT = 20_000
_DEEPEST_TREE = 60

# No branch can fail once it has begun, so the search stays linear on unclosed strings.
_STRING_OR_COMMENT = "(?s)(#[^\n]*|{})".format(
    "|".join(
        rf"{q * 3}[^{q}\\]*(?:(?:\\.|{q}(?!{q * 2}))[^{q}\\]*)*(?:{q * 3})?|{q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}?"
        for q in "\"'"
    )
)
_BLOCK_WORDS = r"(?:async\s+)?(if|elif|else|try|except|finally|for|while|with|def|class|case)\b"


class Statement(NamedTuple):
    """One logical line. `keyword` is the word with which it opens a block, or else empty."""

    start: int
    end: int
    indent: int
    keyword: str


class SourceCode:
    """Offsets mean the same in `text` and in `code`."""

    def __init__(self, data: bytes) -> None:
        text = data.decode("utf-8-sig", "replace")
        # A line end on both sides spares every search a special case.
        self.text = "\n{}\n".format(text.replace("\r\n", "\n") if "\r" in text else text)
        self._parents: dict[int, Statement | None] = {}
        self._followers: dict[Statement, Statement | None] = {}
        self._last = Statement(0, 0, 0, "")
        self._searches = 0

    @cached_property
    def code(self) -> str:
        """The text with NUL for each character of a string or comment."""
        parts = re.split(_STRING_OR_COMMENT, self.text[:-1])
        parts[1::2] = map("\0".__mul__, map(len, parts[1::2]))
        return "".join([*parts, "\n"])

    def occurrences(self, word: str, start: int = 0, end: int | None = None) -> Iterator[int]:
        """Where a whole word stands, be it in code, a string or a comment."""
        text = self.text
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_INDEX:
            yield from (at for at in self._words.get(word, ()) if start <= at < (len(text) if end is None else end))
            return
        while word and (at := text.find(word, start, end)) >= 0:
            start = at + len(word)
            if not (f"_{text[at - 1]}".isidentifier() or f"_{text[start]}".isidentifier()):
                yield at

    def statements_with(self, word: str, start: int = 0, end: int | None = None) -> Iterator[Statement]:
        for at in self.occurrences(word, start, end):
            if at >= start:
                statement = self.statement(at)
                start = statement.end
                yield statement

    def statement(self, offset: int) -> Statement:
        """The statement that has this offset."""
        if not self._last.start <= offset < self._last.end:
            code = self.code
            line = start = code.rfind("\n", 0, offset) + 1
            depth = at_line = self._depth(line)
            while start > 1 and (depth > 0 or code[start - 2] == "\\") and line - start < _LONGEST_STATEMENT:
                start, after = code.rfind("\n", 0, start - 1) + 1, start
                depth -= self._balance(start, after)
            end, depth = line - 1, at_line
            while end < line or (end + 1 < len(code) and (depth > 0 or code[end - 1] == "\\")):
                if end - line > _LONGEST_STATEMENT:
                    break
                before, end = end, code.find("\n", end + 1)
                depth += self._balance(before, end)
            text = code[start:end]
            indent = len(text) - len(text.lstrip(" \t\f"))
            opener = re.compile(_BLOCK_WORDS).match(text, indent)
            self._last = Statement(start + indent, end, indent, opener[1] if opener and ":" in text else "")
        return self._last

    def code_of(self, statement: Statement) -> str:
        return self.code[statement.start : statement.end]

    def enclosing(self, statement: Statement) -> Iterator[Statement]:
        """The headers of the blocks around a statement, innermost first."""
        current: Statement | None = statement
        while current and (current := self._parent(current)):
            yield current

    def scope(self, statement: Statement) -> Statement | None:
        """The nearest `def` or `class` around a statement."""
        return next((header for header in self.enclosing(statement) if header.keyword in ("def", "class")), None)

    def before(self, statement: Statement) -> Statement | None:
        """The nearest earlier statement that is indented no further."""
        return next(self._earlier(statement.start - statement.indent, statement.indent), None)

    def after(self, statement: Statement) -> Statement | None:
        """The nearest later statement that is indented no further."""
        if statement not in self._followers:
            self._followers[statement] = self._later(statement, deeper=False)
        return self._followers[statement]

    def first_in(self, header: Statement) -> Statement | None:
        """The first statement of a block; None if it is on the header's line."""
        found = self._later(header, deeper=True)
        return found if found and found.indent > header.indent else None

    def _later(self, statement: Statement, deeper: bool) -> Statement | None:
        indent = "*" if deeper else f"{{0,{statement.indent}}}"
        match = re.compile(rf"\n[ \t]{indent}[^\s\0)\]}}]").search(self.code, statement.end)
        while match:
            found = self.statement(match.end() - 1)
            if found.start > statement.start and (deeper or found.indent <= statement.indent):
                return found
            match = match.re.search(self.code, found.end)
        return None

    def end_of_block(self, header: Statement) -> int:
        following = self.after(header)
        return following.start if following else len(self.text)

    def line_number(self, offset: int) -> int:
        return bisect(self._line_ends, offset)

    def parse(self, statement: Statement) -> ast.stmt | None:
        """A statement's tree; a header gets an empty body. None for what this interpreter cannot parse."""
        if statement.end - statement.start > _LONGEST_STATEMENT:
            return None
        text = self.text[statement.start : statement.end].removeprefix("el" if statement.keyword == "elif" else "")
        if self.code_of(statement).rstrip(_BLANK).endswith(":") and statement.keyword:
            text += "\n pass"
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                body = ast.parse(text).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
        return body[0] if body and (len(text) < 4 * _DEEPEST_TREE or _is_shallow(body[0])) else None

    def _parent(self, statement: Statement) -> Statement | None:
        if not statement.indent:
            return None
        if statement.start not in self._parents:
            line = statement.start - statement.indent
            self._parents[statement.start] = next(self._earlier(line, statement.indent - 1, statement.indent), None)
        return self._parents[statement.start]

    def _earlier(self, line: int, most: int, sibling: int = -1) -> Iterator[Statement]:
        """Statements above a line with at most this indent. A sibling whose parent is known is a short cut."""
        code = self.code
        while line > 1:
            line, end = code.rfind("\n", 0, line - 1) + 1, line - 1
            indent = end - line - len(code[line:end].lstrip(_BLANK))
            if indent == sibling and (known := self._parents.get(line + indent)):
                yield known
            elif indent <= most and line + indent < end:
                found = self.statement(line + indent)
                line = found.start - found.indent
                if found.indent <= most:
                    yield found

    def _balance(self, start: int, end: int) -> int:
        return self._brackets.count(b"(", start, end) - self._brackets.count(b")", start, end)

    def _depth(self, offset: int) -> int:
        return self._depths[offset // _STRIDE] + self._balance(offset - offset % _STRIDE, offset)

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for match in re.finditer(r"\w+", self.text):
            found.setdefault(match[0], []).append(match.start())
        return found

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    @cached_property
    def _brackets(self) -> bytes:
        return self.code.encode("ascii", "replace").translate(bytes.maketrans(b"[{]}", b"(())"))

    @cached_property
    def _depths(self) -> list[int]:
        return [0, *accumulate(self._balance(at, at + _STRIDE) for at in range(0, len(self.code), _STRIDE))]


def _is_shallow(tree: ast.AST) -> bool:
    level = [tree]
    for _ in range(_DEEPEST_TREE):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return True
    return False


def last_name(node: ast.AST) -> str:
    """'join' for both `join` and `os.path.join`."""
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
