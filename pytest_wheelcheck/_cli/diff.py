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
    colour = use_colour()
    has_differences = False
    for under_test in start(arguments, [arguments.new]).own_wheels():
        if arguments.old is None:
            earlier = under_test.previous.last_published()
        else:
            earlier = under_test.previous.from_source(arguments.old, Path.cwd())
        if earlier is None:
            raise WheelcheckError(
                f"nothing to compare {under_test.wheel.filename} with; {under_test.previous.why_none}"
            )
        old = require_file(earlier, "METADATA")
        new = require_file(under_test.wheel, "METADATA")
        lines = changes(old, new, Ignores()).lines()
        summary = count(len(lines), "difference") if lines else "the same files and metadata"
        old_size = human_size(old.path.stat().st_size)
        new_size = human_size(new.path.stat().st_size)
        print(printable(f"{old.filename} -> {new.filename}: {summary} ({old_size} -> {new_size})"))
        for line in lines:
            sign = line[0]
            print(paint(sign, _STYLES[sign], colour) + printable(line)[1:])
        has_differences |= bool(lines)
    return FOUND if has_differences else CLEAN
