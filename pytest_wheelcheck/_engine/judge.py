"""Running checks over evidence, and making findings of their problems."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from .._analysis.code.program import program_of
from .._checks import expectations
from .._checks.hints import with_change_advice
from .._checks.matchers import release
from .._checks.metadata_hints import fitted
from .._checks.rule import (
    Evidence,
    Inconclusive,
    Problem,
    ReleaseEvidence,
    Rule,
    RuleInput,
    SdistEvidence,
    SettingsEvidence,
)
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding, Severity
from .._mending.wanted_change import WantedChange
from .._settings import Settings
from .._sources.origin import Origin
from .._text import printable
from .._wheel.archive import DamagedArchive
from .._wheel.wheelfile import WheelFile
from .excusing import apply_exceptions
from .findings import Owner, finding_of
from .identity import is_readable
from .passes import Passes
from .selection import Selection, rules_named
from .verdict import Outcome, Verdict
from .wheel_under_test import WheelUnderTest

__tracebackhide__ = hide_expected

UNREADABLE = ("zip-corrupt", "zip-unsupported")

AnyEvidence = Evidence | SdistEvidence | ReleaseEvidence | SettingsEvidence


def run_rules(subject: WheelUnderTest, selection: Selection, others: Sequence[WheelUnderTest] = ()) -> Verdict:
    """Run the selected rules on a wheel. Wheels in `others` that belong to the same release are its siblings.

    Raises if a rule that was selected by name cannot run, or if no rule can.
    """
    not_uploaded = _upload_rules_to_skip(subject, selection)
    rules = tuple(rule for rule in selection.rules if rule not in not_uploaded)
    evidence = subject.evidence(_inputs_of(selection.rules), others)
    passes = Passes(evidence)
    verdict = _judge(evidence, selection._replace(rules=tuple(map(passes.cached, rules))), subject.settings)
    wheel = evidence.wheel
    if is_readable(wheel) and not (wheel.has_shown_damage or program_of(wheel).ran_out_of_resources):
        passes.save()
    skips = (Outcome(rule.name, not_checked="this wheel is built only to check the sdist") for rule in not_uploaded)
    return verdict._replace(outcomes=(*verdict.outcomes, *skips), ignored=selection.ignored)


def _upload_rules_to_skip(subject: WheelUnderTest, selection: Selection) -> list[Rule]:
    """A wheel that we build from a given sdist is never uploaded. Its metadata is, so the rules on that still run."""
    if not subject.is_from_sdist:
        return []
    upload_rules = [rule for rule in selection.rules if rule.group == "pypi"]
    return [rule for rule in upload_rules if "METADATA" not in rule.needs and rule.name not in selection.named]


def _inputs_of(rules: Iterable[Rule]) -> set[RuleInput]:
    inputs: set[RuleInput] = set()
    for rule in rules:
        inputs.update(rule.needs, rule.may_use)
    return inputs


def outcomes_for(subject: WheelUnderTest, rules: Sequence[Rule]) -> list[Outcome]:
    """Run some rules on one of the run's wheels. A rule that lacks its input is skipped."""
    evidence = subject.evidence(_inputs_of(rules), subject.peers())
    return [outcome_of(rule, evidence, subject.settings, subject.wheel.expand) for rule in rules]


def errors_of(wheel: WheelFile, names: Iterable[str]) -> tuple[Finding, ...]:
    """Return the errors that the named rules find, regardless of the settings."""
    return _judge(Evidence(wheel), Selection(rules_named(names)), Settings(fail_on="error")).failing


def run_rule(subject: WheelUnderTest, rule: Rule) -> Outcome:
    """Run one of the rules that install the wheel and run its code."""
    return outcome_of(rule, subject.evidence_for_running(), subject.settings, subject.wheel.expand)


def outcome_of(
    rule: Rule, evidence: AnyEvidence, settings: Settings, in_archive: Callable[[str], str] = str
) -> Outcome:
    """Run a rule, and apply the exceptions in the settings. `in_archive` fills in the placeholders of a glob."""
    problems: list[Problem] = []
    reason, met_damage = None, False
    try:
        _require_inputs(rule, evidence)
        # If the rule raises halfway, `extend` keeps the problems that it has yielded so far.
        problems.extend(rule.check(_given_to(rule, evidence)))
    except Inconclusive as error:
        reason = str(error)
    except DamagedArchive as error:
        reason, met_damage = error.reason, True
    if not problems:
        return Outcome(rule.name, (), reason, is_of_release=rule.subject == "release", met_damage=met_damage)
    problems, excused = apply_exceptions(rule.name, problems, settings, _owner_of(evidence), in_archive)
    if isinstance(evidence, Evidence | SdistEvidence):
        problems = [with_change_advice(problem, evidence) for problem in problems]
    findings = _findings(rule.name, rule.severity, rule.fix, problems, evidence)
    outcome = Outcome(rule.name, findings, reason, is_of_release=rule.subject == "release", met_damage=met_damage)
    return outcome._replace(wanted_changes=_wanted_changes(findings, problems), excused=excused)


def require_named(filename: str, outcomes: Iterable[Outcome], selection: Selection) -> None:
    """Raise if a rule that was selected by its own name was skipped."""
    for outcome in outcomes:
        if outcome.not_checked and outcome.name in selection.named:
            raise WheelcheckError(printable(f"{filename}: cannot run {outcome.name}: {outcome.not_checked}"))


def run_expectation(subject: WheelUnderTest, name: str) -> Outcome:
    evidence = subject.evidence_for_running() if name == expectations.IMPORTS else subject.evidence()
    problems = expectations.check(name, evidence, subject.settings)
    return _outcome_of_expectation(name, list(problems), subject)


def run_covers(subjects: Sequence[WheelUnderTest]) -> Outcome:
    problems = release.covers([subject.wheel for subject in subjects], subjects[0].settings.covers)
    return _outcome_of_expectation(expectations.COVERS, list(problems), subjects[0])._replace(is_of_release=True)


def _outcome_of_expectation(name: str, problems: list[Problem], subject: WheelUnderTest) -> Outcome:
    fix = f"fix the wheel, or change `{expectations.setting_of(name)}` in [tool.wheelcheck]"
    evidence = subject.evidence()
    kept, excused = apply_exceptions(name, problems, subject.settings, _owner_of(evidence), subject.wheel.expand)
    findings = _findings(name, "error", fix, kept, evidence)
    return Outcome(name, findings, wanted_changes=_wanted_changes(findings, kept), excused=excused)


def _wanted_changes(
    findings: Iterable[Finding], problems: Iterable[Problem]
) -> tuple[tuple[Finding, WantedChange], ...]:
    return tuple(
        (finding, problem.wanted_change)
        for finding, problem in zip(findings, problems, strict=True)
        if problem.wanted_change
    )


def _judge(evidence: Evidence, selection: Selection, settings: Settings) -> Verdict:
    wheel = evidence.wheel
    outcomes = {rule.name: outcome_of(rule, evidence, settings, wheel.expand) for rule in selection.rules}
    verdict = Verdict(wheel.filename, tuple(outcomes.values()), settings.fail_on)
    if not (wheel.has_shown_damage or any(outcome.met_damage for outcome in verdict.outcomes)):
        # If nothing at all was checked, any skip is an error, as it is for a rule that was selected by name.
        named = selection.named if verdict.ran or selection.running else frozenset(outcomes)
        require_named(wheel.filename, verdict.outcomes, selection._replace(named=named))
    elif not verdict.has_errors:
        # An unreadable wheel must fail, even if the rules that report damage are not selected.
        for rule in rules_named(UNREADABLE):
            with suppress(DamagedArchive):
                findings = _findings(rule.name, "error", rule.fix, rule.check(evidence), evidence)
                outcomes[rule.name] = Outcome(rule.name, findings)
    return verdict._replace(outcomes=tuple(outcomes.values()))


def _given_to(rule: Rule, evidence: AnyEvidence) -> AnyEvidence:
    if isinstance(evidence, Evidence) and rule.reads_wheel_alone:
        return Evidence(evidence.wheel, Origin(installed=evidence.installed))
    return evidence


def _require_inputs(rule: Rule, evidence: AnyEvidence) -> None:
    for need in rule.needs:
        if need == "archive":
            _require_readable(evidence)
        elif need in ("METADATA", "RECORD"):
            if isinstance(evidence, Evidence) and not evidence.wheel.has(need):
                raise Inconclusive(f"the wheel has no {need}")
        elif not isinstance(evidence, SettingsEvidence) and getattr(evidence, need) is None:
            raise Inconclusive(evidence.why_absent[need])


def _require_readable(evidence: AnyEvidence) -> None:
    """Raise DamagedArchive if the archive's members cannot be listed."""
    if isinstance(evidence, Evidence):
        len(evidence.wheel.archive.members)
    elif isinstance(evidence, SdistEvidence):
        len(evidence.sdist.members)


def _findings(
    name: str, severity: Severity, fix: str, problems: Iterable[Problem], evidence: AnyEvidence
) -> tuple[Finding, ...]:
    backend = evidence.backend if isinstance(evidence, Evidence) else None
    owner = _owner_of(evidence)
    findings = (finding_of(problem, name, severity, fix, owner) for problem in problems)
    return tuple(replace(finding, hint=fitted(finding.hint, backend)) for finding in findings)


def _owner_of(evidence: AnyEvidence) -> Owner:
    if isinstance(evidence, SettingsEvidence):
        return Owner("the settings")
    if isinstance(evidence, SdistEvidence):
        return Owner(evidence.sdist.name, evidence.sdist.version)
    wheel = evidence.wheel if isinstance(evidence, Evidence) else evidence.wheels[0]
    try:
        return Owner(wheel.name, wheel.version)
    except DamagedArchive:
        return Owner(wheel.filename)
