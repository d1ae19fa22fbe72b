"""Which data files of the previous release were removed on purpose, judged by what names them.

A build that loses a file leaves the file's uses behind. A maintainer who removes or renames it changes those too.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Set

from ... import _limits
from ..._wheel.wheelfile import WheelFile
from . import file_roles
from .changes import has_bundler_hash

# Python and type checkers find these files by convention, so it shows nothing that no text names them.
_FOUND_BY_CONVENTION = (".py", ".pyi", ".pyd", ".typed", ".pth", ".mo")
_MEDIA = tuple(".png .jpg .jpeg .gif .webp .ico .woff .woff2 .ttf .otf .eot".split())
# A page can only use such a file by its name.
_WEB_ASSETS = (*_MEDIA, ".svg", ".css", ".js", ".mjs")
_LONGEST_NAME = 255


def retired_assets(lost: Set[str], previous: WheelFile, wheel: WheelFile) -> set[str]:
    """Return the lost data files that nothing in the new wheel can be asking for.

    `lost` has every path whose loss is still unexplained, modules too.
    """
    assets = [path for path in lost if _is_asset(path)]
    if not assets:
        return set()
    suffixes = {_suffix(path) for path in assets}
    now, before = Mentions(wheel, suffixes), Mentions(previous, suffixes)
    new_bundles = {_folder_and_suffix(path) for path in wheel.archive.files if _is_new_bundle(path, previous)}
    folders = {posixpath.dirname(path) for path in wheel.archive.files}
    retired = set()
    used_by_lost_file: dict[str, list[str]] = {}
    for path in assets:
        if now.files_naming(path):
            continue
        if has_bundler_hash(path) and _folder_and_suffix(path) in new_bundles:
            retired.add(path)
            continue
        if now.may_compute(path):
            continue
        users = before.files_naming(path)
        # A framework may serve or copy a whole folder, so the loss of a whole folder is never put down to disuse.
        was_never_used = not users and path.endswith(_WEB_ASSETS) and posixpath.dirname(path) in folders
        has_lost_a_use = any(user not in lost for user in users)
        if was_never_used or has_lost_a_use:
            retired.add(path)
        for user in users:
            used_by_lost_file.setdefault(user, []).append(path)
    return _with_all_that_they_used(retired, used_by_lost_file)


def _with_all_that_they_used(retired: set[str], used_by: dict[str, list[str]]) -> set[str]:
    """Add the files that retired files named: the images of a retired stylesheet, but not those of a lost one."""
    found = set(retired)
    pending = list(retired)
    while pending:
        for path in used_by.get(pending.pop(), ()):
            if path not in found:
                found.add(path)
                pending.append(path)
    return found


class Mentions:
    """Where the files of one wheel name files that have one of the given suffixes."""

    def __init__(self, wheel: WheelFile, suffixes: Collection[str]) -> None:
        self._files_by_name: dict[bytes, set[str]] = {}
        # For each suffix, the words of the files that add it to a computed name, as in f"{name}.png" or "*.png".
        self._words_by_suffix: dict[bytes, set[bytes]] = {}
        any_suffix = re.compile(b"(?:%s)\\b" % b"|".join(re.escape(suffix.encode()) for suffix in suffixes))
        for path, contents in _searchable_files(wheel):
            computed = set()
            for found in any_suffix.finditer(contents):
                text = contents[max(found.end() - _LONGEST_NAME, 0) : found.end()]
                name = _last_name(text)
                self._files_by_name.setdefault(name, set()).add(path)
                if name == found[0] or text.removesuffix(name).endswith((b"%", b"}", b"*")):
                    computed.add(found[0])
            for suffix in computed:
                self._words_by_suffix.setdefault(suffix, set()).update(re.findall(rb"[\w-]+", contents))

    def files_naming(self, path: str) -> set[str]:
        """Return the other files that have this file's name in them."""
        return self._files_by_name.get(_last_name(path.encode()), set()) - {path}

    def may_compute(self, path: str) -> bool:
        """Return whether some file computes names with this suffix, and also names this file's folder or stem."""
        folder, name = posixpath.split(path)
        words = self._words_by_suffix.get(_suffix(path).encode(), ())
        return any(word.encode() in words for word in (posixpath.basename(folder), name.partition(".")[0]))


def _searchable_files(wheel: WheelFile) -> Iterator[tuple[str, bytes]]:
    for path, member in wheel.archive.files.items():
        is_metadata = path.partition("/")[0] in wheel.layout.dist_infos  # RECORD names every file
        if is_metadata or file_roles.is_incidental(path):
            continue
        if not path.endswith(_MEDIA) and member.file_size <= _limits.READ_SIZE:
            yield path, wheel.archive.read(path)


def _last_name(text: bytes) -> bytes:
    """Return the file name with which the text ends: b'a.png' for b'url(img/a.png'."""
    backwards = re.match(rb"[\w.@+-]*", text[::-1])
    assert backwards
    return backwards[0][::-1]


def _is_asset(path: str) -> bool:
    if path.endswith(_FOUND_BY_CONVENTION) or file_roles.is_library(path) or file_roles.is_interface(path):
        return False
    return bool(_suffix(path))


def _is_new_bundle(path: str, previous: WheelFile) -> bool:
    return has_bundler_hash(path) and path not in previous.archive.files


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def _folder_and_suffix(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), _suffix(path)
