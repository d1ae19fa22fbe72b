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
    """The reader of one ELF file. Creating it reads the file header and the program headers."""

    def __init__(self, member: MemberBytes) -> None:
        self.member = member
        width, order, self.os_abi = member.unpack("4xBBxB", 0, "header")
        if width not in (1, 2) or order not in (1, 2):
            raise Damaged("its header has no valid word size and byte order")
        self.bits = 32 * width
        self.order = "<" if order == 1 else ">"
        # The fields are e_type, e_machine, e_phoff, e_shoff, e_phnum, e_shnum and e_shstrndx.
        header = member.unpack(self._format("HH8xII8xH2xHH", "HH12xQQ8xH2xHH"), 16, "header")
        self.type, self.machine, segments_at, self.sections_at, count, self.section_count, self.names_index = header
        layout = self._format("III4xI12x", "I4xQQ8xQ16x")
        segments = map(_Segment._make, member.table(layout, segments_at, count, "program headers"))
        types_and_flags = member.table(self._format("I20xI4x", "II48x"), segments_at, count, "program headers")
        self.stack_flags = dict(types_and_flags).get(_PT_GNU_STACK)
        types_and_memory_sizes = member.table(self._format("I16xI8x", "I36xQ8x"), segments_at, count, "program headers")
        self.tls_size = dict(types_and_memory_sizes).get(_PT_TLS, 0)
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
        entries = list(self._dynamic_entries())
        values = dict(entries)
        linkage = self._linkage(entries) if _DT_STRTAB in values else Image("", "data")
        has_interpreter_and_no_soname = self._find_segment(_PT_INTERP) and not linkage.own_name
        is_linked_as_program = self.type == _ET_EXEC or bool(values.get(_DT_FLAGS_1, 0) & _DF_1_PIE)
        kind: ImageKind = "executable" if has_interpreter_and_no_soname or is_linked_as_program else "library"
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

    def _format(self, narrow: str, wide: str) -> str:
        """Return the `struct` format for this file, given the formats for 32 bits and for 64 bits."""
        return self.order + (wide if self.bits == 64 else narrow)

    def _find_segment(self, kind: int) -> _Segment | None:
        return next((segment for segment in self.segments if segment.type == kind), None)

    def _prepare_to_read(self, offset: int) -> int:
        """Read the section headers first if they lie before this offset, and return the offset unchanged.

        Seeking backwards in a compressed member means decompressing it again. Files that patchelf has edited have
        tables after the section headers, so the headers are read on the way to those tables.
        """
        if self.sections_at < offset:
            self._has_debug()
        return offset

    def _file_offset(self, address: int, what: str) -> int:
        """Convert an address in memory to an offset in the file."""
        for segment in self.loaded:
            if 0 <= address - segment.address < segment.size:
                return segment.offset + address - segment.address
        raise Damaged(f"no segment holds its {what}")

    def _dynamic_entries(self) -> Iterator[tuple[int, int]]:
        """Yield the tag and the value of each entry in the dynamic section."""
        if segment := self._find_segment(_PT_DYNAMIC):
            count = min(segment.size // (self.bits // 4), MOST_ENTRIES)
            at = self._prepare_to_read(segment.offset)
            for tag, value in self.member.table(self._format("II", "QQ"), at, count, "dynamic section"):
                if not tag:
                    return
                yield tag, value

    def _linkage(self, entries: list[tuple[int, int]]) -> Image:
        """Return an image with only what the dynamic section says: libraries, search paths, versions and symbols."""
        values = dict(entries)
        defined_versions = self._defined_versions(values[_DT_VERDEF]) if _DT_VERDEF in values else []
        needed_versions = list(self._needed_versions(values[_DT_VERNEED])) if _DT_VERNEED in values else []
        table_at = self._prepare_to_read(self._file_offset(values[_DT_STRTAB], "string table"))

        # The strings are read together and in rising order, so that the member is inflated only once.
        offsets = {value for tag, value in entries if tag in (_DT_NEEDED, _DT_SONAME, _DT_RPATH, _DT_RUNPATH)}
        offsets.update(defined_versions)
        for version in needed_versions:
            offsets.update((version.library, version.name))
        strings = {offset: self.member.string(table_at + offset, "string table") for offset in sorted(offsets)}

        required_versions = []
        glibc_versions = []
        library_of_version = {}
        for version in needed_versions:
            library, name = strings[version.library], strings[version.name]
            library_of_version[version.number] = library
            if version.is_weak:
                continue
            required_versions.append((library, name))
            if release := glibc_version(name):
                glibc_versions.append(release)

        # The loader skips RPATH where there is a RUNPATH.
        search_path = values.get(_DT_RUNPATH, values.get(_DT_RPATH))
        return Image(
            "",
            "library",
            needed=tuple(strings[value] for tag, value in entries if tag == _DT_NEEDED),
            own_name=strings[values[_DT_SONAME]] if _DT_SONAME in values else "",
            search_paths=() if search_path is None else tuple(strings[search_path].split(":")),
            inherits_paths=_DT_RUNPATH not in values,
            floor=max(glibc_versions, default=None),
            versions=tuple(required_versions),
            defined_versions=frozenset(strings[offset] for offset in defined_versions),
            symbols=self._symbols(values, table_at, library_of_version),
        )

    def _symbols(self, values: dict[int, int], names_at: int, libraries: dict[int, str]) -> Symbols | None:
        """Return the imported and exported symbols, or None if they cannot be read.

        `values` maps the tags of the dynamic section to their values, `names_at` is the string table's offset, and
        `libraries` maps each symbol version's index to its library.
        """
        # If a table is malformed or over our limits, only the symbols are unknown. The other headers still count.
        with suppress(Damaged):
            tags = (_DT_SYMTAB, _DT_GNU_HASH, _DT_HASH, _DT_VERSYM)
            offsets = {tag: self._file_offset(values[tag], "symbols") for tag in tags if tag in values}
            if _DT_SYMTAB in offsets:
                self._prepare_to_read(max(offsets.values()))
                tables = SymbolTables(
                    symbols=offsets[_DT_SYMTAB],
                    names=names_at,
                    gnu_hash=offsets.get(_DT_GNU_HASH),
                    sysv_hash=offsets.get(_DT_HASH),
                    versions=offsets.get(_DT_VERSYM),
                )
                sysv_word = "Q" if _PROCESSORS[self.machine, self.bits] == "s390x" else "I"
                return SymbolReader(self.member, tables, self.order, self.bits, sysv_word).read(libraries)
        return None

    def _needed_versions(self, address: int) -> Iterator[_Version]:
        """Yield the symbol versions that the file needs. The table is a linked list of libraries, each with a list."""
        what = "symbol versions"
        library_at = start = self._file_offset(address, what)
        entry_at = None
        for _ in range(MOST_ENTRIES):
            if entry_at is None:
                library_name, to_first_entry, to_next_library = self.member.unpack(
                    self.order + "4xIII", library_at, what
                )
                entry_at = library_at + to_first_entry
            # Entries that lie far apart would make us seek back and forth, and decompress the member each time.
            if entry_at - start > _LARGEST_VERSION_TABLE:
                break
            flags, number, name, to_next_entry = self.member.unpack(self.order + "4xHHII", entry_at, what)
            yield _Version(library_name, name, number, bool(flags & _VER_FLG_WEAK))
            if to_next_entry:
                entry_at += to_next_entry
            elif to_next_library:
                library_at, entry_at = library_at + to_next_library, None
            else:
                return
        raise Damaged(f"its {what} do not end")

    def _defined_versions(self, address: int) -> list[int]:
        """Return the offsets in the string table of the versions that the file defines. A malformed table has none."""
        what = "version definitions"
        names: list[int] = []
        with suppress(Damaged):
            entry_at = start = self._file_offset(address, what)
            while len(names) < MOST_ENTRIES and entry_at - start <= _LARGEST_VERSION_TABLE:
                to_name, to_next_entry = self.member.unpack(self.order + "12xII", entry_at, what)
                names += self.member.unpack(self.order + "I", entry_at + to_name, what)
                if not to_next_entry:
                    return names
                entry_at += to_next_entry
        return []

    def _has_debug(self) -> bool:
        if self.debug is None:
            has_named_sections = bool(self.sections_at) and self.names_index < self.section_count
            self.debug = has_named_sections and self._find_dwarf()
        return self.debug

    def _find_dwarf(self) -> bool:
        """Return whether the file has sections of DWARF debug data."""
        # The fields are sh_type, sh_flags, sh_offset and sh_size.
        layout = self._format("4xII4xII16x", "4xIQ8xQQ24x")
        sections = list(self.member.table(layout, self.sections_at, self.section_count, "section headers"))
        _, _, names_at, names_size = sections[self.names_index]
        if not self.member.has_gone_by(names_at):
            return b"debug_info\0" in self.member.peek(names_at, names_size)
        # The section names lie far before the section headers, as after patchelf, and going back would decompress the
        # member again. So guess from the number of sections that are stored but never loaded: most such are DWARF.
        never_loaded = 0
        for kind, flags, _, _ in sections:
            if kind == _SHT_PROGBITS and not flags & _SHF_ALLOC:
                never_loaded += 1
        return never_loaded >= 4


def glibc_version(name: str) -> tuple[int, ...] | None:
    """Return the glibc release that added a symbol version: (2, 17) for 'GLIBC_2.17'. Other names give None."""
    if name == "GLIBC_ABI_DT_RELR":  # packed relocations
        return (2, 36)
    match = re.match(r"GLIBC_([0-9]{1,4})\.([0-9]{1,4})", name)
    return (int(match[1]), int(match[2])) if match else None


def _c_library(image: Image) -> str:
    """Return the C library that an image links to: "glibc", "musl" or "android", or "" if it is unknown.

    It is unknown for a static binary, and for one that needs only libc.so, which both musl and Android have.
    """
    if any(name.startswith(("libc.musl-", "ld-musl-")) for name in image.needed):
        return "musl"
    # The symbol version GLIBC_2.0 alone does not prove glibc, because libgcc also defines it.
    if "libc.so.6" in image.needed or (image.floor and image.floor > (2, 0)):
        return "glibc"
    return "android" if {"libdl.so", "libm.so", "liblog.so"}.intersection(image.needed) else ""
