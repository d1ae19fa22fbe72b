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
_MACS_IN_USE = ("x86_64", "arm64")


class Unserved(NamedTuple):
    """What has no wheel any more: whole systems, one processor or C library of a system, or single Pythons."""

    families: list[str]
    platforms: list[str]
    pythons: dict[str, list[str]]  # For each Python, the platforms on which it has no wheel.


def unserved(before: Collection[Tag], now: Collection[Tag], requires_python: SpecifierSet | None) -> Unserved:
    """Compare the tags of two releases. A Python that the new `requires_python` excludes is not a loss."""
    lost = Unserved([], [], {})
    if "any" in {tag.platform for tag in before} - {tag.platform for tag in now}:
        lost.families.append("pure")
    targets = {}
    for tag in before:
        for target in served_by(tag, requires_python):
            targets[target] = family(tag.platform)
    for target, its_family in sorted(targets.items()):
        if any(map(target.takes, now)):
            continue
        platform = target.platform
        name = "win32" if platform.architecture == "x86" and its_family == "windows" else _name(platform)
        if its_family and all(family(tag.platform) not in (its_family, "pure") for tag in now):
            _add(lost.families, its_family)
        elif any(tag.platform == "any" or platform.installs(parse_platform(tag.platform)) for tag in now):
            _add(lost.pythons.setdefault(str(target.interpreter), []), name)
        else:
            _add(lost.platforms, name)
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
        if platform.system == "macosx" and processor not in _MACS_IN_USE:
            continue
        for version in versions:
            if allows(requires_python, version):
                build = PythonBuild(implementation, version, python.is_free_threaded)
                target = Identifier(build, Platform(platform.canonical_system, (), processor))
                if target.takes(tag):
                    yield target


def _name(platform: Platform) -> str:
    return f"{platform.system}_{platform.architecture}"


def _add(names: list[str], name: str) -> None:
    if name not in names:
        names.append(name)
