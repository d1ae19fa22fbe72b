"""Microsoft's compiler and linker, and MSBuild."""

from __future__ import annotations

from re import Match

from ..grammar import Reader
from ..scan import Scan

_LEVEL_AND_CODE = r"(?:[Cc]ommand line |fatal )?(?P<level>warning|error) (?P<code>[A-Z]{1,6}\d{3,5}) ?:"
_TRANSLATED = r"(?:[^\s:]+ ){0,3}?"  # up to three words before the severity, such as "Command line" in translation
# These errors only count earlier errors, or say that another program failed.
_SECONDARY_CODES = ("LNK1120", "LNK1169", "MSB3721", "MSB6006", "MSB8066", "MSB3073", "U1077", "C1003")

reader = Reader(
    openers=[r"\"[A-Za-z]:\\|with +\[ |Creating library |Generating code|Finished generating code"],
    places=[
        r"(?:[A-Za-z]:(?:\\Program Files(?: \(x86\))?(?:[^\s:]{0,200} ){0,6}?)?)?[^\s:]+ ?: "
        rf"(?:{_LEVEL_AND_CODE}|note:|message :)"
    ],
    closers=[r"\.vcxproj\]"],
)


# Examples: "src\a.c(12): warning C4244: conversion", "LINK : fatal error LNK1181: cannot open input file"
@reader.on(
    rf"(?:\d+>)?(?P<origin>[^\"]+?)(?:\((?P<line>\d{{1,9}})(?:,\d+)*\))? ?: "
    rf"{_TRANSLATED}{_LEVEL_AND_CODE} ?(?P<message>.+)",
    "arning",
    "rror",
)
def _diagnostic(scan: Scan, match: Match[str]) -> None:
    message, code, origin = match["message"], match["code"], match["origin"]
    if message.endswith("proj]"):  # MSBuild adds the project
        message = message.rpartition(" [")[0] or message
    tool = "link" if code.startswith("LNK") else "msvc"
    scan.build.has_backend_output = True
    if code in _SECONDARY_CODES:
        scan.secondary_error(tool, message, code)
    else:
        file = origin if "." in origin else None  # else it is the tool: cl, LINK, c1xx
        scan.report("error" if match["level"] == "error" else "warning", tool, message, file, match["line"], code)


@reader.on(r"(?P<file>[^\"]+?)\((?P<line>\d{1,9})\) ?: Warning Msg: (?P<message>.+)", "Warning Msg")
def _pragma_message(scan: Scan, match: Match[str]) -> None:
    """Report a `#pragma message`, which headers such as NumPy's use where other compilers get `#warning`."""
    scan.report("warning", "msvc", match["message"], match["file"], match["line"])


@reader.on(r'"?[A-Za-z]:\\[^"]*?\\cl\.exe"? .* /T(?P<language>[cp])')
def _command(scan: Scan, match: Match[str]) -> None:
    scan.build.compilers.setdefault("C" if match["language"] == "c" else "CXX", "cl")
