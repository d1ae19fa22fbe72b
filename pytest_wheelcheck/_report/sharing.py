"""Saying once what several files have in common, and naming those files."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .._analysis.compare.floors import floors_of
from .._engine.verdict import Outcome, Verdict
from .._finding import SEVERITIES, Finding, clues_of
from .._text import listing, printable, redact
from .grid import by_release, label, without_by_products
from .repeats import Cause, by_cause

_METADATA_FILES = ("PKG-INFO", "{dist_info}/METADATA")
_MOST_PATHS_IN_A_MESSAGE = 50
_MOST_NAMED = 4


class SharedFinding(NamedTuple):
    """`where` names the files that have it. It is empty if there is only one file, or the finding is about them all."""

    cause: Cause
    where: str


@dataclass
class _Fault:
    """A fault that several files may have. `cause` is from the first. A fault of the release has no `holders`."""

    cause: Cause
    holders: list[Verdict] = field(default_factory=list)
    is_worded_alike: bool = True


def shared_findings(verdicts: Sequence[Verdict]) -> list[SharedFinding]:
    """Return each fault once, by severity. Within a severity, the order is: the release, the sdist, the wheels."""
    sdists_first = sorted(verdicts, key=lambda verdict: verdict.overview.kind != "sdist")
    faults = _faults(sdists_first)
    faults.sort(key=lambda fault: (SEVERITIES.index(fault.cause.severity), bool(fault.holders)))
    return [SharedFinding(fault.cause, _whose(fault, verdicts)) for fault in faults]


def skip_lines(verdicts: Sequence[Verdict], left_out: Container[str | None] = (), most: int = 5) -> Iterator[str]:
    """Yield a line for each reason to skip checks, except those `left_out`. It names the first `most` checks."""
    by_reason: dict[str, list[tuple[Verdict, Outcome]]] = {}
    for verdict in verdicts:
        for outcome in verdict.outcomes:
            if outcome.not_checked and outcome.not_checked not in left_out:
                by_reason.setdefault(outcome.not_checked, []).append((verdict, outcome))
    for reason, alike in by_reason.items():
        checks = listing(dict.fromkeys(outcome.name for _, outcome in alike), most)
        holders = list({id(verdict): verdict for verdict, outcome in alike if not outcome.is_of_release}.values())
        if not _has_every_wheel(holders, verdicts) and (where := _names(holders, verdicts)):
            checks += f" for {where}"
        yield printable(redact(f"{checks} ({reason})"))


def identity_in(finding: Finding, filename: str) -> str:
    """Return a text that is equal for the findings of one fault in different files, given the name of this file."""
    tags = filename.removesuffix(".whl").split("-")[-3:] if filename.endswith(".whl") else []
    parts = set(".".join(tags).split(".")) - {"", "none", "any"}
    return repr(_identity(finding, sorted(parts, key=len, reverse=True)))


def _faults(verdicts: Sequence[Verdict]) -> list[_Fault]:
    tag_parts = _tag_parts(verdicts)
    faults: dict[object, _Fault] = {}
    for verdict in verdicts:
        seen: Counter[object] = Counter()
        of_release: set[Finding] = set()
        for outcome in verdict.outcomes:
            if outcome.is_of_release:
                of_release.update(outcome.findings)
        for cause in by_cause(verdict.findings):
            identity = _identity(cause.finding, tag_parts)
            seen[identity] += 1  # Two equal findings in one file are not merged with each other.
            fault = faults.setdefault((identity, seen[identity]), _Fault(cause))
            fault.is_worded_alike &= cause.finding.message == fault.cause.finding.message
            fault.cause = _with_repeats_of(cause, fault.cause, tag_parts)
            fault.cause = _with_tag_subjects_of(cause, fault.cause, tag_parts)
            if cause.finding not in of_release:
                fault.holders.append(verdict)
    return list(faults.values())


def _with_repeats_of(other: Cause, cause: Cause, tag_parts: Sequence[str]) -> Cause:
    """Add the findings that follow from this cause in the other wheel only.

    An example is a failed import, in the one wheel that this machine can run.
    """
    known = {_identity(each, tag_parts) for each in cause.repeats}
    new = (each for each in other.repeats if _identity(each, tag_parts) not in known)
    return cause._replace(repeats=(*cause.repeats, *new))


def _with_tag_subjects_of(other: Cause, cause: Cause, tag_parts: Sequence[str]) -> Cause:
    """Add the other wheel's platform or Python to the subjects, so that the entries for `accept` cover every wheel."""
    subjects = cause.finding.subjects
    new = [each for each in other.finding.subjects if each in tag_parts and each not in subjects]
    if not new:
        return cause
    return cause._replace(finding=replace(cause.finding, subjects=(*subjects, *new)))


def _tag_parts(verdicts: Sequence[Verdict]) -> list[str]:
    """Return the words of the files' tags, longest first. They differ from file to file in one fault's message."""
    parts: set[str] = set()
    for verdict in verdicts:
        for tag in verdict.overview.tags:
            parts.update((tag.interpreter, tag.abi, tag.platform))
        parts.update(floors_of(verdict.overview.tags).keys())  # a platform without its floor: manylinux_x86_64
    return sorted(parts - {"none", "any"}, key=len, reverse=True)


def _identity(finding: Finding, tag_parts: Sequence[str]) -> tuple[str, ...]:
    """Return a value that is equal for the findings of one fault in different files."""
    subjects = [each for each in finding.subjects if each not in tag_parts and each not in _METADATA_FILES]
    # One file can have several faults with the same subjects, so the kind or the message must be the same too.
    kind = clues_of(finding).kind or _without_own_names(finding, tag_parts)
    return (finding.rule, finding.severity, kind, *subjects)


def _without_own_names(finding: Finding, tag_parts: Sequence[str]) -> str:
    """Return the message without the paths and tags that differ from file to file."""
    message = finding.message
    paths = finding.paths[:_MOST_PATHS_IN_A_MESSAGE]
    for name in (*paths, *map(posixpath.basename, paths), *tag_parts):
        message = message.replace(name, "")
    return " ".join(message.split())


def _whose(fault: _Fault, verdicts: Sequence[Verdict]) -> str:
    where = _names(fault.holders, verdicts)
    if fault.cause.finding.message.startswith(f"{where} "):
        return ""
    if where and not fault.is_worded_alike:
        return f"{where}; shown for {_names(fault.holders[:1], verdicts)}"
    return where


def _names(holders: Sequence[Verdict], verdicts: Sequence[Verdict]) -> str:
    is_the_only_file = len(holders) == 1 and list(holders) == without_by_products(verdicts)
    if is_the_only_file or not holders:
        return ""
    are_several = _count_wheels(verdicts) > 1
    if not (are_several and _has_every_wheel(holders, verdicts)):
        # A tag names a wheel only among others of its release.
        short = are_several and len(by_release(verdicts)) == 1
        return printable(listing((label(each, short=short) for each in holders), _MOST_NAMED))
    sdists = [each.filename for each in holders if each.overview.kind == "sdist"]
    return printable(" and ".join([f"all {len(holders) - len(sdists)} wheels", *sdists]))


def _has_every_wheel(holders: Sequence[Verdict], verdicts: Sequence[Verdict]) -> bool:
    return _count_wheels(holders) == _count_wheels(verdicts) > 0


def _count_wheels(verdicts: Sequence[Verdict]) -> int:
    return sum(each.overview.kind == "wheel" for each in verdicts)
