"""Finds the line on which an entry of a list is written in a project's settings files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from .._finding import Location

_WORD_CHARACTER = r"[\w./*-]"
_WORD = re.compile(f"{_WORD_CHARACTER}+")


class EntryFinder:
    """The lines at or after a key, indexed by their words, so that the files are read once for all entries."""

    def __init__(self, texts: Mapping[str, str], key: str) -> None:
        self._lines = dict(_lines_from_key(texts, key))
        self._locations_by_word: dict[str, list[Location]] = {}
        for location, line in self._lines.items():
            for word in set(_WORD.findall(line)):
                self._locations_by_word.setdefault(word, []).append(location)

    def location_of(self, entry: str) -> Location | None:
        """Return the first line that has the entry, other than as a part of a longer word or path."""
        words = _WORD.findall(entry)
        # A line with the entry has each of its words, so only the lines with the rarest word are searched.
        locations_of_words = [self._locations_by_word.get(word, []) for word in words]
        candidates = min(locations_of_words, key=len) if words else list(self._lines)
        if words == [entry]:
            return candidates[0] if candidates else None
        whole_entry = re.compile(f"(?<!{_WORD_CHARACTER}){re.escape(entry)}(?!{_WORD_CHARACTER})")
        for location in candidates:
            if whole_entry.search(self._lines[location]):
                return location
        return None


def _lines_from_key(texts: Mapping[str, str], key: str) -> Iterator[tuple[Location, str]]:
    """Yield the lines of each file from the first one that has the key. Comments are left out."""
    whole_key = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])")
    for name, text in texts.items():
        has_passed_key = False
        for number, line in enumerate(text.split("\n"), 1):
            if line.lstrip().startswith("#"):
                continue
            has_passed_key = has_passed_key or bool(whole_key.search(line))
            if has_passed_key:
                yield Location(name, number), line
