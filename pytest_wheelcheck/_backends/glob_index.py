"""Finds the few globs of a long list that may match a path, so that the others need not be compiled or tried."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")

_SPECIAL_CHARACTER = re.compile(r"[*?\[\]\\]")


class GlobIndex(Generic[Item]):
    """Items that each have a glob, stored by the plain text with which the glob starts and ends.

    The globs are normalised, and in the syntax of `fnmatch` or of `patterns.glob_matches` without braces.
    """

    def __init__(self, globs_and_items: Iterable[tuple[str, Item]]) -> None:
        self._items: list[Item] = []
        self._positions_by_ends: dict[tuple[str, str], list[int]] = {}
        for position, (glob, item) in enumerate(globs_and_items):
            self._items.append(item)
            self._positions_by_ends.setdefault(_plain_ends(glob), []).append(position)
        self._lengths = {(len(start), len(end)) for start, end in self._positions_by_ends}

    def candidates(self, path: str) -> list[Item]:
        """Return the items whose glob starts and ends as a file's path does, in their original order."""
        positions = []
        for start_length, end_length in self._lengths:
            if max(start_length, end_length) <= len(path):
                ends = (path[:start_length], path[len(path) - end_length :])
                positions += self._positions_by_ends.get(ends, [])
        return [self._items[position] for position in sorted(positions)]


def _plain_ends(glob: str) -> tuple[str, str]:
    """Return the text with which every match of a glob starts and ends: ('demo', '.js') for 'demo/**/*.js'."""
    plain_parts = _SPECIAL_CHARACTER.split(glob)
    # A slash beside `**` may match nothing, as when '**/a.js' matches 'a.js'.
    return plain_parts[0].rstrip("/"), plain_parts[-1].lstrip("/")
