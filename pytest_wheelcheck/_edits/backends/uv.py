"""The edits for uv_build, which ships every file of its modules unless a setting excludes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..._backends import PackageFile
from ..._backends.patterns import glob_matches
from ..._backends.uv import Uv, exclusion_matches
from ..cover import Pattern, as_globs, cover
from ..edits import Edit, Set, Setting, add
from ..project import source_paths, top_level_names
from .recipe import Recipe, unmatched

_MODULES = Setting(Uv.table, "module-name")
_SOURCE_INCLUDE = Setting(Uv.table, "source-include")
_SOURCE_EXCLUDE = Setting(Uv.table, "source-exclude")
_WHEEL_EXCLUDE = Setting(Uv.table, "wheel-exclude")


class UvRecipe(Recipe):
    backend_class = Uv

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Narrow the exclusions that match the files, and add missing top-level modules to `module-name`."""
        paths = source_paths(files)
        yield from self._stop_excluding(_SOURCE_EXCLUDE, paths, self.project.files)
        yield from self._stop_excluding(_WHEEL_EXCLUDE, paths, self.package_paths)
        # A top-level package that is missing from the wheel has to be added to `module-name`, unless it is missing
        # because an exclusion matches it. Such exclusions were narrowed above.
        unlisted = [file for file in self.project.in_lost_packages(files) if not self.project.backend.excludes(file)]
        if unlisted:
            yield from self._add_modules(top_level_names(unlisted))

    def _add_modules(self, names: list[str]) -> list[Edit]:
        """Add names to `module-name`, which may be a list, a single string, or not set."""
        current = self.table(_MODULES).get(_MODULES.key)
        if isinstance(current, str):
            return [Set(_MODULES, [current, *names])]
        if current:
            return add(_MODULES, names)
        return add(_MODULES, [*self.project.roots, *names])

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        yield from self._stop_excluding(_SOURCE_EXCLUDE, paths, self.project.files)
        module_globs = [f"{root}/**" for root in self.project.roots.values()]
        not_included = unmatched(paths, self.patterns(_SOURCE_INCLUDE) + module_globs, glob_matches)
        yield from add(_SOURCE_INCLUDE, as_globs(self.project.patterns_to_include(not_included), _escaped))

    def drop(self, files: list[PackageFile]) -> list[Edit]:
        return add(_WHEEL_EXCLUDE, _as_exclusions(self.project.patterns_to_exclude(source_paths(files))))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return add(_SOURCE_EXCLUDE, _as_exclusions(self.project.patterns_to_exclude(paths)))

    def _stop_excluding(self, setting: Setting, paths: list[str], among: Iterable[str]) -> list[Edit]:
        """Replace the exclusions that match the paths with narrower ones, because nothing overrides an exclusion."""
        removals, to_exclude_again = self.remove_all(setting, exclusion_matches, paths, among)
        narrower = cover(to_exclude_again, self.project.files)
        return removals + add(setting, _as_exclusions(narrower))


def _as_exclusions(patterns: list[Pattern]) -> list[str]:
    """Return the patterns in the syntax of uv's `source-exclude` and `wheel-exclude`.

    A whole folder is written as the glob /data/**/*, because the plain path /data excludes nothing in `wheel-exclude`.
    """
    exclusions = []
    for pattern in patterns:
        matches_anywhere = pattern.is_deep and not pattern.folder
        if matches_anywhere:
            exclusions.append(pattern.base(_escaped))
        else:
            exclusions.append(f"/{pattern.as_glob(_escaped)}")
    return exclusions


def _escaped(text: str) -> str:
    """Escape all but letters, digits and `_./-`. uv refuses a glob that has any other character unescaped."""
    return re.sub(r"[^\w./-]", r"\\\g<0>", text)
