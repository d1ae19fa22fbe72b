"""meson and meson-python."""

from __future__ import annotations

from re import Match

from ..grammar import Reader
from ..scan import Scan
from .gcc import note_compiler, take_quoted_source

_DEPENDENCY = r"(?:(?:Run|Build)-time dependency|Dependency) "

reader = Reader(
    openers=[
        rf"{_DEPENDENCY}(?=\S+ (?:\(|found|for |from ))|(?:C|C\+\+|Cython|Fortran|Cuda|Rust) (?:compiler|linker) for",
        r"The Meson build system|Build targets in project|A full log can be found|meson-python: (?:error|warning):",
        r"(?:Program|Library) \S+ found:|Has header \"|Compiler for \S+ supports|Found (?:pkg-config:|CMake:|ninja-)",
        r"Message: |NOTICE: |Checking for \w+ \"|Host machine cpu|Project (?:name|version):",
    ]
)


@reader.on(r"\+ meson setup |The Meson build system")
def _started(scan: Scan, match: Match[str]) -> None:
    scan.note_step("meson setup")
    scan.build.begun = scan.build.has_backend_output = scan.build.likely_cause_is_stale = True
    scan.in_other_command = False


# Example: "Run-time dependency zlib found: YES 1.3". A subproject's lines begin with its name and a bar.
@reader.on(
    rf"(?:[\w.-]+\| )?{_DEPENDENCY}(?P<name>\S+) (?:.{{0,200}}? )?found: (?:NO|(?P<yes>YES)(?: (?P<version>\d\S*))?)",
    "found: ",
)
def _dependency(scan: Scan, match: Match[str]) -> None:
    scan.package(match["name"], found=bool(match["yes"]), version=match["version"])


# Example: 'C compiler for the host machine: cc (gcc 12.2.0 "cc (Debian 12.2.0-14) 12.2.0")'
@reader.on(r"(?P<language>[\w+]+) compiler for the host machine: .*?\((?P<compiler>[\w-]+ [\d.]+)", "host machine")
def _compiler(scan: Scan, match: Match[str]) -> None:
    language = {"C++": "CXX", "Cuda": "CUDA"}.get(match["language"], match["language"])
    note_compiler(scan, language, match["compiler"])


# Example: "../meson.build:12:0: ERROR: Unknown variable"
@reader.on(
    r"(?:[\w.-]+\| )?(?P<file>(?:[A-Za-z]:)?[^:\"]+):(?P<line>\d{1,9})(?::\d+)?: (?P<level>WARNING|ERROR|DEPRECATION): "
    r"(?P<message>.+)",
    "WARNING",
    "ERROR",
    "DEPRECATION",
)
def _located(scan: Scan, match: Match[str]) -> None:
    """Report a diagnostic of meson that has a file and a line. An error marks the build as failed."""
    at, is_error = scan.lines.number, match["level"] == "ERROR"
    rest = ""
    if not take_quoted_source(scan):
        rest = scan.continuation() if is_error else scan.paragraph_after_colon()
    message = f"{match['message']} {rest}"
    tool = "meson" if "meson" in match["file"] else "backend"  # Sphinx prints the same shape.
    scan.report("error" if is_error else "warning", tool, message, match["file"], match["line"], at=at)
    if is_error:
        scan.fail(ended=False)


@reader.on(r"meson-python: (?P<level>error|warning): (?P<message>.+)")
def _backend(scan: Scan, match: Match[str]) -> None:
    scan.report("error" if match["level"] == "error" else "warning", "meson", match["message"])


@reader.on(r"Message: (?:Warning|WARNING): (?P<message>.+)")
def _project_warning(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "meson", match["message"])


reader.ignore(r"Message: ")
