"""Lowering a finding that was predicted from reading the code, if running the wheel shows that the code works."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from .._checks.rules.code import entry_point_target_missing, missing_module, undeclared_dependency
from .._checks.rules.data import missing_data_file
from .._checks.undeclared_problems import BROUGHT
from .._errors import WheelcheckError
from .._finding import Finding, clues_of
from .selection import Selection
from .verdict import Outcome, Verdict
from .wheel_under_test import WheelUnderTest

if TYPE_CHECKING:
    from .._analysis.running.results import ImportSurvey
    from .._sources.installing.venv import Venv

# These rules predict from the source code that the installed wheel will fail.
_PREDICTING_RULES = {
    undeclared_dependency.name,
    missing_module.name,
    missing_data_file.name,
    entry_point_target_missing.name,
}


def overruled(verdict: Verdict, under_test: WheelUnderTest, selection: Selection) -> Verdict:
    """Return the verdict, with each finding that running the wheel disproves lowered to a note.

    The wheel is run only if the selection asks for that. If it cannot be run, the rules that run it report why.
    """
    if not selection.running:
        return verdict
    if not any(finding.rule in _PREDICTING_RULES for finding in verdict.findings):
        return verdict
    with suppress(WheelcheckError):
        if not under_test.environments.why_not_here():
            # Code that works with `run-extras` may still fail for a user who installs no extras.
            environments = under_test.environments.without_extras()
            venv, survey = environments.shared(), environments.survey()
            outcomes = tuple(_revised(outcome, venv, survey) for outcome in verdict.outcomes)
            return verdict._replace(outcomes=outcomes)
    return verdict


def _revised(outcome: Outcome, venv: Venv, survey: ImportSurvey) -> Outcome:
    """Return the outcome with each finding that the installed wheel disproves lowered to a note."""
    if outcome.name not in _PREDICTING_RULES:
        return outcome
    findings = []
    for finding in outcome.findings:
        if _is_disproved(finding, venv, survey):
            python = venv.markers["python_version"]
            message = f"{finding.message}\nbut it works when the wheel is installed here, on Python {python}"
            findings.append(replace(finding, severity="note", message=message))
        elif not _wrongly_assumes_transitive(finding, survey):
            findings.append(finding)
    changes = tuple((finding, change) for finding, change in outcome.wanted_changes if finding in findings)
    return outcome._replace(findings=tuple(findings), wanted_changes=changes)


def _is_disproved(finding: Finding, venv: Venv, survey: ImportSurvey) -> bool:
    from .._analysis.running import disproof

    clues = clues_of(finding)
    if finding.rule == undeclared_dependency.name:
        return clues.prediction is not None and disproof.disproves(venv, survey, clues.prediction)
    if finding.rule == entry_point_target_missing.name:
        return all(entry in survey.loaded for entry in venv.wheel.entry_points if entry.name in finding.subjects)
    if finding.rule == missing_module.name:
        return any(disproof.has_run(venv, survey, location) for location in clues.locations)
    # The remaining rule is `missing-data-file`. A requirement may install that file into the wheel's package.
    return bool(clues.absent) and all(disproof.is_installed(venv, path) for path in clues.absent)


def _wrongly_assumes_transitive(finding: Finding, survey: ImportSurvey) -> bool:
    """Return whether a finding says that a module is installed as a transitive dependency, although its import failed.

    Such a finding is dropped, because `import-failed` reports the missing module.
    """
    if clues_of(finding).kind != BROUGHT:
        return False
    failures = (*survey.failed_modules.values(), *survey.failed_entries.values())
    return any(failure.missing in finding.subjects for failure in failures)
