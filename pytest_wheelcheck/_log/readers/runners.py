"""What runs a front end: a shell, docker, GitHub Actions, and wheelcheck itself."""

from __future__ import annotations

import re
from re import Match

from ..facts import Tally
from ..grammar import Reader
from ..scan import Scan

_PROMPT = r"[$%\u276f] |\[?[\w-]{1,32}@[\w.-]+[: ][^$#%]{0,200}[$#%] |(?:PS )?[A-Z]:\\[^>:]{0,200}> ?"
_MAY_BUILD = (
    r"setup|build|install|wheel|make|docker|\.(?:sh|bat|ps1)\b|\b(?:pip\w*|uvx?|poetry|pdm|hatch|flit|[nt]ox|maturin)\b"
)

reader = Reader(
    openers=[
        r"##\[\w+\]|wheelcheck: error:|Process completed with exit code|ERROR: (?:failed to (?:solve|build)|process)",
        r"#\d+ (?:DONE|ERROR:|CACHED|\[)",
    ]
)


def _take_until(scan: Scan, end: str) -> None:
    for ahead, line in scan.lines.following(500):
        if line.lstrip().startswith(end):
            scan.lines.take(ahead)
            return


@reader.on(r"##\[group\]Run |Post job cleanup\.|#\d+ (?:\[|exporting to )")
def _step(scan: Scan, match: Match[str]) -> None:
    """What git, apt or pytest said in a step that built nothing, and did not fail, is not the build's."""
    scan.leave_aside("pytest")
    build = scan.build
    if build.ended and not scan.awaited and scan.may_split:
        scan.switch(scan.new_build())
    elif not (build.steps or build.shown or build.ended or build.has_front_end or scan.aside):
        build.warnings, build.errors, build.outcome, build.begun = Tally(), Tally(), "unknown", False
        scan.survived()
    if match[0].startswith("##"):  # the step's script is echoed
        _take_until(scan, "##[endgroup]")


@reader.on(r"(?:##\[warning\]|::warning(?: .{0,500}?)?::)(?P<message>.+)")
def _annotation(scan: Scan, match: Match[str]) -> None:
    """A warning for GitHub Actions to show. Outside a build, it is about the workflow."""
    if scan.is_in_build:
        scan.report("warning", "backend", match["message"])


@reader.on(r"> \[[^\]]*\d+/\d+\] RUN ")
def _repeated_tail(scan: Scan, match: Match[str]) -> None:
    if scan.build.outcome == "failed" and scan.build.has_specific_cause:
        _take_until(scan, "------")


@reader.on(r"(?:#\d+ )?ERROR: (?:failed to (?:solve|build): |process \"|executor failed)")
@reader.on(r"(?:target [\w.-]+: )?failed to solve: ")  # docker compose
@reader.on(r"(?:Error: )?Process completed with exit code [1-9]")
@reader.on(r"ERROR: (?:script returned exit code|Job failed)")
@reader.on(r"(?:Error: )?The command '.*' returned a non-zero code")
def _job_failed(scan: Scan, match: Match[str]) -> None:
    """After a build that succeeded, it was some other command."""
    scan.leave_aside("pytest")
    scan.leave_aside(failed=True)
    if not any(build.ended for build in scan.builds[-2:]) or (scan.build.begun and not scan.build.ended):
        scan.fail()


@reader.on(rf"(?:{_PROMPT})(?P<command>\S.*)")
@reader.on(rf"\([\w.-]+\) (?:{_PROMPT})(?P<command>\S.*)")  # in a virtual environment
def _command(scan: Scan, match: Match[str]) -> None:
    """A terminal's transcript has other commands than the build, with tracebacks of their own."""
    if not scan.is_in_build or scan.build.outcome == "failed":
        scan.in_other_command = not re.search(_MAY_BUILD, match["command"])


@reader.on(r"wheelcheck: error: (?P<message>.+)")
def _stopped(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside()
    scan.survived()
    scan.report("error", "wheelcheck", match["message"])
    scan.fail()


@reader.on(r"(?P<message>(?:/\S*/)?(?:ba|da|z)?sh: (?:line \d+: |\d+: )?\S+: (?:command )?not found)")
@reader.on(r"(?P<message>\S+: (?:line )?\d+: \S+: (?:command )?not found)", "not found")  # in a script
@reader.on(r"(?P<message>(?:/\S*/)?(?:ba|da|z)?sh: (?:line \d+: |\d+: )?\S+: (?:Permission denied|No such file.*))")
@reader.on(r"(?P<message>exec \S+: exec format error)")  # docker, with an image for another machine
@reader.on(r"E: (?P<message>Unable to locate package .+)")
@reader.on(r"(?P<message>'[^']+' is not recognized as an internal or external command)")
@reader.on(r"(?P<message>Package '?\S+ was not found in the pkg-config search path)")
def _not_installed(scan: Scan, match: Match[str]) -> None:
    """Scripts probe for programs, packages and libraries so, and go on."""
    scan.note_last_resort("shell", match["message"])


@reader.on(r"Error: (?:Nothing to do|Not tolerating missing names)")
def _yum_failed(scan: Scan, match: Match[str]) -> bool:
    """yum has named the package a little earlier."""
    for back, line in scan.lines.preceding(20):
        if re.fullmatch(r"No package \S+ available\.", line):
            scan.report("error", "shell", line, at=scan.lines.number_at(-back))
            scan.fail(ended=False)
            return True
    return False


@reader.on(r"(?:Segmentation fault|Illegal instruction|Bus error|Killed)(?:: \d+| \(core dumped\))?$")
def _signalled(scan: Scan, match: Match[str]) -> None:
    """A shell says so of a program that died. A probe may die without harm."""
    if scan.is_in_build:
        scan.note_last_resort("shell", match[0])


reader.ignore(r"\+{1,3} (?!meson setup)")  # a shell's trace of a command
reader.ignore(r"-{6}$")  # docker's rule around the end of a failed step, which no message goes on past
reader.ignore(r"#\d+ (?:DONE|CACHED)|\[Pipeline\] ")
reader.ignore(r"WARNING: (?:current commit information|No output specified with|The requested image's|apt does not)")
