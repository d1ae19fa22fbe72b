"""uv_build ships its modules whole, less what is excluded."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..._backends import PackageFile
from ..._backends.patterns import found_by_glob, glob_matches
from ..._backends.uv import Uv
from ..cover import Pattern, cover
from ..edits import Edit, Set, Setting, add
from ..project import source_paths
from .recipe import Recipe, unmatched

_MODULES, _SOURCE_INCLUDE, _SOURCE_EXCLUDE, _WHEEL_EXCLUDE = (
    Setting(Uv.table, key) for key in ("module-name", "source-include", "source-exclude", "wheel-exclude")
)


class UvRecipe(Recipe):
    backend_class = Uv

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        paths = source_paths(files)
        yield from self._stop_excluding(_SOURCE_EXCLUDE, paths, self.project.files)
        yield from self._stop_excluding(_WHEEL_EXCLUDE, paths, self.package_paths)
        lost = (file for file in files if self.project.is_in_a_lost_package(file))
        if names := sorted({file.path.partition("/")[0] for file in lost if not self.project.backend.excludes(file)}):
            given = self.table(_MODULES).get(_MODULES.key)
            if isinstance(given, str):
                yield Set(_MODULES, [given, *names])
            else:
                yield from add(_MODULES, names if given else [*self.project.roots, *names])

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        yield from self._stop_excluding(_SOURCE_EXCLUDE, paths, self.project.files)
        taken = [*self.patterns(_SOURCE_INCLUDE), *(f"{place}/**" for place in self.project.roots.values())]
        unnamed = unmatched(paths, taken, glob_matches)
        yield from add(_SOURCE_INCLUDE, (each.as_glob(_escaped) for each in self.project.to_include(unnamed)))

    def drop(self, files: list[PackageFile]) -> list[Edit]:
        return add(_WHEEL_EXCLUDE, map(_exclusion, self.project.to_exclude(source_paths(files))))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return add(_SOURCE_EXCLUDE, map(_exclusion, self.project.to_exclude(paths)))

    def _stop_excluding(self, place: Setting, paths: list[str], among: Iterable[str]) -> list[Edit]:
        """Replace the exclusions that match the paths with narrower ones, because nothing overrides an exclusion."""
        edits, others = self.remove_all(place, _excludes, paths, among)
        return [*edits, *add(place, map(_exclusion, cover(others, self.project.files)))]


def _excludes(pattern: str, path: str) -> bool:
    return found_by_glob(Uv.anchored(pattern), path)


def _exclusion(pattern: Pattern) -> str:
    """Write a pattern as an exclusion. It is always a glob, as a folder's path excludes nothing in `wheel-exclude`."""
    is_anywhere = pattern.is_deep and not pattern.folder
    return pattern.base(_escaped) if is_anywhere else f"/{pattern.as_glob(_escaped)}"


def _escaped(text: str) -> str:
    """Escape all but letters, digits and `_./-`. uv refuses a glob that has any other character unescaped."""
    return re.sub(r"[^\w./-]", r"\\\g<0>", text)
