"""Plain sentences, with no severity, in which a build script says that it skips an optional extension."""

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
