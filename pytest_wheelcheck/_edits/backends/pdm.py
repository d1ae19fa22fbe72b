"""The edits for pdm-backend. Its patterns are globs from the project's folder, and each list replaces its default."""

from __future__ import annotations

from collections.abc import Iterator

from ..._backends import PackageFile
from ..._backends.patterns import PatternList, found_without_dotfiles
from ..._backends.pdm import Pdm
from ..._wheel.litter import litter_of
from ..cover import as_globs, as_paths, cover
from ..edits import Edit, Setting, add
from ..project import source_paths, source_roots
from .recipe import Recipe, unmatched

_INCLUDES = Setting("tool.pdm.build", "includes")
_EXCLUDES = Setting("tool.pdm.build", "excludes")
_SOURCE_INCLUDES = Setting("tool.pdm.build", "source-includes")


class PdmRecipe(Recipe):
    backend_class = Pdm

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Narrow `excludes` and `source-includes`, and add to `includes` the files that nothing selects yet."""
        paths = source_paths(files)
        for setting in (_EXCLUDES, _SOURCE_INCLUDES):
            yield from self._stop_excluding(setting, paths)
        # Once `includes` is set, pdm-backend stops looking for packages, so a new list repeats those that it found.
        discovered = [] if self.entries(_INCLUDES) else list(self.project.roots.values())
        included = PatternList(discovered or self.patterns(_INCLUDES), found_without_dotfiles)
        in_new_packages = []
        other_paths = []
        for file in files:
            if included.matching(file.source_path):
                continue
            if self.project.is_in_a_lost_package(file):
                in_new_packages.append(file)
            else:
                other_paths.append(file.source_path)
        if in_new_packages or other_paths:
            globs = as_globs(self.project.patterns_to_include(other_paths))
            yield from add(_INCLUDES, discovered + source_roots(in_new_packages) + globs)

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        """Narrow `excludes`, and add the paths to `includes` or `source-includes`.

        A file in `source-includes` is left out of the wheel. So that list is used only for files outside the packages.
        """
        inside = self._paths_in_packages(paths)
        yield from self._stop_excluding(_EXCLUDES, paths)
        if self.entries(_INCLUDES):
            not_included = unmatched(inside, self.patterns(_INCLUDES), found_without_dotfiles)
            yield from add(_INCLUDES, as_globs(self.project.patterns_to_include(not_included)))
        outside = sorted(set(paths).difference(inside))
        yield from self._keep_in_sdist_alone(as_paths(self.project.patterns_to_include(outside)))

    def _paths_in_packages(self, paths: list[str]) -> list[str]:
        """Return the paths that lie in one of the sdist's packages, other than tests/."""
        sdist_paths = self.project.sdist or ()
        package_folders = tuple(path.removesuffix("__init__.py") for path in sdist_paths if "/__init__.py" in path)
        inside = []
        for path in paths:
            if path.startswith(package_folders) and not path.startswith("tests/"):
                inside.append(path)
        return inside

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Take the files out of the wheel.

        Junk files such as .DS_Store go into `excludes`, which also removes them from the sdist. The other files go into
        `source-includes`, which keeps them in the sdist.
        """
        paths = source_paths(files)
        removal = self.remove_exact(_INCLUDES, found_without_dotfiles, paths, source_paths(self.project.shipped))
        if len(removal.edits) < len(self.entries(_INCLUDES)):
            yield from removal.edits
        litter = [path for path in paths if litter_of(path)]
        yield from self.drop_from_sdist(litter)
        others = set(paths).difference(litter)
        yield from self._keep_in_sdist_alone(as_paths(self.project.patterns_to_exclude(others)))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return add(_EXCLUDES, as_paths(self.project.patterns_to_exclude(paths)))

    def _keep_in_sdist_alone(self, patterns: list[str]) -> list[Edit]:
        """Add the patterns to `source-includes`, whose files are in the sdist but not in the wheel.

        Setting `source-includes` replaces its default, ["tests"]. So a new list starts with "tests" if the project has
        that folder.
        """
        if not patterns:
            return []
        has_tests = any(path.startswith("tests/") for path in self.project.files)
        default = ["tests"] if has_tests and not self.entries(_SOURCE_INCLUDES) else []
        return add(_SOURCE_INCLUDES, dict.fromkeys([*default, *patterns]))

    def _stop_excluding(self, setting: Setting, paths: list[str]) -> list[Edit]:
        """Replace the setting's patterns that match the paths with narrower ones."""
        removals, to_exclude_again = self.remove_all(setting, found_without_dotfiles, paths, self.project.files)
        narrower = cover(to_exclude_again, self.project.files)
        return removals + add(setting, as_paths(narrower))
