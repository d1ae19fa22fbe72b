"""What one build proved to depend on, beyond its key in the cache.

Tests are edited all day, and ignored files are written by every tool, so they count only if the build used them. A file
was used if the wheel holds it, or if the build read it, which shows in its access time. A folder's access time shows
likewise that the build listed it, as a glob does, and would find a new file there.
"""

from __future__ import annotations

import hashlib
import json
import os
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..._wheel.layout import parents
from ..cache import key_of
from ..checkout.tree import Tree
from ..forms import PROJECT_FILES
from ..sdist import member_names
from . import inputs

_FILE = "receipt.json"
_LONG_AGO = 400_000_000 * 10**9  # in 1982, which any file system can store


@dataclass
class Receipt:
    """Kept with a wheel in the cache. Files are given with their hashes."""

    requirements: list[str]  # the paths of local build requirements
    requirements_state: str
    used: dict[str, str] = field(default_factory=dict)
    only_in_sdist: dict[str, str] = field(default_factory=dict)
    idle_folders: list[str] = field(default_factory=list)  # ignored ones, in which files may come and go
    ignored_names: str = ""  # a hash of the names of all other ignored files
    was_dirty: bool | None = None  # None if the build never asked git

    @classmethod
    def read(cls, folder: Path) -> Receipt | None:
        """None if there is none, or one of another shape."""
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((folder / _FILE).read_bytes()))
        return None

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)), encoding="utf-8")

    def holds(self, tree: Tree | None) -> bool:
        """Whether a build would give the same wheel today."""
        if inputs.of_requirements(self.requirements) != self.requirements_state:
            return False
        return tree is None or (
            _names_outside(tree.ignored, self.idle_folders) == self.ignored_names
            and tree.hashes(self.used) == self.used
            and (self.was_dirty is None or self.was_dirty == tree.is_dirty())
        )

    def outdates_the_sdist(self, tree: Tree | None) -> bool:
        return tree is not None and tree.hashes(self.only_in_sdist) != self.only_in_sdist


class BuildWatch:
    """Made just before a build in `folder`, which is the copy of `project`. Without a tree, only requirements count."""

    def __init__(self, tree: Tree | None, folder: Path, project: Path) -> None:
        requirements = inputs.local_requirements(folder, project)
        self._receipt = Receipt(requirements, inputs.of_requirements(requirements))
        self._tree = tree
        if tree is None:
            return
        self._top = Path(os.path.normpath(folder / ("../" * tree.prefix.count("/"))))
        self._hashes = tree.hashes(tree.tests | tree.ignored, self._top)
        self._sizes = {(self._top / name).stat().st_size for name in self._hashes}
        self._was_dirty = tree.is_dirty(self._top)
        # Every build reads one of these, so they tell whether the file system records reading at all.
        self._witnesses = [tree.prefix + name for name in PROJECT_FILES if (folder / name).is_file()]
        self._folders = {folder for name in tree.ignored for folder in parents(name)}.union(tree.remote)
        for name in (*self._hashes, *self._witnesses, ".git/index", *self._folders, "."):
            with suppress(OSError):
                os.utime(self._top / name, ns=(_LONG_AGO, (self._top / name).stat().st_mtime_ns))
        list(self._top.iterdir())  # a file system may record the reading of files, and not that of folders
        self._records_listing = self._was_read(".")

    def receipt(self, wheel: Path, sdist: Path | None) -> Receipt:
        """Once the build has made these."""
        tree, receipt = self._tree, self._receipt
        if tree is None:
            return receipt
        is_blind = not any(map(self._was_read, self._witnesses))
        read = set(filter(self._was_read, self._hashes))
        try:
            used = self._shipped(wheel)
            packed = {tree.prefix + name for name in member_names(sdist)} if sdist else set()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, zlib.error):
            used, packed = set(self._hashes), set()  # the rules report a damaged archive
        # Packing a test into the sdist reads it too. That no script speaks of it has to do as evidence there.
        used |= read - (packed & tree.tests)
        used |= tree.ignored if is_blind else tree.ignored & packed
        receipt.used = {name: digest for name, digest in self._hashes.items() if name in used}
        receipt.only_in_sdist = {name: self._hashes[name] for name in (packed - used) & self._hashes.keys()}
        listed = set(filter(self._was_read, self._folders)) if self._records_listing else self._folders
        busy = listed.union(folder for name in (*used, *listed) for folder in parents(name))
        receipt.idle_folders = [folder for folder in tree.remote if folder not in busy]
        receipt.ignored_names = _names_outside(tree.ignored, receipt.idle_folders)
        if tree.in_git and (is_blind or self._was_read(".git/index")):
            receipt.was_dirty = self._was_dirty
        return receipt

    def _was_read(self, name: str) -> bool:
        try:
            return (self._top / name).stat().st_atime_ns > _LONG_AGO
        except OSError:
            return True  # the build moved it, or it is an empty folder, which is not copied

    def _shipped(self, wheel: Path) -> set[str]:
        """The watched files that the wheel has: under any name, or compiled under their own."""
        with zipfile.ZipFile(wheel) as archive:
            stems = {_stem(name) for name in archive.namelist()}
            alike = (info for info in archive.infolist() if info.file_size in self._sizes and info.file_size)
            digests = {hashlib.sha256(archive.read(info)).hexdigest() for info in alike}
        return {name for name, digest in self._hashes.items() if digest in digests or _ends_in(_stem(name), stems)}


def _stem(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(folder, name[:1] + name[1:].partition(".")[0])


def _ends_in(path: str, endings: Collection[str]) -> bool:
    parts = path.split("/")
    return any("/".join(parts[start:]) in endings for start in range(len(parts)))


def _names_outside(names: Collection[str], folders: Collection[str]) -> str:
    idle = set(folders)
    return key_of(sorted(name for name in names if idle.isdisjoint(parents(name))))
