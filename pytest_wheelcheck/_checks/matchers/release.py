"""The matchers on all the wheels of a release together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..._analysis.compare import coverage
from ..._analysis.compare.manifest import Ignores
from ..._analysis.compare.release import Release
from ..._errors import WheelcheckError, hide_expected
from ..._globs import expand_braces
from ..._text import count, listing
from ..._wheel.selectors import parse_identifier
from ..._wheel.tags import tag_text
from ..._wheel.wheelfile import WheelFile
from ..rule import Problem
from .arguments import at_least_one, require_file
from .comparisons import IF_MEANT

__tracebackhide__ = hide_expected


def consistent(wheels: Sequence[WheelFile], ignored: Ignores) -> Iterator[Problem]:
    by_path = {wheel.path: wheel for wheel in wheels}
    distinct = list(by_path.values())
    if len(distinct) < 2:
        amount = "only one" if distinct else "none"
        raise WheelcheckError(
            f"assert_consistent() compares wheels with each other, and there is {amount}; "
            "give a folder of wheels with --wheelcheck-wheel=wheelhouse"
        )
    if mixed := _mixed_releases(distinct):
        yield mixed
        return
    for wheel in distinct:
        require_file(wheel, "METADATA")
    release = Release(distinct, ignored)
    for wheel in release.wheels:
        files = release.lacking_files(wheel)
        if matrix := release.matrix(wheel, files, release.lacking_items(wheel)):
            message = f"{wheel.filename} lacks what other wheels of the release have"
            yield Problem(message, tuple(files.values()), IF_MEANT, details=tuple(matrix))


def covers(wheels: Sequence[WheelFile], identifiers: Iterable[str]) -> Iterator[Problem]:
    names: list[str] = []
    for identifier in at_least_one(identifiers, "assert_covers", "identifier"):
        names.extend(expand_braces(identifier))
    targets = {name: parse_identifier(name) for name in names}
    if mixed := _mixed_releases(wheels):
        yield mixed
        return
    uncovered = []
    for name, target in targets.items():
        if not any(coverage.covers(wheel, target) for wheel in wheels):
            uncovered.append(name)
    if uncovered:
        present = [tag_text(wheel.filename) for wheel in wheels]
        yield Problem(
            f"no wheel for {len(uncovered)} of {count(len(targets), 'target')}: {', '.join(uncovered)}",
            hint="check `build`, `skip` and `archs` for cibuildwheel, and that every job's wheels were collected",
            details=(f"present: {listing(present, 30) or 'no wheel'}",),
        )


def _mixed_releases(wheels: Sequence[WheelFile]) -> Problem | None:
    """Return a problem if the wheels differ in name or version, since a stale wheel could hide a missing one."""
    releases = Counter((wheel.name, wheel.version) for wheel in wheels)
    if len(releases) < 2:
        return None
    details = tuple(f"{name} {version}: {count(number, 'wheel')}" for (name, version), number in releases.items())
    return Problem("the wheels are not of one release", hint="empty the folder before the build", details=details)
