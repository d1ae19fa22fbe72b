"""pytest and unittest, which a job runs after its build or as one of cibuildwheel's and tox's steps."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..scan import Scan
from .wheelcheck import report_findings

reader = Reader()


@reader.on(r"=+ (?:test session starts|FAILURES|ERRORS|warnings summary) =+$")  # with -q, the first is left out
@reader.on(r"(?:FAIL|ERROR): \w+ \([\w.]+\)$")  # unittest
@reader.on(r"running (?:py)?test$")  # setup.py's command
def _started(scan: Scan, match: Match[str]) -> bool:
    """What the tests print after a build has succeeded is not the build's, even if they fail."""
    if (
        scan.is_in_build
        or scan.side_task
        or scan.running_tools
        or not any(one.outcome == "succeeded" for one in scan.builds)
    ):
        return False
    scan.enter_side_task("tests")
    return True


@reader.on(r"=+ (?:\d|no tests).{0,200} in [\d.]+ ?s")
@reader.on(r"\d+ (?:passed|failed|error|skipped|warning).{0,200} in [\d.]+ ?s")
@reader.on(r"FAILED \((?:failures|errors)=|OK(?: \(\w+.*\))?$")  # unittest
def _finished(scan: Scan, match: Match[str]) -> None:
    if scan.side_task != "tests":
        return
    while re.match(r"g?make(?:\[\d+\])?: (?:\*\*\* \[|Leaving)", (ahead := scan.lines.next_text())[1]):
        scan.lines.take(ahead[0])  # make passes the tests' failure on
    scan.leave_side_task("tests")


@reader.on(r"E {3,}(?P<message>\w+(?:Error|Exception): .+|assert .+)")
def _test_failed(scan: Scan, match: Match[str]) -> None:
    if scan.side_task and not report_findings(scan):
        scan.report("error", "python", match["message"])
