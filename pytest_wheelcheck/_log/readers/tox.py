"""tox 4."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..scan import Scan

_ENV = r"[\w.][\w.-]{0,80}"
_STEP = r"(?:install_\w+|commands(?:_pre|_post)?\[\d+\]|(?:get_requires|prepare_metadata)_for_\w+|build_\w+|_\w+)"

reader = Reader(
    openers=[r"evaluation failed|congratulations :"],
    places=[rf"{_ENV}: (?:{_STEP}>|exit -?\d+ \(|FAIL\b|OK\b|packaging backend)"],
)


# Example: ".pkg: build_wheel> python /venv/pyproject_api/_backend.py True setuptools.build_meta"
@reader.on(rf"{_ENV}: (?P<step>{_STEP})> (?P<command>.*)", "> ")
def _step(scan: Scan, match: Match[str]) -> None:
    """Record a step of tox. The output of tests and of installing dependencies is kept out of the build's facts."""
    step = match["step"]
    scan.leave_side_task()
    if step.startswith("_"):
        return
    scan.running_tools.add("tox")
    if step.startswith("commands") and re.match(r"(?!.*pytest).*(?:build|wheel)\b", match["command"]):
        return  # the command may be the build
    if step.startswith(("commands", "install_")) and step != "install_package":
        scan.enter_side_task("tox")
    elif not scan.build.ended or step != "install_package":
        scan.step(step)


@reader.on(rf"{_ENV}: (?:exit -?\d+ \(|FAIL\b|packaging backend failed)", ": exit ", ": FAIL", "backend failed")
@reader.on(r"evaluation failed :\(")
def _failed(scan: Scan, match: Match[str]) -> None:
    scan.leave_side_task(failed=True)
    a_recent_build_failed = any(build.outcome == "failed" for build in scan.builds[-20:])
    if not a_recent_build_failed or scan.build.outcome == "failed":
        scan.command_failed()


reader.ignore(r"SystemExit: error: ")  # tox quotes the backend's exit before it shows the backend's output.


@reader.on(r"congratulations :\)")
def _passed(scan: Scan, match: Match[str]) -> None:
    scan.leave_side_task()
    scan.running_tools.discard("tox")
    if scan.build.begun:
        scan.succeed()
