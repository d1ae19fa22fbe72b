"""The results of a run. Every requested check gets an outcome: it passed, it has findings, or it was skipped."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from packaging.tags import Tag
from packaging.version import Version

from .._analysis.binaries.footprint import Footprint
from .._analysis.compare.floors import Floor
from .._edits.wanted_change import WantedChange
from .._finding import SEVERITIES, Finding, Severity, fails

if TYPE_CHECKING:
    from .._analysis.compare.changes import Changes


class Excused(NamedTuple):
    """A record of something that a setting suppressed.

    For `accept` and `per-file-ignores`, `entry` is the entry that matched, and `subject` is the path or name that it
    matched. `ignore` turns off a whole rule, so its records have no subject.
    """

    setting: Literal["accept", "per-file-ignores", "ignore"]
    entry: str
    rule: str
    subject: str = ""


def ignored_rules(names: Iterable[str]) -> list[Excused]:
    return [Excused("ignore", name, name) for name in names]


class Outcome(NamedTuple):
    """The result of one rule or expectation. It passed if it has neither findings nor a `not_checked` reason.

    An outcome has both if the check found something and then had to give up. A `remark` says how much was
    checked, such as the number of modules that were imported.
    """

    name: str
    findings: tuple[Finding, ...] = ()
    not_checked: str | None = None
    remark: str = ""
    # The check looks at all the files of a project together. Its outcome is stored in the verdict of one of them.
    is_of_release: bool = False
    met_damage: bool = False  # The check stopped at a damaged part of the archive.
    # These are the findings that an edit of the build configuration may fix, each with the change that it needs.
    wanted_changes: tuple[tuple[Finding, WantedChange], ...] = ()
    excused: tuple[Excused, ...] = ()


class PreviousWheel(NamedTuple):
    """A wheel's counterpart in the previous release, and what has changed."""

    name: str
    version: Version | None
    size: int
    changes: Changes
    tags: frozenset[Tag] = frozenset()
    footprint: Footprint | None = None
    # These are the minimum system versions that the previous release supported, and the new release does not.
    lost_floors: tuple[Floor, ...] = ()


class Overview(NamedTuple):
    """What a report says of a file besides its findings."""

    kind: Literal["wheel", "sdist"] = "wheel"
    name: str = ""
    version: Version | None = None
    size: int = 0
    tags: frozenset[Tag] = frozenset()
    is_from_sdist: bool = False
    previous: PreviousWheel | None = None
    is_by_product: bool = False  # The file is an sdist that was built only as a step towards a wheel.
    footprint: Footprint | None = None  # This is None if the binaries were not read.


class Verdict(NamedTuple):
    """The outcomes for one wheel or sdist."""

    filename: str
    outcomes: tuple[Outcome, ...]
    fail_on: Severity
    overview: Overview = Overview()
    ignored: tuple[str, ...] = ()  # The `ignore` setting turned these checks off.

    @property
    def excused(self) -> list[Excused]:
        excused: list[Excused] = []
        for outcome in self.outcomes:
            excused += outcome.excused
        return excused + ignored_rules(self.ignored)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """All the findings, with the highest severity first."""
        findings: list[Finding] = []
        for outcome in self.outcomes:
            findings += outcome.findings
        return tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))

    @property
    def failing(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if fails(finding, self.fail_on))

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    @property
    def skipped(self) -> dict[str, str]:
        """The reason for each check that could not be made, by the check's name."""
        return {outcome.name: outcome.not_checked for outcome in self.outcomes if outcome.not_checked}

    @property
    def remarks(self) -> list[str]:
        return [outcome.remark for outcome in self.outcomes if outcome.remark]

    @property
    def ran(self) -> int:
        """The number of checks that were not skipped."""
        return len(self.outcomes) - len(self.skipped)


def all_findings(verdicts: Iterable[Verdict]) -> list[Finding]:
    findings: list[Finding] = []
    for verdict in verdicts:
        findings += verdict.findings
    return findings
