"""For a file that the wheel lacks: the stage that lost it, the fix, and names that come close."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from ... import _globs
from ..._analysis.compare.source import SourceTree, open_source
from ..._api.wheel import Wheel
from ..._errors import WheelcheckError
from ..._text import listing, shortened
from .. import backends as _backends

_MOST_ROWS = 8


class Stages:
    """The checkout and the sdist behind a wheel, as far as they are known. They are listed only for a failure."""

    def __init__(self, wheel: Wheel) -> None:
        self._wheel = wheel._facts
        self._folder = wheel._origin.checkout
        self._sdist = wheel._origin.sdist

    @cached_property
    def _trees(self) -> dict[str, SourceTree]:
        paths = {"checkout": self._folder, "sdist": self._sdist}
        return {stage: tree for stage, path in paths.items() if path and (tree := _try_to_open(path))}

    def explain(self, pattern: str) -> Iterator[str]:
        """Lines for a path or glob that matches nothing in the wheel."""
        if lines := self.explain_rest(pattern):
            yield from lines
            return
        wheel = self._wheel
        yield "    ".join([pattern, *(f"{stage}: no" for stage in self._trees), "wheel: no"])
        if near := near_misses(wheel.expand(pattern), wheel.archive.files):
            yield f"near: {listing(near, 3)}"
        if pattern.endswith((".so", ".pyd")):
            yield "fix: an extension's suffix depends on the Python and the platform; use assert_extension()"
        elif self._trees:
            yield f"fix: it is not in the {next(iter(self._trees))} either; correct the name, or create the file"
        elif not pattern.startswith(("{", "*")):
            yield self.fix(_backends.how_to_ship(wheel.backend, pattern))

    def explain_rest(self, pattern: str) -> list[str]:
        """Lines for the matches that an earlier stage has and the wheel lacks; none if there are no such files."""
        lost, holders = self._lost(pattern)
        if not lost:
            return []
        path, there = min(lost.items())
        if "ignored" in holders[path]:
            fix = f"fix: commit {there}, or add it to `include` in [tool.wheelcheck.build] if it is generated"
        elif "sdist" in self._trees and "sdist" not in holders[path]:
            fix = self.fix(_backends.how_to_ship_in_sdist(self._wheel.backend, path, there))
        else:
            fix = self.fix(_backends.how_to_ship(self._wheel.backend, path, there))
        return [*self._rows(holders), fix]

    def rows(self, pattern: str) -> list[str]:
        """For each such file, the stages that have it."""
        return self._rows(self._lost(pattern)[1])

    def _rows(self, by_path: dict[str, set[str]]) -> list[str]:
        def cell(stage: str, holders: set[str]) -> str:
            ignored = stage == "checkout" and "ignored" in holders
            return f"{stage}: {'ignored by git' if ignored else 'yes' if stage in holders else 'no'}"

        holders = sorted(by_path.items())
        rows = ["    ".join([path, *(cell(stage, has) for stage in self._trees), "wheel: no"]) for path, has in holders]
        return shortened(rows, _MOST_ROWS)

    def _lost(self, pattern: str) -> tuple[dict[str, str], dict[str, set[str]]]:
        """For each match that the wheel lacks: its place in the source, and the stages that have it."""
        found = {stage: self._find(pattern, tree) for stage, tree in self._trees.items()}
        if not any(found.values()):
            found["ignored"] = self._find_on_disk(pattern)
        places: dict[str, str] = {}
        holders: dict[str, set[str]] = {}
        for stage, matches in found.items():
            for path in matches.keys() - self._wheel.layout.site.keys():
                places[path] = matches[path]
                holders.setdefault(path, set()).add(stage)
        return places, holders

    def fix(self, advice: str) -> str:
        return f"fix ({self._wheel.backend}): {advice}" if self._wheel.backend else f"fix: {advice}"

    def _prefixes(self, tree: SourceTree) -> list[str]:
        folders = [posixpath.dirname(place) for place in tree.places(self._wheel).values()]
        return list(dict.fromkeys(f"{folder}/" if folder else "" for folder in (*folders, "src", "")))

    def _find(self, pattern: str, tree: SourceTree, files: Iterable[str] = ()) -> dict[str, str]:
        """Where each match would install, to where it is."""
        matches = _globs.matcher(pattern)
        files = list(files or tree.files)
        for prefix in self._prefixes(tree):
            below = (path for path in files if path.startswith(prefix))
            if found := {path[len(prefix) :]: path for path in below if matches(path[len(prefix) :])}:
                return found
        return {path: there for path, there in tree.files_of(self._wheel).items() if matches(path)}

    def _find_on_disk(self, pattern: str) -> dict[str, str]:
        root = pattern.partition("/")[0]
        if not (self._folder and "checkout" in self._trees) or _globs.is_glob(root):
            return {}
        tree = self._trees["checkout"]
        tops = [self._folder / prefix / root for prefix in self._prefixes(tree)]
        paths = (path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
        files = [path.relative_to(self._folder).as_posix() for path in paths]
        return self._find(pattern, tree, files) if files else {}


def _try_to_open(path: Path) -> SourceTree | None:
    try:
        return open_source(path, untracked=True)
    except WheelcheckError:
        return None  # the verdict stands without the diagnosis


def near_misses(pattern: str, names: Iterable[str]) -> list[str]:
    """Names that would match in another folder or letter case, or with a slip mended."""
    names = list(names)
    if inside := [name for name in names if name.startswith(f"{pattern}/")]:
        return [f"{pattern}/** (it is a folder of {len(inside):,})"]
    if not _globs.is_valid(pattern):
        return []
    folded = _globs.matcher(pattern.lower())
    if found := [name for name in names if folded(name.lower())]:
        return found
    folder, base = posixpath.split(pattern)
    if base.strip("*") and base not in ("__init__.py", "py.typed"):
        same_base = _globs.matcher(base)
        if found := [name for name in names if same_base(posixpath.basename(name))]:
            return get_close_matches(pattern, found[:2000], cutoff=0)
    nearby = [name for name in names if name.startswith(folder)] or names
    return get_close_matches(pattern, nearby[:2000], cutoff=0.8)
