"""nvcc, ptxas and nvlink."""

from __future__ import annotations

import re
from re import Match

from ..facts import Level
from ..grammar import Reader
from ..scan import Scan
from .gcc import take_quoted_source

reader = Reader(
    openers=[
        r"(?:nvcc|ptxas|nvlink) (?:\S+, line \d+; )?(?:warning|error|fatal|info) *:|Remark: |\d+ errors? detected in"
    ],
    places=[r"(?:[A-Za-z]:)?[^\s:]+(?<=\)): (?:catastrophic error|error|warning|remark|here)(?: #\d+(?:-D)?)?:?"],
)


# Example: 'kernel.cu(12): warning #177-D: variable "x" was declared but never referenced'
@reader.on(
    r"(?:\d+>)?(?P<file>[^\"]+?)\((?P<line>\d{1,9})\): (?:catastrophic )?(?P<level>warning|error)"
    r"(?: #(?P<code>\d+(?:-D)?))? ?: (?P<message>.+)",
    "arning",
    "rror",
)
def _located(scan: Scan, match: Match[str]) -> None:
    """Report a diagnostic of nvcc that has a file and a line."""
    at, message = scan.lines.number, match["message"]
    # nvcc splits a deprecation warning over two lines. The second is like "a.h(3): here was declared deprecated".
    ahead, line = scan.lines.next_text()
    if rest := re.search(r"\(\d+\): here(?P<text> was declared.*)", line):
        scan.lines.take(ahead)
        message += rest["text"]
    take_quoted_source(scan)
    scan.build.has_backend_output = True
    level: Level = "error" if match["level"] == "error" else "warning"
    scan.report(level, "nvcc", message, match["file"], match["line"], match["code"], at=at)


# Example: "nvcc fatal   : Unsupported gpu architecture 'compute_35'"
@reader.on(
    r"(?P<tool>nvcc|ptxas|nvlink) (?:(?P<file>\S+), line (?P<line>\d{1,9}); )?(?P<level>warning|error|fatal) *: "
    r"(?P<message>.+)"
)
def _tool(scan: Scan, match: Match[str]) -> None:
    if "aborted due to errors" in match["message"]:
        scan.secondary_error(match["tool"], match["message"])
    else:
        level: Level = "warning" if match["level"] == "warning" else "error"
        scan.report(level, match["tool"], match["message"], match["file"], match["line"])
