"""Finds the oldest version of each system that a wheel supports (its floor), and whether a release raised it."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag

from ..._wheel.selectors import Identifier
from ..._wheel.tags import OLDEST_IN_USE, parse_platform
from .served import served_by

# These are the platform tags whose number is a minimum version, each with the name of what it is a version of. Pyodide
# is left out, since the year in its tags names an ABI and is not a minimum.
_SYSTEM_NAMES = {"manylinux": "glibc", "musllinux": "musl", "macosx": "macOS", "ios": "iOS", "android": "Android API"}


class Floor(NamedTuple):
    """The oldest supported version of a system on one processor. An example of `platform` is 'manylinux_x86_64'."""

    version: tuple[int, ...]
    system: str
    platform: str

    @property
    def number(self) -> str:
        return ".".join(map(str, self.version))

    def __str__(self) -> str:
        return f"{self.system} {self.number}"


class RaisedFloor(NamedTuple):
    """The oldest supported version of a system, in the previous release and in this one.

    `has_fallback` is true if users of older systems can still install a pure wheel of this release.
    """

    before: Floor
    now: Floor
    has_fallback: bool


def floors_of(tags: Iterable[Tag]) -> dict[str, Floor]:
    """Return the lowest floor for each platform. A universal2 tag is for two platforms."""
    floors: dict[str, Floor] = {}
    for tag in tags:
        platform = parse_platform(tag.platform)
        if platform.system not in _SYSTEM_NAMES or not platform.floor:
            continue
        for processor in platform.processors:
            oldest_in_use = OLDEST_IN_USE.get((platform.system, processor), ())
            version = max(platform.floor, oldest_in_use)
            floor = Floor(version, _SYSTEM_NAMES[platform.system], f"{platform.system}_{processor}")
            floors[floor.platform] = min(floor, floors.get(floor.platform, floor))
    return floors


def raised_floors(
    own: Collection[Tag], release: Collection[Tag], earlier: Collection[Tag], requires_python: SpecifierSet | None
) -> list[RaisedFloor]:
    """Return the platforms on which a wheel needs a newer system than the previous release did.

    `own` are the tags of this wheel, `release` those of all wheels of its release, and `earlier` those of the previous
    release. Each Python is compared separately. It is not reported if the previous release had no wheel for it, or if
    another wheel of this release still supports the older system.
    """
    raised: dict[str, RaisedFloor] = {}
    targets: set[Identifier] = set()
    for tag in own:
        targets.update(served_by(tag, requires_python))
    for target in sorted(targets):
        before, now = _floor_for(target, earlier), _floor_for(target, release)
        if not before or not now or now.version <= before.version:
            continue
        if now != _floor_for(target, own):
            continue  # Another wheel of this release supports an older system for this target.
        has_fallback = any(target.takes(tag) for tag in release if tag.platform == "any")
        raised.setdefault(now.platform, RaisedFloor(before, now, has_fallback))
    return list(raised.values())


def _floor_for(target: Identifier, tags: Collection[Tag]) -> Floor | None:
    """Return the oldest system version that these tags support for the target's Python and platform, if any."""
    installable = [tag for tag in tags if target.takes(tag)]
    platform = f"{target.platform.system}_{target.platform.architecture}"
    return floors_of(installable).get(platform)
