"""The option --wheelcheck, which adds the engine's checks to the session as tests."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest
from _pytest._code.code import TerminalRepr

from .._api.errors import PublicErrors
from .._checks import expectations
from .._checks.rules.settings import unused_exception
from .._engine.inputs import Target
from .._engine.judge import UNREADABLE
from .._engine.sdist_run import SdistTarget
from .._engine.selection import RUNNING
from .._engine.verdict import Excused, Outcome, Verdict, ignored_rules
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding, Severity, fails
from .._report.assertions import raise_findings
from .marker import skip
from .session import PluginRun
from .summary import plain

__tracebackhide__ = hide_expected

_DAMAGE_RULES = (*UNREADABLE, "sdist-corrupt")


class AddChecks:
    """A plugin that adds the checks to pytest's session. They need no test file, and `-k` can filter them."""

    def __init__(self, plugin_run: PluginRun) -> None:
        self._plugin_run = plugin_run

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Add the collector of the generated tests to the session's top-level collection."""
        report = yield
        if isinstance(collector, pytest.Session):
            report.result.append(
                Checks.from_parent(collector, name="wheelcheck", nodeid="wheelcheck", plugin_run=self._plugin_run)
            )
        return report


class Checks(pytest.Collector):
    def __init__(self, *, plugin_run: PluginRun, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._plugin_run = plugin_run

    def collect(self) -> Iterator[Check]:
        try:
            yield from [*self._release_checks(), *self._wheel_checks(), *self._sdist_checks(), *self._settings_checks()]
        except WheelcheckError as error:
            raise self.CollectError(f"WheelcheckError: {error}") from None

    def _wheel_checks(self) -> Iterator[Check]:
        run = self._plugin_run.run
        for target in run.targets():
            for check in run.checks(target):
                name = expectations.setting_of(check)
                if len(run.targets()) > 1 and check != expectations.COVERS:
                    name += f"[{target.id}]"
                yield WheelCheck.from_parent(self, name=name, plugin_run=self._plugin_run, check=check, target=target)

    def _release_checks(self) -> Iterator[Check]:
        run, release_run = self._plugin_run.run, self._plugin_run.release_run
        run.targets()  # The result is not needed. The call raises if a wheel or project was named wrongly.
        for check in release_run.release_checks():
            yield ReleaseCheck.from_parent(self, name=check, plugin_run=self._plugin_run, check=check)

    def _sdist_checks(self) -> Iterator[Check]:
        sdist_run = self._plugin_run.release_run.sdists
        sdists = sdist_run.targets()
        for sdist in sdists:
            label = "sdist" if len(sdists) == 1 else sdist.id
            for check in sdist_run.checks(sdist):
                yield SdistCheck.from_parent(
                    self, name=f"{check}[{label}]", plugin_run=self._plugin_run, check=check, sdist=sdist
                )

    def _settings_checks(self) -> Iterator[Check]:
        if self._plugin_run.release_run.checks_exceptions:
            name = unused_exception.name
            yield SettingsCheck.from_parent(self, name=name, plugin_run=self._plugin_run, check=name)


class Check(pytest.Item):
    """A pytest item that runs one rule, or one assertion that is configured in the settings (an expectation).

    Builds and downloads happen in `setup`. The summary shows an error from setup in full only for the first test that
    has it, so a failed build is not repeated for every rule.
    """

    def __init__(self, *, plugin_run: PluginRun, check: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.check = check
        self.plugin_run = plugin_run
        self.add_marker("wheelcheck")

    def conclude(self, label: str, outcome: Outcome, fail_on: Severity, damage: Sequence[Finding] = ()) -> None:
        """Fail, skip or pass the test according to the outcome. `label` names what was checked, such as a wheel."""
        host = self.plugin_run.host
        host.excused.update(outcome.excused)
        if outcome.remark:
            host.remark(f"{label}: {outcome.remark}")
        failing = []
        for finding in outcome.findings:
            if fails(finding, fail_on):
                failing.append(finding)
            else:
                host.note(finding, label)
        raise_findings(label, [*failing, *damage])
        if outcome.not_checked:
            host.skipped[self.check] = outcome.not_checked
            if not outcome.findings:
                skip(outcome.not_checked)

    def unreported_damage(self, verdict: Verdict, chosen: Sequence[str]) -> list[Finding]:
        """Return the findings of a corrupt file that no selected test would otherwise report.

        Rules are skipped for a corrupt file. If `-k` also deselects the rule that reports the corruption, the run would
        pass. So the first of the `chosen` (selected) tests that was skipped reports it, and every other test gets [].
        """
        skipped = [name for name in chosen if name in verdict.skipped]
        if not skipped or skipped[0] != self.check:
            return []
        deselected_rules = set(_DAMAGE_RULES) - set(chosen)
        return [finding for finding in verdict.findings if finding.rule in deselected_rules]

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / "wheelcheck", 0, f"wheelcheck {self.name}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> str | TerminalRepr:
        if hide_expected(excinfo) and not self.config.getoption("fulltrace", False):
            return plain(f"{excinfo.typename}: {excinfo.value}", self.location)
        return super().repr_failure(excinfo, style)


class WheelCheck(Check):
    """A rule or an expectation on one wheel."""

    def __init__(self, *, target: Target, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.target = target

    def setup(self) -> None:
        with PublicErrors():
            self.plugin_run.run.under_test(self.target)
            if self.check not in expectations.NAMES:
                self.plugin_run.run.outcome(self.target, self.check)

    def runtest(self) -> None:
        run = self.plugin_run.run
        under_test = run.under_test(self.target)
        damage = []
        with PublicErrors():
            outcome = run.outcome(self.target, self.check)
        if outcome.not_checked and self.check not in (*expectations.NAMES, *RUNNING):
            items = (item for item in self.session.items if isinstance(item, WheelCheck))
            chosen = [item.check for item in items if item.target is self.target]
            damage = self.unreported_damage(run.rules(self.target), chosen)
        self.plugin_run.host.excused.update(ignored_rules(run.choose(under_test.settings).ignored))
        self.conclude(under_test.wheel.filename, outcome, under_test.settings.fail_on, damage)


class SdistCheck(Check):
    """A rule or an expectation on one sdist."""

    def __init__(self, *, sdist: SdistTarget, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.sdist = sdist

    def setup(self) -> None:
        with PublicErrors():
            self.plugin_run.release_run.sdists.verdict(self.sdist)

    def runtest(self) -> None:
        verdict = self.plugin_run.release_run.sdists.verdict(self.sdist)
        [outcome] = [outcome for outcome in verdict.outcomes if outcome.name == self.check]
        items = (item for item in self.session.items if isinstance(item, SdistCheck))
        chosen = [item.check for item in items if item.sdist is self.sdist]
        self.conclude(verdict.filename, outcome, verdict.fail_on, self.unreported_damage(verdict, chosen))


class ReleaseCheck(Check):
    """A rule on the whole set of files. One test covers all the projects in the set."""

    def setup(self) -> None:
        with PublicErrors():
            self.plugin_run.wheels()
            self.plugin_run.release_run.release_outcomes()

    def runtest(self) -> None:
        outcomes = []
        for project_outcomes in self.plugin_run.release_run.release_outcomes().values():
            outcomes += [outcome for outcome in project_outcomes if outcome.name == self.check]
        findings: tuple[Finding, ...] = ()
        excused: tuple[Excused, ...] = ()
        reason = None if outcomes else "no wheel has a valid file name"
        for outcome in outcomes:
            findings += outcome.findings
            excused += outcome.excused
            reason = reason or outcome.not_checked
        outcome = Outcome(self.check, findings, reason, excused=excused)
        self.conclude("the release", outcome, self.plugin_run.run.inputs.settings.fail_on)


class SettingsCheck(Check):
    """The test that reports entries in the settings, such as those of `accept`, that suppress no finding."""

    def setup(self) -> None:
        with PublicErrors():
            self.plugin_run.wheels()

    def runtest(self) -> None:
        with PublicErrors():
            outcome = self.plugin_run.release_run.unused_exceptions()
        self.conclude("the settings", outcome, self.plugin_run.run.inputs.settings.fail_on)
