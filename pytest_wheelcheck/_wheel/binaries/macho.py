"""Mach-O, thin and fat, as <mach-o/loader.h> and <mach-o/fat.h> have it."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from .image import Damaged, Image, ImageKind, MemberBytes, text

_THIN = {
    b"\xce\xfa\xed\xfe": ("<", False),
    b"\xcf\xfa\xed\xfe": ("<", True),
    b"\xfe\xed\xfa\xce": (">", False),
    b"\xfe\xed\xfa\xcf": (">", True),
}
_PROCESSORS = {7: "i386", 0x1000007: "x86_64", 12: "arm", 0x100000C: "arm64", 18: "ppc", 0x1000012: "ppc64"}
# By file type: an executable; then an object file, a core dump, a stub and a dSYM. The others are libraries.
_KINDS: dict[int, ImageKind] = {2: "executable", 1: "data", 4: "data", 9: "data", 10: "data"}
_SYSTEMS = {1: "macos", 2: "iphoneos", 6: "Mac Catalyst", 7: "iphonesimulator"}

_LC_SEGMENT, _LC_SYMTAB, _LC_ID_DYLIB, _LC_SEGMENT_64, _LC_RPATH = 1, 2, 0xD, 0x19, 0x8000001C
_LC_VERSION_MIN_MACOSX, _LC_VERSION_MIN_IPHONEOS, _LC_BUILD_VERSION = 0x24, 0x25, 0x32
# Plain, re-exported and upward. A weak library may be absent.
_LC_NEEDS = (0xC, 0x8000001F, 0x80000023)
_N_OSO = 0x66

# A Java class has a fat file's magic, followed by a version of at least this where the count of slices would be.
_FIRST_JAVA_VERSION = 45
_MOST_COMMANDS = 16_384


def read(member: MemberBytes) -> list[Image]:
    magic = member.peek(0, 4)
    if magic in _THIN:
        return [_thin(member, 0)]
    (count,) = member.unpack(">I", 4, "header")
    if not 0 < count < _FIRST_JAVA_VERSION:
        return []
    slices = member.table(">I4xQQ8x" if magic.endswith(b"\xbf") else ">I4xII4x", 8, count, "list of architectures")
    images = []
    end = 0
    # In rising order and never overlapping, so that the member is inflated once.
    for offset, size, processor in sorted((offset, size, processor) for processor, offset, size in slices):
        member.require(offset, size, f"{_architecture(processor)} code")
        if offset < end:
            raise Damaged("its architectures overlap")
        end = offset + max(size, 1)
        is_static_library = member.peek(offset, 7) == b"!<arch>"
        images.append(Image(_architecture(processor), "data") if is_static_library else _thin(member, offset, end))
    return images


def _architecture(processor: int) -> str:
    return _PROCESSORS.get(processor, f"machine_{processor}")


def _thin(member: MemberBytes, start: int, end: int | None = None) -> Image:
    magic = member.read(start, 4, "header")
    if magic not in _THIN:
        raise Damaged("one of its architectures has no Mach-O header")
    order, wide = _THIN[magic]
    processor, file_type, count, size = member.unpack(order + "4xI4xIII4x", start, "header")
    image = Image(_architecture(processor), _KINDS.get(file_type, "library"))
    needed: list[str] = []
    paths: list[str] = []
    symbols = None
    commands_at = start + (32 if wide else 28)
    try:
        for command, body in _commands(member.read(commands_at, size, "load commands"), count, order):
            if command in (*_LC_NEEDS, _LC_ID_DYLIB, _LC_RPATH):
                name = text(body[struct.unpack_from(order + "I", body, 8)[0] :])
                if command == _LC_ID_DYLIB:
                    image = image._replace(own_name=name)
                else:
                    (paths if command == _LC_RPATH else needed).append(name)
            elif command in (_LC_SEGMENT, _LC_SEGMENT_64):
                layout = "16s16xQQ" if command == _LC_SEGMENT_64 else "16s8xII"
                segment, offset, length = struct.unpack_from(order + layout, body, 8)
                member.require(start + offset, length, "code and data")
                image = image._replace(debug=image.debug or text(segment) == "__DWARF")
            elif command == _LC_SYMTAB:
                symbols = struct.unpack_from(order + "IIII", body, 8)
            # A library for both macOS and Mac Catalyst names both.
            elif image.system != "macos" and (target := _target(command, body, order, image.architecture)):
                image = image._replace(system=target[0], floor=(target[1] >> 16, target[1] >> 8 & 0xFF))
    except struct.error:
        raise Damaged("one of its load commands is cut short") from None
    if symbols:
        symbols_at, symbol_count, names_at, names_size = symbols
        if start + max(symbols_at, names_at + names_size) > (end or member.size):
            raise Damaged("the file ends before its symbol table")
        # The linker leaves DWARF in the object files, and names each of those in a symbol that strip removes.
        width = 16 if wide else 12
        symbol_types = b"" if image.debug else member.peek(start + symbols_at, symbol_count * width)[4::width]
        debug = image.debug or _N_OSO in symbol_types
        has_init = None if member.has_gone_by(start + names_at) else member.has_init(start + names_at, names_size)
        image = image._replace(debug=debug, has_init=has_init)
    return image._replace(needed=tuple(needed), search_paths=tuple(paths))


def _commands(data: bytes, count: int, order: str) -> Iterator[tuple[int, bytes]]:
    if count > _MOST_COMMANDS:
        raise Damaged(f"it claims {count:,} load commands")
    position = 0
    for _ in range(count):
        command, size = struct.unpack_from(order + "II", data, position)
        if size < 8 or position + size > len(data):
            raise Damaged("one of its load commands has an impossible size")
        yield command, data[position : position + size]
        position += size


def _target(command: int, body: bytes, order: str, architecture: str) -> tuple[str, int] | None:
    """The system and the packed deployment target, if this command gives them."""
    if command == _LC_BUILD_VERSION:
        system, version = struct.unpack_from(order + "II", body, 8)
        return _SYSTEMS.get(system, f"Apple platform {system}"), version
    if command not in (_LC_VERSION_MIN_MACOSX, _LC_VERSION_MIN_IPHONEOS):
        return None
    ios = "iphoneos" if architecture.startswith("arm") else "iphonesimulator"
    return "macos" if command == _LC_VERSION_MIN_MACOSX else ios, struct.unpack_from(order + "I", body, 8)[0]
