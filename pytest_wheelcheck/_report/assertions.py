"""Problems and findings as the AssertionError of a matcher or a test."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._backends import Backend
from .._checks.metadata_hints import fitted
from .._checks.rule import Problem
from .._errors import hide_expected
from .._finding import Finding
from .._text import count, failure, redact
from .digest import tally
from .repeats import by_cause
from .text import describe

__tracebackhide__ = hide_expected

_MOST_PROBLEMS = 25


def raise_problems(subject: str, problems: Iterable[Problem], backend: Backend | None = None) -> None:
    """Raise with all the problems, if there are any. The first is the headline, since pytest's summary has one line."""
    found = list(problems)
    if not found:
        return
    shown = found[:_MOST_PROBLEMS]
    indent = "  " if len(found) > 1 else ""
    lines = []
    for problem, following in zip(shown, [*shown[1:], Problem("")], strict=True):
        lines += [problem.headline, *(indent + line for line in problem.details)]
        if problem.hint and problem.hint != following.hint:
            lines.append(f"{indent}fix: {fitted(problem.hint, backend)}")
    if len(found) > len(shown):
        lines.append(f"... and {len(found) - len(shown):,} more")
    first, *rest = map(redact, lines)
    if len(found) > 1:
        first += f" (and {count(len(found) - 1, 'more problem')})"
    raise failure(f"{subject}: {first}" if subject else first, rest)


def raise_findings(filename: str, findings: Sequence[Finding]) -> None:
    causes = by_cause(findings)
    if not causes:
        return
    lines: list[str] = []
    for cause in causes:
        lines += describe(cause)
    raise failure(f"{filename}: {tally(causes)}", lines)
