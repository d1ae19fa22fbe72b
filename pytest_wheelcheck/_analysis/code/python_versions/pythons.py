"""The Python versions that a wheel is for."""

from __future__ import annotations

import sys

from ...._wheel.pythons import NEWEST, VERSIONS, Python, allows, python_tag
from ...._wheel.wheelfile import WheelFile

Pythons = frozenset[Python]

RUNNING: Python = (sys.version_info.major, sys.version_info.minor)
KNOWN: Pythons = frozenset([(2, 7), *((3, minor) for minor in range(NEWEST[1] + 1))])
# Tests such as `sys.version_info >= (3, 16)` are also evaluated for five later versions, which a wheel may require.
LAST_EVALUATED: Python = (3, NEWEST[1] + 5)
EVALUATED: Pythons = KNOWN.union(python for python in VERSIONS if NEWEST < python <= LAST_EVALUATED)
_OLDEST_CHECKED = (3, 6)
_OLDEST_ASSUMED = (3, 9)


def supported(wheel: WheelFile) -> Pythons:
    """Return the versions that both the tags and Requires-Python allow. The result is never empty.

    `NEWEST` stands for all later versions too. A wheel that needs a later one is checked for the oldest that it allows.
    """
    oldest = oldest_installable(wheel)
    if oldest and oldest > NEWEST:
        return frozenset([min(oldest, LAST_EVALUATED)])
    tagged: set[Python] = set()
    for tag in wheel.tags:
        versions = python_tag(tag).versions
        if known := versions.intersection(KNOWN):
            tagged |= known
        elif versions:
            tagged.add(min(*versions, NEWEST))
    candidates = tagged or KNOWN
    pythons = [python for python in candidates if allows(wheel.metadata.requires_python, python)]
    return frozenset(pythons or [NEWEST])


def oldest_installable(wheel: WheelFile) -> Python | None:
    """Return the oldest version that both the tags and Requires-Python allow, even if it is newer than `NEWEST`."""
    tagged: set[Python] = set()
    for tag in wheel.tags:
        tagged |= python_tag(tag).versions
    for python in sorted(tagged or VERSIONS):
        if allows(wheel.metadata.requires_python, python):
            return python
    return None


def oldest_required(wheel: WheelFile) -> Python:
    """Return the oldest version that Requires-Python allows. The tags do not count, so a release's wheels agree."""
    for python in sorted(KNOWN):
        if allows(wheel.metadata.requires_python, python):
            return python
    return NEWEST


def promised(wheel: WheelFile, pythons: Pythons) -> Pythons:
    """Return the versions to check the code against. A 'py3' tag without Requires-Python does not promise old ones."""
    tags_name_minor_versions = all(len(python_tag(tag).version) > 1 for tag in wheel.tags)
    has_floor = wheel.metadata.get("Requires-Python") or tags_name_minor_versions
    oldest = _OLDEST_CHECKED if has_floor else _OLDEST_ASSUMED
    checked = [python for python in pythons if python >= oldest]
    return frozenset(checked or [max(pythons)])


def versions_text(pythons: Pythons) -> str:
    """Return the versions in words: '3.9', '3.9 and 3.10', '3.8 to 3.10' or '3.13 and later'."""
    names = [f"{major}.{minor}" for major, minor in sorted(pythons)]
    whole_range = {python for python in KNOWN if min(pythons) <= python <= max(pythons)}
    if pythons != whole_range:
        return ", ".join(names)
    if NEWEST in pythons:
        return f"{names[0]} and later"
    return " and ".join(names) if len(names) < 3 else f"{names[0]} to {names[-1]}"
