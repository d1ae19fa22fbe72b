"""Renders a run's result as Markdown, for the summary page of a CI job."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from .._engine.verdict import Verdict
from .._text import listing, printable
from . import binaries, digest, sharing
from .causes import Cause
from .grid import Grid, grids
from .text import consequence_lines, how_to_accept, unmentioned_paths

_BINARY_HEADINGS = {
    "oldest": "Oldest system",
    "bundled": "Bundled by a repair",
    "shipped": "Other shipped libraries",
    "external": "Needed from outside",
}


def render(verdicts: Sequence[Verdict]) -> str:
    blocks = ["\n".join(lines) for lines in _blocks(verdicts) if lines]
    return "\n\n".join(blocks)


def _blocks(verdicts: Sequence[Verdict]) -> Iterator[list[str]]:
    """Yield the lines of each heading, paragraph, list and table of the page. A block may be empty."""
    result = "&#10060; Failed" if digest.has_failed(verdicts) else "&#9989; Passed"
    yield [f"## {result}"]
    yield [escape(digest.headline(verdicts))]

    items: list[str] = []
    for cause, where in sharing.shared_findings(verdicts):
        items += _finding_item(cause, where)
    yield items

    if file_grids := list(grids(verdicts)):
        yield ["### Files"]
        other_files: list[str] = []
        for grid in file_grids:
            yield list(_grid_table(grid))
            other_files += grid.files
        yield _bullets(other_files)

    for release, rows in binaries.tables(verdicts):
        yield [f"### Binaries of {escape(release)}"]
        yield list(_binaries_table(rows))

    for version, changes in digest.changes_since(verdicts).items():
        yield [f"### Since {escape(version)}"]
        if changes == [digest.NO_CHANGES]:
            yield [f"{digest.NO_CHANGES.capitalize()}."]
        else:
            yield _code_block(changes, "diff")

    yield _bullets(digest.remarks(verdicts))
    if skips := _bullets(sharing.skip_lines(verdicts)):
        yield ["### Skipped"]
        yield skips


def _bullets(lines: Iterable[str]) -> list[str]:
    return [f"- {escape(line)}" for line in lines]


def _grid_table(grid: Grid) -> Iterator[str]:
    if grid.rows:
        yield _row([grid.title, *grid.pythons])
        yield "|:--" + "|--:" * len(grid.pythons) + "|"
        for row in grid.rows:
            yield _row(row).replace("| FAILED ", "| &#10060; ")


def _binaries_table(rows: Sequence[binaries.Row]) -> Iterator[str]:
    headings = []
    for heading in binaries.HEADINGS:
        if any(row.cells[heading] for row in rows):
            headings.append(heading)
    titles = [_BINARY_HEADINGS[heading] for heading in headings]
    yield _row(["Platform", *titles])
    yield "|:--" * (1 + len(headings)) + "|"
    for row in rows:
        cells = [escape(row.platform)]
        for heading in headings:
            entries = [_entry(entry) for entry in binaries.shortened(row.cells[heading])]
            cells.append(", ".join(entries) or "-")
        yield f"| {' | '.join(cells)} |"


def _entry(entry: binaries.Entry) -> str:
    """Return a minimum system version or a library as Markdown, in bold if it changed since the last release."""
    text = escape(str(entry)).strip()
    return f"**{text}**" if entry.change else text


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |"


def _code_block(lines: list[str], language: str = "") -> list[str]:
    """Return lines as a code block. Its fence is longer than any run of backticks inside, so none can close it."""
    backtick_runs = re.findall(r"`*", "\n".join(lines))
    longest = max(len(run) for run in backtick_runs)
    fence = "`" * max(3, longest + 1)
    return [fence + language, *map(printable, lines), fence]


def _finding_item(cause: Cause, where: str) -> Iterator[str]:
    finding = cause.finding
    first, *rest = finding.message.split("\n")
    yield f"- **{cause.severity}** `{finding.rule}`: {escape(first)}"
    if paths := unmentioned_paths(finding):
        yield f"  - In: {escape(listing(paths))}"
    for rule, line in consequence_lines(cause):
        yield f"  - Also `{rule}`: {escape(line)}"
    if where:
        yield f"  - Of: {escape(where)}"
    if finding.hint:
        yield f"  - Fix: {_with_code(finding.hint)}"
    if advice := how_to_accept(cause):
        yield f"  - If intended: {escape(advice.replace('`', ''))}"
    if rest:
        # A code block keeps the columns of a table in the message.
        yield ""
        for line in _code_block(rest):
            yield f"  {line}"


def _with_code(hint: str) -> str:
    """Escape a hint, but keep the text between backticks as code, in which Markdown has no effect."""
    parts = hint.split("`")
    is_balanced = len(parts) % 2 == 1 and all(parts[1:-1])
    if not is_balanced:
        return escape(hint)
    escaped = []
    for index, part in enumerate(parts):
        is_code = index % 2 == 1
        escaped.append(printable(part) if is_code else escape(part))
    return "`".join(escaped)


def escape(text: str) -> str:
    """Escape text, so that it makes no markup, link, mention or HTML."""
    text = re.sub(r"[\\`*_\[\]|~#!$]", r"\\\g<0>", printable(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("@", "&#64;").replace("://", "&#58;//").replace("www.", "www&#46;")
