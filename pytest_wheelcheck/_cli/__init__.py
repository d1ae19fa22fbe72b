"""The wheelcheck command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments) -> int`."""

from __future__ import annotations

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn, TextIO

from .._engine.request import IS_EMPTY
from .._errors import BuildFailed, WheelcheckError
from .._memory import tune_for_parsing
from .._report.terminal import width_of, wrapped
from .._secrets import without_secrets
from .._signals import Terminated, termination_as_interrupt
from .._text import printable
from .status import COULD_NOT_CHECK, FOUND, INTERRUPTED

_COMMANDS = {
    "check": "run the rules on wheels",
    "fix": "fix the project's configuration, and verify the edit with a build",
    "log": "summarise a build log, root cause first",
    "show": "show a wheel's files, tags, requirements and binaries",
    "diff": "show what changed between two wheels",
    "build": "build a wheel, and keep its log",
    "init": "write a first test file from today's wheel",
    "rules": "list the rules, or explain one",
}


class _CommandParser(argparse.ArgumentParser):
    """A parser whose errors hide secrets. argparse repeats a bad argument, which may be a URL with a password."""

    def error(self, message: str) -> NoReturn:
        super().error(without_secrets(message))


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status. Without `argv`, the process's own arguments are used."""
    words = list(sys.argv[1:] if argv is None else argv)
    # A character that the output's encoding lacks is escaped, so that it cannot crash the report. On Windows,
    # redirected output defaults to the ANSI code page, which consoles do not use, so UTF-8 is written instead.
    encoding = "utf-8" if sys.platform == "win32" else None
    _reconfigure([sys.stdout, sys.stderr], encoding)
    if argv is None:
        tune_for_parsing()  # The process runs only this command.
    try:
        with termination_as_interrupt():
            return _run(words)
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Otherwise the flush at exit fails again.
        return COULD_NOT_CHECK


def _run(words: Sequence[str]) -> int:
    """Parse the arguments and run the subcommand. Turn an error or an interrupt into a message and an exit status."""
    try:
        try:
            arguments = _parser(words[:1]).parse_args(words)
            if getattr(arguments, "format", "text") != "text":
                _reconfigure([sys.stdout], "utf-8")  # A program reads this output, and expects UTF-8 in any locale.
            status: int = arguments.run(arguments)
            return status
        finally:
            sys.stdout.flush()
    except (WheelcheckError, OSError) as error:
        if _is_closed_pipe(error):
            raise
        for line in f"wheelcheck: error: {without_secrets(str(error))}".split("\n"):
            print(wrapped(printable(line), width_of(sys.stderr)), file=sys.stderr)
        return FOUND if isinstance(error, BuildFailed) else COULD_NOT_CHECK
    except KeyboardInterrupt as interrupt:
        with suppress(OSError):  # After SIGHUP there is no terminal to print to.
            print("wheelcheck: interrupted", file=sys.stderr)
        return interrupt.status if isinstance(interrupt, Terminated) else INTERRUPTED


def _reconfigure(streams: Sequence[TextIO], encoding: str | None) -> None:
    for stream in streams:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _is_closed_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        # Windows reports a write to a closed pipe as EINVAL. Other EINVAL errors have a file name or a Windows code.
        return error.filename is None and error.winerror is None
    return isinstance(error, BrokenPipeError)


def _parser(first_word: Sequence[str]) -> argparse.ArgumentParser:
    """Return the argument parser. `first_word` holds the first command-line argument, if there is one.

    Only the subcommand that it names gets its options, so that the other subcommands' modules are not imported.
    """
    parser = _CommandParser(
        prog="wheelcheck",
        description="Check the wheel that your users get.",
        epilog="Exit status: 0 clean; 1 findings, differences or a failed build; 2 could not check.",
        allow_abbrev=False,
    )
    version = _version() if "--version" in first_word else ""
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in first_word:
            module = import_module(f"{__name__}.{name}")
            _refuse_empty_values(command)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _refuse_empty_values(command: argparse.ArgumentParser) -> None:
    """Make every text or path argument refuse an empty value. An empty path would mean the working folder."""

    def non_empty(value: str) -> str:
        if not value.strip():
            raise argparse.ArgumentTypeError(f"the value {IS_EMPTY}")
        return value

    command.register("type", None, non_empty)
    command.register("type", Path, lambda value: Path(non_empty(value)))


def _version() -> str:
    from importlib.metadata import version

    return f"wheelcheck {version('pytest-wheelcheck')}"
