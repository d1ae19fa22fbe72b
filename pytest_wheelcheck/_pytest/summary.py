"""What the terminal is told: which wheels were tested, by how many tests, and each cause of failure once."""

from __future__ import annotations

import sys
import textwrap
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import pytest

from .._engine.request import OptionNames
from .._report.excused import count_of_excused
from .._report.skips import lack_of_inputs
from .._report.terminal import width_of, wrapped
from .._text import count, listing, printable, redact, shortened

if TYPE_CHECKING:
    from _pytest._code.code import TerminalRepr
    from _pytest.terminal import TerminalReporter

_NAME = "wheelcheck-summary"

# A finding that does not fail: what identifies it across files, the file that has it, and its lines.
Note = tuple[str, str, list[str]]


class Remarks(NamedTuple):
    """What rides on the report of a wheel test: lines for the summary, and why the test had nothing to check."""

    lines: list[str]
    skipped: dict[str, str]  # the name of a check, to the reason
    cause: str
    generated: bool  # by --wheelcheck
    excused: list[tuple[str, str, str, str]]
    notes: list[Note]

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
        self._notes: dict[str, dict[str, list[str]]] = {}  # by identity, then by file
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
        for identity, filename, lines in remarks.notes:
            known = self._notes.setdefault(identity, {}).setdefault(filename, [])
            if "\n".join(lines) not in known:  # each call of assert_valid reports the unused entries
                known.append("\n".join(lines))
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
        is_verbose = self._config.getoption("verbose") > 0
        blocks = [*sorted(self._lines), *self._note_blocks()]
        for block in [*(blocks if is_verbose else shortened(blocks, 60)), *self._skip_lines(is_verbose=is_verbose)]:
            for line in block.split("\n"):
                terminalreporter.line(wrapped(printable(redact(line)), width_of(sys.stdout)))
        tally = Counter(self._outcomes.values())
        others = [f"{tally[outcome]:,} {outcome}" for outcome in ("skipped", "could not run") if tally[outcome]]
        others += count_of_excused(self._excused)
        terminalreporter.line(", ".join([f"{count(tally['ran'], 'wheel test')} ran", *others]), yellow=not tally["ran"])

    def _note_blocks(self) -> list[str]:
        """Each note once, as the first of the files that share it has it. The same files have one heading."""
        notes_of: dict[str, list[str]] = {}
        for by_file in self._notes.values():
            first, *others = sorted(by_file)
            files = f"{first} and {count(len(others), 'other file')}" if others else first
            notes_of.setdefault(files, []).append(textwrap.indent("\n".join(by_file[first]), "  "))
        blocks = []
        for files, notes in sorted(notes_of.items()):
            first_note, *other_notes = sorted(notes)
            blocks += [f"{files}: does not fail the run:\n{first_note}", *other_notes]
        return blocks

    def _skip_lines(self, *, is_verbose: bool) -> list[str]:
        if is_verbose:
            return [f"skipped: {', '.join(names)} ({reason})" for reason, names in self._skipped.items()]
        missing_inputs = OptionNames().missing_inputs
        lines = [f"{listing(names)} ({why})" for why, names in self._skipped.items() if why not in missing_inputs]
        skips = [(name, reason) for reason, names in self._skipped.items() for name in names]
        return [f"skipped: {line}" for line in [*shortened(lines), lack_of_inputs(skips, missing_inputs)] if line]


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
