"""Finding the binaries that are meant to run on the machines of the tags, and cannot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._wheel.binaries import NativeFile
from ..._wheel.binaries.image import Image
from ..._wheel.layout import split_extension
from ..._wheel.tags import OLDEST_IN_USE
from .roles import is_program_code, names_its_processor, names_system, variant_key
from .targets import NativeTarget, processor


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def native_in_pure(binaries: Sequence[NativeFile]) -> list[NativeFile]:
    """Return the native code in a wheel tagged `any`, unless the wheel has builds of it for several platforms."""
    code = list(filter(is_program_code, binaries))
    if len({binary.format for binary in code if not binary.is_extension}) > 2:
        return []  # A package with libraries for Linux, macOS and Windows chooses among them.
    platforms: dict[str, set[tuple[str, tuple[str, ...]]]] = {}
    for binary in code:
        platforms.setdefault(variant_key(binary.path), set()).add((binary.format, binary.architectures))
    # A wheel with builds for several platforms needs other libraries for each, so a library need have no counterpart.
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


def foreign_binaries(binaries: Sequence[NativeFile], target: NativeTarget) -> Iterator[NativeFile]:
    """Yield the binaries that are meant to run on this target, but were built for another."""
    code = [binary for binary in binaries if is_program_code(binary) and not binary.damage]
    running = running_on(code, target)
    if len(running) == len(code):
        return
    provided = {_role(binary) for binary, _ in running}
    linked: set[str] = set()
    linked_on_any_processor: set[str] = set()
    for binary, image in running:
        linked.update(base_name(name).lower() for name in image.needed)
        linked_on_any_processor.update(base_name(name).lower() for name in binary.needed)
    linked -= {base_name(binary.path).lower() for binary, _ in running}
    # Each half of a universal2 wheel may bring libraries that the other half does not need.
    for_other_half = linked_on_any_processor - linked
    for binary in code:
        if target.image_of(binary):
            continue
        name = base_name(binary.path).lower()
        if name in linked:
            yield binary
        elif _role(binary) in provided or name in for_other_half or _is_emulated(binary, target, running):
            continue
        elif not running or binary.is_extension or not _is_for_another_machine(binary, target):
            yield binary


def _role(binary: NativeFile) -> tuple[str, str]:
    """Return a key that is equal for one binary's builds for several platforms. A module and a program differ in it."""
    return variant_key(binary.path), "module" if binary.is_extension else binary.images[0].kind


def _is_emulated(binary: NativeFile, target: NativeTarget, running: Sequence[object]) -> bool:
    """Whether Windows runs a program for another processor. On ARM that is accepted only beside native code."""
    if not (binary.format == target.format == "pe" and binary.images[0].kind == "executable"):
        return False
    if target.architecture == "arm64":
        return bool(running)
    return target.architecture == "amd64" and binary.architectures == ("x86",)


def _is_for_another_machine(binary: NativeFile, target: NativeTarget) -> bool:
    """Whether a foreign binary is shipped on purpose, to be copied, flashed or injected into another machine."""
    image = binary.images[0]
    if binary.format != target.format or names_its_processor(binary):
        return True
    if processor(image.architecture) == processor(target.architecture):  # Then its C library or system differs.
        return names_system(binary)
    is_firmware = binary.format == "elf" and processor(image.architecture) == "arm" and not image.needed
    return is_firmware or (image.system == "android" and target.system != "android")


def above_floor(binaries: Sequence[NativeFile], target: NativeTarget) -> Iterator[tuple[NativeFile, tuple[int, ...]]]:
    """Yield each binary that needs a newer glibc, macOS or iOS than the target's, with the version that it needs."""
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
    """Return each binary that the package may run on the target, with its image for that target."""
    running = []
    for binary in binaries:
        image = target.image_of(binary)
        if image and is_program_code(binary):
            running.append((binary, image))
    return running
