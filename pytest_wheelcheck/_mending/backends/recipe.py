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


class Lifted(NamedTuple):
    """The edits that take patterns out of a list, and the paths that its other patterns still match."""

    edits: list[Edit]
    still_matched: set[str]


class Recipe:
    """Each method gives no edit where the configuration is not the cause. This class knows no backend."""

    backend_class: ClassVar[type[Backend]] = Backend
    must_be_told_of_data: ClassVar[bool] = False
    can_drop_what_is_built: ClassVar[bool] = False  # and not only files of the source
    declarations: ClassVar[type[Declarations]] = Declarations  # where the metadata is edited

    def __init__(self, project: Project, leaving: Collection[PackageFile]) -> None:
        """`leaving` are the files that the same fix takes out of the wheel."""
        self.project = project
        self._leaving = leaving

    @cached_property
    def staying(self) -> list[PackageFile]:
        return sorted(set(self.project.shipped).difference(self._leaving))

    def ship(self, files: list[PackageFile]) -> Iterable[Edit]:
        """Into the wheel, and into the sdist that it is built from."""
        return ()

    def ship_in_sdist(self, paths: list[str]) -> Iterable[Edit]:
        return ()

    def drop(self, files: list[PackageFile]) -> Iterable[Edit]:
        return ()

    def drop_from_sdist(self, paths: list[str]) -> Iterable[Edit]:
        return ()

    def table(self, place: Setting) -> dict[str, object]:
        """The table of a TOML file that the list is in."""
        return as_table(look_up(self.project.backend.configuration.toml(place.file), place.table))

    def entries(self, place: Setting) -> list[Entry]:
        value = self.table(place).get(place.key)
        return [each for each in value if each and isinstance(each, str | dict)] if isinstance(value, list) else []

    def patterns(self, place: Setting) -> list[str]:
        return [entry for entry in self.entries(place) if isinstance(entry, str)]

    def lift(self, place: Setting, matches: Matches, paths: Collection[str], among: Iterable[str]) -> Lifted:
        """Remove each pattern that matches some of the paths, and nothing else that it is held against."""
        others = set(among).difference(paths)
        lifted = Lifted([], set())
        for entry in self.entries(place):
            pattern = pattern_of(entry)
            if matched := [path for path in paths if matches(pattern, path)]:
                if any(matches(pattern, path) for path in others):
                    lifted.still_matched.update(matched)
                else:
                    lifted.edits.append(Remove(place, entry))
        return lifted

    def narrow(self, place: Setting, matches: Matches, paths: Collection[str], among: Iterable[str]) -> Lifted:
        """Remove each pattern that matches any of the paths. The others that it matched need new patterns."""
        culprits = [each for each in self.entries(place) if any(matches(pattern_of(each), path) for path in paths)]
        gone, kept = list(map(pattern_of, culprits)), [each for each in self.patterns(place) if each not in culprits]
        freed = (path for path in set(among).difference(paths) if any(matches(each, path) for each in gone))
        uncovered = {path for path in freed if not any(matches(each, path) for each in kept)}
        return Lifted([Remove(place, each) for each in culprits], uncovered)

    @property
    def package_paths(self) -> list[str]:
        """What a pattern for the wheel is held against."""
        return source_paths(self.project.in_packages)


def pattern_of(entry: Entry) -> str:
    """An entry is a pattern, or a table with one as its `path`."""
    return entry if isinstance(entry, str) else str(entry.get("path", ""))
