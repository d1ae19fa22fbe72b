"""The base class of the recipes. A recipe works out which edits make one backend ship or omit certain files."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import ClassVar, NamedTuple

from ..._backends import Backend, PackageFile
from ..._backends.configuration import as_table, look_up
from ..._backends.patterns import Matches, PatternList
from ..declarations import Declarations
from ..edits import Edit, Entry, Remove, Setting
from ..project import Project, source_paths


class Removal(NamedTuple):
    """The edits that remove patterns from a list setting.

    `remaining` has the paths for which the caller still has to add patterns. See `Recipe.remove_exact` and
    `Recipe.remove_all` for which paths those are.
    """

    edits: list[Edit]
    remaining: set[str]


class Recipe:
    """Works out the edits that make one backend add files to an archive, or leave them out.

    This base class stands for an unknown backend. A method returns no edit if the configuration is not what causes the
    problem.
    """

    backend_class: ClassVar[type[Backend]] = Backend
    # This is true if a new data file in a package ships only when a setting lists it.
    must_be_told_of_data: ClassVar[bool] = False
    # This is true if the backend's exclusions also apply to files that the build generates.
    can_drop_what_is_built: ClassVar[bool] = False
    declarations: ClassVar[type[Declarations]] = Declarations  # This class edits the project's metadata.

    def __init__(self, project: Project, leaving: Collection[PackageFile]) -> None:
        """`leaving` are the files that the same fix takes out of the wheel."""
        self.project = project
        self._leaving = leaving

    @cached_property
    def staying(self) -> list[PackageFile]:
        """The source files that are in the wheel, and will still be in it after the fix."""
        return sorted(set(self.project.shipped).difference(self._leaving))

    def ship(self, files: list[PackageFile]) -> Iterable[Edit]:
        """Return the edits that put the files in the wheel, and in the sdist that the wheel is built from."""
        return ()

    def ship_in_sdist(self, paths: list[str]) -> Iterable[Edit]:
        return ()

    def drop(self, files: list[PackageFile]) -> Iterable[Edit]:
        return ()

    def drop_from_sdist(self, paths: list[str]) -> Iterable[Edit]:
        return ()

    def table(self, setting: Setting) -> dict[str, object]:
        """Return the TOML table that holds a setting."""
        return as_table(look_up(self.project.backend.configuration.toml(setting.file), setting.table))

    def entries(self, setting: Setting) -> list[Entry]:
        """Return the strings and tables in a list setting. Empty entries and those of other types are left out."""
        value = self.table(setting).get(setting.key)
        if not isinstance(value, list):
            return []
        entries: list[Entry] = []
        for entry in value:
            if entry and isinstance(entry, str | dict):
                entries.append(entry)
        return entries

    def patterns(self, setting: Setting) -> list[str]:
        """Return the entries of a list setting that are plain strings."""
        return [entry for entry in self.entries(setting) if isinstance(entry, str)]

    def remove_exact(self, setting: Setting, matches: Matches, paths: Collection[str], among: Iterable[str]) -> Removal:
        """Remove each pattern that matches some of the `paths`, and no other path in `among`.

        A wider pattern stays. The result's `remaining` are those of the `paths` that such a pattern still matches.
        """
        entries = self.entries(setting)
        patterns = [pattern_of(entry) for entry in entries]
        matched = paths_by_pattern(patterns, paths, matches)
        wider = paths_by_pattern(matched, set(among).difference(paths), matches) if matched else {}
        removal = Removal([], set())
        for entry, pattern in zip(entries, patterns, strict=True):
            if pattern in wider:
                removal.remaining.update(matched[pattern])
            elif pattern in matched:
                removal.edits.append(Remove(setting, entry))
        return removal

    def remove_all(self, setting: Setting, matches: Matches, paths: Collection[str], among: Iterable[str]) -> Removal:
        """Remove every pattern that matches any of the `paths`.

        The result's `remaining` are the other paths in `among` that only the removed patterns matched. The caller
        has to add narrower patterns for them.
        """
        entries = self.entries(setting)
        removed = paths_by_pattern(map(pattern_of, entries), paths, matches)
        if not removed:
            return Removal([], set())
        edits: list[Edit] = [Remove(setting, entry) for entry in entries if pattern_of(entry) in removed]
        kept = [pattern for pattern in self.patterns(setting) if pattern not in removed]
        others = set(among).difference(paths)
        uncovered = others.difference(unmatched(others, removed, matches))
        return Removal(edits, set(unmatched(uncovered, kept, matches)))

    @property
    def package_paths(self) -> list[str]:
        """The source paths of all files in the wheel's packages. A pattern for the wheel affects only these files."""
        return source_paths(self.project.in_packages)


def paths_by_pattern(patterns: Iterable[str], paths: Iterable[str], matches: Matches) -> dict[str, set[str]]:
    """Return the paths that each pattern matches. A pattern that matches none is left out."""
    pattern_list = PatternList(patterns, matches)
    matched: dict[str, set[str]] = {}
    for path in paths:
        for pattern in pattern_list.matching(path):
            matched.setdefault(pattern, set()).add(path)
    return matched


def unmatched(paths: Iterable[str], patterns: Iterable[str], matches: Matches) -> list[str]:
    """Return the paths that none of the patterns matches."""
    pattern_list = PatternList(patterns, matches)
    return [path for path in paths if not pattern_list.matching(path)]


def with_format(globs: Iterable[str], archives: str | list[str]) -> list[Entry]:
    """Return entries that apply only to the named archives, such as { path = "a/*", format = "sdist" }."""
    return [{"path": glob, "format": archives} for glob in globs]


def pattern_of(entry: Entry) -> str:
    """Return the pattern of a list's entry, which is either a string or a table with a `path`."""
    return entry if isinstance(entry, str) else str(entry.get("path", ""))
