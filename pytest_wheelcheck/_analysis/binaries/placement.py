"""Binaries that are not for the machines that the tags promise, less those that are foreign on purpose."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._wheel.binaries import NativeFile
from ..._wheel.binaries.image import Image
from ..._wheel.layout import split_extension
from ..._wheel.tags import OLDEST_IN_USE
from .roles import is_labelled, is_program_code, names_system, variant_key
from .targets import NativeTarget, processor


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def native_in_pure(binaries: Sequence[NativeFile]) -> list[NativeFile]:
    """The native code of a wheel for every platform, unless it comes in builds for several."""
    code = list(filter(is_program_code, binaries))
    if len({binary.format for binary in code if not binary.is_extension}) > 2:
        return []  # a package that serves Linux, macOS and Windows chooses what to load
    platforms: dict[str, set[tuple[str, tuple[str, ...]]]] = {}
    for binary in code:
        platforms.setdefault(variant_key(binary.path), set()).add((binary.format, binary.architectures))
    # The libraries that come with a bundle differ from system to system, so they have no counterparts by name.
    is_bundle = len({binary.format for binary in code}) > 1 or any(len(each) > 1 for each in platforms.values())
    if not is_bundle:
        return code
    # A program such as bin/tool, whose path names no system, is what every system but Windows is given.
    for_any_unix = {variant_key(binary.path) for binary in code if _is_unnamed_unix_program(binary)}
    found = []
    for binary in code:
        key = variant_key(binary.path)
        formats = {binary_format for binary_format, _ in platforms[key]}
        is_only_build = has_abi_suffix(binary) and len(platforms[key]) == 1
        if is_only_build or (key in for_any_unix and "pe" in formats):
            found.append(binary)
    return found


def _is_unnamed_unix_program(binary: NativeFile) -> bool:
    is_program = bool(binary.images) and binary.images[0].kind == "executable"
    return is_program and binary.format in ("elf", "mach-o") and not names_system(binary)


def has_abi_suffix(binary: NativeFile) -> bool:
    name = split_extension(binary.path)
    return bool(name and name.abi)


def foreign(binaries: Sequence[NativeFile], target: NativeTarget) -> Iterator[NativeFile]:
    """The binaries that are meant to run on this target, and cannot."""
    code = [binary for binary in binaries if is_program_code(binary) and not binary.damage]
    running = [(binary, image) for binary in code if (image := target.image_of(binary))]
    if len(running) == len(code):
        return
    provided = {_role(binary) for binary, _ in running}
    linked = {base_name(name).lower() for _, image in running for name in image.needed}
    linked -= {base_name(binary.path).lower() for binary, _ in running}
    # Each half of a universal2 wheel may bring libraries that the other half does without.
    for_other_half = {base_name(name).lower() for binary, _ in running for name in binary.needed} - linked
    for binary in code:
        if target.image_of(binary):
            continue
        name = base_name(binary.path).lower()
        if name in linked:
            yield binary
        elif _role(binary) in provided or name in for_other_half or _is_emulated(binary, target, running):
            continue
        elif not running or binary.is_extension or not _is_helper(binary, target):
            yield binary


def _role(binary: NativeFile) -> tuple[str, str]:
    """Equal for the builds of one thing, but not for a module, a library and a program that share a name."""
    return variant_key(binary.path), "module" if binary.is_extension else binary.images[0].kind


def _is_emulated(binary: NativeFile, target: NativeTarget, running: Sequence[object]) -> bool:
    """64-bit Windows runs x86 programs. On ARM it emulates, which will do for a helper but not for the whole wheel."""
    if not (binary.format == target.format == "pe" and binary.images[0].kind == "executable"):
        return False
    if target.architecture == "arm64":
        return bool(running)
    return target.architecture == "amd64" and binary.architectures == ("x86",)


def _is_helper(binary: NativeFile, target: NativeTarget) -> bool:
    """Beside code that does run: whether this is for another machine, to be copied, flashed or injected there."""
    image = binary.images[0]
    if binary.format != target.format or is_labelled(binary):
        return True
    if processor(image.architecture) == processor(target.architecture):  # so it is for another C library or system
        return names_system(binary)
    is_firmware = binary.format == "elf" and processor(image.architecture) == "arm" and not image.needed
    return is_firmware or (image.system == "android" and target.system != "android")


def above_floor(binaries: Sequence[NativeFile], target: NativeTarget) -> Iterator[tuple[NativeFile, tuple[int, ...]]]:
    """The binaries that need a newer glibc, macOS or iOS than this target's, each with the version that it needs."""
    if target.system != "manylinux" and target.format != "mach-o":
        return
    floor = max(target.floor, OLDEST_IN_USE.get((target.system, target.architecture), ()))
    if target.system == "macosx" and floor >= (10, 16):
        # 10.16 is 11 by another name, and from there on a tag has only the major version.
        floor = (max(floor[0], 11), 255)
    for binary, image in running_on(binaries, target):
        if image.floor and image.floor > floor:
            yield binary, image.floor


def running_on(binaries: Sequence[NativeFile], target: NativeTarget) -> list[tuple[NativeFile, Image]]:
    return [(binary, image) for binary in binaries if (image := target.image_of(binary)) and is_program_code(binary)]
