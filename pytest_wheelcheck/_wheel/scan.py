"""The one pass over a wheel's contents, which serves every check that needs more than names."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO, NamedTuple
from zipfile import ZipInfo

from .archive import Archive, DamagedArchive, LocalHeader
from .cores import cores_for
from .magic import has_magic
from .recent_code import RECENT_CODE
from .stream import MemberStream

if TYPE_CHECKING:
    from .binaries import NativeFile

HEAD_SIZE = 128

# Below this size a member spends more time in Python than in zlib and hashlib, so threads would only contend.
_SMALLEST_MEMBER_FOR_THREAD = 512 * 2**10
# Threads cost CPU time, so one more is started only when the large members add up to this many more bytes.
_BYTES_FOR_EACH_THREAD = 64 * 2**20


class Scanned(NamedTuple):
    """The result of scanning one file. If `damage` is set, the contents could not be read, and it says why."""

    header: LocalHeader | None = None
    damage: str | None = None
    digest: bytes = b""
    head: bytes = b""
    binary: NativeFile | None = None


def scan(archive: Archive, algorithms: Mapping[str, str]) -> dict[str, Scanned]:
    """Inflate and hash every file once. `algorithms` names the files to hash with something other than sha256."""

    def scan_members(members: Iterable[ZipInfo]) -> dict[str, Scanned]:
        scanned = {}
        with archive.open() as handle:
            for info in members:
                name = info.orig_filename
                scanned[name] = _scan_member(archive, handle, info, algorithms.get(name, "sha256"))
        return scanned

    RECENT_CODE.clear()
    members = archive.files.values()
    large = [info for info in members if _is_large(info)]
    large.sort(key=lambda info: info.file_size, reverse=True)
    large_bytes = sum(info.file_size for info in large)
    threads = cores_for(1 + large_bytes // _BYTES_FOR_EACH_THREAD)
    if threads == 1:
        return scan_members(members)
    small = [info for info in members if not _is_large(info)]
    batches = [small] + [[info] for info in large]
    results: dict[str, Scanned] = {}
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        for batch in pool.map(scan_members, batches):
            results.update(batch)
    return {name: results[name] for name in archive.files}


def _is_large(info: ZipInfo) -> bool:
    return info.file_size >= _SMALLEST_MEMBER_FOR_THREAD


def _scan_member(archive: Archive, handle: BinaryIO, info: ZipInfo, algorithm: str) -> Scanned:
    """Hash one member and, if it is native code, read its headers in the same pass."""
    name = info.orig_filename
    hasher = hashlib.new(algorithm, usedforsecurity=False)
    header = binary = None

    def hashed(chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            hasher.update(chunk)
            yield chunk

    try:
        header = archive.local_header(handle, info)
        read_chunks = partial(archive.chunks, handle, info, header)
        unread_chunks = hashed(read_chunks())
        first_bytes = b""
        for chunk in unread_chunks:
            first_bytes += chunk
            if len(first_bytes) >= HEAD_SIZE:
                break
        head = first_bytes[:HEAD_SIZE]
        if has_magic(head):
            from .binaries import describe

            stream = MemberStream(info.file_size, chain([first_bytes], unread_chunks), read_chunks)
            binary = describe(name, stream)
        for _ in unread_chunks:  # hash whatever has not been read
            pass
    except DamagedArchive as error:
        return Scanned(header, error.reason)
    digest = hasher.digest()
    if len(first_bytes) == info.file_size:
        RECENT_CODE.offer(name, digest, first_bytes)
    return Scanned(header, digest=digest, head=head, binary=binary)
