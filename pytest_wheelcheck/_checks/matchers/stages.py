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
from ..._edits.wanted_change import SHIP, WantedChange
from ..._errors import WheelcheckError
from ..._text import listing, shortened
from ..hints import tracked_elsewhere, with_change_advice
from ..rule import Evidence, Problem

_MOST_ROWS = 8


class _LostFile(NamedTuple):
    """A file that is missing from the wheel.

    `path` is where it would be installed, and `source_path` is where it is in the source. `stages` says where it was
    found: in the 'checkout', in the 'sdist', or 'ignored' if it is on disk but is ignored by git or left out of the
    build's copy of the checkout.
    """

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
        details = [self._row(_LostFile(pattern, pattern, set()))]
        if near := near_misses(path, wheel.archive.files):
            details.append(f"near: {listing(near, 3)}")
        problem = Problem(message, (path,), details=tuple(details))
        if pattern.endswith((".so", ".pyd")):
            hint = "an extension's suffix depends on the Python and the platform; use assert_extension()"
            return problem._replace(hint=hint)
        if any(name.startswith(f"{path}/") for name in wheel.archive.files):
            return problem._replace(hint=f"globs match files; for those in this folder, write {pattern}/**")
        if self._trees and not wanted_change.paths and not pattern.endswith("/py.typed"):
            stage = "checkout" if "checkout" in self._trees else "sdist"
            tree = self._trees[stage]
            nowhere = f"it is not in the {stage} either; correct the name, or create the file"
            return problem._replace(hint=tracked_elsewhere(pattern, tree, wheel) or nowhere)
        if pattern.startswith(("{", "*")):
            # A glob such as '*.json' or '{data}/...' is not inside a known package, so no setting can be suggested.
            return problem
        return with_change_advice(problem._replace(wanted_change=wanted_change), self._evidence)

    def lost(self, message: str, pattern: str, wanted_change: WantedChange = SHIP) -> Problem | None:
        """Return a problem if the checkout or the sdist has files that match `pattern` and the wheel lacks them."""
        # `pattern` may be a file name that is not a valid glob, such as '!a'. The caller still reports that file as
        # missing, only without saying where it was lost.
        files = self._lost_files(pattern) if _globs.is_valid(pattern) else []
        if not files:
            return None
        paths = tuple(file.path for file in files)
        problem = Problem(message, paths, details=self._rows(files))
        first = files[0]
        if self._is_left_out_of_our_copy(first):
            hint = (
                f"if {first.source_path} lies in a cache or a build folder, which our copy leaves out, add it to "
                "`include` in [tool.wheelcheck.build]; the backend has to ship it too"
            )
            return problem._replace(hint=hint)
        return with_change_advice(problem._replace(wanted_change=wanted_change), self._evidence)

    def _is_left_out_of_our_copy(self, file: _LostFile) -> bool:
        """Return whether the file is on disk, but was left out of the temporary copy that wheelcheck built from."""
        checkout = self._trees.get("checkout")
        if not (checkout and self._origin.checkout) or file.stages != {"ignored"}:
            return False
        return file.path not in checkout.ignored(self._wheel)

    def rows(self, pattern: str) -> tuple[str, ...]:
        """Return a line for each matching file that the wheel lacks. It says whether the checkout and sdist have it."""
        return self._rows(self._lost_files(pattern))

    def _rows(self, files: list[_LostFile]) -> tuple[str, ...]:
        rows = [self._row(file) for file in files]
        return tuple(shortened(rows, _MOST_ROWS))

    @cached_property
    def _trees(self) -> dict[str, SourceTree]:
        """The files of each known stage before the wheel, under the key 'checkout' or 'sdist'."""
        source = self._evidence.source_for_hints()
        checkout = (source.folder if source else None) or self._origin.checkout
        trees = {}
        for stage, path in (("checkout", checkout), ("sdist", self._origin.sdist)):
            if path:
                with suppress(WheelcheckError):  # This only adds detail to a failure, so an error is ignored.
                    trees[stage] = open_source(path, untracked=True)
        if source and not source.folder:
            trees.setdefault("sdist", source)
        return trees

    def _row(self, file: _LostFile) -> str:
        """Return a line such as 'demo/data.json    checkout: yes    sdist: no    wheel: no'."""
        cells = [file.path]
        for stage in (*self._trees, "wheel"):
            if stage == "checkout" and "ignored" in file.stages:
                answer = "ignored by git"
            else:
                answer = "yes" if stage in file.stages else "no"
            cells.append(f"{stage}: {answer}")
        return "    ".join(cells)

    def _lost_files(self, pattern: str) -> list[_LostFile]:
        matches_by_stage = {stage: self._find(pattern, tree, tree.files) for stage, tree in self._trees.items()}
        if not matches_by_stage.get("checkout"):
            matches_by_stage["ignored"] = self._find_on_disk(pattern)
        lost: dict[str, _LostFile] = {}
        for stage, matches in matches_by_stage.items():
            for path in matches.keys() - self._wheel.layout.site.keys():
                file = lost.setdefault(path, _LostFile(path, matches[path], set()))
                file.stages.add(stage)
        return [lost[path] for path in sorted(lost)]

    def _prefixes(self, tree: SourceTree) -> list[str]:
        """Return the folders of the source that may hold a package, such as 'src/' and ''."""
        folders = [posixpath.dirname(place) for place in tree.places(self._wheel).values()]
        prefixes = [posixpath.join(folder, "") for folder in (*folders, "src", "")]
        return list(dict.fromkeys(prefixes))

    def _find(self, pattern: str, tree: SourceTree, files: Iterable[str]) -> dict[str, str]:
        """Return the `files` that would match `pattern` once installed, as {installed path: source path}."""
        matches = _globs.matcher(pattern)
        for prefix in self._prefixes(tree):
            source_paths = {}
            for source_path in files:
                path = source_path.removeprefix(prefix)
                if source_path.startswith(prefix) and matches(path):
                    source_paths[path] = source_path
            if source_paths:
                return source_paths
        return {path: source_path for path, source_path in tree.files_of(self._wheel).items() if matches(path)}

    def _find_on_disk(self, pattern: str) -> dict[str, str]:
        """Like `_find`, but search the files on disk that git ignores or that were not copied for the build."""
        root = pattern.partition("/")[0]
        tree = self._trees.get("checkout")
        folder = tree.folder if tree else None
        if not (folder and tree):
            return {}
        matches = _globs.matcher(pattern)
        ignored = {path: source_path for path, source_path in tree.ignored(self._wheel).items() if matches(path)}
        if ignored or _globs.is_glob(root):
            return ignored
        on_disk = []
        for prefix in self._prefixes(tree):
            top = folder / prefix / root
            with suppress(OSError):  # The name may be too long for the file system, or the folder unreadable.
                for path in (top, *top.rglob("*")):
                    if path.is_file():
                        on_disk.append(path.relative_to(folder).as_posix())
        return self._find(pattern, tree, on_disk)


def near_misses(pattern: str, names: Iterable[str]) -> list[str]:
    """Return names to suggest for a pattern that matched nothing.

    They differ from the pattern in letter case, in their folder, or by a likely typo.
    """
    names = list(names)
    inside = [name for name in names if name.startswith(f"{pattern}/")]
    if inside:
        return [f"{pattern}/** (it is a folder of {len(inside):,})"]
    if not _globs.is_valid(pattern):
        return []

    matches_lower_case = _globs.matcher(pattern.lower())
    in_other_case = [name for name in names if matches_lower_case(name.lower())]
    if in_other_case:
        return in_other_case

    folder, base = posixpath.split(pattern)
    is_distinctive = base.strip("*") and base not in ("__init__.py", "py.typed")
    if is_distinctive and _globs.is_valid(base):
        matches_base = _globs.matcher(base)
        in_other_folder = [name for name in names if matches_base(posixpath.basename(name))]
        if in_other_folder:
            return get_close_matches(pattern, in_other_folder[:2000], cutoff=0)

    in_same_folder = [name for name in names if name.startswith(folder)]
    candidates = in_same_folder or names
    return get_close_matches(pattern, candidates[:2000], cutoff=0.8)
