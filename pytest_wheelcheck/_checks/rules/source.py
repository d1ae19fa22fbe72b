"""Rules that compare the wheel with its source."""

from __future__ import annotations

from collections.abc import Iterator

from ..rule import Evidence, Problem, rule


@rule(
    "source-file-missing",
    "warning",
    summary="A package's module or data file is in the source but not in the wheel. Extensions declared to setuptools "
    "count too, as do files listed in `data-files`, `shared-data` or `force-include`. C sources, tests and explicitly "
    "excluded files do not. Only a note for an extension that is optional or only implied by a Cython file, an "
    "unlisted file next to listed ones, and developer-only data that users' code cannot reach.",
    cause="The build configuration does not cover a new subpackage or kind of data file.",
    fix="include it in the backend's configuration, or exclude it there if that is meant",
    needs=("archive", "source"),
)
def source_file_missing(evidence: Evidence) -> Iterator[Problem]:
    from .. import source_problems

    yield from source_problems.missing_files(evidence)


@rule(
    "include-pattern-unmatched",
    "note",
    summary="An include pattern matches no file in the source or the wheel. Patterns for compiled files are exempt, "
    "since they may be for another platform.",
    cause="The pattern is misspelt, its files have moved, or the step that generates them did not run.",
    fix="correct the pattern or remove it; if its files are generated, make them before the build",
    needs=("archive", "source"),
)
def include_pattern_unmatched(evidence: Evidence) -> Iterator[Problem]:
    from .. import source_problems

    yield from source_problems.unmatched_patterns(evidence)


@rule(
    "file-not-in-source",
    "warning",
    summary="A shipped file is neither in the source nor made by the build. Git-ignored files count, unless explicitly "
    "included. Only a note for a module not yet added to git, if wheelcheck or tox built the wheel only for testing.",
    cause="The file is left over in build/ or was never committed, so another checkout would build without it.",
    fix="if the file is left from an earlier build, delete build/ and build again",
    needs=("archive", "source"),
)
def file_not_in_source(evidence: Evidence) -> Iterator[Problem]:
    from .. import source_problems

    yield from source_problems.files_not_in_source(evidence)
