"""The reader of Windows executables and DLLs, following Microsoft's PE format specification."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .image import MOST_ENTRIES, MOST_IMPORTS, Damaged, Image, MemberBytes
from .symbols import Exports, Symbols, collect

_PROCESSORS = {0x14C: "x86", 0x8664: "amd64", 0xAA64: "arm64", 0x1C4: "arm32", 0x200: "ia64"}
_PE32, _PE32_PLUS = 0x10B, 0x20B
# The offset of the data directories in each kind of optional header.
_DIRECTORIES_AT = {_PE32: 96, _PE32_PLUS: 112}
_EXPORTS, _IMPORTS, _CLR = 0, 1, 14
_IS_DLL = 0x2000
_IL_ONLY = 1
_IMPORT_SIZE = 20
_HINT_SIZE = 2
_COFF_SYMBOL_SIZE = 18


class _Section(NamedTuple):
    name: bytes
    address: int
    size: int
    offset: int


class _ImportedLibrary(NamedTuple):
    name: str
    lookup_table: int  # an address


def read(member: MemberBytes) -> list[Image]:
    start = int.from_bytes(member.peek(0x3C, 4), "little")
    if member.peek(start, 4) != b"PE\0\0":
        # A text file or a DOS program may also start with "MZ", so only a file named as a DLL counts as damaged.
        if member.path.lower().endswith((".pyd", ".dll")):
            raise Damaged("it has no PE header")
        return []
    machine, section_count, symbols_at, symbol_count, optional_size, flags = member.unpack(
        "<4xHH4xIIHH", start, "header"
    )
    architecture = _PROCESSORS.get(machine, f"machine_{machine}")
    if not optional_size:  # no optional header, so nothing to link
        return [Image(architecture, "library" if flags & _IS_DLL else "executable")]
    directories = _directories(member.read(start + 24, optional_size, "optional header"))
    section_table = member.table("<8s4xIII16x", start + 24 + optional_size, section_count, "section table")
    sections = [_Section(*row) for row in section_table]
    for section in sections:
        if section.size:
            member.require(section.offset, section.size, "code and data")
    if _CLR in directories:
        (clr_flags,) = member.unpack("<16xI", _file_offset(sections, directories[_CLR]), ".NET header")
        # The assemblies that .NET compiles ahead of time for other systems have machine numbers of their own.
        if clr_flags & _IL_ONLY or machine not in _PROCESSORS:
            return [Image("", "data")]
    libraries = _imported_libraries(member, sections, directories[_IMPORTS]) if _IMPORTS in directories else []
    needed = tuple(library.name for library in libraries)
    symbols = None
    # If a table is malformed or over our limits, only the symbols are unknown. The other headers still count.
    with suppress(Damaged):
        (magic,) = member.unpack("<H", start + 24, "optional header")
        imports = _imported_symbols(member, sections, libraries, "<Q" if magic == _PE32_PLUS else "<I")
        symbols = _symbols(member, sections, imports, directories.get(_EXPORTS))
    # GNU tools store DWARF in sections such as .debug_info, whose long names are in the string table after the symbols.
    # Microsoft's tools put debug data in a separate .pdb file, so there is nothing to detect.
    long_names_at = symbols_at + _COFF_SYMBOL_SIZE * symbol_count
    debug = bool(symbols_at) and b".debug_info\0" in member.peek(long_names_at, 4096)
    only_resources = bool(sections) and not (needed or _EXPORTS in directories or _has_code(sections))
    if only_resources:
        return [Image(architecture, "data")]
    image = Image(architecture, "library" if flags & _IS_DLL else "executable")
    return [image._replace(needed=needed, debug=debug, symbols=symbols)]


def _has_code(sections: list[_Section]) -> bool:
    return any(not section.name.startswith((b".rsrc", b".rdata", b".reloc")) for section in sections)


def _directories(header: bytes) -> dict[int, int]:
    """Map the index of each data directory that is present to its address."""
    at = _DIRECTORIES_AT.get(int.from_bytes(header[:2], "little"))
    if at is None or len(header) < at:
        raise Damaged("its optional header is neither PE32 nor PE32+")
    declared_count = int.from_bytes(header[at - 4 : at], "little")
    count = min(declared_count, (len(header) - at) // 8, 16)
    addresses = struct.unpack_from("<" + "I4x" * count, header, at)
    return {index: address for index, address in enumerate(addresses) if address}


def _file_offset(sections: list[_Section], address: int) -> int:
    """Convert an address in memory to an offset in the file."""
    for section in sections[:96]:  # the loader's own limit
        if 0 <= address - section.address < section.size:
            return section.offset + address - section.address
    raise Damaged("one of its tables lies in no section")


def _imported_libraries(member: MemberBytes, sections: list[_Section], address: int) -> list[_ImportedLibrary]:
    """Return the DLLs that must be present at load time. Delay-loaded DLLs are in another table, and are left out."""
    at = _file_offset(sections, address)
    entries = []
    for index in range(MOST_ENTRIES):
        lookup_table, name_address, address_table = member.unpack("<I8xII", at + index * _IMPORT_SIZE, "imports")
        if not name_address:
            break
        # Some linkers write no lookup table. The address table has the same contents until the file is loaded.
        entries.append((name_address, lookup_table or address_table))
    name_offsets = {name_address: _file_offset(sections, name_address) for name_address, _ in entries}
    names = {offset: member.string(offset, "imports") for offset in sorted(name_offsets.values())}
    return [_ImportedLibrary(names[name_offsets[name_address]], table) for name_address, table in entries]


def _imported_symbols(
    member: MemberBytes, sections: list[_Section], libraries: list[_ImportedLibrary], layout: str
) -> list[tuple[str, bytes]]:
    """Return the DLL and the name of each symbol that is imported by name. Imports by ordinal are left out."""
    width = struct.calcsize(layout)
    ordinal_flag = 1 << (8 * width - 1)
    library_by_name_offset: dict[int, str] = {}
    imports_left = MOST_IMPORTS
    lookup_tables = [(_file_offset(sections, library.lookup_table), library.name) for library in libraries]
    for table_at, library_name in sorted(lookup_tables):
        most_entries = min(imports_left, (member.size - table_at) // width)
        for (entry,) in struct.iter_unpack(layout, member.peek(table_at, most_entries * width)):
            if not entry:  # a zero ends the table
                break
            imports_left -= 1
            if not entry & ordinal_flag:
                library_by_name_offset[_file_offset(sections, entry) + _HINT_SIZE] = library_name
        if not imports_left:
            raise Damaged("its imports do not end")
    names = member.imported_names(0, library_by_name_offset)
    return [(library_by_name_offset[name_offset], name) for name_offset, name in names]


def _symbols(
    member: MemberBytes, sections: list[_Section], imports: list[tuple[str, bytes]], exports_address: int | None
) -> Symbols:
    def exported_names() -> Iterator[bytes]:
        return (name for _, name in member.exported_names(0, name_offsets))

    name_offsets = []
    if exports_address:
        count, names_address = member.unpack("<24xI4xI", _file_offset(sections, exports_address), "exports")
        addresses = member.table("<I", _file_offset(sections, names_address), count, "exports") if count else ()
        name_offsets = [_file_offset(sections, address) for (address,) in addresses]
    return collect(member.path, imports, Exports.of(exported_names()), exported_names)
