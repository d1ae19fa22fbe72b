"""What several commands share: starting a run, and printing its progress."""

from __future__ import annotations

import argparse
import os
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from .._engine.request import Given, Host, OptionNames, Request
from .._engine.run import Run
from .._report.terminal import width_of, wrapped
from .._settings import Settings
from .._text import printable, redact

NAMES = OptionNames(
    wheel="`wheelcheck check {wheel}`",
    wheelhouse="the folder of its wheels",
    project="`wheelcheck check .`",
    log="--log",
    source="--source",
    previous="--previous",
)
_ERASE_LINE_ABOVE = "\x1b[F\x1b[K"


class _Terminal(Host):
    """Shows a run's progress on stderr.

    With `is_verbose`, every step is shown. Otherwise a terminal shows only the latest step, and a pipe only the first.
    """

    def __init__(self, *, is_verbose: bool) -> None:
        self._is_verbose = is_verbose
        self._last_line_is_a_step = False
        self._steps: list[str] = []

    def progress(self, line: str) -> None:
        self._steps.append(line)
        if self._is_verbose:
            say(line)
        elif _takes_escapes(sys.stderr):
            self._replace_step(line)
        elif len(self._steps) == 1:
            print(_on_one_line(line), file=sys.stderr, flush=True)

    def _replace_step(self, line: str) -> None:
        erase = _ERASE_LINE_ABOVE if self._last_line_is_a_step else ""
        print(erase + _on_one_line(line), file=sys.stderr, flush=True)
        self._last_line_is_a_step = True

    def remark(self, line: str) -> None:
        self._last_line_is_a_step = False
        say(line)

    def announce(self, filename: str, description: str, named_by: str, *, was_built: bool) -> None:
        if not (was_built or named_by):
            return  # The user typed this very file's name.
        # A description such as "built from X" is omitted if the progress line "building a wheel from X" was printed.
        how = description.removeprefix("built")
        if not any(step.endswith(how) for step in self._steps):
            self.remark(f"{filename}: {description}")


def add_config_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="PATH", help="settings from this file, not ./pyproject.toml")


def start(arguments: argparse.Namespace, sources: Iterable[str | None] = (), **request_fields: Any) -> Run:
    """Create the engine's `Run` for the named wheels or projects, or else for those that pytest would test."""
    here = Path.cwd()
    named = [Given(text, "") for text in sources if text is not None]
    # Only `check` has -v, and is brief without it. The other commands show every step.
    terminal = _Terminal(is_verbose=getattr(arguments, "verbose", True))
    config = given(arguments.config, "--config")
    return Run(Request(here, here, NAMES, named, config=config, **request_fields), terminal)


def given(text: str | None, option: str) -> Given | None:
    """Return an option's value together with the option's name, or None if the option was not given."""
    return None if text is None else Given(text, option)


def settings_for(arguments: argparse.Namespace) -> Settings:
    return start(arguments).inputs.settings


def use_colour() -> bool:
    return _takes_escapes(sys.stdout)


def _takes_escapes(stream: TextIO) -> bool:
    """Return whether the stream is a terminal that takes escape codes, and NO_COLOR is not set."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(line: str) -> None:
    """Print a line on stderr, so that stdout has only the result."""
    print(wrapped(_labelled(line), width_of(sys.stderr)), file=sys.stderr, flush=True)


def _on_one_line(step: str) -> str:
    """Shorten a step to the terminal's width. A line that the terminal breaks in two could not be erased whole."""
    text = _labelled(step)
    width = width_of(sys.stderr)
    return textwrap.shorten(text, width - 1, placeholder=" ...") if width else text


def _labelled(line: str) -> str:
    return f"wheelcheck: {printable(redact(line))}"
