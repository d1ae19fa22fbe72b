"""rustc and cargo."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..scan import Scan

_LINT = r"= note: (?:`#\[(?:warn|deny|forbid)\((?P<attribute>[\w:]+)\)\]`|`-[DW] (?P<flag>[\w:-]+)` implied)"

reader = Reader(
    openers=[
        r"error\[E\d+\]:|--> \S+:\d+:\d+|= (?:note|help):|Compiling \S+ v\d|Finished [`\w]|For more information about"
    ]
)

reader.ignore(r"warning: (?:`[^`]+` \(.*\) generated \d+ warning|\d+ warnings? emitted|build failed, waiting for)")
reader.ignore(r"warning: spurious network error")
reader.ignore(r"= (?:note|help): (?!\S*ld: )")


@reader.on(r"error: (?P<message>(?:could not compile `|aborting due to|linking with `|`cargo .*` failed with).*)")
def _tally(scan: Scan, match: Match[str]) -> None:
    scan.follow_on("rustc", match["message"])


@reader.on(r"(?P<level>warning|error)(?:\[(?P<code>\w+)\])?: (?P<message>.+)", "arning", "rror")
def _diagnostic(scan: Scan, match: Match[str]) -> bool:
    place = re.match(r"--> (?P<file>.+?):(?P<line>\d{1,9}):\d+", scan.lines.next_text()[1])
    if not place and not match["code"]:
        return False
    code = match["code"]
    for _, line in scan.lines.following(0 if code else 40):
        if lint := re.match(_LINT, line.lstrip()):
            code = lint["attribute"] or lint["flag"].replace("-", "_")
        if lint or line.lstrip().startswith(("warning", "error")):
            break
    scan.build.shown = True
    file, number = place.groups() if place else (None, None)
    scan.report("error" if match["level"] == "error" else "warning", "rustc", match["message"], file, number, code)
    return True
