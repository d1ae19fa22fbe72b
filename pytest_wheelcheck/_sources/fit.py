"""How well a wheel's tags fit: what a target would install, or what compares best with another wheel."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Protocol

from packaging import tags as packaging_tags
from packaging.tags import Tag

from .._errors import WheelcheckError, hide_expected
from .._globs import is_glob
from .._text import did_you_mean
from .._wheel.tags import FAMILIES, Platform, WheelName, family, parse_filename, parse_platform

__tracebackhide__ = hide_expected

Rank = tuple[object, ...]

_FAT = {"universal2": ("arm64", "x86_64"), "intel": ("x86_64", "i386"), "universal": ("x86_64", "i386")}
# Where any wheel of a family will do, the choice is the most used kind, and the same on every host.
_USUAL = (
    *("manylinux*_x86_64", "macosx_*_arm64", "macosx_*_universal2", "win_amd64"),
    *("ios_*_arm64_iphoneos", "android_*_arm64_v8a", "manylinux*", "*"),
)


class Preference(Protocol):
    """What a wheel is chosen for. `python` is a version to hold Requires-Python against."""

    python: tuple[int, ...] | None

    def rank(self, tag: Tag) -> Rank | None:
        """Lower is better; None is no fit."""


def best_rank(wanted: Preference, tags: Iterable[Tag]) -> Rank | None:
    return min((rank for rank in map(wanted.rank, tags) if rank is not None), default=None)


class Installable:
    """A platform and a Python to install on. None stands for that of this process."""

    def __init__(self, platform: object, python: object) -> None:
        self._platform = None if platform is None else _platform(platform)
        self._given = None if python is None else _python(python)
        self.python = self._given[1] if self._given else None

    def __str__(self) -> str:
        interpreter, abi = next(iter(self._pythons))
        return f"{abi if abi.startswith(interpreter) else interpreter} on {self._platform or next(iter(self._host))}"

    def rank(self, tag: Tag) -> Rank | None:
        python, platform = self._pythons.get((tag.interpreter, tag.abi)), self._platform_rank(tag.platform)
        if python is None or platform is None:
            return None
        # For a family the kind of machine comes first; on one machine, the Python does, as for an installer.
        return tag.platform == "any", platform[0], python, platform

    def _platform_rank(self, offered: str) -> Rank | None:
        wanted = self._platform
        if offered == "any":
            return (0,)
        if wanted is None:
            return (0, self._host[offered]) if offered in self._host else None
        has = parse_platform(offered)
        newest = [-number for number in has.floor]
        if wanted in FAMILIES or is_glob(wanted):
            return (_usual(offered), newest) if family(offered) == wanted or fnmatchcase(offered, wanted) else None
        target = parse_platform(wanted)
        if not _machines(target) <= _machines(has):
            return None
        if has.system == target.system:
            # Each year's Pyodide has an ABI of its own. Other systems run what was built for their older versions.
            fits = has.floor == target.floor if family(wanted) == "pyodide" else has.floor <= target.floor
            return (0, newest, has.architecture != target.architecture) if fits else None
        return (1, newest) if (target.system, has.system) == ("linux", "manylinux") else None

    @cached_property
    def _host(self) -> dict[str, int]:
        return {platform: place for place, platform in enumerate(packaging_tags.platform_tags())}

    @cached_property
    def _pythons(self) -> dict[tuple[str, str], int]:
        """The interpreter and ABI tags that the Python takes, with their places in its order of preference."""
        if self._given is None:
            tags = list(packaging_tags.sys_tags())
        else:
            implementation, version, suffix = self._given
            short = version[:2]
            digits = "".join(map(str, short))
            if implementation == "pp":
                abis = [f"pypy{digits}_pp73", f"pypy{digits}_pp80"]
                tags = list(packaging_tags.generic_tags(f"pp{digits}", abis, ["any"]))
            else:
                flags = [suffix] if short >= (3, 8) else ["m", "mu"]
                tags = list(packaging_tags.cpython_tags(short, [f"cp{digits}{flag}" for flag in flags], ["any"]))
            tags += packaging_tags.compatible_tags(short, f"{implementation}{digits}", ["any"])
        return {pair: place for place, pair in enumerate(dict.fromkeys((tag.interpreter, tag.abi) for tag in tags))}


class Comparable:
    """A wheel to compare with one that has these tags: for the same kind of machine, and the nearest Python."""

    python: tuple[int, ...] | None = None

    def __init__(self, tags: Collection[Tag]) -> None:
        self._tags = tags

    def __str__(self) -> str:
        return min(map(str, self._tags), default="a wheel without tags")

    def rank(self, tag: Tag) -> Rank | None:
        return min(filter(None, (_likeness(own, tag) for own in self._tags)), default=None)


def best_on_disk(filenames: Iterable[str], wheel: WheelName) -> str | None:
    """Of this project's wheels, the best to compare with: of an earlier version if there is one, then the newest."""
    like, ranked = Comparable(wheel.tags), []
    for filename in filenames:
        with suppress(ValueError):
            name, version, tags = parse_filename(filename)
            if name == wheel.name and (rank := best_rank(like, tags)) is not None:
                ranked.append((rank, filename, version))
    ranked.sort()
    return max(ranked, key=lambda each: (each[2] < wheel.version, each[2]))[1] if ranked else None


def _likeness(own: Tag, other: Tag) -> Rank | None:
    mine, theirs = parse_platform(own.platform), parse_platform(other.platform)
    # A local build is tagged linux_x86_64 until it is repaired, most often to manylinux.
    local = "linux" in (mine.system, theirs.system) and family(own.platform) == family(other.platform)
    if own.platform == other.platform == "any":
        machine = 0
    elif "any" in (own.platform, other.platform):
        machine = 3 + _usual(other.platform)
    elif not (mine.system == theirs.system or local) or not _machines(mine) & _machines(theirs):
        return None
    else:
        machine = (
            2 if local and "musllinux" in (mine.system, theirs.system) else int(_machines(mine) != _machines(theirs))
        )
    (my_kind, my_minor), (their_kind, their_minor) = _interpreter(own), _interpreter(other)
    return (
        machine,
        (own.interpreter, own.abi) != (other.interpreter, other.abi),
        their_kind != my_kind and other.abi not in ("none", "abi3"),
        abs(my_minor - their_minor),
        own.platform != other.platform,
    )


def _interpreter(tag: Tag) -> tuple[str, int]:
    """'cp3t' and 13 for free-threaded CPython 3.13."""
    minor = re.search(r"(?<=\d)\d{1,3}$", tag.interpreter)
    return tag.interpreter[:3] + ("t" if tag.abi.endswith("t") else ""), int(minor[0]) if minor else 0


def _machines(platform: Platform) -> set[str]:
    return set(_FAT.get(platform.architecture, [platform.architecture]))


def _usual(platform_tag: str) -> int:
    return next(place for place, pattern in enumerate(_USUAL) if fnmatchcase(platform_tag, pattern))


def _platform(platform: object) -> str:
    if isinstance(platform, str):
        tag = platform if is_glob(platform) else re.sub(r"[-.]", "_", platform.lower())
        if tag in FAMILIES or is_glob(tag) or tag in ("any", "win32") or ("-" not in platform and "_" in tag):
            return tag
    raise WheelcheckError(
        f"unknown platform {platform!r}{did_you_mean(str(platform), FAMILIES)}; give a platform tag such as "
        f"'win_amd64' or 'manylinux_2_28_aarch64', or one of {', '.join(FAMILIES)}"
    )


def _python(python: object) -> tuple[str, tuple[int, ...], str]:
    pattern = r"(cp|pp|pypy)?([23])\.?(\d{1,3})(?:\.(\d{1,3}))?(t?)"
    if not isinstance(python, str) or not (match := re.fullmatch(pattern, python)):
        raise WheelcheckError(f'python is a version in a string, as "3.12", "3.13t" or "pypy3.11", not {python!r}')
    version = tuple(int(part) for part in match.group(2, 3, 4) if part)
    return "pp" if match[1] in ("pp", "pypy") else "cp", version, match[5]
