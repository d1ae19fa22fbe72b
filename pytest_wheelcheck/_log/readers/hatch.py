"""`hatch build`. It passes the backend's output on, and has no line of its own for a failure."""

from __future__ import annotations

from dataclasses import dataclass
from re import Match

from ..facts import LoggedBuild
from ..grammar import Reader
from ..scan import Scan

# The line on each side of a heading: dashes, box-drawing characters, or what a wrong encoding made of those.
# UTF-16 without a byte order mark turns them into percent signs.
_HEADING_RULE = r"(?:[-%]{20,200}|[^ -~]{20,600})"

reader = Reader()


@dataclass
class _Target:
    """The file that hatch is building. `suffix` is ".whl" or ".tar.gz", and `build` is None once the file is done."""

    build: LoggedBuild | None = None
    suffix: str = ""


@reader.on(rf"{_HEADING_RULE} (?P<target>sdist|wheel) {_HEADING_RULE}$")
def _heading(scan: Scan, match: Match[str]) -> None:
    scan.step(f"Building {match['target']}")
    target = scan.state(_Target)
    target.build = scan.build
    target.suffix = ".whl" if match["target"] == "wheel" else ".tar.gz"


@reader.on(r"dist[/\\][^\s/\\]+\.(?:whl|tar\.gz)$")
def _made(scan: Scan, match: Match[str]) -> bool:
    """Record a line such as "dist/demo-1.0.tar.gz", which is all that hatch prints on success.

    Such a path counts only if hatch's heading for that kind of file came before it.
    """
    target = scan.state(_Target)
    if target.build is not scan.build or not match[0].endswith(target.suffix):
        return False
    target.build = None
    scan.build.has_backend_output = True
    is_wheel = target.suffix == ".whl"
    if is_wheel:
        scan.wheel(match[0])
    # After an sdist the build stays open, so that the wheel built next counts as part of it.
    scan.succeed(ended=is_wheel)
    return True
