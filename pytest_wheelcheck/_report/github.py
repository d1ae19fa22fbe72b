"""Findings as GitHub Actions annotations."""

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
    """Return the annotations. None of them names a file, because a path in a wheel is no path in the repository."""
    lines = [f"{'FAILED' if digest.has_failed(verdicts) else 'PASSED'} {digest.headline(verdicts)}"]
    whole = printable(verdicts[0].filename) if len(without_by_products(verdicts)) == 1 else "the release"
    findings = sharing.shared_findings(verdicts)
    skips = list(sharing.skip_lines(verdicts))
    for severity, command in _COMMANDS.items():
        alike = [each for each in findings if each.cause.severity == severity]
        room = _MOST_OF_A_LEVEL - 1 if command == "notice" and skips else _MOST_OF_A_LEVEL
        shown_alone = len(alike) if len(alike) <= room else room - 1
        for cause, where in alike[:shown_alone]:
            title = f"{cause.finding.rule} in {where or whole}"
            lines.append(_annotation(command, title, describe(cause, where=where)))
        if rest := alike[shown_alone:]:
            message: list[str] = []
            for cause, where in rest:
                message += describe(cause, where=where)
            lines.append(_annotation(command, count(len(rest), f"more {severity}"), message))
    lines += digest.remarks(verdicts)
    if skips:
        lines.append(_annotation("notice", "Skipped by wheelcheck", skips))
    return "\n".join(lines)


def _annotation(command: str, title: str, lines: Iterable[str]) -> str:
    title = _escape(title).replace(":", "%3A").replace(",", "%2C")
    return f"::{command} title={title}::" + _escape("\n".join(lines))


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
