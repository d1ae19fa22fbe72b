"""Running other programs, and ending them on a timeout, on an interruption, or when we exit."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from .._errors import hide_expected
from .._text import printable, redact
from . import windows_job

__tracebackhide__ = hide_expected

TICK = 10.0  # The seconds between two calls of `on_tick`.
_GRACE = 2.0  # The seconds that a process gets between SIGTERM and SIGKILL.


def run(
    command: Sequence[str | Path],
    cwd: Path,
    env: Mapping[str, str],
    log: Path,
    *,
    deadline: float | None = None,
    on_tick: Callable[[], object] | None = None,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stderr: IO[bytes] | int = subprocess.STDOUT,
) -> int | None:
    """Run a command, append its output to `log`, and return its exit status.

    Return None if the command was ended at `deadline`, which is a value of time.monotonic().
    """
    # The output goes to a file, because a daemon that a compiler starts would hold a pipe open for ever.
    with (
        log.open("ab") as output,
        _started(command, cwd=cwd, env=env, stdin=stdin, stdout=output, stderr=stderr) as process,
    ):
        while True:
            seconds_left = TICK if deadline is None else deadline - time.monotonic()
            if seconds_left <= 0:
                return None
            with suppress(subprocess.TimeoutExpired):
                return process.wait(min(seconds_left, TICK))
            if on_tick and seconds_left >= TICK:
                on_tick()


def describe_status(status: int) -> str:
    """Describe an exit status: 'status 1', 'signal SIGSEGV', or 'status 0xC0000005' for a crash on Windows."""
    if -status in set(signal.Signals):
        return f"signal {signal.Signals(-status).name}"
    return f"status 0x{status:X}" if status >= 2**31 else f"status {status}"


def last_lines(log: Path, most: int) -> list[str]:
    """Return the last lines of a log that are not blank, without secrets or control characters."""
    with log.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        start = file.seek(max(0, size - 2**14))
        lines = file.read().decode("utf-8", "replace").splitlines()
    if start:
        lines = lines[1:]  # The first line is probably cut.
    cleaned = [printable(redact(line.rstrip())) for line in lines if line.strip()]
    return cleaned[-most:]


if sys.platform == "win32":

    @contextmanager
    def _started(command: Sequence[str | Path], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Start a process. If it still runs when the block is left, end it and all its descendants."""
        process = subprocess.Popen(command, creationflags=windows_job.CREATE_SUSPENDED, **options)
        try:
            with closing(windows_job.Job()) as job:
                job.start(process.pid)
                yield process
                if process.poll() is not None:
                    job.release()  # A compiler's server may be working for other builds too.
        finally:
            process.kill()
            process.wait()

else:

    @contextmanager
    def _started(command: Sequence[str | Path], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Start a process. If it still runs when the block is left, end it and all its descendants."""
        process = subprocess.Popen(command, start_new_session=True, **options)
        try:
            with _killed_if_we_die(process.pid):
                yield process
        finally:
            if process.poll() is None:
                _end_tree(process)

    @contextmanager
    def _killed_if_we_die(group: int) -> Iterator[None]:
        """Make sure that a process group is killed if our own process dies inside the block, even by SIGKILL.

        A watchdog shell reads from a pipe. When we leave the block, we write a line to the pipe and the shell exits. If
        we die first, the shell reads the end of the file, and kills the group.
        """
        if not os.access("/bin/sh", os.X_OK):
            yield
            return
        script = f"read _ || {{ kill -TERM -{group}; sleep 1; kill -KILL -{group}; }}"
        with subprocess.Popen(
            ["/bin/sh", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as watcher:
            try:
                yield
            finally:
                watcher.communicate(b"\n")

    def _end_tree(process: subprocess.Popen[bytes]) -> None:
        """Send SIGTERM to the process and its descendants, and SIGKILL once it exits or `_GRACE` has passed."""
        # Tools such as ninja give their children process groups of their own.
        groups = _groups_below(process.pid)
        try:
            _signal(groups, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE)
        finally:
            _signal(groups, signal.SIGKILL)
        process.wait()

    def _signal(groups: set[int], number: int) -> None:
        for group in groups:
            with suppress(OSError):
                os.killpg(group, number)

    def _groups_below(leader: int) -> set[int]:
        """Return the process groups of a session's leader, of the session's members and of their descendants."""
        children: dict[int, list[int]] = {}
        waiting = {leader}
        for pid, parent in _processes():
            children.setdefault(parent, []).append(pid)
            with suppress(OSError):
                if os.getsid(pid) == leader:
                    waiting.add(pid)
        groups = {leader}
        while waiting:
            pid = waiting.pop()
            waiting.update(children.pop(pid, ()))
            with suppress(OSError):
                groups.add(os.getpgid(pid))
        return groups - {os.getpgid(0)}

    def _processes() -> Iterator[tuple[int, int]]:
        """Yield the id of each process with that of its parent."""
        if sys.platform == "linux":  # Slim containers have no ps.
            for folder in Path("/proc").glob("[0-9]*"):
                with suppress(OSError, IndexError):
                    fields_after_name = (folder / "stat").read_bytes().rpartition(b")")[2].split()
                    yield int(folder.name), int(fields_after_name[1])
        else:
            with suppress(OSError):
                table = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, check=False)
                for line in table.stdout.splitlines():
                    pid, parent = line.split()
                    yield int(pid), int(parent)
