"""poetry-core: globs from the project's folder. `include` overrules both `exclude` and .gitignore."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator

from ..._backends import PackageFile
from ..._backends.patterns import found_by_glob
from ..._backends.poetry import Poetry
from ..._wheel.litter import litter_of
from ..cover import cover
from ..edits import Add, Edit, Entry, Remove, Setting, add
from ..project import source_paths, top_places
from .poetry_declarations import PoetryDeclarations
from .recipe import Recipe, pattern_of

_PACKAGES, _INCLUDE, _EXCLUDE = (Setting("tool.poetry", key) for key in ("packages", "include", "exclude"))


class PoetryRecipe(Recipe):
    backend_class = Poetry
    declarations = PoetryDeclarations

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        paths = source_paths(files)
        edits, excluded = self.remove_exact(_EXCLUDE, found_by_glob, paths, self.package_paths)
        # `include` keeps a file's path as it is, so it suits only data outside src/. The rest needs `packages`.
        outside = [file for file in files if not self._is_in_packages(file)]
        beside = {file for file in outside if file.path == file.source_path and not self._is_code(file)}
        edits += self._add_packages([file for file in outside if file not in beside])
        yield from edits
        forced = {*excluded, *source_paths(beside), *self.project.ignored.intersection(paths)}
        yield from self._include(forced if edits or forced else paths, ["sdist", "wheel"])

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        edits, excluded = self.remove_exact(_EXCLUDE, found_by_glob, paths, self.project.files)
        yield from edits
        in_packages = set(self.package_paths)
        yield from self._include((path for path in paths if path in excluded or path not in in_packages), "sdist")

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Limit to the sdist each entry that ships only these files, and exclude the files that are left."""
        paths, shipped = set(source_paths(files)), source_paths(self.project.shipped)
        left = set(paths)
        for place in (_PACKAGES, _INCLUDE):
            for entry in self.entries(place):
                brought = {path for path in shipped if found_by_glob(_glob_of(entry), path)}
                if brought and brought <= paths:
                    left -= brought
                    yield Remove(place, entry)
                    if not any(map(litter_of, brought)):
                        table = {"path": entry} if isinstance(entry, str) else entry
                        yield Add(place, [table | {"format": "sdist"}])
        yield from self.drop_from_sdist(sorted(left))

    def drop_from_sdist(self, paths: list[str]) -> Iterator[Edit]:
        """Exclude the paths, and narrow each entry of `include` that matches one, because it would override that."""
        for entry in self.entries(_INCLUDE):
            brought = {path for path in self.project.files if found_by_glob(pattern_of(entry), path)}
            if not brought.isdisjoint(paths):
                table = {"path": entry} if isinstance(entry, str) else entry
                yield Remove(_INCLUDE, entry)
                narrower = cover(brought.difference(paths), self.project.files)
                yield from add(_INCLUDE, (table | {"path": each.as_glob()} for each in narrower))
        yield from add(_EXCLUDE, (each.as_path() for each in self.project.to_exclude(paths)))

    def _include(self, paths: Iterable[str], formats: str | list[str]) -> list[Edit]:
        patterns = self.project.to_include(sorted(paths))
        return add(_INCLUDE, ({"path": each.as_glob(), "format": formats} for each in patterns))

    def _is_in_packages(self, file: PackageFile) -> bool:
        if entries := [each for each in self.entries(_PACKAGES) if not self._misplaces(each)]:
            return any(found_by_glob(_glob_of(entry), file.source_path) for entry in entries)
        return not self.project.is_in_a_lost_package(file)

    def _misplaces(self, entry: Entry) -> bool:
        """Whether an entry of `packages` ships src/ as a package: it has `include = "src/a"` and no `from = "src"`."""
        return any(found_by_glob(_glob_of(entry), path) for path in self.project.misplaced)

    def _is_code(self, file: PackageFile) -> bool:
        return file.path.endswith(".py") or self.project.is_in_a_lost_package(file)

    def _add_packages(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Add the files' top-level packages to `packages`, and exclude their other files that did not ship before.

        poetry-core refuses an entry that matches no module, so data files cannot be listed there by themselves.
        """
        if not files:
            return
        places = top_places(files)
        for entry in self.entries(_PACKAGES):
            if self._misplaces(entry) or any(_glob_of(entry).startswith(f"{place}/") for place in places):
                yield Remove(_PACKAGES, entry)
        # Once `packages` is set, poetry stops looking for one.
        found = [] if self.entries(_PACKAGES) else list(self.project.roots.values())
        yield from add(_PACKAGES, (_package(*posixpath.split(place)) for place in (*found, *places)))
        absent = set(self.project.in_packages).difference(self.project.shipped, files)
        unwanted = (file for file in absent if top_places([file])[0] in places and not self._is_in_packages(file))
        patterns = cover(set(source_paths(unwanted)) - self.project.ignored, self.project.files, whole_folders=True)
        yield from add(_EXCLUDE, (each.as_path() for each in patterns))


def _package(folder: str, name: str) -> Entry:
    return {"include": name, "from": folder} if folder else {"include": name}


def _glob_of(entry: Entry) -> str:
    if isinstance(entry, dict) and "include" in entry:
        return posixpath.join(str(entry.get("from", "")), str(entry["include"]))
    return pattern_of(entry)
