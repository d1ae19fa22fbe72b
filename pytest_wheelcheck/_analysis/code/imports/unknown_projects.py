"""Searches the names of the installed projects whose modules and requirements are not known.

A project is *unknown* if the bundled table of published projects does not describe it. It may provide any import.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from . import projects

_FRAGMENT_SIZE = projects.SHORTEST_SHARED_TEXT


class UnknownProjects:
    """Finds the first of some projects whose name resembles an import, without comparing every pair of names."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self.with_code = [name for name in self.names if not _has_only_stubs(name)]
        self._name_set = frozenset(self.names)

    def has_any(self, names: Iterable[str]) -> bool:
        return not self._name_set.isdisjoint(names)

    def first_resembling(self, name: str) -> str | None:
        """Return the first project whose name is similar to `name`, as `projects.resembles` defines it, or None.

        Projects that hold only stubs, such as types-requests, are skipped.
        """
        matches = [position for position in self._candidates(name) if position is not None]
        return self.with_code[min(matches)] if matches else None

    def _candidates(self, name: str) -> Iterator[int | None]:
        """Look up each word, prefix and substring of a name in the index of project names.

        Each lookup yields the position in `with_code` of the first project that matches, or None if no project does.
        """
        index = self._index
        for word in projects.own_words(name):
            yield index.first_with_word.get(word)
        for prefix in self._prefixes_of(name.lower()):
            yield index.first_with_leading_word.get(prefix)
        for spelling in projects.long_spellings(name):
            for substring in self._substrings_of(spelling):
                yield index.first_with_spelling.get(substring)
            yield self._first_containing(spelling)

    def _first_containing(self, text: str) -> int | None:
        """Return the position of the first project that has the text in one of its spellings."""
        # A name that contains the text also contains each four-letter fragment of it. So it is enough to try the
        # projects that have the rarest of those fragments.
        positions_by_fragment = [self._index.with_fragment.get(fragment, []) for fragment in _fragments(text)]
        for position in min(positions_by_fragment, key=len):
            if any(text in spelling for spelling in projects.long_spellings(self.with_code[position])):
                return position
        return None

    def _prefixes_of(self, text: str) -> Iterator[str]:
        """Yield the prefixes of a text that have the length of some key of the index."""
        for length in self._index.lengths:
            if length <= len(text):
                yield text[:length]

    def _substrings_of(self, text: str) -> Iterator[str]:
        for offset in range(len(text)):
            yield from self._prefixes_of(text[offset:])

    @cached_property
    def _index(self) -> _NameIndex:
        return _NameIndex(self.with_code)


class _NameIndex:
    """The positions of projects in a list, by the pieces of their names that `projects.resembles` compares."""

    def __init__(self, names: list[str]) -> None:
        self.first_with_word: dict[str, int] = {}
        self.first_with_leading_word: dict[str, int] = {}
        self.first_with_spelling: dict[str, int] = {}
        self.with_fragment: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            for word in projects.own_words(name):
                self.first_with_word.setdefault(word, position)
            if leading_word := projects.leading_word(name):
                self.first_with_leading_word.setdefault(leading_word, position)
            for spelling in projects.long_spellings(name):
                self.first_with_spelling.setdefault(spelling, position)
                for fragment in _fragments(spelling):
                    self.with_fragment.setdefault(fragment, []).append(position)
        self.lengths = {len(key) for key in (*self.first_with_leading_word, *self.first_with_spelling)}


def _has_only_stubs(project: str) -> bool:
    return project.startswith("types-") or project.endswith("-stubs")


def _fragments(text: str) -> set[str]:
    """Return {'abcd', 'bcde'} for 'abcde'."""
    return {text[start : start + _FRAGMENT_SIZE] for start in range(len(text) - _FRAGMENT_SIZE + 1)}
