"""Translates a glob into a regular expression that takes at most the glob's length times the path's length to match.

The usual translation tries every way to share a path among the stars, so '*a*a*a*a*a*a*a*a*b' may take hours. pathspec
does that, and so does every wcmatch that runs on Python 3.10. Here each star but the last stops at the first place
where the text after it fits, and is not tried again. No match is lost, since the next star can take up the rest.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from . import _limits
from ._errors import WheelcheckError, hide_expected

__tracebackhide__ = hide_expected

# These are the classes that a set may name, as in [[:digit:]]. They have ASCII characters only, as in git.
_CLASSES = {
    "[:alnum:]": "0-9A-Za-z",
    "[:alpha:]": "A-Za-z",
    "[:ascii:]": r"\x00-\x7f",
    "[:blank:]": r" \t",
    "[:cntrl:]": r"\x00-\x1f\x7f",
    "[:digit:]": "0-9",
    "[:graph:]": "!-~",
    "[:lower:]": "a-z",
    "[:print:]": " -~",
    "[:punct:]": r"!-/:-@\[-`{-~",
    "[:space:]": r" \t-\r",
    "[:upper:]": "A-Z",
    "[:word:]": "0-9A-Za-z_",
    "[:xdigit:]": "0-9A-Fa-f",
}
_CLASS = "|".join(map(re.escape, _CLASSES))
_CHARACTER = r"\\.|."
# A set is, for example, [!a-z]. A ']' that comes first in it is a member, and does not close it.
_START_OF_SET = r"\[[!^]|\[(?![!^])"
_INSIDE_SET = rf"{_CLASS}|\\.|[^\\\]]"
_SET = rf"(?:{_START_OF_SET})(?:\]|{_INSIDE_SET})(?:{_INSIDE_SET})*\]"
_MEMBER_OF_SET = rf"(?s)({_CLASS})|({_CHARACTER})(?:-(?!{_CLASS})({_CHARACTER}))?"
_TOKEN = rf"(?s)\*+|{_SET}|{_CHARACTER}"
_END_OF_NAME = r"(?:/+(?!/)|\Z)"


def compile_glob(glob: str, *, dotfiles: bool = True) -> re.Pattern[str]:
    """Return a regular expression whose `match` method matches the whole of a path, case-sensitively.

    `**` spans folders if it is a whole part of the glob, and `*` does not. Braces are plain characters. A folder's path
    may end in a slash, and only such a path matches a glob that ends in one. Without `dotfiles`, no wildcard matches
    the dot at the start of a name. None ever matches the names '.' and '..', since 'a/../b' is not inside 'a'.
    """
    if len(glob) > _limits.GLOB_LENGTH:
        raise WheelcheckError(
            f"the pattern {glob[:40]!r}... has more than {_limits.GLOB_LENGTH:,} characters, which is the limit"
        )
    numbers = itertools.count()
    guard = r"(?!\.\.?(?:/|\Z))" if dotfiles else r"(?!\.)"
    parts = [part for part in glob.split("/") if part]
    pieces = ["/+" if glob.startswith("/") else ""]  # These are the expressions before, between and after each `**`.
    for part in parts:
        if part == "**":
            pieces.append("")
        else:
            pieces[-1] += _translate_name(part, guard, numbers) + _END_OF_NAME
    if glob.endswith("/"):
        pieces[-1] += "(?<=/)"
    elif parts[-1:] == ["**"]:
        pieces[-1] = f"(?<![^/]){guard}[^/]*"  # 'a/**' matches 'a/' and 'a/b', but not a file named 'a'.
    any_folders = f"(?:{guard}[^/]*/)*?"
    return re.compile(_joined(pieces, any_folders, numbers) + r"\Z")


def _translate_name(name: str, guard: str, numbers: Iterator[int]) -> str:
    """Translate one part of a glob. `guard` is put before it if it starts with a wildcard."""
    pieces = [""]  # These are the expressions before, between and after the stars.
    for token in re.findall(_TOKEN, name):
        if token.startswith("*"):
            pieces.append("")
        else:
            pieces[-1] += _translate_character(token)
    start = guard if name.startswith(("*", "?", "[")) else ""
    return f"{start}(?=[^/])" + _joined(pieces, "[^/]*?", numbers)


def _translate_character(token: str) -> str:
    """Translate a token that stands for one character."""
    if token == "?":
        return "[^/]"
    if token.startswith("[") and token.endswith("]"):
        return _translate_set(token[1:-1])
    return re.escape(token[-1])


def _translate_set(inside: str) -> str:
    """Translate the text between a set's brackets. A set never matches a slash, and a range such as z-a is empty."""
    is_negated = inside.startswith(("!", "^"))
    members = ""
    for class_name, first, last in re.findall(_MEMBER_OF_SET, inside[1:] if is_negated else inside):
        if class_name:
            members += _CLASSES[class_name]
        elif not last:
            members += re.escape(first[-1])
        elif first[-1] <= last[-1]:
            members += f"{re.escape(first[-1])}-{re.escape(last[-1])}"
    if is_negated:
        return f"[^{members}/]"
    return f"(?!/)[{members}/]"  # The slash keeps an empty set valid.


def _joined(pieces: list[str], star: str, numbers: Iterator[int]) -> str:
    """Join expressions with a lazy `star`. Each star but the last forms an atomic group with the piece after it."""
    if len(pieces) == 1:
        return pieces[0]
    regex, *middle, last = pieces
    for piece in middle:
        # Python 3.10 has no (?>...). A lookahead is atomic too, and the backreference consumes what it has matched.
        group = f"g{next(numbers)}"
        regex += f"(?=(?P<{group}>{star}{piece}))(?P={group})"
    return regex + star + last
