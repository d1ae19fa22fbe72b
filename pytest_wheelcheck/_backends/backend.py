"""The questions that can be put to any backend's configuration."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple

from .._errors import WheelcheckError
from .._settings import parse_toml

FORMATS = ("sdist", "wheel")


class PackageFile(NamedTuple):
    """`path` is where a file installs, and `source_path` where it lies in the project."""

    path: str
    source_path: str


class Configuration:
    """A project's build settings. What cannot be parsed, or has the wrong type, says nothing: the build reports it."""

    def __init__(self, texts: Mapping[str, str], files: Collection[str]) -> None:
        self.texts = texts
        self.files = files
        self._documents: dict[str, dict[str, Any]] = {}

    def toml(self, name: str) -> dict[str, Any]:
        if name not in self._documents:
            self._documents[name] = {}
            with suppress(WheelcheckError):
                self._documents[name] = parse_toml(self.texts.get(name, ""), name)
        return self._documents[name]

    def value(self, key: str) -> Any:
        """The value of a dotted key of pyproject.toml, or None."""
        return look_up(self.toml("pyproject.toml"), key)

    def strings(self, key: str) -> list[str]:
        return strings_in(self.value(key))


class Backend:
    """A backend with one project's configuration. This class stands for one of which nothing is known."""

    name: ClassVar[str] = ""  # of its distribution
    module: ClassVar[str] = ""  # the first part of `build-backend`
    table: ClassVar[str] = ""  # where pyproject.toml configures it
    obeys_gitignore: ClassVar[bool] = False  # it leaves out what .gitignore matches, even if git tracks it
    ships_whole_packages: ClassVar[bool] = True  # it takes all that lies in a package, without being told

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration

    @property
    def settings(self) -> Any:
        """Its own table."""
        return self.configuration.value(self.table)

    def excludes(self, file: PackageFile) -> bool:
        """Whether it is told to leave the file out of the wheel, or of the sdist that the wheel is built from.

        A file that no setting selects, or that only .gitignore matches, may have been forgotten, and does not count.
        """
        return False

    def including(self, file: PackageFile) -> list[str]:
        """The patterns that tell it to ship the file, whether or not git ignores it."""
        return []

    def included_paths(self) -> list[str]:
        """Those of its patterns for more files to ship that are paths or globs from the project's folder."""
        return []


def look_up(table: Any, key: str) -> Any:
    for part in key.split("."):
        table = as_table(table).get(part)
    return table


def as_table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings_in(value: Any) -> list[str]:
    """The strings of a list."""
    if not isinstance(value, (list, tuple)):
        return []
    return [item for item in value if isinstance(item, str) and item]


def paths_for(target: str, entries: Any, default: tuple[str, ...]) -> list[str]:
    """Of a list of patterns and {path, format} tables, the patterns for the sdist or for the wheel."""
    if not isinstance(entries, list):
        return []
    paths = []
    for entry in entries:
        table = as_table(entry) or {"path": entry}
        formats = table.get("format", default)
        if formats == target or target in strings_in(formats):
            paths.append(table.get("path"))
    return strings_in(paths)
