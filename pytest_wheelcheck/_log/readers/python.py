"""Python's warnings and tracebacks."""

from __future__ import annotations

import re
from re import Match
from typing import NamedTuple

from ..grammar import Reader
from ..lines import indent
from ..scan import Scan

_FRAME = r'File "(?P<file>[^"]+)", line (?P<line>\d{1,9})'
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
# The class of a warning, such as "UserWarning" or setuptools' "_MissingDynamic".
_CATEGORY = r"(?:\w*Warning|_[A-Z]\w+|InformationOnly|[A-Z][a-z]+[A-Z]\w*)"
# setuptools_scm begins a warning with a line such as "pyproject.toml: at [tool.x]". The next line says what is wrong.
_ONLY_A_PLACE = r": at \[[\w.-]+\]$"
# A name that can only be an exception's, such as "ValueError" or "distutils.errors.CompileError".
_SURE_EXCEPTION = (
    r"(?:(?:\w+\.)*(?:\w+Error|\w*Exception|SystemExit|KeyboardInterrupt)|(?:\w+\.)+(?:[A-Z]\w+|error)(?=:))"
)
# These exceptions only say that another program failed, or are how a front end exits.
_SECONDARY_ERROR = (
    r"(?:\w+\.)*(?:CalledProcessError|CompileError|LinkError|DistutilsExecError|BackendFailed|BackendUnavailable|SKBuildError|FailedLiveProcessError)\b"
    r"|pip\._|build\._exceptions|SystemExit: (?:\d|error: [Cc]ommand)|RuntimeError: Error compiling objects"
    r"|pdm\.exceptions\.BuildError: Build backend raised"
)

reader = Reader(
    openers=[
        r'Traceback(?: \(most recent call last\)|:)|File "[^"]{1,500}", line \d|!!(?= )|\*{20}',
        r"(?:warnings\.)?warn\(|self\.\w+[.(]",  # the source line that follows a warning
        *_CHAINED,
    ],
    places=[rf"(?=[\w.]{{1,200}}: ){_SURE_EXCEPTION}:(?: error:)?"],
)


# Example: "/src/setup.py:12: UserWarning: no compiler"
@reader.on(
    rf"(?:WARNING: )?(?P<file>(?:[A-Za-z]:)?[^:\"]+(?:\.py|>)|sys):(?P<line>\d{{1,9}}): (?P<code>{_CATEGORY}):"
    r"(?P<message>.*)",
    "arning",
    ".py:",
)
# pypa/build prints a Python warning as "WARNING no compiler", without the file, the line and the category.
@reader.on(r"WARNING +(?P<message>[^:\s].*)(?P<file>)(?P<line>)(?P<code>)")
def _warning(scan: Scan, match: Match[str]) -> None:
    """Report a warning from Python's `warnings` module, and consume the advice and the source line that follow it."""
    at, message = scan.lines.number, match["message"].strip()
    if message in ("", "!!"):
        message = match["code"]
        for ahead, line in scan.lines.following(8):
            if line.strip(" *!#"):  # The message is the first line that is more than decoration.
                message = line
                scan.lines.take(ahead)
                break
    elif re.search(_ONLY_A_PLACE, message):
        message = f"{message} {scan.continuation(most=1)}".rstrip()
    boxed = _take_box(scan)
    if match["file"].endswith(".py") and indent(scan.lines.peek()) == indent(scan.lines.peek(0)) + 2:
        scan.lines.take(1)  # Skip the quoted source line, which could be mistaken for a diagnostic.
    is_from_setuptools = boxed or "setuptools" in match["file"] or "distutils" in match["file"]
    tool = "setuptools" if is_from_setuptools else "python"
    scan.report("warning", tool, message, match["file"] or None, match["line"], match["code"] or None, at=at)


def _take_box(scan: Scan) -> bool:
    """Consume setuptools' advice, which stands between two lines of `!!`. Return whether it was there."""
    start, line = scan.lines.next_text()
    if not line.startswith("!!"):
        return False
    for ahead, line in scan.lines.following(100, start + 1):
        if line.lstrip().startswith("!!"):
            scan.lines.take(ahead)
            break
    return True


@reader.on(r"Fatal Python error: .+")
def _fatal(scan: Scan, match: Match[str]) -> None:
    scan.report("error", "python", match[0])


@reader.on(r"\S*python[\d.]*(?:\.exe)?: (?P<message>No module named \S+)", "No module")
def _no_module_to_run(scan: Scan, match: Match[str]) -> None:
    if scan.is_in_build:
        scan.report("error", "python", match["message"], is_sure=False)
    else:
        scan.note_fallback_cause("shell", match["message"])


@reader.on(r"(?P<code>(?:\w+\.)*(?:[A-Z]\w*[a-zA-Z]Error|\w*Exception)): .+", "rror", "Exception: ")
def _bare_exception(scan: Scan, match: Match[str]) -> None:
    """Report an exception with no traceback. The build caught and printed it, or someone cut the traceback out."""
    if scan.is_in_build and not scan.build.likely_cause and not re.match(_SECONDARY_ERROR, match[0]):
        scan.report("error", "python", match[0], code=match["code"], is_sure=False)


class _Raised(NamedTuple):
    """The exception that ends a traceback. `file` and `line` are of its last frame, and `at` is its log line."""

    name: str
    message: str
    file: str | None
    line: str | None
    at: int


@reader.on(r"Traceback \(most recent call last\)")
@reader.on(_FRAME)  # a syntax error in the script itself has no heading
def _traceback(scan: Scan, match: Match[str]) -> None:
    """Report the exception of a traceback, or the last exception of a chain of tracebacks."""
    last_raised = None
    while raised := _exception(scan):
        last_raised = raised
        ahead, line = scan.lines.next_text()
        if not line.startswith(_CHAINED):
            break
        scan.lines.take(ahead)
        scan.lines.take(scan.lines.next_text()[0])
    if last_raised:
        _report_raised(scan, last_raised)


@reader.on(r"[^\s\w]\S{2,600} Traceback \(most recent call last\) \S+$")
def _boxed_traceback(scan: Scan, match: Match[str]) -> None:
    """Report a traceback of the library rich, which draws a box around the frames and prints the exception below."""
    ahead, text = 0, ""
    for distance, line in scan.lines.following(2000):
        row = line.lstrip()
        is_below_the_box = re.match(r"[A-Za-z]", row) or match.re.match(row)
        if is_below_the_box:
            ahead, text = distance, row
            break
    if exception := re.match(rf"({_SURE_EXCEPTION})(?::|$)", text):
        scan.lines.take(ahead)
        at = scan.lines.number
        raised = _Raised(exception[1], f"{text} {scan.continuation()}", None, None, at)
        if not scan.lines.next_text()[1].startswith(_CHAINED):
            _report_raised(scan, raised)


def _report_raised(scan: Scan, raised: _Raised) -> None:
    """Report an exception and mark the build as failed, unless it comes from a command that is not a build."""
    if scan.in_other_command:
        return
    if re.match(_SECONDARY_ERROR, raised.message):
        scan.secondary_error("python", raised.message, raised.name, at=raised.at)
    else:
        scan.report("error", "python", raised.message, raised.file, raised.line, raised.name, at=raised.at)
        scan.fail(ended=False)


def _exception(scan: Scan) -> _Raised | None:
    """Consume the frames of one traceback and return the exception that ends it, or None if there is none."""
    first = scan.lines.peek(0) or ""
    frame = re.match(_FRAME, first.lstrip())
    margin = max(indent(first) - 2, 0) if frame else indent(first)
    while True:
        for ahead, line in scan.lines.following(30):
            text = line.lstrip()
            if next_frame := re.match(_FRAME, text):
                frame = next_frame
                scan.lines.take(ahead)
                break
            is_indented = indent(scan.lines.peek(0)) > margin
            if is_indented and indent(line) > margin:
                continue
            # With indentation, the first line that is indented less than the frames is the exception, so any class name
            # is accepted. Without indentation, only a name such as "ValueError" is.
            name_pattern = rf"{_SURE_EXCEPTION}|(?:\w+\.)*_?[A-Z]+[a-z]\w*" if is_indented else _SURE_EXCEPTION
            if frame and (exception := re.match(rf"({name_pattern})(?::|$)", text)):
                scan.lines.take(ahead)
                # The exception's message is itself a traceback, from a subprocess, so continue with that traceback.
                if text.endswith("(most recent call last):"):
                    break
                at = scan.lines.number
                return _Raised(exception[1], f"{text} {_rest_of_message(scan)}", frame["file"], frame["line"], at)
            if ahead > 2 and scan.grammar.opens_line(text):
                return None
        else:
            return None


def _rest_of_message(scan: Scan) -> str:
    """Consume and return the rest of an exception's message, which may have several paragraphs.

    If the first line ends with a colon and a line of asterisks follows it, that line is skipped.
    """
    ahead, line = scan.lines.next_text()
    if (scan.lines.peek(0) or "").endswith(":") and re.fullmatch(r"\*{20,}", line):
        scan.lines.take(ahead)
    return scan.continuation(paragraphs=True)
