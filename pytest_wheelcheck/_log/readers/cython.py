"""Cython."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..scan import Scan

# Example: "demo/core.pyx:12:4: "
_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^:\"]+\.(?:pyx|pxd|pxi|py)):(?P<line>\d{1,9}):\d+: ?"

reader = Reader(
    openers=[
        r"(?:warning|performance hint): \S+:\d+:\d+:|Error compiling Cython file:|Compiling \S+\.\w+ ",
        r"\[ *\d+/\d+\] ",
    ]
)


@reader.on(rf"warning: {_PLACE}(?P<message>.+)")
def _warning(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "cython", match["message"], match["file"], match["line"])


@reader.on(r"Error compiling Cython file:")
def _error(scan: Scan, match: Match[str]) -> None:
    """Report the message below Cython's quoted source. It is an error unless it starts with "warning:"."""
    for ahead, line in scan.lines.following(20):
        if located := re.match(rf"(?P<warning>warning: )?{_PLACE}(?P<message>.+)", line.lstrip()):
            scan.lines.take(ahead)
            scan.report(
                "warning" if located["warning"] else "error",
                "cython",
                located["message"],
                located["file"],
                located["line"],
            )
            return
