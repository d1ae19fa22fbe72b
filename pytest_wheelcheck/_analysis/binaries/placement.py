"""Finds the binaries that are meant to run on the machines that the tags promise, and cannot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..._wheel.layout import split_extension
from ..._wheel.tags import OLDEST_IN_USE
from .roles import is_program_code, names_its_processor, names_system, variant_key
from .targets import NativeTarget, processor

if TYPE_CHECKING:
    from ..._wheel.binaries import NativeFile
    from ..._wheel.binaries.image import Image


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def native_in_pure(binaries: Sequence[NativeFile]) -> list[NativeFile]:
    """Return the native code in a wheel tagged `any`, unless the wheel has builds of it for several platforms."""
    code = [binary for binary in binaries if is_program_code(binary)]
    library_formats = {binary.format for binary in code if not binary.is_extension}
    if len(library_formats) > 2:
        return []  # A package with libraries for Linux, macOS and Windows chooses among them.
    # Builds of one binary, such as linux/liba.so and windows/a.dll, share a key. Each value has the format and the
    # processors of every such build.
    builds: dict[str, set[tuple[str, tuple[str, ...]]]] = {}
    for binary in code:
        builds.setdefault(variant_key(binary.path), set()).add((binary.format, binary.architectures))
    all_formats = {binary.format for binary in code}
    has_several_builds = any(len(platforms) > 1 for platforms in builds.values())
    if len(all_formats) <= 1 and not has_several_builds:
        return code

    # The wheel has code for several platforms. Each may need different libraries, so a library with a single build is
    # no fault. Two cases are still reported. One is an extension module that has an ABI suffix and only one build. The
    # other is a pair such as bin/tool and bin/tool.exe, where Linux and macOS both get bin/tool although it runs on
    # only one of them.
    for_any_unix = {variant_key(binary.path) for binary in code if _is_unnamed_unix_program(binary)}
    not_portable = []
    for binary in code:
        key = variant_key(binary.path)
        formats = {binary_format for binary_format, _ in builds[key]}
        is_only_build_of_module = has_abi_suffix(binary) and len(builds[key]) == 1
        is_shared_by_all_unixes = key in for_any_unix and "pe" in formats
        if is_only_build_of_module or is_shared_by_all_unixes:
            not_portable.append(binary)
    return not_portable


def _is_unnamed_unix_program(binary: NativeFile) -> bool:
    is_program = bool(binary.images) and binary.images[0].kind == "executable"
    return is_program and binary.format in ("elf", "mach-o") and not names_system(binary)


def has_abi_suffix(binary: NativeFile) -> bool:
    name = split_extension(binary.path)
    return bool(name and name.abi)


def foreign_binaries(binaries: Sequence[NativeFile], target: NativeTarget) -> Iterator[NativeFile]:
    """Yield the binaries that are meant to run on this target, but were built for another."""
    code = [binary for binary in binaries if _is_intact_program_code(binary)]
    running = running_on(code, target)
    if len(running) == len(code):
        return
    provided_roles = {_role(binary) for binary, _ in running}
    linked: set[str] = set()
    linked_on_any_processor: set[str] = set()
    for binary, image in running:
        linked |= _lower_file_names(image.needed)
        linked_on_any_processor |= _lower_file_names(binary.needed)
    linked -= _lower_file_names(binary.path for binary, _ in running)
    # A universal2 wheel may ship a library for arm64 alone, which only its arm64 code links. That library is no fault
    # when x86_64 is checked, and the same holds the other way round.
    for_other_processor = linked_on_any_processor - linked
    for binary in code:
        if target.image_of(binary):
            continue
        name = base_name(binary.path).lower()
        if name in linked:
            yield binary
        elif _role(binary) in provided_roles or name in for_other_processor or _is_emulated(binary, target, running):
            continue
        elif not running or binary.is_extension or not _is_for_another_machine(binary, target):
            yield binary


def _is_intact_program_code(binary: NativeFile) -> bool:
    return is_program_code(binary) and not binary.damage


def _lower_file_names(paths: Iterable[str]) -> set[str]:
    return {base_name(path).lower() for path in paths}


def _role(binary: NativeFile) -> tuple[str, str]:
    """Return a key that all builds of one binary share. A module and a program of the same name get different keys."""
    kind = "module" if binary.is_extension else binary.images[0].kind
    return variant_key(binary.path), kind


def _is_emulated(binary: NativeFile, target: NativeTarget, running: Sequence[object]) -> bool:
    """Return whether a binary is a program for another processor that Windows can run by emulation.

    64-bit x86 Windows runs 32-bit programs. On ARM, an emulated program is accepted only if `running`, the wheel's
    native ARM binaries, is not empty.
    """
    if not (binary.format == target.format == "pe" and binary.images[0].kind == "executable"):
        return False
    if target.architecture == "arm64":
        return bool(running)
    return target.architecture == "amd64" and binary.architectures == ("x86",)


def _is_for_another_machine(binary: NativeFile, target: NativeTarget) -> bool:
    """Return whether a binary that cannot run on the target seems to be shipped on purpose.

    Examples are firmware to flash onto a device, and a helper to copy to another machine or inject into another
    process.
    """
    image = binary.images[0]
    if binary.format != target.format or names_its_processor(binary):
        return True
    # The processor is right, so the binary must be for another C library or operating system.
    if processor(image.architecture) == processor(target.architecture):
        return names_system(binary)
    is_firmware = binary.format == "elf" and processor(image.architecture) == "arm" and not image.needed
    return is_firmware or (image.system == "android" and target.system != "android")


def above_floor(binaries: Sequence[NativeFile], target: NativeTarget) -> Iterator[tuple[NativeFile, tuple[int, ...]]]:
    """Yield each binary that needs a newer glibc, macOS or iOS than the target's, with the version that it needs."""
    if target.system != "manylinux" and target.format != "mach-o":
        return
    floor = max(target.floor, OLDEST_IN_USE.get((target.system, target.architecture), ()))
    if target.system == "macosx" and floor >= (10, 16):
        # macOS 10.16 is another name for 11. From 11 on, a tag has only the major version, so any minor one passes.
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
