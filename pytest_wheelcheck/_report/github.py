"""Findings as GitHub Actions annotations."""

from __future__ import annotations

from collections.abc import Sequence

from .._engine.verdict import Verdict
from .._text import printable
from .text import describe, skip_lines, tally

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render(verdicts: Sequence[Verdict]) -> str:
    """No annotation names a file: a path in a wheel is not a path in the repository."""
    lines = []
    for verdict in verdicts:
        name = printable(verdict.filename)
        for finding in verdict.findings:
            title = _escape(f"{finding.rule} in {name}").replace(":", "%3A").replace(",", "%2C")
            message = _escape("\n".join(describe(finding)))
            lines.append(f"::{_COMMANDS[finding.severity]} title={title}::{message}")
        lines.append(f"{name}: {tally(verdict.findings)}")
        lines += [f"{name}: {remark}" for remark in verdict.remarks]
    if skips := list(skip_lines(verdicts)):
        # One annotation for all, since a step may make only ten notices.
        lines.append("::notice title=Skipped by wheelcheck::" + _escape("\n".join(skips)))
    return "\n".join(lines)


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
