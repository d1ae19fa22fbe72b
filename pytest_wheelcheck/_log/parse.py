"""Read a log's lines once, from first to last."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from .facts import Facts, Level
from .lines import Lines
from .readers import grammar
from .scan import Scan

OwnPatterns = Sequence[tuple[Level, re.Pattern[str]]]


def parse(blocks: Iterable[str], own_patterns: OwnPatterns) -> Facts:
    """The facts of unwrapped text."""
    scan = Scan(Lines(blocks), grammar())
    scan.grammar.read(scan, _also_matched(scan, own_patterns) if own_patterns else scan.lines)
    return scan.finish()


def _also_matched(scan: Scan, own_patterns: OwnPatterns) -> Iterator[str]:
    """The lines. After the readers have had one, the project's own patterns get it."""
    for line in scan.lines:
        number = scan.lines.number
        yield line
        for level, pattern in own_patterns:
            if match := pattern.search(line):
                if scan.reported != (level, number):
                    parts = match.groupdict()
                    place = parts.get("line") if re.fullmatch(r"\d{1,9}", parts.get("line") or "") else None
                    message = parts.get("message") or line
                    scan.report(level, "custom", message, parts.get("file"), place, parts.get("code"), at=number)
                break
