"""Whether a wheel built from an sdist would have the same code as the wheels of its release."""

from __future__ import annotations

import posixpath
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..._backends import PackageFile
from ..._wheel.archive import DamagedArchive
from ..._wheel.layout import parents
from ..._wheel.sdistfile import SdistFile
from ..._wheel.wheelfile import WheelFile
from ..code.parsing.source import parse
from ..compare.parity import has_generated_name
from ..compare.source import SourceTree, tree_of_sdist

_MOST_LINKS_IN_A_PATH = 40  # as on Linux


class DifferentModule(NamedTuple):
    """A module of the sdist, by its `path` there, whose copy in a wheel has other code."""

    path: str
    in_sdist: bytes
    in_wheel: bytes
    may_be_rewritten: bool  # by the build, going by the sdist's own configuration

    @property
    def is_broken_in_sdist(self) -> bool:
        return parse(self.in_sdist).unread is not None and parse(self.in_wheel).unread is None

    def is_shipped_unchanged_from(self, source: SourceTree) -> bool:
        """Whether the wheel has the checkout's copy, which shows that the build does not rewrite this module."""
        with suppress(OSError):
            return self.path in source.files and _with_lf(source.read(self.path)) == _with_lf(self.in_wheel)
        return False


def different_modules(sdist: SdistFile, wheels: Iterable[WheelFile]) -> Iterator[DifferentModule]:
    """Yield each such module once. Line endings do not count, nor modules that builds are known to write."""
    tree = tree_of_sdist(sdist)
    copies: dict[str, list[tuple[WheelFile, str]]] = {}
    for wheel in wheels:
        site = wheel.layout.site
        for installed, path in tree.files_of(wheel).items():
            if installed in site and path.endswith(".py") and not has_generated_name(path) and sdist.resolve(path):
                copies.setdefault(path, []).append((wheel, site[installed]))
    for path, in_sdist in sdist.read_each(copies):
        if (in_wheel := _first_different(in_sdist, copies[path])) is not None:
            is_written = tree.backend.is_told_to_write(PackageFile(path, path))
            yield DifferentModule(path, in_sdist, in_wheel, is_written or tree.backend.may_rewrite_modules)


def _first_different(in_sdist: bytes, copies: Iterable[tuple[WheelFile, str]]) -> bytes | None:
    checksum = zlib.crc32(in_sdist)
    for wheel, name in copies:
        member = wheel.archive.files[name]
        if (member.CRC, member.file_size) == (checksum, len(in_sdist)):
            continue
        with suppress(DamagedArchive):  # the wheel's own rules report it
            in_wheel = wheel.archive.read(name)
            if _with_lf(in_wheel) != _with_lf(in_sdist) and b"# start delvewheel patch" not in in_wheel:
                return in_wheel
    return None


def _with_lf(code: bytes) -> bytes:
    return code.replace(b"\r\n", b"\n")


def dangling_links(sdist: SdistFile) -> list[str]:
    """Return the links that lead to no file or folder. A link that leads out of the sdist is unsafe instead."""
    stored = {posixpath.normpath(member.stored): member for member in sdist.members}
    links = {
        path: posixpath.normpath(member.link)
        for path, member in stored.items()
        if member.link and not member.is_hard_link
    }
    if not links:
        return []
    present = set(stored)
    for path in stored:
        present.update(parents(path))
    dangling = []
    for path, target in links.items():
        if target.partition("/")[0] in sdist.roots and _followed(target, links) not in present:
            dangling.append(path.partition("/")[2])
    return dangling


def _followed(path: str, links: dict[str, str]) -> str | None:
    """Return the path with each link in it replaced by its target, or None if the links form a loop."""
    for _ in range(_MOST_LINKS_IN_A_PATH):
        link = min((each for each in (path, *parents(path)) if each in links), key=len, default=None)
        if link is None:
            return path
        path = links[link] + path.removeprefix(link)
    return None
