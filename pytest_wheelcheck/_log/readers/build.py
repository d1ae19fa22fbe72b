"""pypa/build, and the closing line that uv shares with it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from re import Match

from ..grammar import Reader
from ..lines import LONGEST, Lines
from ..scan import Scan

_STEP = r"(?:Creating|Installing packages|Getting (?:build )?dep|Getting metadata|Building (?:sdist|wheel|editable))"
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
    step = match["step"].strip()
    if scan.build.lacks_stderr:  # the closing line has overtaken this heading
        scan.note_step(step)
    else:
        scan.step(step)
    build = scan.build
    build.has_front_end = True
    build.shown |= step.startswith("Building")
    if step in ("Building wheel", "Building editable"):
        build.has_wheel_heading, build.lacks_stderr = True, False
    scan.state(_Progress).is_installing = step.startswith(("Creating", "Installing"))


@reader.on(r"Successfully built (?P<files>.*\.(?:whl|tar\.gz))")
def _built(scan: Scan, match: Match[str]) -> None:
    wheels = re.findall(r"(?<![^\s\\/])[^\s\\/]+\.whl", match["files"])
    for wheel in wheels:
        scan.wheel(wheel)
        scan.build.shown = _backend_was_heard(scan, is_pure="-none-" in wheel)
        scan.build.lacks_stderr = not scan.build.has_wheel_heading
    scan.succeed(ended=bool(wheels))  # after an sdist alone, its wheel is the same build


def _backend_was_heard(scan: Scan, *, is_pure: bool) -> bool:
    """`uv build --no-build-logs` looks like a silent backend, but no compiler runs in silence."""
    if is_pure or "bdist_wheel" in scan.build.steps:
        return True
    before = next((line for _, line in scan.lines.preceding(5) if not line.startswith("Successfully built")), "")
    only_warned = before == "!!"  # `build -q` still prints setuptools' boxed warnings
    return not (only_warned or before.lstrip("* ").startswith("Building wheel"))


@reader.on(r"< ")
@reader.on(r"> \S*(?:python|uv|pip)")
def _installer(scan: Scan, match: Match[str]) -> bool:
    """The installer's command and output, wrapped at spaces and after hyphens."""
    if not scan.state(_Progress).is_installing or scan.aside == "output":
        return False
    outer, first = scan.lines, scan.lines.number
    rows = _unwrapped_output(scan)
    failed = not outer.next_text()[1].startswith("* ")
    scan.lines = Lines(rows, first)
    scan.enter_aside("output")
    scan.grammar.read(scan, scan.lines)
    scan.lines = outer
    scan.leave_aside("output", failed=failed)
    return True


def _unwrapped_output(scan: Scan) -> list[str]:
    """A row for each line taken: a wrapped line is whole in its first row, and the command's rows are empty."""
    rows, start = [(scan.lines.peek(0) or "").lstrip()], 0
    while len(rows) < 5000 and (line := scan.lines.peek()) is not None and not re.match(_AFTER_INSTALLER, line):
        line = line.lstrip()
        if line[:2] in ("< ", "> ", "<"):
            start = len(rows)
            rows.append(line)
        else:
            rows[start] = f"{rows[start][:LONGEST]} {line}"
            rows.append("")
        scan.lines.take(1)
    return [re.sub(r"(?<=\w-) (?=\w)", "", row[2:]) if row.startswith("<") else "" for row in rows]


@reader.on(r"TIP pass ")
@reader.on(r"ERROR Backend (?:subprocess exited|operation failed)")
def _backend_failed(scan: Scan, match: Match[str]) -> None:
    scan.last_words()
    scan.fail()


@reader.on(r"ERROR (?!\S+\.py(?:::\S| - |$))(?P<message>[^:\s].*)")  # with a test's name, it is pytest's
def _error(scan: Scan, match: Match[str]) -> None:
    at = scan.lines.number
    if re.match(r"\w+\.\w\S* ", match["message"]):  # a plugin's logger, such as setuptools_scm's, which goes on
        scan.report("warning", "backend", match["message"])
        return
    if re.match(r"Command '|Backend '.*' is not available", match["message"]):
        scan.relay("build", match["message"])
    elif not (scan.build.suspect and match["message"] in scan.build.suspect.message):
        scan.report("error", "build", f"{match['message']} {scan.continuation(paragraphs=True)}", at=at)
    scan.fail(ended=scan.build.has_front_end)
