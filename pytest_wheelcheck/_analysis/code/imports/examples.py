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
    """A line of the description that imports something from the absent module or package `gap`.

    `caveat` says why the example may not be meant to work, or is "".
    """

    gap: str
    statement: str
    caveat: str


class _Heading(NamedTuple):
    """A heading of the project's description.

    `style` identifies its level: '##' for such a Markdown heading, or 'under =' for a title underlined with '='.
    """

    style: str
    title: str


def broken_examples(program: Program) -> dict[str, Example]:
    """Return the imports in the project's description that fail because the wheel lacks one of its own modules.

    Each key is the outermost absent name: 'demo.io' for `import demo.io.csv` if only `demo` is shipped. Its value is
    the first example that imports it, or the first that is certainly meant to work if there is one.
    """
    examples: dict[str, Example] = {}
    is_first_example = True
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
            elif gap.count(".") > 1 and not is_first_example:
                # A deeply nested name in a later example may be invented, as guides for contributors do in
                # `from demo.plugins.yours import Yours`.
                caveat = "the name may be a placeholder"
            elif name in members and not is_first_example:
                caveat = "the name may be a placeholder, or that of a function"
            earlier = examples.get(gap)
            if earlier is None or (earlier.caveat and not caveat):
                examples[gap] = Example(gap, line.strip(), caveat)
        is_first_example = False
    return examples


def _imported_by(program: Program, line: str) -> tuple[list[str], list[str]]:
    """Return the wheel's own modules that a line imports, and the members that it imports but their package lacks.

    For `from demo import cli`, that is (['demo'], ['demo.cli']) if demo/__init__.py does not define `cli`.
    """
    modules, members = [], []
    if statement := _IMPORT.match(line):
        modules = _names_in(statement[1])
    elif statement := _FROM.match(line):
        package = statement[1]
        modules = [package]
        if package in program.modules and program.layout.is_package(package):
            names = {name for name in _names_in(statement[2]) if _may_be_a_module(name)}
            members = [f"{package}.{name}" for name in sorted(lacking(program, package, names))]
    own_modules = [name for name in modules if program.has(name.partition(".")[0])]
    return own_modules, members


def _may_be_a_module(name: str) -> bool:
    """Return whether a name may be a submodule's, unlike `Client`, `LIMIT` or `__version__`."""
    return name.islower() and not name.startswith("__")


def _names_in(listing: str) -> list[str]:
    """Return the names of a list such as 'a, b as c', without their aliases."""
    return [entry.split()[0] for entry in listing.split(",") if entry.strip()]


def _lines(text: str, project: str) -> Iterator[tuple[str, bool]]:
    """Yield each line that may be an import, and whether its headings, caption or comment are about the past."""
    headings: list[_Heading] = []
    caption = ""  # This is the last line that was no import. It may introduce an example, or be a heading's text.
    is_fenced = False
    language = ""
    own_name = re.compile(re.escape(project).replace("\\-", "[-_. ]"), re.IGNORECASE)
    for line in text.splitlines():
        if line.lstrip().startswith("```"):
            is_fenced = not is_fenced
            language = line.strip("` \t").lower()
            continue
        if "import " in line and language not in _OTHER_LANGUAGES:
            titles = [heading.title for heading in headings]
            if titles and own_name.match(titles[0].lstrip("# ")):
                del titles[0]  # The page's title may say what the project is for, such as migrations.
            comment = line.partition("#")[2]
            context = [caption, comment, *titles]
            yield line, any(map(_ABOUT_THE_PAST.search, context))
        if not is_fenced:
            if marks := _MARKDOWN_HEADING.match(line):
                headings = _with_heading(headings, _Heading(marks[1], line[:_LONGEST_CAPTION]))
                caption = ""
                continue
            if underline := _UNDERLINE.fullmatch(line):
                headings = _with_heading(headings, _Heading(f"under {underline[1]}", caption))
                continue
        starts_an_example = _FROM.match(line) or _IMPORT.match(line) or line.lstrip().startswith(".. code")
        if line.strip() and not starts_an_example:
            caption = line[:_LONGEST_CAPTION]


def _with_heading(headings: list[_Heading], new: _Heading) -> list[_Heading]:
    """Return the headings that enclose the text after the heading `new`, outermost first.

    `new` ends the previous section of its own level and that section's subsections: '# A', '## B', '### C' followed by
    '## D' gives '# A', '## D'.
    """
    still_open = []
    for heading in headings:
        if heading.style == new.style:
            break
        still_open.append(heading)
    return [*still_open, new]
