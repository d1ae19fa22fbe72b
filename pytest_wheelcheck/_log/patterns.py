"""The patterns and tool names that users pass to a log's matchers."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._errors import WheelcheckError, hide_expected
from .._text import did_you_mean
from .facts import Diagnostic, Level

__tracebackhide__ = hide_expected

Pattern = str | re.Pattern[str]
OwnPatterns = tuple[tuple[Level, re.Pattern[str]], ...]

_QUOTES = "'\u2018\u2019"  # which quotes gcc prints depends on the locale

COMPILERS = frozenset({"gcc", "clang", "gfortran", "msvc", "nvcc", "ptxas", "rustc", "cython"})
LINKERS = frozenset({"ld", "link", "nvlink"})
BACKENDS = frozenset({"setuptools", "python", "backend", "maturin", "scikit-build-core"})
_OTHER_TOOLS = "cmake meson ninja make pip build uv cibuildwheel auditwheel delocate shell wheelcheck custom"

# These phrases can only mean compiled code. The bare word "extensions" may also refer to those of a processor or a
# language, so GAVE_UP accepts it only in a sentence about failing or building without them.
_COMPILED_PART = (
    r"(?:speed-?ups?|(?:C|C\+\+|Cython|Rust|native|compiled|binary|optional)[ -](?:extension|module|accelerator)s?)"
)
_EXTENSION = rf"(?:{_COMPILED_PART}|extensions?|accelerators?)(?![/\\])"
_UNABLE = r"(?:could ?n[o']t|can ?not|unable to|fail(?:ed|ure)(?: to)?|error)"
# How build scripts say that they go on without an optional extension. Examples: "The C extension could not be
# compiled", "Falling back to pure Python".
GAVE_UP = (
    rf"(?i:\b{_EXTENSION}\b.{{0,200}}\b(?:failed|{_UNABLE} be (?:compiled|built))"
    rf"|\b{_UNABLE} (?:build|compil)\w* .{{0,60}}\b{_EXTENSION}\b"
    rf"|\b{_COMPILED_PART}\b.{{0,40}}\bnot (?:be )?(?:enabled|built|compiled)"
    rf"|\b(?:build|install|continu|retry|proceed)ing .{{0,30}}\bwithout (?:the )?(?:{_COMPILED_PART}|extension)"
    r"|\bfall(?:ing)?[ -]?back (?:to|on) .{0,30}\b(?:pure|plain|slow\w*)[ -]python)"
)
# This matches a whole line that is a plain sentence with one of the GAVE_UP phrases. It does not match a line with a
# label such as "error:", which another reader handles.
GAVE_UP_LINE = rf"(?:[*!#=]+ )?(?=[A-Z])(?![^:]{{0,40}}:)(?:[^ ]{{1,40}} ){{0,12}}?{GAVE_UP}"

# What each value of `tool=` selects. A log does not always tell gcc from clang, for example, so either name selects
# both. Otherwise an assertion could pass only because a warning was attributed to the other tool.
_TOOLS_BY_NAME = {tool: frozenset({tool}) for tool in (*COMPILERS, *LINKERS, *_OTHER_TOOLS.split())}
_TOOLS_BY_NAME |= {tool: frozenset({tool, "python", "backend"}) for tool in (*BACKENDS, "uv")}
_TOOLS_BY_NAME |= {
    "gcc": frozenset({"gcc", "clang"}),
    "clang": frozenset({"gcc", "clang"}),
    "python": frozenset({"python", "setuptools"}),
    "nvcc": frozenset({"nvcc", "ptxas", "nvlink"}),
    "compiler": COMPILERS,
    "linker": LINKERS,
    "backend": BACKENDS,
}


def tools_named(tool: object) -> frozenset[str]:
    """Return the tools that a value of `tool=` selects, or raise for an unknown value."""
    if not isinstance(tool, str) or tool.lower() not in _TOOLS_BY_NAME:
        suggestion = did_you_mean(str(tool), _TOOLS_BY_NAME)
        raise WheelcheckError(f"unknown tool {tool!r}{suggestion}; the tools are {', '.join(sorted(_TOOLS_BY_NAME))}")
    return _TOOLS_BY_NAME[tool.lower()]


def compiled(patterns: Pattern | Iterable[Pattern]) -> list[re.Pattern[str]]:
    """Compile the patterns. A string that is given alone is one pattern, not a list of its letters."""
    if isinstance(patterns, Iterable) and not isinstance(patterns, (str, bytes)):
        return [_compiled(pattern) for pattern in patterns]
    return [_compiled(patterns)]


def _compiled(pattern: object) -> re.Pattern[str]:
    """Return a regular expression as it is, or compile a plain string into one that matches it literally."""
    if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str):
        return pattern
    if not isinstance(pattern, str):
        raise WheelcheckError(f"a pattern must be a string or a compiled regular expression, not {pattern!r}")
    if not pattern.strip():
        raise WheelcheckError("a pattern must not be empty, since it would match everything")
    # Tools wrap their messages, so any white space stands for any other.
    words = ["".join(map(_character_pattern, word)) for word in pattern.split()]
    regex = r"\s+".join(words)
    if pattern[0].isspace():
        regex = rf"(?<!\S){regex}"
    if pattern[-1].isspace():
        regex = rf"{regex}(?!\S)"
    return re.compile(regex)


def _character_pattern(character: str) -> str:
    """Return a pattern for one character that also matches other quotes, and the character in a wrong encoding."""
    if character in _QUOTES:
        return any_mark(*_QUOTES)
    return re.escape(character) if character.isascii() else any_mark(character)


def any_mark(*marks: str) -> str:
    """Return a pattern for any of the marks, also as they look when UTF-8 was decoded as cp1252 or Latin-1."""
    spellings = list(marks)
    for mark in marks:
        utf8 = mark.encode(errors="replace")
        spellings += [utf8.decode("cp1252", "replace"), utf8.decode("latin-1")]
    choices = "|".join(map(re.escape, dict.fromkeys(spellings)))
    return f"(?:{choices})"


def shown(pattern: Pattern) -> str:
    return repr(pattern if isinstance(pattern, str) else pattern.pattern)


def not_allowed(diagnostics: Iterable[Diagnostic], allow: list[re.Pattern[str]]) -> list[Diagnostic]:
    """Return the diagnostics that no pattern matches, either in the message or in `file:line: message [code]`."""

    def is_allowed(diagnostic: Diagnostic) -> bool:
        return any(regex.search(diagnostic.message) or regex.search(str(diagnostic)) for regex in allow)

    return [diagnostic for diagnostic in diagnostics if not is_allowed(diagnostic)]


def own_patterns(warnings: Iterable[str], errors: Iterable[str]) -> OwnPatterns:
    """Compile the settings `error-patterns` and `warning-patterns`. The error patterns come first in the result."""
    patterns_by_level: dict[Level, Iterable[str]] = {"error": errors, "warning": warnings}
    regexes: list[tuple[Level, re.Pattern[str]]] = []
    for level, given in patterns_by_level.items():
        patterns = [given] if isinstance(given, str) else given
        regexes += [(level, _own_pattern(pattern, f"{level}-patterns")) for pattern in patterns]
    return tuple(regexes)


def _own_pattern(pattern: str, setting: str) -> re.Pattern[str]:
    """Compile a pattern from a setting. Raise WheelcheckError if it is invalid or would match every line."""
    try:
        regex = re.compile(pattern)
        matches_all = regex.search("")
    except (re.error, TypeError, RecursionError, OverflowError) as error:
        raise WheelcheckError(f"{pattern!r} in {setting} is not a regular expression: {error}") from None
    if matches_all:
        raise WheelcheckError(f"{pattern!r} in {setting} matches the empty string, and so every line")
    return regex
