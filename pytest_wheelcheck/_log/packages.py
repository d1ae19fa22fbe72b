"""Judge what CMake and meson found."""

from __future__ import annotations

import re
from collections.abc import Iterable

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from .._errors import WheelcheckError, hide_expected
from .._text import printable
from .facts import Build

__tracebackhide__ = hide_expected


def faults_of_found(builds: Iterable[Build], name: str, specifier: str | None) -> list[str]:
    """For each build that looked for the package, why it is not there as wanted."""
    wanted = None if specifier is None else _specifier(specifier)
    faults = []
    for build in builds:
        versions = _versions(build, name)
        if not versions:
            faults.append(f"{_who(build)} looked for it and did not find it")
        elif wanted and not wanted.contains(_version(name, versions[0]), prereleases=True):
            faults.append(f"{_who(build)} found version {versions[0]}, which is not {specifier}")
    return faults


def faults_of_not_found(builds: Iterable[Build], name: str) -> list[str]:
    """Each build that found the package."""
    return [
        f"{_who(build)} found {f'version {version}' if version else 'it'}"
        for build in builds
        for version in _versions(build, name)
    ]


def _who(build: Build) -> str:
    return f"the build of {build.name}" if build.name else "the build"


def _versions(build: Build, name: str) -> list[str | None]:
    """CMake says ZLIB where meson says zlib, so letter case does not count."""
    return sorted((version for key, version in build.found.items() if key.lower() == name.lower()), key=lambda v: not v)


def _specifier(text: str) -> SpecifierSet:
    try:
        if isinstance(text, str) and (specifier := SpecifierSet(text)):
            return specifier
    except InvalidSpecifier:
        pass
    raise WheelcheckError(f"{text!r} is not a version specifier; write one such as '>=1.2' or '==1.2.*'")


def _version(name: str, printed: str | None) -> Version:
    """The numbers that begin a version, since libraries do not follow Python's rules (OpenSSL 1.1.1w)."""
    numbers = re.match(r"v?(\d{1,20}(?:\.\d{1,20})*)", printed or "")
    try:
        return Version(numbers[1] if numbers else "")
    except InvalidVersion:
        raise WheelcheckError(printable(f"{name} was found, but the log gives no version to compare")) from None
