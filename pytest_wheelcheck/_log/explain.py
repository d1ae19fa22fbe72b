"""Why a build failed, in a few lines."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence

from .._text import printable, redact
from .facts import Diagnostic
from .lines import indent
from .reading import Reading

_WIDEST = 500
_COMPILER = r"(?:[^\s']*[/\\-])?(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?|gfortran|nvcc|cl)(?:-[\d.]+)?(?:\.exe)?"

# Each pattern's first group, if it has one, fills the {} of its hint. The first that matches counts.
_HINTS = [
    (
        r"Python\.h\W.*(?:No such file|not found)",
        "Python's own headers are missing; install its development package (python3-dev or python3-devel)",
    ),
    (
        r"([^\s'\"]+\.(?:h|hh|hpp|hxx|cuh|inc))['\"]?(?:: No such file| file not found)|open source file \"([^\"]+)\"",
        "the header {} is missing; install the development package that has it, or add its folder to the include"
        " path. If it is the project's own, check that the sdist ships it",
    ),
    (
        r"(?:cannot find|unable to find library|library not found for) -l([^\s:]+)|library '([^']+)' not found"
        r"|cannot open (?:input )?file '([^']+\.lib)'",
        "the library {} is missing; install its development package, or add its folder to the linker's search path",
    ),
    (
        r"undefined reference to|unresolved external symbol|[Uu]ndefined symbol",
        "no linked object or library defines this symbol; add the source file or the library that does",
    ),
    (r"Microsoft Visual C\+\+ [\d.]+ (?:or greater )?is required|vcvarsall", "install Microsoft's C++ Build Tools"),
    (
        rf"'{_COMPILER}'(?: failed)?: No such file|No such file or directory: '{_COMPILER}'|Unknown compiler"
        r"|CMAKE_\w+_COMPILER\b.*(?:not set|could be found|not found)|Could not find (?:the )?compiler"
        r"|linker `\S+` not found",
        "the compiler is missing; install it, or name one that is installed in CC, CXX or FC",
    ),
    (r"[Cc]an't find Rust compiler|Cargo, the Rust package manager|cargo in your PATH", "install Rust and cargo"),
    (
        r"satisfies the requirement (\S+)|requirements are unsatisfiable|conflicting dependencies",
        "a build requirement cannot be installed; check its name and version in [build-system] requires, any"
        " constraints, and that the index has it for this Python",
    ),
    (
        r"No module named '?pkg_resources",
        "newer setuptools has no pkg_resources; stop importing it, or build with the constraint setuptools<81",
    ),
    (
        r"No module named '?([\w.]+)|Cannot import '([\w.]+)'|Backend '([\w.:]+)' is not available",
        "the build imports {}; add the project that provides it to [build-system] requires, or if it is the project's"
        " own, check that the sdist ships it",
    ),
    (r"(?:Missing|Unmet) dependencies", "install these build requirements, or build with isolation"),
    (
        r"Could NOT find (\w+)|configuration file provided by \"([^\"]+)\"|Dependency \"([^\"]+)\" not found",
        "install {} with its development files, or point CMAKE_PREFIX_PATH or PKG_CONFIG_PATH at it",
    ),
    (
        r"No such file or directory|does not exist|Cannot find source file|doesn't match any files",
        "if the file is in the checkout, the sdist that the wheel is built from may lack it",
    ),
    (r"Killed signal|out of memory|[Cc]annot allocate memory", "the machine ran out of memory; run fewer jobs at once"),
]


def explain_failure(log: Reading) -> list[str]:
    """The cause with its context and a hint, or the end of the log. The lines are safe to print."""
    cause = log.cause
    if not cause:
        tail = deque((pair for pair in log.numbered_lines() if pair[1].strip()), maxlen=15)
        return ["no cause was recognised; the log ends:", *_quoted(list(tail))] if tail else ["the log is empty"]
    lines = [f"cause: {described(cause)}", *_quoted(_context(log, cause), cause.log_line)]
    if hint := hint_for(cause):
        lines.append(f"hint: {hint}")
    return lines


def hint_for(error: Diagnostic) -> str | None:
    """What to do about an error, if it is a well-known one."""
    for pattern, hint in _HINTS:
        if match := re.search(pattern, error.message[:_WIDEST]):
            return safe(hint.format(match[match.lastindex or 0]))
    return None


def described(diagnostic: Diagnostic) -> str:
    """One line that is safe to print."""
    repeats = f", {diagnostic.count:,} times" if diagnostic.count > 1 else ""
    return f"{safe(str(diagnostic))} ({diagnostic.tool}, log line {diagnostic.log_line}{repeats})"


def described_all(diagnostics: Sequence[Diagnostic], most: int = 20) -> tuple[str, ...]:
    """The first few, each after a bullet, since CI systems obey lines that begin with their commands."""
    lines = [f"- {described(one)}" for one in diagnostics[:most]]
    return (*lines, f"... and {len(diagnostics) - most:,} more") if len(diagnostics) > most else tuple(lines)


def safe(text: str, widest: int = _WIDEST) -> str:
    """Text from a log, with no credentials or control characters and of a length to read."""
    text = redact(text[: 20 * _WIDEST])
    return printable(text if len(text) <= widest else f"{text[:widest]}...")


def _context(log: Reading, cause: Diagnostic) -> list[tuple[int, str]]:
    """A traceback or Cython's quoted source comes before its message, and a compiler's after."""
    before, after = (5, 1) if cause.tool in ("python", "cython", "backend", "wheelcheck") else (2, 4)
    lines = []
    for number, line in log.numbered_lines():
        if number > cause.log_line + after:
            break
        if number >= cause.log_line - before and line.strip():
            lines.append((number, line))
    return lines


def _quoted(lines: list[tuple[int, str]], marked: int = 0) -> list[str]:
    margin = min((indent(line) for _, line in lines), default=0)
    width = len(str(lines[-1][0])) if lines else 0
    shown = ((number, safe(line[margin:].rstrip().replace("\t", "    "), 160)) for number, line in lines)
    return [f"{'>' if number == marked else ' '} {number:>{width}} | {line}" for number, line in shown]
