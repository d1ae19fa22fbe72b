"""The hooks around each test, registered once a run turns out to use us."""

from __future__ import annotations

import sys
from collections.abc import Generator
from types import TracebackType

import pytest

from .._api.errors import BuildError
from .._errors import WheelcheckError, hide_expected
from .._signals import termination_as_interrupt
from . import marker, usage
from .items import AddChecks, Check
from .options import refuse_empty_values
from .session import PluginRun
from .summary import Remarks, Summary, plain

__tracebackhide__ = hide_expected


def start(config: pytest.Config) -> PluginRun:
    session = PluginRun(config)
    config.add_cleanup(session.run.remove_environments)
    config.pluginmanager.register(Hooks(session))
    if config.getoption("wheelcheck"):
        refuse_empty_values(config)
        config.pluginmanager.register(AddChecks(session))
    elif config.getoption("wheelcheck_config"):
        session.mention_expectations()
    Summary.register(config)
    return session


class Hooks:
    def __init__(self, session: PluginRun) -> None:
        self._session = session

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # This covers a run that a fixture has started. An earlier exit would be shown as an error of each test file.
        refuse_empty_values(session.config)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        # The project's other tests may be about signals, so their handlers are left alone, unless there is an
        # environment to remove on termination.
        if not (_is_wheel_test(item) or self._session.run.has_environments):
            return (yield)
        with termination_as_interrupt():
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        marker.after_fixtures(item)

    # This is the outermost wrapper, so that it sees the outcome after an xfail marker has changed it.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        error = call.excinfo.value if call.excinfo else None
        failed_in_setup = isinstance(error, WheelcheckError) and call.when == "setup"
        is_brief = isinstance(error, WheelcheckError) and not item.config.getoption("fulltrace", False)
        if is_brief and call.excinfo:
            _shorten(call.excinfo, message_only=failed_in_setup)
        report = yield
        if failed_in_setup:
            _fail_despite_xfail(item, report)
        if is_brief and failed_in_setup and report.failed:
            kind = BuildError if isinstance(error, BuildError) else WheelcheckError
            report.longrepr = plain(f"{kind.__name__}: {error}", report.location)
        lines, skipped = self._session.take_remarks()
        if lines or skipped or isinstance(error, WheelcheckError) or _is_wheel_test(item):
            cause = str(error) if failed_in_setup or isinstance(error, BuildError) else ""
            excused, notes = self._session.take_excused(), self._session.take_notes()
            Remarks(lines, skipped, cause, isinstance(item, Check), excused, notes).attach(report)
        return report


def _shorten(excinfo: pytest.ExceptionInfo[BaseException], *, message_only: bool) -> None:
    """Cut a traceback at the line that called us. Frames of the standard library below it cannot be hidden."""
    if message_only:
        excinfo.traceback = excinfo.traceback[-1:]  # formatting pytest's own frames is slow
        return
    caller = excinfo.tb
    entry: TracebackType | None = caller
    while entry:
        package = entry.tb_frame.f_globals.get("__name__", "").partition(".")[0]
        if package == "pytest_wheelcheck":
            break
        if package not in sys.stdlib_module_names:
            caller = entry
        entry = entry.tb_next
    caller.tb_next = None  # The chain itself is cut, because pytest builds its list of frames from it again.


def _is_wheel_test(item: pytest.Item) -> bool:
    return isinstance(item, Check) or bool(item.get_closest_marker("wheel_platform") or usage.our_fixtures(item))


def _fail_despite_xfail(item: pytest.Item, report: pytest.TestReport) -> None:
    """Fail an xfail test that got no wheel. The marker is for a known fault of the wheel, which was never checked."""
    if hasattr(report, "wasxfail") and not any(mark.kwargs.get("raises") for mark in item.iter_markers("xfail")):
        del report.wasxfail
        report.outcome = "failed"
