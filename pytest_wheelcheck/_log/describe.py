"""Hold a log's claims about a wheel against the archive."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from .._disk import file_hash
from .._errors import WheelcheckError, hide_expected
from .._text import count, listing
from .facts import LogFacts, LoggedBuild
from .names import identity, same_build

__tracebackhide__ = hide_expected

# What auditwheel, delocate and delvewheel put into a wheel.
_REPAIR_MEMBER = (
    r"(?i)(?:^|/)[^/]*\.(?:libs|dylibs)/|\.dist-info/(?:DELVEWHEEL$|sboms/)|\.dll$|(?:^|/)\.load-order-"
    r"|^[^/]+\.scripts/"
)


class Mismatch(NamedTuple):
    message: str
    paths: tuple[str, ...] = ()


def build_of(facts: LogFacts, filename: str) -> LoggedBuild | None:
    """The build that made the wheel. Of several the last counts, since a log may have been appended to."""
    latest_first = facts.builds[::-1]
    wheel = identity(filename)
    candidates = chain(
        (build for build in latest_first if filename in build.wheels),
        (build for build in latest_first if same_build(build, filename)),
        # pip 18 names only the project.
        (build for build in latest_first if wheel and not build.wheels and build.name == wheel.project),
    )
    return next(candidates, None)


def made_instead(facts: LogFacts) -> list[str]:
    """The wheels that the log names, or else its projects."""
    return list(facts.whole.wheels) or [build.name for build in facts.builds if build.name]


def mismatches(build: LoggedBuild, wheel: Path, files: Collection[str]) -> list[Mismatch]:
    """How what the build says of its wheel differs from this one."""
    from_repair = {path for path in files if re.search(_REPAIR_MEMBER, path)}
    repaired = (
        build.repaired
        or wheel.name not in build.wheels
        or bool(from_repair - set(build.added or ()))
        or _is_for_macos(wheel.name)  # delocate can rewrite a wheel and leave no sign in its name or its members
    )
    problems = []
    if build.added is not None:
        problems += _members(build, set(files), excused=from_repair if repaired else set())
    digest = build.wheels.get(wheel.name)
    if digest and (digest.final or not repaired) and (actual := _sha256(wheel)) != digest.sha256.lower():
        problems.append(Mismatch(f"the log gives the wheel's sha256 as {digest.sha256}, and it is {actual}"))
    return problems


def _is_for_macos(filename: str) -> bool:
    wheel = identity(filename)
    return wheel is not None and any(machine.system == "macosx" for machine in wheel.machines)


def _members(build: LoggedBuild, files: set[str], excused: set[str]) -> list[Mismatch]:
    listed = set(build.added or ())
    # A legacy code page or a pasted log garbles accents and spaces, so those names are compared without them.
    absent, extra = listed - files, files - listed - excused
    garbled = set(map(_plain, absent)) & set(map(_plain, extra))
    if build.outcome == "unknown" or build.overflowed:  # the list may be cut short
        extra = set()
    problems = []
    for paths, saying in (
        (absent, "the log adds {} that the wheel lacks"),
        (extra, "the wheel has {} that the log does not add"),
    ):
        if wrong := sorted(path for path in paths if _plain(path) not in garbled):
            problems.append(Mismatch(f"{saying.format(count(len(wrong), 'file'))}: {listing(wrong)}", tuple(wrong)))
    return problems


def _plain(path: str) -> str:
    return re.sub(r"\\(?:x\w\w|u\w{4})|[^!-~]|\?", "", path)


def _sha256(wheel: Path) -> str:
    try:
        return file_hash(wheel)
    except OSError as error:
        raise WheelcheckError(f"cannot read {wheel}: {error.strerror}") from None
