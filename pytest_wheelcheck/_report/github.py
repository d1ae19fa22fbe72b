"""Renders findings as GitHub Actions annotations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._engine.verdict import Verdict
from .._text import count, printable
from . import digest, sharing
from .grid import without_by_products
from .text import describe

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
# The runner keeps this many annotations of each level in a step, and silently drops the others.
_MOST_OF_A_LEVEL = 10


def render(verdicts: Sequence[Verdict]) -> str:
    """Return the annotations. None names a file, because a path in a wheel is not a path in the repository."""
    result = "FAILED" if digest.has_failed(verdicts) else "PASSED"
    lines = [f"{result} {digest.headline(verdicts)}"]
    is_one_file = len(without_by_products(verdicts)) == 1
    default_place = printable(verdicts[0].filename) if is_one_file else "the release"
    findings = sharing.shared_findings(verdicts)
    skips = list(sharing.skip_lines(verdicts))
    for severity, command in _COMMANDS.items():
        of_severity = [finding for finding in findings if finding.cause.severity == severity]
        room = _MOST_OF_A_LEVEL
        if command == "notice" and skips:
            room -= 1  # The skipped checks take one notice.
        if len(of_severity) > room:
            room -= 1  # The findings that do not fit share one annotation.
        for cause, where in of_severity[:room]:
            title = f"{cause.finding.rule} in {where or default_place}"
            lines.append(_annotation(command, title, describe(cause, where=where)))
        if overflow := of_severity[room:]:
            message: list[str] = []
            for cause, where in overflow:
                message += describe(cause, where=where)
            lines.append(_annotation(command, count(len(overflow), f"more {severity}"), message))
    lines += digest.remarks(verdicts)
    if skips:
        lines.append(_annotation("notice", "Skipped by wheelcheck", skips))
    return "\n".join(lines)


def _annotation(command: str, title: str, lines: Iterable[str]) -> str:
    title = _escape(title).replace(":", "%3A").replace(",", "%2C")
    return f"::{command} title={title}::" + _escape("\n".join(lines))


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
