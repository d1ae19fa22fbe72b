"""`hatch build`. It passes the backend's output on, and has no line of its own for a failure."""

from __future__ import annotations

from dataclasses import dataclass
from re import Match

from ..facts import LoggedBuild
from ..grammar import Reader
from ..scan import Scan

# Dashes, a drawn line, or what a wrong encoding made of that: UTF-16 without a mark makes percent signs.
_RULE = r"(?:[-%]{20,200}|[^ -~]{20,600})"

reader = Reader()


@dataclass
class _Making:
    """What hatch has begun to make, and in which build."""

    build: LoggedBuild | None = None
    suffix: str = ""


@reader.on(rf"{_RULE} (?P<target>sdist|wheel) {_RULE}$")
def _heading(scan: Scan, match: Match[str]) -> None:
    scan.step(f"Building {match['target']}")
    target = scan.state(_Making)
    target.build, target.suffix = scan.build, ".whl" if match["target"] == "wheel" else ".tar.gz"


@reader.on(r"dist[/\\][^\s/\\]+\.(?:whl|tar\.gz)$")
def _made(scan: Scan, match: Match[str]) -> bool:
    """After a success, hatch prints only the file's path. So such a path counts only below hatch's own heading."""
    target = scan.state(_Making)
    if target.build is not scan.build or not match[0].endswith(target.suffix):
        return False
    target.build, scan.build.has_backend_output = None, True
    if is_wheel := target.suffix == ".whl":
        scan.wheel(match[0])
    scan.succeed(ended=is_wheel)  # after an sdist, its wheel is the same build
    return True
