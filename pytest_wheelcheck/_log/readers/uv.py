"""uv. Its errors are a chain of causes, of which the last is the one that matters."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..lines import indent
from ..patterns import any_mark
from ..scan import Scan

_STEP = r"Building (?:source distribution|wheel from source distribution|wheel)(?: \(uv build backend\))?\.\.\."
# The start of one cause: "Caused by: ", "├─▶ ", or what a wrong encoding made of the arrow.
_CAUSE = rf"(?:cause:|Caused by:|[├╰?][─?][▶?]|[|`]->|{any_mark('├─▶', '╰─▶')}) "
_ERROR = any_mark("error:", "\u00d7", "x")
_BAR = any_mark("│", "|")
_NOT_A_CAUSE = (
    r"The build backend returned an error|Call to `.*` failed|Build backend failed to|Failed to (?:build|run `)"
    r"|Failed building wheel through"
)

reader = Reader(openers=[_STEP, rf"{_CAUSE}\S", r"\[std(?:out|err)\]|help: ", rf"{_ERROR} Failed to "], closers=[_STEP])


@reader.on(rf"(?:\[[\w.-]+\] )?(?P<step>{_STEP})")
def _step(scan: Scan, match: Match[str]) -> None:
    """Record a heading of `uv build`, such as "Building wheel..."."""
    is_from_cibuildwheel = False  # cibuildwheel prints "Building wheel..." too, whichever front end it runs.
    if "cibuildwheel" in scan.running_tools:
        scan.leave_side_task()
        is_from_cibuildwheel = "Building wheel" not in scan.build.steps
    scan.step("Building wheel" if "wheel" in match["step"] else "Building sdist")
    scan.build.has_front_end = True
    if not is_from_cibuildwheel:
        scan.build.has_backend_output = scan.build.has_wheel_heading = True


@reader.on(rf"{_ERROR} (?P<message>Failed to (?:build|download and build)(?::? `.*|$)|No solution found when.*)")
@reader.on(r"error: (?:The build backend returned an error|Build backend failed to )")
def _failed(scan: Scan, match: Match[str]) -> None:
    _read_causes(scan)
    scan.fail()


@reader.on(rf"{_ERROR} Failed to (?:download|prepare|install|build|fetch|generate|resolve)\b")
def _other_heading(scan: Scan, match: Match[str]) -> bool:
    """Read a line such as "error: Failed to fetch" as uv's, but only if a chain of causes follows it."""
    _, line_after_heading = scan.lines.next_text(1 + len(_wrapped_rows(scan)))
    if not re.match(_CAUSE, line_after_heading):
        return False
    _read_causes(scan)
    # uv may fail to install a wheel that it has built, so a success does not become a final failure.
    scan.fail(ended=scan.build.outcome != "succeeded")
    return True


def _read_causes(scan: Scan) -> None:
    """Consume the "Caused by:" lines below uv's error, and report the last unless it only says that a step failed."""
    # `uv build` has already printed the backend's output. Other commands print it after the causes.
    if scan.build.has_backend_output and not scan.build.ended:
        scan.use_last_line_as_cause()
    scan.lines.take(len(_wrapped_rows(scan)))
    at, message = 0, ""
    while True:
        ahead, line = scan.lines.next_text()
        cause = re.match(_CAUSE + "(?P<message>.*)", line)
        if not cause:
            break
        scan.lines.take(ahead)
        at = scan.lines.number
        further_rows = _wrapped_rows(scan)
        scan.lines.take(len(further_rows))
        message = " ".join([cause["message"], *further_rows])
    if message and not re.match(_NOT_A_CAUSE, message):
        scan.report("error", "uv", f"{message} {scan.continuation()}", at=at)


def _wrapped_rows(scan: Scan) -> list[str]:
    """Return the further rows of the current heading or cause, which uv wraps at the terminal's width."""
    margin = indent(scan.lines.peek(0))
    rows = []
    for ahead in range(1, 30):
        row = scan.lines.peek(ahead) or ""
        barred = re.match(rf" *{_BAR}(?: |$)(.*)", row)
        # A bar at uv's margin marks a continuation line. A bar that is indented further belongs to quoted source code.
        if barred and indent(row) <= margin:
            rows.append(barred[1].strip())
        elif indent(row) > margin and not scan.grammar.opens_line(row.lstrip()):
            rows.append(row.strip())
        else:
            break
    return rows


@reader.on(r"\[std(?:out|err)\]$|--- std(?:out|err):?$")
def _output(scan: Scan, match: Match[str]) -> None:
    scan.build.has_backend_output = True
    scan.build.report_is_open |= scan.build.outcome == "failed"


@reader.on(r"hint: (?:This usually indicates|This error likely indicates|Build failures usually)|---$")
def _output_ended(scan: Scan, match: Match[str]) -> None:
    # `report_is_cut` is true inside output that pip quotes. There, "---" comes from the backend and ends nothing.
    if scan.build.report_is_open and not scan.build.report_is_cut:
        if not scan.build.likely_cause:
            scan.use_last_line_as_cause()
        scan.build.report_is_open = False


reader.ignore(r"warning: (?:Failed to hardlink files|`VIRTUAL_ENV=|The `\S+` (?:option|setting|environment variable))")
reader.ignore(r"(?:Acquired|Released) (?:\w+ )?lock (?:for|at) `")  # -v prints these amid the backend's output
