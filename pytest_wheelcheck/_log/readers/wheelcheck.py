"""Our own failed rules, as the command and the plugin print them in a test or audit step."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..lines import indent
from ..scan import Scan

_ANNOTATION = r"::(?:error|warning) title=[^:]*::"  # of --format github, which writes a line break as %0A
# Example: "error [record-hash] RECORD has a wrong hash for demo/a.py"
_FINDING = (
    rf"(?:{_ANNOTATION})?(?P<severity>error|warning|note) \[(?P<rule>[a-z][a-z0-9-]*)\] (?P<message>.+?)(?:%0A|$)"
)
_PYTESTS_MARK = r"^(\s*)E(?= )"

reader = Reader()


@reader.on(r"FAILED |AssertionError: ")
def _headline(scan: Scan, match: Match[str]) -> bool:
    return bool(scan.side_task) and report_findings(scan)


def report_findings(scan: Scan) -> bool:
    """Report the findings that are listed below the current line, which says that a check failed.

    Return whether there were any. The most severe is listed first, so a note is reported only if it is the first.
    """
    margin = indent(_without_pytest_mark(scan.lines.peek(0) or ""))
    last = 0
    for ahead, row in scan.lines.following(200):
        line = _without_pytest_mark(row)
        finding = re.match(_FINDING, line.lstrip())
        is_detail = last and indent(line) > margin
        if not (finding or is_detail):
            break
        is_first = not last
        if finding and (is_first or finding["severity"] != "note"):
            scan.report("error", "wheelcheck", finding["message"], code=finding["rule"], at=scan.lines.number_at(ahead))
        last = ahead
    scan.lines.take(last)
    return bool(last)


def _without_pytest_mark(row: str) -> str:
    """Replace the "E" that pytest puts before each line of an error with a space."""
    return re.sub(_PYTESTS_MARK, r"\1 ", row)
