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
from packaging.version import Version

from .. import _globs, _limits
from .._errors import WheelcheckError, hide_expected
from .._text import human_size, printable
from .archive import DamagedArchive, check_name_length, past_limit
from .metadata import Metadata
from .sdistname import split_sdist_name

__tracebackhide__ = hide_expected

_READ_ERRORS = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_CHUNK = 2**18
_HEAD_SIZE = 128
_MOST_LINKS = 8  # a longer chain of links counts as a loop
# To read a file again, everything before it must be unpacked. So small files stay in memory, up to this total size.
_MEMORY_BUDGET = 32 * 2**20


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
        with suppress(ValueError, DamagedArchive):
            return Version(self.metadata.get("Version") or "")
        return None

    @property
    def entries(self) -> list[SdistMember]:
        """Every entry of the archive, in the archive's order. The folders of a zip file are left out."""
        if isinstance(self._entries_or_error, DamagedArchive):
            raise self._entries_or_error
        return self._entries_or_error

    @cached_property
    def members(self) -> list[SdistMember]:
        """The entries other than folders."""
        return [entry for entry in self.entries if not entry.is_folder]

    @cached_property
    def roots(self) -> list[str]:
        """The names at the top of the archive. A valid sdist has one: its root folder."""
        names = {posixpath.normpath(member.stored).partition("/")[0] for member in self.members}
        # macOS's tar adds a metadata file ._NAME beside each entry. Such a file does not count as a second root.
        return sorted(name for name in names - {"", ".."} if not name.startswith("._"))

    @property
    def has_its_own_root(self) -> bool:
        """Whether there is one root folder, with the same name and version as the file after normalisation."""
        with suppress(ValueError):
            parsed_roots = [split_sdist_name(f"{root}.tar.gz") for root in self.roots]
            return parsed_roots == [self.parsed_name]
        return False

    @cached_property
    def files(self) -> dict[str, SdistMember]:
        """The members by their paths below the root folder. If a path is repeated, the last wins, as on unpacking."""
        by_path = {self._below_root(member.stored): member for member in self.members}
        return {path: member for path, member in by_path.items() if path}

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self.read("PKG-INFO", _limits.METADATA_SIZE) if "PKG-INFO" in self.files else b"")

    def glob(self, pattern: str) -> list[str]:
        return sorted(_globs.select(pattern, self.files))

    def resolve(self, path: str) -> SdistMember | None:
        """Return the file at a path, following links. Return None for a missing file or a broken link."""
        member = self.files.get(path)
        for _ in range(_MOST_LINKS):
            if member is None or member.link is None:
                return member
            member = self.files.get(self._below_root(member.link))
        return None

    def read(self, path: str, limit: int = _limits.READ_SIZE) -> bytes:
        """Return the contents of one of `files`. This may unpack the archive again, so use `read_each` for many."""
        return dict(self.read_each([path], limit))[path]

    def read_each(self, paths: Iterable[str], limit: int = _limits.READ_SIZE) -> Iterator[tuple[str, bytes]]:
        """Yield each of these `files` with its contents, in any order. The archive is unpacked once at most."""
        paths_by_position: dict[int, list[str]] = {}
        for path in paths:
            member = self._readable_member(path, limit)
            if member.whole is None:
                paths_by_position.setdefault(member.position, []).append(path)
            else:
                yield path, member.whole
        if not paths_by_position:
            return
        with closing(self._open_entries()) as entries:
            for position, (_, stream) in enumerate(entries):
                if stream and position in paths_by_position:
                    contents = stream.read()
                    for path in paths_by_position.pop(position):
                        yield path, contents
                if not paths_by_position:
                    return
        raise DamagedArchive(self.filename, "the file changed while it was being read")

    def _readable_member(self, path: str, limit: int) -> SdistMember:
        """Return the file at a path, following links. Raise if there is none, or if it is larger than the limit."""
        member = self.resolve(path)
        if member is None or member.is_special:
            raise DamagedArchive(self.filename, f"{path} is not a file, or a link to one")
        if member.size > limit:
            raise past_limit(self.filename, f"{path} unpacks to {human_size(member.size)}", human_size(limit))
        return member

    def _below_root(self, stored: str) -> str:
        return posixpath.normpath(stored).partition("/")[2]

    @cached_property
    def _entries_or_error(self) -> list[SdistMember] | DamagedArchive:
        """The result of the scan. Damage is returned and not raised, so that it is cached too."""
        try:
            return list(self._scan())
        except OSError as error:
            if error.errno:  # The disk has failed. gzip and bz2 also raise OSError, but without an errno.
                raise WheelcheckError(printable(f"cannot read {self.path}: {error.strerror}")) from None
            return DamagedArchive(self.filename, f"its compressed data are damaged: {error}")
        except _READ_ERRORS as error:
            return DamagedArchive(self.filename, self._explain_error(error))

    def _scan(self) -> Iterator[SdistMember]:
        """Yield each entry with its digest and first bytes. Raise as soon as the archive is over a limit."""
        unpacked_size = kept_size = 0
        for position, (member, stream) in enumerate(self._open_entries()):
            check_name_length(self.filename, member.stored)
            unpacked_size += member.size
            if position >= _limits.MEMBERS:
                raise past_limit(self.filename, f"it has over {_limits.MEMBERS:,} members", f"{_limits.MEMBERS:,}")
            if unpacked_size > _limits.UNPACKED_SIZE:
                raise past_limit(
                    self.filename,
                    f"it unpacks to {human_size(unpacked_size)} or more",
                    human_size(_limits.UNPACKED_SIZE),
                )
            if stream is None:
                yield member
                continue
            first_chunk = stream.read(_CHUNK)
            hasher = hashlib.sha256(first_chunk)
            while chunk := stream.read(_CHUNK):
                hasher.update(chunk)
            # Top-level files, such as PKG-INFO, are read most often, so they are still cached after the budget is used
            # up, up to twice the budget.
            is_at_top = member.stored.count("/") < 2
            allowance = 2 * _MEMORY_BUDGET if is_at_top else _MEMORY_BUDGET
            whole = None
            if member.size <= _CHUNK and kept_size < allowance:
                whole = first_chunk
                kept_size += member.size
            yield member._replace(position=position, digest=hasher.digest(), head=first_chunk[:_HEAD_SIZE], whole=whole)

    def _open_entries(self) -> _Entries:
        return _zip_entries(self.path) if self.path.suffix == ".zip" else _tar_entries(self.path)

    def _explain_error(self, error: Exception) -> str:
        """Return a plain description of an error from tarfile, zipfile or a decompressor."""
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
    # Installers choose the compression by the file's suffix, while tarfile would detect it from the contents.
    mode: Literal["r:gz", "r"] = "r:gz" if path.name.endswith((".tar.gz", ".tgz")) else "r"
    with tarfile.open(path, mode, encoding="utf-8") as archive:
        for info in archive:
            if info.isfile():
                yield SdistMember(info.name, info.size, is_sparse=info.issparse()), archive.extractfile(info)
            elif info.issym():
                target = posixpath.join(posixpath.dirname(info.name), info.linkname)
                yield SdistMember(info.name, link=target), None
            elif info.islnk():
                yield SdistMember(info.name, link=info.linkname, is_hard_link=True), None
            elif info.isdir():
                yield SdistMember(info.name, is_folder=True), None
            else:
                yield SdistMember(info.name, is_special=True), None
        # tarfile treats a damaged header as the end of the archive, and stops before the checksum of the compressed
        # data. Reading the rest, which must be padding, reveals both kinds of damage.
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
