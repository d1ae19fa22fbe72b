"""Turning the problems that a check yields into the findings that users see."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from packaging.version import Version

from .._analysis.compare.manifest import masked_path
from .._checks.rule import Problem
from .._finding import Finding, Severity
from .._secrets import Scrubber
from .._text import printable


@dataclass(frozen=True)
class Owner:
    """The project and version of the file that is being judged."""

    name: str
    version: Version | None = None
    # Making a scrubber reads the whole environment, so all the findings of one check share this one.
    redact: Scrubber = field(default_factory=Scrubber)


def finding_of(problem: Problem, rule: str, severity: Severity, fix: str, owner: Owner) -> Finding:
    """Make a finding of a problem. `severity` and `fix` are the rule's defaults."""
    lines = [printable(owner.redact(line)) for line in (problem.headline, *problem.details)]
    locations = problem.clues.locations
    file, line = locations[0] if locations else (None, None)
    return Finding(
        rule=rule,
        severity=problem.severity or severity,
        message="\n".join(lines),
        paths=problem.paths,
        hint=printable(problem.hint or fix),
        subjects=subjects_of(problem, owner),
        file=file,
        line=line,
        _clues=problem.clues,
    )


def subjects_of(problem: Problem, owner: Owner) -> tuple[str, ...]:
    """Return the subjects that the check named, or else the problem's paths, or else the project as a whole."""
    if problem.subjects:
        subjects = list(problem.subjects)
    elif problem.paths:
        subjects = [masked_path(path) for path in problem.paths]
    else:
        subjects = [owner.name]
    return tuple(dict.fromkeys(stable(subject, owner) for subject in subjects))


def subject_of_path(path: str, owner: Owner) -> str:
    return stable(masked_path(path), owner)


def stable(subject: str, owner: Owner) -> str:
    """Return a subject as a settings file can hold it, with a placeholder for the version in 'kite-1.0.egg-info'."""
    if owner.version and f"-{owner.version}" in subject:
        name = "[-_.]+".join(map(re.escape, owner.name.split("-")))
        subject = re.sub(rf"(?i)({name})-{re.escape(str(owner.version))}(?!\.?\d)", r"\1-{version}", subject)
    return printable(owner.redact(subject)).strip() or owner.name
