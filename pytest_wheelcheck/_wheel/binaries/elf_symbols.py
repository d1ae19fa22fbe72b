"""The dynamic symbol table of an ELF file, found as the loader finds it: through its hash table."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from .image import Damaged, MemberBytes
from .symbols import ANYWHERE, Exports, Symbols, collect

_STB_LOCAL, _STB_GLOBAL = 0, 1
_VERSION_INDEX = 0x7FFF
_LONGEST_CHAIN = 4096


class SymbolTables(NamedTuple):
    """Where the tables start in the file. One of the two hash tables is enough."""

    symbols: int
    names: int
    gnu_hash: int | None
    sysv_hash: int | None
    versions: int | None


class SymbolReader:
    """Reads the imported and exported symbols of one ELF file.

    `order` and `sysv_word` are `struct` codes: the byte order, and the type of a word in the System V hash table.
    """

    def __init__(self, member: MemberBytes, tables: SymbolTables, order: str, bits: int, sysv_word: str) -> None:
        self._member = member
        self._tables = tables
        self._order = order
        self._bits = bits
        self._sysv_word = sysv_word

    def read(self, libraries: Mapping[int, str]) -> Symbols | None:
        """Return the symbols, or None without a hash table. `libraries` maps each version index to its library."""
        if self._tables.gnu_hash is not None:
            # The symbol table lists the imports first, and the GNU hash table omits them. It stores a hash of each
            # remaining symbol's name, so the exports can be looked up without reading their names.
            unhashed_count, digests = self._gnu_table(self._tables.gnu_hash)
            count = unhashed_count + len(digests)
            exports = Exports(digests, _gnu_digests)
        elif self._tables.sysv_hash is not None:
            _, count = self._member.unpack(self._order + 2 * self._sysv_word, self._tables.sysv_hash, "hash table")
            unhashed_count = count
            exports = Exports.of(self._defined_names(count))
        else:
            return None
        return collect(
            self._member.path,
            self._undefined_names(unhashed_count, libraries),
            exports,
            lambda: self._defined_names(count),
        )

    def _gnu_table(self, at: int) -> tuple[int, array[int]]:
        """Return the number of symbols that the GNU hash table leaves out, and the hashes of the other symbols."""
        bucket_count, unhashed_count, filter_words = self._member.unpack(self._order + "III4x", at, "hash table")
        buckets_at = at + 16 + filter_words * self._bits // 8
        buckets = self._words(self._member.read(buckets_at, 4 * bucket_count, "hash table"))
        last_chain = max(buckets, default=0)
        if last_chain < max(unhashed_count, 1):
            return unhashed_count, array("I")
        # The table's length is not stored. It ends with the last chain, whose last hash has its lowest bit set.
        chains_at = buckets_at + 4 * bucket_count
        digests = self._words(self._member.read(chains_at, 4 * (last_chain - unhashed_count), "hash table"))
        for digest in self._words(self._member.peek(chains_at + 4 * len(digests), _LONGEST_CHAIN)):
            digests.append(digest)
            if digest & 1:
                return unhashed_count, digests
        raise Damaged("its hash table does not end")

    def _words(self, data: bytes) -> array[int]:
        """Decode 32-bit words in the file's byte order."""
        words = array("I", data[: len(data) // 4 * 4])
        if (self._order == "<") != (sys.byteorder == "little"):
            words.byteswap()
        return words

    def _entries(self, count: int) -> Iterator[tuple[int, int, int]]:
        """Yield st_name, st_info (binding and type) and st_shndx (section, or 0 if undefined) for each symbol."""
        layout = "IBxH16x" if self._bits == 64 else "I8xBxH"
        return self._member.table(self._order + layout, self._tables.symbols, count, "symbols")

    def _defined_names(self, count: int) -> Iterator[bytes]:
        """Yield the names of the exported symbols among the first `count`."""
        name_offsets = []
        for name_offset, info, section in self._entries(count):
            if section and info >> 4 != _STB_LOCAL:
                name_offsets.append(name_offset)
        return (name for _, name in self._member.exported_names(self._tables.names, name_offsets))

    def _undefined_names(self, count: int, libraries: Mapping[int, str]) -> Iterator[tuple[str, bytes]]:
        """Yield the library and the name of each symbol among the first `count` that the loader must find."""
        index_by_name_offset = {}
        for index, (name_offset, info, section) in enumerate(self._entries(count)):
            if not section and info >> 4 == _STB_GLOBAL:
                index_by_name_offset[name_offset] = index
        versions = [0] * count
        if self._tables.versions is not None:
            table = self._member.table(self._order + "H", self._tables.versions, count, "symbol versions")
            versions = [version & _VERSION_INDEX for (version,) in table]
        for name_offset, name in self._member.imported_names(self._tables.names, index_by_name_offset):
            version = versions[index_by_name_offset[name_offset]]
            yield libraries.get(version, ANYWHERE), name


@lru_cache(maxsize=4096)  # a name is often sought in one library after another
def _gnu_digests(name: bytes) -> tuple[int, int]:
    """Return both values that the GNU hash table may store for a name. Their lowest bit marks the end of a chain."""
    value = 5381
    for byte in name:
        value = (value * 33 + byte) & 0xFFFFFFFF
    return value, value ^ 1
