"""Helpers for wording messages: counts, lists, sizes and escaping."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Sequence

from ._errors import WheelcheckError
from ._secrets import redact as redact  # re-exported, so that a message needs only this module

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def printable(text: str) -> str:
    """Escape control characters, line breaks, and text that a CI system would run as a command, such as '::error::'.

    The function is idempotent.
    """
    if not text.isprintable():
        pieces = []
        for char in text:
            pieces.append(char if char.isprintable() else ascii(char)[1:-1])
        text = "".join(pieces)
    # GitHub Actions and Azure treat these as commands: '::name' at the start of a line, even if it is indented, and
    # '##[name]' or '##vso[name]' anywhere.
    if text.lstrip().startswith("::"):
        text = text.replace("::", "\\::", 1)
    return text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Return a number with its noun: '1 file', '2 files'."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def listing(names: Iterable[str], most: int = 5) -> str:
    """Join at most `most` names, and count the rest: 'a, b and 3 more'."""
    items = list(names)
    if len(items) <= most:
        return ", ".join(items)
    return f"{', '.join(items[:most])} and {len(items) - most:,} more"


def spelt(entry: object) -> str:
    """Return a string, a list or a table as TOML writes it: '{ path = "a" }'."""
    if isinstance(entry, dict):
        pairs = [f"{key} = {spelt(value)}" for key, value in entry.items()]
        return f"{{ {', '.join(pairs)} }}"
    return json.dumps(entry, ensure_ascii=False)


def shortened(lines: Sequence[str], most: int = 20) -> list[str]:
    """Return the first `most` lines, and one more line that counts the rest."""
    if len(lines) <= most + 1:
        return list(lines)
    return [*lines[:most], f"... and {len(lines) - most:,} more"]


def did_you_mean(word: str, known: Collection[str]) -> str:
    """Return ' (did you mean ...?)' with the nearest known word, or '' if no word is near."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" (did you mean {by_lower_case[close[0]]!r}?)" if close else ""


def failure(headline: str, details: Iterable[str] = ()) -> AssertionError:
    """Return the error that a failed matcher raises: a headline, then the details as indented lines."""
    return AssertionError("\n  ".join(map(printable, [headline, *details])))


def human_size(size: int) -> str:
    """Format a number of bytes, as in '1.5 MiB'."""
    for unit in ("Gi", "Mi", "Ki"):
        if size >= _UNITS[unit.lower()]:
            return f"{size / _UNITS[unit.lower()]:.1f} {unit}B"
    return f"{size} B"


def parse_size(limit: object) -> int:
    """Return the number of bytes that an integer, or text such as '5 MiB' or '300kB', stands for."""
    if isinstance(limit, int) and not isinstance(limit, bool) and limit >= 0:
        return limit
    if isinstance(limit, str):
        match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmg]i?|)b?", limit.strip().lower())
        if match:
            number, unit = match.groups()
            return int(float(number) * _UNITS[unit])
    raise WheelcheckError(f"{limit!r} is not a size; give bytes, or a number with kB, MB, GB, KiB, MiB or GiB")
