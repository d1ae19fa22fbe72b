"""The GNU, LLVM and Apple linkers, which often leave out the word "error"."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..scan import Scan

_LD = r"(?:ld(?:64)?(?:\.(?:bfd|gold|lld))?|lld(?:-link)?|mold|wasm-ld)(?:\.exe)?"
# Example: "/usr/bin/ld: "
_PREFIX = rf"(?:(?:[A-Za-z]:)?[^:]*[/\\-])?{_LD}: "
_SYMBOL = r"(?:undefined reference to|multiple definition of|relocation truncated to fit)"
# These lines only add context to another diagnostic: "a.o: in function `main':".
_ONLY_CONTEXT = r".*: [Ii]n function |.*more undefined references|.*first defined here$|skipping incompatible|NOTE: "
_SECONDARY_ERROR = r"symbol\(s\) not found|final link failed|failed to set dynamic section|\d+ duplicate symbol"

reader = Reader(
    openers=[
        r"collect2(?:\.exe)?: (?:fatal )?error:|Undefined symbols for|\"\S+\", referenced from|duplicate symbol '"
    ],
    places=[
        rf"(?:[^\s:]*[/-])?{_LD}:(?: warning:| error:| Undefined symbols:| [^\s:]+:[^\s:]*:?)?(?= )",
        r"[^\s:]+:\([^\s)]+\):(?! first)(?: warning:)?",
    ],
)


@reader.on(r"collect2(?:\.exe)?: (?:fatal )?error: (?P<message>ld (?:returned|terminated).*)")
def _collect2(scan: Scan, match: Match[str]) -> None:
    scan.secondary_error("ld", match["message"])


# Example: "/usr/bin/ld: a.o:a.c:(.text+0x1f): undefined reference to `f'"
@reader.on(
    rf"(?:{_PREFIX})?(?:[^:\"]+\.o(?:bj)?:(?=\S))?(?P<file>(?:[A-Za-z]:)?[^:\"]+)"
    rf"(?::(?P<line>\d{{1,9}})|:[^:\s]+)?(?::\([^)]*\))?: "
    rf"(?P<message>{_SYMBOL}.+)",
    "undefined ref",
    "multiple def",
)
def _symbol(scan: Scan, match: Match[str]) -> None:
    scan.report("error", "ld", match["message"], match["file"], match["line"])


@reader.on(rf"{_PREFIX}(?P<message>.+)", "ld: ", "ld.", "link: ")
def _linker_message(scan: Scan, match: Match[str]) -> None:
    """Report a line that starts with a linker's name. Unless it is a warning or only adds context, it is an error."""
    message = match["message"]
    if warning := re.match(r"(?:.*?: )??warning: (?P<message>.+)", message):
        scan.report("warning", "ld", warning["message"])
    elif message.startswith("Undefined symbols"):
        _apple_symbols(scan, match)
    elif re.match(_SECONDARY_ERROR, message):
        scan.secondary_error("ld", message)
    elif not re.match(_ONLY_CONTEXT, message):
        scan.report("error", "ld", re.sub("^(?:fatal )?error: ", "", message))


@reader.on(r"\S+:\(\.\S+\): warning: (?P<message>.+)", "arning")
def _section_warning(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "ld", match["message"])


@reader.on(r"Undefined symbols for architecture \w+:")
def _apple_symbols(scan: Scan, match: Match[str]) -> None:
    """Report each symbol that Apple's linker lists below its heading, in lines such as '"_f", referenced from:'."""
    heading = match[0].removeprefix("ld: ").rstrip(":")
    last = 0
    for ahead, line in scan.lines.following(400):
        if symbol := re.match(r"(?P<name>.+), referenced from:", line.lstrip()):
            scan.report("error", "ld", f"{heading}: {symbol['name']}", at=scan.lines.number_at(ahead))
            last = ahead
        elif scan.grammar.opens_line(line.lstrip()):
            break
    scan.lines.take(last)


@reader.on(r"(?P<message>duplicate symbol '?.+?'?) in:")
def _apple_duplicate(scan: Scan, match: Match[str]) -> None:
    scan.report("error", "ld", match["message"])
