"""Running the checks that install a wheel and run its code, and deciding whether a skipped check is an error."""

from __future__ import annotations

from contextlib import suppress

from .._checks.rules.running import NOT_INSTALLED, import_failed, install_failed
from .._errors import CannotRunHere, WheelcheckError, hide_expected
from .._text import printable
from . import judge
from .selection import Selection
from .verdict import Outcome
from .wheel_under_test import WheelUnderTest

__tracebackhide__ = hide_expected


def why_skipped(under_test: WheelUnderTest) -> str | None:
    """Return why this machine cannot run the wheel, or None if it can.

    Raises if the machine can run none of the run's wheels, since nothing would be checked.
    """
    reason = under_test.environments.why_not_here()
    if not reason:
        return None
    for peer in under_test.peers():
        with suppress(WheelcheckError):
            if not peer.environments.why_not_here():
                return f"this machine cannot run the wheel: {reason}"
    raise CannotRunHere(printable(f"no wheel can run here; as for {under_test.wheel.filename}, {reason}"))


def why_no_imports(under_test: WheelUnderTest, selection: Selection) -> str | None:
    """Return the reason why the `imports` expectation is skipped, or None if it runs."""
    if reason := why_skipped(under_test):
        return reason
    if install_failed in selection.running and judge.run_rule(under_test, install_failed).findings:
        return NOT_INSTALLED
    return None


def run_rules(under_test: WheelUnderTest, selection: Selection) -> tuple[Outcome, ...]:
    """Run the selected rules that install the wheel and run its code."""
    if reason := why_skipped(under_test):
        return tuple(judge.skipped_outcomes(selection.running, reason))
    if install_failed not in selection.running:
        # `install-failed` is not selected, so no rule would report a failed installation. Install now, so that a
        # failure raises.
        under_test.environments.shared()
    outcomes = [judge.run_rule(under_test, rule) for rule in selection.running]
    rules_with_findings = {outcome.name for outcome in outcomes if outcome.findings}
    if install_failed.name in rules_with_findings or selection.running == (install_failed,):
        return tuple(outcomes)
    survey = under_test.environments.survey()
    if survey.is_empty and not any(_has_imported_something(peer) for peer in under_test.peers()):
        raise WheelcheckError(printable(f"{under_test.wheel.filename}: nothing could be imported: {survey}"))
    if survey.failed_modules and import_failed not in selection.running:
        # `entry-point-failed` skips an entry point whose module does not import, and leaves it to `import-failed`. That
        # rule is not selected, so raise, or the broken entry point would go unreported.
        for outcome in outcomes:
            if outcome.not_checked and not outcome.findings:
                raise WheelcheckError(f"cannot run {outcome.name}: {outcome.not_checked}")
    # The summary of what was imported is shown once, with the last outcome.
    outcomes[-1] = outcomes[-1]._replace(remark=str(survey))
    return tuple(outcomes)


def _has_imported_something(under_test: WheelUnderTest) -> bool:
    with suppress(WheelcheckError):
        return under_test.settings.run and not under_test.environments.survey().is_empty
    return False
