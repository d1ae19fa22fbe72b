"""Counts the findings and rules that the settings kept out of a report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from .._text import count


def count_of_excused(excused: Iterable[tuple[str, str, str, str]]) -> list[str]:
    """Return phrases such as '2 accepted' that count what the settings suppressed.

    Each item of `excused` is (setting, entry, rule, subject). If a rule's subject, such as a path, is suppressed in
    several wheels, it counts once.
    """
    distinct = {(setting, rule, subject) for setting, _, rule, subject in excused}
    totals = Counter(setting for setting, _, _ in distinct)
    phrases = []
    if totals["accept"]:
        phrases.append(f"{totals['accept']:,} accepted")
    if totals["per-file-ignores"]:
        phrases.append(f"{totals['per-file-ignores']:,} ignored by path")
    if totals["ignore"]:
        phrases.append(f"{count(totals['ignore'], 'rule')} ignored")
    return phrases
