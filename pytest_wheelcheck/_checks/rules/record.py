"""Rules that compare RECORD with the archive, in both directions."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator

from ..._text import listing
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Inconclusive, Problem, about, rule

_REPACK = "build the wheel again; to change one, use `wheel unpack` and `wheel pack`, which rewrite RECORD"


@rule(
    "record-malformed",
    "error",
    summary="RECORD has malformed rows or hashes.",
    cause="A custom backend or a script wrote RECORD, or an editor saved it.",
    fix="write RECORD as UTF-8 CSV of path, sha256=<URL-safe base64 without padding>, size; `wheel pack` does",
    needs=("RECORD",),
)
def record_malformed(evidence: Evidence) -> Iterator[Problem]:
    record = evidence.wheel.record
    if record.is_utf16:
        yield Problem("RECORD is not UTF-8: it has the NUL bytes of UTF-16", (record.path,))
        return
    for fault, places in record.faults.items():
        paths = [place for place in places if place in record.entries]
        yield Problem(f"RECORD {fault}: {listing(places, 3)}", (record.path, *paths))


@rule(
    "record-hash-mismatch",
    "error",
    summary="A file's hash or size differs from its row in RECORD.",
    cause="The file was changed after the wheel was built: retagged, signed, stripped or patched inside the zip.",
    fix=_REPACK,
    needs=("RECORD",),
)
def record_hash_mismatch(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    _require_rows(wheel)
    wrong_hash, wrong_size = [], []
    for name, scanned in wheel.scanned.items():
        entry, recorded = wheel.record.entries.get(name), wheel.record.hashes.get(name)
        if entry is None or scanned.damage or wheel.record.is_exempt(name):
            continue
        if recorded and recorded.digest != scanned.digest:
            wrong_hash.append(name)
        elif entry.size not in (None, wheel.archive.files[name].file_size):
            wrong_size.append(name)
    if wrong_hash:
        # A name that is stored twice has no single hash. zip-duplicate-member reports it.
        copies = Counter(info.orig_filename for info in wheel.archive.members)
        stored_once = [name for name in wrong_hash if copies[name] < 2]
        yield from about(stored_once, "contents differ from the hash in RECORD")
    yield from about(wrong_size, "size differs from that in RECORD")
    # A file that cannot be read has not been verified.
    wheel.require_intact()


@rule(
    "record-unlisted-file",
    "error",
    summary="A file in the archive has no row in RECORD.",
    cause="The file was added after the wheel was built, or its row spells the path differently.",
    fix=_REPACK,
    needs=("RECORD",),
)
def record_unlisted_file(evidence: Evidence) -> Iterator[Problem]:
    _require_rows(evidence.wheel)
    misspelt = _misspelt_rows(evidence.wheel)
    unlisted = _files_without_row(evidence.wheel)
    yield from about(set(unlisted).difference(misspelt), "not listed in RECORD")
    for name in unlisted:
        if name in misspelt:
            yield Problem(f"{name} is not listed in RECORD, which spells it {misspelt[name]}", (name,))


@rule(
    "record-missing-file",
    "error",
    summary="A row in RECORD has no file in the archive.",
    cause="The file was removed or renamed after the wheel was built.",
    fix=_REPACK,
    needs=("RECORD",),
)
def record_missing_file(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    _require_rows(wheel)
    misspelt = {row for name, row in _misspelt_rows(wheel).items() if name not in wheel.record.entries}
    yield from about(set(_rows_without_file(wheel)) - misspelt, "listed in RECORD but not in the archive")


def _require_rows(wheel: WheelFile) -> None:
    if wheel.record.is_utf16:
        raise Inconclusive("no row of RECORD can be read")


def _files_without_row(wheel: WheelFile) -> list[str]:
    record = wheel.record
    # record-malformed already reports the rows that could not be split, so skip the files that they may be for.
    # The path in such a row may end at any of its last three commas.
    in_unreadable_rows: set[str] = set()
    for row in record.unreadable_rows:
        for commas in range(4):
            in_unreadable_rows.add(row.rsplit(",", commas)[0])
    unlisted = []
    for name in _comparable(wheel, wheel.archive.files):
        if name in record.entries or name in in_unreadable_rows:
            continue
        if "\\" in name:  # unsafe-path reports it.
            continue
        if name == record.path or not record.is_exempt(name):
            unlisted.append(name)
    return unlisted


def _rows_without_file(wheel: WheelFile) -> list[str]:
    present = {info.orig_filename.replace("\\", "/").rstrip("/") for info in wheel.archive.members}
    rows = []
    for row in _comparable(wheel, wheel.record.entries):
        if row in present or row.endswith("/") or wheel.record.is_exempt(row):
            continue
        rows.append(row)
    return rows


def _comparable(wheel: WheelFile, paths: Iterable[str]) -> list[str]:
    """Return the paths that can be compared with RECORD. If RECORD is not UTF-8, only ASCII paths can."""
    if wheel.record.first_bad_byte() is None:
        return list(paths)
    return [path for path in paths if path.isascii()]


def _misspelt_rows(wheel: WheelFile) -> dict[str, str]:
    """Map each file to its misspelt row: one with a doubled slash, a './' or another letter case.

    Such a row is reported as one fault, and not as both an unlisted file and a missing one.
    """
    rows = {posixpath.normpath(row).lower(): row for row in _rows_without_file(wheel)}
    return {name: rows[name.lower()] for name in wheel.archive.files if name.lower() in rows}
