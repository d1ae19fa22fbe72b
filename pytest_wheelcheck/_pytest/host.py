"""The engine's `Host` for pytest: printing progress, suspending capture, and sharing between xdist workers."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

import pytest

from .._engine.once import attempt, result
from .._engine.request import Host
from .._engine.verdict import Excused
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding
from .._report.causes import Cause
from .._report.sharing import identity_in
from .._report.text import describe
from .._sources.cache import key_of
from .._sources.origin import Found
from .._text import printable, redact
from .summary import Note

__tracebackhide__ = hide_expected


class PytestHost(Host):
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        # All of these are collected until the next test's report carries them to the summary.
        self.summary_lines: list[str] = []
        self.skipped: dict[str, str] = {}  # The reason for each skipped check, by its name.
        self.notes: list[Note] = []
        self.excused: set[Excused] = set()

    def progress(self, line: str) -> None:
        line = printable(redact(f"wheelcheck: {line}"))
        if hasattr(self._config, "workerinput"):
            print(f"\n{line}", file=sys.stderr, flush=True)  # An xdist worker reaches the terminal only by stderr.
        elif self._config.pluginmanager.has_plugin("terminalreporter"):
            terminal = self._config.get_terminal_writer()
            terminal.line(f"\n{line}" if terminal.width_of_current_line else line)
            terminal.flush()

    def announce(self, filename: str, description: str, named_by: str, *, was_built: bool) -> None:
        line = f"{filename}: {description}"
        if named_by:
            line += f" ({named_by})"
        self.summary_lines.append(line)

    def remark(self, line: str) -> None:
        self.summary_lines.append(line)

    def note(self, finding: Finding, filename: str) -> None:
        """Have the summary show a finding that does not fail."""
        self.notes.append((identity_in(finding, filename), filename, list(describe(Cause(finding)))))

    def real_streams(self) -> AbstractContextManager[object]:
        capture = self._config.pluginmanager.get_plugin("capturemanager")
        return capture.global_and_fixture_disabled() if capture else nullcontext()

    def share(self, key: str, get: Callable[[], Found]) -> Found:
        """Call `get` in the first worker that asks for `key`. The other workers wait, and get its result or error.

        If that worker is killed, the system frees its lock. No outcome is stored then, so the next worker calls `get`.
        """
        folder = self._shared_folder()
        if folder is None:
            return get()
        from filelock import FileLock

        file = folder / key_of(key)
        try:
            folder.mkdir(exist_ok=True)
            lock = FileLock(file.with_suffix(".lock")).acquire()
        except OSError as error:
            raise WheelcheckError(f"cannot share wheels between workers in {folder}: {error.strerror}") from None
        outcome: Found | WheelcheckError
        with lock:
            if file.exists():
                outcome = pickle.loads(file.read_bytes())
            else:
                outcome = attempt(get)
                with suppress(OSError):  # on a full disk, the next worker only repeats the work
                    partial = file.with_suffix(".part")
                    partial.write_bytes(pickle.dumps(outcome))
                    partial.replace(file)
        return result(outcome)

    def _shared_folder(self) -> Path | None:
        """Return a folder for all workers. It is in the controller's temporary folder, which is private."""
        worker = getattr(self._config, "workerinput", None)
        worker_temp_folder = self._config.getoption("basetemp", None)
        if not (worker and worker_temp_folder):
            return None
        return Path(worker_temp_folder).parent / f".wheelcheck-{worker['testrunuid']}"
