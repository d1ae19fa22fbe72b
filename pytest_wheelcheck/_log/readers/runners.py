"""What runs a front end: a shell, docker, GitHub Actions, and wheelcheck itself."""

from __future__ import annotations

from re import Match

from ..facts import Tally
from ..grammar import Reader
from ..scan import Scan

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
    build = scan.build
    if build.ended and not scan.awaited and scan.may_split:
        scan.switch(scan.new_build())
    elif not (build.steps or build.shown or build.ended or build.has_front_end or scan.aside):
        build.warnings, build.errors, build.outcome, build.begun = Tally(), Tally(), "unknown", False
        scan.survived()
    if match[0].startswith("##"):  # the step's script is echoed
        _take_until(scan, "##[endgroup]")


@reader.on(r"> \[[^\]]*\d+/\d+\] RUN ")
def _repeated_tail(scan: Scan, match: Match[str]) -> None:
    if scan.build.outcome == "failed":
        _take_until(scan, "------")


@reader.on(r"(?:#\d+ )?ERROR: (?:failed to (?:solve|build): |process \"|executor failed)")
@reader.on(r"(?:Error: )?Process completed with exit code [1-9]")
@reader.on(r"ERROR: (?:script returned exit code|Job failed)")
@reader.on(r"The command '.*' returned a non-zero code")
def _job_failed(scan: Scan, match: Match[str]) -> None:
    """After a build that succeeded, it was some other command."""
    scan.leave_aside(failed=True)
    if not any(build.ended for build in scan.builds[-2:]) or (scan.build.begun and not scan.build.ended):
        scan.fail()


@reader.on(r"wheelcheck: error: (?P<message>.+)")
def _stopped(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside()
    scan.survived()
    scan.report("error", "wheelcheck", match["message"])
    scan.fail()


@reader.on(r"(?P<message>(?:/\S*/)?(?:ba|da|z)?sh: (?:line \d+: |\d+: )?\S+: (?:command )?not found)")
def _no_command(scan: Scan, match: Match[str]) -> None:
    """Scripts probe for programs so, and go on."""
    if not scan.build.last_resort:
        outcome = scan.build.outcome
        scan.follow_on("shell", match["message"])
        scan.build.outcome = outcome


reader.ignore(r"\+{1,3} (?!meson setup)")  # a shell's trace of a command
reader.ignore(r"#\d+ (?:DONE|CACHED)|\[Pipeline\] ")
reader.ignore(r"WARNING: (?:current commit information|No output specified with|The requested image's|apt does not)")
