"""What is asked of each backend's recipe, and the steps that they share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import ClassVar, NamedTuple

from ..._backends import Backend, PackageFile
from ..._backends.configuration import as_table, look_up
from ..declarations import Declarations
from ..edits import Edit, Entry, Remove, Setting
from ..project import Project, source_paths

# Whether a backend's pattern matches a path.
Matches = Callable[[str, str], bool]


class Removal(NamedTuple):
    """The edits that remove patterns from a list, and the paths that the caller has yet to deal with."""

    edits: list[Edit]
    remaining: set[str]


class Recipe:
    """The edits that make one backend ship or drop files. This base class stands for an unknown backend.

    A method returns no edit if the configuration is not what causes the problem.
    """

    backend_class: ClassVar[type[Backend]] = Backend
    must_be_told_of_data: ClassVar[bool] = False  # a new data file in a package ships only if a setting lists it
    can_drop_what_is_built: ClassVar[bool] = False  # its exclusions also apply to files that the build makes
    declarations: ClassVar[type[Declarations]] = Declarations  # where the metadata is edited

    def __init__(self, project: Project, leaving: Collection[PackageFile]) -> None:
        """`leaving` are the files that the same fix takes out of the wheel."""
        self.project = project
        self._leaving = leaving

    @cached_property
    def staying(self) -> list[PackageFile]:
        """The shipped files that the fix leaves in the wheel."""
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

    def table(self, place: Setting) -> dict[str, object]:
        """Return the TOML table that holds a setting."""
        return as_table(look_up(self.project.backend.configuration.toml(place.file), place.table))

    def entries(self, place: Setting) -> list[Entry]:
        value = self.table(place).get(place.key)
        if not isinstance(value, list):
            return []
        return [each for each in value if each and isinstance(each, str | dict)]

    def patterns(self, place: Setting) -> list[str]:
        return [entry for entry in self.entries(place) if isinstance(entry, str)]

    def remove_exact(self, place: Setting, matches: Matches, paths: Collection[str], among: Iterable[str]) -> Removal:
        """Remove each pattern that matches some of the `paths`, and no other path in `among`.

        A wider pattern stays. The result's `remaining` are those of the `paths` that such a pattern still matches.
        """
        others = set(among).difference(paths)
        removal = Removal([], set())
        for entry in self.entries(place):
            pattern = pattern_of(entry)
            if matched := [path for path in paths if matches(pattern, path)]:
                if any(matches(pattern, path) for path in others):
                    removal.remaining.update(matched)
                else:
                    removal.edits.append(Remove(place, entry))
        return removal

    def remove_all(self, place: Setting, matches: Matches, paths: Collection[str], among: Iterable[str]) -> Removal:
        """Remove every pattern that matches any of the `paths`.

        The result's `remaining` are the other paths in `among` that only those patterns matched. They need new ones.
        """
        removed = []
        for entry in self.entries(place):
            if any(matches(pattern_of(entry), path) for path in paths):
                removed.append(entry)
        removed_patterns = [pattern_of(entry) for entry in removed]
        kept_patterns = [pattern for pattern in self.patterns(place) if pattern not in removed]
        remaining = set()
        for path in set(among).difference(paths):
            was_matched = any(matches(pattern, path) for pattern in removed_patterns)
            if was_matched and not any(matches(pattern, path) for pattern in kept_patterns):
                remaining.add(path)
        return Removal([Remove(place, entry) for entry in removed], remaining)

    @property
    def package_paths(self) -> list[str]:
        """The source paths of all files in the wheel's packages, which are what a pattern for the wheel can affect."""
        return source_paths(self.project.in_packages)


def unmatched(paths: Iterable[str], patterns: Collection[str], matches: Matches) -> list[str]:
    """Return the paths that none of the patterns matches."""
    found = []
    for path in paths:
        if not any(matches(pattern, path) for pattern in patterns):
            found.append(path)
    return found


def pattern_of(entry: Entry) -> str:
    """Return the pattern of a list's entry, which is either a string or a table with a `path`."""
    return entry if isinstance(entry, str) else str(entry.get("path", ""))
