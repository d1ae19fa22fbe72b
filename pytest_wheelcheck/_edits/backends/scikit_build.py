"""The edits for scikit-build-core.

Its patterns are as in .gitignore. Those for the sdist match source paths, and those for the wheel installed paths.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..._backends import PackageFile
from ..._backends.patterns import gitignore_line_matches
from ..._backends.scikit_build import ScikitBuild
from ..cover import as_gitignore_lines, cover
from ..edits import Edit, Remove, Set, Setting, add
from ..project import source_paths, source_roots
from .recipe import Recipe

_SDIST_INCLUDE = Setting("tool.scikit-build.sdist", "include")
_SDIST_EXCLUDE = Setting("tool.scikit-build.sdist", "exclude")
_PACKAGES = Setting("tool.scikit-build.wheel", "packages")
_WHEEL_EXCLUDE = Setting("tool.scikit-build.wheel", "exclude")


class ScikitBuildRecipe(Recipe):
    """The recipe for scikit-build-core. It can exclude a file that CMake installs, but cannot add one."""

    backend_class = ScikitBuild
    can_drop_what_is_built = True

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Add missing packages, and undo the exclusions of both archives. Use `sdist.include` for the rest."""
        new_packages = source_roots(self.project.in_lost_packages(files))
        if new_packages:
            yield from self._add_packages(new_packages)
        yield from self._stop_excluding_from_wheel(files)
        paths = source_paths(files)
        removals, still_excluded = self.remove_exact(_SDIST_EXCLUDE, gitignore_line_matches, paths, self.project.files)
        yield from removals
        to_include = still_excluded | self.project.ignored.intersection(paths)
        # If no exclusion was removed, something else keeps the missing files out of the sdist. Listing them in
        # `sdist.include` brings them in.
        if not removals:
            to_include.update(path for path in paths if self.project.sdist_lacks(path))
        yield from self._include(to_include)

    def _stop_excluding_from_wheel(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Remove the exclusions that match only these files, and add negated patterns after the wider ones."""
        wanted = [file.path for file in files]
        installed = [file.path for file in self.project.in_packages]
        removals, still_excluded = self.remove_exact(_WHEEL_EXCLUDE, _matches_in_wheel, wanted, installed)
        yield from removals
        # scikit-build-core tries each exclusion on two forms of a path, such as demo/data/a.json and data/a.json. So a
        # negated pattern is needed for each form.
        for pattern in cover(still_excluded, installed):
            within_package = pattern._replace(folder=pattern.folder.partition("/")[2])
            yield from add(_WHEEL_EXCLUDE, [f"!{pattern.as_gitignore()}", f"!{within_package.as_gitignore()}"])

    def ship_in_sdist(self, paths: list[str]) -> list[Edit]:
        removals, still_excluded = self.remove_exact(_SDIST_EXCLUDE, gitignore_line_matches, paths, self.project.files)
        to_include = still_excluded if removals else set(paths)
        return removals + self._include(to_include)

    def drop(self, files: list[PackageFile]) -> list[Edit]:
        removals, _ = self.remove_exact(
            _PACKAGES, gitignore_line_matches, source_paths(files), source_paths(self.project.shipped)
        )
        if removals:
            return removals
        unwanted = [file.path for file in files]
        return add(_WHEEL_EXCLUDE, as_gitignore_lines(cover(unwanted, self.project.site, whole_folders=True)))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return add(_SDIST_EXCLUDE, as_gitignore_lines(self.project.patterns_to_exclude(paths)))

    def _add_packages(self, folders: list[str]) -> Iterator[Edit]:
        """Add folders to `packages`, which is either a list, or a table from each package's name to its folder."""
        if isinstance(self.table(_PACKAGES).get(_PACKAGES.key), dict):
            table = f"{_PACKAGES.table}.{_PACKAGES.key}"
            for folder in folders:
                yield Set(Setting(table, posixpath.basename(folder)), folder)
            return
        if self.project.misplaced and "src" in self.entries(_PACKAGES):
            yield Remove(_PACKAGES, "src")
        # Once `packages` is set, the backend stops looking for a package, so a new list repeats what it found.
        discovered = [] if self.entries(_PACKAGES) else list(self.project.roots.values())
        yield from add(_PACKAGES, discovered + folders)

    def _include(self, paths: set[str]) -> list[Edit]:
        return add(_SDIST_INCLUDE, as_gitignore_lines(self.project.patterns_to_include(paths)))


def _matches_in_wheel(pattern: str, path: str) -> bool:
    """Return whether a pattern matches an installed path, either whole or without its top-level package."""
    within_package = path.partition("/")[2] or path
    return gitignore_line_matches(pattern, path) or gitignore_line_matches(pattern, within_package)
