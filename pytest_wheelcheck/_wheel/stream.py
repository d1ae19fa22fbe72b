"""Random access to a member that can only be inflated from front to back."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator

_KEPT_AT_START = 8 * 2**20
_KEPT_BEHIND = 8 * 2**20


class MemberStream:
    """Random access for a header parser to a member that is being hashed, in bounded memory.

    Reading forward advances the hashing. The member's start and the most recent chunks stay in memory. To read any
    other earlier offset, the member is inflated again, so a parser should read offsets in rising order where it can.
    """

    def __init__(self, size: int, chunks: Iterator[bytes], reopen: Callable[[], Iterator[bytes]]) -> None:
        self.size = size
        self._chunks = chunks
        self._reopen = reopen
        # Each chunk is kept with its offset in the member.
        self._start: list[tuple[int, bytes]] = []
        self._recent: deque[tuple[int, bytes]] = deque()
        self._position = 0
        self._second_pass: MemberStream | None = None

    def read_at(self, offset: int, size: int) -> bytes:
        """Return `size` bytes, or fewer at the member's end. The caller must put a limit on `size`."""
        end = min(offset + size, self.size)
        pieces = []
        while 0 <= offset < end:
            piece = self.piece_at(offset, end)
            if not piece:
                break
            pieces.append(piece)
            offset += len(piece)
        return b"".join(pieces)

    def has_gone_by(self, offset: int) -> bool:
        """Return whether this offset is no longer in memory, so that reading it would inflate the member again."""
        return offset >= _KEPT_AT_START and not self.is_buffered_or_ahead(offset)

    def piece_at(self, offset: int, end: int) -> bytes:
        """Return the bytes from `offset` to `end`, or to the end of the chunk that holds `offset`."""
        while self._position <= offset:
            if not self._advance():
                return b""
        for start, chunk in (*self._start, *self._recent):
            if start <= offset < start + len(chunk):
                return chunk[offset - start : end - start]
        if self._second_pass is None or not self._second_pass.is_buffered_or_ahead(offset):
            self._second_pass = MemberStream(self.size, self._reopen(), self._reopen)
        return self._second_pass.piece_at(offset, end)

    def is_buffered_or_ahead(self, offset: int) -> bool:
        """Return whether the offset is at or after the oldest of the recently read chunks that are still in memory."""
        return not self._recent or offset >= self._recent[0][0]

    def _advance(self) -> bool:
        """Read one more chunk, and drop the chunks that are too far behind. Return False at the member's end."""
        chunk = next(self._chunks, None)
        if chunk is None:
            return False
        kept = self._start if self._position < _KEPT_AT_START else self._recent
        kept.append((self._position, chunk))
        self._position += len(chunk)
        while len(self._recent) > 1 and self._position - self._recent[1][0] >= _KEPT_BEHIND:
            self._recent.popleft()
        return True
