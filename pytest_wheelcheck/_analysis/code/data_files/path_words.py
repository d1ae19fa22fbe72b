"""The words by which the search for paths may reach a module.

Making an outline takes about as long as parsing, and the search reaches few of a wheel's modules. A summary therefore
keeps the module's words, which are quick to find, and the outline of most modules is made only if the search needs it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple
from unicodedata import normalize

from ..imports.statements import Import
from ..parsing.statement_filter import TextSearch
from .relevance import ORIGINS

# This leaves out `self.name` and `os.name`, which are not globals of the wheel's modules. It keeps `demo.os.name`.
_ATTRIBUTE = re.compile(r"\.(?<![^\w.]self\.)(?<![^\w.]os\.)[\s\\]*(\w+)")
# `TextSearch` keeps a comment that has a quote, and such a comment may stand between a dot and its attribute.
_WORD_AFTER_A_COMMENT = re.compile(r"#.*\s*(\w*)")
# This finds 'data' in "./data".
_FOLDER_AFTER_A_DOT = re.compile(r"""\./(?<=["'}]\./)(\w+)""")
# This finds 'data' in "data/a.txt", in f"{root}data/a.txt" and in `"data" "/a.txt"`, whose literals Python joins. The
# pattern is for reversed text, since a search is many times faster if it starts with one rare character.
_REVERSED_FOLDER = re.compile(r"""/(?:["'][a-zA-Z]{0,2}[\s\\]*["'])?(\w+)["'}]""")
# These words count even where they are neither attributes nor imported.
_WANTED_ANYWHERE = ("__file__", "__path__", "__spec__", "chmod")


class PathWords(NamedTuple):
    """The names that a module may take from other modules, and the first folder of each of its literal paths.

    `joined` has a space on both sides of each word, as in ' __file__ data/ join '. It is stored and loaded much faster
    than a set would be.
    """

    joined: str = ""

    def has(self, word: str) -> bool:
        return f" {word} " in self.joined

    def has_any(self, words: Iterable[str]) -> bool:
        # This runs for every module each time that a new name is followed, and `map` is faster than a generator.
        return any(map(self.has, words))

    @property
    def is_likely_reached(self) -> bool:
        """Whether the search is likely to need the module's outline.

        It starts in the modules that have one of `ORIGINS`. Those with a star import often pass names on to others.
        """
        return self.has_any([*ORIGINS, "*"])


def path_words_of(search: TextSearch, imports: Iterable[Import]) -> PathWords:
    """Return the words of a module. They come from its text, so some of them may be in strings or in unused code."""
    words = set(_ATTRIBUTE.findall(search.text))
    words.update(_WORD_AFTER_A_COMMENT.findall(search.text))
    words.update(search.words.intersection(_WANTED_ANYWHERE))
    for imported in imports:
        words.update(imported.module.split("."), imported.names)
    # A star import may provide any name. After `from . import os`, the attributes of `os` are globals of the wheel too.
    has_another_os = search.guards.conditions.origins.get("os", "os") != "os"
    if "*" in words or has_another_os:
        words.update(search.words)
    if not search.text.isascii():
        # A name may have combining marks, which `\w` does not match, and Python normalises it (PEP 3131).
        words.update(normalize("NFKC", word) for word in filterfalse(str.isascii, search.words))
    words.update(f"{folder}/" for folder in _first_folders(search.text))
    return PathWords(" ".join(["", *sorted(words), ""]))


def _first_folders(text: str) -> list[str]:
    """Return the first folder of each literal path in a module's text."""
    before_a_slash = [folder[::-1] for folder in _REVERSED_FOLDER.findall(text[::-1])]
    return before_a_slash + _FOLDER_AFTER_A_DOT.findall(text)
