"""The reader of ELF files, following the System V ABI.

Like the loader, it uses the program headers. It reads the section headers only to find debug data.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .elf_symbols import SymbolReader, SymbolTables
from .image import MOST_ENTRIES, Damaged, Image, ImageKind, MemberBytes
from .symbols import Symbols

_ET_REL, _ET_EXEC, _ET_CORE = 1, 2, 4
_PT_LOAD, _PT_DYNAMIC, _PT_INTERP, _PT_TLS, _PT_GNU_STACK = 1, 2, 3, 7, 0x6474E551
_PF_X = 1
_DT_NEEDED, _DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_SONAME, _DT_RPATH, _DT_RUNPATH = 1, 4, 5, 6, 14, 15, 29
_DT_GNU_HASH, _DT_VERSYM, _DT_FLAGS_1, _DT_VERNEED = 0x6FFFFEF5, 0x6FFFFFF0, 0x6FFFFFFB, 0x6FFFFFFE
_DT_FLAGS, _DT_VERDEF = 30, 0x6FFFFFFC
_DF_STATIC_TLS, _DF_1_NOOPEN, _DF_1_PIE = 0x10, 0x40, 0x08000000
_VER_FLG_WEAK = 2
_LARGEST_VERSION_TABLE = 2**20
_SHT_PROGBITS, _SHF_ALLOC = 1, 2

# The keys are e_machine and the word size. Code for any other machine (a GPU, BPF, a microcontroller) counts as data.
_PROCESSORS = {
    (3, 32): "i686",
    (20, 32): "ppc",
    (21, 64): "ppc64",
    (22, 64): "s390x",
    (40, 32): "armv7l",
    (62, 64): "x86_64",
    (183, 64): "aarch64",
    (243, 64): "riscv64",
    (258, 64): "loongarch64",
}
_DEVICES = {190: "cuda", 224: "amdgpu", 247: "bpf"}
_OTHER_SYSTEMS = {2: "NetBSD", 6: "Solaris", 9: "FreeBSD", 12: "OpenBSD"}
_ANDROID_SPELLING = {"aarch64": "arm64_v8a", "armv7l": "armeabi_v7a", "i686": "x86"}
# On these processors, glibc assumes that a file without a PT_GNU_STACK header needs an executable stack.
_EXECUTABLE_STACK_BY_DEFAULT = ("x86_64", "i686", "armv7l", "s390x")


class _Segment(NamedTuple):
    type: int
    offset: int
    address: int
    size: int


class _Version(NamedTuple):
    """A symbol version that the file needs from a library. `library` and `name` are offsets in the string table."""

    library: int
    name: int
    number: int
    is_weak: bool


def read(member: MemberBytes) -> list[Image]:
    return [_Elf(member).image()]


class _Elf:
    def __init__(self, member: MemberBytes) -> None:
        self.member = member
        width, order, self.os_abi = member.unpack("4xBBxB", 0, "header")
        if width not in (1, 2) or order not in (1, 2):
            raise Damaged("its header has no valid word size and byte order")
        self.bits = 32 * width
        self.order = "<" if order == 1 else ">"
        header = member.unpack(self._layout("HH8xII8xH2xHH", "HH12xQQ8xH2xHH"), 16, "header")
        self.type, self.machine, segments_at, self.sections_at, count, self.section_count, self.names_index = header
        layout = self._layout("III4xI12x", "I4xQQ8xQ16x")
        segments = map(_Segment._make, member.table(layout, segments_at, count, "program headers"))
        with_flags = member.table(self._layout("I20xI4x", "II48x"), segments_at, count, "program headers")
        self.stack_flags = dict(with_flags).get(_PT_GNU_STACK)
        in_memory = member.table(self._layout("I16xI8x", "I36xQ8x"), segments_at, count, "program headers")
        self.tls_size = dict(in_memory).get(_PT_TLS, 0)
        # A file of detached debug symbols keeps the segments, without their contents.
        self.segments = [segment for segment in segments if segment.size]
        self.loaded = [segment for segment in self.segments if segment.type == _PT_LOAD]
        self.debug: bool | None = None

    def image(self) -> Image:
        architecture = _PROCESSORS.get((self.machine, self.bits))
        if architecture == "ppc64" and self.order == "<":
            architecture = "ppc64le"
        if architecture is None or self.type in (_ET_REL, _ET_CORE) or self.member.path.endswith(".debug"):
            name = architecture or _DEVICES.get(self.machine, f"machine_{self.machine}")
            return Image(name, "data", debug=self._has_debug())
        for segment in self.loaded:
            self.member.require(segment.offset, segment.size, "code and data")
        entries = list(self._dynamic())
        values = dict(entries)
        linkage = self._linkage(entries) if _DT_STRTAB in values else Image("", "data")
        is_program = self._segment(_PT_INTERP) and not linkage.own_name
        is_linked_as_program = self.type == _ET_EXEC or bool(values.get(_DT_FLAGS_1, 0) & _DF_1_PIE)
        kind: ImageKind = "executable" if is_program or is_linked_as_program else "library"
        system = _OTHER_SYSTEMS.get(self.os_abi) or _c_library(linkage)
        executable_stack = architecture in _EXECUTABLE_STACK_BY_DEFAULT
        if self.stack_flags is not None:
            executable_stack = bool(self.stack_flags & _PF_X)
        if system == "android":
            architecture = _ANDROID_SPELLING.get(architecture, architecture)
        debug = self._has_debug()
        return linkage._replace(
            architecture=architecture,
            kind=kind,
            system=system,
            debug=debug,
            executable_stack=executable_stack,
            is_dynamic=bool(entries),
            is_linked_as_program=is_linked_as_program,
            forbids_dlopen=bool(values.get(_DT_FLAGS_1, 0) & _DF_1_NOOPEN),
            static_tls=self.tls_size if values.get(_DT_FLAGS, 0) & _DF_STATIC_TLS else 0,
        )

    def _layout(self, narrow: str, wide: str) -> str:
        """Return the `struct` format for this file, given the formats for 32 bits and for 64 bits."""
        return self.order + (wide if self.bits == 64 else narrow)

    def _segment(self, kind: int) -> _Segment | None:
        return next((segment for segment in self.segments if segment.type == kind), None)

    def _read_up_to(self, offset: int) -> int:
        """Return the offset, after reading the section headers if they come before it.

        patchelf appends tables after the section headers, and going back would inflate the member again.
        """
        if self.sections_at < offset:
            self._has_debug()
        return offset

    def _offset(self, address: int, what: str) -> int:
        """Convert an address in memory to an offset in the file."""
        for segment in self.loaded:
            if 0 <= address - segment.address < segment.size:
                return segment.offset + address - segment.address
        raise Damaged(f"no segment holds its {what}")

    def _dynamic(self) -> Iterator[tuple[int, int]]:
        if segment := self._segment(_PT_DYNAMIC):
            count = min(segment.size // (self.bits // 4), MOST_ENTRIES)
            at = self._read_up_to(segment.offset)
            for tag, value in self.member.table(self._layout("II", "QQ"), at, count, "dynamic section"):
                if not tag:
                    return
                yield tag, value

    def _linkage(self, entries: list[tuple[int, int]]) -> Image:
        values = dict(entries)
        defined = self._defined_versions(values[_DT_VERDEF]) if _DT_VERDEF in values else []
        versions = list(self._versions(values[_DT_VERNEED])) if _DT_VERNEED in values else []
        table = self._read_up_to(self._offset(values[_DT_STRTAB], "string table"))
        named = [(tag, at) for tag, at in entries if tag in (_DT_NEEDED, _DT_SONAME, _DT_RPATH, _DT_RUNPATH)]
        wanted = {at for _, at in named}.union(defined)
        for version in versions:
            wanted.update((version.library, version.name))
        strings = {at: self.member.string(table + at, "string table") for at in sorted(wanted)}
        # The loader skips RPATH where there is a RUNPATH.
        paths = values.get(_DT_RUNPATH, values.get(_DT_RPATH))
        required = tuple((strings[each.library], strings[each.name]) for each in versions if not each.is_weak)
        glibc_versions = [glibc_version(name) for _, name in required]
        library_of_version = {each.number: strings[each.library] for each in versions}
        return Image(
            "",
            "library",
            needed=tuple(strings[at] for tag, at in named if tag == _DT_NEEDED),
            own_name=strings[values[_DT_SONAME]] if _DT_SONAME in values else "",
            search_paths=() if paths is None else tuple(strings[paths].split(":")),
            inherits_paths=_DT_RUNPATH not in values,
            floor=max(filter(None, glibc_versions), default=None),
            versions=required,
            defined_versions=frozenset(strings[at] for at in defined),
            symbols=self._symbols(values, table, library_of_version),
        )

    def _symbols(self, values: dict[int, int], names_at: int, libraries: dict[int, str]) -> Symbols | None:
        # If a table is malformed or over our limits, only the symbols are unknown. The other headers still count.
        with suppress(Damaged):
            tags = (_DT_SYMTAB, _DT_GNU_HASH, _DT_HASH, _DT_VERSYM)
            at = {tag: self._offset(values[tag], "symbols") for tag in tags if tag in values}
            if _DT_SYMTAB in at:
                self._read_up_to(max(at.values()))
                tables = SymbolTables(
                    at[_DT_SYMTAB], names_at, at.get(_DT_GNU_HASH), at.get(_DT_HASH), at.get(_DT_VERSYM)
                )
                sysv_word = "Q" if _PROCESSORS[self.machine, self.bits] == "s390x" else "I"
                return SymbolReader(self.member, tables, self.order, self.bits, sysv_word).read(libraries)
        return None

    def _versions(self, address: int) -> Iterator[_Version]:
        what = "symbol versions"
        library = start = self._offset(address, what)
        entry = None
        for _ in range(MOST_ENTRIES):
            if entry is None:
                file, first, next_library = self.member.unpack(self.order + "4xIII", library, what)
                entry = library + first
            if entry - start > _LARGEST_VERSION_TABLE:  # distant entries would inflate the member over and over
                break
            flags, number, name, step = self.member.unpack(self.order + "4xHHII", entry, what)
            yield _Version(file, name, number, bool(flags & _VER_FLG_WEAK))
            if step:
                entry += step
            elif next_library:
                library, entry = library + next_library, None
            else:
                return
        raise Damaged(f"its {what} do not end")

    def _defined_versions(self, address: int) -> list[int]:
        """Return the offsets in the string table of the versions that the file defines. A malformed table has none."""
        what = "version definitions"
        names: list[int] = []
        with suppress(Damaged):
            entry = start = self._offset(address, what)
            while len(names) < MOST_ENTRIES and entry - start <= _LARGEST_VERSION_TABLE:
                to_name, step = self.member.unpack(self.order + "12xII", entry, what)
                names += self.member.unpack(self.order + "I", entry + to_name, what)
                if not step:
                    return names
                entry += step
        return []

    def _has_debug(self) -> bool:
        if self.debug is None:
            self.debug = bool(self.sections_at) and self.names_index < self.section_count and self._find_dwarf()
        return self.debug

    def _find_dwarf(self) -> bool:
        layout = self._layout("4xII4xII16x", "4xIQ8xQQ24x")
        sections = list(self.member.table(layout, self.sections_at, self.section_count, "section headers"))
        _, _, names_at, names_size = sections[self.names_index]
        if not self.member.has_gone_by(names_at):
            return b"debug_info\0" in self.member.peek(names_at, names_size)
        # patchelf has moved the section headers far behind their names, which would be slow to go back to. So count
        # the sections that are stored but never loaded: few sections other than DWARF's are.
        return sum(kind == _SHT_PROGBITS and not flags & _SHF_ALLOC for kind, flags, _, _ in sections) >= 4


def glibc_version(name: str) -> tuple[int, ...] | None:
    """Return the glibc release that added a symbol version: (2, 17) for 'GLIBC_2.17'. Other names give None."""
    if name == "GLIBC_ABI_DT_RELR":  # packed relocations
        return (2, 36)
    match = re.match(r"GLIBC_([0-9]{1,4})\.([0-9]{1,4})", name)
    return (int(match[1]), int(match[2])) if match else None


def _c_library(image: Image) -> str:
    """Return "glibc", "musl" or "android", or "" if that is unknown.

    It is unknown for a static binary, and for one that needs only libc.so, which both musl and Android have.
    """
    if any(name.startswith(("libc.musl-", "ld-musl-")) for name in image.needed):
        return "musl"
    if "libc.so.6" in image.needed or (image.floor and image.floor > (2, 0)):  # libgcc has a GLIBC_2.0 of its own
        return "glibc"
    return "android" if {"libdl.so", "libm.so", "liblog.so"}.intersection(image.needed) else ""
