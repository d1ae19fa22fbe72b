"""The hooks around each test, registered once a run turns out to use us."""

from __future__ import annotations

from collections.abc import Generator

import pytest

from .._errors import BuildError, WheelcheckError, hide_expected
from . import marker, usage
from .items import Check
from .run import Run
from .summary import Remarks, Summary, plain

__tracebackhide__ = hide_expected


def start(config: pytest.Config) -> Run:
    run = Run(config)
    config.pluginmanager.register(Hooks(run))
    Summary.register(config)
    return run


class Hooks:
    def __init__(self, run: Run) -> None:
        self._run = run

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        marker.after_fixtures(item)

    # Outermost, to see the outcome that an xfail marker has changed.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        error = call.excinfo.value if call.excinfo else None
        unready = isinstance(error, WheelcheckError) and call.when == "setup"
        message_only = unready and not item.config.getoption("fulltrace", False)
        if message_only and call.excinfo:
            call.excinfo.traceback = call.excinfo.traceback[-1:]  # formatting pytest's own frames is slow
        if call.excinfo and isinstance(call.excinfo.value, WheelcheckError) and not item.config.getoption("fulltrace"):
            _cut_at_our_first_frame(call.excinfo)
        report = yield
        if unready:
            _fail_despite_xfail(item, report)
        if message_only and report.failed:
            kind = BuildError if isinstance(error, BuildError) else WheelcheckError
            report.longrepr = plain(f"{kind.__name__}: {error}", report.location)
        news, self._run.news = self._run.news, []
        if news or isinstance(error, WheelcheckError) or _is_wheel_test(item):
            cause = str(error) if unready or isinstance(error, BuildError) else ""
            Remarks(news, cause, generated=isinstance(item, Check)).attach(report)
        return report


def _cut_at_our_first_frame(excinfo: pytest.ExceptionInfo[BaseException]) -> None:
    """A refusal may come up through the standard library, whose frames we cannot mark as hidden."""
    names = [entry.frame.f_globals.get("__name__", "") for entry in excinfo.traceback]
    ours = [index for index, name in enumerate(names) if name.startswith("pytest_wheelcheck.")]
    if ours:
        excinfo.traceback = excinfo.traceback[: ours[0]]


def _is_wheel_test(item: pytest.Item) -> bool:
    return isinstance(item, Check) or bool(item.get_closest_marker("wheel_platform") or usage.our_fixtures(item))


def _fail_despite_xfail(item: pytest.Item, report: pytest.TestReport) -> None:
    """A test is marked xfail for a known fault of the wheel, which a run without a wheel has not seen."""
    if hasattr(report, "wasxfail") and not any(mark.kwargs.get("raises") for mark in item.iter_markers("xfail")):
        del report.wasxfail
        report.outcome = "failed"
