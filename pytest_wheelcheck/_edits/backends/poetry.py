"""The edits for poetry-core.

Its patterns are globs from the project's folder. `include` overrides both `exclude` and .gitignore.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from ..._backends import PackageFile
from ..._backends.patterns import PatternList, found_by_glob
from ..._backends.poetry import Poetry
from ..._wheel.litter import litter_of
from ..cover import as_globs, as_paths, cover
from ..edits import Add, Edit, Entry, Remove, Setting, add
from ..project import source_paths, source_root, source_roots
from .poetry_declarations import PoetryDeclarations
from .recipe import Recipe, paths_by_pattern, pattern_of, with_format

_PACKAGES = Setting("tool.poetry", "packages")
_INCLUDE = Setting("tool.poetry", "include")
_EXCLUDE = Setting("tool.poetry", "exclude")


class PoetryRecipe(Recipe):
    backend_class = Poetry
    declarations = PoetryDeclarations

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Remove the exclusions that match only these files, and add the files to `packages` or `include`."""
        paths = source_paths(files)
        edits, still_excluded = self.remove_exact(_EXCLUDE, found_by_glob, paths, self.package_paths)
        to_include = still_excluded | self.project.ignored.intersection(paths)
        for_packages = []
        for file in files:
            if self._is_in_packages(file):
                continue
            # `include` installs a file at its path in the source, so src/demo/a.json would be installed below src/. It
            # is therefore used only for a data file whose two paths are equal. Other files are shipped through
            # `packages`.
            if file.path == file.source_path and not self._is_code(file):
                to_include.add(file.source_path)
            else:
                for_packages.append(file)
        edits += self._add_packages(for_packages)
        yield from edits
        # If no setting was found that leaves the files out, list them in `include`, which overrides everything else.
        if not edits and not to_include:
            to_include = set(paths)
        yield from self._include(to_include, ["sdist", "wheel"])

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        removals, still_excluded = self.remove_exact(_EXCLUDE, found_by_glob, paths, self.project.files)
        yield from removals
        outside_packages = set(paths).difference(self.package_paths)
        yield from self._include(still_excluded | outside_packages, "sdist")

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Take the files out of the wheel.

        An entry of `packages` or `include` that matches only these files gets format = "sdist", or is removed if it
        matches a junk file such as .DS_Store. The files that no such entry matches are added to `exclude`.
        """
        paths, shipped = set(source_paths(files)), source_paths(self.project.shipped)
        to_exclude = set(paths)
        for setting in (_PACKAGES, _INCLUDE):
            entries = self.entries(setting)
            shipped_by_glob = paths_by_pattern(map(_glob_of, entries), shipped, found_by_glob)
            for entry in entries:
                matched = shipped_by_glob.get(_glob_of(entry))
                if not matched or not matched.issubset(paths):
                    continue
                to_exclude -= matched
                yield Remove(setting, entry)
                if not any(litter_of(path) for path in matched):
                    yield Add(setting, [_as_table(entry) | {"format": "sdist"}])
        yield from self.drop_from_sdist(sorted(to_exclude))

    def drop_from_sdist(self, paths: list[str]) -> Iterator[Edit]:
        """Add the paths to `exclude`.

        `include` overrides `exclude`. So each entry of `include` that matches one of the paths is replaced with
        narrower entries, which match only its other files.
        """
        entries = self.entries(_INCLUDE)
        too_wide = paths_by_pattern(map(pattern_of, entries), self.project.files.intersection(paths), found_by_glob)
        files_by_glob = paths_by_pattern(too_wide, self.project.files, found_by_glob)
        for entry in entries:
            glob = pattern_of(entry)
            if glob not in too_wide:
                continue
            yield Remove(_INCLUDE, entry)
            if still_wanted := files_by_glob[glob] - too_wide[glob]:
                narrower = as_globs(cover(still_wanted, self.project.files))
                yield from add(_INCLUDE, [_as_table(entry) | {"path": path} for path in narrower])
        yield from add(_EXCLUDE, as_paths(self.project.patterns_to_exclude(paths)))

    def _include(self, paths: Iterable[str], formats: str | list[str]) -> list[Edit]:
        globs = as_globs(self.project.patterns_to_include(sorted(paths)))
        return add(_INCLUDE, with_format(globs, formats))

    def _is_in_packages(self, file: PackageFile) -> bool:
        """Return whether `packages` selects the file or, if that is not set, whether poetry finds its package."""
        if self._packages is None:
            return not self.project.is_in_a_lost_package(file)
        return bool(self._packages.matching(file.source_path))

    @cached_property
    def _packages(self) -> PatternList | None:
        """The entries of `packages` that install their files at the right place, or None if there are none."""
        globs = [_glob_of(entry) for entry in self.entries(_PACKAGES) if not self._misplaces(entry)]
        return PatternList(globs, found_by_glob) if globs else None

    def _misplaces(self, entry: Entry) -> bool:
        """Return whether an entry of `packages` ships src/ as a package, as `include = "src/a"` does without `from`."""
        return any(found_by_glob(_glob_of(entry), path) for path in self.project.misplaced)

    def _is_code(self, file: PackageFile) -> bool:
        return file.path.endswith(".py") or self.project.is_in_a_lost_package(file)

    def _add_packages(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Add the top-level packages of these files to `packages`.

        poetry-core rejects an entry of `packages` that matches no module, so the whole package is listed even for a
        data file. The other files that this would bring into the wheel are added to `exclude`.
        """
        if not files:
            return
        new_roots = source_roots(files)
        inside_new_roots = tuple(f"{root}/" for root in new_roots)
        for entry in self.entries(_PACKAGES):
            if self._misplaces(entry) or _glob_of(entry).startswith(inside_new_roots):
                yield Remove(_PACKAGES, entry)
        # Once `packages` is set, poetry stops looking for a package, so a new list repeats the one that it found.
        discovered = [] if self.entries(_PACKAGES) else list(self.project.roots.values())
        yield from add(_PACKAGES, [_package_entry(root) for root in discovered + new_roots])
        unwanted = set()
        for file in set(self.project.in_packages).difference(self.project.shipped, files):
            if source_root(file) in new_roots and not self._is_in_packages(file):
                unwanted.add(file.source_path)
        patterns = cover(unwanted - self.project.ignored, self.project.files, whole_folders=True)
        yield from add(_EXCLUDE, as_paths(patterns))


def _package_entry(path: str) -> Entry:
    """Return the entry of `packages` for a source path: { include = "demo", from = "src" } for src/demo."""
    folder, name = posixpath.split(path)
    return {"include": name, "from": folder} if folder else {"include": name}


def _as_table(entry: Entry) -> dict[str, Any]:
    return {"path": entry} if isinstance(entry, str) else entry


def _glob_of(entry: Entry) -> str:
    """Return the glob, from the project's folder, for an entry of `packages` or `include`."""
    if isinstance(entry, dict) and "include" in entry:
        return posixpath.join(str(entry.get("from", "")), str(entry["include"]))
    return pattern_of(entry)
