"""Lowering a finding that was predicted from reading the code, if running the wheel shows that the code works."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from .._analysis.running import disproof
from .._analysis.running.results import ImportSurvey
from .._checks.rules.code import entry_point_target_missing, missing_module, undeclared_dependency
from .._checks.rules.data import missing_data_file
from .._checks.undeclared_problems import BROUGHT
from .._errors import WheelcheckError
from .._finding import Finding, clues_of
from .._sources.installing.venv import Venv
from .selection import Selection
from .verdict import Outcome, Verdict
from .wheel_under_test import WheelUnderTest

_PREDICTING = {
    rule.name for rule in (undeclared_dependency, missing_module, missing_data_file, entry_point_target_missing)
}


def overruled(verdict: Verdict, subject: WheelUnderTest, selection: Selection) -> Verdict:
    """Return the verdict with each finding that the run disproves lowered to a note.

    The wheel is run only if the selection asks for that. If it cannot be run, the rules that run it say why.
    """
    if not (selection.running and any(finding.rule in _PREDICTING for finding in verdict.findings)):
        return verdict
    with suppress(WheelcheckError):
        if not subject.environments.why_not_here():
            # What works with `run-extras` may still fail for a user who installs none.
            environments = subject.environments.without_extras()
            venv, survey = environments.shared(), environments.survey()
            return verdict._replace(outcomes=tuple(_revised(each, venv, survey) for each in verdict.outcomes))
    return verdict


def _revised(outcome: Outcome, venv: Venv, survey: ImportSurvey) -> Outcome:
    if outcome.name not in _PREDICTING:
        return outcome
    findings = []
    for finding in outcome.findings:
        if _is_disproved(finding, venv, survey):
            python = venv.markers["python_version"]
            message = f"{finding.message}\nbut it works when the wheel is installed here, on Python {python}"
            findings.append(replace(finding, severity="note", message=message))
        elif not _wrongly_says_brought(finding, survey):
            findings.append(finding)
    wanted_changes = tuple(
        (finding, wanted_change) for finding, wanted_change in outcome.wanted_changes if finding in findings
    )
    return outcome._replace(findings=tuple(findings), wanted_changes=wanted_changes)


def _is_disproved(finding: Finding, venv: Venv, survey: ImportSurvey) -> bool:
    clues = clues_of(finding)
    if finding.rule == undeclared_dependency.name:
        return clues.prediction is not None and disproof.disproves(venv, survey, clues.prediction)
    if finding.rule == entry_point_target_missing.name:
        entries = (entry for entry in venv.wheel.entry_points if entry.name in finding.subjects)
        return all(entry in survey.loaded for entry in entries)
    if finding.rule == missing_module.name:
        return any(disproof.has_run(venv, survey, location) for location in clues.locations)
    # A requirement may install a data file into the wheel's package.
    return bool(clues.absent) and all(disproof.is_installed(venv, path) for path in clues.absent)


def _wrongly_says_brought(finding: Finding, survey: ImportSurvey) -> bool:
    """Return whether a finding says that a requirement brings a module, which the run then failed to import.

    Such a finding is dropped, because `import-failed` reports the missing module.
    """
    trials = (*survey.failed_modules.values(), *survey.failed_entries.values())
    return clues_of(finding).kind == BROUGHT and any(trial.missing in finding.subjects for trial in trials)
