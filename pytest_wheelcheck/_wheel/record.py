"""A lenient parser for RECORD, which returns every row that it can understand and describes the faults of the rest."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .textfile import TextFile

_WEAK_ALGORITHMS = ("md5", "sha1", "sha224", "sha3_224")
_SIZE = re.compile(r"[0-9]{1,19}")


class RecordEntry(NamedTuple):
    """What one row of RECORD says of a file.

    Attributes:
        hash: The hash as written, such as `sha256=...`; None if the row leaves it empty.
        size: The size in bytes; None if the row leaves it empty, or it is not a whole number.
    """

    hash: str | None
    size: int | None


class RecordedHash(NamedTuple):
    """A row's hash, decoded even if the row has the wrong encoding, such as hexadecimal."""

    algorithm: str
    digest: bytes


class Record(TextFile):
    """One RECORD, whose own path in the archive is `path`.

    `rows` has the fields as written, and `unreadable_rows` the lines that do not split into three.
    `faults` maps each kind of fault to the paths or lines that have it.
    """

    def __init__(self, data: bytes, path: str = "RECORD") -> None:
        super().__init__(data)
        self.path = path
        self.rows: list[list[str]] = []
        self.unreadable_rows: list[str] = []
        self.entries: dict[str, RecordEntry] = {}
        self.hashes: dict[str, RecordedHash] = {}
        self.faults: dict[str, list[str]] = {}
        if self.has_bom:
            self._add_fault("starts with a byte order mark, which installers read as part of the first path", "line 1")
        if (offset := self.first_bad_byte()) is not None:
            self._add_fault("is not UTF-8", f"byte {offset}")
        self._read_rows()

    def is_exempt(self, path: str) -> bool:
        """Return whether a file cannot be hashed in RECORD: RECORD itself, and its signatures."""
        return path in (self.path, f"{self.path}.jws", f"{self.path}.p7s")

    def _read_rows(self) -> None:
        lines = io.StringIO(self.text, newline="").readlines()
        reader = csv.reader(lines)
        while reader.line_num < len(lines):
            start = reader.line_num
            fields = _next_row(reader)
            self._add_row(fields, lines[start], start + 1)
            if len(fields) == 3:
                continue
            # After a quote that is never closed, csv consumes more lines. They may be valid rows, so parse each alone.
            for index in range(start + 1, reader.line_num):
                self._add_row(_next_row(csv.reader([lines[index]])), lines[index], index + 1)

    def _add_row(self, fields: list[str], line: str, number: int) -> None:
        """Store a parsed row, or record the fault if it is blank or malformed. `number` is its line number."""
        where = f"line {number}"
        if not line.strip():
            self._add_fault("has blank rows", where)
        elif len(fields) != 3:
            self._add_fault("has rows without exactly three fields (a comma in a path needs quotes)", where)
            self.unreadable_rows.append(line.rstrip("\r\n"))
        elif not fields[0]:
            self._add_fault("has rows without a path", where)
        else:
            self.rows.append(fields)
            self._add_entry(*fields)

    def _add_entry(self, path: str, hash_text: str, size_text: str) -> None:
        """Store one file's hash and size, and record any fault in them."""
        path = path.replace("\\", "/")  # as installers do
        size = None
        if _SIZE.fullmatch(size_text):
            size = int(size_text)
        elif size_text:
            self._add_fault("has sizes that are not whole numbers", path)
        entry = RecordEntry(hash_text or None, size)
        if self.entries.get(path, entry) != entry and not self.is_exempt(path):
            self._add_fault("has contradictory rows for one path", path)
        self.entries[path] = entry
        if hash_text:
            self._add_hash(path, hash_text)
        elif not (self.is_exempt(path) or path.endswith(("/", ".pyc"))):
            self._add_fault("has rows without a hash", path)

    def _add_hash(self, path: str, hash_text: str) -> None:
        """Decode and store a hash such as 'sha256=...'. Record each way in which it breaks the specification."""
        algorithm, _, value = hash_text.partition("=")
        if algorithm not in hashlib.algorithms_guaranteed or algorithm.startswith("shake"):
            self._add_fault("has hashes that do not start with a known algorithm, such as 'sha256='", path)
            return
        if algorithm in _WEAK_ALGORITHMS:
            self._add_fault(f"uses {algorithm}, and the specification asks for sha256 or better", path)
        digest_size = _digest_size(algorithm)
        if len(value) == 2 * digest_size and re.fullmatch(r"[0-9a-fA-F]+", value):
            self._add_fault("has hexadecimal digests, where URL-safe base64 is required", path)
            self.hashes[path] = RecordedHash(algorithm, bytes.fromhex(value))
            return
        unpadded = value.rstrip("=")
        digest = _from_base64(unpadded)
        if len(digest) != digest_size:
            self._add_fault(f"has digests that are not base64 of a {algorithm} hash", path)
            return
        if unpadded != value:
            self._add_fault("has digests padded with '=', which must be left off", path)
        if "+" in unpadded or "/" in unpadded:
            self._add_fault("has digests in standard base64, where the URL-safe alphabet is required", path)
        self.hashes[path] = RecordedHash(algorithm, digest)

    def _add_fault(self, kind: str, where: str) -> None:
        self.faults.setdefault(kind, []).append(where)


def _next_row(reader: Iterator[list[str]]) -> list[str]:
    try:
        return next(reader)
    except csv.Error:  # a field past csv's size limit; the reader goes on with the next line
        return []


@cache
def _digest_size(algorithm: str) -> int:
    return hashlib.new(algorithm, usedforsecurity=False).digest_size


def _from_base64(unpadded: str) -> bytes:
    """Decode standard or URL-safe base64. Return no bytes for text that is neither."""
    standard = unpadded.replace("-", "+").replace("_", "/")
    padding = "=" * (-len(standard) % 4)
    try:
        return base64.b64decode(standard + padding, validate=True)
    except ValueError:
        return b""
