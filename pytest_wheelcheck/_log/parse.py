"""The two stages of parsing a log: cleaning its text into lines, and running the readers over those lines."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .decode import decoded
from .facts import Level, LogFacts
from .lines import Lines, Rows
from .patterns import OwnPatterns
from .readers import grammar
from .rejoin import rejoined
from .scan import Scan
from .unwrap import unwrapped


def clean_rows(content: str | bytes) -> Rows:
    """Return a log's lines as the build printed them, without timestamps, colour and other wrapping."""
    return rejoined(unwrapped(content if isinstance(content, str) else decoded(content)))


def parse(rows: Rows, own_patterns: OwnPatterns) -> LogFacts:
    """Run the readers over a log's clean lines."""
    # Splitting text that ends with a line break leaves an empty last item, which is dropped.
    lines = rows.lines if rows.lines[-1] else rows.lines[:-1]
    scan = Scan(Lines(lines, emptied=rows.emptied), grammar())
    scan.grammar.read(scan, _lines_with_own_patterns(scan, own_patterns) if own_patterns else scan.lines)
    return scan.finish()


def _lines_with_own_patterns(scan: Scan, own_patterns: OwnPatterns) -> Iterator[str]:
    """Yield each line to the readers, and then try the user's `warning-patterns` and `error-patterns` on it."""
    for line in scan.lines:
        number = scan.lines.number
        yield line
        for level, pattern in own_patterns:
            if match := pattern.search(line):
                if scan.reported != (level, number):  # Otherwise a reader has reported the line.
                    _report_own_match(scan, level, match, number)
                break


def _report_own_match(scan: Scan, level: Level, match: re.Match[str], at: int) -> None:
    """Report a match of a project's own pattern, which may have the groups `message`, `file`, `line` and `code`."""
    groups = match.groupdict()
    line = groups.get("line") or ""
    if not re.fullmatch(r"\d{1,9}", line):
        line = ""
    message = groups.get("message") or match.string
    scan.report(level, "custom", message, groups.get("file"), line, groups.get("code"), at=at)
