"""maturin: globs over the source, in which a folder's name alone means nothing."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterator

from ..._backends import PackageFile
from ..._backends.maturin import Maturin
from ..cover import Pattern, cover
from ..edits import Edit, Setting, add
from ..project import source_paths
from .recipe import Recipe

_PACKAGES, _INCLUDE, _EXCLUDE = (Setting("tool.maturin", key) for key in ("python-packages", "include", "exclude"))


class MaturinRecipe(Recipe):
    backend_class = Maturin

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        paths = source_paths(files)
        lost = filter(self.project.is_in_a_lost_package, files)
        yield from add(_PACKAGES, sorted({file.path.partition("/")[0].removesuffix(".py") for file in lost}))
        yield from self._stop_excluding(paths)
        yield from self._add_for_both(_INCLUDE, self.project.to_include(self.project.ignored.intersection(paths)))

    def ship_in_sdist(self, paths: list[str]) -> list[Edit]:
        patterns = self.project.to_include(paths)
        included = add(_INCLUDE, ({"path": each.as_glob(), "format": "sdist"} for each in patterns))
        return self._stop_excluding(paths) or included

    def drop(self, files: list[PackageFile]) -> list[Edit]:
        return self._exclude(source_paths(files), "wheel")

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return self._exclude(paths, "sdist")

    def _exclude(self, paths: list[str], archive: str) -> list[Edit]:
        globs = [each.as_glob(_escape_for_exclude) for each in self.project.to_exclude(paths)]
        return add(_EXCLUDE, ({"path": each, "format": archive} for each in globs))

    def _stop_excluding(self, paths: list[str]) -> list[Edit]:
        """Replace the exclusions that match the paths with narrower ones, because nothing overrides `exclude`."""
        edits, others = self.remove_all(_EXCLUDE, self._matches, paths, self.project.files)
        return [*edits, *self._add_for_both(_EXCLUDE, cover(others, self.project.files))]

    def _add_for_both(self, place: Setting, patterns: list[Pattern]) -> list[Edit]:
        """Add patterns for both the sdist and the wheel.

        A list that has only tables gets tables, because it may be written as [[tables]], which cannot hold a string.
        """
        escape = _escape_for_exclude if place == _EXCLUDE else glob.escape
        globs = [each.as_glob(escape) for each in patterns]
        if self.entries(place) and not self.patterns(place):
            return add(place, ({"path": each, "format": ["sdist", "wheel"]} for each in globs))
        return add(place, globs)

    def _matches(self, pattern: str, path: str) -> bool:
        """Whether an exclusion matches a file by its path in the source, or by its path in the wheel."""
        names = [path]
        for root, place in self.project.roots.items():
            if path.startswith(f"{place}/"):
                names.append(root + path.removeprefix(place))
        return any(Maturin.matches([pattern], name) for name in names)


def _escape_for_exclude(path: str) -> str:
    """Escape a path for `exclude`, where braces are special too. In `include` they are not."""
    return re.sub(r"[{}]", r"\\\g<0>", glob.escape(path))
