"""Checks whether a wheel built from an sdist would have the same code as the wheels of its release."""

from __future__ import annotations

import posixpath
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..._backends import PackageFile
from ..._wheel.archive import DamagedArchive
from ..._wheel.layout import folders_above, parents
from ..._wheel.sdistfile import SdistFile
from ..._wheel.wheelfile import WheelFile
from ..code.parsing.source import parse
from ..compare.parity import has_generated_name
from ..compare.source import SourceTree, tree_of_sdist

_MOST_LINKS_IN_A_PATH = 40  # Linux has the same limit.


class DifferentModule(NamedTuple):
    """A module whose code differs between the sdist and a wheel. `path` is its path in the sdist."""

    path: str
    in_sdist: bytes
    in_wheel: bytes
    may_be_rewritten: bool  # The sdist's configuration says that the build may rewrite the module.

    @property
    def is_broken_in_sdist(self) -> bool:
        return parse(self.in_sdist).unread is not None and parse(self.in_wheel).unread is None

    def is_shipped_unchanged_from(self, source: SourceTree) -> bool:
        """Return whether the module is the same in the wheel and in the checkout.

        If so, the build does not rewrite it, and the sdist's copy is the one that is out of step.
        """
        with suppress(OSError):
            return self.path in source.files and _with_lf(source.read(self.path)) == _with_lf(self.in_wheel)
        return False


def different_modules(sdist: SdistFile, wheels: Iterable[WheelFile]) -> Iterator[DifferentModule]:
    """Yield each module that differs, once. Line endings and modules that builds generate are ignored."""
    tree = tree_of_sdist(sdist)
    copies: dict[str, list[tuple[WheelFile, str]]] = {}
    for wheel in wheels:
        site = wheel.layout.site
        for installed, path in tree.files_of(wheel).items():
            if installed not in site or not path.endswith(".py") or has_generated_name(path):
                continue
            if sdist.resolve(path):
                copies.setdefault(path, []).append((wheel, site[installed]))
    for path, in_sdist in sdist.read_each(copies):
        in_wheel = _first_different(in_sdist, copies[path])
        if in_wheel is not None:
            is_written = tree.backend.is_told_to_write(PackageFile(path, path))
            yield DifferentModule(path, in_sdist, in_wheel, is_written or tree.backend.may_rewrite_modules)


def _first_different(in_sdist: bytes, copies: Iterable[tuple[WheelFile, str]]) -> bytes | None:
    """Return the code of the first copy that differs from the sdist's. A copy that delvewheel patched is skipped."""
    checksum = zlib.crc32(in_sdist)
    for wheel, name in copies:
        member = wheel.archive.files[name]
        if (member.CRC, member.file_size) == (checksum, len(in_sdist)):
            continue
        with suppress(DamagedArchive):  # The wheel's own rules report the damage.
            in_wheel = wheel.archive.read(name)
            if _with_lf(in_wheel) != _with_lf(in_sdist) and b"# start delvewheel patch" not in in_wheel:
                return in_wheel
    return None


def _with_lf(code: bytes) -> bytes:
    return code.replace(b"\r\n", b"\n")


def dangling_links(sdist: SdistFile) -> list[str]:
    """Return the symbolic links that lead to no file or folder.

    A link that leads out of the sdist is left out, since another rule reports it as unsafe.
    """
    stored = {posixpath.normpath(member.stored): member for member in sdist.members}
    links = {}
    for path, member in stored.items():
        if member.link and not member.is_hard_link:
            links[path] = posixpath.normpath(member.link)
    if not links:
        return []
    present = {*stored, *folders_above(stored)}
    dangling = []
    for path, target in links.items():
        if target.partition("/")[0] in sdist.roots and _follow_links(target, links) not in present:
            dangling.append(path.partition("/")[2])
    return dangling


def _follow_links(path: str, links: dict[str, str]) -> str | None:
    """Return the path with each link in it replaced by its target, or None if the links form a loop."""
    for _ in range(_MOST_LINKS_IN_A_PATH):
        links_in_path = [prefix for prefix in (path, *parents(path)) if prefix in links]
        if not links_in_path:
            return path
        outermost = min(links_in_path, key=len)
        path = links[outermost] + path.removeprefix(outermost)
    return None
