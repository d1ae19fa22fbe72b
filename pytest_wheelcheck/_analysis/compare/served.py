"""Finds the platforms and Pythons that had a wheel in one release and have none in the next."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag

from ..._wheel.pythons import NEWEST, PythonBuild, allows, python_tag
from ..._wheel.selectors import Identifier
from ..._wheel.tags import Platform, family, parse_platform

# A tag such as py3 or abi3 admits many Pythons. Versions older than this one are ignored in such a tag.
_OLDEST = (3, 8)
_MAC_PROCESSORS_IN_USE = ("x86_64", "arm64")


class Unserved(NamedTuple):
    """The platforms and Pythons that had a wheel in the previous release and have none in this one.

    `families` are whole operating systems, such as "windows", or "pure" if the pure wheel is gone. `platforms` are
    single platforms, such as "musllinux_x86_64", of a system that still has other wheels.
    """

    families: list[str]
    platforms: list[str]
    pythons: dict[str, list[str]]  # For each Python, the platforms on which it has no wheel.


def unserved(before: Collection[Tag], now: Collection[Tag], requires_python: SpecifierSet | None) -> Unserved:
    """Compare the tags of two releases. A Python that the new `requires_python` excludes is not a loss."""
    lost = Unserved([], [], {})
    if _has_pure_tag(before) and not _has_pure_tag(now):
        lost.families.append("pure")
    family_by_target = {}
    for tag in before:
        for target in served_by(tag, requires_python):
            family_by_target[target] = family(tag.platform)
    for target, target_family in sorted(family_by_target.items()):
        if any(target.takes(tag) for tag in now):
            continue
        name = _platform_name(target.platform, target_family)
        if target_family and not _serves_family(now, target_family):
            _add_once(lost.families, target_family)
        elif _serves_platform(now, target.platform):
            platforms = lost.pythons.setdefault(str(target.interpreter), [])
            _add_once(platforms, name)
        else:
            _add_once(lost.platforms, name)
    return lost


def served_by(tag: Tag, requires_python: SpecifierSet | None) -> Iterator[Identifier]:
    """Yield each pair of a Python and a platform that can install a wheel with this tag.

    The minimum version of the system, such as the 2_17 of manylinux_2_17, is ignored. A pure or plain linux tag yields
    nothing.
    """
    if tag.platform == "any" or tag.platform.startswith("linux_"):  # A plain linux tag comes from a local build.
        return
    python, platform = python_tag(tag), parse_platform(tag.platform)
    versions = python.versions
    if len(versions) > 1:
        versions = frozenset(version for version in versions if _OLDEST <= version <= NEWEST)
    implementation = "cp" if python.implementation == "py" else python.implementation
    for processor in platform.processors:
        if platform.system == "macosx" and processor not in _MAC_PROCESSORS_IN_USE:
            continue
        for version in versions:
            if allows(requires_python, version):
                build = PythonBuild(implementation, version, python.is_free_threaded)
                target = Identifier(build, Platform(platform.canonical_system, (), processor))
                if target.takes(tag):
                    yield target


def _has_pure_tag(tags: Collection[Tag]) -> bool:
    return any(tag.platform == "any" for tag in tags)


def _serves_family(tags: Collection[Tag], wanted_family: str) -> bool:
    """Return whether any of the tags can be installed on an operating system, such as "windows"."""
    return any(family(tag.platform) in (wanted_family, "pure") for tag in tags)


def _serves_platform(tags: Collection[Tag], platform: Platform) -> bool:
    """Return whether some tag installs on a platform, for any Python."""
    return _has_pure_tag(tags) or any(platform.installs(parse_platform(tag.platform)) for tag in tags)


def _platform_name(platform: Platform, platform_family: str | None) -> str:
    if platform_family == "windows" and platform.architecture == "x86":
        return "win32"
    return f"{platform.system}_{platform.architecture}"


def _add_once(names: list[str], name: str) -> None:
    if name not in names:
        names.append(name)
