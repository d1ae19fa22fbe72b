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
    """Return None if the file name is not that of a wheel."""
    try:
        parsed = parse_filename(filename)
    except ValueError:
        return None
    pythons = frozenset((tag.interpreter, tag.abi) for tag in parsed.tags)
    return WheelIdentity(parsed.name, parsed.version, pythons, frozenset(map(_machine, parsed.tags)))


def same_build(build: LoggedBuild, filename: str) -> bool:
    """Whether the build made this wheel, under this name or another platform tag of the same machine."""
    if filename in build.wheels:
        return True
    wanted = identity(filename)
    names = [name for name in build.wheels if wanted and identity(name) == wanted]
    if not names:
        return False
    # Both kinds of Linux build name their wheel linux_x86_64 until it is repaired, so look for other signs.
    signs = map(_libc, [build.name or "", *names, *(build.added or ())])
    built_for = next((libc for libc in signs if libc), None)
    tagged_for = _libc(filename)
    return not built_for or not tagged_for or built_for == tagged_for


def _machine(tag: Tag) -> Platform:
    """The platform without what a repair tool decides: the kind of Linux, and the oldest version of the system."""
    platform = parse_platform(tag.platform)
    if platform.system in ("manylinux", "musllinux"):
        return Platform("linux", (), platform.architecture)
    if platform.system in ("macosx", "ios", "android"):
        return Platform(platform.system, (), platform.architecture)
    return platform


def _libc(name: str) -> str | None:
    """The C library that the name of a wheel, of an extension or of one of cibuildwheel's builds shows."""
    if "musllinux" in name or name.endswith("-linux-musl.so"):
        return "musl"
    if "manylinux" in name or re.search(_GLIBC_EXTENSION, name):
        return "glibc"
    return None
