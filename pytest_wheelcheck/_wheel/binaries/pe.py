"""Windows executables and DLLs, as Microsoft's PE format specification has them."""

from __future__ import annotations

import struct
from itertools import takewhile
from typing import NamedTuple

from .image import MOST_ENTRIES, Damaged, Image, MemberBytes

_PROCESSORS = {0x14C: "x86", 0x8664: "amd64", 0xAA64: "arm64", 0x1C4: "arm32", 0x200: "ia64"}
_DIRECTORIES_AT = {0x10B: 96, 0x20B: 112}
_EXPORTS, _IMPORTS, _CLR = 0, 1, 14
_IS_DLL = 0x2000
_IL_ONLY = 1
_IMPORT_SIZE = 20


class _Section(NamedTuple):
    name: bytes
    address: int
    size: int
    offset: int


def read(member: MemberBytes) -> list[Image]:
    start = int.from_bytes(member.peek(0x3C, 4), "little")
    if member.peek(start, 4) != b"PE\0\0":
        # Two letters are little evidence: text and DOS programs start so too.
        if member.path.lower().endswith((".pyd", ".dll")):
            raise Damaged("it has no PE header")
        return []
    machine, count, symbols_at, symbol_count, size, flags = member.unpack("<4xHH4xIIHH", start, "header")
    architecture = _PROCESSORS.get(machine, f"machine_{machine}")
    if not size:  # no optional header, so nothing to link
        return [Image(architecture, "library" if flags & _IS_DLL else "executable")]
    directories = _directories(member.read(start + 24, size, "optional header"))
    sections = list(map(_Section._make, member.table("<8s4xIII16x", start + 24 + size, count, "section table")))
    for section in sections:
        if section.size:
            member.require(section.offset, section.size, "code and data")
    if _CLR in directories:
        (clr_flags,) = member.unpack("<16xI", _offset(sections, directories[_CLR]), ".NET header")
        # The assemblies that .NET compiles ahead of time for other systems have machine numbers of their own.
        if clr_flags & _IL_ONLY or machine not in _PROCESSORS:
            return [Image("", "data")]
    needed = _imports(member, sections, directories[_IMPORTS]) if _IMPORTS in directories else ()
    # GNU tools keep DWARF in the image, under long names; Microsoft's keep debug data in a separate file.
    debug = bool(symbols_at) and b".debug_info\0" in member.peek(symbols_at + 18 * symbol_count, 4096)
    only_resources = bool(sections) and not (needed or _EXPORTS in directories or _has_code(sections))
    if only_resources:
        return [Image(architecture, "data")]
    return [Image(architecture, "library" if flags & _IS_DLL else "executable", needed=needed, debug=debug)]


def _has_code(sections: list[_Section]) -> bool:
    return any(not section.name.startswith((b".rsrc", b".rdata", b".reloc")) for section in sections)


def _directories(header: bytes) -> dict[int, int]:
    """The address of each data directory that is present."""
    at = _DIRECTORIES_AT.get(int.from_bytes(header[:2], "little"))
    if at is None or len(header) < at:
        raise Damaged("its optional header is neither PE32 nor PE32+")
    count = min(int.from_bytes(header[at - 4 : at], "little"), (len(header) - at) // 8, 16)
    addresses = struct.unpack_from("<" + "I4x" * count, header, at)
    return {index: address for index, address in enumerate(addresses) if address}


def _offset(sections: list[_Section], address: int) -> int:
    for section in sections[:96]:  # the loader's own limit
        if 0 <= address - section.address < section.size:
            return section.offset + address - section.address
    raise Damaged("one of its tables lies in no section")


def _imports(member: MemberBytes, sections: list[_Section], address: int) -> tuple[str, ...]:
    """The DLLs that must be there at load time, which those that are delay-loaded need not be."""
    at = _offset(sections, address)
    entries = (member.unpack("<12xI4x", at + index * _IMPORT_SIZE, "imports")[0] for index in range(MOST_ENTRIES))
    places = [_offset(sections, name) for name in takewhile(bool, entries)]
    names = {place: member.string(place, "imports") for place in sorted(places)}
    return tuple(names[place] for place in places)
