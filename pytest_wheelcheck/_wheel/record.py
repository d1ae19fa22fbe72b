"""RECORD, read leniently: every row that can be understood, and what is wrong with the rest."""

from __future__ import annotations

import binascii
import hashlib
import re
from typing import NamedTuple

_USUAL_HASH = re.compile(r"sha256=[\w-]{43}", re.ASCII)
_WEAK = ("md5", "sha1", "sha224", "sha3_224")


class RecordEntry(NamedTuple):
    """One row as written: `hash` is 'sha256=...'. Both are None where the row leaves them empty."""

    hash: str | None
    size: int | None


class Claim(NamedTuple):
    """A row's hash, decoded in spite of faults in its spelling."""

    algorithm: str
    digest: bytes


class Record:
    """The rows of one RECORD. `faults` maps each kind of fault to the paths or lines that have it."""

    def __init__(self, data: bytes, own_path: str) -> None:
        self.path = own_path
        self.entries: dict[str, RecordEntry] = {}
        self.claims: dict[str, Claim] = {}
        self.faults: dict[str, list[str]] = {}
        self.unreadable_rows: list[str] = []
        for number, line in enumerate(self._lines(data), start=1):
            self._add_line(number, line)

    def is_exempt(self, path: str) -> bool:
        """Whether a file cannot be hashed in RECORD: RECORD itself, and its signatures."""
        return path in (self.path, f"{self.path}.jws", f"{self.path}.p7s")

    def _lines(self, data: bytes) -> list[str]:
        if data.startswith(b"\xef\xbb\xbf"):
            self._fault("starts with a byte order mark, which installers read as part of the first path", "line 1")
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            self._fault("is not UTF-8", f"byte {error.start}")
            text = data.decode("latin-1")
        # A row is a line, unless its path is quoted and holds a line break. The last match is the empty end.
        return re.findall(r'("(?:[^"]|""){1,1000}",[^,"\r\n]*,\d*|[^\r\n]*)(?:\r\n|\n|\r|\Z)', text)[:-1]

    def _add_line(self, number: int, line: str) -> None:
        if not line.strip():
            self._fault("has blank rows", f"line {number}")
            return
        try:
            path, hash_text, size_text = _quoted_fields(line) if '"' in line else line.split(",")
        except ValueError:
            self._fault("has rows without exactly three fields (a comma in a path needs quotes)", f"line {number}")
            self.unreadable_rows.append(line)
            return
        path = path.replace("\\", "/")  # as installers do
        if not path:
            self._fault("has rows without a path", f"line {number}")
            return
        size = int(size_text) if size_text.isascii() and size_text.isdigit() and len(size_text) < 20 else None
        if size_text and size is None:
            self._fault("has sizes that are not whole numbers", path)
        entry = RecordEntry(hash_text or None, size)
        if self.entries.setdefault(path, entry) != entry and not self.is_exempt(path):
            self._fault("has contradictory rows for one path", path)
            self.entries[path] = entry
        if hash_text:
            self._add_hash(path, hash_text)
        elif not (self.is_exempt(path) or path.endswith(("/", ".pyc"))):
            self._fault("has rows without a hash", path)

    def _add_hash(self, path: str, text: str) -> None:
        algorithm, _, value = text.partition("=")
        if _USUAL_HASH.fullmatch(text):
            self.claims[path] = Claim("sha256", _decode(value))
            return
        if algorithm not in hashlib.algorithms_guaranteed or algorithm.startswith("shake"):
            self._fault("has hashes that do not start with a known algorithm, such as 'sha256='", path)
            return
        if algorithm in _WEAK:
            self._fault(f"uses {algorithm}, and the specification asks for sha256 or better", path)
        size = 32 if algorithm == "sha256" else hashlib.new(algorithm, usedforsecurity=False).digest_size
        bare = value.rstrip("=")
        if len(value) == 2 * size and re.fullmatch(r"[0-9a-fA-F]+", value):
            self._fault("has hexadecimal digests, where URL-safe base64 is required", path)
            self.claims[path] = Claim(algorithm, bytes.fromhex(value))
        elif len(bare) == (4 * size + 2) // 3 and re.fullmatch(r"[\w+/-]+", bare, re.ASCII):
            if bare != value:
                self._fault("has digests padded with '=', which must be left off", path)
            if "+" in bare or "/" in bare:
                self._fault("has digests in standard base64, where the URL-safe alphabet is required", path)
            self.claims[path] = Claim(algorithm, _decode(bare))
        else:
            self._fault(f"has digests that are not base64 of a {algorithm} hash", path)

    def _fault(self, kind: str, where: str) -> None:
        self.faults.setdefault(kind, []).append(where)


def _decode(digest: str) -> bytes:
    """Base64 in either alphabet, without its padding."""
    return binascii.a2b_base64(digest.replace("-", "+").replace("_", "/") + "=" * (-len(digest) % 4))


def _quoted_fields(line: str) -> tuple[str, str, str]:
    """Most wheels have no such row, and importing installer takes longer than checking a small one."""
    import csv

    from installer.records import InvalidRecordEntry, parse_record_file

    try:
        return next(parse_record_file([line]))
    except (InvalidRecordEntry, csv.Error) as error:
        raise ValueError(line) from error
