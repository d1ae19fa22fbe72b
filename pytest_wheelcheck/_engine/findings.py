"""Turning the problems that a check yields into the findings that users see."""

from __future__ import annotations

from .._analysis.compare.manifest import masked_path
from .._checks.rule import Problem
from .._finding import Finding, Severity
from .._text import printable, redact


def finding_of(problem: Problem, rule: str, severity: Severity, fix: str, project: str) -> Finding:
    """Make a finding of a problem. `severity` and `fix` are the rule's defaults; `project` is the project's name."""
    lines = [printable(redact(line)) for line in (problem.headline, *problem.details)]
    locations = problem.clues.locations
    file, line = locations[0] if locations else (None, None)
    return Finding(
        rule=rule,
        severity=problem.severity or severity,
        message="\n".join(lines),
        paths=problem.paths,
        hint=printable(problem.hint or fix),
        subjects=subjects_of(problem, project),
        file=file,
        line=line,
        _clues=problem.clues,
    )


def subjects_of(problem: Problem, project: str) -> tuple[str, ...]:
    """Return the subjects that the check named, or else the problem's paths, or else the project as a whole."""
    subjects = problem.subjects or [masked_path(path) for path in problem.paths] or [project]
    return tuple(dict.fromkeys(redact(subject) for subject in subjects))
