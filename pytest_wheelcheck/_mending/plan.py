"""Planning a fix: first which files have to move, then which edits make the project's backend move them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .. import _globs
from .._backends import PackageFile
from .._finding import Correction
from .._wheel.layout import is_extension
from .backends import recipe_for
from .edits import Create, DeclareByHand, Edit, Fix
from .project import Project, kind_of, source_paths
from .wanted_change import WantedChange


@dataclass
class Moves:
    """The source files that are to enter or leave each archive.

    Attributes:
        to_create: Those files of `into_wheel` that do not exist yet.
        corrections: The changes to the metadata that belong to the same fix.
    """

    into_wheel: set[PackageFile] = field(default_factory=set)
    out_of_wheel: set[PackageFile] = field(default_factory=set)
    into_sdist: set[str] = field(default_factory=set)
    out_of_sdist: set[str] = field(default_factory=set)
    to_create: set[PackageFile] = field(default_factory=set)
    corrections: set[Correction] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.into_wheel or self.out_of_wheel or self.into_sdist or self.out_of_sdist)


def moves_for(project: Project, wanted_changes: Iterable[WantedChange | Correction]) -> Moves:
    """Find the files that the changes are about. A file that the source lacks is skipped, as no setting can ship it."""
    moves = Moves()
    for wanted_change in wanted_changes:
        if isinstance(wanted_change, Correction):
            moves.corrections.add(wanted_change)
            continue
        action, paths, archive = wanted_change
        if (action, archive) == ("ship", "wheel"):
            moves.to_create.update(_markers_to_create(project, paths))
            moves.into_wheel.update(project.lost(paths), moves.to_create)
        elif archive == "wheel":
            moves.out_of_wheel.update(_droppable(project, set(paths)))
        elif action == "ship":
            moves.into_sdist.update(filter(project.sdist_lacks, _in_source(project, paths)))
        else:
            moves.out_of_sdist.update(paths)
    if not project.misplaced.isdisjoint(source_paths(moves.into_wheel | moves.out_of_wheel)):
        _move_out_of_src(project, moves)
    moves.into_sdist -= set(source_paths(moves.into_wheel))  # the wheel is built from the sdist
    return moves


def fix_for(project: Project, moves: Moves) -> Fix:
    """Return the fix. It has no edits if the backend is unknown, or nothing in its configuration explains the fault."""
    recipe = recipe_for(project)(project, moves.out_of_wheel)
    created = sorted(source_paths(moves.to_create))
    edits: list[Edit] = [Create(path) for path in created]
    to_ship = moves.into_wheel if recipe.must_be_told_of_data else moves.into_wheel - moves.to_create
    if to_ship:
        edits += recipe.ship(sorted(to_ship))
    if moves.into_sdist:
        edits += recipe.ship_in_sdist(sorted(moves.into_sdist))
    moved = set(source_paths(to_ship))
    if to_drop := [file for file in moves.out_of_wheel if file.source_path not in moved]:
        edits += recipe.drop(sorted(to_drop))
    if moves.out_of_sdist:
        edits += recipe.drop_from_sdist(sorted(moves.out_of_sdist))
    for correction in sorted(moves.corrections):
        edits += recipe.declarations(project).edits_for(correction)
    edits = list({repr(edit): edit for edit in edits}.values())  # drops repeats; an edit with a list has no hash
    edits.sort(key=lambda edit: isinstance(edit, DeclareByHand))
    entering = {*source_paths(moves.into_wheel), *moves.into_sdist}
    untracked = set(entering & project.untracked)
    if project.is_in_git:
        untracked.update(edit.path for edit in edits if isinstance(edit, Create))
    is_gitignored = project.backend.obeys_gitignore and not entering.isdisjoint(project.ignored)
    cause = f"{project.backend.name} leaves out what .gitignore matches" if is_gitignored else ""
    ignored = (entering & project.ignored) - project.source.files
    return Fix(tuple(edits), cause, tuple(sorted(untracked)), tuple(sorted(ignored)))


def with_similar_files(project: Project, wanted_change: WantedChange) -> WantedChange:
    """Extend a change to the files with the folder and suffix of its lost files. One cause usually loses all."""
    if (wanted_change.action, wanted_change.archive) != ("ship", "wheel"):
        return wanted_change
    # Files without a suffix, such as LICENSE and VERSION, have nothing in common.
    lost = {kind_of(file.path) for file in project.lost(wanted_change.paths) if posixpath.splitext(file.path)[1]}
    similar = []
    for kind in lost:
        for file in project.of_kind(kind):
            if file.source_path not in project.ignored and not project.backend.excludes(file):
                similar.append(file.path)
    return wanted_change._replace(paths=(*wanted_change.paths, *sorted(similar)))


def _droppable(project: Project, paths: set[str]) -> list[PackageFile]:
    """Return the files that an edit can drop. A built extension module is not among them: it needs to be moved."""
    files = [file for file in project.shipped if file.path in paths]
    built = paths.intersection(project.site).difference(file.path for file in files)
    if not recipe_for(project).can_drop_what_is_built:
        built &= set(project.sdist or ())  # to the wheel's build, the sdist's PKG-INFO is a source like any other
    return files + [PackageFile(path, path) for path in built if not is_extension(path)]


def _move_out_of_src(project: Project, moves: Moves) -> None:
    """Move the files that ship as src/demo/... to demo/..., because only to drop them would empty the wheel."""
    paths = project.misplaced.union(file.path for file in moves.into_wheel if file.path.startswith("src/"))
    moves.into_wheel = {file for file in moves.into_wheel if file.path not in paths}
    moves.into_wheel.update(PackageFile(path.removeprefix("src/"), path) for path in paths)
    moves.out_of_wheel.update(PackageFile(path, path) for path in project.misplaced)


def _markers_to_create(project: Project, paths: Iterable[str]) -> Iterator[PackageFile]:
    """Yield each py.typed that the source lacks. It is the only file that we can create, since it is empty."""
    for path in paths:
        if posixpath.basename(path) == "py.typed" and not project.find(path) and project.wheel:
            place = project.source.source_path(project.wheel, path)
            if place and any(each.startswith(place.removesuffix("py.typed")) for each in project.files):
                yield PackageFile(path, place)


def _in_source(project: Project, patterns: Iterable[str]) -> Iterator[str]:
    """Yield the source files that the paths, folders and globs name. Without a checkout, a plain path is trusted."""
    for pattern in patterns:
        is_glob = _globs.is_glob(pattern) and _globs.is_valid(pattern)
        if pattern in project.files or not (project.source.folder or is_glob):
            yield pattern
        elif is_glob:
            yield from filter(_globs.matcher(pattern), project.files)
        else:
            yield from project.files_below(pattern)
