"""A run's result for a person at a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._engine.verdict import Verdict
from .._finding import Finding
from .._text import listing, printable
from . import digest, sharing
from .grid import Grid, grids

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "ok": "1;32", "name": "1"}


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour else text


def describe(finding: Finding, colour: bool = False, where: str = "") -> Iterator[str]:
    """The lines of one finding, safe to print."""
    first, *rest = map(printable, finding.message.split("\n"))
    yield f"{paint(finding.severity, finding.severity, colour)} [{finding.rule}] {first}"
    yield from (f"    {line}" for line in rest)
    if paths := unmentioned_paths(finding):
        yield f"    in: {printable(listing(paths))}"
    if where:
        yield f"    of: {where}"
    if finding.hint:
        yield f"    fix: {printable(finding.hint)}"


def unmentioned_paths(finding: Finding) -> tuple[str, ...]:
    """The finding's paths, unless its message shows them."""
    return () if any(printable(path) in finding.message for path in finding.paths[:5]) else finding.paths


def render(verdicts: Sequence[Verdict], colour: bool = False) -> str:
    word = paint("FAILED", "error", colour) if digest.has_failed(verdicts) else paint("PASSED", "ok", colour)
    lines = [f"{word} {digest.headline(verdicts)}"]
    for finding, where in sharing.shared_findings(verdicts):
        lines += [f"  {line}" for line in describe(finding, colour, where)]
    if files := [line for grid in grids(verdicts) for line in _grid(grid)]:
        lines += ["", *files, ""]
    for version, changes in digest.changes_since(verdicts).items():
        lines += [f"since {version}:", *(f"  {line}" for line in changes)]
    lines += digest.remarks(verdicts)
    lines += [f"skipped: {line}" for line in sharing.skip_lines(verdicts)]
    return "\n".join(lines).rstrip()


def _grid(grid: Grid) -> Iterator[str]:
    if grid.rows:
        table = [[grid.title, *grid.head], *grid.rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for row in table:
            yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    yield from grid.files
