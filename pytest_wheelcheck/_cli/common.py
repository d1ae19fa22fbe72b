"""What several commands share."""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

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
_QUIET_SECONDS = 20


class _Terminal(Host):
    """Unless it `is_verbose`, it shows the first step, and a later one only when the user has been kept waiting."""

    def __init__(self, *, is_verbose: bool) -> None:
        self._is_verbose = is_verbose
        self._last_shown: float | None = None
        self._steps: list[str] = []

    def progress(self, line: str) -> None:
        self._steps.append(line)
        now = time.monotonic()
        if self._is_verbose or self._last_shown is None or now - self._last_shown >= _QUIET_SECONDS:
            self._last_shown = now
            say(line)

    def remark(self, line: str) -> None:
        say(line)

    def announce(self, filename: str, description: str, named_by: str, *, was_built: bool) -> None:
        if not (was_built or named_by):
            return  # it is the very file that the user typed
        # The description of a plain build only repeats how the step said that it would be built.
        if not any(step.endswith(description.removeprefix("built")) for step in self._steps):
            say(f"{filename}: {description}")


def add_config_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="PATH", help="settings from this file, not ./pyproject.toml")


def start(arguments: argparse.Namespace, sources: Iterable[str | None] = (), **more: Any) -> Run:
    """A run on the given sources, or else on those that pytest would test. `more` are fields of the request."""
    here = Path.cwd()
    named = [Given(text, "") for text in sources if text is not None]
    # Only `check` has -v, and is brief without it.
    terminal = _Terminal(is_verbose=getattr(arguments, "verbose", True))
    return Run(Request(here, here, NAMES, named, config=given(arguments.config, "--config"), **more), terminal)


def given(text: str | None, option: str) -> Given | None:
    return None if text is None else Given(text, option)


def settings_for(arguments: argparse.Namespace) -> Settings:
    return start(arguments).inputs.settings


def use_colour() -> bool:
    """Only on a terminal, and not against NO_COLOR."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(line: str) -> None:
    """On standard error, so that standard output is the result alone."""
    print(wrapped(f"wheelcheck: {printable(redact(line))}", width_of(sys.stderr)), file=sys.stderr, flush=True)
