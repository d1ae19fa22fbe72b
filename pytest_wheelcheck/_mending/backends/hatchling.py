"""hatchling: patterns are as in .gitignore, and a target's own list replaces the general list of that name."""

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
        to_force = self.project.ignored.intersection(paths).union(self._in_gitignore(paths))
        for target in ("sdist", "wheel"):
            among = self.package_paths if target == "wheel" else self.project.files
            removal = self.remove_exact(self._place(target, "exclude"), _matches, paths, among)
            to_force |= removal.remaining
            edits += removal.edits
        edits += self._select("sdist", paths, to_force)
        edits += self._select("wheel", [each for each in paths if not _lies_in_any(each, new_packages)], to_force)
        yield from edits
        # If nothing else explains the loss, it is `only-packages`, or a .gitignore above the project.
        yield from self._add_artifacts(sorted(to_force) if edits or to_force else paths)

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        removal = self.remove_exact(self._place("sdist", "exclude"), _matches, paths, self.project.files)
        selecting = self._select("sdist", paths, frozenset(removal.remaining))
        edits = [*self._keep_in_place(paths), *removal.edits, *selecting]
        yield from edits
        forced = sorted(removal.remaining) if edits else paths
        yield from self._extend("sdist", "artifacts", [each.as_gitignore() for each in self.project.to_include(forced)])

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        paths, shipped = set(source_paths(files)), source_paths(self.project.shipped)
        left = set(paths)
        for key, matches in (("packages", _holds), ("only-include", _holds), ("include", _matches)):
            place = self._own("wheel", key)
            removal = self.remove_exact(place, matches, paths, shipped)
            if removal.edits and len(removal.edits) < len(self.entries(place)):
                yield from removal.edits
                named = {path for path in paths if any(matches(each, path) for each in self.patterns(place))}
                left -= named - removal.remaining
        yield from self._exclude("wheel", left)

    def drop_from_sdist(self, paths: list[str]) -> Iterator[Edit]:
        return self._exclude("sdist", set(paths))

    def _exclude(self, target: str, paths: set[str]) -> Iterator[Edit]:
        """Exclude the paths. `artifacts` overrides `exclude`, so a path that it matches is also negated there."""
        forced = {path for path in paths if gitignore_matches(self.patterns(self._place(target, "artifacts")), path)}
        negations = [f"!{each.as_gitignore()}" for each in self.project.to_exclude(forced)]
        yield from self._extend(target, "artifacts", negations)
        yield from self._extend(target, "exclude", [each.as_gitignore() for each in self.project.to_exclude(paths)])

    def _in_gitignore(self, paths: list[str]) -> list[str]:
        """Return the paths that .gitignore matches. hatchling reads that file even where there is no repository."""
        folder = self.project.source.folder
        content = read_contents(folder, [".gitignore"]).get(".gitignore", b"") if folder else b""
        patterns = content.decode(errors="replace").splitlines()
        return [path for path in paths if gitignore_matches(patterns, path)]

    def _keep_in_place(self, paths: list[str]) -> Iterator[Edit]:
        """Stop the sdist from moving files out of src/.

        The general `sources` and `packages` strip src/ in the sdist too. A wheel that is built from that sdist then
        finds nothing in src/.
        """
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
        """Add folders to the wheel's `packages`, and to its `only-include` if it has that list."""
        if not places:
            return
        packages = self._place("wheel", "packages")
        if self.project.misplaced and "src" in self.entries(packages):
            yield Remove(packages, "src")
        # Once anything is selected, hatchling stops looking for the project's package, so that has to be listed too.
        has_selection = any(self.entries(self._place("wheel", key)) for key in ("packages", "only-include", "include"))
        discovered = [] if has_selection else list(self.project.roots.values())
        yield from self._extend("wheel", "packages", [*discovered, *places])
        if self.entries(only := self._place("wheel", "only-include")):
            yield from add(only, places)

    def _select(self, target: str, paths: list[str], to_force: frozenset[str]) -> Iterator[Edit]:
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
            unmatched = [path for path in paths if path not in to_force and not gitignore_matches(patterns, path)]
            yield from add(include, (each.as_gitignore() for each in self.project.to_include(unmatched)))

    def _add_artifacts(self, paths: list[str]) -> Iterator[Edit]:
        patterns = [each.as_gitignore() for each in self.project.to_include(paths)]
        for place in dict.fromkeys(self._place(target, "artifacts") for target in ("sdist", "wheel")):
            lacking = [path for path in paths if not gitignore_matches(self.patterns(place), path)]
            if lacking:
                yield from add(place, patterns)

    def _extend(self, target: str, key: str, entries: list[str]) -> list[Edit]:
        """Add entries for this target only. A new list of its own replaces the general list, so it repeats that."""
        if not entries:
            return []
        own, in_effect = self._own(target, key), self._place(target, key)
        inherited = [] if own == in_effect else self.entries(in_effect)
        return add(own, [*inherited, *entries])

    def _place(self, target: str, key: str) -> Setting:
        """Return the setting that is in effect for a target: its own if it has one, or else the general one."""
        own = self._own(target, key)
        return own if key in self.table(own) else own._replace(table=own.table.partition(".targets")[0])

    def _own(self, target: str, key: str) -> Setting:
        """Return the target's own setting, whether or not the project has it."""
        if "build" in self.project.backend.configuration.toml("hatch.toml"):
            return Setting(f"build.targets.{target}", key, "hatch.toml")
        return Setting(f"tool.hatch.build.targets.{target}", key)


def _matches(pattern: str, path: str) -> bool:
    return gitignore_matches([pattern], path)


def _holds(place: str, path: str) -> bool:
    return lies_in(path, place.lstrip("/"))


def _lies_in_any(path: str, places: list[str]) -> bool:
    return any(_holds(place, path) for place in places)
