"""Reading as much as can be of a module that the running Python does not parse.

Each top-level statement is parsed apart. Newer syntax that is known is first put in older terms, and a line that
still fails gets a stand-in, so that the lines around it keep their places and their guards.
"""

from __future__ import annotations

import ast
import re
from typing import NamedTuple

from ..python_versions import syntax
from ..python_versions.version_requirement import VersionNeed
from . import tokens
from .tokens import LogicalLine

CONFLICT = "it has the markers of a merge conflict"

_MOST_STAND_INS = 30
_FORMATTED_STRING = r"""(?i)\b(?:r?f|fr)["']"""
_TEMPLATE_STRING = r"""(?i)\b(?:r?t|tr)["']"""
# Python 3.11 and 3.15 allow a star in more places.
_UNPACKING = r"[\[({,:]\s*\*"
_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>")
# Limits of one parser, and no rules of the language.
_LIMITS = ("too many", "too complex", "too deeply", "Exceeds the limit")
_HEADERS = {"try": "try:", "else": "else:", "finally": "finally:", "elif": "elif _:", "except": "except _:"}


class Unread(NamedTuple):
    """A part of a module that could not be parsed. `words` are all those in it, any of which it may bind.
    The line 0 stands for the whole module.

    `is_fault`: no newer syntax would explain it, so that no Python 3 compiles the module.
    """

    line: int
    reason: str
    words: frozenset[str] = frozenset()
    is_fault: bool = False

    def may_have(self, word: str) -> bool:
        return not self.line or word in self.words


class Recovery:
    """The statements that could be read, what they need of Python, and the parts that could not."""

    def __init__(self, text: str) -> None:
        self.body: list[ast.stmt] = []
        self.needs: list[VersionNeed] = []
        self.unread: list[Unread] = []
        self._original = text.split("\n")
        self._lines = self._original.copy()
        for statement in tokens.top_level_statements(text):
            for line in statement:
                self._put_in_older_terms(line)
            self._read(statement)

    def _read(self, statement: list[LogicalLine]) -> None:
        first, last = statement[0].first, statement[-1].last
        replaced: list[LogicalLine] = []
        while len(replaced) < _MOST_STAND_INS:
            try:
                tree = ast.parse("\n".join(self._lines[first - 1 : last]) + "\n")
            except SyntaxError as error:
                number = min(first - 1 + (error.lineno or 1), last)
                line = next(each for each in statement if each.last >= number)
                if line in replaced:
                    break
                self._note_error(error, number, line)
                self._replace(line, _stand_in(line.words))
                replaced.append(line)
            except (ValueError, RecursionError, MemoryError):
                break
            else:
                self.body += ast.increment_lineno(tree, first - 1).body
                return
        self.unread.append(Unread(first, "the statement cannot be parsed", _words_in(self._text(first, last))))

    def _note_error(self, error: SyntaxError, number: int, line: LogicalLine) -> None:
        text = self._text(line.first, line.last)
        # The lines that the parser names count from the start of the statement.
        reason = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
        is_fault = False
        if self._original[number - 1].startswith(_CONFLICT_MARKERS):
            reason, is_fault = CONFLICT, True
        elif any(limit in reason for limit in _LIMITS):
            pass
        elif isinstance(error, IndentationError) or "Missing parentheses" in reason:
            is_fault = True
        elif re.search(_TEMPLATE_STRING, text) and {"t", "T", "rt", "tr"}.intersection(line.words):
            self.needs.append(VersionNeed(syntax.TEMPLATE_STRING, number, (3, 14)))
        elif re.search(_FORMATTED_STRING, text):
            if not syntax.READS_FREE_F_STRINGS:
                self.needs.append(VersionNeed(syntax.FREE_F_STRING, number, (3, 12)))
            is_fault = syntax.READS_FREE_F_STRINGS and not re.search(_UNPACKING, text)
        else:
            is_fault = not re.search(_UNPACKING, text)
        # A later error may only follow from the first.
        self.unread.append(Unread(number, reason, _words_in(text), is_fault and not self.unread))

    def _put_in_older_terms(self, line: LogicalLine) -> None:
        words = line.words
        start = words[:1] == ["async"]
        match words[start:]:
            case ["def" | "class", _, "[", *_] if end := tokens.closing(words, start + 2):
                has_default = "=" in tokens.outside_brackets(words[start + 3 : end])
                need = syntax.type_parameters(line.first, has_default)
                self._blank(line, start + 2, end)
            case ["type", name, "[" | "=", *_] if name.isidentifier() and name not in ("in", "and", "or", "is", "if"):
                has_default = words[2] == "[" and "=" in tokens.outside_brackets(words[3 : tokens.closing(words, 2)])
                need = syntax.type_alias(line.first, has_default)
                self._replace(line, f"{name} = None")
            case ["except", "*", *_]:
                need = VersionNeed(syntax.EXCEPT_STAR, line.first, (3, 11))
                self._blank(line, 1, 1)
            case ["except", *rest] if ":" in rest and _is_bare_list(rest[: rest.index(":")]):
                need = VersionNeed(syntax.BARE_EXCEPTIONS, line.first, (3, 14))
                self._replace(line, f"except ({' '.join(rest).replace(':', '):', 1)}")
            case ["lazy", "import" | "from", *_]:
                need = VersionNeed(syntax.LAZY_IMPORT, line.first, (3, 15))
                self._replace(line, " ".join(words[1:]))
            case _:
                return
        self.needs.append(need)

    def _blank(self, line: LogicalLine, first: int, last: int) -> None:
        """Put spaces in place of these tokens and all between them."""
        (top, left), (bottom, right) = line.tokens[first].start, line.tokens[last].end
        before, after = self._lines[top - 1][:left], self._lines[bottom - 1][right:]
        blanked = before + " \\\n" * (bottom - top) + " " * (right - left * (top == bottom)) + after
        self._lines[top - 1 : bottom] = blanked.split("\n")

    def _replace(self, line: LogicalLine, code: str) -> None:
        margin = "".join(self._original[line.first - 1 : line.first])[: line.indent]
        self._lines[line.first - 1 : line.last] = [margin + code, *[""] * (line.last - line.first)]

    def _text(self, first: int, last: int) -> str:
        return "\n".join(self._original[first - 1 : last])


def _is_bare_list(words: list[str]) -> bool:
    return "," in tokens.outside_brackets(words) and "as" not in words


def _stand_in(words: list[str]) -> str:
    """A line that takes the place of another in its block, and does nothing."""
    keyword, name, *_ = [*words[words[:1] == ["async"] :], "", ""]
    opens_block = words[-1:] == [":"]
    if keyword == "@":
        return "@_"
    if keyword in ("def", "class") and name.isidentifier():
        header = f"{keyword} {name}():"
    elif keyword in _HEADERS:
        header = _HEADERS[keyword]
    elif opens_block:
        header = {"match": "match _:", "case": "case _ if _:"}.get(keyword, "if _:")
    elif keyword in ("if", "for", "while"):
        header = "if _:"
    else:
        return "pass"
    return header if opens_block else f"{header} pass"


def _words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))
