"""The parts that the ELF, Mach-O, PE and wasm readers share: their result type, and bounds-checked reading."""

from __future__ import annotations

import struct
from collections.abc import Collection, Iterator
from typing import Any, Literal, NamedTuple

from ..stream import MemberStream
from .symbols import Symbols

# Real binaries need at most a few hundred libraries.
MOST_ENTRIES = 4096
_LARGEST_TABLE = 8 * 2**20
_LONGEST_NAME = 4096
_MOST_NAME_BYTES = 256 * 2**10
_NAME_WINDOW_SIZE = 256 * 2**10
# The names of imported symbols are held in memory, so their limit is low. The limit for exported symbols is higher,
# because only a short hash of each name is stored.
MOST_IMPORTS = 2**15
_MOST_IMPORTED_NAME_BYTES = 2 * 2**20
_MOST_EXPORTED_NAME_BYTES = 128 * 2**20

# 'data' is what no loader runs as native code: object files, detached debug symbols, .NET assemblies, GPU kernels.
ImageKind = Literal["library", "executable", "data"]


class Image(NamedTuple):
    """The code for one architecture. Only a fat Mach-O file has several."""

    architecture: str
    kind: ImageKind
    system: str = ""  # glibc, musl, macos, iphoneos and so on; empty if the headers do not say
    needed: tuple[str, ...] = ()
    own_name: str = ""
    search_paths: tuple[str, ...] = ()
    floor: tuple[int, ...] | None = None  # the oldest glibc, macOS or iOS that it runs on
    debug: bool = False
    inherits_paths: bool = True  # whether search paths are passed on to the libraries it loads: RPATH, not RUNPATH
    versions: tuple[tuple[str, str], ...] = ()  # the symbol versions that it requires, as (library, version)
    executable_stack: bool = False
    signed: bool = False  # known for Mach-O only
    symbols: Symbols | None = None  # None if they could not be read
    # The rest is known for ELF only.
    defined_versions: frozenset[str] = frozenset()  # the symbol versions that it offers
    is_dynamic: bool = True  # False for a static program, and for debug data that was split from a library
    is_linked_as_program: bool = False
    forbids_dlopen: bool = False
    # This is the size in bytes of the file's thread-local storage if it has DF_STATIC_TLS, and otherwise 0. Such
    # storage must fit in the fixed block that the loader reserves when the process starts.
    static_tls: int = 0


class Damaged(Exception):
    """The headers contradict themselves or the file's size."""


class MemberBytes:
    """Bounded access to a member's bytes.

    A read that is too large, or goes past the end, raises Damaged. `what` names the structure for that message.
    """

    def __init__(self, path: str, stream: MemberStream) -> None:
        self.path = path
        self.size = stream.size
        self.has_gone_by = stream.has_gone_by
        self._stream = stream
        self._total_name_length = 0

    def require(self, offset: int, size: int, what: str) -> None:
        """Raise Damaged unless the file has `size` bytes at this offset."""
        if offset < 0 or size < 0 or offset + size > self.size:
            raise Damaged(f"the file ends before its {what}")

    def read(self, offset: int, size: int, what: str) -> bytes:
        self.require(offset, size, what)
        if size > _LARGEST_TABLE:
            raise Damaged(f"it claims {size:,} bytes for its {what}")
        return self._stream.read_at(offset, size)

    def peek(self, offset: int, size: int) -> bytes:
        """Read as `read` does, but return fewer bytes where `read` would raise."""
        return self._stream.read_at(offset, min(size, _LARGEST_TABLE))

    def unpack(self, layout: str, offset: int, what: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout), what))

    def table(self, layout: str, offset: int, count: int, what: str) -> Iterator[tuple[Any, ...]]:
        """Return an iterator over `count` records in the `struct` format `layout`."""
        return struct.iter_unpack(layout, self.read(offset, count * struct.calcsize(layout), what))

    def string(self, offset: int, what: str) -> str:
        """Return the C string at an offset."""
        self.require(offset, 1, what)
        name = text(self.peek(offset, _LONGEST_NAME))
        self._total_name_length += len(name)
        if self._total_name_length > _MOST_NAME_BYTES:
            raise Damaged(f"the names in its {what} do not end")
        return name

    def imported_names(self, table: int, offsets: Collection[int]) -> Iterator[tuple[int, bytes]]:
        if len(offsets) > MOST_IMPORTS:
            raise Damaged(f"it claims {len(offsets):,} imports")
        return self._names(table, offsets, _MOST_IMPORTED_NAME_BYTES)

    def exported_names(self, table: int, offsets: Collection[int]) -> Iterator[tuple[int, bytes]]:
        return self._names(table, offsets, _MOST_EXPORTED_NAME_BYTES)

    def _names(self, table: int, offsets: Collection[int], budget: int) -> Iterator[tuple[int, bytes]]:
        """Yield each offset in a string table with the C string there, in rising order.

        An empty or overlong string is skipped. `budget` limits the total length of the strings.
        """
        sorted_offsets = sorted(set(offsets))
        window, start, end = b"", 0, -1
        for offset in sorted_offsets:
            if offset > end:
                self.require(table + offset, 1, "symbol names")
                start, end = offset, min(offset + _NAME_WINDOW_SIZE, sorted_offsets[-1])
                window = self.peek(table + start, end - start + _LONGEST_NAME)
            name_start = offset - start
            name_end = window.find(0, name_start, name_start + _LONGEST_NAME)
            budget -= name_end - name_start if name_end >= 0 else _LONGEST_NAME
            if budget < 0:
                raise Damaged("its symbol names do not end")
            if name_end > name_start:
                yield offset, window[name_start:name_end]


def text(data: bytes) -> str:
    """Decode a C string, which ends at its first NUL."""
    return data[:_LONGEST_NAME].partition(b"\0")[0].decode("utf-8", "replace")
