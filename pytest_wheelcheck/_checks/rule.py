"""What a rule is, and what rules and matchers are given and yield."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from .._analysis.compare.release import Release
from .._analysis.compare.source import SourceTree
from .._analysis.running.results import ImportSurvey
from .._errors import WheelcheckError
from .._finding import Severity
from .._log.reading import Reading
from .._sources.installing.venv import Venv
from .._sources.origin import Origin
from .._text import listing
from .._wheel.wheelfile import WheelFile

# A rule is skipped when something that it needs is absent. The first three are parts of the wheel.
Need = Literal["archive", "METADATA", "RECORD", "log", "source", "previous", "siblings"]
Group = Literal["default", "pypi", "optional", "run"]


class Installs(Protocol):
    """A wheel in an environment, which is made on first use. Each method runs the wheel's code, or may."""

    def shared(self) -> Venv: ...

    def survey(self) -> ImportSurvey: ...


@dataclass(frozen=True)
class Evidence:
    """A wheel, and whatever else there is to hold it against."""

    wheel: WheelFile
    origin: Origin = field(default_factory=Origin)
    log: Reading | None = None
    source: SourceTree | None = None
    previous: WheelFile | None = None
    siblings: Release | None = None
    # For each of those four that is absent: why, and how to give it.
    why_absent: Mapping[Need, str] = field(default_factory=dict)
    installer: Installs | None = None

    @property
    def installation(self) -> Installs:
        if self.installer is None:
            raise WheelcheckError("this check would run the wheel's code, which was not asked for")
        return self.installer

    @property
    def installed(self) -> bool:
        return self.origin.installed


class Problem(NamedTuple):
    """One defect, as a rule or a matcher gives it. The hint and the severity default to those of the rule.

    With `listed`, the headline ends with the paths: those that are left once the user's ignores have been applied.
    `details` are further lines.
    """

    message: str
    paths: tuple[str, ...] = ()
    hint: str = ""
    severity: Severity | None = None
    listed: bool = False
    details: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        return f"{self.message}: {listing(self.paths)}" if self.listed else self.message


class Inconclusive(Exception):
    """Raised by a rule whose input is there but cannot answer it. The rule is then listed as skipped."""


Check = Callable[[Evidence], Iterable[Problem]]


class Rule(NamedTuple):
    """A check with its reference entry. Its family is the module that defines it."""

    name: str
    severity: Severity
    summary: str
    cause: str
    fix: str
    needs: tuple[Need, ...]
    group: Group
    check: Check

    @property
    def family(self) -> str:
        return self.check.__module__.rpartition(".")[2]


def rule(
    name: str,
    severity: Severity,
    *,
    summary: str,
    cause: str,
    fix: str,
    needs: tuple[Need, ...] = ("archive",),
    group: Group = "default",
) -> Callable[[Check], Rule]:
    """Make a rule of a check. `severity` is the gravest that it gives; `summary` says when it gives less."""
    return lambda check: Rule(name, severity, summary, cause, fix, needs, group, check)


def about(paths: Iterable[str], message: str, hint: str = "", severity: Severity | None = None) -> Iterator[Problem]:
    """One problem for all the paths that share a cause, worded 'message: a, b and 3 more'. Nothing for no paths."""
    if found := tuple(sorted(paths)):
        yield Problem(message, found, hint, severity, listed=True)
