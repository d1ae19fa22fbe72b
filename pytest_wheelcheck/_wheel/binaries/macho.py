"""The reader of thin and fat Mach-O files, following <mach-o/loader.h> and <mach-o/fat.h>."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from .image import Damaged, Image, ImageKind, MemberBytes, text
from .symbols import ANYWHERE, UNRECORDED, Exports, Symbols, collect

# The magic numbers of files for one architecture, each with its byte order and whether it is for 64 bits.
_THIN = {
    b"\xce\xfa\xed\xfe": ("<", False),
    b"\xcf\xfa\xed\xfe": ("<", True),
    b"\xfe\xed\xfa\xce": (">", False),
    b"\xfe\xed\xfa\xcf": (">", True),
}
_PROCESSORS = {7: "i386", 0x1000007: "x86_64", 12: "arm", 0x100000C: "arm64", 18: "ppc", 0x1000012: "ppc64"}
# The file types MH_EXECUTE, MH_OBJECT, MH_CORE, MH_DYLIB_STUB and MH_DSYM. Every other type is a library.
_KINDS: dict[int, ImageKind] = {2: "executable", 1: "data", 4: "data", 9: "data", 10: "data"}
_SYSTEMS = {1: "macos", 2: "iphoneos", 6: "Mac Catalyst", 7: "iphonesimulator"}

_LC_SEGMENT, _LC_SYMTAB, _LC_ID_DYLIB, _LC_SEGMENT_64, _LC_RPATH = 1, 2, 0xD, 0x19, 0x8000001C
_LC_VERSION_MIN_MACOSX, _LC_VERSION_MIN_IPHONEOS, _LC_BUILD_VERSION = 0x24, 0x25, 0x32
_LC_DYSYMTAB, _LC_CODE_SIGNATURE, _LC_REEXPORT_DYLIB = 0xB, 0x1D, 0x8000001F
# The commands for libraries that must be present: LC_LOAD_DYLIB, LC_REEXPORT_DYLIB and LC_LOAD_UPWARD_DYLIB.
_LC_NEEDS = (0xC, _LC_REEXPORT_DYLIB, 0x80000023)
# The commands for libraries that may be absent: LC_LOAD_WEAK_DYLIB and LC_LAZY_LOAD_DYLIB.
_LC_MAY_USE = (0x80000018, 0x20)
# The commands that name the system and its oldest supported version.
_LC_TARGETS = (_LC_BUILD_VERSION, _LC_VERSION_MIN_MACOSX, _LC_VERSION_MIN_IPHONEOS)
_MH_TWOLEVEL = 0x80
_N_OSO, _N_WEAK_REF = 0x66, 0x40
_DYNAMIC_LOOKUP = 0xFE

# Java class files start with the same magic number as fat Mach-O files. The next field is the number of architectures
# in Mach-O, and the format's version in Java, which is at least 45.
_FIRST_JAVA_VERSION = 45
_MOST_COMMANDS = 16_384


class _SymbolTable(NamedTuple):
    """From LC_SYMTAB: where the symbols and their names are. `length` is the number of symbols."""

    at: int
    length: int
    names_at: int
    names_size: int


class _SymbolGroups(NamedTuple):
    """From LC_DYSYMTAB: where the exported and the undefined symbols start in the table, and how many they are."""

    exported: int
    exported_count: int
    undefined: int
    undefined_count: int


def read(member: MemberBytes) -> list[Image]:
    magic = member.peek(0, 4)
    if magic in _THIN:
        return [_read_thin(member, 0)]
    (count,) = member.unpack(">I", 4, "header")
    if not 0 < count < _FIRST_JAVA_VERSION:
        return []
    has_64_bit_offsets = magic.endswith(b"\xbf")
    slices = member.table(">I4xQQ8x" if has_64_bit_offsets else ">I4xII4x", 8, count, "list of architectures")
    images = []
    end = 0
    # The slices are read in rising order and may not overlap, so that the member is inflated only once.
    by_offset = sorted((offset, size, processor) for processor, offset, size in slices)
    for offset, size, processor in by_offset:
        member.require(offset, size, f"{_architecture(processor)} code")
        if offset < end:
            raise Damaged("its architectures overlap")
        end = offset + max(size, 1)
        if member.peek(offset, 7) == b"!<arch>":  # a static library
            images.append(Image(_architecture(processor), "data"))
        else:
            images.append(_read_thin(member, offset, end))
    return images


def _architecture(processor: int) -> str:
    return _PROCESSORS.get(processor, f"machine_{processor}")


def _read_thin(member: MemberBytes, start: int, end: int | None = None) -> Image:
    """Read the code for one architecture: a whole thin file, or the slice of a fat file from `start` to `end`."""
    magic = member.read(start, 4, "header")
    if magic not in _THIN:
        raise Damaged("one of its architectures has no Mach-O header")
    order, is_64_bit = _THIN[magic]
    processor, file_type, count, size, flags = member.unpack(order + "4xI4xIIII", start, "header")
    image = Image(_architecture(processor), _KINDS.get(file_type, "library"))
    needed: list[str] = []
    search_paths: list[str] = []
    libraries: list[str] = []  # in the order by which symbols refer to them
    table = groups = None
    reexports = False
    commands_at = start + (32 if is_64_bit else 28)
    try:
        for command, body in _load_commands(member.read(commands_at, size, "load commands"), count, order):
            if command in (*_LC_NEEDS, *_LC_MAY_USE, _LC_ID_DYLIB, _LC_RPATH):
                (name_at,) = struct.unpack_from(order + "I", body, 8)
                name = text(body[name_at:])
                if command == _LC_ID_DYLIB:
                    image = image._replace(own_name=name)
                elif command == _LC_RPATH:
                    search_paths.append(name)
                else:
                    libraries.append(name)
                    if command in _LC_NEEDS:
                        needed.append(name)
                    reexports |= command == _LC_REEXPORT_DYLIB
            elif command in (_LC_SEGMENT, _LC_SEGMENT_64):
                layout = "16s16xQQ" if command == _LC_SEGMENT_64 else "16s8xII"
                segment, offset, length = struct.unpack_from(order + layout, body, 8)
                member.require(start + offset, length, "code and data")
                image = image._replace(debug=image.debug or text(segment) == "__DWARF")
            elif command == _LC_SYMTAB:
                table = _SymbolTable(*struct.unpack_from(order + "IIII", body, 8))
            elif command == _LC_DYSYMTAB:
                groups = _SymbolGroups(*struct.unpack_from(order + "IIII", body, 16))
            elif command == _LC_CODE_SIGNATURE:
                image = image._replace(signed=True)
            # A library may name both macOS and Mac Catalyst as its target. macOS is then the one that counts.
            elif command in _LC_TARGETS and image.system != "macos":
                system, version = _target(command, body, order, image.architecture)
                image = image._replace(system=system, floor=(version >> 16, version >> 8 & 0xFF))
    except struct.error:
        raise Damaged("one of its load commands is cut short") from None
    if table:
        table = table._replace(at=start + table.at, names_at=start + table.names_at)
        if max(table.at, table.names_at + table.names_size) > (end or member.size):
            raise Damaged("the file ends before its symbol table")
        # Apple's linker does not copy DWARF data into the binary. It adds an N_OSO symbol for each object file that has
        # the data, and `strip` removes those symbols. So an N_OSO symbol shows an unstripped debug build.
        symbol_size = 16 if is_64_bit else 12
        symbol_types = b"" if image.debug else member.peek(table.at, table.length * symbol_size)[4::symbol_size]
        image = image._replace(debug=image.debug or _N_OSO in symbol_types)
        # If a table is malformed or over our limits, only the symbols are unknown. The other headers still count.
        with suppress(Damaged):
            if groups:
                layout = f"{order}I2xH{symbol_size - 8}x"
                symbols = _symbols(member, layout, table, groups, libraries if flags & _MH_TWOLEVEL else None)
                if reexports:  # it also offers the symbols of another library, which its table does not list
                    symbols = symbols._replace(exports=None)
                image = image._replace(symbols=symbols)
    return image._replace(needed=tuple(needed), search_paths=tuple(search_paths))


def _symbols(
    member: MemberBytes, layout: str, table: _SymbolTable, groups: _SymbolGroups, libraries: Sequence[str] | None
) -> Symbols:
    """Read the imports and exports. `libraries` is None for a flat namespace, which ties no symbol to a library."""

    def entries(first: int, count: int) -> dict[int, int]:
        """Map the offset of each symbol's name to the symbol's flags."""
        return dict(member.table(layout, table.at + first * struct.calcsize(layout), count, "symbols"))

    def exported_names() -> Iterator[bytes]:
        return (name.removeprefix(b"_") for _, name in member.exported_names(table.names_at, exported))

    exported = entries(groups.exported, groups.exported_count)
    undefined = entries(groups.undefined, groups.undefined_count)
    # If the symbol table has no exports, they were stripped. The loader still finds them in the export trie, which this
    # reader does not parse, so they are unknown.
    exports = Exports.of(exported_names()) if exported else None
    library_by_number = {}
    if libraries is not None:
        library_by_number[_DYNAMIC_LOOKUP] = ANYWHERE
        library_by_number.update(enumerate(libraries, 1))
    imports = []
    for name_offset, name in member.imported_names(table.names_at, undefined):
        flags = undefined[name_offset]
        if not flags & _N_WEAK_REF:
            library = library_by_number.get(flags >> 8, UNRECORDED)
            imports.append((library, name.removeprefix(b"_")))
    return collect(member.path, imports, exports, exported_names)


def _load_commands(data: bytes, count: int, order: str) -> Iterator[tuple[int, bytes]]:
    """Yield the type and the bytes of each load command."""
    if count > _MOST_COMMANDS:
        raise Damaged(f"it claims {count:,} load commands")
    position = 0
    for _ in range(count):
        command, size = struct.unpack_from(order + "II", data, position)
        if size < 8 or position + size > len(data):
            raise Damaged("one of its load commands has an impossible size")
        yield command, data[position : position + size]
        position += size


def _target(command: int, body: bytes, order: str, architecture: str) -> tuple[str, int]:
    """Return the system and the deployment target, packed as 0xXXXXYYZZ, from one of the `_LC_TARGETS`."""
    if command == _LC_BUILD_VERSION:
        system, version = struct.unpack_from(order + "II", body, 8)
        return _SYSTEMS.get(system, f"Apple platform {system}"), version
    (version,) = struct.unpack_from(order + "I", body, 8)
    if command == _LC_VERSION_MIN_MACOSX:
        return "macos", version
    system = "iphoneos" if architecture.startswith("arm") else "iphonesimulator"
    return system, version
