"""wheelcheck diff"""

from __future__ import annotations

import argparse
from pathlib import Path

from .._analysis.compare.changes import changes
from .._analysis.compare.manifest import Ignores
from .._checks.matchers.arguments import require_file
from .._errors import WheelcheckError
from .._report.text import paint
from .._text import count, human_size, printable
from .common import add_config_argument, start, use_colour
from .status import CLEAN, FOUND

_STYLES = {"-": "error", "+": "ok", "~": "note"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old", nargs="?", metavar="OLD", help="a SOURCE (default: the last release published before NEW)"
    )
    parser.add_argument("new", metavar="NEW", help="a SOURCE")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    differs, colour = False, use_colour()
    for subject in start(arguments, [arguments.new]).subjects():
        if arguments.old is None:
            earlier = subject.previous.last_published()
        else:
            earlier = subject.previous.from_source(arguments.old, Path.cwd())
        if earlier is None:
            raise WheelcheckError(f"nothing to compare {subject.wheel.filename} with; {subject.previous.why_none}")
        old, new = require_file(earlier, "METADATA"), require_file(subject.wheel, "METADATA")
        lines = changes(old, new, Ignores()).lines()
        summary = count(len(lines), "difference") if lines else "the same files and metadata"
        sizes = " -> ".join(human_size(wheel.path.stat().st_size) for wheel in (old, new))
        print(printable(f"{old.filename} -> {new.filename}: {summary} ({sizes})"))
        for line in lines:
            print(paint(line[0], _STYLES[line[0]], colour) + printable(line)[1:])
        differs |= bool(lines)
    return FOUND if differs else CLEAN
