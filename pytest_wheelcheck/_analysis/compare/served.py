"""Finds the platforms and Pythons that had a wheel in one release and have none in the next."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag

from ..._wheel.pythons import NEWEST, PythonBuild, allows, python_tag
from ..._wheel.selectors import Identifier
from ..._wheel.tags import Platform, family, parse_platform

# An open-ended tag such as py3 or abi3 is assumed to serve no Python older than this.
_OLDEST = (3, 8)
_MAC_PROCESSORS_IN_USE = ("x86_64", "arm64")


class Unserved(NamedTuple):
    """The targets that have lost their wheel: whole systems, one processor or C library of a system, or Pythons."""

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
    """Yield each Python and platform that installs a wheel with this tag, whatever the version of its system."""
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
    """Return whether some tag installs on some platform of a family, such as "windows"."""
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
