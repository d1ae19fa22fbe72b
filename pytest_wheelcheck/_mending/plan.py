"""From goals to the fix, by way of the files concerned and the project's backend."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .. import _globs
from .._sources.buildsystem import PackageFile
from .backends import recipe_for
from .edits import Create, Edit, Fix
from .goal import Goal
from .project import Project, source_paths


@dataclass
class Moves:
    """The files of the source that are to enter or leave each archive. `to_create` are among `into_wheel`."""

    into_wheel: set[PackageFile] = field(default_factory=set)
    out_of_wheel: set[PackageFile] = field(default_factory=set)
    into_sdist: set[str] = field(default_factory=set)
    out_of_sdist: set[str] = field(default_factory=set)
    to_create: set[PackageFile] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.into_wheel or self.out_of_wheel or self.into_sdist or self.out_of_sdist)


def moves_for(project: Project, goals: Iterable[Goal]) -> Moves:
    """A file that the source lacks is passed over, since no setting can ship it."""
    moves = Moves()
    for action, paths, archive in goals:
        if (action, archive) == ("ship", "wheel"):
            moves.to_create.update(_markers_to_create(project, paths))
            moves.into_wheel.update(project.lost(paths), moves.to_create)
        elif archive == "wheel":
            named = set(paths)
            moves.out_of_wheel.update(file for file in project.shipped if file.path in named)
        elif action == "ship":
            moves.into_sdist.update(filter(project.sdist_lacks, _in_source(project, paths)))
        else:
            moves.out_of_sdist.update(paths)
    moves.into_sdist -= set(source_paths(moves.into_wheel))  # the wheel is built from the sdist
    return moves


def fix_for(project: Project, moves: Moves) -> Fix:
    """It has no edits if the backend is unknown, or nothing in its configuration explains the fault."""
    recipe = recipe_for(project)
    created = sorted(source_paths(moves.to_create))
    edits: list[Edit] = [Create(path) for path in created]
    to_ship = moves.into_wheel if recipe.must_be_told_of_data else moves.into_wheel - moves.to_create
    if to_ship:
        edits += recipe.ship(sorted(to_ship))
    if moves.into_sdist:
        edits += recipe.ship_in_sdist(sorted(moves.into_sdist))
    if moves.out_of_wheel:
        edits += recipe.drop(sorted(moves.out_of_wheel))
    if moves.out_of_sdist:
        edits += recipe.drop_from_sdist(sorted(moves.out_of_sdist))
    edits = [edit for at, edit in enumerate(edits) if edit not in edits[:at]]
    entering = {*source_paths(moves.into_wheel), *moves.into_sdist}
    untracked = set(entering & project.untracked)
    if project.is_in_git:
        untracked.update(edit.path for edit in edits if isinstance(edit, Create))
    is_gitignored = project.backend.obeys_gitignore and not entering.isdisjoint(project.ignored)
    cause = f"{project.backend.name} leaves out what .gitignore matches" if is_gitignored else ""
    return Fix(tuple(edits), cause, tuple(sorted(untracked)))


def with_their_like(project: Project, goal: Goal) -> Goal:
    """The goal, and the files of the same kind beside its own that were lost as well, for one cause loses them all."""
    if (goal.action, goal.archive) != ("ship", "wheel"):
        return goal
    lost = {_kind(file) for file in project.lost(goal.paths)}
    alike = (file for file in project.in_packages if _kind(file) in lost and file.source_path not in project.ignored)
    return goal._replace(paths=(*goal.paths, *(file.path for file in alike if not project.backend.excludes(file))))


def _kind(file: PackageFile) -> tuple[str, str]:
    return posixpath.dirname(file.path), posixpath.splitext(file.path)[1]


def _markers_to_create(project: Project, paths: Iterable[str]) -> Iterator[PackageFile]:
    """py.typed is the one file whose contents we know."""
    for path in paths:
        if posixpath.basename(path) == "py.typed" and not project.find(path) and project.wheel:
            place = project.source.source_path(project.wheel, path)
            if place and any(each.startswith(place.removesuffix("py.typed")) for each in project.files):
                yield PackageFile(path, place)


def _in_source(project: Project, patterns: Iterable[str]) -> Iterator[str]:
    """Without a checkout, a plain path is taken to be in it."""
    for pattern in patterns:
        is_glob = _globs.is_glob(pattern) and _globs.is_valid(pattern)
        if pattern in project.files or not (project.source.folder or is_glob):
            yield pattern
        elif is_glob:
            yield from filter(_globs.matcher(pattern), project.files)
        else:
            yield from (path for path in project.files if path.startswith(f"{pattern}/"))
