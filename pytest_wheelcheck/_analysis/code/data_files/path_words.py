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
# This finds the first folder of a string literal, or of a part of an f-string: 'data' in "data/a.txt" and in "./data".
_FOLDER = re.compile(r"""["'}](?:\./|(?=\w+/))(\w+)""")
# This finds a folder whose slash is in the next literal, which Python joins to it: 'data' in `"data" "/a.txt"`.
_FOLDER_BEFORE_A_LITERAL = re.compile(r"""["'](\w+)["'][\s\\]*[a-zA-Z]{0,2}["']/""")
# `TextSearch` keeps a comment that has a quote, and such a comment may stand between a dot and its attribute.
_ATTRIBUTE_AFTER_COMMENTS = re.compile(r"\.\s*(?:#.*\s*)+(\w*)")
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
    words.update(_ATTRIBUTE_AFTER_COMMENTS.findall(search.text))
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
    lines_with_a_slash = "\n".join([line for line in text.split("\n") if "/" in line])
    folders = _FOLDER.findall(lines_with_a_slash)
    if '"/' in lines_with_a_slash or "'/" in lines_with_a_slash:
        folders += _FOLDER_BEFORE_A_LITERAL.findall(text)
    return folders
