"""Runs the probe, which imports each module as if nothing else had been imported, and reads its reports."""

from __future__ import annotations

import ast
import os
import re
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..._secrets import Scrubber
from ..._sources import process
from ..._sources.installing import commands
from ..._sources.installing.venv import Venv
from ..._text import count
from . import probe
from .plan import Step, parent_of, steps_for
from .results import Frame, ImportFault, Trial

# One import may take this many seconds.
IMPORT_TIMEOUT = 60
_MOST_JOBS = 4


def try_each(venv: Venv, names: Iterable[str], seconds: int | None = None) -> dict[str, Trial]:
    """Import each module or `module:attribute`, and the packages above them. Return the results by name.

    A name has no result if a package above it failed, or if it was not tried because other imports hung.
    """
    return _ProbeRunner(venv, steps_for(names), seconds or IMPORT_TIMEOUT).run()


class _Stalled(Exception):
    """Raised if an import hangs and the timeout inside the probe script does not fire.

    A module may have cancelled that timer, or a .pth file may hang before the timer is set.
    """


class _ProbeRunner:
    """Runs the script probe.py in the wheel's environment, and collects the result of each import.

    The script imports submodules in forks. An import gets a fresh process if no fork ran it, or if its failure may be
    due to forking. The docstring of `probe` describes the files through which the two sides communicate.
    """

    def __init__(self, venv: Venv, steps: list[Step], seconds: int) -> None:
        self._venv = venv
        self._steps = steps
        self._seconds = seconds
        self._cwd = commands.empty_folder(venv)
        self._folder = self._cwd.parent
        self._env = commands.variables(venv, self._cwd, {})
        self._scrub = Scrubber(self._env)
        self._started = self._last_message = self._last_advance = time.monotonic()
        self._last_report_count = 0

    def run(self) -> dict[str, Trial]:
        """Run every import whose parent package imported, and return the results by name."""
        plan = "".join(f"{step.name} {step.parent_index}\n" for step in self._steps)
        (self._folder / "plan").write_text(plan, encoding="utf-8")
        hangs = self._folder / "hangs"
        hangs.mkdir()
        trials: dict[str, Trial] = {}
        for number, step in enumerate(self._steps):
            parent = parent_of(step.name)
            if parent and (parent not in trials or trials[parent].failed):
                continue
            report = self._read(number, "report")
            if report is None or self._may_be_due_to_forking(number, report):
                if len(list(hangs.iterdir())) < probe.MOST_HANGS:
                    report = self._run_in_fresh_process(number)
                self._report_progress()
            if report is not None:
                trials[step.name] = self._trial(number, report)
        return trials

    def _may_be_due_to_forking(self, number: int, report: dict[str, Any]) -> bool:
        """Return whether a failure in a fork might not happen in a fresh process.

        A fork loses its parent's threads, and competes for files and ports with the forks that run beside it.
        """
        fork = self._read(number, "fork")
        if fork is None:
            return False
        had_threads = bool(fork["threads"] > 1)
        if "errors" not in report:
            has_crashed_or_hung = "status" in report
            return has_crashed_or_hung and had_threads
        error = ImportFault(*report["errors"][0])
        if error.kind in ("FileExistsError", "OSError"):
            return True
        lacks_something = error.kind.endswith(("ImportError", "NotFoundError"))
        return had_threads and not lacks_something

    def _run_in_fresh_process(self, number: int) -> dict[str, Any]:
        """Run the import with this number in a new process, and return its report.

        If the process died, the report has its exit code as `status`. A `status` of None means that the import hung.
        """
        for suffix in ("report", "fork"):
            (self._folder / f"{number}.{suffix}").unlink(missing_ok=True)
        hang = self._folder / "hangs" / f"{number}.hang"
        hang.unlink(missing_ok=True)
        # On macOS, the system's own libraries do not survive a fork.
        jobs = min(os.cpu_count() or 1, _MOST_JOBS) if sys.platform == "linux" else 0
        arguments = [probe.__file__, str(self._folder), str(number), str(self._seconds), str(jobs)]
        started = time.monotonic()
        command = [str(self._venv.python), "-I", "-u", *arguments]
        self._last_advance = started
        status = None
        with suppress(_Stalled):
            status = process.run(command, self._cwd, self._env, self._folder / f"{number}.log", on_tick=self._watch)
        report = self._read(number, "report")
        if report is not None:
            return report
        if time.monotonic() - started >= self._seconds:
            hang.touch()
            return {"status": None}
        return {"status": status}

    def _watch(self) -> None:
        """Raise `_Stalled` if no import has finished for longer than the time limit."""
        report_count = self._count_reports()
        if report_count != self._last_report_count:
            self._last_report_count = report_count
            self._last_advance = time.monotonic()
        elif time.monotonic() - self._last_advance > self._seconds + process.TICK:
            raise _Stalled
        self._report_progress()

    def _count_reports(self) -> int:
        return len(list(self._folder.glob("*.report")))

    def _report_progress(self) -> None:
        now = time.monotonic()
        if now - self._last_message >= process.TICK - 1:
            self._last_message = now
            elapsed = count(round(now - self._started), "second")
            done = f"{self._count_reports():,} of {len(self._steps):,}"
            self._venv.progress(f"still importing after {elapsed}: {done} done")

    def _read(self, number: int, suffix: str) -> dict[str, Any] | None:
        try:
            text = (self._folder / f"{number}.{suffix}").read_text(encoding="ascii")
            return dict(ast.literal_eval(text))
        except (FileNotFoundError, SyntaxError):  # The process ended before it had written the whole file.
            return None

    def _trial(self, number: int, report: dict[str, Any]) -> Trial:
        """Convert the probe's report for an import to a `Trial`. After a crash or a hang, read the log too."""
        if "errors" in report:
            errors = []
            for module, kind, text, missing, frames in report["errors"]:
                errors.append(ImportFault(module, kind, self._clean(text), missing, self._frames(frames)))
            return Trial(tuple(errors), frames=errors[0].frames)
        if "status" not in report:
            return Trial(is_callable=report.get("callable", False))
        if report["status"] is None:
            ended = f"took over {count(self._seconds, 'second')}"
        else:
            ended = f"ended Python with {process.describe_status(report['status'])}"
        output, frames = _split_at_dump(process.last_lines(self._folder / f"{number}.log", 400))
        last_output = tuple(self._clean(line) for line in output[-8:])
        return Trial(ended=ended, frames=self._frames(frames), output=last_output)

    def _frames(self, frames: Iterable[tuple[str, int]]) -> tuple[Frame, ...]:
        """Return the frames, without those of the probe and those such as <frozen importlib._bootstrap>."""
        kept = []
        for path, line in frames:
            if not path.startswith("<") and path != probe.__file__:
                kept.append(Frame(Path(self._clean(path)).as_posix(), line))
        return tuple(kept)

    def _clean(self, text: str) -> str:
        """Remove secrets from a text, and the path of the temporary site-packages, which the user will never see."""
        return self._scrub(text.replace(f"{self._venv.site_packages}{os.sep}", ""))


def _split_at_dump(lines: list[str]) -> tuple[list[str], list[tuple[str, int]]]:
    """Return a log's lines before faulthandler's dump, and the importing thread's frames, the innermost last."""
    start = len(lines)
    for index, text in enumerate(lines):
        if text.startswith(("Fatal Python", "Timeout (")):
            start = index
            break
    dump = "\n".join(lines[start:])
    threads = dump.partition("C stack trace")[0]  # Python 3.14 adds a C stack trace after the threads.
    # The dump has the importing thread last, and the innermost frame of each thread first.
    importing_thread = threads.rpartition("(most recent call first)")[2]
    frames = []
    for path, line in re.findall(r'File "(.*)", line (\d+)', importing_thread):
        frames.append((path, int(line)))
    frames.reverse()
    return lines[:start], frames
