"""A run's result as Markdown: the page that a reviewer reads in a job summary."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .._engine.verdict import Verdict
from .._text import listing, printable
from . import binaries, digest, sharing
from .grid import Grid, grids
from .repeats import Cause
from .text import how_to_accept, repeat_lines, unmentioned_paths

_BINARY_HEADINGS = {
    "oldest": "Oldest system",
    "bundled": "Bundled by a repair",
    "shipped": "Other shipped libraries",
    "external": "Needed from outside",
}


def render(verdicts: Sequence[Verdict]) -> str:
    word = "&#10060; Failed" if digest.has_failed(verdicts) else "&#9989; Passed"
    blocks = [[f"## {word}"], [escape(digest.headline(verdicts))]]
    items: list[str] = []
    for cause, where in sharing.shared_findings(verdicts):
        items += _item(cause, where)
    blocks.append(items)
    if tables := list(grids(verdicts)):
        blocks.append(["### Files"])
        blocks += [list(_table(grid)) for grid in tables]
        other_files = []
        for grid in tables:
            other_files += [f"- {escape(line)}" for line in grid.files]
        blocks.append(other_files)
    for release, rows in binaries.tables(verdicts):
        blocks += [[f"### Binaries of {escape(release)}"], list(_binaries(rows))]
    for version, changes in digest.changes_since(verdicts).items():
        is_unchanged = changes == [digest.NO_CHANGES]
        body = [f"{digest.NO_CHANGES.capitalize()}."] if is_unchanged else _code_block(changes, "diff")
        blocks += [[f"### Since {escape(version)}"], body]
    blocks.append([f"- {escape(remark)}" for remark in digest.remarks(verdicts)])
    if skips := [f"- {escape(line)}" for line in sharing.skip_lines(verdicts)]:
        blocks += [["### Skipped"], skips]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _table(grid: Grid) -> Iterator[str]:
    if grid.rows:
        yield _row([grid.title, *grid.head])
        yield "|:--" + "|--:" * len(grid.head) + "|"
        yield from (_row(row).replace("| FAILED ", "| &#10060; ") for row in grid.rows)


def _binaries(rows: Sequence[binaries.Row]) -> Iterator[str]:
    headings = [heading for heading in binaries.HEADINGS if any(row.cells[heading] for row in rows)]
    yield _row(["Platform", *(_BINARY_HEADINGS[heading] for heading in headings)])
    yield "|:--" * (1 + len(headings)) + "|"
    for row in rows:
        cells = [", ".join(map(_entry, binaries.shortened(row.cells[heading]))) or "-" for heading in headings]
        yield f"| {escape(row.platform)} | {' | '.join(cells)} |"


def _entry(entry: binaries.Entry) -> str:
    """A change stands out in bold."""
    text = escape(str(entry)).strip()
    return f"**{text}**" if entry.change else text


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |"


def _code_block(lines: list[str], language: str = "") -> list[str]:
    """Return lines as a code block. Its fence is longer than any run of backticks inside, so none can close it."""
    longest = max(map(len, re.findall(r"`*", "\n".join(lines))))
    fence = "`" * max(3, longest + 1)
    return [fence + language, *map(printable, lines), fence]


def _item(cause: Cause, where: str) -> Iterator[str]:
    finding = cause.finding
    first, *rest = finding.message.split("\n")
    yield f"- **{cause.severity}** `{finding.rule}`: {escape(first)}"
    if paths := unmentioned_paths(finding):
        yield f"  - In: {escape(listing(paths))}"
    yield from (f"  - Also `{rule}`: {escape(line)}" for rule, line in repeat_lines(cause))
    if where:
        yield f"  - Of: {escape(where)}"
    if finding.hint:
        yield f"  - Fix: {_with_code(finding.hint)}"
    if advice := how_to_accept(cause):
        yield f"  - If intended: {escape(advice.replace('`', ''))}"
    if rest:
        # A code block keeps the columns of a table in the message.
        yield ""
        yield from (f"  {line}" for line in _code_block(rest))


def _with_code(hint: str) -> str:
    """Escape a hint, but keep the text between backticks as code, in which Markdown has no effect."""
    parts = hint.split("`")
    is_balanced = len(parts) % 2 == 1 and all(parts[1:-1])
    if not is_balanced:
        return escape(hint)
    return "`".join(printable(part) if at % 2 else escape(part) for at, part in enumerate(parts))


def escape(text: str) -> str:
    """Escape text, so that it makes no markup, link, mention or HTML."""
    text = re.sub(r"[\\`*_\[\]|~#!$]", r"\\\g<0>", printable(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("@", "&#64;").replace("://", "&#58;//").replace("www.", "www&#46;")
