"""The matchers on the packages that CMake and meson found."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from ..._errors import WheelcheckError, hide_expected
from ..._log.facts import LoggedBuild
from ..._log.reading import Reading
from ..._text import did_you_mean, listing, printable
from ..rule import Problem

__tracebackhide__ = hide_expected


def found(log: Reading, name: str, specifier: str | None = None) -> Iterator[Problem]:
    builds = _builds_that_looked(log, name)
    if not builds:
        yield _never_looked(log, name)
        return
    wanted = None if specifier is None else _specifier(specifier)
    faults = []
    for build in builds:
        versions = _versions(build, name)
        if not versions:
            faults.append(f"{_build_label(build)} looked for it and did not find it")
        elif wanted and not wanted.contains(_version(name, versions[0]), prereleases=True):
            faults.append(f"{_build_label(build)} found version {versions[0]}, which is not {specifier}")
    if faults:
        yield Problem(f"{name}{specifier or ''} was not found", details=tuple(faults))


def not_found(log: Reading, name: str) -> Iterator[Problem]:
    builds = _builds_that_looked(log, name)
    if not builds:
        yield _never_looked(log, name)
    faults = []
    for build in builds:
        for version in _versions(build, name):
            faults.append(
                f"{_build_label(build)} found version {version}" if version else f"{_build_label(build)} found it"
            )
    if faults:
        yield Problem(f"{name} was found", details=tuple(faults))


def _builds_that_looked(log: Reading, name: str) -> list[LoggedBuild]:
    if not isinstance(name, str) or not name.strip():
        raise WheelcheckError(f"give the package's name as CMake or meson prints it, not {name!r}")

    def looked_for_it(build: LoggedBuild) -> bool:
        return any(package.lower() == name.lower() for package in [*build.found, *build.not_found])

    builds = [build for build in log.facts.builds if looked_for_it(build)]
    if not builds and looked_for_it(log.whole):
        return [log.whole]  # An excerpt of a log can have CMake's results without the lines that start a build.
    return builds


def _never_looked(log: Reading, name: str) -> Problem:
    notes = log.notes_on_absence(f"whether {name} was found")
    known = [*log.whole.found, *log.whole.not_found]
    others = f"it looked for {listing(known, 20)}" if known else "the log has no results of CMake or meson"
    return Problem(f"the build never looked for {name}{did_you_mean(name, known)}", details=(others, *notes))


def _build_label(build: LoggedBuild) -> str:
    return f"the build of {build.name}" if build.name else "the build"


def _versions(build: LoggedBuild, name: str) -> list[str | None]:
    """Return the versions found, with None last. Letter case is ignored: CMake says ZLIB where meson says zlib."""
    versions = [version for package, version in build.found.items() if package.lower() == name.lower()]
    return sorted(versions, key=lambda version: not version)


def _specifier(text: str) -> SpecifierSet:
    if isinstance(text, str):
        with suppress(InvalidSpecifier):
            if specifier := SpecifierSet(text):
                return specifier
    raise WheelcheckError(f"{text!r} is not a version specifier; write one such as '>=1.2' or '==1.2.*'")


def _version(name: str, printed: str | None) -> Version:
    """Return the numbers that begin a version, since libraries do not follow Python's rules (OpenSSL 1.1.1w)."""
    numbers = re.match(r"v?(\d{1,20}(?:\.\d{1,20})*)", printed or "")
    try:
        return Version(numbers[1] if numbers else "")
    except ValueError:
        raise WheelcheckError(printable(f"{name} was found, but the log gives no version to compare")) from None
