"""Counting what the settings kept out of a report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from .._text import count


def count_of_excused(excused: Iterable[tuple[str, str, str, str]]) -> list[str]:
    """Return words such as '2 accepted', for the fields of each `Excused`. What several files share counts once."""
    distinct = {(setting, rule, subject) for setting, _, rule, subject in excused}
    totals = Counter(setting for setting, _, _ in distinct)
    words = {
        "accept": f"{totals['accept']:,} accepted",
        "per-file-ignores": f"{totals['per-file-ignores']:,} ignored by path",
        "ignore": f"{count(totals['ignore'], 'rule')} ignored",
    }
    return [text for setting, text in words.items() if totals[setting]]
