"""Explains a file that the wheel lacks: which stage lost it (checkout, sdist or wheel), and how to fix that."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from ... import _globs
from ..._analysis.compare.source import SourceTree, open_source
from ..._errors import WheelcheckError
from ..._mending.wanted_change import SHIP, WantedChange
from ..._text import listing, shortened
from ..hints import tracked_elsewhere, with_change_advice
from ..rule import Evidence, Problem

_MOST_ROWS = 8


class _Lost(NamedTuple):
    """A file that the wheel lacks: where it would install, where it is in the source, and the stages that have it."""

    path: str
    source_path: str
    stages: set[str]


class Stages:
    """The checkout and the sdist that a wheel came from, if they are known. They are read only when a check fails."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._wheel = evidence.wheel
        self._origin = evidence.origin

    def absent(self, message: str, pattern: str, wanted_change: WantedChange = SHIP) -> Problem:
        """Return the problem for a path or glob that matches nothing in the wheel."""
        if problem := self.lost(message, pattern, wanted_change):
            return problem
        wheel = self._wheel
        path = wheel.expand(pattern)
        details = [self._row(_Lost(pattern, pattern, set()))]
        if near := near_misses(path, wheel.archive.files):
            details.append(f"near: {listing(near, 3)}")
        problem = Problem(message, (path,), details=tuple(details))
        if pattern.endswith((".so", ".pyd")):
            hint = "an extension's suffix depends on the Python and the platform; use assert_extension()"
            return problem._replace(hint=hint)
        if any(name.startswith(f"{path}/") for name in wheel.archive.files):
            return problem._replace(hint=f"globs match files; for those in this folder, write {pattern}/**")
        if self._trees and not wanted_change.paths and not pattern.endswith("/py.typed"):
            stage, tree = next(iter(self._trees.items()))
            nowhere = f"it is not in the {stage} either; correct the name, or create the file"
            return problem._replace(hint=tracked_elsewhere(pattern, tree, wheel) or nowhere)
        return (
            problem
            if pattern.startswith(("{", "*"))
            else with_change_advice(problem._replace(wanted_change=wanted_change), self._evidence)
        )

    def lost(self, message: str, pattern: str, wanted_change: WantedChange = SHIP) -> Problem | None:
        """Return a problem if an earlier stage has matches that the wheel lacks, or else None."""
        # A file may have a name that is not a valid glob, such as '!a'. The check then fails without this diagnosis.
        files = self._lost_files(pattern) if _globs.is_valid(pattern) else []
        if not files:
            return None
        problem = Problem(message, tuple(file.path for file in files), details=self._rows(files))
        checkout, first = self._trees.get("checkout"), files[0]
        if checkout and first.stages == {"ignored"} and first.path not in checkout.ignored(self._wheel):
            hint = (
                f"if {first.source_path} lies in a cache or a build folder, which our copy leaves out, add it to "
                "`include` in [tool.wheelcheck.build]; the backend has to ship it too"
            )
            return problem._replace(hint=hint)
        return with_change_advice(problem._replace(wanted_change=wanted_change), self._evidence)

    def rows(self, pattern: str) -> tuple[str, ...]:
        """Return a line for each match that the wheel lacks, which says which stages have it."""
        return self._rows(self._lost_files(pattern))

    def _rows(self, files: list[_Lost]) -> tuple[str, ...]:
        return tuple(shortened([self._row(file) for file in files], _MOST_ROWS))

    @cached_property
    def _trees(self) -> dict[str, SourceTree]:
        trees = {}
        for stage, path in (("checkout", self._origin.checkout), ("sdist", self._origin.sdist)):
            if path:
                with suppress(WheelcheckError):  # The check still fails without this diagnosis.
                    trees[stage] = open_source(path, untracked=True)
        return trees

    def _row(self, file: _Lost) -> str:
        cells = {stage: "yes" if stage in file.stages else "no" for stage in (*self._trees, "wheel")}
        if "ignored" in file.stages:
            cells["checkout"] = "ignored by git"
        return "    ".join([file.path, *(f"{stage}: {answer}" for stage, answer in cells.items())])

    def _lost_files(self, pattern: str) -> list[_Lost]:
        found = {stage: self._find(pattern, tree, tree.files) for stage, tree in self._trees.items()}
        if not found.get("checkout"):
            found["ignored"] = self._find_on_disk(pattern)
        lost: dict[str, _Lost] = {}
        for stage, matches in found.items():
            for path in matches.keys() - self._wheel.layout.site.keys():
                lost.setdefault(path, _Lost(path, matches[path], set())).stages.add(stage)
        return [lost[path] for path in sorted(lost)]

    def _prefixes(self, tree: SourceTree) -> list[str]:
        """Return the folders of the source that may hold a package, such as 'src/' and ''."""
        folders = [posixpath.dirname(place) for place in tree.places(self._wheel).values()]
        return list(dict.fromkeys(posixpath.join(folder, "") for folder in (*folders, "src", "")))

    def _find(self, pattern: str, tree: SourceTree, files: Iterable[str]) -> dict[str, str]:
        """Map the installed path of each match to its path in the source."""
        matches = _globs.matcher(pattern)
        for prefix in self._prefixes(tree):
            below = {path.removeprefix(prefix): path for path in files if path.startswith(prefix)}
            if found := {path: source_path for path, source_path in below.items() if matches(path)}:
                return found
        return {path: source_path for path, source_path in tree.files_of(self._wheel).items() if matches(path)}

    def _find_on_disk(self, pattern: str) -> dict[str, str]:
        """Like `_find`, but among the checkout's files that git ignores or that the build's copy leaves out."""
        root, folder, tree = pattern.partition("/")[0], self._origin.checkout, self._trees.get("checkout")
        if not (folder and tree):
            return {}
        matches = _globs.matcher(pattern)
        ignored = {path: source_path for path, source_path in tree.ignored(self._wheel).items() if matches(path)}
        if ignored or _globs.is_glob(root):
            return ignored
        on_disk = []
        for prefix in self._prefixes(tree):
            top = folder / prefix / root
            for path in (top, *top.rglob("*")):
                if path.is_file():
                    on_disk.append(path.relative_to(folder).as_posix())
        return self._find(pattern, tree, on_disk)


def near_misses(pattern: str, names: Iterable[str]) -> list[str]:
    """Return the names that would match in another folder, in another letter case or without a typing mistake."""
    names = list(names)
    if inside := [name for name in names if name.startswith(f"{pattern}/")]:
        return [f"{pattern}/** (it is a folder of {len(inside):,})"]
    if not _globs.is_valid(pattern):
        return []
    folded = _globs.matcher(pattern.lower())
    if found := [name for name in names if folded(name.lower())]:
        return found
    folder, base = posixpath.split(pattern)
    if _globs.is_valid(base) and base.strip("*") and base not in ("__init__.py", "py.typed"):
        same_base = _globs.matcher(base)
        if found := [name for name in names if same_base(posixpath.basename(name))]:
            return get_close_matches(pattern, found[:2000], cutoff=0)
    nearby = [name for name in names if name.startswith(folder)] or names
    return get_close_matches(pattern, nearby[:2000], cutoff=0.8)
