"""The Python versions that a wheel is for."""

from __future__ import annotations

from ...._wheel.pythons import NEWEST, Python, allows, python_tag
from ...._wheel.wheelfile import WheelFile

Pythons = frozenset[Python]

KNOWN: Pythons = frozenset([(2, 7), *((3, minor) for minor in range(NEWEST[1] + 1))])
_OLDEST_CHECKED = (3, 6)
_OLDEST_ASSUMED = (3, 9)


def supported(wheel: WheelFile) -> Pythons:
    """The versions that both the tags and Requires-Python allow. Never empty."""
    tagged: set[Python] = set()
    for tag in wheel.tags:
        versions = python_tag(tag).versions
        # A tag may name a version that is newer than all that are known.
        tagged |= versions.intersection(KNOWN) or set(sorted(versions)[:1])
    pythons = [python for python in tagged or KNOWN if allows(wheel.metadata.requires_python, python)]
    return frozenset(pythons or [NEWEST])


def promised(wheel: WheelFile, pythons: Pythons) -> Pythons:
    """The versions to hold a wheel to. A bare 'py3' tag is no promise about old ones."""
    has_floor = wheel.metadata.get("Requires-Python") or all(len(python_tag(tag).version) > 1 for tag in wheel.tags)
    oldest = _OLDEST_CHECKED if has_floor else _OLDEST_ASSUMED
    return frozenset(python for python in pythons if python >= oldest) or frozenset([max(pythons)])


def versions_text(pythons: Pythons) -> str:
    """'3.9', '3.9 and 3.10', '3.8 to 3.10' or '3.13 and later'."""
    names = [f"{major}.{minor}" for major, minor in sorted(pythons)]
    if pythons != {python for python in KNOWN if min(pythons) <= python <= max(pythons)}:
        return ", ".join(names)
    if NEWEST in pythons:
        return f"{names[0]} and later"
    return " and ".join(names) if len(names) < 3 else f"{names[0]} to {names[-1]}"
