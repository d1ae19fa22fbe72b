"""A cursor over a log's lines that can look in both directions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

LONGEST = 4000  # Only this many characters of a line are read, which bounds the work of any pattern.


class Rows(NamedTuple):
    """The lines of a log, after the lines that a terminal wrapped have been rejoined.

    A rejoined line is stored at the index of its first part. The other parts become "", so that line numbers do not
    change, and `emptied` has their indexes.
    """

    lines: list[str]
    emptied: set[int]


class Lines:
    """A cursor over a log. Iterating yields each line that is not blank, stripped.

    A reader can `take` further lines of the same message, which the iteration then skips.
    """

    def __init__(self, lines: Sequence[str], first_number: int = 1, emptied: Collection[int] = ()) -> None:
        """Create a cursor that skips the lines at the `emptied` indexes, but still counts them in line numbers."""
        self._lines = lines
        if emptied:
            self._lines = [line for index, line in enumerate(lines) if index not in emptied]
        # For each line that was removed, this has the number of remaining lines before it.
        self._removed_positions = [index - removed_before for removed_before, index in enumerate(sorted(emptied))]
        self._first_number = first_number
        self._current = -1

    @property
    def number(self) -> int:
        """The line number in the log of the current line, which is the last one that was yielded or consumed."""
        return self.number_at(0) if self._removed_positions else self._first_number + self._current

    def number_at(self, ahead: int) -> int:
        """Return the number in the log of the line that is `ahead` lines after the current one."""
        index = self._current + ahead
        return self._first_number + index + bisect_right(self._removed_positions, index)

    def __iter__(self) -> Iterator[str]:
        for index, row in enumerate(self._lines):
            if index > self._current:  # Lines that were consumed with `take` are skipped.
                self._current = index
                if line := row.strip():
                    yield line[:LONGEST]

    def peek(self, ahead: int = 1) -> str | None:
        """Return a line with its indentation: 1 is the next, 0 the current, -1 the previous. None past either end."""
        index = self._current + ahead
        return self._lines[index][:LONGEST].rstrip() if 0 <= index < len(self._lines) else None

    def following(self, most: int, start: int = 1) -> Iterator[tuple[int, str]]:
        """Yield (distance, line) for each of the next `most` lines that is not blank. No line is consumed."""
        for ahead in range(start, start + most):
            line = self.peek(ahead)
            if line is None:
                return
            if line:
                yield ahead, line

    def preceding(self, most: int) -> Iterator[tuple[int, str]]:
        """Yield (distance, stripped line) for each of the previous `most` lines that is not blank, nearest first."""
        for back in range(1, most + 1):
            if line := (self.peek(-back) or "").strip():
                yield back, line

    def next_text(self, start: int = 1) -> tuple[int, str]:
        """Return the distance to the next line that is not blank, and that line stripped. (0, "") if none is near."""
        for ahead, line in self.following(4, start):
            return ahead, line.lstrip()
        return 0, ""

    def take(self, count: int) -> None:
        """Consume the next lines, so that iteration skips them."""
        self._current += count


def indent(line: str | None) -> int:
    return len(line) - len(line.lstrip()) if line else 0
