"""Raises problems and findings as the AssertionError of a matcher or a test."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._backends import Backend
from .._checks.metadata_hints import adapt_hint
from .._checks.rule import Problem
from .._errors import hide_expected
from .._finding import Finding
from .._text import count, failure, redact
from .causes import by_cause
from .digest import tally
from .text import describe

__tracebackhide__ = hide_expected

_MOST_PROBLEMS = 25


def raise_problems(subject: str, problems: Iterable[Problem], backend: Backend | None = None) -> None:
    """Raise an AssertionError that lists the problems, if there are any.

    The first problem is the error's first line, since pytest's summary shows only that line.
    """
    all_problems = list(problems)
    if not all_problems:
        return
    shown = all_problems[:_MOST_PROBLEMS]
    indent = "  " if len(all_problems) > 1 else ""
    lines = []
    for index, problem in enumerate(shown):
        lines.append(problem.headline)
        lines += [indent + line for line in problem.details]
        # Consecutive problems with the same hint show it once, after the last of them.
        is_hint_repeated = index + 1 < len(shown) and shown[index + 1].hint == problem.hint
        if problem.hint and not is_hint_repeated:
            lines.append(f"{indent}fix: {adapt_hint(problem.hint, backend)}")
    if len(all_problems) > len(shown):
        lines.append(f"... and {len(all_problems) - len(shown):,} more")
    first, *rest = [redact(line) for line in lines]
    if len(all_problems) > 1:
        first += f" (and {count(len(all_problems) - 1, 'more problem')})"
    raise failure(f"{subject}: {first}" if subject else first, rest)


def raise_findings(filename: str, findings: Sequence[Finding]) -> None:
    causes = by_cause(findings)
    if not causes:
        return
    lines: list[str] = []
    for cause in causes:
        lines += describe(cause)
    raise failure(f"{filename}: {tally(causes)}", lines)
