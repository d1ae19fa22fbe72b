"""--wheelcheck: the rules and the configured expectations as tests."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .._errors import WheelcheckError, hide_expected
from .._finding import Finding, fails
from .marker import skip
from .summary import plain

if TYPE_CHECKING:
    from _pytest._code.code import TerminalRepr

    from .._api.wheel import Wheel
    from .._engine.judge import Verdict
    from .._settings import Settings
    from .run import Run, Target

__tracebackhide__ = hide_expected

_UNREADABLE = ("zip-corrupt", "zip-unsupported")


class AddChecks:
    """Hangs the checks on the session itself, so they need no file and come before `-k` chooses."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result.append(Checks.from_parent(collector, name="wheelcheck", nodeid="wheelcheck", run=self._run))
        return report


class Checks(pytest.Collector):
    def __init__(self, *, run: Run, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.run = run

    def collect(self) -> Iterator[Check]:
        from .._engine import expectations

        try:
            targets, settings = self.run.targets(), self.run.inputs.settings
            rules = _rules_of_any_wheel(settings)
        except WheelcheckError as error:
            raise self.CollectError(f"WheelcheckError: {error}") from None
        for target in targets:
            suffix = f"[{target.id}]" if len(targets) > 1 else ""
            for kind, subjects in ((RuleCheck, rules), (ExpectationCheck, expectations.configured(settings))):
                for subject in subjects:
                    yield kind.from_parent(self, name=subject + suffix, run=self.run, subject=subject, target=target)
        if settings.covers:
            yield CoversCheck.from_parent(self, name="covers", run=self.run)


class Check(pytest.Item):
    """Whatever may be missing is got in `setup`, where a failure counts as "could not run" and is shown once."""

    def __init__(self, *, run: Run, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.run = run

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / "wheelcheck", 0, f"wheelcheck {self.name}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> str | TerminalRepr:
        if hide_expected(excinfo) and not self.config.getoption("fulltrace", False):
            return plain(f"{excinfo.typename}: {excinfo.value}", self.location)
        return super().repr_failure(excinfo, style)


class WheelCheck(Check):
    def __init__(self, *, subject: str, target: Target, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.subject = subject
        self.target = target

    def setup(self) -> None:
        self.wheel = self.run.wheel(self.target)


class RuleCheck(WheelCheck):
    """One rule's share of a verdict that is reached once for each wheel."""

    def setup(self) -> None:
        super().setup()
        self.verdict = self.run.once.in_process(("verdict", self.target.id), self._judge)

    def runtest(self) -> None:
        from .._engine import rules
        from .._report.text import describe

        wheel = self.wheel
        findings = [finding for finding in self.verdict.findings if finding.rule == self.subject]
        for finding in findings:
            if not fails(finding, wheel._settings.fail_on):
                self.run.news.append("\n  ".join([f"{wheel.filename}: does not fail the run:", *describe(finding)]))
        rules.assert_passes(wheel, [*findings, *self._unclaimed_damage()])
        if findings:
            return
        if reason := self.verdict.skipped.get(self.subject):
            skip(reason)
        if all(rule.name != self.subject for rule in rules.selection(wheel).rules):
            skip("the overrides do not select this rule for this wheel")

    def _judge(self) -> Verdict:
        from .._engine import rules

        others: list[Wheel] = []
        for target in self.run.targets():
            with suppress(WheelcheckError):  # that wheel's own checks report it
                others.append(self.run.wheel(target))
        return rules.verdict(self.wheel, others=others)

    def _unclaimed_damage(self) -> list[Finding]:
        """No choice of rules or tests makes an unreadable wheel pass: the first rule that it stopped reports it."""
        damage = [finding for finding in self.verdict.findings if finding.rule in _UNREADABLE]
        if not damage:
            return []
        chosen = [item for item in self.session.items if isinstance(item, RuleCheck) and item.target is self.target]
        if self is not next((item for item in chosen if item.subject in self.verdict.skipped), None):
            return []
        return [finding for finding in damage if all(item.subject != finding.rule for item in chosen)]


class ExpectationCheck(WheelCheck):
    def runtest(self) -> None:
        from .._engine import expectations

        if self.subject not in expectations.configured(self.wheel._settings):
            skip(f"`{self.subject}` is not set for this wheel")
        expectations.assert_expectation(self.wheel, self.subject)


class CoversCheck(Check):
    def setup(self) -> None:
        self.wheels = self.run.wheels()

    def runtest(self) -> None:
        inputs = self.run.inputs
        built_here = all(target.planned.builds for target in self.run.targets())
        if built_here or inputs.in_cibuildwheel or inputs.sources.named_by == "TOX_PACKAGE":
            skip("`covers` is about a whole release, and this is one build; give --wheelcheck-wheel=wheelhouse")
        self.wheels.assert_covers(*inputs.settings.covers)


def _rules_of_any_wheel(settings: Settings) -> list[str]:
    """The rules that the settings or any override select, since a wheel that is yet to be built has no tags."""
    from .._engine.selection import choose

    select = [
        *settings.select,
        *(name for each in settings.overrides for name in each.get("select", ())),
    ]
    profile = next((each["profile"] for each in settings.overrides if "profile" in each), settings.profile)
    return [rule.name for rule in choose(select, settings.ignore, profile).rules]
