"""The versions that binaries ask of the platform's libraries, against those that a manylinux tag promises."""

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
    shipped = {base_name(binary.path) for binary, _ in running} | {image.own_name for _, image in running}
    asked = []
    for binary, image in running:
        for library, version in image.versions:
            if library in shipped or not version.startswith(_FAMILIES) or glibc_version(version):
                continue
            if library in table("platform_libraries")["manylinux"] or library.startswith("ld"):
                asked.append((binary, version))
    allowed = _allowed(target) if asked else None
    for binary, version in asked:
        if version == "GLIBC_PRIVATE" or (allowed is not None and version not in allowed):
            yield binary, version


def _allowed(target: NativeTarget) -> frozenset[str] | None:
    """Return the versions in auditwheel's policy for the tag, or in the next later one. None if there is no later."""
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
    numbered = [version for version in versions if version.rpartition("_")[2].replace(".", "").isdecimal()]
    numbered.sort(key=lambda version: [part.zfill(4) for part in version.rpartition("_")[2].split(".")])
    newest = {version.rpartition("_")[0]: version for version in numbered}
    return sorted({*newest.values(), *versions.difference(numbered)})
