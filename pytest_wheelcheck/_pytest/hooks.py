"""The hooks around each test. They are registered only when a pytest run uses the plugin."""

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
    """Create the plugin's run, and register its hooks and its summary with pytest."""
    plugin_run = PluginRun(config)
    config.add_cleanup(plugin_run.run.remove_environments)
    config.pluginmanager.register(Hooks(plugin_run))
    if config.getoption("wheelcheck"):
        refuse_empty_values(config)
        config.pluginmanager.register(AddChecks(plugin_run))
    elif config.getoption("wheelcheck_config"):
        plugin_run.mention_expectations()
    Summary.register(config)
    return plugin_run


class Hooks:
    def __init__(self, plugin_run: PluginRun) -> None:
        self._plugin_run = plugin_run

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # Without --wheelcheck, the plugin starts during collection. An exit at that time would be shown as an error
        # of each test file, so the options are checked here.
        refuse_empty_values(session.config)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        # SIGTERM is handled so that temporary files are cleaned up. The project's unrelated tests may test signals
        # themselves, so they get no handler, unless a virtual environment exists that would have to be removed.
        if not (_is_wheel_test(item) or self._plugin_run.run.has_environments):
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
        """Shorten the traceback of a WheelcheckError, and attach the data for the terminal summary to the report."""
        error = call.excinfo.value if call.excinfo else None
        failed_in_setup = isinstance(error, WheelcheckError) and call.when == "setup"
        is_brief = isinstance(error, WheelcheckError) and not item.config.getoption("fulltrace", False)
        if is_brief and call.excinfo:
            _shorten_traceback(call.excinfo, message_only=failed_in_setup)
        report = yield
        if failed_in_setup:
            _fail_despite_xfail(item, report)
        if is_brief and failed_in_setup and report.failed:
            kind = BuildError if isinstance(error, BuildError) else WheelcheckError
            report.longrepr = plain(f"{kind.__name__}: {error}", report.location)
        lines, skipped = self._plugin_run.take_remarks()
        if lines or skipped or isinstance(error, WheelcheckError) or _is_wheel_test(item):
            cause = str(error) if failed_in_setup or isinstance(error, BuildError) else ""
            remarks = Remarks(
                lines=lines,
                skipped=skipped,
                cause=cause,
                generated=isinstance(item, Check),
                excused=self._plugin_run.take_excused(),
                notes=self._plugin_run.take_notes(),
            )
            remarks.attach(report)
        return report


def _shorten_traceback(excinfo: pytest.ExceptionInfo[BaseException], *, message_only: bool) -> None:
    """Cut a traceback at the line that called this package.

    `__tracebackhide__` is not enough, because it cannot hide the standard library's frames below that line.
    """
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
    # Filtering `excinfo.traceback` would not last: pytest rebuilds it from the raw traceback, so that is truncated.
    caller.tb_next = None


def _is_wheel_test(item: pytest.Item) -> bool:
    return isinstance(item, Check) or bool(item.get_closest_marker("wheel_platform") or usage.our_fixtures(item))


def _fail_despite_xfail(item: pytest.Item, report: pytest.TestReport) -> None:
    """Make an xfail test fail if its wheel could not be built or found, unless the marker has `raises`.

    The marker expects a fault in the wheel, and must not hide that no wheel was checked.
    """
    if not hasattr(report, "wasxfail"):
        return
    names_an_exception = any(mark.kwargs.get("raises") for mark in item.iter_markers("xfail"))
    if not names_an_exception:
        del report.wasxfail
        report.outcome = "failed"
