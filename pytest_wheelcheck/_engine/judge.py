"""Running checks over evidence, and making findings of their problems."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from .. import _globs
from .._checks import expectations
from .._checks.matchers import release
from .._checks.rule import Evidence, Inconclusive, Problem, Rule
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding, Severity
from .._settings import Settings
from .._text import printable, redact
from .._wheel.archive import DamagedArchive
from .._wheel.wheelfile import WheelFile
from .selection import Selection, expand, rules_named
from .subject import Subject
from .verdict import Outcome, Verdict

__tracebackhide__ = hide_expected

UNREADABLE = ("zip-corrupt", "zip-unsupported")


def run_rules(subject: Subject, selection: Selection, others: Sequence[Subject] = ()) -> Verdict:
    """Those of `others` that belong to the same release are the wheel's siblings.

    Raises when a rule that was selected by name cannot run, or when none can.
    """
    needs = {need for rule in selection.rules for need in rule.needs}
    return _judge(subject.evidence(needs, others), selection, subject.settings)


def errors_of(wheel: WheelFile, names: Iterable[str]) -> tuple[Finding, ...]:
    """The errors that these rules find, whatever the settings ignore."""
    return _judge(Evidence(wheel), Selection(rules_named(names)), Settings(fail_on="error")).failing


def run_rule(subject: Subject, rule: Rule) -> Outcome:
    """One of those that run the wheel's code."""
    problems: list[Problem] = []
    reason = None
    try:
        problems.extend(rule.check(subject.evidence_for_running()))
    except Inconclusive as error:
        reason = str(error)
    kept = _not_ignored(rule.name, problems, subject.wheel, subject.settings)
    return Outcome(rule.name, _findings(rule.name, rule.severity, rule.fix, kept), reason)


def run_expectation(subject: Subject, name: str) -> Outcome:
    evidence = subject.evidence_for_running() if name == expectations.IMPORTS else subject.evidence()
    problems = expectations.check(name, evidence, subject.settings)
    return _outcome_of_expectation(name, list(problems), subject)


def run_covers(subjects: Sequence[Subject]) -> Outcome:
    problems = release.covers([subject.wheel for subject in subjects], subjects[0].settings.covers)
    return _outcome_of_expectation(expectations.COVERS, list(problems), subjects[0])


def _outcome_of_expectation(name: str, problems: list[Problem], subject: Subject) -> Outcome:
    fix = f"mend the wheel, or `{expectations.setting_of(name)}` in [tool.wheelcheck]"
    kept = _not_ignored(name, problems, subject.wheel, subject.settings)
    return Outcome(name, _findings(name, "error", fix, kept))


def _judge(evidence: Evidence, selection: Selection, settings: Settings) -> Verdict:
    wheel = evidence.wheel
    outcomes: dict[str, Outcome] = {}
    is_damaged = False
    for rule in selection.rules:
        problems: list[Problem] = []
        reason = None
        try:
            _require_inputs(rule, evidence)
            problems.extend(rule.check(evidence))  # keeps what a rule found before it had to give up
        except Inconclusive as error:
            reason = str(error)
        except DamagedArchive as error:
            reason, is_damaged = error.reason, True
        kept = _not_ignored(rule.name, problems, wheel, settings)
        outcomes[rule.name] = Outcome(rule.name, _findings(rule.name, rule.severity, rule.fix, kept), reason)
    verdict = Verdict(wheel.filename, tuple(outcomes.values()), settings.fail_on)
    if not (is_damaged or wheel.has_shown_damage):
        for name, reason in verdict.skipped.items():
            if name in selection.named or not (verdict.ran or selection.running):
                raise WheelcheckError(printable(f"{wheel.filename}: cannot run {name}: {reason}"))
    elif not verdict.has_errors:
        # No selection may turn a wheel that could not be read into a pass.
        for rule in rules_named(UNREADABLE):
            with suppress(DamagedArchive):
                outcomes[rule.name] = Outcome(rule.name, _findings(rule.name, "error", rule.fix, rule.check(evidence)))
    return verdict._replace(outcomes=tuple(outcomes.values()))


def _require_inputs(rule: Rule, evidence: Evidence) -> None:
    for need in rule.needs:
        if need == "archive":
            evidence.wheel.archive.members  # noqa: B018 - raises when the directory cannot be read
        elif need in ("METADATA", "RECORD"):
            if not evidence.wheel.has(need):
                raise Inconclusive(f"the wheel has no {need}")
        elif getattr(evidence, need) is None:
            raise Inconclusive(evidence.why_absent[need])


def _not_ignored(name: str, problems: list[Problem], wheel: WheelFile, settings: Settings) -> list[Problem]:
    """The problems without the paths that per-file-ignores covers. One that is left with no path goes too."""
    if not problems:
        return []
    patterns = [pattern for pattern, names in settings.per_file_ignores.items() if name in expand(names)]
    try:
        is_ignored = _globs.any_of(map(wheel.expand, patterns))
    except DamagedArchive:
        return problems
    kept = []
    for problem in problems:
        paths = tuple(path for path in problem.paths if not is_ignored(path))
        if paths or not problem.paths:
            kept.append(problem._replace(paths=paths))
    return kept


def _findings(name: str, severity: Severity, fix: str, problems: Iterable[Problem]) -> tuple[Finding, ...]:
    return tuple(
        Finding(
            name,
            problem.severity or severity,
            "\n".join(printable(redact(line)) for line in (problem.headline, *problem.details)),
            problem.paths,
            printable(problem.hint or fix),
        )
        for problem in problems
    )
