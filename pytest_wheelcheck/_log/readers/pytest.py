"""pytest and unittest, which a job runs after its build or as one of cibuildwheel's and tox's steps."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..scan import Scan
from .wheelcheck import report_findings

reader = Reader()


@reader.on(r"=+ (?:test session starts|FAILURES|ERRORS|warnings summary) =+$")  # -q omits "test session starts"
@reader.on(r"(?:FAIL|ERROR): \w+ \([\w.]+\)$")  # unittest
@reader.on(r"running (?:py)?test$")  # setup.py's command
def _started(scan: Scan, match: Match[str]) -> bool:
    """Begin a side task for tests that run after a successful build, so that their failure is not the build's."""
    if scan.is_in_build or scan.side_task or scan.running_tools:
        return False
    if not any(build.outcome == "succeeded" for build in scan.builds):
        return False
    scan.enter_side_task("tests")
    return True


@reader.on(r"=+ (?:\d|no tests).{0,200} in [\d.]+ ?s")
@reader.on(r"\d+ (?:passed|failed|error|skipped|warning).{0,200} in [\d.]+ ?s")
@reader.on(r"FAILED \((?:failures|errors)=|OK(?: \(\w.*\))?$")  # unittest
def _finished(scan: Scan, match: Match[str]) -> None:
    """At the final line of pytest or unittest, stop treating lines as test output and return to the build."""
    if scan.side_task != "tests":
        return
    # If make ran the tests, its lines such as "make: *** [test] Error 1" belong to them too.
    while True:
        ahead, line = scan.lines.next_text()
        if not re.match(r"g?make(?:\[\d+\])?: (?:\*\*\* \[|Leaving)", line):
            break
        scan.lines.take(ahead)
    scan.leave_side_task("tests")


@reader.on(r"E {3,}(?P<message>\w+(?:Error|Exception): .+|assert .+)")
def _test_failed(scan: Scan, match: Match[str]) -> None:
    if scan.side_task and not report_findings(scan):
        scan.report("error", "python", match["message"])
