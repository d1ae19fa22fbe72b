"""`pdm build`. Without -v it hides the backend's output, except for the last ten lines of a failure."""

from __future__ import annotations

from dataclasses import dataclass
from re import Match

from ..facts import LoggedBuild
from ..grammar import Reader
from ..scan import Scan

# With --no-sdist, pdm prints "Building wheel..." instead, which the reader for uv handles.
_STEP = r"Building (?:sdist|wheel from sdist)\.\.\."
_ERROR = r"\[(?P<code>[A-Z]\w+(?:Error|NotFound|Impossible))\]:"
_BACKEND_FAILED = "Build backend raised error:"
_LAST_LINE = r"WARNING: Add '-v' to see the detailed traceback"

reader = Reader(
    openers=[
        _STEP,
        r"Built (?:sdist|wheel) at |See \S+ for detailed debug",
        rf"{_ERROR}(?: {_BACKEND_FAILED})?",
        _LAST_LINE,
    ],
    closers=[r"lines of the build output:"],
)


@dataclass
class _Verbose:
    """Remembers the latest build in which pdm printed a line that it prints only with -v."""

    build: LoggedBuild | None = None


def _is_building(scan: Scan) -> bool:
    """Return whether a build is in progress. pdm's other commands print some of the same lines as `pdm build`."""
    return scan.build.has_front_end and not scan.build.is_over


@reader.on(_STEP)
def _step(scan: Scan, match: Match[str]) -> None:
    scan.step("Building wheel" if "wheel" in match[0] else "Building sdist")
    scan.build.has_front_end = True


@reader.on(r"(?:pdm\.termui: )?Preparing environment ?\([\w-]+ mode\) for PEP 517 build")
def _verbose(scan: Scan, match: Match[str]) -> None:
    if _is_building(scan):
        scan.state(_Verbose).build = scan.build
        scan.build.has_backend_output = True


@reader.on(r"Built sdist at .+\.tar\.gz")
def _built_sdist(scan: Scan, match: Match[str]) -> None:
    scan.succeed(ended=False)


@reader.on(r"Built wheel at (?P<wheel>.+\.whl)")
def _built_wheel(scan: Scan, match: Match[str]) -> None:
    scan.wheel(match["wheel"])
    scan.build.abridged = scan.state(_Verbose).build is not scan.build
    scan.succeed()


@reader.on(r"See .+ for detailed debug log\.$")
def _failed(scan: Scan, match: Match[str]) -> None:
    if _is_building(scan):
        scan.build.abridged = scan.build.report_is_open = True
        scan.fail()


@reader.on(rf"{_ERROR} (?P<message>.+)")
def _error(scan: Scan, match: Match[str]) -> bool:
    if not (scan.build.abridged and scan.build.report_is_open):
        return False
    # "Build backend raised error:" is only a heading. The backend's output below it has the real error.
    if not match["message"].startswith(_BACKEND_FAILED):
        scan.report("error", "backend", match["message"], code=match["code"], is_sure=False)
    return True


@reader.on(_LAST_LINE)
def _report_closed(scan: Scan, match: Match[str]) -> None:
    if scan.build.report_is_open and not scan.build.likely_cause:
        scan.use_last_line_as_cause()
    scan.build.report_is_open = False


# These are about the virtual environment that pdm makes.
reader.ignore(r"WARNING: Project requires a python version of |DEPRECATION: the --wheel and --no-wheel options")
