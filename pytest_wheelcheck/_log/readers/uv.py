"""uv. Its errors are a chain of causes, of which the last is the one that matters."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..patterns import any_mark
from ..scan import Scan

_STEP = r"Building (?:source distribution|wheel from source distribution|wheel)(?: \(uv build backend\))?\.\.\."
_CAUSE = rf"(?:cause:|Caused by:|[├╰?][─?][▶?]|{any_mark('├─▶', '╰─▶')}) "
_ERROR = any_mark("error:", "\u00d7")
_NOT_A_CAUSE = r"The build backend returned an error|Call to `.*` failed|Build backend failed to"

reader = Reader(openers=[_STEP, rf"{_CAUSE}\S", r"\[std(?:out|err)\]", rf"{_ERROR} Failed to "], closers=[_STEP])


@reader.on(rf"(?:\[[\w.-]+\] )?(?P<step>{_STEP})")
def _step(scan: Scan, match: Match[str]) -> None:
    if "cibuildwheel" in scan.awaited:  # it has a step of the same name, whatever the front end
        scan.leave_aside()
    scan.step("Building wheel" if "wheel" in match["step"] else "Building sdist")
    scan.build.shown = scan.build.has_front_end = True


@reader.on(rf"{_ERROR} (?P<message>Failed to (?:build|download and build)(?: `.*|$)|No solution found when.*)")
def _failed(scan: Scan, match: Match[str]) -> None:
    scan.last_words()
    at, message = scan.lines.number, match["message"]
    if not re.match(_CAUSE, scan.lines.next_text()[1]):
        scan.continuation(deeper=True, most=4)  # uv wraps at the width in COLUMNS
    causes = 0
    while cause := re.match(_CAUSE + "(?P<message>.*)", (ahead := scan.lines.next_text())[1]):
        scan.lines.take(ahead[0])
        at, message = scan.lines.number, cause["message"]
        causes += 1
        # What follows a wrapper, other than its own wrapped words, is the backend's output.
        rest = scan.continuation(deeper=bool(re.match(_NOT_A_CAUSE, message)))
        message += " " + re.sub(any_mark("│"), "", rest)
    if causes and not re.match(_NOT_A_CAUSE, message):
        scan.report("error", "uv", message, at=at)
    scan.fail()


@reader.on(r"\[std(?:out|err)\]$")
def _output(scan: Scan, match: Match[str]) -> None:
    scan.build.shown = True


reader.ignore(r"warning: (?:Failed to hardlink files|`VIRTUAL_ENV=|The `\S+` (?:option|setting|environment variable))")
