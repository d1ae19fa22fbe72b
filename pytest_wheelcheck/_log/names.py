"""Matching a wheel with the build that made it, although a repair tool such as auditwheel may have renamed it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from packaging.tags import Tag
from packaging.version import Version

from .._wheel.tags import Platform, parse_filename, parse_platform
from .facts import LoggedBuild

# An extension's suffix "-linux-gnu.so" proves glibc only from Python 3.11 on. Earlier versions use it on musl too.
_GLIBC_EXTENSION = r"\.cpython-3(?:1[1-9]|[2-9]\d)t?-\w{1,20}-linux-gnu\.so$"


class WheelIdentity(NamedTuple):
    """The parts of a wheel's file name that a repair tool, such as auditwheel, does not change."""

    project: str
    version: Version
    pythons: frozenset[tuple[str, str]]  # interpreter and ABI
    machines: frozenset[Platform]


@lru_cache(maxsize=4096)
def identity(filename: str) -> WheelIdentity | None:
    """Return the parts of a wheel's file name that a repair leaves unchanged, or None for an invalid name."""
    try:
        parsed = parse_filename(filename)
    except ValueError:
        return None
    pythons = frozenset((tag.interpreter, tag.abi) for tag in parsed.tags)
    machines = frozenset(_machine(tag) for tag in parsed.tags)
    return WheelIdentity(parsed.name, parsed.version, pythons, machines)


def same_build(build: LoggedBuild, filename: str) -> bool:
    """Return whether the build made this wheel, perhaps under the name that it had before a repair.

    For example, a build that made a wheel for linux_x86_64 matches the same wheel for manylinux_2_28_x86_64.
    """
    if filename in build.wheels:
        return True
    wanted = identity(filename)
    if wanted is None:
        return False
    similar_wheels = [name for name in build.wheels if identity(name) == wanted]
    if not similar_wheels:
        return False
    # Builds for glibc and for musl both name their wheel linux_x86_64 until it is repaired, so look for other signs.
    built_for = _first_libc([build.name or "", *similar_wheels, *(build.added or ())])
    tagged_for = _libc(filename)
    return not built_for or not tagged_for or built_for == tagged_for


def _first_libc(names: list[str]) -> str | None:
    """Return the C library of the first name that shows one."""
    for name in names:
        if libc := _libc(name):
            return libc
    return None


def _machine(tag: Tag) -> Platform:
    """Return a tag's platform without the parts that a repair tool may change.

    manylinux_2_28_x86_64 and musllinux_1_2_x86_64 both give linux_x86_64, and macosx_11_0_arm64 loses its version.
    """
    platform = parse_platform(tag.platform)
    if platform.system in ("manylinux", "musllinux"):
        return Platform("linux", (), platform.architecture)
    if platform.system in ("macosx", "ios", "android"):
        return Platform(platform.system, (), platform.architecture)
    return platform


def _libc(name: str) -> str | None:
    """Return the C library that the name of a wheel, an extension or a cibuildwheel build shows, or None."""
    if "musllinux" in name or name.endswith("-linux-musl.so"):
        return "musl"
    if "manylinux" in name or re.search(_GLIBC_EXTENSION, name):
        return "glibc"
    return None
