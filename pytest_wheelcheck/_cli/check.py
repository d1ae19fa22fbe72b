"""wheelcheck check"""

from __future__ import annotations

import argparse

from .._matchers import rules
from .._report import json
from .._wheel.wheel import Wheel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*")
    parser.add_argument("--format")
    parser.add_argument("--select", action="append", default=[])
    parser.add_argument("--previous")
    parser.add_argument("--source")


def run(arguments: argparse.Namespace) -> int:
    print(json.render([rules.verdict(Wheel(path), arguments.select) for path in arguments.sources]))
    return 0
