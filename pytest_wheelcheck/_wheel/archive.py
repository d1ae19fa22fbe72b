"""The zip file: its directory, and each member as a stream of chunks."""

from __future__ import annotations

import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

from .. import _limits
from .._errors import WheelcheckError, hide_expected
from .._text import human_size, printable

fast_zlib = zlib
with suppress(ImportError):  # the `fast` extra
    from isal import isal_zlib as fast_zlib  # type: ignore[no-redef]

__tracebackhide__ = hide_expected

LFS_POINTER = b"version https://git-lfs."
STANDARD_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
ENCRYPTED = 0x1
DATA_DESCRIPTOR = 0x8
UTF8_NAME = 0x800

# Structures and flags: APPNOTE.TXT, sections 4.3.7, 4.3.14 and 4.3.16.
_LOCAL_HEADER = struct.Struct("<4s2xHH4xLLLHH")
_END = struct.Struct("<4s6xHLLH")
_END64 = struct.Struct("<4s28xQQ8x20x")
_END_SIGNATURE = b"PK\x05\x06"
_LONGEST_COMMENT = 2**16
_IN_ZIP64 = 0xFFFFFFFF
_INPUT_CHUNK = 256 * 2**10
_OUTPUT_CHUNK = 2**20


class DamagedArchive(WheelcheckError):
    """The archive, or one member, cannot be read. `reason` says why, without the archive's file name."""

    def __init__(self, filename: str, reason: str) -> None:
        super().__init__(filename, reason)
        self.reason = reason

    def __str__(self) -> str:
        return printable(": ".join(self.args))


class LocalHeader(NamedTuple):
    """The header in front of a member's data.

    Attributes:
        start: The offset in the archive at which the data start.
        end: The offset at which the data end.
        disagreement: The field, such as "CRC", in which this header contradicts the central directory.
        extra: The header's extra fields.
    """

    start: int
    end: int
    disagreement: str | None
    extra: bytes


class _EndRecord(NamedTuple):
    members: int
    trailing_bytes: int


class _Directory(NamedTuple):
    members: list[zipfile.ZipInfo]
    end: _EndRecord


class Archive:
    """A zip file, read on demand. It holds no file open between calls."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.first_status: os.stat_result | None = None  # the file's size and time when it was first opened

    @property
    def members(self) -> list[zipfile.ZipInfo]:
        """Every entry in directory order, including folders and duplicates. `orig_filename` is the name as stored."""
        return self._directory.members

    @property
    def trailing_bytes(self) -> int:
        """The number of bytes after the end record and its comment."""
        return self._directory.end.trailing_bytes

    @property
    def declared_members(self) -> int:
        """The number of entries that the end record states. zipfile ignores that number."""
        return self._directory.end.members

    @cached_property
    def files(self) -> dict[str, zipfile.ZipInfo]:
        """The entries that are files, by name. If a name is repeated, the last entry wins, as it does in installers."""
        return {info.orig_filename: info for info in self.members if not info.orig_filename.endswith("/")}

    def open(self) -> BinaryIO:
        """Open the file. Raise if it has changed since the first call, so that no result mixes two wheels."""
        try:
            handle = self.path.open("rb")
        except OSError as error:
            raise WheelcheckError(f"cannot read {self.path}: {error.strerror}") from None
        status = os.fstat(handle.fileno())
        if self.first_status is None:
            self.first_status = status
        if (status.st_size, status.st_mtime_ns) != (self.first_status.st_size, self.first_status.st_mtime_ns):
            handle.close()
            raise WheelcheckError(printable(f"{self.path} was replaced while it was being checked; check it again"))
        return handle

    def read(self, name: str, limit: int = _limits.READ_SIZE) -> bytes:
        """Return the whole contents of one member."""
        info = self.files[name]
        if info.file_size > limit:
            raise past_limit(self.path.name, f"{name} unpacks to {human_size(info.file_size)}", human_size(limit))
        with self.open() as handle:
            return b"".join(self.chunks(handle, info, self.local_header(handle, info)))

    def head(self, name: str) -> bytes:
        """Return the first chunk of a member. This works for a member of any size."""
        info = self.files[name]
        with self.open() as handle:
            for chunk in self.chunks(handle, info, self.local_header(handle, info)):
                if chunk:
                    return chunk
        return b""

    def local_header(self, handle: BinaryIO, info: zipfile.ZipInfo) -> LocalHeader:
        """Read a member's local header, and compare it with the member's entry in the central directory."""
        data = b""
        if 0 <= info.header_offset < self._size:
            handle.seek(info.header_offset)
            data = handle.read(_LOCAL_HEADER.size)
        if len(data) < _LOCAL_HEADER.size or not data.startswith(b"PK\x03\x04"):
            raise self._damaged(f"{info.orig_filename} is not where the directory says")
        _, flags, method, crc, packed_size, size, name_size, extra_size = _LOCAL_HEADER.unpack(data)
        name = handle.read(name_size).decode("utf-8" if flags & UTF8_NAME else "cp437", "replace")
        disagreement = None
        if name != info.orig_filename:
            disagreement = "name"
        elif method != info.compress_type:
            disagreement = "compression method"
        elif not flags & DATA_DESCRIPTOR:  # with a descriptor, the CRC and the sizes follow the data
            if crc != info.CRC:
                disagreement = "CRC"
            elif size not in (info.file_size, _IN_ZIP64) or packed_size not in (info.compress_size, _IN_ZIP64):
                disagreement = "size"
        start = info.header_offset + _LOCAL_HEADER.size + name_size + extra_size
        return LocalHeader(start, start + info.compress_size, disagreement, handle.read(extra_size))

    def chunks(self, handle: BinaryIO, info: zipfile.ZipInfo, header: LocalHeader) -> Iterator[bytes]:
        """Yield a member's contents in pieces of bounded size, and verify its declared size and CRC."""
        name, size, crc = info.orig_filename, 0, 0
        if info.flag_bits & ENCRYPTED:
            raise self._damaged(f"{name} is encrypted")
        if info.compress_type not in STANDARD_METHODS:
            # zipfile puts no bound on what one bzip2 or LZMA block unpacks to.
            if info.file_size > _limits.READ_SIZE:
                raise self._damaged(f"{name} is too large to read with compression method {info.compress_type}")
            pieces = self._chunks_from_zipfile(info)
        elif info.compress_type == zipfile.ZIP_DEFLATED:
            pieces = _inflate(_raw_chunks(handle, header))
        else:
            pieces = _raw_chunks(handle, header)
        try:
            for piece in pieces:
                size += len(piece)
                if size > info.file_size:
                    raise self._damaged(f"{name} unpacks to more than its declared {info.file_size:,} bytes")
                crc = fast_zlib.crc32(piece, crc)
                yield piece
        except fast_zlib.error:
            raise self._damaged(f"{name} has damaged compressed data") from None
        if size != info.file_size:
            raise self._damaged(f"{name} is cut short: {size:,} of {info.file_size:,} bytes")
        if crc != info.CRC:
            raise self._damaged(f"{name} has a bad CRC")

    def _chunks_from_zipfile(self, info: zipfile.ZipInfo) -> Iterator[bytes]:
        """Yield the contents of a member that uses another compression method than deflate, such as bzip2."""
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(info) as stream:
                while piece := stream.read(4096):
                    yield piece
        except Exception as error:  # each decompressor has an error class of its own
            raise self._damaged(f"{info.orig_filename} cannot be unpacked: {error}") from None

    @cached_property
    def _size(self) -> int:
        with self.open() as handle:
            return handle.seek(0, os.SEEK_END)

    @cached_property
    def _directory(self) -> _Directory:
        """The central directory. Loading it raises if it is damaged, or if the archive is over a limit."""
        with self.open() as handle:
            end = self._read_end(handle)
            try:
                members = zipfile.ZipFile(handle).infolist()
            except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, OverflowError, struct.error) as error:
                raise self._damaged(f"the zip directory is damaged: {error}") from None
        self._check_count(len(members))
        for info in members:
            check_name_length(self.path.name, info.orig_filename)
        unpacked = sum(info.file_size for info in members)
        if unpacked > _limits.UNPACKED_SIZE:
            raise past_limit(self.path.name, f"it unpacks to {human_size(unpacked)}", human_size(_limits.UNPACKED_SIZE))
        return _Directory(members, end)

    def _read_end(self, handle: BinaryIO) -> _EndRecord:
        """Read the end record, so that too many members are refused before the directory is loaded."""
        handle.seek(max(0, self._size - _LONGEST_COMMENT - _END.size - _END64.size))
        tail = handle.read()
        # Search backwards for the signature of the end-of-central-directory record. A match too near the end of the
        # file to be followed by a whole record is ignored.
        last_start = len(tail) - _END.size
        record_at = tail.rfind(_END_SIGNATURE, 0, max(0, last_start + len(_END_SIGNATURE)))
        if record_at < 0:
            handle.seek(0)
            raise self._damaged(_explain_non_zip(handle.read(1024)))
        _, members, _, _, comment_size = _END.unpack_from(tail, record_at)
        zip64_record_at = record_at - _END64.size
        if zip64_record_at >= 0 and tail.startswith(b"PK\x06\x06", zip64_record_at):
            _, members, _ = _END64.unpack_from(tail, zip64_record_at)
        self._check_count(members)
        archive_end = record_at + _END.size + comment_size
        return _EndRecord(members, trailing_bytes=max(0, len(tail) - archive_end))

    def _check_count(self, members: int) -> None:
        if members > _limits.MEMBERS:
            raise past_limit(self.path.name, f"it has {members:,} members", f"{_limits.MEMBERS:,}")

    def _damaged(self, reason: str) -> DamagedArchive:
        return DamagedArchive(self.path.name, reason)


def past_limit(filename: str, fact: str, limit: str) -> WheelcheckError:
    """Return the error for an archive that is too large in some way. `fact` says how large it is."""
    return WheelcheckError(printable(f"{filename}: {fact}; the limit is {limit}"))


def check_name_length(filename: str, member: str) -> None:
    """Raise if a member's name is over the limit. The limit bounds the work of every pattern that reads names."""
    if len(member) > _limits.NAME_LENGTH:
        fact = f"the name that starts with {member[:60]!r} has {len(member):,} characters"
        raise past_limit(filename, fact, f"{_limits.NAME_LENGTH:,}")


def _raw_chunks(handle: BinaryIO, header: LocalHeader) -> Iterator[bytes]:
    """Yield a member's data as the archive stores them, without decompressing them."""
    position = header.start
    while position < header.end:
        handle.seek(position)  # the handle may have served another reader since the last chunk
        data = handle.read(min(_INPUT_CHUNK, header.end - position))
        if not data:
            return
        position += len(data)
        yield data


def _inflate(raw: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress raw deflate data, in pieces of bounded size."""
    inflater = fast_zlib.decompressobj(-15)
    for data in raw:
        while not inflater.eof:
            piece = inflater.decompress(data, _OUTPUT_CHUNK)
            yield piece
            data = inflater.unconsumed_tail
            if not data and len(piece) < _OUTPUT_CHUNK:
                break


def _explain_non_zip(head: bytes) -> str:
    """Return a message that says what a file without a zip directory is, judging by its first bytes."""
    if not head:
        return "the file is empty"
    if head.startswith(b"PK\x03\x04"):
        return "the zip file is cut short: it has no directory at its end"
    if head.startswith(LFS_POINTER):
        return "the file is a Git LFS pointer, not a zip file"
    if b"<html" in head.lower() or b"<!doctype html" in head.lower():
        return "the file is an HTML page, not a zip file"
    if head.startswith(b"\x1f\x8b"):
        return "the file is gzip data, perhaps an sdist, not a zip file"
    return "the file is not a zip file"
