"""Cython."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..scan import Scan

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
    """The quoted source comes first, between rules, and the message has no severity."""
    for ahead, line in scan.lines.following(20):
        if said := re.match(rf"(?P<warning>warning: )?{_PLACE}(?P<message>.+)", line.lstrip()):
            scan.lines.take(ahead)
            scan.report(
                "warning" if said["warning"] else "error", "cython", said["message"], said["file"], said["line"]
            )
            return
