"""Holds the Python files of the wheel that was scanned last, so that they need not be inflated again to be parsed.

Only one wheel's files are held, up to a fixed size, so memory grows neither with a wheel nor with a release.
"""

from __future__ import annotations

from .paths import Kind, kinds_of_folders

_MOST_BYTES = 8 * 2**20


class RecentCode:
    """The contents of some Python files, by their digests. A file that is not here must be read from its archive."""

    def __init__(self) -> None:
        self._contents: dict[bytes, bytes] = {}
        self._size = 0

    def clear(self) -> None:
        self._contents.clear()
        self._size = 0

    def offer(self, name: str, digest: bytes, contents: bytes) -> None:
        """Keep a member if it is a module or a stub, and there is room for it. Tests are rarely parsed."""
        is_wanted = name.endswith((".py", ".pyi")) and Kind.TEST not in kinds_of_folders(name)
        if is_wanted and self._size + len(contents) <= _MOST_BYTES:
            self._contents[digest] = contents
            self._size += len(contents)

    def get(self, digest: bytes) -> bytes | None:
        return self._contents.get(digest)


RECENT_CODE = RecentCode()
