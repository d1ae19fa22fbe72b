"""scikit-build-core: patterns as in .gitignore, over the source for the sdist and over the wheel for the wheel."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..._backends import PackageFile
from ..._backends.patterns import gitignore_matches
from ..._backends.scikit_build import ScikitBuild
from ..cover import cover
from ..edits import Edit, Remove, Set, Setting, add
from ..project import source_paths, top_places
from .recipe import Recipe

_SDIST_INCLUDE, _SDIST_EXCLUDE = (Setting("tool.scikit-build.sdist", key) for key in ("include", "exclude"))
_PACKAGES, _WHEEL_EXCLUDE = (Setting("tool.scikit-build.wheel", key) for key in ("packages", "exclude"))


class ScikitBuildRecipe(Recipe):
    """What CMake installs can be excluded here, but not added."""

    backend_class = ScikitBuild
    can_drop_what_is_built = True

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        if places := top_places(filter(self.project.is_in_a_lost_package, files)):
            yield from self._add_packages(places)
        installed = [file.path for file in self.project.in_packages]
        edits, excluded = self.remove_exact(_WHEEL_EXCLUDE, _matches_in_wheel, [file.path for file in files], installed)
        yield from edits
        # The backend tries each pattern on the path within the package too, so both forms need an exception.
        for pattern in cover(excluded, installed):
            within = pattern._replace(folder=pattern.folder.partition("/")[2])
            yield from add(_WHEEL_EXCLUDE, [f"!{pattern.as_gitignore()}", f"!{within.as_gitignore()}"])
        paths = source_paths(files)
        edits, excluded = self.remove_exact(_SDIST_EXCLUDE, _matches, paths, self.project.files)
        yield from edits
        unexplained = [path for path in paths if self.project.sdist_lacks(path) and not edits]
        yield from self._include({*excluded, *unexplained, *self.project.ignored.intersection(paths)})

    def ship_in_sdist(self, paths: list[str]) -> list[Edit]:
        edits, excluded = self.remove_exact(_SDIST_EXCLUDE, _matches, paths, self.project.files)
        return [*edits, *self._include(excluded if edits else set(paths))]

    def drop(self, files: list[PackageFile]) -> list[Edit]:
        patterns = cover((file.path for file in files), self.project.site, whole_folders=True)
        edits, _ = self.remove_exact(_PACKAGES, _matches, source_paths(files), source_paths(self.project.shipped))
        return edits or add(_WHEEL_EXCLUDE, (each.as_gitignore() for each in patterns))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return add(_SDIST_EXCLUDE, (each.as_gitignore() for each in self.project.to_exclude(paths)))

    def _add_packages(self, places: list[str]) -> Iterator[Edit]:
        """`packages` is a list of folders, or a table from each package's name to its folder."""
        if isinstance(self.table(_PACKAGES).get(_PACKAGES.key), dict):
            table = f"{_PACKAGES.table}.{_PACKAGES.key}"
            yield from (Set(Setting(table, posixpath.basename(place)), place) for place in places)
            return
        if self.project.misplaced and "src" in self.entries(_PACKAGES):
            yield Remove(_PACKAGES, "src")
        yield from add(_PACKAGES, places if self.entries(_PACKAGES) else [*self.project.roots.values(), *places])

    def _include(self, paths: set[str]) -> list[Edit]:
        return add(_SDIST_INCLUDE, (each.as_gitignore() for each in self.project.to_include(paths)))


def _matches(pattern: str, path: str) -> bool:
    return gitignore_matches([pattern], path)


def _matches_in_wheel(pattern: str, path: str) -> bool:
    return _matches(pattern, path) or _matches(pattern, path.partition("/")[2] or path)
