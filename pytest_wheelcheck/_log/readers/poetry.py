"""poetry: `poetry build`, and its report of a dependency that did not build."""

from __future__ import annotations

from re import Match

from ..grammar import Reader
from ..scan import Scan

reader = Reader()


@reader.on(r"- Building (?P<kind>sdist|wheel)$")
def _step(scan: Scan, match: Match[str]) -> None:
    scan.step(f"Building {match['kind']}")
    scan.build.has_backend_output = scan.build.has_front_end = True


@reader.on(r"- Built (?P<wheel>\S+\.whl)$")
def _built(scan: Scan, match: Match[str]) -> None:
    scan.wheel(match["wheel"])
    scan.succeed()


@reader.on(r"ChefBuildError$|PEP517 build of a dependency failed$")
def _report_opened(scan: Scan, match: Match[str]) -> None:
    scan.begin()
    scan.build.has_backend_output = scan.build.report_is_open = scan.build.report_is_cut = True
    scan.fail()


@reader.on(r"Backend '[\w.:]+' is not available")
def _no_backend(scan: Scan, match: Match[str]) -> None:
    scan.secondary_error("backend", match[0])


# poetry 1 ends the backend's output by quoting its own source code, below this line.
@reader.on(r"at \S.*[/\\]installation[/\\]chef\.py:\d+ in ")
@reader.on(r"Note: This error originates from the build backend")
def _report_closed(scan: Scan, match: Match[str]) -> None:
    if scan.build.report_is_open and not scan.build.likely_cause:
        scan.use_last_line_as_cause()
    scan.build.report_is_open = scan.build.report_is_cut = False
    scan.fail()


reader.ignore(r"Backend subprocess exited when trying to invoke ")
