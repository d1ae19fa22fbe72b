"""Running checks on the evidence, and turning their problems into findings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from .._analysis.code.program import program_of
from .._checks import expectations
from .._checks.metadata_hints import adapt_hint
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
from .._edits.wanted_change import WantedChange
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding, Severity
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

# These rules report an archive that cannot be read.
UNREADABLE = ("zip-corrupt", "zip-unsupported")

AnyEvidence = Evidence | SdistEvidence | ReleaseEvidence | SettingsEvidence


def run_rules(under_test: WheelUnderTest, selection: Selection, others: Sequence[WheelUnderTest] = ()) -> Verdict:
    """Run the selected rules on a wheel. Wheels in `others` that belong to the same release are its siblings.

    Raises if a rule that was selected by name cannot run, or if no rule can.
    """
    not_uploaded = _upload_rules_to_skip(under_test, selection)

    evidence = under_test.evidence(_inputs_of(selection.rules), others)
    passes = Passes(evidence)
    rules = tuple(passes.cached(rule) for rule in selection.rules if rule not in not_uploaded)
    verdict = _judge(evidence, selection._replace(rules=rules), under_test.settings)
    wheel = evidence.wheel
    if is_readable(wheel) and not (wheel.has_shown_damage or program_of(wheel).ran_out_of_resources):
        passes.save()
    skips = skipped_outcomes(not_uploaded, "this wheel is built only to check the sdist")
    return verdict._replace(outcomes=(*verdict.outcomes, *skips), ignored=selection.ignored)


def _upload_rules_to_skip(under_test: WheelUnderTest, selection: Selection) -> list[Rule]:
    """Return the rules of the pypi profile to skip for a wheel that was built only to check a given sdist.

    Nobody uploads such a wheel, so rules on the wheel file do not apply. Rules on METADATA still run, because the sdist
    has the same metadata. So does a rule that the user selected by name.
    """
    if not under_test.is_from_sdist:
        return []
    skipped = []
    for rule in selection.rules:
        is_about_the_file = rule.group == "pypi" and "METADATA" not in rule.needs
        if is_about_the_file and rule.name not in selection.named:
            skipped.append(rule)
    return skipped


def _inputs_of(rules: Iterable[Rule]) -> set[RuleInput]:
    inputs: set[RuleInput] = set()
    for rule in rules:
        inputs.update(rule.needs, rule.may_use)
    return inputs


def outcomes_for(under_test: WheelUnderTest, rules: Sequence[Rule]) -> list[Outcome]:
    """Run some rules on one of the run's wheels. A rule that lacks its input is skipped."""
    evidence = under_test.evidence(_inputs_of(rules), under_test.peers())
    return [outcome_of(rule, evidence, under_test.settings, under_test.wheel.expand) for rule in rules]


def skipped_outcomes(rules: Iterable[Rule], reason: str) -> list[Outcome]:
    return [Outcome(rule.name, not_checked=reason) for rule in rules]


def errors_of(wheel: WheelFile, names: Iterable[str]) -> tuple[Finding, ...]:
    """Return the errors that the named rules find, regardless of the settings."""
    return _judge(Evidence(wheel), Selection(rules_named(names)), Settings(fail_on="error")).failing


def run_rule(under_test: WheelUnderTest, rule: Rule) -> Outcome:
    """Run one of the rules that install the wheel and run its code."""
    return outcome_of(rule, under_test.evidence_for_running(), under_test.settings, under_test.wheel.expand)


def outcome_of(
    rule: Rule, evidence: AnyEvidence, settings: Settings, in_archive: Callable[[str], str] = str
) -> Outcome:
    """Run a rule, and remove the problems that `accept` or `per-file-ignores` matches.

    `in_archive` expands the placeholders in a glob of `per-file-ignores`, such as {dist_info}.
    """
    problems: list[Problem] = []
    reason, met_damage = None, False
    try:
        _require_inputs(rule, evidence)
        # If the rule raises halfway, `extend` keeps the problems that it has yielded so far.
        problems.extend(rule.check(_evidence_for_rule(rule, evidence)))
    except Inconclusive as error:
        reason = str(error)
    except DamagedArchive as error:
        reason, met_damage = error.reason, True
    if not problems:
        return Outcome(rule.name, (), reason, is_of_release=rule.subject == "release", met_damage=met_damage)
    problems, excused = apply_exceptions(rule.name, problems, settings, _owner_of(evidence), in_archive)
    if isinstance(evidence, Evidence | SdistEvidence) and any(problem.wanted_change for problem in problems):
        from .._checks.hints import with_change_advice

        problems = [with_change_advice(problem, evidence) for problem in problems]
    findings = _findings(rule.name, rule.severity, rule.fix, problems, evidence)
    outcome = Outcome(rule.name, findings, reason, is_of_release=rule.subject == "release", met_damage=met_damage)
    return outcome._replace(wanted_changes=_wanted_changes(findings, problems), excused=excused)


def require_named(filename: str, outcomes: Iterable[Outcome], selection: Selection) -> None:
    """Raise if a rule that was selected by its own name was skipped."""
    for outcome in outcomes:
        if outcome.not_checked and outcome.name in selection.named:
            raise WheelcheckError(printable(f"{filename}: cannot run {outcome.name}: {outcome.not_checked}"))


def run_expectation(under_test: WheelUnderTest, name: str) -> Outcome:
    evidence = under_test.evidence_for_running() if name == expectations.IMPORTS else under_test.evidence()
    problems = expectations.check(name, evidence, under_test.settings)
    return _outcome_of_expectation(name, list(problems), under_test)


def run_covers(wheels_under_test: Sequence[WheelUnderTest]) -> Outcome:
    """Check the `covers` setting against all the wheels together."""
    from .._checks.matchers import release

    first = wheels_under_test[0]
    wheels = [under_test.wheel for under_test in wheels_under_test]
    problems = list(release.covers(wheels, first.settings.covers))
    return _outcome_of_expectation(expectations.COVERS, problems, first)._replace(is_of_release=True)


def _outcome_of_expectation(name: str, problems: list[Problem], under_test: WheelUnderTest) -> Outcome:
    fix = f"fix the wheel, or change `{expectations.setting_of(name)}` in [tool.wheelcheck]"
    evidence = under_test.evidence()
    kept, excused = apply_exceptions(name, problems, under_test.settings, _owner_of(evidence), under_test.wheel.expand)
    findings = _findings(name, "error", fix, kept, evidence)
    return Outcome(name, findings, wanted_changes=_wanted_changes(findings, kept), excused=excused)


def _wanted_changes(
    findings: Iterable[Finding], problems: Iterable[Problem]
) -> tuple[tuple[Finding, WantedChange], ...]:
    """Pair each finding with the change that its problem asks for, if there is one."""
    pairs = []
    for finding, problem in zip(findings, problems, strict=True):
        if problem.wanted_change:
            pairs.append((finding, problem.wanted_change))
    return tuple(pairs)


def _judge(evidence: Evidence, selection: Selection, settings: Settings) -> Verdict:
    """Run the selected rules on one wheel, and return the verdict. A damaged wheel always gets an error."""
    wheel = evidence.wheel
    outcomes = {rule.name: outcome_of(rule, evidence, settings, wheel.expand) for rule in selection.rules}
    verdict = Verdict(wheel.filename, tuple(outcomes.values()), settings.fail_on)
    is_damaged = wheel.has_shown_damage or any(outcome.met_damage for outcome in verdict.outcomes)
    if not is_damaged:
        # Normally a skipped rule is an error only if the user selected it by name. If every rule was skipped, treat
        # them all that way, so that a run which checked nothing cannot pass.
        checks_something = verdict.ran or selection.running
        named = selection.named if checks_something else frozenset(outcomes)
        require_named(wheel.filename, verdict.outcomes, selection._replace(named=named))
    elif not verdict.has_errors:
        # An unreadable wheel must fail, even if the rules that report damage are not selected.
        for rule in rules_named(UNREADABLE):
            with suppress(DamagedArchive):
                findings = _findings(rule.name, "error", rule.fix, rule.check(evidence), evidence)
                outcomes[rule.name] = Outcome(rule.name, findings)
    return verdict._replace(outcomes=tuple(outcomes.values()))


def _evidence_for_rule(rule: Rule, evidence: AnyEvidence) -> AnyEvidence:
    """Return the evidence that a rule may see. A rule that is cached by the wheel's hash sees only the wheel."""
    if isinstance(evidence, Evidence) and rule.reads_wheel_alone:
        return Evidence(evidence.wheel, Origin(installed=evidence.installed))
    return evidence


def _require_inputs(rule: Rule, evidence: AnyEvidence) -> None:
    """Raise Inconclusive if an input that the rule needs is absent, or DamagedArchive if it is unreadable."""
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
    """Turn problems into findings, with each hint adapted to the place where the project declares its metadata."""
    backend = evidence.backend if isinstance(evidence, Evidence) else None
    owner = _owner_of(evidence)
    findings = []
    for problem in problems:
        finding = finding_of(problem, name, severity, fix, owner)
        findings.append(replace(finding, hint=adapt_hint(finding.hint, backend)))
    return tuple(findings)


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
