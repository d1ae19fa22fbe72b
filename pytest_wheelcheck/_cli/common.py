"""What several commands share."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .._engine.request import Given, Host, OptionNames, Request
from .._engine.run import Run
from .._settings import Settings
from .._text import printable, redact

_NAMES = OptionNames(
    wheel="`wheelcheck check {wheel}`",
    wheelhouse="the folder of its wheels",
    project="`wheelcheck check .`",
    log="--log",
    source="--source",
    previous="--previous",
)


class _Terminal(Host):
    def progress(self, line: str) -> None:
        say(line)

    def remark(self, line: str) -> None:
        say(line)

    def announce(self, filename: str, description: str, named_by: str, *, was_built: bool) -> None:
        if was_built or named_by:  # any other is the very file that the user typed
            say(f"{filename}: {description}")


def add_config_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="PATH", help="settings from this file, not ./pyproject.toml")


def start(arguments: argparse.Namespace, sources: Iterable[str | None] = (), **more: Any) -> Run:
    """A run on the given sources, or else on those that pytest would test. `more` are fields of the request."""
    here = Path.cwd()
    named = [Given(text, "") for text in sources if text is not None]
    return Run(Request(here, here, _NAMES, named, config=given(arguments.config, "--config"), **more), _Terminal())


def given(text: str | None, option: str) -> Given | None:
    return None if text is None else Given(text, option)


def settings_for(arguments: argparse.Namespace) -> Settings:
    return start(arguments).inputs.settings


def use_colour() -> bool:
    """Only on a terminal, and not against NO_COLOR."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(line: str) -> None:
    """On standard error, so that standard output is the result alone."""
    print(f"wheelcheck: {printable(redact(line))}", file=sys.stderr, flush=True)
