"""The few lines of pdm-backend, scikit-build-core, maturin and flit. hatchling and uv_build print none."""

from __future__ import annotations

import re
from re import Match

from ..grammar import GLYPH, Reader
from ..scan import Scan

reader = Reader(
    openers=[
        r"- Adding (?=\S)|\*\*\* (?=[A-Zs])|Running `maturin|(?:- )?scikit_build_core - ",
        r"[📦🐍🔗📡💥📖🍹] (?:Built|maturin failed)?|⚠\ufe0f? +Warning:",
    ]
)


@reader.on(r"- Adding .+? -> (?P<member>.+)")
def _pdm_member(scan: Scan, match: Match[str]) -> None:
    last_step = next(reversed(scan.build.steps), "")
    if last_step != "Building sdist":
        scan.member(match["member"].replace("\\", "/"))


@reader.on(r"(?:- )?scikit_build_core - (?P<level>WARNING|ERROR) - (?P<message>.+)")
def _scikit_build_logged(scan: Scan, match: Match[str]) -> None:
    scan.report("error" if match["level"] == "ERROR" else "warning", "scikit-build-core", match["message"])


@reader.on(r"\*\*\* (?P<step>(?:Configuring|Building|Installing|Making) [^.]*)\.\.\.")
def _scikit_build_step(scan: Scan, match: Match[str]) -> None:
    scan.substep(match["step"])
    scan.build.has_backend_output = True


@reader.on(r"\*\*\* Created:? (?P<wheel>.+\.whl)")
@reader.on(rf"{GLYPH}Built wheel (?:for .{{1,80}}? )?to (?P<wheel>.+\.whl)")
@reader.on(r"Built wheel: (?P<wheel>.+\.whl)")
def _created(scan: Scan, match: Match[str]) -> None:
    scan.wheel(match["wheel"])
    scan.build.has_backend_output = True
    if not scan.build.has_front_end and not scan.running_tools:
        scan.succeed(ended=False)


@reader.on(r"\*\*\* (?P<message>CMake \w+ failed)")
def _cmake_failed(scan: Scan, match: Match[str]) -> None:
    scan.secondary_error("scikit-build-core", match["message"])


# Example: "⚠ Warning: Couldn't find the symbol", where a code page may have garbled the symbol.
@reader.on(r"(?:[^ -~]|[?\\])[^ ]{0,12}(?: [^ -~]{1,4})? +Warning: (?P<message>.+)")
def _maturin_warning(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "maturin", match["message"])


@reader.on(rf"{GLYPH}maturin failed")
def _maturin_failed(scan: Scan, match: Match[str]) -> None:
    """Report "maturin failed", using the "Caused by:" lines below it as the message."""
    at = scan.lines.number
    causes: list[str] = []
    while len(causes) < 20:
        ahead, line = scan.lines.next_text()
        if not line.startswith("Caused by: "):
            break
        scan.lines.take(ahead)
        causes.append(f"{line.removeprefix('Caused by: ')} {scan.continuation(most=6)}".strip())
    message = ": ".join(causes) or "maturin failed"
    if not causes or re.search("Cargo build finished with|Cargo metadata failed", message):
        scan.secondary_error("maturin", message, at=at)
    else:
        scan.report("error", "maturin", message, at=at)
        scan.fail(ended=False)


@reader.on(r"Error: (?P<message>command \['maturin'.*)")
def _maturin_exited(scan: Scan, match: Match[str]) -> None:
    scan.secondary_error("maturin", match["message"])


reader.ignore(r"Error running maturin: |Running `maturin")
