"""Whether a wheel's file name is one that a build gave, or what a repair tool made of it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from packaging.tags import Tag
from packaging.version import Version

from .._wheel.tags import Platform, parse_filename, parse_platform
from .facts import LoggedBuild

# Before Python 3.11, extensions say -gnu whatever the C library.
_GLIBC_EXTENSION = r"\.cpython-3(?:1[1-9]|[2-9]\d)t?-\w{1,20}-linux-gnu\.so$"


class WheelIdentity(NamedTuple):
    """What a repair leaves unchanged in a wheel's file name."""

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
    """Return whether the build made this wheel, under this name or another platform tag of the same machine."""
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
    """Return a tag's platform without what a repair tool decides: the kind of Linux, and the oldest system version."""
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
