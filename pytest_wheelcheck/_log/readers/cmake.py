"""CMake, and the ninja and make that it drives."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..lines import indent
from ..scan import Scan
from .gcc import note_compiler

_HEADING = r"CMake (?:Deprecation )?(?P<level>Warning|Error)(?: \(\w+\))?"
_NAME = r"[\w+.-]+"
# This is a package's name in a free-form message, such as "-- Found fmt 10.2.1". A version or _AFTER_NAME must follow
# the name, so that "Found CA bundle" is not read as finding the package "CA".
_PACKAGE = r"(?!(?i:an?|the|no|not|none|package|library|assembler)\b)(?P<name>[A-Za-z][\w+-]*(?:\.[\w+-]+)*)"
_AFTER_NAME = r"[.,!]?$|[.,;] | (?:with|at|in|under|-) | \("
_MISSING_PACKAGE = (
    rf'Could NOT find ({_NAME})|package configuration file provided by "({_NAME})"|file for package "({_NAME})"'
)
reader = Reader(
    openers=[
        r"--(?: {3}\S|(?= ))|CMake (?:Deprecation )?(?:Warning|Error)(?: \(\w+\))?(?::| at \S+| in )|Call Stack \(most",
        r"This (?:warning|error) is for project developers|See also \"|loading initial cache|\[ *\d+%\] ",
        r"FAILED: |ninja: (?:error:|warning:|\w)|g?make(?:\[\d+\])?: (?:warning:|\*\*\*)?|Scanning dependencies of",
    ]
)


# Example: "CMake Warning (dev) at CMakeLists.txt:12 (find_package):"
@reader.on(
    rf"{_HEADING}(?: at (?P<file>.+?)(?::(?P<line>\d{{1,9}}))?(?: \(\w+\))?| in (?P<listfile>.+?))?:(?P<message> .*|$)"
)
def _message(scan: Scan, match: Match[str]) -> None:
    """Report a CMake warning or error with the text below it, and record any package that it says is missing."""
    at = scan.lines.number
    next_line = next((line for _, line in scan.lines.following(3)), None)
    is_next_indented = indent(next_line) > indent(scan.lines.peek(0))
    message = match["message"]
    if is_next_indented or not message:
        message += " " + scan.continuation(deeper=is_next_indented, paragraphs=True, most=200)
    else:
        message += " " + scan.paragraph_after_colon()
    message = " ".join(message.split())
    if package := re.search(_MISSING_PACKAGE, message):
        scan.package(package[package.lastindex or 0].rstrip("."), found=False)
    level = match["level"]
    file = match["file"] or match["listfile"]
    scan.report("error" if level == "Error" else "warning", "cmake", message or match[0], file, match["line"], at=at)


# Example: '-- Found ZLIB: /usr/lib/libz.so (found version "1.3")'
@reader.on(rf"-- +Found (?!assembler)(?P<name>{_NAME})(?:: (?P<rest>.*)|:$|, version (?P<version>\S+))")
def _found(scan: Scan, match: Match[str]) -> None:
    version = re.search(r'\(found (?:suitable )?(?:exact )?version "([^"]+)"', match["rest"] or "")
    is_found = not re.fullmatch(r"\S*NOTFOUND|FALSE|NO|OFF", match["rest"] or "")
    scan.package(match["name"], found=is_found, version=version[1] if version else match["version"])


# Examples: "-- Found fmt 10.2.1", "-- OpenMP found", "-- Library mkl: /opt/libmkl.so"
@reader.on(rf"-- +Found a library with (?P<name>{_NAME}) API")
@reader.on(rf"-- +Found {_PACKAGE}(?: library)?(?:,? (?:version:? )?v?(?P<version>\d+(?:\.\w+)+)|{_AFTER_NAME})")
@reader.on(rf"-- +{_PACKAGE}(?: library)?(?::| was| is)? [Ff]ound(?:: (?!FALSE|NO|OFF|0$|\S*NOTFOUND)|{_AFTER_NAME})")
@reader.on(rf"-- +Library (?P<name>{_NAME}): (?:/|[A-Z]:)")
def _found_in_own_words(scan: Scan, match: Match[str]) -> None:
    """Record a package that a project's own `message(STATUS ...)` reports as found. Such lines have no fixed form."""
    scan.package(match["name"], found=True, version=match.groupdict().get("version"))


# Examples: "-- Could NOT find ZLIB", "--   No package 'zlib' found", "-- OpenMP not found"
@reader.on(rf"-- Could NOT find (?P<name>{_NAME})")
@reader.on(rf"-- +(?:No package|Package) '(?P<name>{_NAME})'(?:,? required by '[^']*',)?(?: not)? found")
@reader.on(rf"-- +(?:Cannot|Could not) find a library with (?P<name>{_NAME}) API")
@reader.on(
    rf"-- +(?i:not found:?|(?:could not|cannot|did not|unable to) find) {_PACKAGE}(?: library)?(?::|{_AFTER_NAME})"
)
@reader.on(rf"-- +(?:Library )?{_PACKAGE}(?: library)?(?::| was| is)? (?i:not found|found: (?:false|no|off)$)")
def _not_found(scan: Scan, match: Match[str]) -> None:
    scan.package(match["name"].rstrip("."), found=False)


@reader.on(r"-- The (?P<language>\w+) compiler identification is (?P<compiler>(?!unknown)\w+(?: [\d.]+)?)")
def _compiler(scan: Scan, match: Match[str]) -> None:
    note_compiler(scan, match["language"], match["compiler"])
    scan.build.begun = scan.build.has_backend_output = True


@reader.on(r"-- Build files have been written")
def _configured(scan: Scan, match: Match[str]) -> None:
    scan.build.likely_cause_is_stale = True


@reader.on(r"-- (?P<message>Configuring incomplete.*)")
@reader.on(r"(?P<tool>ninja): (?P<message>build stopped.*)")
@reader.on(r"g?(?P<tool>make)(?:\[\d+\])?: \*\*\* (?P<message>\[.*(?<!\(ignored\)))$")
def _stopped(scan: Scan, match: Match[str]) -> None:
    scan.secondary_error(match.groupdict().get("tool", "cmake"), match["message"])


@reader.on(r"(?P<tool>ninja): (?:error|fatal): (?P<message>.+)")
@reader.on(r"g?(?P<tool>make)(?:\[\d+\])?: \*\*\* (?!\[|Waiting for|Deleting)(?P<message>.+)")
@reader.on(r"g?(?P<tool>make)(?:\[\d+\])?: (?P<message>\S+: (?:No such file or directory|Command not found))")
def _error(scan: Scan, match: Match[str]) -> None:
    scan.report("error", match["tool"], match["message"])


@reader.on(r"(?P<file>\S*[Mm]akefile):(?P<line>\d{1,9}): (?P<mark>\*\*\*|warning:) (?P<message>.+)", "akefile:")
def _in_makefile(scan: Scan, match: Match[str]) -> None:
    scan.report(
        "error" if match["mark"] == "***" else "warning", "make", match["message"], match["file"], match["line"]
    )


# Examples: "-- WARNING: no BLAS", "-- demo: Warning! no BLAS"
@reader.on(r"-- +(?:\S+: |\W{1,4} ?)?(?:[Ww]arning ?[:!]|WARNING\b[]:!]?) *(?P<message>.+)")
def _status_warning(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "cmake", match["message"])


reader.ignore(r"-- |FAILED: ")
reader.ignore(r"\[[ \d/%]+\] Building [A-Z]\w* object \S+$", is_common=True)  # the progress of ninja or make
