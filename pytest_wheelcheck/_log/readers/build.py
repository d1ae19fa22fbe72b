"""pypa/build, and the closing line that uv shares with it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from re import Match

from ..grammar import Reader
from ..lines import LONGEST, Lines
from ..pip_run import discard_installed
from ..scan import Scan

_STEP = r"(?:Creating|Installing packages|Getting (?:build )?dep|Getting metadata|Building (?:sdist|wheel|editable))"
# The first line after the installer's output, such as "* Getting build dependencies for wheel...".
_AFTER_INSTALLER = rf"\s*(?:\* (?:{_STEP}|Installed)|Traceback \(|ERROR [A-Z]|wheelcheck: error: )"

reader = Reader(
    openers=[
        rf"\* (?:{_STEP}|Installed build)|Successfully built(?= )|TIP pass|ERROR(?= [A-Z])|WARNING(?= \S)",
        r"< (?: {0,20}(?:[A-Z][A-Za-z]{3,20}:?|[a-z]{4,7}:|\S+:\d+: fatal error:)(?= )|(?= ))|> (?=\S*python)",
    ],
    closers=[
        r"\.whl(?= (?! *(?:and|size|\d|\()))",
        r"for (?:sdist|wheel)\.\.\.",
        r"Building (?:sdist|wheel)\.\.\.",
    ],
)


@dataclass
class _Progress:
    is_installing: bool = False


@reader.on(rf"\* (?P<step>{_STEP}[^.:(]*)")
def _step(scan: Scan, match: Match[str]) -> None:
    """Record a heading of pypa/build, such as "* Building wheel..."."""
    step = match["step"].strip()
    if scan.build.lacks_stderr:  # The closing line, on stdout, arrived before this heading on stderr.
        scan.note_step(step)
    else:
        scan.step(step)
    build = scan.build
    build.has_front_end = True
    build.has_backend_output |= step.startswith("Building")
    if step in ("Building wheel", "Building editable"):
        build.has_wheel_heading, build.lacks_stderr = True, False
        if not scan.side_task:
            discard_installed(scan)
    scan.state(_Progress).is_installing = step.startswith(("Creating", "Installing"))


@reader.on(r"Successfully built (?P<files>.*\.(?:whl|tar\.gz))")
def _built(scan: Scan, match: Match[str]) -> None:
    """Record the wheels in "Successfully built ...", and whether the log showed the output of their build."""
    wheels = re.findall(r"(?<![^\s\\/])[^\s\\/]+\.whl", match["files"])
    for wheel in wheels:
        scan.wheel(wheel)
        scan.build.has_backend_output = _shows_backend_output(scan, is_pure="-none-" in wheel)
        scan.build.lacks_stderr = not scan.build.has_wheel_heading
    if wheels and not scan.side_task:
        discard_installed(scan)
    # If only an sdist was built, the build stays open, so that a wheel built next counts as part of it.
    scan.succeed(ended=bool(wheels))


def _shows_backend_output(scan: Scan, *, is_pure: bool) -> bool:
    """Return whether the log shows the backend's output, which `uv build --no-build-logs` and `build -q` hide.

    The backend of a pure wheel may print nothing, but that of a compiled wheel always prints something.
    """
    if is_pure or "bdist_wheel" in scan.build.steps:
        return True
    previous_line = ""
    for _, line in scan.lines.preceding(5):
        if not line.startswith("Successfully built"):
            previous_line = line
            break
    only_warned = previous_line == "!!"  # `build -q` still prints setuptools' boxed warnings
    return not (only_warned or previous_line.lstrip("* ").startswith("Building wheel"))


@reader.on(r"< ")
@reader.on(r"> \S*(?:python|uv|pip)")
def _installer(scan: Scan, match: Match[str]) -> bool:
    """Read the output of the pip or uv that build runs. build marks it with `<`, and wraps it at spaces and hyphens."""
    if not scan.state(_Progress).is_installing or scan.side_task == "output":
        return False
    outer_lines, first_number = scan.lines, scan.lines.number
    rows = _unwrapped_output(scan)
    failed = not outer_lines.next_text()[1].startswith("* ")
    scan.lines = Lines(rows, first_number)
    scan.enter_side_task("output")
    scan.grammar.read(scan, scan.lines)
    scan.lines = outer_lines
    scan.leave_side_task("output", failed=failed)
    return True


def _unwrapped_output(scan: Scan) -> list[str]:
    """Consume the output of pip or uv that pypa/build quotes, and return it with wrapped lines rejoined.

    The result has an item for each line of the log, so that line numbers do not change. The continuation lines, and the
    lines that echo the command, become "".
    """
    rows, start = [(scan.lines.peek(0) or "").lstrip()], 0
    while len(rows) < 5000:
        line = scan.lines.peek()
        if line is None or re.match(_AFTER_INSTALLER, line):
            break
        line = line.lstrip()
        if line[:2] in ("< ", "> ", "<"):
            start = len(rows)
            rows.append(line)
        else:
            rows[start] = f"{rows[start][:LONGEST]} {line}"
            rows.append("")
        scan.lines.take(1)
    return [_installer_output_in(row) for row in rows]


def _installer_output_in(row: str) -> str:
    """Return the text of a line that pypa/build marks with `<` as the installer's output, or "" for any other line.

    A word that was wrapped at a hyphen is rejoined: "scikit- build" becomes "scikit-build".
    """
    if not row.startswith("<"):
        return ""
    return re.sub(r"(?<=\w-) (?=\w)", "", row[2:])


@reader.on(r"TIP pass ")
@reader.on(r"ERROR Backend (?:subprocess exited|operation failed)")
def _backend_failed(scan: Scan, match: Match[str]) -> None:
    scan.use_last_line_as_cause()
    scan.fail()


@reader.on(r"ERROR (?!\S+\.py(?:::\S| - |$))(?P<message>[^:\s].*)")  # "ERROR a.py::test" is from pytest
def _error(scan: Scan, match: Match[str]) -> None:
    """Report a line of pypa/build that starts with "ERROR", and mark the build as failed."""
    at = scan.lines.number
    # A message that starts with a logger's name, such as "setuptools_scm.git", does not stop the build.
    if re.match(r"\w+\.\w\S* ", match["message"]):
        scan.report("warning", "backend", match["message"])
        return
    if re.match(r"Command '|Backend '.*' is not available", match["message"]):
        scan.secondary_error("build", match["message"])
    elif not (scan.build.likely_cause and match["message"] in scan.build.likely_cause.message):
        scan.report("error", "build", f"{match['message']} {scan.continuation(paragraphs=True)}", at=at)
    scan.fail(ended=scan.build.has_front_end)
