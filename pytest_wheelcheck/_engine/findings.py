"""Turning the problems that a check yields into the findings that users see."""

from __future__ import annotations

import re

from packaging.version import Version

from .._analysis.compare.manifest import masked_path
from .._checks.rule import Problem
from .._finding import Finding, Severity
from .._secrets import Scrubber
from .._text import printable


class Owner:
    """The project and version of the file that is being judged."""

    def __init__(self, name: str, version: Version | None = None) -> None:
        self.name = name
        self.version = version
        # Making a scrubber reads the whole environment, so all the findings of one check share this one.
        self.redact = Scrubber()


def finding_of(problem: Problem, rule: str, severity: Severity, fix: str, owner: Owner) -> Finding:
    """Turn a problem into a finding. `severity` and `fix` apply unless the problem has its own severity or hint."""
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
    """Return the names by which `accept` can match a problem: its own subjects, its paths, or the project's name."""
    if problem.subjects:
        subjects = list(problem.subjects)
    elif problem.paths:
        subjects = [masked_path(path) for path in problem.paths]
    else:
        subjects = [owner.name]
    return tuple(dict.fromkeys(stable_subject(subject, owner) for subject in subjects))


def subject_of_path(path: str, owner: Owner) -> str:
    return stable_subject(masked_path(path), owner)


def stable_subject(subject: str, owner: Owner) -> str:
    """Return a subject in a form that stays the same between releases, and is safe to write to a settings file.

    For example, 'kite-1.0.egg-info' becomes 'kite-{version}.egg-info'.
    """
    if owner.version and f"-{owner.version}" in subject:
        name_pattern = "[-_.]+".join(re.escape(part) for part in owner.name.split("-"))
        version_pattern = re.escape(str(owner.version))
        subject = re.sub(rf"(?i)({name_pattern})-{version_pattern}(?!\.?\d)", r"\1-{version}", subject)
    return printable(owner.redact(subject)).strip() or owner.name
