"""Finds which files of a wheel mention another file's name, or build that name at run time."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ... import _limits
from ..._wheel.wheelfile import WheelFile
from . import file_roles

MEDIA = tuple(".png .jpg .jpeg .gif .webp .ico .woff .woff2 .ttf .otf .eot".split())
_LONGEST_NAME = 255


class _NameBuilder(NamedTuple):
    """A file that builds names with some suffix at run time.

    `prefixes` are the fixed beginnings of the names, such as b"en" for "en%s.txt". `words` are all the file's words.
    """

    path: str
    prefixes: set[bytes]
    words: set[bytes]


class Mentions:
    """An index of the file names that a wheel's files mention. It covers only names with one of the given endings."""

    def __init__(self, wheel: WheelFile, endings: Collection[str]) -> None:
        self._files_by_name: dict[bytes, set[str]] = {}
        # For each suffix, the files that add it to a computed name, as in f"{name}.png" or "*.png".
        self._builders: dict[bytes, list[_NameBuilder]] = {}
        alternatives = b"|".join(re.escape(ending.encode()) for ending in endings)
        any_ending = re.compile(b"(?:%s)\\b" % alternatives)
        for path, contents in _searchable_files(wheel):
            prefixes: dict[bytes, set[bytes]] = {}
            for match in any_ending.finditer(contents):
                text = contents[max(match.end() - _LONGEST_NAME, 0) : match.end()]
                name = _last_name(text)
                self._files_by_name.setdefault(name, set()).add(path)
                suffix = match[0]
                # The file builds a name at run time if it has only the suffix, as in `name + ".png"`, or if a
                # placeholder or a wildcard comes first, as in "%s.png" or "*.png".
                if name == suffix or text.removesuffix(name).endswith((b"%", b"}", b"*")):
                    prefixes.setdefault(suffix, set()).add(_fixed_prefix(text))
            words = set(re.findall(rb"[\w-]+", contents)) if prefixes else set()
            for suffix in prefixes:
                self._builders.setdefault(suffix, []).append(_NameBuilder(path, prefixes[suffix], words))

    def files_naming(self, path: str) -> set[str]:
        """Return the other files that have this file's name in them."""
        return self._files_by_name.get(_last_name(path.encode()), set()) - {path}

    def files_computing(self, path: str) -> set[str]:
        """Return the files that may build this file's name at run time.

        For icons/save.png, such a file has a pattern like f"{name}.png", and also contains the word "icons" or "save".
        """
        folder, name = posixpath.split(path.encode())
        folder_and_stem = (posixpath.basename(folder), name.partition(b".")[0])
        suffix = posixpath.splitext(name)[1]
        paths = set()
        for builder in self._builders.get(suffix, ()):
            if builder.words.isdisjoint(folder_and_stem):
                continue
            if any(prefix in name for prefix in builder.prefixes):
                paths.add(builder.path)
        return paths


def _searchable_files(wheel: WheelFile) -> Iterator[tuple[str, bytes]]:
    for path, member in wheel.archive.files.items():
        is_metadata = path.partition("/")[0] in wheel.layout.dist_infos  # RECORD names every file, so it shows nothing.
        if is_metadata or file_roles.is_incidental(path):
            continue
        if not path.endswith(MEDIA) and member.file_size <= _limits.READ_SIZE:
            yield path, wheel.archive.read(path)


def _last_name(text: bytes) -> bytes:
    """Return the file name with which the text ends: b'a.png' for b'url(img/a.png'."""
    backwards = re.match(rb"[\w.@+-]*", text[::-1])
    assert backwards
    return backwards[0][::-1]


def _fixed_prefix(text: bytes) -> bytes:
    """Return the literal prefix of the file name pattern at the end of a text, or b'' if there is none.

    For example, b'open("en%s.txt' gives b'en'.
    """
    match = re.search(rb"""["'/]([\w.-]+)[%{*$][\w.%{}*$-]*\Z""", text)
    return match[1] if match else b""
