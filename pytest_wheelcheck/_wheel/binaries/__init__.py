"""Native code in a wheel: one reader for each format, and what they read."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from functools import cached_property

from ..layout import is_extension, module_of
from ..magic import Format, format_of
from ..stream import MemberStream
from . import elf, macho, pe, wasm
from .image import Damaged, Image, MemberBytes
from .symbols import has_init

_READERS = {"elf": elf.read, "mach-o": macho.read, "pe": pe.read, "wasm": wasm.read}


@dataclass(frozen=True)
class Binary:
    """What the headers of one native file in a wheel say.

    Attributes:
        path: The file's path in the archive.
        format: "elf", "mach-o", "pe" or "wasm".
        architectures: The processors that it has code for, as its system's wheel tags spell them.
        needed: The libraries that must be there for it to load.
        min_glibc: The oldest glibc that has the symbol versions it asks for, such as (2, 17). None if it asks for none.
        min_macos: The oldest macOS that any of its architectures runs on. None if it is not for macOS.
        has_debug_symbols: Whether it has debug data that `strip` would remove.
        damage: Why the headers could not be read, in which case only `path` and `format` are known. Otherwise None.
    """

    path: str
    format: Format
    architectures: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    min_glibc: tuple[int, ...] | None = None
    min_macos: tuple[int, ...] | None = None
    has_debug_symbols: bool = False
    damage: str | None = None


@dataclass(frozen=True)
class NativeFile(Binary):
    """A `Binary` with the internal details that the rules need.

    `images` has the parsed headers for each architecture in the file. It is empty if the file is damaged.
    """

    images: tuple[Image, ...] = field(default=(), repr=False, compare=False)

    @cached_property
    def has_init(self) -> bool | None:
        """Whether it exports the function that Python calls to import a file of this name. None if not known."""
        module = module_of(self.path)
        known_exports = []
        for image in self.images:
            if image.symbols and image.symbols.exports:
                known_exports.append(image.symbols.exports)
        if not (module and known_exports):
            return None
        return any(has_init(module, exports) for exports in known_exports)

    @cached_property
    def is_extension(self) -> bool:
        """Whether it is an extension module. A bare NAME.so is one only if it exports the init function for NAME."""
        return is_extension(self.path, has_init=bool(self.has_init))

    def public(self) -> Binary:
        """Return a plain `Binary` for the public API, without the internal details in `images`."""
        values = {attribute.name: getattr(self, attribute.name) for attribute in fields(Binary)}
        return Binary(**values)


def describe(path: str, stream: MemberStream) -> NativeFile | None:
    """Read a member for which `has_magic` is true. Return None if it is not native code, such as a Java class."""
    kind = format_of(stream.read_at(0, 4))
    try:
        images = _READERS[kind](MemberBytes(path, stream))
    except Damaged as error:
        return NativeFile(path, kind, damage=str(error))
    if not images:
        return None
    architectures = set()
    needed: list[str] = []
    macos_floors = []
    for image in images:
        if image.architecture:
            architectures.add(image.architecture)
        needed += image.needed
        if image.floor and image.system == "macos":
            macos_floors.append(image.floor)
    return NativeFile(
        path,
        kind,
        architectures=tuple(sorted(architectures)),
        needed=tuple(dict.fromkeys(needed)),
        min_glibc=images[0].floor if kind == "elf" else None,
        min_macos=min(macos_floors, default=None),
        has_debug_symbols=any(image.debug for image in images),
        images=tuple(images),
    )
