"""The state of a run of pip while its lines are read.

With -v, pip writes progress and results to stdout. It writes its `Running command` lines, the output of those commands,
and its errors to stderr. A log keeps the order within each stream, but may interleave the two in any way. So only a
line from stderr can decide which project the following output belongs to, and a line from stdout must not change that.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from re import Match

from .facts import LoggedBuild
from .grammar import Handler
from .lines import indent
from .scan import Scan


@dataclass
class PipRun:
    """The state of one run of pip.

    pip first prepares every project, by installing its build dependencies and getting its metadata, and then builds the
    wheels. The *inner pip*, or *installer*, is the subprocess that installs build dependencies.
    """

    prepared: list[LoggedBuild] = field(default_factory=list)  # projects that are prepared but not yet being built
    queue: dict[str, LoggedBuild] = field(default_factory=dict)  # projects whose wheels are being built, by name
    installed: set[LoggedBuild] = field(default_factory=set)  # projects whose wheels pip built to install them
    requested: str | None = None  # the name of the requirement that pip is collecting
    is_new: bool = False  # No build step of that requirement has been seen yet.
    # pip quotes a failed command's output between `[N lines of output]` and `[end of output]`. This stack has an item
    # for each such "box" that is open, which is true if the failed command was an inner pip.
    boxes: list[bool] = field(default_factory=list)
    installer_failed: bool = False  # The inner pip, which installs build dependencies, has failed.
    installer_margin: int = 0  # the indentation of the line that announced the inner pip
    open_installers: int = 0  # how many inner pips stdout has announced as started and not as finished
    is_verbose: bool = False  # A `Running command` line has been seen.
    # These are the projects for which stderr has shown `Running command Building wheel for ...`.
    begun_on_stderr: set[LoggedBuild] = field(default_factory=set)
    # These are the names of those projects that `Building wheels for collected packages` on stdout has not listed yet.
    not_yet_listed: set[str] = field(default_factory=set)
    stderr_owner: LoggedBuild | None = None  # the project whose wheel step is writing to stderr


def is_installers_line(scan: Scan, *, is_heading: bool = False) -> bool:
    """Return whether the line is from the installer: the inner pip that installs build dependencies.

    The outer pip indents the installer's output, so the indentation is compared with that of the line that announced
    the installer. Pass `is_heading` for a line such as `Collecting`, which pip indents less than its other lines. If
    the log has lost its indentation, the lines between `started` and `finished` count as the installer's.
    """
    if scan.side_task != "installer":
        return False
    run = scan.state(PipRun)
    if not run.installer_margin:
        return run.open_installers > 0
    depth = indent(scan.lines.peek(0)) - run.installer_margin
    return depth >= 0 if is_heading else depth > 0


def on_stdout(*, is_heading: bool = False) -> Callable[[Handler], Handler]:
    """Return a decorator for the handler of a line that the outer pip prints on stdout.

    Such a line can interrupt output on stderr. The handler acts on the outer pip's projects, and the following lines
    go back to the installer or the project whose output was interrupted.
    """

    def decorate(handler: Handler) -> Handler:
        def handle(scan: Scan, match: Match[str]) -> None:
            if scan.side_task == "installer" and not is_installers_line(scan, is_heading=is_heading):
                installer = scan.build
                scan.leave_side_task("installer")
                handler(scan, match)
                scan.enter_side_task("installer", installer)
                return
            handler(scan, match)
            stderr_owner = scan.state(PipRun).stderr_owner
            if stderr_owner and scan.may_begin_build:
                scan.switch(stderr_owner, after=True)

        return handle

    return decorate


def discard_installed(scan: Scan) -> None:
    """Drop the builds that pip ran only to install packages. Call this when another tool builds the project's wheel."""
    installed = scan.state(PipRun).installed
    while installed:
        scan.discard(installed.pop())


def command_begins(scan: Scan) -> None:
    """Record a `Running command` line. If it is the outer pip's, it ends the output of the previous command."""
    run = scan.state(PipRun)
    run.is_verbose = True
    if scan.side_task == "installer" and not is_installers_line(scan):
        scan.leave_side_task("installer")
    if not scan.side_task:
        run.stderr_owner = None
