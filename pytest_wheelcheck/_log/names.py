"""Whether a wheel's file name is one that a build gave, or what a repair tool made of it."""

from __future__ import annotations

import re
from functools import lru_cache

from .facts import Build


def canonical(project: str) -> str:
    return re.sub(r"[-_.]+", "-", project).lower()


def same_build(build: Build, filename: str) -> bool:
    """Whether the build made this wheel, under this name or another platform tag of the same machine."""
    if filename in build.wheels:
        return True
    wanted = _identity(filename)
    names = [name for name in build.wheels if wanted and _identity(name) == wanted]
    libc = _libc(filename)
    # Both kinds of Linux build name their wheel linux_x86_64 until it is repaired.
    hints = map(_libc, [build.name or "", *names, *(build.added or ())])
    return bool(names) and (not libc or next(filter(None, hints), libc) == libc)


@lru_cache(maxsize=4096)
def _identity(filename: str) -> tuple[object, ...] | None:
    parts = filename.removesuffix(".whl").lower().split("-")
    if len(parts) not in (5, 6):
        return None
    machines = {
        re.sub(r"^(?:(?:many|musl)(?=linux))?(linux|macosx|ios|android)(?:\d+|_\d+_\d+|_\d+)?_", r"\1_", tag)
        for tag in parts[-1].split(".")
    }
    return canonical(parts[0]), parts[1], frozenset(parts[-3].split(".")), parts[-2], frozenset(machines)


def _libc(name: str) -> str | None:
    """The C library that a wheel's name or a build identifier shows. Extensions say -gnu on both before Python 3.11."""
    if "musllinux" in name or name.endswith("-linux-musl.so"):
        return "musl"
    if "manylinux" in name or re.search(r"\.cpython-3(?:1[1-9]|[2-9]\d)t?-\w+-linux-gnu\.so$", name[-60:]):
        return "glibc"
    return None
