"""Finds examples in a project's description that import one of its own modules which the wheel lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..program import Program
from .lookup import lacking
from .ownership import ownership_of

_START = r"[ \t>]*(?:In \[\d+\]: )?"
_FROM = re.compile(_START + r"from ([\w.]+) import (?=[\w*(])\(?([\w ,]*)")
_IMPORT = re.compile(_START + r"import ((?:[\w.]+(?: as \w+)?, ?)*[\w.]+)(?: as \w+)?\s*(?:[#;,]|$)")
# These languages write an import as Python does.
_OTHER_LANGUAGES = frozenset("java kotlin scala groovy swift haskell julia d lean".split())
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

    `caveat` says why the example may not be meant to work, if there is a reason.
    """

    gap: str
    statement: str
    caveat: str


def broken_examples(program: Program) -> dict[str, Example]:
    """Return for each absent module the first example that needs it, preferring one without a caveat."""
    found: dict[str, Example] = {}
    is_first = True
    for line, is_about_the_past in _lines(program.wheel.metadata.description, program.wheel.name):
        modules, members = _imported_by(program, line)
        if not modules:
            continue
        for name in (*modules, *members):
            gap = ownership_of(program).gap(name)
            if not gap:
                continue
            caveat = ""
            if is_about_the_past:
                caveat = "that text may be about an earlier release"
            elif gap.count(".") > 1 and not is_first:
                # Guides for contributors make up names, as in `from demo.plugins.yours import Yours`.
                caveat = "the name may be a placeholder"
            elif name in members and not is_first:
                caveat = "the name may be a placeholder, or that of a function"
            if gap not in found or (found[gap].caveat and not caveat):
                found[gap] = Example(gap, line.strip(), caveat)
        is_first = False
    return found


def _imported_by(program: Program, line: str) -> tuple[list[str], list[str]]:
    """Return the own modules that a line names, and the names that it takes from a package that does not set them."""
    modules, members = [], []
    if statement := _IMPORT.match(line):
        modules = _names_in(statement[1])
    elif statement := _FROM.match(line):
        package = statement[1]
        modules = [package]
        if package in program.modules and program.layout.is_package(package):
            # A name with a capital letter is that of a class or a constant, and no module was lost.
            names = {name for name in _names_in(statement[2]) if name.islower() and not name.startswith("__")}
            members = [f"{package}.{name}" for name in sorted(lacking(program, package, names))]
    return [name for name in modules if program.has(name.partition(".")[0])], members


def _names_in(listing: str) -> list[str]:
    """Return the names of a list such as 'a, b as c', without their aliases."""
    return [entry.split()[0] for entry in listing.split(",") if entry.strip()]


def _lines(text: str, project: str) -> Iterator[tuple[str, bool]]:
    """Yield each line that may be an import, and whether a heading above it or the line before tells of the past."""
    headings: list[tuple[str, str]] = []
    previous, is_fenced, language = "", False, ""
    own_name = re.compile(re.escape(project).replace("\\-", "[-_. ]"), re.IGNORECASE)
    for line in text.splitlines():
        if line.lstrip().startswith("```"):
            is_fenced = not is_fenced
            language = line.strip("` \t").lower()
            continue
        if "import " in line and language not in _OTHER_LANGUAGES:
            titles = [title for _, title in headings]
            if titles and own_name.match(titles[0].lstrip("# ")):
                del titles[0]  # The page's title may say what the project is for, such as migrations.
            context = [previous, line.partition("#")[2], *titles]
            yield line, any(map(_ABOUT_THE_PAST.search, context))
        if not is_fenced and (marks := _MARKDOWN_HEADING.match(line)):
            headings = _with_heading(headings, marks[1], line[:_LONGEST_CAPTION])
            previous = ""
        elif not is_fenced and (underline := _UNDERLINE.fullmatch(line)):
            headings = _with_heading(headings, f"under {underline[1]}", previous)
        elif line.strip() and not (_FROM.match(line) or _IMPORT.match(line) or line.lstrip().startswith(".. code")):
            previous = line[:_LONGEST_CAPTION]


def _with_heading(headings: list[tuple[str, str]], style: str, title: str) -> list[tuple[str, str]]:
    """Return the open headings after a new one, which closes the section of its style and all sections inside that."""
    styles = [each for each, _ in headings]
    still_open = headings[: styles.index(style)] if style in styles else headings
    return [*still_open, (style, title)]
