"""Parsing a wheel's file name and tags, and grouping platform tags into families such as 'linux' and 'macos'."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from packaging.tags import Tag, mac_platforms
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from .._errors import hide_expected

__tracebackhide__ = hide_expected

_PYODIDE = ("pyodide", "pyemscripten", "emscripten")
_PREFIXES = {
    "linux": ("linux_", "manylinux", "musllinux_"),
    "macos": ("macosx_",),
    "windows": ("win32", "win_"),
    "ios": ("ios_",),
    "android": ("android_",),
    "pyodide": tuple(f"{system}_" for system in _PYODIDE),
}
FAMILIES = (*_PREFIXES, "pure")
# How messages name each family.
FAMILY_NAMES = {
    "linux": "Linux",
    "macos": "macOS",
    "windows": "Windows",
    "ios": "iOS",
    "android": "Android",
    "pyodide": "Pyodide",
    "pure": "any platform (py3-none-any)",
}
_LEGACY_MANYLINUX = {"manylinux1": (2, 5), "manylinux2010": (2, 12), "manylinux2014": (2, 17)}
# For each Mac processor, this is an upper bound on the version of macOS that runs on it.
_NEWEST_MACOS = {"x86_64": (99, 0), "arm64": (99, 0), "i386": (10, 14), "ppc64": (10, 5), "ppc": (10, 6)}
# For each system and processor, this is the oldest system version on which a Python that is still available runs. A
# wheel's tag may name an older version.
OLDEST_IN_USE = {("macosx", "x86_64"): (10, 9), ("macosx", "arm64"): (11, 0), ("iphonesimulator", "arm64"): (14, 0)}


class WheelName(NamedTuple):
    """The parts of a file name. `name` is normalised."""

    name: str
    version: Version
    tags: frozenset[Tag]


class Platform(NamedTuple):
    """The parts of a platform tag: manylinux_2_28_x86_64 is ('manylinux', (2, 28), 'x86_64').

    `floor` is the oldest version of the system or C library that the tag allows. It is empty for a tag such as win32.
    """

    system: str
    floor: tuple[int, ...]
    architecture: str

    @property
    def canonical_system(self) -> str:
        """The system, with one name for Pyodide's three spellings."""
        return "pyodide" if self.system in _PYODIDE else self.system

    @property
    def processors(self) -> tuple[str, ...]:
        """The architecture, or each of those in a fat macOS tag such as universal2."""
        if self.system != "macosx":
            return (self.architecture,)
        included = tuple(name for name in _NEWEST_MACOS if self.architecture in _mac_architectures(name))
        return included or (self.architecture,)

    def installs(self, offered: Platform) -> bool:
        """Return whether this platform accepts a wheel tagged `offered`.

        If this platform has no floor, it stands for any version of its system.
        """
        if self.canonical_system != offered.canonical_system:
            return False
        if not set(self.processors) <= set(offered.processors):
            return False
        # Installers accept only the macOS tags that `packaging` generates. Those include neither macosx_13_3_arm64
        # (from macOS 11 on, the minor version is always 0) nor macosx_10_9_arm64 (arm64 starts at macOS 11).
        if self.system == "macosx" and not any(offered in _mac_platforms(name) for name in self.processors):
            return False
        if not self.floor:
            return True
        if self.system in _PYODIDE:  # each year's Pyodide has an ABI of its own
            return offered.floor == self.floor
        return offered.floor <= self.floor


def parse_filename(filename: str) -> WheelName:
    """Split a wheel's file name, or raise ValueError with the reason why it is invalid."""
    # Examples: "demo-1.0-py3-none-any (1).whl", "demo-1.0-py3-none-any - Copy.whl"
    if copy_mark := re.search(r"( ?\(\d+\)| (- )?[Cc]opy( \d+)?)\.whl$", filename):
        raise ValueError(f"it ends in {copy_mark[1]!r}, which a browser or file manager adds to a copy")
    try:
        name, version, _, tags = parse_wheel_filename(filename)
    except (InvalidWheelFilename, ValueError) as error:
        parts = filename.split("-")
        if len(parts) == 6 and re.match(r"(py|cp|pp)\d", parts[2]):
            raise ValueError(f"installers do not read the variant label {parts[5].removesuffix('.whl')!r}") from None
        reason = re.match(r"Invalid wheel filename \((.*?)\):", str(error))
        raise ValueError(reason[1] if reason else str(error)) from None
    if invalid_character := re.search(r"[^\w.-]", tag_text(filename), re.ASCII):
        raise ValueError(f"its tags contain {invalid_character[0]!r}")
    return WheelName(name, version, tags)


def tag_text(filename: str) -> str:
    """Return the tags as the file name spells them: 'py2.py3-none-any'."""
    return "-".join(filename.removesuffix(".whl").split("-")[-3:])


def family(platform_tag: str) -> str | None:
    """Return the family of a platform tag, such as 'linux', or None for a system outside `FAMILIES`."""
    if platform_tag == "any":
        return "pure"
    for name, prefixes in _PREFIXES.items():
        if platform_tag.startswith(prefixes):
            return name
    return None


def families(tags: Iterable[Tag]) -> frozenset[str]:
    names = {family(tag.platform) for tag in tags}
    return frozenset(name for name in names if name)


def parse_platform(platform_tag: str) -> Platform:
    if platform_tag == "win32":
        return Platform("win", (), "x86")
    system, _, rest = platform_tag.partition("_")
    if system in _LEGACY_MANYLINUX:
        return Platform("manylinux", _LEGACY_MANYLINUX[system], rest)
    parts = rest.split("_")
    floor = []
    while len(parts) > 1 and re.fullmatch(r"[0-9]{1,9}", parts[0]):
        floor.append(int(parts.pop(0)))
    return Platform(system, tuple(floor), "_".join(parts))


@cache
def _mac_platforms(processor: str) -> frozenset[Platform]:
    """Return every platform tag that some Mac with this processor accepts."""
    newest_macos = _NEWEST_MACOS.get(processor, (99, 0))
    return frozenset(parse_platform(tag) for tag in mac_platforms(newest_macos, processor))


@cache
def _mac_architectures(processor: str) -> frozenset[str]:
    """Return the architectures in tags that run on this processor: 'arm64' gives arm64 and universal2."""
    return frozenset(platform.architecture for platform in _mac_platforms(processor))
