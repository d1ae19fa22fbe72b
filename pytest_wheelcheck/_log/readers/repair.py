"""auditwheel, delocate and delvewheel."""

from __future__ import annotations

from re import Match

from ..grammar import Reader
from ..names import same_build
from ..scan import Scan

reader = Reader(
    openers=[
        r"(?:INFO|WARNING|ERROR):(?:auditwheel|delocate)|Fixed-up wheel written|fixed wheel written|Fixing: ",
        r"repairing \S+\.whl|auditwheel: error:|usage: ",
    ]
)


@reader.on(r"(?:INFO:auditwheel\.main_repair:Repairing|Fixing:|repairing) (?:.*[\\/])?(?P<wheel>[^\\/]+\.whl)")
def _started(scan: Scan, match: Match[str]) -> None:
    """Record that a repair tool starts on a wheel, and switch to the build that made that wheel."""
    if scan.may_begin_build and match["wheel"] not in scan.build.wheels:
        builds_of_the_wheel = (build for build in reversed(scan.builds) if same_build(build, match["wheel"]))
        scan.switch(next(builds_of_the_wheel, scan.build))
    scan.build.repaired = True
    # auditwheel and delvewheel print a final line, so the outcome is unknown until it comes. delocate prints none, and
    # its "Fixing:" is the last line to appear, so the outcome is left as it is.
    if not match[0].startswith("Fixing"):
        scan.substep("Repairing wheel")
        if scan.build.outcome == "succeeded":
            scan.build.outcome = "unknown"
    scan.build.ended = scan.build.ended and scan.build.outcome == "failed"


@reader.on(r"(?:INFO:auditwheel\.main_repair:)?(?:Fixed-up|fixed) wheel written to (?P<wheel>.+\.whl)")
@reader.on(r"wheel copied to (?P<wheel>.+\.whl)")
def _written(scan: Scan, match: Match[str]) -> None:
    """Record the repaired wheel, and start any step of cibuildwheel whose heading appeared before this line."""
    scan.wheel(match["wheel"])
    scan.build.repaired = True
    scan.succeed()
    if step := scan.build.postponed_step:
        scan.build.postponed_step = None
        scan.step(step)
        scan.enter_side_task("cibuildwheel")


@reader.on(r"(?P<level>WARNING|ERROR):(?P<tool>auditwheel|delocate)[\w.]*:(?P<message>.*)")
@reader.on(r"(?P<tool>auditwheel)(?: repair)?: (?P<level>error): (?P<message>.+)")
def _logged(scan: Scan, match: Match[str]) -> None:
    at = scan.lines.number
    message = f"{match['message']} {scan.continuation(most=6)}"
    scan.report("warning" if match["level"] == "WARNING" else "error", match["tool"], message, at=at)
    if match["level"] != "WARNING":
        scan.fail(ended=match["level"] == "error")


@reader.on(r"INFO:auditwheel\S*:(?P<message>This does not look like a platform wheel.*)")
def _refused(scan: Scan, match: Match[str]) -> None:
    """Record that auditwheel found no binary in the wheel, as a failure that a later success can overrule.

    With --allow-pure-python-wheel the message is harmless, and auditwheel then writes the wheel.
    """
    scan.secondary_error("auditwheel", match["message"])


reader.ignore(r"(?:INFO|DEBUG):(?:auditwheel|delocate)")
