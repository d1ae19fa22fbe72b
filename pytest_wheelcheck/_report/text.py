"""Findings for a person at a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .._engine.judge import LACKING, Verdict
from .._finding import SEVERITIES, Finding
from .._text import count, listing, printable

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
        ran = f"{count(verdict.ran, 'rule')} run, {len(verdict.skipped)} skipped"
        lines.append(f"{paint(printable(verdict.filename), 'name', colour)}: {summary} ({ran})")
        lines += [f"  {line}" for finding in verdict.findings for line in describe(finding, colour)]
        if verdict.skipped:
            lines += _skipped(verdict.skipped)
    return "\n".join(lines)


def _skipped(reasons: dict[str, str]) -> Iterator[str]:
    """One line for the rules that merely were not given their input, and one for each other reason."""
    by_reason: dict[str, list[str]] = {}
    for rule, reason in reasons.items():
        by_reason.setdefault("" if reason in LACKING.values() else f" ({printable(reason)})", []).append(rule)
    return (f"  skipped: {listing(rules, 12)}{reason}" for reason, rules in by_reason.items())
