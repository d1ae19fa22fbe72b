"""pypa/build, and the closing line that uv shares with it."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..lines import Lines
from ..scan import Scan

_STEP = r"(?:Creating|Installing packages|Getting (?:build )?dep|Getting metadata|Building (?:sdist|wheel|editable))"

reader = Reader(
    openers=[
        rf"\* (?:{_STEP}|Installed build)",
        r"Successfully built(?= )|TIP pass|ERROR(?= [A-Z])|WARNING(?= \S)|< (?=[A-Z]{5,7}:)|> (?=\S*python)",
    ],
    closers=[r"\.whl(?= (?!and|size|\d))"],
)


@reader.on(rf"\* (?P<step>{_STEP}[^.:(]*)")
def _step(scan: Scan, match: Match[str]) -> None:
    scan.step(match["step"].strip())
    scan.build.shown |= match["step"].startswith("Building")
    scan.build.has_front_end = True


@reader.on(r"Successfully built (?P<files>.*\.(?:whl|tar\.gz))")
def _built(scan: Scan, match: Match[str]) -> None:
    wheels = re.findall(r"(?<![^\s\\/])[^\s\\/]+\.whl", match["files"])
    for wheel in wheels:
        scan.wheel(wheel)
    scan.succeed(ended=bool(wheels))  # after an sdist alone, its wheel is the same build


@reader.on(r"< ")
@reader.on(r"> \S*(?:python|uv|pip)")
def _installer(scan: Scan, match: Match[str]) -> bool:
    """The installer's command and output, wrapped at spaces and after hyphens."""
    if not scan.build.has_front_end or scan.aside == "output":
        return False
    first, rows = scan.lines.number, [match.string]
    start = 0
    while len(rows) < 5000 and (line := scan.lines.peek()) is not None:
        line = line.strip()
        if line.startswith(("< ", "> ")) or line == "<":
            start = len(rows)
            rows.append(line)
        elif line and not scan.opens_line(line):
            rows[start] = rows[start][:4000] + ("" if re.search(r"\w-$", rows[start][-2:]) else " ") + line
            rows.append("")
        else:
            break
        scan.lines.take(1)
    outer = scan.lines
    failed = not outer.next_text()[1].startswith("* ")
    scan.lines = Lines(["\n".join(row[2:] if row.startswith("<") else "" for row in rows) + "\n"], first)
    scan.enter_aside("output")
    scan.read(scan)
    scan.lines = outer
    scan.leave_aside("output", failed=failed)
    return True


@reader.on(r"TIP pass ")
@reader.on(r"ERROR Backend (?:subprocess exited|operation failed)")
def _backend_failed(scan: Scan, match: Match[str]) -> None:
    scan.last_words()
    scan.fail()


@reader.on(r"ERROR (?P<message>[^:\s].*)")
def _error(scan: Scan, match: Match[str]) -> None:
    at = scan.lines.number
    if match["message"].startswith("Command '"):
        scan.follow_on("build", match["message"])
    elif not (scan.build.suspect and match["message"] in scan.build.suspect.message):
        scan.report("error", "build", f"{match['message']} {scan.continuation(paragraphs=True)}", at=at)
    scan.fail(ended=scan.build.has_front_end)
