"""Tells a misspelt classifier from one that is private, retired or newer than our list."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from trove_classifiers import classifiers, deprecated_classifiers

# A typing mistake changes at most this many letters.
_MOST_MISTAKES = 2


def meant_classifier(text: str) -> str | None:
    """Return the known classifier that the text misspells, or None unless exactly one is clearly meant."""
    if text in classifiers or text in deprecated_classifiers or text.lower().startswith("private"):
        return None
    by_mistakes: dict[int, list[str]] = {}
    for known in classifiers:
        # A different number, as in "Python :: 3.17", is a different version and not a typing mistake.
        if _numbers(known) != _numbers(text):
            continue
        written, correct = _folded(text), _folded(known)
        if abs(len(correct) - len(written)) <= _MOST_MISTAKES:
            by_mistakes.setdefault(_distance(written, correct), []).append(known)
    fewest = min(by_mistakes, default=_MOST_MISTAKES + 1)
    if fewest > _MOST_MISTAKES or len(by_mistakes[fewest]) > 1:
        return None
    closest = by_mistakes[fewest][0]
    # Short names such as "C" and "C#" differ by a letter or two without being typos. So the part that differs must have
    # at least four letters for each mistake.
    written_parts = re.split(":+", _folded(text))
    for part in closest.split(" :: "):
        is_misspelt = _folded(part) not in written_parts
        if is_misspelt and len(part) < fewest * 4:
            return None
    return closest


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _folded(text: str) -> str:
    """Return the text in lower case and without whitespace."""
    return "".join(text.lower().split())


def _distance(first: str, second: str) -> int:
    """Return roughly how many letters must be added, removed or replaced to turn the first text into the second."""
    total = 0
    for action, start, end, other_start, other_end in SequenceMatcher(None, first, second).get_opcodes():
        if action != "equal":
            total += max(end - start, other_end - other_start)
    return total
