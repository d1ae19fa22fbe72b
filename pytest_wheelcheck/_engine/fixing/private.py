"""Stopping `wheelcheck fix` from shipping private files.

A file counts as private if git ignores it and does not track it. Such a file may hold a secret, whatever its name.
`fix` ships it only if the `contains` or `data` setting names it, or the previous release had it.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ..._analysis.compare.parity import has_generated_name
from ..._analysis.sdist.contents import is_metadata
from ..._checks.rules.comparison import file_dropped
from ..._edits.plan import Moves
from ..._edits.project import Project, source_paths
from ..._settings import Settings
from ..._wheel.layout import is_extension
from ..verdict import all_findings
from .proof import CheckedBuild


class PrivateFiles:
    """The private files of a project. `first_build` is its build before any edit. All paths are source paths."""

    def __init__(self, project: Project, first_build: CheckedBuild, settings: Settings) -> None:
        self._source = project.source
        self._allowed: set[str] = set()
        if project.wheel is None:
            return
        settings = settings.for_tags(project.wheel.tags)
        for pattern in (*settings.contains, *settings.data, *_dropped_since_previous_release(first_build)):
            matches = source_paths(project.find(pattern))
            # A glob that also matches tracked files may have been written for those, so it does not show that the user
            # wants to ship the ignored ones.
            if self._source.files.isdisjoint(matches):
                self._allowed.update(matches)

    def among(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that are private."""
        untracked = self._source.untracked_among(set(paths) - self._allowed)
        return self._source.ignored_among(untracked) if untracked else set()

    def in_moves(self, moves: Moves) -> set[str]:
        """Return the private files among those that `moves` would add to the wheel or the sdist."""
        return self.among([*source_paths(moves.into_wheel - moves.to_create), *moves.into_sdist])

    def left_out_of(self, moves: Moves) -> Moves:
        """Return a copy of `moves` that adds no private file to the wheel or the sdist."""
        private = self.in_moves(moves)
        into_wheel = {file for file in moves.into_wheel if file.source_path not in private}
        return replace(moves, into_wheel=into_wheel, into_sdist=moves.into_sdist - private)

    def added_between(self, before: Project, after: Project, moves: Moves) -> set[str]:
        """Return the private files that the build ships after an edit and did not ship before it.

        An include pattern that is added for one file can match private files too.
        """
        added: set[str] = set()
        if before.wheel:
            added = {file.source_path for file in after.shipped if file.path not in before.site}
        if before.sdist is not None and after.sdist is not None:
            added.update(set(after.sdist).difference(before.sdist))
        added.difference_update(source_paths(moves.to_create))
        from_the_checkout = [path for path in added if not _is_made_by_the_build(path)]
        return self.among(from_the_checkout)


def _is_made_by_the_build(path: str) -> bool:
    """Return whether the build generates this file, as it does an extension module or PKG-INFO.

    The checkout may have a git-ignored file at the same path, but that copy is not the one that is shipped.
    """
    return is_metadata(path) or is_extension(path) or has_generated_name(path)


def _dropped_since_previous_release(build: CheckedBuild) -> list[str]:
    paths: list[str] = []
    for finding in all_findings(build.verdicts):
        if finding.rule == file_dropped.name:
            paths += finding.paths
    return paths
