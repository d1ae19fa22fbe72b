"""--wheelcheck: the engine's checks as tests."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest
from _pytest._code.code import TerminalRepr

from .._api.errors import PublicErrors
from .._checks import expectations
from .._engine.inputs import Target
from .._engine.judge import UNREADABLE
from .._engine.selection import RUNNING
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding, fails
from .._report.assertions import raise_findings
from .._report.text import describe
from .marker import skip
from .session import PluginRun
from .summary import plain

__tracebackhide__ = hide_expected


class AddChecks:
    """Hangs the checks on pytest's session itself, so they need no file and come before `-k` chooses."""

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
        run = self._ours.run
        try:
            checks = [(target, check) for target in run.targets() for check in run.checks(target)]
        except WheelcheckError as error:
            raise self.CollectError(f"WheelcheckError: {error}") from None
        for target, check in checks:
            name = expectations.setting_of(check)
            if len(run.targets()) > 1 and check != expectations.COVERS:
                name += f"[{target.id}]"
            yield Check.from_parent(self, name=name, ours=self._ours, target=target, check=check)


class Check(pytest.Item):
    """One rule or expectation, for one wheel."""

    def __init__(self, *, ours: PluginRun, target: Target, check: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.target = target
        self.check = check
        self._run = ours.run
        self._host = ours.host

    def setup(self) -> None:
        """Get whatever may be missing. A failure here counts as "could not run", and is shown once."""
        with PublicErrors():
            self._run.subject(self.target)
            if self.check in RUNNING:
                self._run.outcome(self.target, self.check)
            elif self.check not in expectations.NAMES:
                self._run.rules(self.target)

    def runtest(self) -> None:
        subject = self._run.subject(self.target)
        with PublicErrors():
            outcome = self._run.outcome(self.target, self.check)
        if outcome.remark:
            subject.installer.remark(outcome.remark)
        failing = []
        for finding in outcome.findings:
            if fails(finding, subject.settings.fail_on):
                failing.append(finding)
            else:
                lines = [f"{subject.wheel.filename}: does not fail the run:", *describe(finding)]
                self._host.summary_lines.append("\n  ".join(lines))
        raise_findings(subject.wheel.filename, [*failing, *self._unclaimed_damage()])
        if outcome.not_checked:
            self._host.skipped[self.check] = outcome.not_checked
            if not outcome.findings:
                skip(outcome.not_checked)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / "wheelcheck", 0, f"wheelcheck {self.name}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> str | TerminalRepr:
        if hide_expected(excinfo) and not self.config.getoption("fulltrace", False):
            return plain(f"{excinfo.typename}: {excinfo.value}", self.location)
        return super().repr_failure(excinfo, style)

    def _unclaimed_damage(self) -> list[Finding]:
        """No choice of tests makes an unreadable wheel pass: the first rule that it stopped reports it."""
        if self.check in (*expectations.NAMES, *RUNNING):
            return []
        verdict = self._run.rules(self.target)
        damage = [finding for finding in verdict.findings if finding.rule in UNREADABLE]
        if not damage:
            return []
        chosen = [item.check for item in self.session.items if isinstance(item, Check) and item.target is self.target]
        if self.check != next((name for name in chosen if name in verdict.skipped), None):
            return []
        return [finding for finding in damage if finding.rule not in chosen]
