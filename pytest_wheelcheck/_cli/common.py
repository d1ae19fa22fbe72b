"""What several commands share."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .._errors import WheelcheckError
from .._settings import Settings, load_settings
from .._text import printable

if TYPE_CHECKING:
    from .._api.wheel import Wheel


def add_config_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="PATH", help="settings from this file, not ./pyproject.toml")


def settings_for(arguments: argparse.Namespace) -> Settings:
    return load_settings(Path.cwd(), arguments.config)


def use_colour() -> bool:
    """Only on a terminal, and not against NO_COLOR."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def get_wheels(sources: Sequence[str], settings: Settings, log: Path | None = None) -> list[Wheel]:
    """The wheels of the given sources, or else those that pytest would test."""
    from .._engine.under_test import Sources, default_sources, in_cibuildwheel
    from .._sources.getting import plan

    here = Path.cwd()
    found = Sources(tuple(sources), here) if sources else default_sources(os.environ, lambda: settings, here, here)
    if not (sources or found.named_by) and in_cibuildwheel(os.environ):
        raise WheelcheckError("inside cibuildwheel, name the wheel: wheelcheck check {wheel}")
    planned = {each.key: each for text in found.texts for each in plan(text, settings, found.base)}
    wheels = []
    for each in planned.values():
        wheels.append(each.get(progress=say, log=log))
        if each.builds or found.named_by:
            say(f"{wheels[-1].filename}: {wheels[-1]._origin.description}")
    return wheels


def say(line: str) -> None:
    """On standard error, so that standard output is the result alone."""
    print(f"wheelcheck: {printable(line)}", file=sys.stderr, flush=True)
