"""pdm-backend: globs from the project's folder, in lists that replace their defaults."""

from __future__ import annotations

from collections.abc import Iterator

from ..._backends import PackageFile
from ..._backends.patterns import found_by_glob
from ..._backends.pdm import Pdm
from ..._wheel.litter import litter_of
from ..cover import cover
from ..edits import Edit, Setting, add
from ..project import source_paths, top_places
from .recipe import Recipe, unmatched

_INCLUDES, _EXCLUDES, _SOURCE_INCLUDES = (
    Setting("tool.pdm.build", key) for key in ("includes", "excludes", "source-includes")
)


class PdmRecipe(Recipe):
    backend_class = Pdm

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        paths = source_paths(files)
        for place in (_EXCLUDES, _SOURCE_INCLUDES):
            yield from self._stop_excluding(place, paths)
        # Once `includes` is set, pdm-backend stops looking for packages.
        found = [] if self.entries(_INCLUDES) else list(self.project.roots.values())
        taken = found or self.patterns(_INCLUDES)
        unnamed_paths = set(unmatched(paths, taken, _matches))
        unnamed = [file for file in files if file.source_path in unnamed_paths]
        packages = top_places(filter(self.project.is_in_a_lost_package, unnamed))
        rest = [file.source_path for file in unnamed if not self.project.is_in_a_lost_package(file)]
        if unnamed:
            globs = [each.as_glob() for each in self.project.to_include(rest)]
            yield from add(_INCLUDES, [*found, *packages, *globs])

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        """Use `source-includes` only for files outside the packages, because it keeps its files out of the wheel."""
        packages = [path.removesuffix("__init__.py") for path in self.project.sdist or () if "/__init__.py" in path]
        inside = [path for path in paths if path.startswith(tuple(packages)) and not path.startswith("tests/")]
        yield from self._stop_excluding(_EXCLUDES, paths)
        if self.entries(_INCLUDES):
            unnamed = unmatched(inside, self.patterns(_INCLUDES), _matches)
            yield from add(_INCLUDES, (each.as_glob() for each in self.project.to_include(unnamed)))
        outside = sorted(set(paths).difference(inside))
        yield from self._keep_in_sdist_alone([each.as_path() for each in self.project.to_include(outside)])

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        paths = source_paths(files)
        removal = self.remove_exact(_INCLUDES, _matches, paths, source_paths(self.project.shipped))
        if len(removal.edits) < len(self.entries(_INCLUDES)):
            yield from removal.edits
        litter = list(filter(litter_of, paths))
        yield from self.drop_from_sdist(litter)
        others = self.project.to_exclude(set(paths).difference(litter))
        yield from self._keep_in_sdist_alone([each.as_path() for each in others])

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return add(_EXCLUDES, (each.as_path() for each in self.project.to_exclude(paths)))

    def _keep_in_sdist_alone(self, patterns: list[str]) -> list[Edit]:
        """Add to `source-includes`. A new list replaces the default, which is ["tests"], so it repeats that."""
        if not patterns:
            return []
        has_tests = any(path.startswith("tests/") for path in self.project.files)
        default = ["tests"] if has_tests and not self.entries(_SOURCE_INCLUDES) else []
        return add(_SOURCE_INCLUDES, dict.fromkeys([*default, *patterns]))

    def _stop_excluding(self, place: Setting, paths: list[str]) -> list[Edit]:
        edits, others = self.remove_all(place, _matches, paths, self.project.files)
        return [*edits, *add(place, (each.as_path() for each in cover(others, self.project.files)))]


def _matches(pattern: str, path: str) -> bool:
    return found_by_glob(pattern, path, dotfiles=False)
