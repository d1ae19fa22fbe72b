"""WebAssembly modules, with the dylink.0 section of the tool conventions for dynamic linking."""

from __future__ import annotations

from .image import MOST_ENTRIES, Damaged, Image, MemberBytes, text

_VERSION = b"\1\0\0\0"
_CUSTOM = 0
_DYLINK_NEEDED = 2


class _Cursor:
    def __init__(self, member: MemberBytes, position: int) -> None:
        self.member = member
        self.position = position

    def read_number(self) -> int:
        """Read an unsigned LEB128 number of at most 32 bits."""
        value = 0
        for index, byte in enumerate(self.member.peek(self.position, 5)):
            value |= (byte & 0x7F) << 7 * index
            if byte < 0x80:
                self.position += index + 1
                return value
        raise Damaged("one of its sections has no valid size")

    def read_end(self) -> int:
        """Read the length of a section or a name, and return the offset at which that section or name ends."""
        size = self.read_number()
        self.member.require(self.position, size, "last section")
        return self.position + size

    def read_name(self) -> str:
        end = self.read_end()
        start, self.position = self.position, end
        return text(self.member.peek(start, min(end - start, 1024)))


def read(member: MemberBytes) -> list[Image]:
    if member.read(4, 4, "header") != _VERSION:  # a WebAssembly component, which has other kinds of section
        return [Image("wasm32", "data")]
    cursor = _Cursor(member, 8)
    needed: tuple[str, ...] = ()
    debug = False
    for index in range(MOST_ENTRIES):
        if cursor.position >= member.size:
            break
        section, end = cursor.read_number(), cursor.read_end()
        name = cursor.read_name() if section == _CUSTOM else ""
        if name == "dylink.0" and index == 0:
            needed = _needed_libraries(cursor, end)
        debug |= name == ".debug_info"
        cursor.position = end
    return [Image("wasm32", "library", needed=needed, debug=debug)]


def _needed_libraries(cursor: _Cursor, end: int) -> tuple[str, ...]:
    """Return the libraries that a dylink.0 section lists. The cursor is at its first subsection."""
    for _ in range(MOST_ENTRIES):
        if cursor.position >= end:
            break
        subsection, subsection_end = cursor.read_number(), cursor.read_end()
        if subsection == _DYLINK_NEEDED:
            count = min(cursor.read_number(), MOST_ENTRIES)
            return tuple(cursor.read_name() for _ in range(count))
        cursor.position = subsection_end
    return ()
