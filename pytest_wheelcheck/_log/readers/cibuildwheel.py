"""cibuildwheel, whose headings divide its log into builds."""

from __future__ import annotations

import re
from re import Match

from ..facts import Digest, LoggedBuild
from ..grammar import GLYPH, Reader
from ..names import same_build
from ..pip_run import discard_installed
from ..scan import Scan

_ID = r"(?:cp|pp|gp)\d\w*-\w+"  # such as cp312-manylinux_x86_64
# These steps of cibuildwheel do not build or repair the wheel, so their warnings are kept out of the build's.
_SIDE_TASKS = (
    r"Setting up (?:build environment|test harness)|Installing (?:(?:\w+ )?Python|build tools|test req)[\w .]{0,40}?"
    r"|Creating cross build environment|Auditing wheel|Testing wheel(?: on \w+)?|Running (?:test suite|before_build)"
)
_ERROR = r"cibuildwheel: error: ?|(?:::error::|##\[error\]|Error: )cibuildwheel: ?(?:error: ?)?"
# These errors give no reason for the failure.
_SECONDARY_ERROR = r"Command .* failed with code \d+|Test \w+ failed|Audit command failed:"
_END_OF_FOLD = r"::endgroup::|travis_fold:end:"  # follows the last line of a step in CI
_LONGEST_LAG = 2_000  # how many lines stderr may be behind stdout

reader = Reader(
    openers=[
        rf"Building {_ID} wheel|{GLYPH}{_ID} finished in|\d+ wheels? produced in|{_ID}: \S+\.whl",
        rf"(?:{_SIDE_TASKS}|Repairing wheel|Running before_all)\.\.\.|[✓✕] [\d.]+s(?= )",
        r"cibuildwheel(?:: error:| version)|\+ (?=[a-z/])|Found previously built wheel",
        _END_OF_FOLD,
    ],
    closers=[r"seconds:", r"minutes:", r" [kM]B(?! in)"],
)


@reader.on(r"cibuildwheel version \d")
def _banner(scan: Scan, match: Match[str]) -> None:
    if not scan.tool_is_running:
        scan.begin_job_step("cibuildwheel")
        _discard_tools(scan)


def _discard_tools(scan: Scan) -> None:
    """Drop the wheels that pip built to install tools, as the GitHub action does to install cibuildwheel itself."""
    discard_installed(scan)
    for earlier in scan.builds:
        if earlier.name == "cibuildwheel" and earlier.outcome == "succeeded":
            scan.discard(earlier)


@reader.on(rf"Building (?P<id>{_ID}) wheel")
def _heading(scan: Scan, match: Match[str]) -> None:
    """Start a new build at a heading such as "Building cp312-manylinux_x86_64 wheel"."""
    scan.leave_side_task()
    if "cibuildwheel" not in scan.running_tools:
        scan.build.begun = scan.build.begun and bool(scan.build.wheels) and scan.build.has_front_end
        _discard_tools(scan)
    scan.running_tools.add("cibuildwheel")
    scan.switch(scan.new_build(match["id"]))
    scan.build.begun = scan.build.has_front_end = scan.build.is_packaging = True


@reader.on(rf"(?P<step>{_SIDE_TASKS})\.\.\.")
@reader.on(r"(?P<step>Repairing wheel)\.\.\.")
def _step(scan: Scan, match: Match[str]) -> None:
    """Record one of cibuildwheel's steps. The output of any step but the repair is kept out of the build's facts."""
    scan.leave_side_task()
    scan.step(match["step"])
    if match["step"] == "Repairing wheel":
        scan.build.repaired = True
    elif _is_stderr_behind(scan):
        scan.build.postponed_step = match["step"]
    else:
        scan.enter_side_task("cibuildwheel")


def _is_stderr_behind(scan: Scan) -> bool:
    """Return whether cibuildwheel's next heading has appeared before the end of auditwheel's output.

    The headings are on stdout, and auditwheel writes to stderr, which can lag behind. Everything up to auditwheel's
    "Fixed-up wheel written to" is then still the build's output.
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
    scan.leave_side_task()
    scan.enter_side_task("cibuildwheel")


@reader.on(r"Found previously built wheel (?P<wheel>\S+\.whl)")
def _reused(scan: Scan, match: Match[str]) -> None:
    scan.leave_side_task()
    scan.build.reused = scan.build.has_backend_output = True


@reader.on(rf"(?:done )?{GLYPH}{_ID} finished in ")
def _finished(scan: Scan, match: Match[str]) -> None:
    scan.leave_side_task()
    scan.succeed()
    scan.switch(scan.new_build(), after=True)


@reader.on(r"\d+ wheels? produced in ")
def _summary(scan: Scan, match: Match[str]) -> None:
    scan.leave_side_task()
    scan.running_tools.discard("cibuildwheel")
    if scan.build.begun:
        scan.succeed()
        scan.switch(scan.new_build())


# Examples: "cp312-win_amd64: demo-1.0-cp312-cp312-win_amd64.whl ...", "demo-1.0-cp312-cp312-win_amd64.whl   12 kB"
@reader.on(rf"(?P<id>{_ID}): (?P<wheel>\S+\.whl) (?:.*SHA256=(?P<hash>\w{{64}}))?")
@reader.on(r"(?P<wheel>[\w.]+-\d\S*\.whl) +[\d,.]+ [kM]B(?P<id>)(?P<hash>)")
def _produced(scan: Scan, match: Match[str]) -> None:
    """Record a wheel that cibuildwheel's final summary lists.

    The summary has the wheel's name after the repair, which the repair tool itself may not have printed.
    """
    name, current = match["wheel"], scan.build
    scan.build = _producer(scan, name, match["id"]) or current
    scan.wheel(name, Digest(match["hash"], final=True) if match["hash"] else None)
    scan.build = current


def _producer(scan: Scan, wheel: str, identifier: str) -> LoggedBuild | None:
    """Find a wheel's build by its identifier, by the wheel's name, or by that name before the repair."""
    for build in reversed(scan.builds):
        if identifier and build.name == identifier and not build.reused:
            return build
    for build in reversed(scan.builds):
        if wheel in build.wheels:
            return build
    for build in reversed(scan.builds):
        if same_build(build, wheel):
            return build
    return None


@reader.on(r"(?:cibuildwheel: warning: |(?:::warning::|##\[warning\])cibuildwheel: )(?P<message>.+)")
def _warning(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "cibuildwheel", match["message"])


@reader.on(r"(?:✕|failed) [\d.]+s$")
@reader.on(rf"(?:{_ERROR}|Error: |::error::)?(?P<secondary>(?:{_SECONDARY_ERROR}).*)")
@reader.on(rf"(?:{_ERROR})(?P<message>.*)")
@reader.on(r"cibuildwheel: (?P<message>No build identifiers selected.*)")
@reader.on(r"(?:Error: |::error::)?(?P<message>Build failed because a .+)")  # cibuildwheel 2 prints no prefix.
def _failed(scan: Scan, match: Match[str]) -> None:
    """Handle an error of cibuildwheel, and mark the build as failed."""
    scan.leave_side_task(failed=True)
    if match.lastgroup == "secondary":
        scan.secondary_error("cibuildwheel", match["secondary"])
    elif match.lastgroup == "message":
        at = scan.lines.number
        scan.report("error", "cibuildwheel", match["message"] or scan.paragraph_after_colon(), at=at)
    scan.fail()


# cibuildwheel prints this advice after every failed repair, whatever the error was.
reader.ignore(r"NOTE: Shared object \(\.so\) files found")
# This is the line that ends a step, such as "✓ 1.23s", even if a wrong encoding has garbled its symbol.
reader.ignore(r"(?:[^ -~]\S{0,3}|\?) [\d.]+s$")
reader.ignore(_END_OF_FOLD)
