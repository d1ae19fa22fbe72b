"""Native code in a wheel: one reader for each format, then the judgement of what they read against the tags."""

from __future__ import annotations

from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ..stream import MemberStream
    from .image import Image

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


@dataclass(frozen=True)
class Binary:
    """What a member's headers say. With `damage` set they could not be read, and only `path` and `format` are known."""

    path: str
    format: Format
    architectures: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    min_glibc: tuple[int, ...] | None = None
    min_macos: tuple[int, ...] | None = None
    has_debug_symbols: bool = False
    damage: str | None = None
    _images: tuple[Image, ...] = field(default=(), repr=False, compare=False)


def has_magic(head: bytes) -> bool:
    return head.startswith(_MAGICS)


def describe(path: str, stream: MemberStream) -> Binary | None:
    """Read a member that `has_magic`. None for what only looks like native code."""
    from .image import Damaged, Source

    head = stream.read_at(0, 4)
    kind = _FORMATS.get(head) or _FORMATS[head[:2]]
    reader = import_module(f"{__name__}.{kind.replace('-', '')}")
    try:
        images: list[Image] = reader.read(Source(path, stream))
    except Damaged as error:
        return Binary(path, kind, damage=str(error))
    if not images:
        return None
    return Binary(
        path,
        kind,
        architectures=tuple(sorted({image.architecture for image in images if image.architecture})),
        needed=tuple(dict.fromkeys(name for image in images for name in image.needed)),
        min_glibc=images[0].floor if kind == "elf" else None,
        min_macos=min((image.floor for image in images if image.floor and image.system == "macos"), default=None),
        has_debug_symbols=any(image.debug for image in images),
        _images=tuple(images),
    )
