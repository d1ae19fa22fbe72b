"""What the format readers share: their result, and bounded access to bytes that cannot be trusted."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from ..layout import is_named_as_extension, split_extension
from ..stream import MemberStream

# Real binaries need at most a few hundred libraries.
MOST_ENTRIES = 4096
_LARGEST_TABLE = 8 * 2**20
_LONGEST_NAME = 4096
_ALL_NAMES = 256 * 2**10

# 'data' is what no loader runs as native code: object files, detached debug symbols, .NET assemblies, GPU kernels.
ImageKind = Literal["library", "executable", "data"]


class Image(NamedTuple):
    """The code for one architecture. Only a fat Mach-O file has several."""

    architecture: str
    kind: ImageKind
    system: str = ""  # where the headers say more than the format does: glibc, musl, macos, iphoneos...
    needed: tuple[str, ...] = ()
    own_name: str = ""
    search_paths: tuple[str, ...] = ()
    floor: tuple[int, ...] | None = None  # the oldest glibc, macOS or iOS that will do
    debug: bool = False
    has_init: bool | None = None  # whether a bare NAME.so has the function that Python calls; None if not known


class Damaged(Exception):
    """The headers contradict themselves or the file's size."""


class MemberBytes:
    """A member's bytes. Every read is bounded, and one that cannot be met raises Damaged, naming `what` was read."""

    def __init__(self, path: str, stream: MemberStream) -> None:
        self.path = path
        self.size = stream.size
        self.has_gone_by = stream.has_gone_by
        self._stream = stream
        self._named = 0

    def require(self, offset: int, size: int, what: str) -> None:
        if offset < 0 or size < 0 or offset + size > self.size:
            raise Damaged(f"the file ends before its {what}")

    def read(self, offset: int, size: int, what: str) -> bytes:
        self.require(offset, size, what)
        if size > _LARGEST_TABLE:
            raise Damaged(f"it claims {size:,} bytes for its {what}")
        return self._stream.read_at(offset, size)

    def peek(self, offset: int, size: int) -> bytes:
        """As much of a stretch as there is, within the bound."""
        return self._stream.read_at(offset, min(size, _LARGEST_TABLE))

    def unpack(self, layout: str, offset: int, what: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout), what))

    def table(self, layout: str, offset: int, count: int, what: str) -> Iterator[tuple[Any, ...]]:
        return struct.iter_unpack(layout, self.read(offset, count * struct.calcsize(layout), what))

    def string(self, offset: int, what: str) -> str:
        self.require(offset, 1, what)
        name = text(self.peek(offset, _LONGEST_NAME))
        self._named += len(name)
        if self._named > _ALL_NAMES:
            raise Damaged(f"the names in its {what} do not end")
        return name

    def has_init(self, offset: int, size: int) -> bool | None:
        """Whether a table of symbol names has the module's init function. Only a bare NAME.so leaves that in doubt."""
        name = split_extension(self.path)
        if name is None or is_named_as_extension(self.path):
            return None
        if not name.stem.isascii() or not 1 < size <= _LARGEST_TABLE:
            return None
        module = PurePosixPath(self.path).parent.name if name.stem == "__init__" else name.stem
        names = self.peek(offset, size)
        if module.encode() + b"\0" not in names:
            return False
        starts = ("PyInit_", "PyModExport_", "HPyInit_", "\0init", "\0_init")  # the last two are Python 2's
        return any(f"{start}{module}\0".encode() in names for start in starts)


def text(data: bytes) -> str:
    """A C string."""
    return data[:_LONGEST_NAME].partition(b"\0")[0].decode("utf-8", "replace")
