"""The checks that run a wheel's code, and when one that could not be made is an error rather than a skip."""

from __future__ import annotations

from contextlib import suppress

from .._checks.rules.running import NOT_INSTALLED, import_failed, install_failed
from .._errors import WheelcheckError, hide_expected
from .._sources.installing.venv import CannotRunHere
from .._text import printable
from . import judge
from .selection import Selection
from .verdict import Outcome
from .wheel_under_test import WheelUnderTest

__tracebackhide__ = hide_expected


def why_skipped(subject: WheelUnderTest) -> str | None:
    """Return why this machine cannot run a wheel. Raises if it can run none, since nothing would be checked."""
    if not (reason := subject.environments.why_not_here()):
        return None
    for peer in subject.peers():
        with suppress(WheelcheckError):
            if not peer.environments.why_not_here():
                return f"this machine cannot run the wheel: {reason}"
    raise CannotRunHere(printable(f"no wheel can run here; as for {subject.wheel.filename}, {reason}"))


def why_no_imports(subject: WheelUnderTest, selection: Selection) -> str | None:
    """Return the reason why the `imports` expectation is skipped, or None if it runs."""
    if reason := why_skipped(subject):
        return reason
    if install_failed in selection.running and judge.run_rule(subject, install_failed).findings:
        return NOT_INSTALLED
    return None


def run_rules(subject: WheelUnderTest, selection: Selection) -> tuple[Outcome, ...]:
    """Run the selected rules that install the wheel and run its code."""
    if reason := why_skipped(subject):
        return tuple(Outcome(rule.name, not_checked=reason) for rule in selection.running)
    if install_failed not in selection.running:
        subject.environments.shared()  # No selected rule would report a failed installation, so it is raised here.
    outcomes = [judge.run_rule(subject, rule) for rule in selection.running]
    has_failed_to_install = any(outcome.name == install_failed.name and outcome.findings for outcome in outcomes)
    if has_failed_to_install or selection.running == (install_failed,):
        return tuple(outcomes)
    survey = subject.environments.survey()
    if survey.is_empty and not any(map(_has_imported_something, subject.peers())):
        raise WheelcheckError(printable(f"{subject.wheel.filename}: nothing could be imported: {survey}"))
    if survey.failed_modules and import_failed not in selection.running:
        # An entry point whose module is broken would otherwise be reported by no rule.
        for outcome in outcomes:
            if outcome.not_checked and not outcome.findings:
                raise WheelcheckError(f"cannot run {outcome.name}: {outcome.not_checked}")
    return (*outcomes[:-1], outcomes[-1]._replace(remark=str(survey)))


def _has_imported_something(subject: WheelUnderTest) -> bool:
    with suppress(WheelcheckError):
        return subject.settings.run and not subject.environments.survey().is_empty
    return False
