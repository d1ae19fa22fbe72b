"""The one pass over a wheel's contents, which serves every check that needs more than names."""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import BinaryIO, NamedTuple
from zipfile import ZipInfo

from .. import _limits
from . import binaries, sketch
from .archive import Archive, DamagedArchive, LocalHeader
from .stream import MemberStream

HEAD_SIZE = 128

# Below this size a member spends more time in Python than in zlib and hashlib, so threads would only contend.
_WORTH_A_THREAD = 512 * 2**10
# Threads cost CPU time, which is repaid only when the wait would be long.
_BYTES_FOR_EACH_THREAD = 64 * 2**20
_MOST_THREADS = 3


class Scanned(NamedTuple):
    """What the pass learned of one file. With `damage` set, its contents are unknown."""

    header: LocalHeader | None = None
    damage: str | None = None
    digest: bytes = b""
    head: bytes = b""
    binary: binaries.Binary | None = None
    code: sketch.Sketch | None = None


def scan(archive: Archive, algorithms: Mapping[str, str]) -> dict[str, Scanned]:
    """Inflate and hash every file once. `algorithms` names the files to hash with something other than sha256."""
    results = dict.fromkeys(archive.files, Scanned())
    large = sorted(filter(_is_large, archive.files.values()), key=lambda info: info.file_size)
    errors: list[BaseException] = []

    def largest_first() -> Iterator[ZipInfo]:
        try:
            while not errors:
                yield large.pop()
        except IndexError:
            return

    def work(members: Iterable[ZipInfo]) -> None:
        try:
            with archive.open() as handle:
                for info in members:
                    name = info.orig_filename
                    results[name] = _scan_member(archive, handle, info, algorithms.get(name, "sha256"))
        except BaseException as error:
            errors.append(error)

    threads = []
    wanted = sum(info.file_size for info in large) // _BYTES_FOR_EACH_THREAD
    for _ in range(min(wanted, len(large), (os.cpu_count() or 1) - 1, _MOST_THREADS)):
        thread = threading.Thread(target=work, args=(largest_first(),), daemon=True)
        try:
            thread.start()
        except RuntimeError:  # Pyodide has no threads
            break
        threads.append(thread)
    work(chain((info for info in archive.files.values() if not _is_large(info)), largest_first()))
    if not errors:
        for thread in threads:
            thread.join()
    if errors:
        raise errors[0]
    return results


def _is_large(info: ZipInfo) -> bool:
    return info.file_size >= _WORTH_A_THREAD


def _scan_member(archive: Archive, handle: BinaryIO, info: ZipInfo, algorithm: str) -> Scanned:
    name = info.orig_filename
    hasher = hashlib.sha256() if algorithm == "sha256" else hashlib.new(algorithm, usedforsecurity=False)
    header = binary = code = None

    def hashed(chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            hasher.update(chunk)
            yield chunk

    try:
        header = place = archive.local_header(handle, info)
        rest = hashed(archive.chunks(handle, info, place))
        first = b""
        for chunk in rest:
            first += chunk
            if len(first) >= HEAD_SIZE:
                break
        head = first[:HEAD_SIZE]
        if binaries.has_magic(head):
            stream = MemberStream(info.file_size, chain([first], rest), lambda: archive.chunks(handle, info, place))
            binary = binaries.describe(name, stream)
        elif sketch.is_worth_sketching(name) and info.file_size <= _limits.SOURCE_SIZE:
            code = sketch.sketch(b"".join([first, *rest]))
        for _ in rest:
            pass
    except DamagedArchive as error:
        return Scanned(header, error.reason)
    return Scanned(header, None, hasher.digest(), head, binary, code)
