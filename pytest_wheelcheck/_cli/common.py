"""What several commands share."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from .._settings import Settings, load_settings


def add_config_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="PATH", help="settings from this file, not ./pyproject.toml")


def settings_for(arguments: argparse.Namespace) -> Settings:
    return load_settings(Path.cwd(), arguments.config)


def use_colour() -> bool:
    """Only on a terminal, and not against NO_COLOR."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
