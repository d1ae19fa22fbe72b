"""The edits for maturin. Its patterns are globs over the source, and a folder's name alone matches no file in it."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterator
from functools import cached_property

from ..._backends import PackageFile
from ..._backends.configuration import FORMATS, paths_for
from ..._backends.maturin import Maturin, exclusion_matches
from ..._backends.patterns import Matches
from ..cover import Pattern, as_globs, cover
from ..edits import Edit, Setting, add
from ..project import source_paths, top_level_names
from .recipe import Recipe, unmatched, with_format

_PACKAGES = Setting("tool.maturin", "python-packages")
_INCLUDE = Setting("tool.maturin", "include")
_EXCLUDE = Setting("tool.maturin", "exclude")


class MaturinRecipe(Recipe):
    backend_class = Maturin

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Add missing packages to `python-packages`, narrow `exclude`, and list the git-ignored files in `include`."""
        paths = source_paths(files)
        lost = top_level_names(self.project.in_lost_packages(files))
        new_packages = {name.removesuffix(".py") for name in lost}
        yield from add(_PACKAGES, sorted(new_packages))
        yield from self._stop_excluding(paths, self._matches)
        ignored_by_git = self.project.ignored.intersection(paths)
        yield from self._add_for_both(_INCLUDE, self.project.patterns_to_include(ignored_by_git))

    def ship_in_sdist(self, paths: list[str]) -> list[Edit]:
        edits = self._stop_excluding(paths, self._matches_for_sdist)
        if edits:
            return edits
        globs = as_globs(self.project.patterns_to_include(paths))
        return add(_INCLUDE, with_format(globs, "sdist"))

    def drop(self, files: list[PackageFile]) -> list[Edit]:
        return self._exclude(source_paths(files), "wheel")

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return self._exclude(paths, "sdist")

    def _exclude(self, paths: list[str], archive: str) -> list[Edit]:
        globs = as_globs(self.project.patterns_to_exclude(paths), _escape_for_exclude)
        return add(_EXCLUDE, with_format(globs, archive))

    def _stop_excluding(self, paths: list[str], matches: Matches) -> list[Edit]:
        """Replace the exclusions that match the paths with narrower ones, because nothing overrides `exclude`.

        A file that was excluded from the wheel alone stays in the sdist.
        """
        files = self.project.files
        removals, to_exclude_again = self.remove_all(_EXCLUDE, matches, paths, files)
        in_sdist = set(unmatched(to_exclude_again, self._sdist_exclusions, self._matches))
        for_both = self._add_for_both(_EXCLUDE, cover(to_exclude_again - in_sdist, files))
        wheel_globs = as_globs(cover(in_sdist, files), _escape_for_exclude)
        return removals + for_both + add(_EXCLUDE, with_format(wheel_globs, "wheel"))

    @cached_property
    def _sdist_exclusions(self) -> set[str]:
        return set(paths_for("sdist", self.entries(_EXCLUDE), FORMATS))

    def _matches_for_sdist(self, pattern: str, path: str) -> bool:
        return pattern in self._sdist_exclusions and self._matches(pattern, path)

    def _add_for_both(self, setting: Setting, patterns: list[Pattern]) -> list[Edit]:
        """Add patterns to `include` or `exclude` that apply to both the sdist and the wheel.

        A pattern is normally added as a string. If every entry of the list is a table, the pattern is added as a {
        path, format } table, because the list may be written as [[tool.maturin.include]], which cannot hold strings.
        """
        escape = _escape_for_exclude if setting == _EXCLUDE else glob.escape
        globs = as_globs(patterns, escape)
        if self.entries(setting) and not self.patterns(setting):
            return add(setting, with_format(globs, ["sdist", "wheel"]))
        return add(setting, globs)

    def _matches(self, pattern: str, path: str) -> bool:
        """Return whether an exclusion matches a file by its path in the source, or by its path in the wheel."""
        names = [path]
        for root, source_root in self.project.roots.items():
            if path.startswith(f"{source_root}/"):
                names.append(root + path.removeprefix(source_root))
        return not pattern.startswith("!") and any(exclusion_matches(pattern, name) for name in names)


def _escape_for_exclude(path: str) -> str:
    """Escape a path for `exclude`, where braces are special too. In `include` they are not."""
    return re.sub(r"[{}]", r"\\\g<0>", glob.escape(path))
