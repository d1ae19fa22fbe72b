"""A project's build settings, read as data."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from .._errors import WheelcheckError
from .._finding import Location
from .._settings import parse_toml
from .entry_finder import EntryFinder
from .patterns import Gitignore, Matches, PatternList

FORMATS = ("sdist", "wheel")


class Configuration:
    """A project's settings files. `texts` holds their contents by name, and `files` lists every path in the project.

    A file that does not parse, or a value of the wrong type, counts as absent. The build will report it.
    """

    def __init__(self, texts: Mapping[str, str], files: Collection[str]) -> None:
        self.texts = texts
        self.files = files
        self._documents: dict[str, dict[str, Any]] = {}
        self._entry_finders: dict[str, EntryFinder] = {}
        self._pattern_lists: dict[tuple[str, Matches], PatternList] = {}
        self._gitignores: dict[str, Gitignore] = {}

    @cached_property
    def sorted_files(self) -> list[str]:
        return sorted(self.files)

    def toml(self, name: str) -> dict[str, Any]:
        if name not in self._documents:
            self._documents[name] = toml_or_empty(self.texts.get(name, ""))
        return self._documents[name]

    def value(self, key: str) -> Any:
        """Return the value of a dotted key of pyproject.toml, or None."""
        return look_up(self.toml("pyproject.toml"), key)

    def location_of(self, key: str, entry: str) -> Location | None:
        """Return the first line that has `entry`, at or after a line that has `key`.

        This searches the text, because the parsers do not keep line numbers.
        """
        if key not in self._entry_finders:
            self._entry_finders[key] = EntryFinder(self.texts, key)
        return self._entry_finders[key].location_of(entry)

    def declares(self, field: str) -> bool:
        """Return whether a field belongs in [project]: that table exists, and does not list the field as dynamic."""
        return bool(self.value("project")) and field not in self.strings("project.dynamic")

    def strings(self, key: str) -> list[str]:
        """Return the strings in the list at a dotted key of pyproject.toml."""
        return strings_in(self.value(key))

    def patterns(self, key: str, matches: Matches) -> PatternList:
        """Return the list at a dotted key of pyproject.toml, as patterns that the function `matches` interprets."""
        if (key, matches) not in self._pattern_lists:
            self._pattern_lists[key, matches] = PatternList(self.strings(key), matches)
        return self._pattern_lists[key, matches]

    def gitignore(self, key: str) -> Gitignore:
        """Return the list at a dotted key of pyproject.toml, as the lines of a .gitignore."""
        if key not in self._gitignores:
            self._gitignores[key] = Gitignore(self.strings(key))
        return self._gitignores[key]

    def all_strings(self, key: str) -> list[str]:
        """Return the string or strings at a dotted key, in which `*` stands for any key or any item of a list."""
        values: list[Any] = [self.toml("pyproject.toml")]
        for part in key.split("."):
            children = []
            for value in values:
                children += _children(value, part)
            values = children
        strings = []
        for value in values:
            strings += strings_in(value if isinstance(value, list) else [value])
        return strings


def _children(value: Any, key: str) -> list[Any]:
    """Return the value of one key of a table, in a list. For the key `*`, return all values of a table or a list."""
    if key != "*":
        return [as_table(value).get(key)]
    if isinstance(value, list):
        return value
    return list(as_table(value).values())


def nested_strings(value: Any) -> list[str]:
    """Return every string in a value, however deep in its lists and tables."""
    if isinstance(value, str):
        return [value]
    strings = []
    for child in _children(value, "*"):
        strings += nested_strings(child)
    return strings


def toml_or_empty(text: str) -> dict[str, Any]:
    try:
        return parse_toml(text, "the file")
    except WheelcheckError:
        return {}


def look_up(table: Any, key: str) -> Any:
    """Return the value of a dotted key in nested tables, or None."""
    for part in key.split("."):
        table = as_table(table).get(part)
    return table


def as_table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings_in(value: Any) -> list[str]:
    """Return the non-empty strings in a list. Any other value has none."""
    if not isinstance(value, (list, tuple)):
        return []
    strings = []
    for item in value:
        if isinstance(item, str) and item:
            strings.append(item)
    return strings


def paths_for(target: str, entries: Any, default: tuple[str, ...]) -> list[str]:
    """Return the patterns for `target`, "sdist" or "wheel", from a list of patterns and {path, format} tables.

    An entry that names no format is for the formats in `default`.
    """
    if not isinstance(entries, list):
        return []
    paths = []
    for entry in entries:
        table = as_table(entry) or {"path": entry}
        formats = table.get("format", default)
        if formats == target or target in strings_in(formats):
            paths.append(table.get("path"))
    return strings_in(paths)
