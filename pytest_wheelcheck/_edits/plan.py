"""Planning a fix: first which files have to move, then which edits make the project's backend move them."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator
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


def moves_for(project: Project, changes: Iterable[WantedChange | Correction]) -> Moves:
    """Find the files that the changes are about. A file that the source lacks is skipped, as no setting can ship it."""
    moves = Moves()
    for change in changes:
        if isinstance(change, Correction):
            moves.corrections.add(change)
            continue
        action, paths, archive, needed = change
        if (action, archive) == ("ship", "wheel"):
            moves.to_create.update(_py_typed_to_create(project, paths))
            files = _to_restore(project, paths)
            if needed:
                files = _without_other_exclusions(project, files, needed)
            moves.into_wheel.update(files, moves.to_create)
        elif archive == "wheel":
            moves.out_of_wheel.update(_droppable(project, set(paths)))
        elif action == "ship":
            for path in _in_source(project, paths):
                if project.sdist_lacks(path):
                    moves.into_sdist.add(path)
        else:
            moves.out_of_sdist.update(paths)
    if not project.misplaced.isdisjoint(source_paths(moves.into_wheel | moves.out_of_wheel)):
        _move_out_of_src(project, moves)
    # The wheel is built from the sdist, so the edit that ships a file in the wheel ships it in the sdist too.
    moves.into_sdist -= set(source_paths(moves.into_wheel))
    return moves


def _to_restore(project: Project, paths: Collection[str]) -> set[PackageFile]:
    """Return the lost files at these paths, with the rest of each excluded package that holds one of them.

    A package is restored without the files that have an exclusion of their own, such as `*.csv`. They may be private.
    """
    # `ship_module` asks for both 'demo/cli.py' and 'demo/cli'. Any other folder is wanted with all its files.
    modules = {path.removesuffix(".py") for path in paths if path.endswith(".py")}
    packages = modules.intersection(paths)
    files = set(project.lost(path for path in paths if path not in packages))
    for package in packages | _excluded_packages(project, files):
        for file in project.lost([package]):
            if not _has_its_own_exclusion(project, file, package):
                files.add(file)
    return files


def _without_other_exclusions(project: Project, files: set[PackageFile], needed: Iterable[str]) -> set[PackageFile]:
    """Return the files that are excluded, if at all, only by patterns that exclude a needed file too."""
    patterns_to_undo = set()
    for file in project.lost(needed):
        patterns_to_undo.update(project.backend.excluding(file))
    return {file for file in files if patterns_to_undo.issuperset(project.backend.excluding(file))}


def _has_its_own_exclusion(project: Project, file: PackageFile, package: str) -> bool:
    """Return whether a pattern excludes a file and not the package around it, as `*.csv` does."""
    within_package = file.path.removeprefix(f"{package}/")
    source_folder = file.source_path.removesuffix(f"/{within_package}")
    init = PackageFile(f"{package}/__init__.py", f"{source_folder}/__init__.py")
    return not set(project.backend.excluding(file)).issubset(project.backend.excluding(init))


def _excluded_packages(project: Project, files: Iterable[PackageFile]) -> set[str]:
    """Return the folder of each package that holds one of these modules and that the configuration excludes whole.

    The fix ships such a package whole, because a module seldom works without the rest of its package.
    """
    packages = set()
    for file in files:
        if not file.path.endswith(".py") or not project.backend.excludes(file):
            continue
        for folder in project.lost_folders_above(file):
            if project.find(f"{folder}/__init__.py"):
                packages.add(folder)
                break
    return packages


def fix_for(project: Project, moves: Moves) -> Fix:
    """Return the fix. It has no edits if the backend is unknown, or nothing in its configuration explains the fault."""
    edits = _edits_for(project, moves)
    entering = moves.into_sdist.union(source_paths(moves.into_wheel))
    untracked = entering & project.untracked
    if project.source.is_in_git:
        for edit in edits:
            if isinstance(edit, Create):
                untracked.add(edit.path)
    cause = ""
    if project.backend.obeys_gitignore and not entering.isdisjoint(project.ignored):
        cause = f"{project.backend.name} leaves out what .gitignore matches"
    ignored = (entering & project.ignored) - project.source.files
    return Fix(tuple(edits), cause, tuple(sorted(untracked)), tuple(sorted(ignored)))


def _edits_for(project: Project, moves: Moves) -> list[Edit]:
    """Ask the backend's recipe for the edits. Repeats are removed, and the optional edits come last."""
    recipe_class = recipe_for(project)
    recipe = recipe_class(project, moves.out_of_wheel)
    created = sorted(source_paths(moves.to_create))
    edits: list[Edit] = [Create(path) for path in created]
    to_ship = moves.into_wheel if recipe.must_be_told_of_data else moves.into_wheel - moves.to_create
    if to_ship:
        edits += recipe.ship(sorted(to_ship))
    if moves.into_sdist:
        edits += recipe.ship_in_sdist(sorted(moves.into_sdist))
    # A file that both leaves and enters the wheel only moves to another path, so it must not be excluded.
    entering = set(source_paths(to_ship))
    to_drop = [file for file in moves.out_of_wheel if file.source_path not in entering]
    if to_drop:
        edits += recipe.drop(sorted(to_drop))
    if moves.out_of_sdist:
        edits += recipe.drop_from_sdist(sorted(moves.out_of_sdist))
    for correction in sorted(moves.corrections):
        edits += recipe.declarations(project).edits_for(correction)
    distinct = {repr(edit): edit for edit in edits}  # An edit that holds a list has no hash, so its repr is the key.
    return sorted(distinct.values(), key=lambda edit: isinstance(edit, DeclareByHand))


def with_similar_files(project: Project, change: WantedChange) -> WantedChange:
    """Extend a request to ship missing files with the similar files, which are usually missing for the same reason.

    A file is similar if it has the same folder and suffix as a missing file. If a missing data file is below a folder
    that the wheel lacks entirely, all of that folder is searched: with no locale/ in the wheel, locale/de/demo.mo also
    adds locale/fr/demo.mo.
    """
    if (change.action, change.archive) != ("ship", "wheel"):
        return change
    lost_kinds = set()
    lost_trees = set()
    for file in project.lost(change.paths):
        folder, suffix = kind_of(file.path)
        if not suffix:  # Files without a suffix, such as LICENSE and VERSION, have nothing in common.
            continue
        lost_kinds.add((folder, suffix))
        lost_folders = project.lost_folders_above(file)
        if lost_folders and suffix != ".py":
            lost_trees.add((lost_folders[0], suffix))
    for tree, suffix in lost_trees:
        lost_kinds.update((posixpath.dirname(file.path), suffix) for file in project.find(tree))
    similar = []
    for kind in lost_kinds:
        for file in project.of_kind(kind):
            if file.source_path not in project.ignored and not project.backend.excludes(file):
                similar.append(file.path)
    return change._replace(paths=(*change.paths, *sorted(similar)))


def _droppable(project: Project, paths: set[str]) -> list[PackageFile]:
    """Return the files among the wheel's `paths` that an edit of the configuration can remove from the wheel.

    An extension module that the build compiled is never returned. If it is in the wrong place, it has to be moved and
    not removed.
    """
    files = [file for file in project.shipped if file.path in paths]
    from_the_source = {file.path for file in files}
    built = paths.intersection(project.site) - from_the_source
    if not recipe_for(project).can_drop_what_is_built:
        # This backend can exclude only source files. A generated file counts as one if it is in the sdist, as PKG-INFO
        # is, because the wheel is built from the sdist.
        built &= set(project.sdist or ())
    for path in built:
        if not is_extension(path):
            files.append(PackageFile(path, path))
    return files


def _move_out_of_src(project: Project, moves: Moves) -> None:
    """Change `moves` so that the files which the wheel installs as src/demo/... are installed as demo/... instead.

    These files are the project's own packages, so merely removing them would leave the wheel empty.
    """
    wanted_in_src = {file for file in moves.into_wheel if file.path.startswith("src/")}
    moves.into_wheel -= wanted_in_src
    for path in project.misplaced.union(file.path for file in wanted_in_src):
        moves.into_wheel.add(PackageFile(path.removeprefix("src/"), path))
    for path in project.misplaced:
        moves.out_of_wheel.add(PackageFile(path, path))


def _py_typed_to_create(project: Project, paths: Iterable[str]) -> Iterator[PackageFile]:
    """Yield each py.typed among `paths` that does not exist in the source, and so has to be created.

    Any other file that the source lacks cannot be created, because its contents are unknown. A py.typed is empty.
    """
    for path in paths:
        if posixpath.basename(path) != "py.typed" or project.find(path) or not project.wheel:
            continue
        source_path = project.source.source_path(project.wheel, path)
        if not source_path:
            continue
        package_folder = source_path.removesuffix("py.typed")
        if any(file.startswith(package_folder) for file in project.files):
            yield PackageFile(path, source_path)


def _in_source(project: Project, patterns: Iterable[str]) -> Iterator[str]:
    """Yield the source files that the paths, folders and globs name. Without a checkout, a plain path is trusted."""
    for pattern in patterns:
        is_glob = _globs.is_glob(pattern) and _globs.is_valid(pattern)
        is_trusted = not project.source.folder and not is_glob
        if pattern in project.files or is_trusted:
            yield pattern
        elif is_glob:
            matches = _globs.matcher(pattern)
            yield from (path for path in project.files if matches(path))
        else:
            yield from project.files_below(pattern)
