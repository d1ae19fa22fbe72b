"""Ranking wheels by their tags.

`Installable` prefers the wheel that an installer would pick for a given platform and Python. `Comparable` prefers the
wheel that is most similar to another wheel.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Protocol

from packaging.tags import Tag, platform_tags, sys_tags
from packaging.version import Version

from ..._errors import WheelcheckError, hide_expected
from ..._globs import is_glob
from ..._text import did_you_mean
from ..._wheel.pythons import PythonBuild, PythonTag, preference, python_tag
from ..._wheel.tags import FAMILIES, WheelName, family, parse_filename, parse_platform

__tracebackhide__ = hide_expected

Rank = tuple[object, ...]

# If the user asks for a family of platforms, such as "linux", wheels for several platforms may fit. The first platform
# in this list is then chosen, so that the choice does not depend on the machine that we run on.
_PLATFORMS_BY_POPULARITY = (
    "manylinux*_x86_64",
    "macosx_*_arm64",
    "macosx_*_universal2",
    "win_amd64",
    "ios_*_arm64_iphoneos",
    "android_*_arm64_v8a",
    "manylinux*",
    "*",
)


class Preference(Protocol):
    """A way to choose between wheels. `python`, if set, is a version that Requires-Python must allow."""

    python: tuple[int, ...] | None

    def rank(self, tag: Tag) -> Rank | None:
        """Return a sort key in which lower is better, or None if the tag does not fit."""


def best_rank(wanted: Preference, tags: Iterable[Tag]) -> Rank | None:
    """Return the rank of the tag that fits best, or None if no tag fits."""
    return _lowest(wanted.rank(tag) for tag in tags)


def _lowest(ranks: Iterable[Rank | None]) -> Rank | None:
    fitting = [rank for rank in ranks if rank is not None]
    return min(fitting, default=None)


class Installable:
    """Prefers the wheel that an installer would pick for a platform and a Python.

    If `platform` or `python` is None, that of the running interpreter is used.
    """

    def __init__(self, platform: object, python: object) -> None:
        self._platform = None if platform is None else _parse_platform_argument(platform)
        self._interpreter: PythonBuild | None = None
        self.python: tuple[int, ...] | None = None
        if python is not None:
            self._interpreter, self.python = _parse_python_argument(python)

    def __str__(self) -> str:
        best_tag = next(iter(sys_tags()))
        # CPython's ABI tag, such as cp313t, tells a free-threaded build from a regular one.
        running = best_tag.abi if best_tag.abi.startswith(best_tag.interpreter) else best_tag.interpreter
        platform = self._platform or next(iter(self._host_platforms))
        return f"{self._interpreter or running} on {platform}"

    def rank(self, tag: Tag) -> Rank | None:
        python_rank = preference(self._interpreter, tag)
        platform_rank = self._platform_rank(tag.platform)
        if python_rank is None or platform_rank is None:
            return None
        # Wheels for a specific platform rank before pure ones. Next comes the kind of platform, such as x86_64 before
        # aarch64 for "linux". Then comes the Python tag, and only then the platform's version.
        return tag.platform == "any", platform_rank[0], python_rank, platform_rank, tag.abi

    def _platform_rank(self, offered: str) -> Rank | None:
        """Return a sort key for a wheel's platform tag, or None if the tag does not fit. Lower is better.

        The first item ranks the kind of platform, such as manylinux on x86_64. The other items rank the versions of
        that platform, such as manylinux_2_28 before manylinux_2_17.
        """
        wanted = self._platform
        if offered == "any":
            return (0,)
        if wanted is None:
            return (0, self._host_platforms[offered]) if offered in self._host_platforms else None
        platform = parse_platform(offered)
        newest_first = [-number for number in platform.floor]
        if wanted in FAMILIES or is_glob(wanted):
            if family(offered) == wanted or fnmatchcase(offered, wanted):
                return _popularity_rank(offered), newest_first
            return None
        target = parse_platform(wanted)
        if target.installs(platform):
            return 0, newest_first, platform.architecture != target.architecture
        # A tag such as linux_x86_64 does not name its C library, but that is most likely glibc. So manylinux wheels are
        # accepted for it too, after the wheels that have the tag itself.
        if target.system == "linux" and target._replace(system="manylinux").installs(platform):
            return 1, newest_first
        return None

    @cached_property
    def _host_platforms(self) -> dict[str, int]:
        """The platform tags of this machine, each with its position. The best tag has position 0."""
        return {platform: place for place, platform in enumerate(platform_tags())}


class Comparable:
    """Prefers the wheel that is most like one with these tags: the same kind of machine, then the nearest Python."""

    python: tuple[int, ...] | None = None

    def __init__(self, tags: Collection[Tag]) -> None:
        self._tags = tags

    def __str__(self) -> str:
        return min(map(str, self._tags), default="a wheel without tags")

    def rank(self, tag: Tag) -> Rank | None:
        return _lowest(_likeness(own, tag) for own in self._tags)


def best_on_disk(filenames: Iterable[str], wheel: WheelName) -> str | None:
    """Return the project's wheel that is best to compare with: the newest earlier version, or else the newest."""
    comparable = Comparable(wheel.tags)
    by_version: dict[Version, list[tuple[Rank, str]]] = {}
    for filename in filenames:
        with suppress(ValueError):
            name, version, tags = parse_filename(filename)
            if name != wheel.name:
                continue
            rank = best_rank(comparable, tags)
            if rank is not None:
                by_version.setdefault(version, []).append((rank, filename))
    if not by_version:
        return None
    earlier_versions = [version for version in by_version if version < wheel.version]
    chosen_version = max(earlier_versions or by_version)
    _, filename = min(by_version[chosen_version])
    return filename


def _likeness(own: Tag, other: Tag) -> Rank | None:
    """Return a sort key for how much the tag `other` differs from `own`, or None if they cannot be compared."""
    distance = _machine_distance(own.platform, other.platform)
    if distance is None:
        return None
    mine, theirs = python_tag(own), python_tag(other)
    same_build = (mine.implementation, mine.is_free_threaded) == (theirs.implementation, theirs.is_free_threaded)
    has_compatible_abi = same_build or other.abi in ("none", "abi3")
    return (
        distance,
        mine != theirs,
        not has_compatible_abi,
        abs(_minor(mine) - _minor(theirs)),
        own.platform != other.platform,
    )


def _machine_distance(own: str, other: str) -> int | None:
    """Return how much two platform tags differ, or None if their wheels cannot be compared.

    The distance is 0 for the same system and processors, and 1 if only some processors are shared, as with universal2
    and arm64. It is 2 between linux and musllinux, and 3 or more between a pure wheel and a platform wheel.
    """
    if own == other == "any":
        return 0
    if "any" in (own, other):
        return 3 + _popularity_rank(other)
    mine, theirs = parse_platform(own), parse_platform(other)
    systems = {mine.canonical_system, theirs.canonical_system}
    if set(mine.processors).isdisjoint(theirs.processors):
        return None
    # A locally built wheel is tagged linux_x86_64, and auditwheel usually retags it as manylinux before it is
    # published. So linux and manylinux count as the same system.
    if len(systems) == 1 or systems == {"linux", "manylinux"}:
        return 0 if mine.processors == theirs.processors else 1
    return 2 if systems == {"linux", "musllinux"} else None


def _minor(python: PythonTag) -> int:
    return python.version[1] if len(python.version) > 1 else 0


def _popularity_rank(platform_tag: str) -> int:
    return next(place for place, pattern in enumerate(_PLATFORMS_BY_POPULARITY) if fnmatchcase(platform_tag, pattern))


def _parse_platform_argument(platform: object) -> str:
    """Return the platform tag, glob or family that the user gave, with a tag's spelling normalised."""
    if isinstance(platform, str):
        tag = platform if is_glob(platform) else re.sub(r"[-.]", "_", platform.lower())
        looks_like_a_tag = tag in ("any", "win32") or ("-" not in platform and "_" in tag)
        if tag in FAMILIES or is_glob(tag) or looks_like_a_tag:
            return tag
    raise WheelcheckError(
        f"unknown platform {platform!r}{did_you_mean(str(platform), FAMILIES)}; give a platform tag such as "
        f"'win_amd64' or 'manylinux_2_28_aarch64', or one of {', '.join(FAMILIES)}"
    )


def _parse_python_argument(python: object) -> tuple[PythonBuild, tuple[int, ...]]:
    """Parse a text such as "3.13t" into the interpreter, and the version with as many parts as were given."""
    pattern = r"(cp|pp|pypy)?([23])\.?(\d{1,3})(?:\.(\d{1,3}))?(t?)"
    match = re.fullmatch(pattern, python) if isinstance(python, str) else None
    if not match:
        raise WheelcheckError(f'python is a version in a string, as "3.12", "3.13t" or "pypy3.11", not {python!r}')
    prefix, major, minor, micro, suffix = match.groups()
    version = tuple(int(part) for part in (major, minor, micro) if part)
    implementation = "pp" if prefix in ("pp", "pypy") else "cp"
    return PythonBuild(implementation, (int(major), int(minor)), suffix == "t"), version
