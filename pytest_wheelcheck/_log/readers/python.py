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
_CATEGORY = r"(?:\w*Warning|_[A-Z]\w+|InformationOnly|[A-Z][a-z]+[A-Z]\w*)"
# setuptools_scm begins a warning with a line such as "pyproject.toml: at [tool.x]". The next line says what is wrong.
_ONLY_A_PLACE = r": at \[[\w.-]+\]$"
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


@reader.on(
    rf"(?:WARNING: )?(?P<file>(?:[A-Za-z]:)?[^:\"]+(?:\.py|>)|sys):(?P<line>\d{{1,9}}): (?P<code>{_CATEGORY}):"
    r"(?P<message>.*)",
    "arning",
    ".py:",
)
@reader.on(r"WARNING +(?P<message>[^:\s].*)(?P<file>)(?P<line>)(?P<code>)")  # as pypa/build prints the same
def _warning(scan: Scan, match: Match[str]) -> None:
    at, message = scan.lines.number, match["message"].strip()
    if message in ("", "!!"):
        with_words = ((ahead, line) for ahead, line in scan.lines.following(8) if line.strip(" *!#"))
        ahead, message = next(with_words, (0, match["code"]))
        scan.lines.take(ahead)
    elif re.search(_ONLY_A_PLACE, message):
        message = f"{message} {scan.continuation(most=1)}".rstrip()
    boxed = _take_box(scan)
    if match["file"].endswith(".py") and indent(scan.lines.peek()) == indent(scan.lines.peek(0)) + 2:
        scan.lines.take(1)  # the line of source, which can hold anything
    tool = "setuptools" if boxed or "setuptools" in match["file"] or "distutils" in match["file"] else "python"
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
    """An exception with no traceback was caught and printed by the build, or someone cut the traceback out."""
    if scan.is_in_build and not scan.build.likely_cause and not re.match(_SECONDARY_ERROR, match[0]):
        scan.report("error", "python", match[0], code=match["code"], is_sure=False)


class _Raised(NamedTuple):
    name: str
    message: str
    file: str | None
    line: str | None
    at: int


@reader.on(r"Traceback \(most recent call last\)")
@reader.on(_FRAME)  # a syntax error in the script itself has no heading
def _traceback(scan: Scan, match: Match[str]) -> None:
    chain: list[_Raised] = []
    while raised := _exception(scan):
        chain = [*chain[-10:], raised]
        ahead, line = scan.lines.next_text()
        if not line.startswith(_CHAINED):
            break
        scan.lines.take(ahead)
        scan.lines.take(scan.lines.next_text()[0])
    if chain:
        _report_raised(scan, chain[-1])


@reader.on(r"[^\s\w]\S{2,600} Traceback \(most recent call last\) \S+$")
def _boxed_traceback(scan: Scan, match: Match[str]) -> None:
    """The library rich draws a box around a traceback's frames, and prints the exception below the box."""
    ahead, text = 0, ""
    for distance, line in scan.lines.following(2000):
        row = line.lstrip()
        is_below_the_box = re.match(r"[A-Za-z]", row) or match.re.match(row)
        if is_below_the_box:
            ahead, text = distance, row
            break
    if said := re.match(rf"({_SURE_EXCEPTION})(?::|$)", text):
        scan.lines.take(ahead)
        at = scan.lines.number
        raised = _Raised(said[1], f"{text} {scan.continuation()}", None, None, at)
        if not scan.lines.next_text()[1].startswith(_CHAINED):
            _report_raised(scan, raised)


def _report_raised(scan: Scan, last: _Raised) -> None:
    if scan.in_other_command:
        return
    if re.match(_SECONDARY_ERROR, last.message):
        scan.secondary_error("python", last.message, last.name, at=last.at)
    else:
        scan.report("error", "python", last.message, last.file, last.line, last.name, at=last.at)
        scan.fail(ended=False)


def _exception(scan: Scan) -> _Raised | None:
    """Take the frames of one traceback, and the exception that ends it."""
    first = scan.lines.peek(0) or ""
    frame = re.match(_FRAME, first.lstrip())
    margin = max(indent(first) - 2, 0) if frame else indent(first)
    while True:
        for ahead, line in scan.lines.following(30):
            text = line.lstrip()
            if deeper := re.match(_FRAME, text):
                frame = deeper
                scan.lines.take(ahead)
                break
            is_indented = indent(scan.lines.peek(0)) > margin
            if is_indented and indent(line) > margin:
                continue
            name = rf"{_SURE_EXCEPTION}|(?:\w+\.)*_?[A-Z]+[a-z]\w*" if is_indented else _SURE_EXCEPTION
            if frame and (said := re.match(rf"({name})(?::|$)", text)):
                scan.lines.take(ahead)
                if text.endswith("(most recent call last):"):  # its message is a subprocess's traceback
                    break
                at = scan.lines.number
                return _Raised(said[1], f"{text} {_rest_of_message(scan)}", frame["file"], frame["line"], at)
            if ahead > 2 and scan.grammar.opens_line(text):
                return None
        else:
            return None


def _rest_of_message(scan: Scan) -> str:
    """An exception's message can span paragraphs, and can be set between two rows of stars."""
    ahead, line = scan.lines.next_text()
    if (scan.lines.peek(0) or "").endswith(":") and re.fullmatch(r"\*{20,}", line):
        scan.lines.take(ahead)
    return scan.continuation(paragraphs=True)
