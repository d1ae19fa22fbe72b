"""A run's result for a person at a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence

from .._engine.verdict import Verdict
from .._finding import Finding
from .._settings.accept import ACCEPTED_ONLY_BY_HAND, entries_for
from .._text import count, listing, printable, spelt
from . import binaries, digest, sharing
from .grid import Grid, grids
from .repeats import Cause
from .skips import lack_of_inputs
from .terminal import wrapped

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "ok": "1;32", "name": "1"}
_MOST_ENTRIES = 5


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour else text


def describe(cause: Cause, colour: bool = False, where: str = "", *, offers_entries: bool = True) -> Iterator[str]:
    """Yield the lines of one finding and its repeats, safe to print."""
    finding = cause.finding
    first, *rest = map(printable, finding.message.split("\n"))
    yield f"{paint(cause.severity, cause.severity, colour)} [{finding.rule}] {first}"
    yield from (f"    {line}" for line in rest)
    if paths := unmentioned_paths(finding):
        yield f"    in: {printable(listing(paths))}"
    yield from (f"    also [{rule}] {printable(line)}" for rule, line in repeat_lines(cause))
    if where:
        yield f"    of: {where}"
    if finding.hint:
        yield f"    fix: {printable(finding.hint)}"
    if offers_entries and (advice := how_to_accept(cause)):
        yield f"    if intended: {printable(advice)}"


def how_to_accept(cause: Cause) -> str:
    """Return the advice on how to accept a warning and its repeats. An error or a note gets none."""
    if cause.severity != "warning":
        return ""
    warnings = [each for each in (cause.finding, *cause.repeats) if each.severity == "warning"]
    entries: dict[str, None] = {}
    for finding in warnings:
        entries |= dict.fromkeys(map(spelt, entries_for(finding)))
    if not entries:
        return ""
    if len(entries) <= _MOST_ENTRIES:
        return f"add {listing(entries, _MOST_ENTRIES)} to `accept` in [tool.wheelcheck]"
    is_by_hand = any(finding.rule in ACCEPTED_ONLY_BY_HAND for finding in warnings)
    shortcut = "a glob can stand for them" if is_by_hand else "`wheelcheck check --accept` writes them"
    return f"add {listing(entries, 1)} to `accept` in [tool.wheelcheck]; {shortcut}"


def repeat_lines(cause: Cause) -> Iterator[tuple[str, str]]:
    """Yield each rule that repeats the finding, with the first line of its message."""
    for rule in dict.fromkeys(each.rule for each in cause.repeats):
        first, *others = (each for each in cause.repeats if each.rule == rule)
        more = f" (and {count(len(others), 'more finding')})" if others else ""
        yield rule, first.message.partition("\n")[0] + more


def unmentioned_paths(finding: Finding) -> tuple[str, ...]:
    """Return the finding's paths, unless its message shows them already."""
    if any(printable(path) in finding.message for path in finding.paths[:5]):
        return ()
    return finding.paths


def render(
    verdicts: Sequence[Verdict],
    colour: bool = False,
    *,
    width: int | None = None,
    missing_inputs: Mapping[str, str] | None = None,
    is_verbose: bool = False,
    names_inputs: bool = True,
) -> str:
    """Return the report. Unless it `is_verbose`, a run without findings has no tables, and one line for all skips.

    Checks that lack only one of the `missing_inputs` are counted, and not listed. A command that has no options for
    those inputs passes False for `names_inputs`.
    """
    word = paint("FAILED", "error", colour) if digest.has_failed(verdicts) else paint("PASSED", "ok", colour)
    lines = [f"{word} {digest.headline(verdicts)}"]
    findings = sharing.shared_findings(verdicts)
    for cause, where in findings:
        lines += [f"  {line}" for line in describe(cause, colour, where)]
    lines = [wrapped(line, width) for line in lines]
    if findings or is_verbose:
        lines += _details(verdicts, width)
    else:
        if looked_at := [*digest.counts_of_changes(verdicts), *digest.remarks(verdicts)]:
            lines.append(wrapped("; ".join(looked_at), width))
        for release, rows in binaries.tables(verdicts):
            lines += _binaries(release, [row for row in rows if row.has_changes], width)
    if is_verbose:
        skips = list(sharing.skip_lines(verdicts, most=sys.maxsize))
    else:
        skips = _brief_skips(verdicts, missing_inputs or {}, names_inputs=names_inputs)
        if skips and not findings:
            skips = ["; ".join(skips)]
    lines += [wrapped(f"skipped: {line}", width) for line in skips]
    return "\n".join(lines).rstrip()


def _details(verdicts: Sequence[Verdict], width: int | None) -> list[str]:
    """Return the tables of files, and the changes. A table is never wrapped, so that it keeps its columns."""
    lines: list[str] = []
    files: list[str] = []
    for grid in grids(verdicts):
        files += _grid(grid)
    if files:
        lines += ["", *files, ""]
    for release, rows in binaries.tables(verdicts):
        lines += _binaries(release, rows, width)
    for version, changes in digest.changes_since(verdicts).items():
        lines += [f"since {version}:", *(wrapped(f"  {line}", width) for line in changes)]
    lines += [wrapped(remark, width) for remark in digest.remarks(verdicts)]
    return lines


def _brief_skips(verdicts: Sequence[Verdict], missing_inputs: Mapping[str, str], *, names_inputs: bool) -> list[str]:
    lines = list(sharing.skip_lines(verdicts, left_out=missing_inputs))
    skips: list[tuple[str, str]] = []
    for verdict in verdicts:
        skips += verdict.skipped.items()
    if names_inputs and (lacking := lack_of_inputs(skips, missing_inputs)):
        lines.append(lacking)
    return lines


def _binaries(release: str, rows: Sequence[binaries.Row], width: int | None) -> Iterator[str]:
    if not rows:
        return
    yield f"binaries of {release}:"
    longest = max(len(row.platform) for row in rows)
    for row in rows:
        parts = []
        for heading, entries in row.cells.items():
            if text := ", ".join(map(str, binaries.shortened(entries))):
                parts.append(text if heading == "oldest" else f"{heading}: {text}")
        yield wrapped(f"  {row.platform:<{longest}}  {'; '.join(parts)}", width)


def _grid(grid: Grid) -> Iterator[str]:
    if grid.rows:
        table = [[grid.title, *grid.head], *grid.rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for row in table:
            yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    yield from grid.files
