"""The wheels of a release, taken together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import bracex

from ... import _limits
from ..._analysis.compare import coverage
from ..._analysis.compare.release import Release
from ..._api.wheel import Wheel
from ..._errors import WheelcheckError, hide_expected
from ..._text import count, failure, listing
from ..._wheel.tags import tag_text
from .arguments import at_least_one
from .comparisons import ignores

__tracebackhide__ = hide_expected


def assert_consistent(wheels: Sequence[Wheel], ignore_files: Iterable[str], ignore_metadata: Iterable[str]) -> None:
    ignored = ignores(ignore_files, ignore_metadata)
    distinct = list({wheel.path: wheel for wheel in wheels}.values())
    if len(distinct) < 2:
        raise WheelcheckError(
            f"assert_consistent() compares wheels with each other, and there is {'only one' if distinct else 'none'}; "
            "give a folder of wheels with --wheelcheck-wheel=wheelhouse"
        )
    _assert_one_release(distinct)
    release = Release([wheel._having("METADATA") for wheel in distinct], ignored)
    details, lacking = [], 0
    for wheel in release.wheels:
        if matrix := release.matrix(wheel, release.lacking_files(wheel), release.lacking_items(wheel)):
            lacking += 1
            details += [f"{wheel.filename} lacks:", *(f"  {line}" for line in matrix)]
    if lacking:
        details.append("if that is meant, name them in ignore_files or ignore_metadata")
        verb = "lacks" if lacking == 1 else "lack"
        raise failure(f"{lacking} of {len(distinct)} wheels {verb} what others of the release have", details)


def assert_covers(wheels: Sequence[Wheel], identifiers: Iterable[str]) -> None:
    names = [name for text in at_least_one(identifiers, "assert_covers", "identifier") for name in _expand(text)]
    targets = {name: coverage.parse_identifier(name) for name in names}
    _assert_one_release(wheels)
    uncovered = [name for name, target in targets.items() if not any(coverage.covers(w._facts, target) for w in wheels)]
    if uncovered:
        raise failure(
            f"no wheel for {len(uncovered)} of {count(len(targets), 'target')}: {', '.join(uncovered)}",
            [
                f"present: {listing((tag_text(wheel.filename) for wheel in wheels), 30) or 'no wheel'}",
                "fix: check `build`, `skip` and `archs` for cibuildwheel, and that every job's wheels were collected",
            ],
        )


def _assert_one_release(wheels: Sequence[Wheel]) -> None:
    """A stale wheel must not stand in for one that is missing."""
    releases = Counter((wheel.name, wheel.version) for wheel in wheels)
    if len(releases) > 1:
        details = [f"{name} {version}: {count(number, 'wheel')}" for (name, version), number in releases.items()]
        raise failure("the wheels are not of one release", [*details, "fix: empty the folder before the build"])


def _expand(text: str) -> list[str]:
    try:
        return bracex.expand(text, limit=_limits.GLOB_EXPANSION)
    except bracex.ExpansionLimitException:
        raise WheelcheckError(
            f"{text!r} expands to more than {_limits.GLOB_EXPANSION:,} names, which is the limit"
        ) from None
