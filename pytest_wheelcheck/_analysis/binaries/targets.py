"""The machines and Pythons that a wheel's tags promise, and whether a binary runs on them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from packaging.tags import Tag

from ..._wheel.pythons import VERSIONS, allows, python_tag
from ..._wheel.tags import parse_platform
from ..._wheel.wheelfile import WheelFile

if TYPE_CHECKING:
    from ..._wheel.binaries import NativeFile
    from ..._wheel.binaries.image import Image

# This maps the system in a platform tag to the binary format that it loads, and to the values of `Image.system` that
# can run on it.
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
# Old tags such as `intel` and `universal` also promise these processors. No supported Mac has them, so a wheel may
# leave them out.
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
    """One operating system on one processor, such as macOS on arm64. A universal2 tag stands for two targets.

    `architecture` is empty if the tag's processor is unknown. `floor` is the oldest version of the system or its C
    library that the tag supports.
    """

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
        if binary.format != format:
            return None
        for image in binary.images:
            fits_processor = not self.architecture or processor(image.architecture) == processor(self.architecture)
            if fits_processor and image.kind != "data" and image.system in ("", *systems):
                return image
        return None


def processor(architecture: str) -> str:
    """Return one name for a processor, however a system spells it: 'x86_64' for 'amd64'."""
    return _SAME_PROCESSOR.get(architecture, architecture)


def targets_of(tags: Iterable[Tag]) -> list[NativeTarget]:
    """Return one target for each system and processor of the tags, with its oldest version. Skip unknown systems."""
    platform_tags = {tag.platform for tag in tags}
    targets: list[NativeTarget] = []
    for platform_tag in platform_tags:
        targets += _targets_of_platform(platform_tag)
    oldest: dict[tuple[str, str], NativeTarget] = {}
    for target in sorted(targets, key=lambda target: (target.floor, target.platform)):
        oldest.setdefault((target.system, target.architecture), target)
    return list(oldest.values())


def _targets_of_platform(platform_tag: str) -> Iterator[NativeTarget]:
    """Yield a target for each processor of a platform tag, or nothing if the tag's system is unknown."""
    platform = parse_platform(platform_tag)
    system, architectures = platform.canonical_system, list(platform.processors)
    # An iOS tag ends with the device or simulator that it is for, as in ios_13_0_arm64_iphonesimulator.
    if system == "ios":
        architecture, _, system = platform.architecture.rpartition("_")
        architectures = [architecture]
    elif len(architectures) > 1:
        supported = [name for name in architectures if name not in _RETIRED_MACS]
        architectures = supported or [""]
    if system not in _SYSTEMS:
        return
    for architecture in architectures:
        is_known = processor(architecture) in _PROCESSORS
        yield NativeTarget(platform_tag, system, architecture if is_known else "", platform.floor)


def oldest_promised(wheel: WheelFile) -> tuple[int, ...] | None:
    """Return the oldest Python that can install the wheel through an abi3 tag, or None if it has no such tag."""
    tagged: set[tuple[int, ...]] = set()
    for tag in wheel.tags:
        python = python_tag(tag)
        if python.is_stable_abi:
            tagged.update(python.versions)
    for version in VERSIONS:
        if version in tagged and version >= (3, 2) and allows(wheel.metadata.requires_python, version):
            return version
    return None


def built_for(binary: NativeFile) -> str:
    """Describe the platform that a binary is for, as in 'macOS on x86_64'."""
    system = binary.images[0].system if binary.images else ""
    name = _SYSTEM_NAMES.get(system or binary.format, system)
    if binary.architectures:
        name += f" on {' and '.join(binary.architectures)}"
    if binary.images and binary.images[0].kind == "data":
        name += " (not as a library)"
    return name
