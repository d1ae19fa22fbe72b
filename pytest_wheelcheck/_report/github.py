"""Findings as GitHub Actions annotations."""

from __future__ import annotations

from collections.abc import Sequence

from .._engine.verdict import Verdict
from .._text import printable
from . import digest, sharing
from .grid import without_by_products
from .text import describe

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render(verdicts: Sequence[Verdict]) -> str:
    """No annotation names a file: a path in a wheel is not a path in the repository."""
    lines = [f"{'FAILED' if digest.has_failed(verdicts) else 'PASSED'} {digest.headline(verdicts)}"]
    whole = printable(verdicts[0].filename) if len(without_by_products(verdicts)) == 1 else "the release"
    for cause, where in sharing.shared_findings(verdicts):
        place = where or whole
        title = _escape(f"{cause.finding.rule} in {place}").replace(":", "%3A").replace(",", "%2C")
        message = _escape("\n".join(describe(cause, where=where)))
        lines.append(f"::{_COMMANDS[cause.severity]} title={title}::{message}")
    lines += digest.remarks(verdicts)
    if skips := list(sharing.skip_lines(verdicts)):
        # One annotation for all, since a step may make only ten notices.
        lines.append("::notice title=Skipped by wheelcheck::" + _escape("\n".join(skips)))
    return "\n".join(lines)


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
