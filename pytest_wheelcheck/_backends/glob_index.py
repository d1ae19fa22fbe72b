"""Finds the few patterns of a long list that may match a path, so that the others need not be compiled or tried."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")

# Each of these characters is special in some backend's patterns.
_SPECIAL_CHARACTERS = re.compile(r"[*?!\\\s]+")


class _Clue(NamedTuple):
    """Text that every match of a pattern has. It starts where a name in the path starts, or ends where one ends."""

    text: str
    starts_a_name: bool


_NO_CLUE = _Clue("", starts_a_name=True)


class GlobIndex(Generic[Item]):
    """Items that each have a pattern, stored by the piece of its plain text that the fewest other patterns share.

    A pattern may be a path, a glob or a line of .gitignore, and may match a file or a folder above it. Text with a
    wildcard on both sides, as in '*cache*', is no clue, so such a pattern is a candidate for every path.
    """

    def __init__(self, patterns_and_items: Iterable[tuple[str, Item]]) -> None:
        self._items: list[Item] = []
        clues_of_patterns = []
        uses: Counter[_Clue] = Counter()
        for pattern, item in patterns_and_items:
            clues = _clues_in(pattern)
            self._items.append(item)
            clues_of_patterns.append(clues)
            uses.update(clues)
        self._positions: dict[_Clue, list[int]] = {}
        for position, clues in enumerate(clues_of_patterns):
            rarest = min(clues, key=lambda clue: (uses[clue], -len(clue.text)), default=_NO_CLUE)
            self._positions.setdefault(rarest, []).append(position)
        self._shapes = {(len(clue.text), clue.starts_a_name) for clue in self._positions}

    def candidates(self, *paths: str) -> list[Item]:
        """Return the items whose pattern may match one of the paths, in their original order."""
        if not self._items:
            return []
        found: set[tuple[str, bool]] = set()
        for path in paths:
            start = 0
            for name in path.split("/"):
                end = start + len(name)
                for length, starts_a_name in self._shapes:
                    text = path[start : start + length] if starts_a_name else path[max(end - length, 0) : end]
                    found.add((text, starts_a_name))
                start = end + 1
        positions = []
        for clue in self._positions.keys() & found:
            positions += self._positions[_Clue(*clue)]
        return [self._items[position] for position in sorted(positions)]


def _clues_in(pattern: str) -> list[_Clue]:
    """Return the clues in a pattern: 'demo/**/*.js' gives 'demo' as a start and as an end, and '.js' as an end."""
    pattern = f"/{posixpath.normpath(pattern)}/".replace("/./", "/")
    for opening, closing in ("[]", "{}"):
        before, is_opened, rest = pattern.partition(opening)
        if is_opened:
            pattern = f"{before}*{rest.rpartition(closing)[2]}"
    clues = []
    for plain_text in _SPECIAL_CHARACTERS.split(pattern):
        if after_first_slash := plain_text.partition("/")[2].strip("/"):
            clues.append(_Clue(after_first_slash, starts_a_name=True))
        if before_last_slash := plain_text.rpartition("/")[0].strip("/"):
            clues.append(_Clue(before_last_slash, starts_a_name=False))
    return clues
