"""The modules of its own that a project's description imports in examples, and that the wheel lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..program import Program
from .ownership import ownership_of

_START = r"[ \t]*(?:>>> |In \[\d+\]: )?"
_FROM = re.compile(_START + r"from ([\w.]+) import [\w*(]")
_IMPORT = re.compile(_START + r"import ([\w.]+)(?: as \w+)?\s*(?:[#;,]|$)")
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) ")
_UNDERLINE = re.compile(r"([=\-~^*+#])\1{2,}\s*")
_LONGEST_CAPTION = 200
# Under such a heading, or beside such a comment, code is shown as it was in an earlier release.
_ABOUT_THE_PAST = re.compile(
    r"(?i)\b(change ?log|changes|history|news|release notes|what.s new|migrat\w+|upgrad\w+|deprecat\w+|legacy|old"
    r"|before|previously|removed|instead of)\b"
)


class Example(NamedTuple):
    """A line of the description that imports something from `gap`, which is absent.

    `doubt` says why the example may not be meant to work, if there is a reason.
    """

    gap: str
    statement: str
    doubt: str


def broken_examples(program: Program) -> dict[str, Example]:
    """Return for each absent module the first example that needs it, or the first that is in no doubt."""
    found: dict[str, Example] = {}
    is_first = True
    for line, is_about_the_past in _lines(program.wheel.metadata.description):
        statement = _FROM.match(line) or _IMPORT.match(line)
        if not statement or not program.has(statement[1].partition(".")[0]):
            continue
        if gap := ownership_of(program).gap(statement[1]):
            doubt = ""
            if is_about_the_past:
                doubt = "that text may be about an earlier release"
            elif gap.count(".") > 1 and not is_first:
                # Guides for contributors make up names, as in `from demo.plugins.yours import Yours`.
                doubt = "the name may be a placeholder"
            if gap not in found or (found[gap].doubt and not doubt):
                found[gap] = Example(gap, line.strip(), doubt)
        is_first = False
    return found


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line that may be an import, and whether a heading above it or the line before tells of the past."""
    headings: list[tuple[str, str]] = []
    previous, is_fenced = "", False
    for line in text.splitlines():
        if line.lstrip().startswith("```"):
            is_fenced = not is_fenced
            continue
        if "import " in line:
            context = [previous, line.partition("#")[2], *(title for _, title in headings)]
            yield line, any(map(_ABOUT_THE_PAST.search, context))
        if not is_fenced and (marks := _MARKDOWN_HEADING.match(line)):
            headings = _with_heading(headings, marks[1], line[:_LONGEST_CAPTION])
        elif not is_fenced and (underline := _UNDERLINE.fullmatch(line)):
            headings = _with_heading(headings, f"under {underline[1]}", previous)
        elif line.strip() and not (_FROM.match(line) or _IMPORT.match(line) or line.lstrip().startswith(".. code")):
            previous = line[:_LONGEST_CAPTION]


def _with_heading(headings: list[tuple[str, str]], style: str, title: str) -> list[tuple[str, str]]:
    """A heading ends the open section of its own style, and those inside that one."""
    styles = [each for each, _ in headings]
    return [*(headings[: styles.index(style)] if style in styles else headings), (style, title)]
