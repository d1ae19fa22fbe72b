"""The wheel against its source."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.compare import changes, excludes, parity
from ..._analysis.compare.source import SourceTree
from ..backends import how_to_ship
from ..rule import Evidence, Inconclusive, Problem, about, rule


@rule(
    "source-file-missing",
    "warning",
    summary="A module or data file of a shipped package is in the source and not in the wheel. C sources, tests and "
    "what the build configuration excludes do not count.",
    cause="A new subpackage or a new kind of data file is not covered by the backend's configuration.",
    fix="include it in the backend's configuration, or exclude it there if that is meant",
    needs=("archive", "source"),
)
def source_file_missing(evidence: Evidence) -> Iterator[Problem]:
    wheel, source = evidence.wheel, _source(evidence)
    is_excluded = excludes.deliberate(source.configuration)
    missing = {path: there for path, there in parity.not_shipped(wheel, source).items() if not is_excluded(path, there)}
    for paths in changes.by_folder(missing, wheel.layout.folders).values():
        hint = how_to_ship(wheel.backend, paths[0], missing[paths[0]])
        yield from about(paths, f"in {source.label} but not in the wheel", hint)


@rule(
    "file-not-in-source",
    "warning",
    summary="A shipped file is neither in the source nor generated or compiled by the build.",
    cause="It is left over in a build folder, or was never committed, so another checkout would build without it.",
    fix="commit the file or delete it; remove build/ before a direct build",
    needs=("archive", "source"),
)
def file_not_in_source(evidence: Evidence) -> Iterator[Problem]:
    source = _source(evidence)
    lacking = "not tracked in" if source.label == "the checkout" else "not in"
    yield from about(parity.not_in_source(evidence.wheel, source), f"shipped but {lacking} {source.label}")


def _source(evidence: Evidence) -> SourceTree:
    assert evidence.source
    if not parity.is_comparable(evidence.wheel, evidence.source):
        raise Inconclusive(f"none of the wheel's packages is in {evidence.source.label}")
    return evidence.source
