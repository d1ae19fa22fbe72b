"""The first bytes by which native code is recognised. The readers in `binaries` load only if a wheel has some."""

from __future__ import annotations

from typing import Literal

Format = Literal["elf", "mach-o", "pe", "wasm"]

_FORMATS: dict[bytes, Format] = {
    b"\x7fELF": "elf",
    b"\0asm": "wasm",
    b"MZ": "pe",
    b"\xce\xfa\xed\xfe": "mach-o",
    b"\xcf\xfa\xed\xfe": "mach-o",
    b"\xfe\xed\xfa\xce": "mach-o",
    b"\xfe\xed\xfa\xcf": "mach-o",
    b"\xca\xfe\xba\xbe": "mach-o",
    b"\xca\xfe\xba\xbf": "mach-o",
}
_MAGICS = tuple(_FORMATS)


def has_magic(head: bytes) -> bool:
    """Return whether a file's first bytes are those of a format of native code."""
    return head.startswith(_MAGICS)


def format_of(head: bytes) -> Format:
    """Return the format of a file for which `has_magic` is true."""
    return _FORMATS.get(head[:4]) or _FORMATS[head[:2]]
