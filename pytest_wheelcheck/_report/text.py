"""Findings for a person at a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .._engine.verdict import Verdict
from .._finding import SEVERITIES, Finding
from .._text import count, listing, printable, redact

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "ok": "1;32", "name": "1"}


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour else text


def tally(findings: Iterable[Finding]) -> str:
    """'1 error, 2 warnings'."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(count(counts[level], level) for level in SEVERITIES if counts[level]) or "no findings"


def describe(finding: Finding, colour: bool = False) -> Iterator[str]:
    """The lines of one finding, safe to print."""
    first, *rest = map(printable, finding.message.split("\n"))
    yield f"{paint(finding.severity, finding.severity, colour)} [{finding.rule}] {first}"
    yield from (f"    {line}" for line in rest)
    if paths := unmentioned_paths(finding):
        yield f"    in: {printable(listing(paths))}"
    if finding.hint:
        yield f"    fix: {printable(finding.hint)}"


def unmentioned_paths(finding: Finding) -> tuple[str, ...]:
    """The finding's paths, unless its message shows them."""
    return () if any(printable(path) in finding.message for path in finding.paths[:5]) else finding.paths


def render(verdicts: Sequence[Verdict], colour: bool = False) -> str:
    lines = []
    for verdict in verdicts:
        summary = tally(verdict.findings) if verdict.findings else paint("no findings", "ok", colour)
        ran = f"{count(verdict.ran, 'check')} run, {len(verdict.skipped)} skipped"
        lines.append(f"{paint(printable(verdict.filename), 'name', colour)}: {summary} ({ran})")
        lines += [f"  {line}" for finding in verdict.findings for line in describe(finding, colour)]
        lines += [f"  {remark}" for remark in verdict.remarks]
    lines += [f"skipped: {line}" for line in skip_lines(verdicts)]
    return "\n".join(lines)


def skip_lines(verdicts: Sequence[Verdict]) -> Iterator[str]:
    """What was not checked: one line for each reason, however many wheels share it."""
    names: dict[str, dict[str, None]] = {}
    wheels: dict[str, dict[str, None]] = {}
    for verdict in verdicts:
        for name, reason in verdict.skipped.items():
            names.setdefault(reason, {})[name] = None
            wheels.setdefault(reason, {})[verdict.filename] = None
    for reason, filenames in wheels.items():
        where = f" for {listing(filenames, 2)}" if len(filenames) < len(verdicts) else ""
        yield printable(redact(f"{listing(names[reason])}{where} ({reason})"))
