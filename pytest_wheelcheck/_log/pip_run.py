"""What is known of a run of pip while its lines are read.

With -v, pip writes to two streams, and each keeps only its own order. Its progress and results are on stdout. Its
`Running command` lines, the output of those commands, and its errors are on stderr. So only a line of stderr may say
whose output follows, and a line of stdout must leave that as it was.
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
    """One run of pip."""

    prepared: list[LoggedBuild] = field(default_factory=list)  # projects whose wheel step is still to come
    queue: dict[str, LoggedBuild] = field(default_factory=dict)  # projects in the wheel step, by name
    installed: set[LoggedBuild] = field(default_factory=set)  # projects whose wheels pip built to install them
    requested: str | None = None  # the name of the requirement that pip is collecting
    is_new: bool = False  # No build step of that requirement has been seen yet.
    # A box is the output that pip quotes after `[N lines of output]`. For each open one: whether it is an inner pip's.
    boxes: list[bool] = field(default_factory=list)
    installer_failed: bool = False  # The inner pip, which installs build dependencies, has failed.
    installer_margin: int = 0  # the indentation of the line that announced the inner pip
    open_installers: int = 0  # how many inner pips stdout has announced as started and not as finished
    is_verbose: bool = False  # A `Running command` line has been seen.
    begun_on_stderr: set[LoggedBuild] = field(default_factory=set)  # projects whose wheel step has begun on stderr
    not_yet_listed: set[str] = field(default_factory=set)  # the names of such projects that stdout has not listed yet
    stderr_owner: LoggedBuild | None = None  # the project whose wheel step is writing to stderr


def is_installers_line(scan: Scan, *, is_heading: bool = False) -> bool:
    """Return whether the line is from the installer: the inner pip that installs build dependencies.

    The outer pip indents the installer's output. A heading, such as `Collecting`, is indented less than a step. If the
    log has lost its indentation, the lines between `started` and `finished` are the installer's.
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
    """Drop the wheels that pip has built only to install them. Call it when another tool builds the project's."""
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
