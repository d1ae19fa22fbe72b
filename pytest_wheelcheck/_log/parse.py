"""Read a log's lines once, from first to last."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from .facts import Facts, Level
from .lines import Lines
from .readers import grammar
from .scan import Scan

OwnPatterns = Sequence[tuple[Level, re.Pattern[str]]]


def parse(blocks: Iterable[str], own_patterns: OwnPatterns) -> Facts:
    """The facts of unwrapped text."""
    read_line = grammar().read

    def read(scan: Scan) -> None:
        for line in scan.lines:
            if own_patterns:
                number = scan.lines.number
                read_line(scan, line)
                _try_own(scan, line, number, own_patterns)
            else:
                read_line(scan, line)

    scan = Scan(Lines(blocks), grammar().opens_line, read)
    read(scan)
    return scan.finish()


def _try_own(scan: Scan, line: str, number: int, own_patterns: OwnPatterns) -> None:
    for level, pattern in own_patterns:
        if match := pattern.search(line):
            if scan.reported != (level, number):
                parts = match.groupdict()
                place = parts.get("line") if re.fullmatch(r"\d{1,9}", parts.get("line") or "") else None
                message = parts.get("message") or line
                scan.report(level, "custom", message, parts.get("file"), place, parts.get("code"), at=number)
            return
