"""What the terminal is told: which wheels were tested, by how many tests, and each cause of failure once."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import pytest

from .._report.excused import count_of_excused
from .._text import count, listing, printable, redact, shortened

if TYPE_CHECKING:
    from _pytest._code.code import TerminalRepr
    from _pytest.terminal import TerminalReporter

_NAME = "wheelcheck-summary"


class Remarks(NamedTuple):
    """What rides on the report of a wheel test: lines for the summary, and why the test had nothing to check."""

    lines: list[str]
    skipped: dict[str, str]  # the name of a check, to the reason
    cause: str
    generated: bool  # by --wheelcheck
    excused: list[tuple[str, str, str, str]]

    def attach(self, report: pytest.TestReport) -> None:
        # As plain values, which is all that pytest-xdist carries from a worker to the controller.
        vars(report)["wheelcheck"] = self._asdict()


class Summary:
    def __init__(self, config: pytest.Config, *, was_asked: bool) -> None:
        self._config = config
        self._was_asked = was_asked  # then it speaks even if no test used a wheel
        self._lines: dict[str, None] = {}
        self._skipped: dict[str, dict[str, None]] = {}
        self._outcomes: dict[str, str] = {}
        self._excused: list[tuple[str, str, str, str]] = []
        self._first_with: dict[str, str] = {}

    @classmethod
    def register(cls, config: pytest.Config, *, was_asked: bool = False) -> None:
        if not hasattr(config, "workerinput") and not config.pluginmanager.has_plugin(_NAME):
            config.pluginmanager.register(cls(config, was_asked=was_asked), _NAME)

    # First, so that the terminal and the JUnit file get the shortened report.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if "wheelcheck" not in vars(report):
            return
        remarks = Remarks(**vars(report)["wheelcheck"])
        self._lines.update(dict.fromkeys(remarks.lines))
        self._excused += remarks.excused
        for name, reason in remarks.skipped.items():
            self._skipped.setdefault(reason, {})[name] = None
        if report.when == "setup":
            self._outcomes[report.nodeid] = "skipped" if report.skipped else "could not run"
        elif report.when == "call":
            self._outcomes[report.nodeid] = "skipped" if report.skipped and not hasattr(report, "wasxfail") else "ran"
        if remarks.cause and report.failed:
            first = self._first_with.setdefault(remarks.cause, report.nodeid)
            if first != report.nodeid:
                _point_to(first, report, skip=remarks.generated)

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        if not (self._outcomes or self._was_asked) or self._config.getoption("collectonly"):
            return
        terminalreporter.section("wheelcheck")
        lines = sorted(self._lines, key=lambda line: ("\n" in line, line))  # the wheels, then notes on them
        for line in lines if self._config.getoption("verbose") > 0 else shortened(lines, 60):
            for part in line.split("\n"):
                terminalreporter.line(printable(redact(part)))
        skips = [f"skipped: {listing(names)} ({reason})" for reason, names in self._skipped.items()]
        for line in shortened(skips):
            terminalreporter.line(printable(redact(line)))
        tally = Counter(self._outcomes.values())
        others = [f"{tally[outcome]:,} {outcome}" for outcome in ("skipped", "could not run") if tally[outcome]]
        others += count_of_excused(self._excused)
        terminalreporter.line(", ".join([f"{count(tally['ran'], 'wheel test')} ran", *others]), yellow=not tally["ran"])


def _point_to(first: str, report: pytest.TestReport, *, skip: bool) -> None:
    """The first test has failed the run. An error for each of some sixty rules would push its cause off the screen."""
    text = f"not checked, for the cause shown at {first}"
    if skip:
        report.outcome, report.longrepr = "skipped", (report.location[0], 1, text)
    else:
        report.longrepr = plain(text, report.location)


def plain(text: str, location: tuple[str, int | None, str]) -> TerminalRepr:
    """A failure that is only its text.

    A string would do, but the short summary repeats a string whole on CI, and of this object only the first line.
    """
    try:
        raise Exception(text)
    except Exception:
        shown = pytest.ExceptionInfo.from_current().getrepr(style="value", chain=False)
    if crash := shown.reprcrash:
        crash.path, crash.lineno, crash.message = location[0], (location[1] or 0) + 1, text.partition("\n")[0]
    return shown
