"""hatchling: patterns as in .gitignore, in lists of each target that replace the general ones."""

from __future__ import annotations

from collections.abc import Iterator

from ..._backends import PackageFile
from ..._backends.configuration import as_table
from ..._backends.hatchling import Hatchling
from ..._backends.patterns import gitignore_matches, lies_in
from ..cover import plain_paths
from ..edits import Edit, Remove, Set, Setting, add
from ..project import source_paths, top_places
from ..writing import read_contents
from .recipe import Recipe


class HatchlingRecipe(Recipe):
    backend_class = Hatchling

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        paths = source_paths(files)
        new_packages = top_places(filter(self.project.is_in_a_lost_package, files))
        edits = list(self._keep_in_place(paths)) or list(self._add_packages(new_packages))
        overruled = self.project.ignored.intersection(paths).union(self._in_gitignore(paths))
        for target in ("sdist", "wheel"):
            among = self.package_paths if target == "wheel" else self.project.files
            lifted = self.lift(self._place(target, "exclude"), _matches, paths, among)
            overruled |= lifted.still_matched
            edits += lifted.edits
        edits += self._select("sdist", paths, overruled)
        edits += self._select("wheel", [each for each in paths if not _lies_in_any(each, new_packages)], overruled)
        yield from edits
        # If nothing else explains the loss, it is `only-packages`, or a .gitignore above the project.
        yield from self._add_artifacts(sorted(overruled) if edits or overruled else paths)

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        lifted = self.lift(self._place("sdist", "exclude"), _matches, paths, self.project.files)
        selecting = self._select("sdist", paths, frozenset(lifted.still_matched))
        edits = [*self._keep_in_place(paths), *lifted.edits, *selecting]
        yield from edits
        forced = sorted(lifted.still_matched) if edits else paths
        yield from self._extend("sdist", "artifacts", [each.as_gitignore() for each in self.project.to_include(forced)])

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        paths, shipped = set(source_paths(files)), source_paths(self.project.shipped)
        left = set(paths)
        for key, matches in (("packages", _holds), ("only-include", _holds), ("include", _matches)):
            place = self._own("wheel", key)
            lifted = self.lift(place, matches, paths, shipped)
            if lifted.edits and len(lifted.edits) < len(self.entries(place)):
                yield from lifted.edits
                named = {path for path in paths if any(matches(each, path) for each in self.patterns(place))}
                left -= named - lifted.still_matched
        yield from self._exclude("wheel", left)

    def drop_from_sdist(self, paths: list[str]) -> Iterator[Edit]:
        return self._exclude("sdist", set(paths))

    def _exclude(self, target: str, paths: set[str]) -> Iterator[Edit]:
        """`artifacts` overrule `exclude`."""
        forced = {path for path in paths if gitignore_matches(self.patterns(self._place(target, "artifacts")), path)}
        negations = [f"!{each.as_gitignore()}" for each in self.project.to_exclude(forced)]
        yield from self._extend(target, "artifacts", negations)
        yield from self._extend(target, "exclude", [each.as_gitignore() for each in self.project.to_exclude(paths)])

    def _in_gitignore(self, paths: list[str]) -> list[str]:
        """hatchling reads the file itself, so it counts without a repository too."""
        folder = self.project.source.folder
        content = read_contents(folder, [".gitignore"]).get(".gitignore", b"") if folder else b""
        patterns = content.decode(errors="replace").splitlines()
        return [path for path in paths if gitignore_matches(patterns, path)]

    def _keep_in_place(self, paths: list[str]) -> Iterator[Edit]:
        """The general `sources` and `packages` strip src/ in the sdist too, where the wheel's build finds nothing."""
        lacking = list(filter(self.project.sdist_lacks, paths))
        sources = self._place("sdist", "sources")
        stripped = [*self.patterns(sources), *as_table(self.table(sources).get(sources.key))]
        if any(_lies_in_any(path, stripped) for path in lacking):
            yield Set(self._own("sdist", "sources"), [])
        place = self._place("sdist", "packages")
        folders = self.patterns(place)
        nested = [each for each in folders if "/" in each.strip("/")]
        if any(_lies_in_any(path, nested) for path in lacking):
            if self._place("wheel", "packages") == place:
                yield from add(self._own("wheel", "packages"), folders)
            if not self.entries(self._place("sdist", "only-include")):
                yield from add(self._own("sdist", "only-include"), folders)
            yield from (Remove(place, each) for each in folders)

    def _add_packages(self, places: list[str]) -> Iterator[Edit]:
        """Once anything is selected, hatchling stops looking for the package that has the project's name."""
        is_found = not any(self.entries(self._place("wheel", key)) for key in ("packages", "only-include", "include"))
        if places:
            if self.project.misplaced and "src" in self.entries(packages := self._place("wheel", "packages")):
                yield Remove(packages, "src")
            yield from self._extend(
                "wheel", "packages", [*self.project.roots.values(), *places] if is_found else places
            )
        if self.entries(only := self._place("wheel", "only-include")):
            yield from add(only, places)

    def _select(self, target: str, paths: list[str], overruled: frozenset[str]) -> Iterator[Edit]:
        """Extend whichever list says what the target takes. Even `artifacts` must lie within `only-include`."""
        only, include = self._place(target, "only-include"), self._place(target, "include")
        if not self.entries(only):
            only = self._place(target, "packages")
        if folders := self.patterns(only):
            outside = [path for path in paths if not _lies_in_any(path, folders)]
            names = plain_paths(outside, self.project.files)
            if names and only.key == "packages":
                only, names = self._own(target, "only-include"), [*folders, *names]
            yield from add(only, names)
        elif patterns := self.patterns(include):
            unmatched = [path for path in paths if path not in overruled and not gitignore_matches(patterns, path)]
            yield from add(include, (each.as_gitignore() for each in self.project.to_include(unmatched)))

    def _add_artifacts(self, paths: list[str]) -> Iterator[Edit]:
        patterns = [each.as_gitignore() for each in self.project.to_include(paths)]
        for place in dict.fromkeys(self._place(target, "artifacts") for target in ("sdist", "wheel")):
            lacking = [path for path in paths if not gitignore_matches(self.patterns(place), path)]
            yield from add(place, patterns if lacking else [])

    def _extend(self, target: str, key: str, entries: list[str]) -> list[Edit]:
        """For this target alone. A new list of its own hides the general one, and so has to repeat it."""
        own = self._own(target, key)
        inherited = [] if own == self._place(target, key) else self.entries(self._place(target, key))
        return add(own, [*inherited, *entries]) if entries else []

    def _place(self, target: str, key: str) -> Setting:
        """The list that holds for the target."""
        own = self._own(target, key)
        return own if key in self.table(own) else own._replace(table=own.table.partition(".targets")[0])

    def _own(self, target: str, key: str) -> Setting:
        if "build" in self.project.backend.configuration.toml("hatch.toml"):
            return Setting(f"build.targets.{target}", key, "hatch.toml")
        return Setting(f"tool.hatch.build.targets.{target}", key)


def _matches(pattern: str, path: str) -> bool:
    return gitignore_matches([pattern], path)


def _holds(place: str, path: str) -> bool:
    return lies_in(path, place.lstrip("/"))


def _lies_in_any(path: str, places: list[str]) -> bool:
    return any(_holds(place, path) for place in places)
