"""The edits for hatchling.

Its patterns are as in .gitignore. A target ("sdist" or "wheel") may have its own list for a key such as `exclude`,
which then replaces the general list of that name.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..._backends import PackageFile
from ..._backends.configuration import as_table
from ..._backends.hatchling import Hatchling
from ..._backends.patterns import Gitignore, gitignore_line_matches, lies_in
from ..cover import as_gitignore_lines, plain_paths
from ..edits import Edit, Remove, Set, Setting, add
from ..project import source_paths, source_roots
from ..writing import read_contents
from .recipe import Recipe, unmatched


class HatchlingRecipe(Recipe):
    backend_class = Hatchling

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Add missing packages, remove exclusions and extend the selection. Use `artifacts` if that is not enough."""
        paths = source_paths(files)
        new_packages = source_roots(self.project.in_lost_packages(files))
        edits = list(self._keep_src_in_sdist(paths))
        if not edits:
            edits += self._add_packages(new_packages)
        # A file that .gitignore matches, or that an `exclude` pattern which we cannot remove matches, ships only if
        # `artifacts` lists it. `to_force` collects those files.
        to_force = self.project.ignored.intersection(paths).union(self._in_gitignore(paths))
        for target in ("sdist", "wheel"):
            among = self.package_paths if target == "wheel" else self.project.files
            removal = self.remove_exact(
                self._effective_setting(target, "exclude"), gitignore_line_matches, paths, among
            )
            to_force |= removal.remaining
            edits += removal.edits
        outside_new_packages = unmatched(paths, new_packages, _folder_contains)
        edits += self._select("sdist", paths, to_force)
        edits += self._select("wheel", outside_new_packages, to_force)
        yield from edits
        if edits or to_force:
            yield from self._add_artifacts(sorted(to_force))
        else:
            # No setting that was examined above leaves the files out. So they are left out by `only-packages`, or by a
            # .gitignore in a folder above the project. `artifacts` overrides both.
            yield from self._add_artifacts(paths)

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        """Remove the sdist's exclusions and extend its selection. Use `artifacts` if that is not enough."""
        exclude = self._effective_setting("sdist", "exclude")
        removals, still_excluded = self.remove_exact(exclude, gitignore_line_matches, paths, self.project.files)
        edits = list(self._keep_src_in_sdist(paths))
        edits += removals
        edits += self._select("sdist", paths, frozenset(still_excluded))
        yield from edits
        to_force = sorted(still_excluded) if edits else paths
        yield from self._extend("sdist", "artifacts", as_gitignore_lines(self.project.patterns_to_include(to_force)))

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Remove the entries that select only these files, and exclude the files that would still ship."""
        paths, shipped = set(source_paths(files)), source_paths(self.project.shipped)
        to_exclude = set(paths)
        for key in ("packages", "only-include", "include"):
            matches = gitignore_line_matches if key == "include" else _folder_contains
            setting = self._own_setting("wheel", key)
            removals, still_selected = self.remove_exact(setting, matches, paths, shipped)
            # The removals are made only if the list keeps at least one entry. With an empty list, hatchling would fall
            # back on its default selection of files.
            if removals and len(removals) < len(self.entries(setting)):
                yield from removals
                selected = paths.difference(unmatched(paths, self.patterns(setting), matches))
                to_exclude -= selected - still_selected
        yield from self._exclude("wheel", to_exclude)

    def drop_from_sdist(self, paths: list[str]) -> Iterator[Edit]:
        return self._exclude("sdist", set(paths))

    def _exclude(self, target: str, paths: set[str]) -> Iterator[Edit]:
        """Add the paths to the `exclude` of a target, "sdist" or "wheel".

        `artifacts` overrides `exclude`. So if `artifacts` matches a path, a negated pattern ("!path") is added to
        `artifacts` as well.
        """
        artifacts = Gitignore(self.patterns(self._effective_setting(target, "artifacts")))
        forced = {path for path in paths if artifacts.matching(path)}
        negations = [f"!{pattern.as_gitignore()}" for pattern in self.project.patterns_to_exclude(forced)]
        yield from self._extend(target, "artifacts", negations)
        yield from self._extend(target, "exclude", as_gitignore_lines(self.project.patterns_to_exclude(paths)))

    def _in_gitignore(self, paths: list[str]) -> list[str]:
        """Return the paths that .gitignore matches. hatchling reads that file even where there is no repository."""
        folder = self.project.source.folder
        content = read_contents(folder, [".gitignore"]).get(".gitignore", b"") if folder else b""
        gitignore = Gitignore(content.decode(errors="replace").splitlines())
        return [path for path in paths if gitignore.matching(path)]

    def _keep_src_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        """Stop the sdist from moving files out of src/.

        The general `sources` and `packages` strip src/ in the sdist too. A wheel that is built from that sdist then
        finds nothing in src/.
        """
        lacking = [path for path in paths if self.project.sdist_lacks(path)]
        sources = self._effective_setting("sdist", "sources")
        # `sources` is either a list of prefixes to strip, or a table whose keys are those prefixes.
        stripped = self.patterns(sources) + list(as_table(self.table(sources).get(sources.key)))
        if _any_lies_in(lacking, stripped):
            yield Set(self._own_setting("sdist", "sources"), [])
        packages = self._effective_setting("sdist", "packages")
        folders = self.patterns(packages)
        nested = [folder for folder in folders if "/" in folder.strip("/")]
        if not _any_lies_in(lacking, nested):
            return
        if self._effective_setting("wheel", "packages") == packages:
            yield from add(self._own_setting("wheel", "packages"), folders)
        if not self.entries(self._effective_setting("sdist", "only-include")):
            yield from add(self._own_setting("sdist", "only-include"), folders)
        for folder in folders:
            yield Remove(packages, folder)

    def _add_packages(self, folders: list[str]) -> Iterator[Edit]:
        """Add folders to the wheel's `packages`, and to its `only-include` if it has that list."""
        if not folders:
            return
        packages = self._effective_setting("wheel", "packages")
        if self.project.misplaced and "src" in self.entries(packages):
            yield Remove(packages, "src")
        # hatchling finds the project's package by itself only while `packages`, `only-include` and `include` are all
        # empty. So the first `packages` list also has to name the packages that hatchling has been finding.
        only_include = self._effective_setting("wheel", "only-include")
        include = self._effective_setting("wheel", "include")
        has_selection = self.entries(packages) or self.entries(only_include) or self.entries(include)
        discovered = [] if has_selection else list(self.project.roots.values())
        yield from self._extend("wheel", "packages", [*discovered, *folders])
        if self.entries(only_include):
            yield from add(only_include, folders)

    def _select(self, target: str, paths: list[str], to_force: frozenset[str]) -> Iterator[Edit]:
        """Add the paths to the list that selects the target's files: `only-include`, `packages` or `include`.

        The paths in `to_force` will be listed in `artifacts`. That overrides `include`, but not the other two lists.
        """
        limit = self._effective_setting(target, "only-include")
        if not self.entries(limit):
            limit = self._effective_setting(target, "packages")
        folders = self.patterns(limit)
        if folders:
            additions = plain_paths(unmatched(paths, folders, _folder_contains), self.project.files)
            if additions and limit.key == "packages":
                # Once `only-include` is set, `packages` stops selecting files. So the new `only-include` also has to
                # list the folders in `packages`.
                yield from add(self._own_setting(target, "only-include"), folders + additions)
            else:
                yield from add(limit, additions)
            return
        include = self._effective_setting(target, "include")
        patterns = self.patterns(include)
        if not patterns:
            return
        included = Gitignore(patterns)
        not_included = [path for path in paths if path not in to_force and not included.matching(path)]
        yield from add(include, as_gitignore_lines(self.project.patterns_to_include(not_included)))

    def _add_artifacts(self, paths: list[str]) -> Iterator[Edit]:
        """Add the paths to `artifacts` for both targets, which may share one list."""
        new_patterns = as_gitignore_lines(self.project.patterns_to_include(paths))
        settings = [self._effective_setting("sdist", "artifacts"), self._effective_setting("wheel", "artifacts")]
        for setting in dict.fromkeys(settings):
            present = Gitignore(self.patterns(setting))
            if not all(present.matching(path) for path in paths):
                yield from add(setting, new_patterns)

    def _extend(self, target: str, key: str, entries: list[str]) -> list[Edit]:
        """Add entries to the list `key` of one target, "sdist" or "wheel", without affecting the other target.

        A list in the target's table replaces the list of the same name in [tool.hatch.build]. So if the target's list
        has to be created, the entries of the general list are copied into it first.
        """
        if not entries:
            return []
        own, in_effect = self._own_setting(target, key), self._effective_setting(target, key)
        inherited = [] if own == in_effect else self.entries(in_effect)
        return add(own, [*inherited, *entries])

    def _effective_setting(self, target: str, key: str) -> Setting:
        """Return the setting that is in effect for a target: its own if it has one, or else the general one."""
        own = self._own_setting(target, key)
        if key in self.table(own):
            return own
        general_table = own.table.partition(".targets")[0]
        return own._replace(table=general_table)

    def _own_setting(self, target: str, key: str) -> Setting:
        """Return the target's own setting, whether or not the project has it."""
        if "build" in self.project.backend.configuration.toml("hatch.toml"):
            return Setting(f"build.targets.{target}", key, "hatch.toml")
        return Setting(f"tool.hatch.build.targets.{target}", key)


def _folder_contains(folder: str, path: str) -> bool:
    return lies_in(path, folder.lstrip("/"))


def _any_lies_in(paths: list[str], folders: list[str]) -> bool:
    return unmatched(paths, folders, _folder_contains) != paths
