"""wheelcheck diff"""

from __future__ import annotations

import argparse
from pathlib import Path

from .._analysis.compare.changes import changes
from .._analysis.compare.manifest import Ignores
from .._engine.evidence import first_release
from .._errors import WheelcheckError
from .._report.text import paint
from .._sources.getting import fetch_for, fetch_previous
from .._text import count, human_size, printable
from . import CLEAN, FOUND
from .common import add_config_argument, get_wheels, settings_for, use_colour

_STYLES = {"-": "error", "+": "ok", "~": "note"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old", nargs="?", metavar="OLD", help="a SOURCE (default: the last release published before NEW)"
    )
    parser.add_argument("new", metavar="NEW", help="a SOURCE")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    differs, colour = False, use_colour()
    for new in get_wheels([arguments.new], settings_for(arguments)):
        old = fetch_previous(new) if arguments.old is None else fetch_for(arguments.old, new, Path.cwd())
        if old is None:
            raise WheelcheckError(f"nothing to compare {new.filename} with; {first_release(new)}")
        lines = changes(old._having("METADATA"), new._having("METADATA"), Ignores()).lines()
        summary = count(len(lines), "difference") if lines else "the same files and metadata"
        sizes = f"{human_size(old.size)} -> {human_size(new.size)}"
        print(printable(f"{old.filename} -> {new.filename}: {summary} ({sizes})"))
        for line in lines:
            print(paint(line[0], _STYLES[line[0]], colour) + printable(line)[1:])
        differs |= bool(lines)
    return FOUND if differs else CLEAN
