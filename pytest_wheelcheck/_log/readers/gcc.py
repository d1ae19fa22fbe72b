"""gcc, clang and gfortran, and whatever else prints `FILE:LINE: error: MESSAGE`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from re import Match

from ..facts import Level
from ..grammar import Reader
from ..scan import Scan

_FILE = r"(?P<file>(?:[A-Za-z]:)?[^:\"]+)"
_DRIVER = r"(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+|-cl)?|gfortran|nvcc|cc1(?:plus)?|f951)(?:-[\d.]+)?(?:\.exe)?"
# The start of a command, such as "x86_64-linux-gnu-gcc -O2".
_COMMAND = rf"(?:ccache )?(?:(?:/|x86_64-|aarch64-|arm-|i686-)(?:\S*[/-])?)?(?P<driver>{_DRIVER}) (?=-)"
# Files with these suffixes are not compiled, so a diagnostic about one is from a type checker, a linter or a
# documentation tool.
_NOT_COMPILED = (".py", ".pyi", ".rst", ".md", ".toml", ".yml", ".yaml", ".json", ".cfg", ".ini", ".sh", ".js", ".ts")
_LANGUAGES = {"c": "C", "cc": "CXX", "cpp": "CXX", "cxx": "CXX", "cu": "CUDA", "f": "Fortran", "f90": "Fortran"}

reader = Reader(
    openers=[
        r"In file included from|\d{1,6} \|(?: [^|]{0,300} \| +[~ ]{0,200}\^~*| +\S)?",
        rf"compilation terminated\.|\d+ (?:warning|error)s? (?:and \d+ errors? )?generated|{_COMMAND}",
    ],
    places=[
        r"[^\s:\"]+(?::[\\/][^\s:]+)?:(?:\d+:){1,2}(?: (?:fatal )?\w+:)?(?= )",
        r"[^\s:\"]+: (?:In (?:\w+ )?\w+(?= )|At (?:top|global))",
        rf"(?:[^\s:]*[/-])?{_DRIVER}: (?:fatal error:|error:|warning:|some|all)",
    ],
    closers=[r"\[-W[\w=+,#-]{1,100}\]"],
)


@dataclass
class _Compiler:
    """The compiler in use. gcc and clang print diagnostics in the same form, so only other lines tell them apart."""

    name: str = "gcc"


def note_compiler(scan: Scan, language: str, description: str) -> None:
    """Record a language's compiler, and whether later diagnostics are gcc's or clang's."""
    scan.build.compilers[language[:20]] = description
    if language in ("C", "CXX"):
        scan.state(_Compiler).name = "clang" if "clang" in description.lower() else "gcc"


@reader.on(_COMMAND, is_common=True)
def _command(scan: Scan, match: Match[str]) -> None:
    source = match.string.partition(" -c ")[2].partition(" ")[0]
    language = _LANGUAGES.get(source.rpartition(".")[2].lower())
    if language and language not in scan.build.compilers:
        note_compiler(scan, language, match["driver"])


def _report(scan: Scan, tool: str, match: Match[str], file: str | None, line: str | None, at: int) -> None:
    """Report the match's `level` and `message`. A flag at the message's end, as in "[-Wunused]", becomes the code."""
    message, code = match["message"], None
    if message.endswith("]"):
        text, _, flag = message[:-1].rpartition(" [")
        if text and flag.startswith(("-W", "-f")):
            message, code = text, flag
    scan.build.has_backend_output = True
    level: Level = "warning" if match["level"] in ("warning", "Warning") else "error"
    scan.report(level, tool, message, file, line, code, at=at)


def take_quoted_source(scan: Scan) -> bool:
    """Consume a line of quoted source and the caret line below it, and return whether they were there.

    The source may look like a diagnostic, and older compilers print no `12 |` before it.
    """
    source, caret = scan.lines.peek(1) or "", scan.lines.peek(2) or ""
    if source.lstrip(" 0123456789").startswith("|"):
        caret = caret.partition("|")[2]
    is_quoted = "^" in caret and not caret.strip(" \t^~")
    if is_quoted:
        scan.lines.take(2)
    return is_quoted


reader.ignore(r"\d+ +\||\|(?: |$)")  # quoted source
reader.ignore(r"[^\s:\"]+\.[ch]\w{0,2}: In (?:\w+ )?\w+ ['\u2018][^'\u2019]+['\u2019]:$")  # a function's signature


# Examples: "src/a.c:3:5: warning: unused variable", "src/a.c(3,5): warning: unused variable"
@reader.on(
    rf"{_FILE}:(?P<line>\d{{1,9}}):(?:\d+:)? (?P<level>warning|(?:fatal |internal compiler )?error|note|Warning|Error)"
    r": +(?P<message>.+)",
    "arning",
    "rror",
    ": note",
)
@reader.on(
    rf"{_FILE}\((?P<line>\d{{1,9}}),\d+\): (?P<level>warning|(?:fatal )?error) ?: (?P<message>.+)",  # clang-cl
    "arning",
    "rror",
)
def _located(scan: Scan, match: Match[str]) -> None:
    """Report a diagnostic that has a file and a line, and consume the source that it quotes. Notes are skipped."""
    if match["level"] != "note" and match["file"].endswith(_NOT_COMPILED):
        level: Level = "warning" if match["level"].lower() == "warning" else "error"
        scan.report(level, "backend", match["message"], match["file"], match["line"], is_sure=False)
    elif match["level"] != "note":
        tool = "ld" if match["message"].startswith("undefined reference") else scan.state(_Compiler).name
        _report(scan, tool, match, match["file"], match["line"], scan.lines.number)
    take_quoted_source(scan)


@reader.on(rf"{_FILE}:(?P<line>\d{{1,9}})[:.]\d+(?:-\d+)?:$", ".f", ".F")
def _fortran(scan: Scan, match: Match[str]) -> None:
    """Report a diagnostic of gfortran, which prints "a.f90:3:5:" first, then the quoted source, then the message."""
    at = scan.lines.number
    for ahead, line in scan.lines.following(14):
        if diagnostic := re.match(r"(?P<level>Warning|Error|Fatal Error): (?P<message>.+)", line.lstrip()):
            scan.lines.take(ahead)
            _report(scan, "gfortran", diagnostic, match["file"], match["line"], at)
            return


# Example: "cc1plus: warning: command-line option '-Wstrict-prototypes' is not valid for C++"
@reader.on(
    rf"(?:[^\s:]*[/\\-])?(?P<tool>{_DRIVER}|<command[- ]line>|<built-in>): "
    r"(?P<level>[Ww]arning|(?:[Ff]atal |internal compiler )?[Ee]rror): (?P<message>.+)",
    "arning",
    "rror",
)
def _driver(scan: Scan, match: Match[str]) -> None:
    """Report a diagnostic that names the compiler and no source file, such as "gcc: error: unrecognized option"."""
    tool = "gcc"
    if "clang" in match["tool"]:
        tool = "clang"
    elif match["tool"].startswith(("gfortran", "f951")):
        tool = "gfortran"
    if re.match(r"(?:linker|clang frontend) command failed", match["message"]):
        scan.secondary_error(tool, match["message"])
    else:
        _report(scan, tool, match, None, None, scan.lines.number)


@reader.on(r"virtual memory exhausted: .+|cc1(?:plus)?: out of memory .+")
def _out_of_memory(scan: Scan, match: Match[str]) -> None:
    scan.report("error", "gcc", match[0])


reader.ignore(r"fatal error: too many errors emitted")
