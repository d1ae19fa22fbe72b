"""A cursor over a log's lines that can look a little way in both directions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

LONGEST = 4000  # of a line, only so much is read, which bounds the work of any pattern
_BEHIND = 50


class Lines:
    """Iterating gives each line that is not blank, stripped. A reader takes the lines that belong to its own."""

    def __init__(self, blocks: Iterable[str], first: int = 1) -> None:
        self._blocks = iter(blocks)
        self._held: list[str] = []
        self._next = 0  # index into _held
        self._dropped = first - 1

    @property
    def number(self) -> int:
        """The number of the line last given or taken."""
        return self._dropped + self._next

    def __iter__(self) -> Iterator[str]:
        held = self._held
        while self._next < len(held) or self._fill():
            line = held[self._next].strip()
            self._next += 1
            if line:
                yield line[:LONGEST]

    def peek(self, ahead: int = 1) -> str | None:
        """A line with its indentation: 1 is the next, 0 the current and -1 the one before. None past either end."""
        while self._next + ahead > len(self._held):
            if not self._fill():
                return None
        index = self._next + ahead - 1
        return self._held[index][:LONGEST].rstrip() if index >= 0 else None

    def following(self, most: int, start: int = 1) -> Iterator[tuple[int, str]]:
        """How far ahead each line is that has text, and the line."""
        for ahead in range(start, start + most):
            line = self.peek(ahead)
            if line is None:
                return
            if line:
                yield ahead, line

    def preceding(self, most: int) -> Iterator[tuple[int, str]]:
        """How far back each line is that has text, and the line stripped."""
        behind = ((back, (self.peek(-back) or "").strip()) for back in range(1, most + 1))
        return ((back, line) for back, line in behind if line)

    def next_text(self, start: int = 1) -> tuple[int, str]:
        """How far ahead the next line with text is, and that line stripped."""
        for ahead, line in self.following(4, start):
            return ahead, line.lstrip()
        return 0, ""

    def take(self, count: int) -> None:
        """Pass over lines that have been peeked at."""
        self._next += count

    def _fill(self) -> bool:
        block = next(self._blocks, None)
        if block is None:
            return False
        done = max(self._next - _BEHIND, 0)
        self._held[:] = self._held[done:] + block.removesuffix("\n").split("\n")
        self._dropped += done
        self._next -= done
        return True


def indent(line: str | None) -> int:
    return len(line) - len(line.lstrip()) if line else 0
