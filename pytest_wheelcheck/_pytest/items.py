"""--wheelcheck: the engine's checks as tests."""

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
from .._engine.release_run import SdistTarget
from .._engine.selection import RUNNING
from .._engine.verdict import Excused, Outcome, Verdict, ignored_rules
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding, Severity, fails
from .._report.assertions import raise_findings
from .marker import skip
from .session import PluginRun
from .summary import plain

__tracebackhide__ = hide_expected

_UNREADABLE = (*UNREADABLE, "sdist-corrupt")


class AddChecks:
    """Adds the checks to pytest's session as tests. They need no file, and are collected before `-k` filters."""

    def __init__(self, ours: PluginRun) -> None:
        self._ours = ours

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result.append(Checks.from_parent(collector, name="wheelcheck", nodeid="wheelcheck", ours=self._ours))
        return report


class Checks(pytest.Collector):
    def __init__(self, *, ours: PluginRun, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._ours = ours

    def collect(self) -> Iterator[Check]:
        try:
            yield from [*self._of_release(), *self._of_wheels(), *self._of_sdists(), *self._of_settings()]
        except WheelcheckError as error:
            raise self.CollectError(f"WheelcheckError: {error}") from None

    def _of_wheels(self) -> Iterator[Check]:
        run = self._ours.run
        for target in run.targets():
            for check in run.checks(target):
                name = expectations.setting_of(check)
                if len(run.targets()) > 1 and check != expectations.COVERS:
                    name += f"[{target.id}]"
                yield WheelCheck.from_parent(self, name=name, ours=self._ours, check=check, target=target)

    def _of_release(self) -> Iterator[Check]:
        run, release_run = self._ours.run, self._ours.release_run
        run.targets()  # This raises the error for a bad SOURCE.
        for check in release_run.release_checks():
            yield ReleaseCheck.from_parent(self, name=check, ours=self._ours, check=check)

    def _of_sdists(self) -> Iterator[Check]:
        release_run = self._ours.release_run
        sdists = release_run.sdist_targets()
        for sdist in sdists:
            label = "sdist" if len(sdists) == 1 else sdist.id
            for check in release_run.sdist_checks(sdist):
                yield SdistCheck.from_parent(self, name=f"{check}[{label}]", ours=self._ours, check=check, sdist=sdist)

    def _of_settings(self) -> Iterator[Check]:
        if self._ours.release_run.checks_exceptions:
            name = unused_exception.name
            yield SettingsCheck.from_parent(self, name=name, ours=self._ours, check=name)


class Check(pytest.Item):
    """One rule or expectation as a test. Builds and downloads happen in `setup`, so a failure is shown only once."""

    def __init__(self, *, ours: PluginRun, check: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.check = check
        self.ours = ours
        self.add_marker("wheelcheck")

    def conclude(self, subject: str, outcome: Outcome, fail_on: Severity, damage: Sequence[Finding] = ()) -> None:
        host = self.ours.host
        host.excused.update(outcome.excused)
        if outcome.remark:
            host.remark(f"{subject}: {outcome.remark}")
        failing = []
        for finding in outcome.findings:
            if fails(finding, fail_on):
                failing.append(finding)
            else:
                host.note(finding, subject)
        raise_findings(subject, [*failing, *damage])
        if outcome.not_checked:
            host.skipped[self.check] = outcome.not_checked
            if not outcome.findings:
                skip(outcome.not_checked)

    def unclaimed_damage(self, verdict: Verdict, chosen: Sequence[str]) -> list[Finding]:
        """Return the findings of a damaged file whose own rule is deselected, if this test is to report them.

        An unreadable file must fail whichever tests are chosen, so the first chosen rule that it stopped reports it.
        """
        if self.check != next((name for name in chosen if name in verdict.skipped), None):
            return []
        return [each for each in verdict.findings if each.rule in _UNREADABLE and each.rule not in chosen]

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / "wheelcheck", 0, f"wheelcheck {self.name}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> str | TerminalRepr:
        if hide_expected(excinfo) and not self.config.getoption("fulltrace", False):
            return plain(f"{excinfo.typename}: {excinfo.value}", self.location)
        return super().repr_failure(excinfo, style)


class WheelCheck(Check):
    def __init__(self, *, target: Target, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.target = target

    def setup(self) -> None:
        with PublicErrors():
            self.ours.run.subject(self.target)
            if self.check not in expectations.NAMES:
                self.ours.run.outcome(self.target, self.check)

    def runtest(self) -> None:
        run = self.ours.run
        subject, damage = run.subject(self.target), []
        with PublicErrors():
            outcome = run.outcome(self.target, self.check)
        if outcome.not_checked and self.check not in (*expectations.NAMES, *RUNNING):
            items = (item for item in self.session.items if isinstance(item, WheelCheck))
            chosen = [item.check for item in items if item.target is self.target]
            damage = self.unclaimed_damage(run.rules(self.target), chosen)
        self.ours.host.excused.update(ignored_rules(run.choose(subject.settings).ignored))
        self.conclude(subject.wheel.filename, outcome, subject.settings.fail_on, damage)


class SdistCheck(Check):
    def __init__(self, *, sdist: SdistTarget, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.sdist = sdist

    def setup(self) -> None:
        with PublicErrors():
            self.ours.release_run.sdist_verdict(self.sdist)

    def runtest(self) -> None:
        verdict = self.ours.release_run.sdist_verdict(self.sdist)
        [outcome] = (each for each in verdict.outcomes if each.name == self.check)
        items = (item for item in self.session.items if isinstance(item, SdistCheck))
        chosen = [item.check for item in items if item.sdist is self.sdist]
        self.conclude(verdict.filename, outcome, verdict.fail_on, self.unclaimed_damage(verdict, chosen))


class ReleaseCheck(Check):
    """A rule on the set, for all the projects in it."""

    def setup(self) -> None:
        with PublicErrors():
            self.ours.wheels()
            self.ours.release_run.release_outcomes()

    def runtest(self) -> None:
        outcomes = []
        for of_project in self.ours.release_run.release_outcomes().values():
            outcomes += [outcome for outcome in of_project if outcome.name == self.check]
        findings: tuple[Finding, ...] = ()
        excused: tuple[Excused, ...] = ()
        reason = None if outcomes else "no wheel has a valid file name"
        for outcome in outcomes:
            findings += outcome.findings
            excused += outcome.excused
            reason = reason or outcome.not_checked
        outcome = Outcome(self.check, findings, reason, excused=excused)
        self.conclude("the release", outcome, self.ours.run.inputs.settings.fail_on)


class SettingsCheck(Check):
    """The rule on the exceptions in the settings, for all the files."""

    def setup(self) -> None:
        with PublicErrors():
            self.ours.wheels()

    def runtest(self) -> None:
        with PublicErrors():
            outcome = self.ours.release_run.unused_exceptions()
        self.conclude("the settings", outcome, self.ours.run.inputs.settings.fail_on)
