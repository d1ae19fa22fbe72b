"""Renders a run's result for a person at a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence

from .._engine.verdict import Verdict
from .._finding import Finding
from .._settings.accept import ACCEPTED_ONLY_BY_HAND, entries_for
from .._text import count, listing, printable, spelt
from . import binaries, digest, sharing
from .causes import Cause
from .grid import Grid, grids
from .skips import lack_of_inputs
from .terminal import wrapped

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "ok": "1;32", "name": "1"}
_MOST_ENTRIES = 5


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour else text


def describe(cause: Cause, colour: bool = False, where: str = "", *, offers_entries: bool = True) -> Iterator[str]:
    """Yield the lines that describe one finding and its consequences, escaped for printing.

    With `offers_entries`, a warning ends with the entries that the user could add to the `accept` setting.
    """
    finding = cause.finding
    first, *rest = map(printable, finding.message.split("\n"))
    yield f"{paint(cause.severity, cause.severity, colour)} [{finding.rule}] {first}"
    for line in rest:
        yield f"    {line}"
    if paths := unmentioned_paths(finding):
        yield f"    in: {printable(listing(paths))}"
    for rule, line in consequence_lines(cause):
        yield f"    also [{rule}] {printable(line)}"
    if where:
        yield f"    of: {where}"
    if finding.hint:
        yield f"    fix: {printable(finding.hint)}"
    advice = how_to_accept(cause) if offers_entries else ""
    if advice:
        yield f"    if intended: {printable(advice)}"


def how_to_accept(cause: Cause) -> str:
    """Return the advice on how to accept a warning and its consequences. An error or a note gets none."""
    if cause.severity != "warning":
        return ""
    warnings = [finding for finding in cause.findings if finding.severity == "warning"]
    all_entries = []
    for finding in warnings:
        all_entries += [spelt(entry) for entry in entries_for(finding)]
    entries = list(dict.fromkeys(all_entries))
    if not entries:
        return ""
    if len(entries) <= _MOST_ENTRIES:
        return f"add {listing(entries, _MOST_ENTRIES)} to `accept` in [tool.wheelcheck]"
    is_by_hand = any(finding.rule in ACCEPTED_ONLY_BY_HAND for finding in warnings)
    shortcut = "a glob can stand for them" if is_by_hand else "`wheelcheck check --accept` writes them"
    return f"add {listing(entries, 1)} to `accept` in [tool.wheelcheck]; {shortcut}"


def consequence_lines(cause: Cause) -> Iterator[tuple[str, str]]:
    """Yield each rule that reports a consequence of the finding, with the first line of its first message."""
    by_rule: dict[str, list[Finding]] = {}
    for finding in cause.consequences:
        by_rule.setdefault(finding.rule, []).append(finding)
    for rule, findings in by_rule.items():
        line = findings[0].message.partition("\n")[0]
        if len(findings) > 1:
            line += f" (and {count(len(findings) - 1, 'more finding')})"
        yield rule, line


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
    """Return the report as text.

    Unless `is_verbose` is set, the report is shortened in two ways. If there are no findings, the tables are left out
    and all the skipped checks share one line. And checks that were skipped for a reason in `missing_inputs` are only
    counted, as in "5 checks need --previous". A command that has no such options passes `names_inputs=False` to leave
    out that count.
    """
    result = paint("FAILED", "error", colour) if digest.has_failed(verdicts) else paint("PASSED", "ok", colour)
    lines = [f"{result} {digest.headline(verdicts)}"]
    findings = sharing.shared_findings(verdicts)
    for cause, where in findings:
        lines += [f"  {line}" for line in describe(cause, colour, where)]
    lines = [wrapped(line, width) for line in lines]
    if findings or is_verbose:
        lines += _details(verdicts, width)
    else:
        lines += _brief_details(verdicts, width)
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
        files += _grid_lines(grid)
    if files:
        lines += ["", *files, ""]
    for release, rows in binaries.tables(verdicts):
        lines += _binaries_lines(release, rows, width)
    for version, changes in digest.changes_since(verdicts).items():
        lines.append(f"since {version}:")
        lines += [wrapped(f"  {line}", width) for line in changes]
    lines += [wrapped(remark, width) for remark in digest.remarks(verdicts)]
    return lines


def _brief_details(verdicts: Sequence[Verdict], width: int | None) -> list[str]:
    """Return the short form of `_details`, for a run without findings.

    One line counts the changes since the previous release and says how much was checked. It is followed by the rows of
    the table of binaries that have changed.
    """
    lines = []
    phrases = digest.counts_of_changes(verdicts) + digest.remarks(verdicts)
    if phrases:
        lines.append(wrapped("; ".join(phrases), width))
    for release, rows in binaries.tables(verdicts):
        changed_rows = [row for row in rows if row.has_changes]
        lines += _binaries_lines(release, changed_rows, width)
    return lines


def _brief_skips(verdicts: Sequence[Verdict], missing_inputs: Mapping[str, str], *, names_inputs: bool) -> list[str]:
    """Return a line for each reason why checks were skipped.

    The reasons in `missing_inputs` are summed up in a single line, such as "5 checks need --previous, 1 needs --log".
    """
    lines = list(sharing.skip_lines(verdicts, left_out=missing_inputs))
    if not names_inputs:
        return lines
    skips: list[tuple[str, str]] = []
    for verdict in verdicts:
        skips += verdict.skipped.items()
    if line := lack_of_inputs(skips, missing_inputs):
        lines.append(line)
    return lines


def _binaries_lines(release: str, rows: Sequence[binaries.Row], width: int | None) -> Iterator[str]:
    if not rows:
        return
    yield f"binaries of {release}:"
    longest = max(len(row.platform) for row in rows)
    for row in rows:
        parts = []
        for heading, entries in row.cells.items():
            text = ", ".join(str(entry) for entry in binaries.shortened(entries))
            if text:
                parts.append(text if heading == "oldest" else f"{heading}: {text}")
        yield wrapped(f"  {row.platform:<{longest}}  {'; '.join(parts)}", width)


def _grid_lines(grid: Grid) -> Iterator[str]:
    if grid.rows:
        table = [[grid.title, *grid.pythons], *grid.rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for row in table:
            cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
            yield "  ".join(cells).rstrip()
    yield from grid.files
