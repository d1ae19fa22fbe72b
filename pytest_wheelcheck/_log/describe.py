"""Compare what a log says about a wheel with the archive."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from .._disk import file_hash
from .._errors import WheelcheckError, hide_expected
from .._text import count, listing
from .facts import LogFacts, LoggedBuild
from .names import identity, same_build

__tracebackhide__ = hide_expected

# What auditwheel, delocate and delvewheel put into a wheel: demo.libs/libz.so.1, demo/.dylibs/libz.dylib, ...
_REPAIR_MEMBER = (
    r"(?i)(?:^|/)[^/]*\.(?:libs|dylibs)/|\.dist-info/(?:DELVEWHEEL$|sboms/)|\.dll$|(?:^|/)\.load-order-"
    r"|^[^/]+\.scripts/"
)


class Mismatch(NamedTuple):
    message: str
    paths: tuple[str, ...] = ()


def paths_of(mismatches: list[Mismatch]) -> tuple[str, ...]:
    """Return the paths that these mismatches are about, in order."""
    paths: list[str] = []
    for mismatch in mismatches:
        paths += mismatch.paths
    return tuple(paths)


def build_of(facts: LogFacts, filename: str) -> LoggedBuild | None:
    """Return the last build that made the wheel, or None. A log that was appended to can have several."""
    latest_first = facts.builds[::-1]
    for build in latest_first:
        if filename in build.wheels:
            return build
    for build in latest_first:
        if same_build(build, filename):
            return build
    wheel = identity(filename)
    for build in latest_first:
        if wheel and not build.wheels and build.name == wheel.project:  # pip 18 names only the project.
            return build
    return None


def built_names(facts: LogFacts) -> list[str]:
    """Return the wheels that the log names, or its projects if it names no wheel."""
    return list(facts.whole.wheels) or [build.name for build in facts.builds if build.name]


def mismatches(build: LoggedBuild, wheel: Path, files: Collection[str]) -> list[Mismatch]:
    """Compare the members and the hash in a build's log with those of the wheel, allowing for a repair."""
    repair_members = {path for path in files if re.search(_REPAIR_MEMBER, path)}
    may_be_repaired = (
        build.repaired
        or wheel.name not in build.wheels
        or bool(repair_members - set(build.added or ()))
        or _is_for_macos(wheel.name)  # delocate can rewrite a wheel and leave no sign in its name or its members
    )
    problems = []
    if build.added is not None:
        problems += _member_mismatches(build, set(files), ignored=repair_members if may_be_repaired else set())
    digest = build.wheels.get(wheel.name)
    if digest and (digest.final or not may_be_repaired):
        actual = _sha256(wheel)
        if actual != digest.sha256.lower():
            problems.append(Mismatch(f"the log gives the wheel's sha256 as {digest.sha256}, and it is {actual}"))
    return problems


def _is_for_macos(filename: str) -> bool:
    wheel = identity(filename)
    return wheel is not None and any(machine.system == "macosx" for machine in wheel.machines)


def _member_mismatches(build: LoggedBuild, files: set[str], ignored: set[str]) -> list[Mismatch]:
    """Compare the members that the log lists with the wheel's `files`. The log need not list the `ignored` ones."""
    listed = set(build.added or ())
    absent, extra = listed - files, files - listed - ignored
    # A legacy code page or a pasted log garbles accents and spaces, so names are also compared without them.
    garbled = set(map(_ascii_only, absent)) & set(map(_ascii_only, extra))
    if build.outcome == "unknown" or build.overflowed:  # The log's list may be cut short.
        extra = set()
    problems = []
    for paths, template in (
        (absent, "the log adds {} that the wheel lacks"),
        (extra, "the wheel has {} that the log does not add"),
    ):
        wrong = sorted(path for path in paths if _ascii_only(path) not in garbled)
        if wrong:
            headline = template.format(count(len(wrong), "file"))
            problems.append(Mismatch(f"{headline}: {listing(wrong)}", tuple(wrong)))
    return problems


def _ascii_only(path: str) -> str:
    """Drop spaces, characters outside ASCII, and the escapes and question marks that stand for such characters."""
    return re.sub(r"\\(?:x\w\w|u\w{4})|[^!-~]|\?", "", path)


def _sha256(wheel: Path) -> str:
    try:
        return file_hash(wheel)
    except OSError as error:
        raise WheelcheckError(f"cannot read {wheel}: {error.strerror}") from None
