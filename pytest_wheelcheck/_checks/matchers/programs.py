"""Installation.run: runs a command of the installed wheel, and finds the cause if it fails."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..._errors import hide_expected
from ..._secrets import Scrubber
from ..._sources import process
from ..._sources.installing import commands
from ..._sources.installing.commands import CommandResult
from ..._sources.installing.venv import Venv
from ..._text import did_you_mean, listing
from ..rule import Problem

__tracebackhide__ = hide_expected

_MOST_LINES = 20
_NOT_STARTED = CommandResult(None, "", "")


def run(
    venv: Venv,
    arguments: Sequence[str],
    extra_env: Mapping[str, str],
    stdin: str,
    timeout: float | None,
    cwd: Path | None,
) -> tuple[CommandResult, list[Problem]]:
    """Run the command, and return its result with a problem if it failed."""
    scratch = commands.empty_folder(venv)
    cwd = cwd or scratch
    env = commands.variables(venv, cwd, extra_env)
    scrub = Scrubber(env)
    program = commands.find_program(venv, arguments[0], env, cwd)
    if program is None:
        return _NOT_STARTED, [_no_such_command(venv, scrub(arguments[0]))]
    shown = scrub(shlex.join(arguments))
    if len(shown) > 100:
        shown = shown[:97] + "..."
    shown = f"`{shown}` from {venv.wheel.filename}"
    try:
        result = commands.execute(venv, [program, *arguments[1:]], cwd, env, stdin, timeout, scratch.parent)
    except OSError as error:
        return _NOT_STARTED, [Problem(f"{error.strerror}: {shown} cannot be started", hint="correct its #! line")]
    if result.status == 0:
        return result, []
    stdout = scrub(result.stdout.replace(f"{venv.site_packages}/", ""))
    stderr = scrub(result.stderr.replace(f"{venv.site_packages}/", ""))
    cause = _cause(stderr) or _cause(stdout)
    if result.status is None:
        headline = f"timed out after {timeout:g} seconds: {shown}"
    elif result.status > 0 and cause:  # A negative status means a signal, which the output does not explain.
        headline = f"{cause}: {shown} ended with {process.describe_status(result.status)}"
    else:
        headline = f"ended with {process.describe_status(result.status)}: {shown}"
    return result, [Problem(headline, details=(*_tail("stderr", stderr), *_tail("stdout", stdout)))]


def _no_such_command(venv: Venv, name: str) -> Problem:
    known = commands.scripts(venv)
    if " " in name:
        hint = "pass the program and each argument as a string of its own"
    else:
        hint = "declare it in [project.scripts], or give the full path of a program from elsewhere"
    message = f"there is no command {name!r} in the environment of {venv.wheel.filename}{did_you_mean(name, known)}"
    return Problem(message, hint=hint, details=(f"it has: {listing(known, 20)}",))


def _cause(output: str) -> str:
    """Return the line of the output that best explains a failure, or '' if there is no output."""
    lines = [line.rstrip() for line in output.splitlines() if line.strip()]
    if not lines:
        return ""
    cause = _last_exception(lines) or _last_error(lines) or lines[-1]
    return cause.strip()[:300]


def _last_exception(lines: list[str]) -> str | None:
    """Return the exception of the last traceback, which is the first line after it that is not indented."""
    starts = [index for index, line in enumerate(lines) if line == "Traceback (most recent call last):"]
    if not starts:
        return None
    for line in lines[starts[-1] + 1 :]:
        if not line[0].isspace():
            return line
    return None


def _last_error(lines: list[str]) -> str | None:
    for line in reversed(lines[-_MOST_LINES:]):
        if re.search(r"(?i)(error|fatal):", line):
            return line
    return None


def _tail(name: str, output: str) -> list[str]:
    """Return the last lines of a stream's output, indented below a heading with the stream's name."""
    lines = [f"  {line[:300]}" for line in output.rstrip().splitlines()]
    if len(lines) > _MOST_LINES:
        return [f"{name}, the last {_MOST_LINES} of {len(lines):,} lines:", *lines[-_MOST_LINES:]]
    return [f"{name}:", *lines] if lines else []
