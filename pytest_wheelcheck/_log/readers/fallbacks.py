"""A build script that gives up an optional extension and says so in plain words, with no severity."""

from __future__ import annotations

from re import Match

from ..grammar import Reader
from ..patterns import GAVE_UP_LINE
from ..scan import Scan

reader = Reader(fallback=True)


@reader.on(GAVE_UP_LINE)
def _gave_up(scan: Scan, match: Match[str]) -> bool:
    if not scan.is_in_build:
        return False
    scan.report("warning", "backend", match.string.strip("*!#= "))
    return True
