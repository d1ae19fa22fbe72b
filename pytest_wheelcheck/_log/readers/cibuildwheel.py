"""cibuildwheel, whose headings divide its log into builds."""

from __future__ import annotations

import re
from itertools import chain
from re import Match

from ..facts import Digest
from ..grammar import GLYPH, Reader
from ..names import same_build
from ..scan import Scan

_ID = r"(?:cp|pp|gp)\d\w*-\w+"
# Steps whose output is not the wheel's.
_ASIDES = (
    r"Setting up (?:build environment|test harness)|Installing (?:(?:\w+ )?Python|build tools|test req)[\w .]{0,40}?"
    r"|Creating cross build environment|Auditing wheel|Testing wheel(?: on \w+)?|Running (?:test suite|before_build)"
)
_ERROR = r"cibuildwheel: error: ?|(?:::error::|##\[error\]|Error: )cibuildwheel: ?(?:error: ?)?"
_RELAY = r"Command .* failed with code \d+|Test \w+ failed|Audit command failed:"  # these do not say why
_END_OF_FOLD = r"::endgroup::|travis_fold:end:"  # follows the last line of a step in CI
_LONGEST_LAG = 2_000  # lines

reader = Reader(
    openers=[
        rf"Building {_ID} wheel|{GLYPH}{_ID} finished in|\d+ wheels? produced in|{_ID}: \S+\.whl",
        rf"(?:{_ASIDES}|Repairing wheel|Running before_all)\.\.\.|[✓✕] [\d.]+s(?= )",
        r"cibuildwheel(?:: error:| version)|\+ (?=[a-z/])|Found previously built wheel",
        _END_OF_FOLD,
    ],
    closers=[r"seconds:", r"minutes:", r" [kM]B(?! in)"],
)


@reader.on(r"cibuildwheel version \d")
def _banner(scan: Scan, match: Match[str]) -> None:
    if not scan.tool_is_at_work:
        scan.begin_job_step("cibuildwheel")
        _discard_installed(scan)


def _discard_installed(scan: Scan) -> None:
    """What pip has built and installed so far prepared the machine. The GitHub action installs cibuildwheel so."""
    for earlier in scan.builds:
        if earlier.was_installed or (earlier.name == "cibuildwheel" and earlier.outcome == "succeeded"):
            scan.discard(earlier)


@reader.on(rf"Building (?P<id>{_ID}) wheel")
def _heading(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside()
    if "cibuildwheel" not in scan.awaited:
        scan.build.begun = scan.build.begun and bool(scan.build.wheels) and scan.build.has_front_end
        _discard_installed(scan)
    scan.awaited.add("cibuildwheel")
    scan.switch(scan.new_build(match["id"]))
    scan.build.begun = scan.build.has_front_end = scan.build.is_packaging = True


@reader.on(rf"(?P<step>{_ASIDES})\.\.\.")
@reader.on(r"(?P<step>Repairing wheel)\.\.\.")
def _step(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside()
    scan.step(match["step"])
    if match["step"] == "Repairing wheel":
        scan.build.repaired = True
    elif _is_stderr_behind(scan):
        scan.build.postponed_step = match["step"]
    else:
        scan.enter_aside("cibuildwheel")


def _is_stderr_behind(scan: Scan) -> bool:
    """Whether auditwheel's last line for this build is still to come, although the repair step is over.

    That line ends the build's stderr, while the headings are on stdout. The next step begins only after it.
    """
    build = scan.build
    has_repaired_name = len(build.wheels) > 1
    if not build.repaired or has_repaired_name:
        return False
    for _, line in scan.lines.following(_LONGEST_LAG):
        if written := re.search(r"Fixed-up wheel written to .*/(.+\.whl)", line):
            return not build.wheels or same_build(build, written[1])
        if re.search(rf"{_ID} (?:finished in|wheel$)", line):
            break
    return False


@reader.on(r"Running before_all\.\.\.")
def _before_all(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside()
    scan.enter_aside("cibuildwheel")


@reader.on(r"Found previously built wheel (?P<wheel>\S+\.whl)")
def _reused(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside()
    scan.build.reused = scan.build.shown = True


@reader.on(rf"(?:done )?{GLYPH}{_ID} finished in ")
def _finished(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside()
    scan.succeed()
    scan.switch(scan.new_build(), after=True)


@reader.on(r"\d+ wheels? produced in ")
def _summary(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside()
    scan.awaited.discard("cibuildwheel")
    if scan.build.begun:
        scan.succeed()
        scan.switch(scan.new_build())


@reader.on(rf"(?P<id>{_ID}): (?P<wheel>\S+\.whl) (?:.*SHA256=(?P<hash>\w{{64}}))?")
@reader.on(r"(?P<wheel>[\w.]+-\d\S*\.whl) +[\d,.]+ [kM]B(?P<id>)(?P<hash>)")
def _produced(scan: Scan, match: Match[str]) -> None:
    """The summary has each wheel's last name, which a repair tool may not have printed."""
    name, here = match["wheel"], scan.build
    owners = chain(
        (build for build in reversed(scan.builds) if match["id"] and build.name == match["id"] and not build.reused),
        (build for build in reversed(scan.builds) if name in build.wheels),
        (build for build in reversed(scan.builds) if same_build(build, name)),
    )
    scan.build = next(owners, here)
    scan.wheel(name, Digest(match["hash"], final=True) if match["hash"] else None)
    scan.build = here


@reader.on(r"(?:cibuildwheel: warning: |(?:::warning::|##\[warning\])cibuildwheel: )(?P<message>.+)")
def _warning(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "cibuildwheel", match["message"])


@reader.on(r"(?:✕|failed) [\d.]+s$")
@reader.on(rf"(?:{_ERROR}|Error: |::error::)?(?P<relay>(?:{_RELAY}).*)")
@reader.on(rf"(?:{_ERROR})(?P<message>.*)")
@reader.on(r"cibuildwheel: (?P<message>No build identifiers selected.*)")
@reader.on(r"(?:Error: |::error::)?(?P<message>Build failed because a .+)")  # version 2 does not name itself
def _failed(scan: Scan, match: Match[str]) -> None:
    scan.leave_aside(failed=True)
    if match.lastgroup == "relay":
        scan.relay("cibuildwheel", match["relay"])
    elif match.lastgroup == "message":
        at = scan.lines.number
        scan.report("error", "cibuildwheel", match["message"] or scan.announced(), at=at)
    scan.fail()


reader.ignore(r"NOTE: Shared object \(\.so\) files found")  # its advice after any failed repair, whatever the error
reader.ignore(r"(?:[^ -~]\S{0,3}|\?) [\d.]+s$")  # the end of a step, whatever a code page made of its mark
reader.ignore(_END_OF_FOLD)
