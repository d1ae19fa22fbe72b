"""Decides whether a module is outlined together with its summary, or only if the search for paths reaches it.

Making an outline takes nearly as long as parsing, and the search reaches few of a wheel's modules. For a module that
has no source of paths, the summary therefore keeps only the words by which the search may reach it.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable

from ..imports.statements import Import
from ..parsing.statement_filter import TextSearch
from .module_outline import outline_of
from .outline import FileCode, joined_words
from .relevance import ORIGINS

# `os.path` and the attributes of `self` are left out, since they cannot be globals of another module of the wheel.
_ATTRIBUTE = re.compile(r"\.(?<!self\.)(?<!\bos\.)(\w+)")
# This finds the first folder of a string literal, or of a part of an f-string.
_FOLDER = re.compile(r"""["'}](?:\./)?(\w+/)""")
# The search looks for these words too, and a module can use them without an import.
_WITHOUT_IMPORT = ("__file__", "__path__", "__spec__", "chmod")


def file_code_of(tree: ast.Module, search: TextSearch, imports: Iterable[Import]) -> FileCode:
    """Return what a module's summary keeps of its code that deals with files."""
    words = _possible_words(search.text, imports)
    is_searched = not words.isdisjoint(ORIGINS) or not search.words.isdisjoint(_WITHOUT_IMPORT)
    # After a star import, the words do not show which names the module takes from others.
    if is_searched or "*" in words:
        return outline_of(tree, search)
    return FileCode(joined_words(words), is_deferred=True)


def _possible_words(text: str, imports: Iterable[Import]) -> set[str]:
    """Return every word that the module's outline may have, and some more. See `FileCode.words`."""
    words = set(_ATTRIBUTE.findall(text))
    for imported in imports:
        words.update(imported.module.split("."), imported.names)
    for line in text.split("\n"):
        if "/" in line:
            words.update(_FOLDER.findall(line))
    return words
