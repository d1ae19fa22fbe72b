"""Running rules over evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from .. import _globs
from .._checks.rule import Evidence, Inconclusive, Need, Problem, Rule
from .._checks.rules import RULES
from .._errors import WheelcheckError, hide_expected
from .._finding import SEVERITIES, Finding
from .._text import listing, printable, redact
from .._wheel.archive import DamagedArchive
from .selection import Selection, expand

__tracebackhide__ = hide_expected

LACKING: dict[Need, str] = {
    "log": "there is no build log; give one with --log, --wheelcheck-log or WHEELCHECK_LOG",
    "source": "there is no source; give one with --source or the `source` setting",
    "previous": "there is no previous release; give one with --previous or the `previous` setting",
    "siblings": "there is no other wheel of this release",
}


class Verdict(NamedTuple):
    """What the rules say of one wheel. `skipped` maps each rule that could not run to the reason."""

    filename: str
    findings: tuple[Finding, ...]
    skipped: dict[str, str]
    ran: int


def judge(evidence: Evidence, selection: Selection, per_file_ignores: Mapping[str, Sequence[str]]) -> Verdict:
    """Run the selected rules. Raises when a rule selected by name cannot run, or when none can."""
    findings: list[Finding] = []
    skipped: dict[str, str] = {}
    damaged = False
    ignores = [(pattern, expand(names)) for pattern, names in per_file_ignores.items()]
    for rule in selection.rules:
        problems: list[Problem] = []
        try:
            _require(rule, evidence)
            problems.extend(rule.check(evidence))  # keeps what a rule found before it had to give up
        except Inconclusive as reason:
            skipped[rule.name] = str(reason)
        except DamagedArchive as error:
            skipped[rule.name], damaged = error.reason, True
        if problems:
            patterns = [pattern for pattern, names in ignores if rule.name in names]
            findings += _findings(rule, problems, _ignored(evidence, patterns))
    damaged = damaged or evidence.wheel.has_shown_damage
    ran = len(selection.rules) - len(skipped)
    if damaged and not any(finding.severity == "error" for finding in findings):
        # No selection may turn a wheel that could not be read into a pass.
        for rule in (RULES["zip-corrupt"], RULES["zip-unsupported"]):
            with suppress(DamagedArchive):
                findings += _findings(rule, list(rule.check(evidence)), lambda path: False)
    elif not damaged:
        for name, why in skipped.items():
            if name in selection.named or not ran:
                raise WheelcheckError(printable(f"{evidence.wheel.filename}: cannot run {name}: {why}"))
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return Verdict(evidence.wheel.filename, tuple(findings), skipped, ran)


def _require(rule: Rule, evidence: Evidence) -> None:
    for need in rule.needs:
        if need in LACKING:
            if getattr(evidence, need) is None:
                raise Inconclusive(evidence.why_absent.get(need, LACKING[need]))
        elif need == "archive":
            evidence.wheel.archive.members  # noqa: B018 - raises when the directory cannot be read
        elif not evidence.wheel.has(need):
            raise Inconclusive(f"the wheel has no {need}")


def _ignored(evidence: Evidence, patterns: list[str]) -> Callable[[str], bool]:
    try:
        return _globs.any_of(map(evidence.wheel.expand, patterns))
    except DamagedArchive:
        return lambda path: False


def _findings(rule: Rule, problems: list[Problem], ignored: Callable[[str], bool]) -> Iterator[Finding]:
    for problem in problems:
        paths = tuple(path for path in problem.paths if not ignored(path))
        if paths or not problem.paths:
            first = f"{problem.message}: {listing(paths)}" if problem.listed else problem.message
            message = "\n".join(printable(redact(line)) for line in (first, *problem.details))
            hint = printable(problem.hint or rule.fix)
            yield Finding(rule.name, problem.severity or rule.severity, message, paths, hint)
