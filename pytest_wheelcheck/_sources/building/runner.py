"""Running the commands of one build, with one log and one time limit."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..._errors import hide_expected
from ..._log.reading import open_log
from ..._text import count
from .. import cache, process
from ..origin import Progress

__tracebackhide__ = hide_expected


class StepFailed(Exception):
    """A step of a build went wrong. The message says how, as in "the build failed", and the log has the cause."""


class Runner:
    """Runs commands with the build's variables, `env`. `mask` removes the secrets from a line that is to be shown."""

    def __init__(
        self, log: Path, env: Mapping[str, str], timeout: float | None, progress: Progress, mask: Callable[[str], str]
    ) -> None:
        self.log = log
        self.env = env
        self._timeout = timeout
        self._progress = progress
        self._mask = mask
        self._seconds_used = 0.0  # Only the time of commands counts, and not the wait for another run's lock.
        log.touch()

    def write(self, *lines: str) -> None:
        """Add lines of our own to the log."""
        with self.log.open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)

    def run(
        self,
        command: Sequence[str | Path],
        extra_env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        output: Path | None = None,
    ) -> int:
        """Run a command and return its exit status. Its output goes to the log, or else to the file `output`.

        By default it runs in the current folder, because paths in pip's and uv's variables are relative to that.
        """
        output = output or self.log
        started = time.monotonic() - self._seconds_used

        def report() -> None:
            message = f"still building after {duration(time.monotonic() - started)}"
            for line in process.last_lines(output, 1):
                message += f"; its last line: {self._mask(line).strip()[:100]}"
            self._progress(message)

        env = {**self.env, **(extra_env or {})}
        deadline = None if self._timeout is None else started + self._timeout
        status = process.run(command, cwd or Path.cwd(), env, output, deadline=deadline, on_tick=report)
        self._seconds_used = time.monotonic() - started
        if status is None:
            raise self.own_failure(f"the build timed out after {self._timeout:g} seconds")
        if status < 0:
            raise self.own_failure(f"the build was ended by signal {-status}")
        return status

    def check(self, command: Sequence[str | Path], extra_env: Mapping[str, str] | None = None) -> None:
        """Run a command that has to succeed."""
        if status := self.run(command, extra_env):
            raise self.tool_failure(status)

    def tool_failure(self, status: int) -> StepFailed:
        """Return the error for a tool that exited with a non-zero status.

        The message gives the status only if no cause of the failure can be found in the log.
        """
        if open_log(self.log).cause:
            return StepFailed("the build failed")
        return StepFailed(f"the build failed with {process.describe_status(status)}")

    def own_failure(self, problem: str) -> StepFailed:
        """Return the error for a failure that we detected ourselves, such as a timeout, and append it to the log."""
        self.write("", f"wheelcheck: error: {problem}")
        return StepFailed(problem)


def duration(seconds: float) -> str:
    """Return a length of time in words, such as "3 minutes"."""
    if seconds < 120:
        return count(round(max(seconds, 0)), "second")
    if seconds < 2 * cache.HOUR:
        return count(round(seconds / 60), "minute")
    return count(round(seconds / cache.HOUR), "hour")
