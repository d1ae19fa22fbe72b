"""An sdist, read in one pass. Nothing is unpacked to disk, and nothing in it is run."""

from __future__ import annotations

import hashlib
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Literal, NamedTuple

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from .. import _globs, _limits
from .._errors import WheelcheckError, hide_expected
from .._text import human_size, printable
from .archive import DamagedArchive, past_limit
from .metadata import Metadata
from .sdistname import split_sdist_name

__tracebackhide__ = hide_expected

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_CHUNK = 2**18
_HEAD_SIZE = 128
# To read a file again, everything before it must be unpacked. So small files stay in memory, up to this total size.
_KEPT_IN_ALL = 32 * 2**20


class SdistMember(NamedTuple):
    """A file, folder or link in an sdist.

    Attributes:
        stored: Its name in the archive, with the root folder.
        link: For a link, the stored name of its target.
        is_special: Whether it is a device or a pipe.
        position: The number of entries before it.
        digest: The SHA-256 of its contents.
        head: The first bytes of its contents.
        whole: Its contents, if they were kept in memory.
    """

    stored: str
    size: int = 0
    link: str | None = None
    is_special: bool = False
    position: int = 0
    digest: bytes = b""
    head: bytes = b""
    whole: bytes | None = None
    is_folder: bool = False
    is_hard_link: bool = False
    is_sparse: bool = False


# Each member of an archive, with a stream of its contents if it is a regular file.
_Entries = Generator[tuple[SdistMember, IO[bytes] | None], None, None]


class SdistFile:
    """An sdist on disk. Methods that need its contents raise DamagedArchive if the archive cannot be read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.filename = path.name

    @cached_property
    def parsed_name(self) -> tuple[str, Version] | None:
        with suppress(ValueError):
            return split_sdist_name(self.filename)
        return None

    @property
    def name(self) -> str:
        """The normalised project name: the file name's, or failing that PKG-INFO's."""
        if self.parsed_name:
            return self.parsed_name[0]
        with suppress(DamagedArchive):
            return canonicalize_name(self.metadata.get("Name") or self.filename)
        return self.filename

    @property
    def version(self) -> Version | None:
        if self.parsed_name:
            return self.parsed_name[1]
        with suppress(InvalidVersion, DamagedArchive):
            return Version(self.metadata.get("Version") or "")
        return None

    @property
    def entries(self) -> list[SdistMember]:
        """All that the archive holds, in its order. The folders of a zip file are left out."""
        if isinstance(self._members, DamagedArchive):
            raise self._members
        return self._members

    @cached_property
    def members(self) -> list[SdistMember]:
        """The entries other than folders."""
        return [entry for entry in self.entries if not entry.is_folder]

    @cached_property
    def roots(self) -> list[str]:
        """The names at the top of the archive. A sound sdist has one: its folder."""
        names = {posixpath.normpath(member.stored).partition("/")[0] for member in self.members}
        # macOS's tar adds a ._NAME beside each entry.
        return sorted(name for name in names - {"", ".."} if not name.startswith("._"))

    @property
    def has_its_own_root(self) -> bool:
        """Whether the folder has the name and version of the file, however they are spelt."""
        with suppress(ValueError):
            return [split_sdist_name(f"{root}.tar.gz") for root in self.roots] == [self.parsed_name]
        return False

    @cached_property
    def files(self) -> dict[str, SdistMember]:
        """The members by their paths below the root folder. Of duplicates the last counts, as it does on unpacking."""
        below = {self._below_root(member.stored): member for member in self.members}
        return {path: member for path, member in below.items() if path}

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self.read("PKG-INFO", _limits.METADATA_SIZE) if "PKG-INFO" in self.files else b"")

    def glob(self, pattern: str) -> list[str]:
        return sorted(_globs.select(pattern, self.files))

    def resolve(self, path: str) -> SdistMember | None:
        """Return the file at a path, following links. Return None for a missing file or a broken link."""
        member = self.files.get(path)
        for _ in range(8):
            if member is None or member.link is None:
                return member
            member = self.files.get(self._below_root(member.link))
        return None

    def read(self, path: str, limit: int = _limits.READ_SIZE) -> bytes:
        """Return the contents of one of `files`. This may unpack the archive again, so use `read_each` for many."""
        return dict(self.read_each([path], limit))[path]

    def read_each(self, paths: Iterable[str], limit: int = _limits.READ_SIZE) -> Iterator[tuple[str, bytes]]:
        """Yield each of these `files` with its contents, in any order. The archive is unpacked once at most."""
        waiting: dict[int, list[str]] = {}
        for path in paths:
            member = self._readable(path, limit)
            if member.whole is None:
                waiting.setdefault(member.position, []).append(path)
            else:
                yield path, member.whole
        if not waiting:
            return
        with closing(self._entries()) as entries:
            for position, (_, stream) in enumerate(entries):
                if stream and position in waiting:
                    contents = stream.read()
                    for path in waiting.pop(position):
                        yield path, contents
                if not waiting:
                    return
        raise DamagedArchive(self.filename, "the file changed while it was being read")

    def _readable(self, path: str, limit: int) -> SdistMember:
        member = self.resolve(path)
        if member is None or member.is_special:
            raise DamagedArchive(self.filename, f"{path} is not a file, or a link to one")
        if member.size > limit:
            raise past_limit(self.filename, f"{path} unpacks to {human_size(member.size)}", human_size(limit))
        return member

    def _below_root(self, stored: str) -> str:
        return posixpath.normpath(stored).partition("/")[2]

    @cached_property
    def _members(self) -> list[SdistMember] | DamagedArchive:
        try:
            return list(self._scan())
        except OSError as error:
            if error.errno:  # The disk has failed. gzip and bz2 also raise OSError, but without an errno.
                raise WheelcheckError(printable(f"cannot read {self.path}: {error.strerror}")) from None
            return DamagedArchive(self.filename, f"its compressed data are damaged: {error}")
        except _DAMAGE as error:
            return DamagedArchive(self.filename, self._explain(error))

    def _scan(self) -> Iterator[SdistMember]:
        unpacked = kept = 0
        for position, (member, stream) in enumerate(self._entries()):
            unpacked += member.size
            if position >= _limits.MEMBERS:
                raise past_limit(self.filename, f"it has over {_limits.MEMBERS:,} members", f"{_limits.MEMBERS:,}")
            if unpacked > _limits.UNPACKED_SIZE:
                raise past_limit(
                    self.filename, f"it unpacks to {human_size(unpacked)} or more", human_size(_limits.UNPACKED_SIZE)
                )
            if stream is None:
                yield member
                continue
            first = stream.read(_CHUNK)
            hasher = hashlib.sha256(first)
            while chunk := stream.read(_CHUNK):
                hasher.update(chunk)
            # Files at the top, such as PKG-INFO, are read most often, so they get twice the allowance.
            is_at_top = member.stored.count("/") < 2
            allowance = 2 * _KEPT_IN_ALL if is_at_top else _KEPT_IN_ALL
            whole = None
            if member.size <= _CHUNK and kept < allowance:
                whole = first
                kept += member.size
            yield member._replace(position=position, digest=hasher.digest(), head=first[:_HEAD_SIZE], whole=whole)

    def _entries(self) -> _Entries:
        return _zip_entries(self.path) if self.path.suffix == ".zip" else _tar_entries(self.path)

    def _explain(self, error: Exception) -> str:
        with self.path.open("rb") as file:
            start = file.read(2)
        if not start:
            return "the file is empty"
        if isinstance(error, EOFError) or "unexpected end" in str(error):
            return "the archive is cut short"
        if "not a gzip file" in str(error):
            is_gzip = start == b"\x1f\x8b"
            return "the archive is damaged" if is_gzip else "the file is not a tar archive packed with gzip"
        if "could not be opened" in str(error):  # tarfile has tried every format that it knows
            return "the file is not a tar archive"
        return f"the archive is damaged: {error}"


def _tar_entries(path: Path) -> _Entries:
    # Installers go by the suffix, where tarfile would go by the contents.
    mode: Literal["r:gz", "r"] = "r:gz" if path.name.endswith((".tar.gz", ".tgz")) else "r"
    with tarfile.open(path, mode, encoding="utf-8") as archive:
        for info in archive:
            if info.isfile():
                yield SdistMember(info.name, info.size, is_sparse=info.issparse()), archive.extractfile(info)
            elif info.issym():
                yield SdistMember(info.name, link=posixpath.join(posixpath.dirname(info.name), info.linkname)), None
            elif info.islnk():
                yield SdistMember(info.name, link=info.linkname, is_hard_link=True), None
            elif info.isdir():
                yield SdistMember(info.name, is_folder=True), None
            else:
                yield SdistMember(info.name, is_special=True), None
        # tarfile takes a damaged header for the end, and stops before the checksum of the compressed data.
        for _ in range(_limits.UNPACKED_SIZE // _CHUNK):
            rest = archive.fileobj.read(_CHUNK)
            if not rest:
                return
            if rest.strip(b"\0"):
                raise tarfile.ReadError("a member's header cannot be read")


def _zip_entries(path: Path) -> _Entries:
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            if not (info.is_dir() or stat.S_ISDIR(info.external_attr >> 16)):
                with archive.open(info) as stream:
                    yield SdistMember(info.orig_filename, info.file_size), stream
