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

    `starts` are the fixed beginnings of those names, such as b"en" for "en%s.txt". `words` are all the file's words.
    """

    path: str
    starts: set[bytes]
    words: set[bytes]


class Mentions:
    """An index of the file names that a wheel's files mention. It covers only names with one of the given endings."""

    def __init__(self, wheel: WheelFile, endings: Collection[str]) -> None:
        self._files_by_name: dict[bytes, set[str]] = {}
        # For each suffix, the files that add it to a computed name, as in f"{name}.png" or "*.png".
        self._builders: dict[bytes, list[_NameBuilder]] = {}
        any_ending = re.compile(b"(?:%s)\\b" % b"|".join(re.escape(ending.encode()) for ending in endings))
        for path, contents in _searchable_files(wheel):
            starts: dict[bytes, set[bytes]] = {}
            for found in any_ending.finditer(contents):
                text = contents[max(found.end() - _LONGEST_NAME, 0) : found.end()]
                name = _last_name(text)
                self._files_by_name.setdefault(name, set()).add(path)
                if name == found[0] or text.removesuffix(name).endswith((b"%", b"}", b"*")):
                    starts.setdefault(found[0], set()).add(_fixed_start(text))
            words = set(re.findall(rb"[\w-]+", contents)) if starts else set()
            for suffix in starts:
                self._builders.setdefault(suffix, []).append(_NameBuilder(path, starts[suffix], words))

    def files_naming(self, path: str) -> set[str]:
        """Return the other files that have this file's name in them."""
        return self._files_by_name.get(_last_name(path.encode()), set()) - {path}

    def files_computing(self, path: str) -> set[str]:
        """Return the files that compute names like this file's, and that also name its folder or its stem."""
        folder, name = posixpath.split(path.encode())
        words = (posixpath.basename(folder), name.partition(b".")[0])
        return {
            builder.path
            for builder in self._builders.get(posixpath.splitext(name)[1], ())
            if not builder.words.isdisjoint(words) and any(start in name for start in builder.starts)
        }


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


def _fixed_start(text: bytes) -> bytes:
    """Return what precedes the first placeholder in the name with which the text ends. Empty if that is not clear."""
    found = re.search(rb"""["'/]([\w.-]+)[%{*$][\w.%{}*$-]*\Z""", text)
    return found[1] if found else b""
