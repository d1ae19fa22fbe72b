"""Merges the findings and skipped checks that several files have in common, and names those files."""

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
from .causes import Cause, by_cause
from .grid import by_release, label, without_by_products

_METADATA_FILES = ("PKG-INFO", "{dist_info}/METADATA")
_MOST_PATHS_IN_A_MESSAGE = 50
_MOST_NAMED = 4


class SharedFinding(NamedTuple):
    """A finding with its consequences, and a label such as "all 3 wheels" for the files that have it.

    `where` is empty if there is only one file, or if the finding is about the release as a whole.
    """

    cause: Cause
    where: str


@dataclass
class _Fault:
    """A fault that several files may have.

    Attributes:
        cause: The fault as the first of those files reports it.
        affected: The files that have the fault. A fault of the release as a whole has none.
        is_worded_alike: Whether the message is the same for all those files.
    """

    cause: Cause
    affected: list[Verdict] = field(default_factory=list)
    is_worded_alike: bool = True


def shared_findings(verdicts: Sequence[Verdict]) -> list[SharedFinding]:
    """Return each fault once, by severity. Within a severity, the order is: the release, the sdist, the wheels."""
    sdists_first = sorted(verdicts, key=lambda verdict: verdict.overview.kind != "sdist")
    faults = _faults(sdists_first)
    faults.sort(key=lambda fault: (SEVERITIES.index(fault.cause.severity), bool(fault.affected)))
    return [SharedFinding(fault.cause, _where(fault, verdicts)) for fault in faults]


def skip_lines(verdicts: Sequence[Verdict], left_out: Container[str | None] = (), most: int = 5) -> Iterator[str]:
    """Yield a line for each reason why checks were skipped, except for the reasons in `left_out`.

    A line names at most `most` checks.
    """
    by_reason: dict[str, list[tuple[Verdict, Outcome]]] = {}
    for verdict in verdicts:
        for outcome in verdict.outcomes:
            if outcome.not_checked and outcome.not_checked not in left_out:
                by_reason.setdefault(outcome.not_checked, []).append((verdict, outcome))
    for reason, skips in by_reason.items():
        names = dict.fromkeys(outcome.name for _, outcome in skips)
        checks = listing(names, most)
        # Verdicts are told apart by their ids, because a verdict may hold dictionaries and have no hash.
        affected_by_id = {}
        for verdict, outcome in skips:
            if not outcome.is_of_release:
                affected_by_id[id(verdict)] = verdict
        affected = list(affected_by_id.values())
        where = "" if _has_every_wheel(affected, verdicts) else _file_names(affected, verdicts)
        if where:
            checks += f" for {where}"
        yield printable(redact(f"{checks} ({reason})"))


def identity_in(finding: Finding, filename: str) -> str:
    """Return a key for removing duplicates when several wheels have the same finding.

    `filename` is the wheel or sdist that has this finding. The tags in that name, such as cp312, are left out of the
    key.
    """
    tag_parts = set()
    if filename.endswith(".whl"):
        for tag in filename.removesuffix(".whl").split("-")[-3:]:
            tag_parts.update(tag.split("."))
    longest_first = sorted(tag_parts - {"", "none", "any"}, key=len, reverse=True)
    return repr(_identity(finding, longest_first))


def _faults(verdicts: Sequence[Verdict]) -> list[_Fault]:
    """Merge the findings of all the wheels and sdists, so that a defect which several of them have appears once."""
    tag_parts = _tag_parts(verdicts)
    faults: dict[object, _Fault] = {}
    for verdict in verdicts:
        occurrences: Counter[object] = Counter()
        release_findings: set[Finding] = set()
        for outcome in verdict.outcomes:
            if outcome.is_of_release:
                release_findings.update(outcome.findings)
        for cause in by_cause(verdict.findings):
            identity = _identity(cause.finding, tag_parts)
            occurrences[identity] += 1  # Two equal findings in one file are not merged with each other.
            fault = faults.setdefault((identity, occurrences[identity]), _Fault(cause))
            fault.is_worded_alike &= cause.finding.message == fault.cause.finding.message
            fault.cause = _with_consequences_of(cause, fault.cause, tag_parts)
            fault.cause = _with_tag_subjects_of(cause, fault.cause, tag_parts)
            if cause.finding not in release_findings:
                fault.affected.append(verdict)
    return list(faults.values())


def _with_consequences_of(other: Cause, cause: Cause, tag_parts: Sequence[str]) -> Cause:
    """Return `cause` with the consequences that only `other`, the same finding in another wheel, has.

    For example, a missing module causes a failed import only in the one wheel that this machine can run.
    """
    known = {_identity(finding, tag_parts) for finding in cause.consequences}
    added = [finding for finding in other.consequences if _identity(finding, tag_parts) not in known]
    return cause._replace(consequences=(*cause.consequences, *added))


def _with_tag_subjects_of(other: Cause, cause: Cause, tag_parts: Sequence[str]) -> Cause:
    """Return `cause` with the tags that `other`, the same finding in another wheel, has among its subjects.

    The report suggests an `accept` entry for each subject. Without the other wheel's platform or Python, those entries
    would cover only the first wheel.
    """
    subjects = cause.finding.subjects
    added = []
    for subject in other.finding.subjects:
        if subject in tag_parts and subject not in subjects:
            added.append(subject)
    if not added:
        return cause
    return cause._replace(finding=replace(cause.finding, subjects=(*subjects, *added)))


def _tag_parts(verdicts: Sequence[Verdict]) -> list[str]:
    """Return the Python, ABI and platform tags of all the wheels, longest first.

    A message about the same defect names different tags in each wheel, so these are removed before messages are
    compared.
    """
    parts: set[str] = set()
    for verdict in verdicts:
        for tag in verdict.overview.tags:
            parts.update((tag.interpreter, tag.abi, tag.platform))
        # These are the platforms without their versions, such as manylinux_x86_64.
        parts.update(floors_of(verdict.overview.tags).keys())
    return sorted(parts - {"none", "any"}, key=len, reverse=True)


def _identity(finding: Finding, tag_parts: Sequence[str]) -> tuple[str, ...]:
    """Return a key that is the same for findings that report the same defect in different wheels or sdists."""
    varying_subjects = {*tag_parts, *_METADATA_FILES}
    subjects = [subject for subject in finding.subjects if subject not in varying_subjects]
    # One file can have several faults with the same subjects, so the kind or the message must be the same too.
    kind = clues_of(finding).kind or _message_without_names(finding, tag_parts)
    return (finding.rule, finding.severity, kind, *subjects)


def _message_without_names(finding: Finding, tag_parts: Sequence[str]) -> str:
    """Return the message without the paths and tags that differ from file to file."""
    message = finding.message
    paths = finding.paths[:_MOST_PATHS_IN_A_MESSAGE]
    base_names = [posixpath.basename(path) for path in paths]
    for name in (*paths, *base_names, *tag_parts):
        message = message.replace(name, "")
    return " ".join(message.split())


def _where(fault: _Fault, verdicts: Sequence[Verdict]) -> str:
    """Return a label such as "all 3 wheels" for the affected files, or "" if the message already starts with it."""
    where = _file_names(fault.affected, verdicts)
    if fault.cause.finding.message.startswith(f"{where} "):
        return ""
    if where and not fault.is_worded_alike:
        return f"{where}; shown for {_file_names(fault.affected[:1], verdicts)}"
    return where


def _file_names(affected: Sequence[Verdict], verdicts: Sequence[Verdict]) -> str:
    """Return a label for the `affected` files, such as "all 3 wheels" or "cp312-win_amd64".

    `verdicts` has all the files of the run. The label is empty if the run has only one file, or if none is affected.
    """
    is_the_only_file = len(affected) == 1 and list(affected) == without_by_products(verdicts)
    if is_the_only_file or not affected:
        return ""
    has_several_wheels = _count_wheels(verdicts) > 1
    if has_several_wheels and _has_every_wheel(affected, verdicts):
        sdists = [file.filename for file in affected if file.overview.kind == "sdist"]
        return printable(" and ".join([f"all {_count_wheels(affected)} wheels", *sdists]))
    # A tag is enough to name a wheel only if all the wheels are of one release.
    short = has_several_wheels and len(by_release(verdicts)) == 1
    labels = (label(file, short=short) for file in affected)
    return printable(listing(labels, _MOST_NAMED))


def _has_every_wheel(affected: Sequence[Verdict], verdicts: Sequence[Verdict]) -> bool:
    return _count_wheels(affected) == _count_wheels(verdicts) > 0


def _count_wheels(verdicts: Sequence[Verdict]) -> int:
    return sum(verdict.overview.kind == "wheel" for verdict in verdicts)
