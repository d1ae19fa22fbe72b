"""The machines that a wheel's platform tags promise, and whether a binary runs on them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from packaging.tags import Tag

from ..._wheel.binaries import NativeFile
from ..._wheel.binaries.image import Image
from ..._wheel.tags import parse_platform

# A tag's prefix to the format that its loader takes, and to the `Image.system` values that it accepts.
_SYSTEMS = {
    "manylinux": ("elf", ("glibc",)),
    "musllinux": ("elf", ("musl",)),
    "linux": ("elf", ("glibc", "musl")),
    "android": ("elf", ("android",)),
    "macosx": ("mach-o", ("macos",)),
    "iphoneos": ("mach-o", ("iphoneos",)),
    "iphonesimulator": ("mach-o", ("iphonesimulator",)),
    "win": ("pe", ()),
    "pyodide": ("wasm", ()),
}
_SAME_PROCESSOR = {
    **dict.fromkeys(("i386", "i586", "i686"), "x86"),
    **dict.fromkeys(("aarch64", "arm64_v8a"), "arm64"),
    **dict.fromkeys(("armv6l", "armv7l", "armv8l", "armeabi_v7a", "arm32"), "arm"),
    "amd64": "x86_64",
}
_PROCESSORS = {*_SAME_PROCESSOR.values(), "ppc", "ppc64", "ppc64le", "s390x", "riscv64", "loongarch64", "wasm32"}
# The older fat tags also promise these, which no supported Mac has. Their absence is not held against a wheel.
_RETIRED_MACS = ("i386", "ppc", "ppc64")
_SYSTEM_NAMES = {
    "elf": "Linux",
    "mach-o": "macOS",
    "pe": "Windows",
    "wasm": "WebAssembly",
    "glibc": "Linux (glibc)",
    "musl": "Linux (musl)",
    "android": "Android",
    "macos": "macOS",
    "iphoneos": "iOS",
    "iphonesimulator": "the iOS simulator",
}


class NativeTarget(NamedTuple):
    """One system on one processor. A universal2 tag has two. `architecture` is empty for one that we cannot tell."""

    platform: str
    system: str
    architecture: str
    floor: tuple[int, ...]

    @property
    def format(self) -> str:
        return _SYSTEMS[self.system][0]

    def image_of(self, binary: NativeFile) -> Image | None:
        """Return the binary's code for this target, or None if it has none."""
        format, systems = _SYSTEMS[self.system]
        if binary.format == format:
            for image in binary.images:
                same = not self.architecture or processor(image.architecture) == processor(self.architecture)
                if same and image.kind != "data" and image.system in ("", *systems):
                    return image
        return None


def processor(architecture: str) -> str:
    """One name for each processor, however its system spells it."""
    return _SAME_PROCESSOR.get(architecture, architecture)


def targets_of(tags: Iterable[Tag]) -> list[NativeTarget]:
    """Return one target for each system and processor of the tags, with the oldest floor. Skip unknown systems."""
    found = []
    for text in {tag.platform for tag in tags}:
        platform = parse_platform(text)
        system, architectures = platform.canonical_system, list(platform.processors)
        if system == "ios":
            architecture, _, system = platform.architecture.rpartition("_")
            architectures = [architecture]
        elif len(architectures) > 1:
            architectures = [each for each in architectures if each not in _RETIRED_MACS] or [""]
        if system in _SYSTEMS:
            for each in architectures:
                found.append(NativeTarget(text, system, each if processor(each) in _PROCESSORS else "", platform.floor))
    oldest: dict[tuple[str, str], NativeTarget] = {}
    for target in sorted(found, key=lambda target: (target.floor, target.platform)):
        oldest.setdefault((target.system, target.architecture), target)
    return list(oldest.values())


def built_for(binary: NativeFile) -> str:
    """Describe the platform that a binary is for, as in 'macOS on x86_64'."""
    system = binary.images[0].system if binary.images else ""
    name = _SYSTEM_NAMES.get(system or binary.format, system)
    if binary.architectures:
        name += f" on {' and '.join(binary.architectures)}"
    return f"{name} (not as a library)" if binary.images and binary.images[0].kind == "data" else name
