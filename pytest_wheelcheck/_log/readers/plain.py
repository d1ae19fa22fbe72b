"""Lines that begin with a severity and name no tool."""

from __future__ import annotations

from re import Match

from ..grammar import Reader
from ..scan import Scan

reader = Reader(
    openers=[
        r"(?<!configuration )(?<!arning: )(?<!error: )"
        r"(?:(?:fatal |Fatal )?(?:error|Error|ERROR):|(?:warning|Warning|WARNING):|fatal: )"
    ],
    fallback=True,
)


def _backend_name(scan: Scan) -> str:
    """Return the name of the backend that is printing, as far as the build's steps show it."""
    steps = scan.build.steps
    if "meson setup" in steps:
        return "meson"
    return "setuptools" if "egg_info" in steps or "build" in steps else "backend"


# Example: "2024-05-01 12:00:00,123 WARNING: no compiler"
@reader.on(r"(?:\[?\d{4}-\d\d-\d\d[T ]\d\d:[\d:.,+Z-]+\]?:? +)+(?!\[?\d)(?P<rest>.{0,80}(?:WARN|[Ww]arning).*)")
def _stamped(scan: Scan, match: Match[str]) -> None:
    """Parse a line again without its leading timestamp.

    Most timestamps are removed before parsing, but not those that follow indentation or another prefix.
    """
    if scan.is_in_build:
        scan.grammar.read(scan, [match["rest"]])


@reader.on(r"(?:\.\. )?(?:WARNING|[Ww]arning):: (?P<message>.+)")  # in the manner of reStructuredText
@reader.on(r"WARNING:root:(?P<message>.+)")  # a build script's use of logging
@reader.on(r"(?:warning|Warning|WARNING): (?P<message>.+)", "arning", "WARNING")
def _warning(scan: Scan, match: Match[str]) -> None:
    at = scan.lines.number
    scan.report("warning", _backend_name(scan), f"{match['message']} {scan.paragraph_after_colon()}", at=at)


@reader.on(r"(?:\.\. )?(?:ERROR|[Ee]rror):: (?P<message>.+)")
@reader.on(r"(?:fatal |Fatal )?(?:error|Error|ERROR): (?P<message>.+)", "rror", "ERROR")
def _error(scan: Scan, match: Match[str]) -> None:
    at = scan.lines.number
    scan.report("error", _backend_name(scan), f"{match['message']} {scan.paragraph_after_colon()}", at=at)
    scan.fail(ended=False)


@reader.on(
    r"(?:\S*[/\\])?(?P<tool>[\w.+-]+): (?:fatal )?(?P<level>warning|WARNING|error): (?P<message>.+)",
    "arning",
    "WARNING",
    "rror",
)
def _named(scan: Scan, match: Match[str]) -> None:
    """Report a line such as "configure: error: no C compiler", from some program that the build runs."""
    if scan.is_in_build:
        level = match["level"]
        scan.report("error" if level == "error" else "warning", "backend", f"{match['tool']}: {match['message']}")
