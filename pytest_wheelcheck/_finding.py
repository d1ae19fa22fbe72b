"""What a rule says about a wheel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    """One defect.

    Attributes:
        rule: The name of the rule or expectation that found it.
        severity: "error", "warning" or "note".
        message: What is wrong. It may have several lines, and shortens long lists.
        paths: Every archive path concerned.
        hint: The fix.
    """

    rule: str
    severity: Severity
    message: str
    paths: tuple[str, ...] = ()
    hint: str = ""


def fails(finding: Finding, fail_on: Severity) -> bool:
    """Whether the finding is at least as grave as `fail_on`."""
    return SEVERITIES.index(finding.severity) <= SEVERITIES.index(fail_on)
