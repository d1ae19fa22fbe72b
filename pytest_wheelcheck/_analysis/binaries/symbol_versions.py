"""Compares the symbol versions that binaries need from system libraries with those that a manylinux tag promises."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._wheel.binaries import NativeFile
from ..._wheel.binaries.elf import glibc_version
from .placement import base_name, running_on
from .tables import parse_version, table
from .targets import NativeTarget

_FAMILIES = ("GLIBC_", "GLIBCXX_", "CXXABI_", "GCC_", "ZLIB_", "LIBATOMIC_")


def beyond_policy(binaries: Sequence[NativeFile], target: NativeTarget) -> Iterator[tuple[NativeFile, str]]:
    """Yield a binary and a symbol version, such as GLIBCXX_3.4.30, for each version that the tag does not promise.

    Versions that name a release of glibc are left to `above_floor`.
    """
    if target.system != "manylinux":
        return
    running = running_on(binaries, target)
    shipped = set()
    for binary, image in running:
        shipped.update([base_name(binary.path), image.own_name])
    needed = []
    for binary, image in running:
        for library, version in image.versions:
            if library in shipped or not version.startswith(_FAMILIES) or glibc_version(version):
                continue
            if library in table("platform_libraries")["manylinux"] or library.startswith("ld"):
                needed.append((binary, version))
    allowed = _allowed(target) if needed else None
    for binary, version in needed:
        if version == "GLIBC_PRIVATE" or (allowed is not None and version not in allowed):
            yield binary, version


def _allowed(target: NativeTarget) -> frozenset[str] | None:
    """Return the symbol versions that auditwheel allows for the target's glibc, or for the next later one it knows.

    Return None if the target is newer than every policy.
    """
    allowed: frozenset[str] = frozenset()
    for key, names in table("manylinux_versions").items():
        architecture, glibc = key.split()
        if architecture == target.architecture:
            allowed |= names
            if parse_version(glibc) >= target.floor:
                return allowed
    return None


def newest_of_each(versions: set[str]) -> list[str]:
    """Keep the newest version of each family: GLIBCXX_3.4.30 stands for GLIBCXX_3.4.29 too."""
    unnumbered = set()
    numbers_by_family: dict[str, list[str]] = {}
    for version in versions:
        family, separator, number = version.rpartition("_")
        if number.replace(".", "").isdecimal():
            numbers_by_family.setdefault(family + separator, []).append(number)
        else:
            unnumbered.add(version)
    newest = [family + max(numbers, key=_sort_key) for family, numbers in numbers_by_family.items()]
    return sorted([*newest, *unnumbered])


def _sort_key(number: str) -> list[str]:
    """Pad the parts of a number such as '3.4.9' with zeros, so that it sorts before '3.4.30'."""
    return [part.zfill(4) for part in number.split(".")]
