"""Gets the summaries of a wheel's files: from the cache, from worker processes, or by parsing them here."""

from __future__ import annotations

import hashlib
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from ..._wheel.recent_code import RECENT_CODE
from ..._wheel.wheelfile import WheelFile
from .data_files.outline import Outline
from .parsing.source import Parsed, Unread, parse
from .python_versions.pythons import oldest_required
from .store import SummaryStore
from .summary import ModuleSummary, SummaryKind
from .workers import summarise_in_parallel

_SHA256_SIZE = 32
# A syntax tree can take over a hundred times the memory of its text.
_LARGEST_SOURCE = 8 * 2**20


class SourceReader:
    """Reads the Python files of one wheel. All paths are those of the archive."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel
        # Whether a module went unread for lack of memory or stack, so that another run may find more.
        self.ran_out_of_resources = False

    def prepare(self, paths: Iterable[str]) -> None:
        """Summarise these modules on several cores, if there is enough code that the cache does not have."""
        self._store.add(summarise_in_parallel(self._wheel.archive, self._yet_to_parse(paths), self._store.oldest))

    def summary_of_scanned(self, path: str, kind: SummaryKind = "module") -> ModuleSummary:
        """Return a file's summary, using the hash from the scan of the whole wheel. That is best for many files."""
        return self._summary(path, self._wheel.scanned[path].digest, kind)

    def summary(self, path: str) -> ModuleSummary:
        """Return a file's summary, without reading the rest of the wheel."""
        return self._summary(path, digest=b"", kind="module")

    def outline(self, path: str) -> Outline | None:
        """Return the outline of a module whose summary has none, or None if memory or stack runs out."""
        # The caller may be deep in its own recursion, and the outline must not depend on how much stack is left.
        with _whole_stack():
            return self.summary_of_scanned(path, "outline").outline

    def parse(self, source: bytes) -> Parsed:
        """Parse a module afresh, for an analysis that needs more than its summary."""
        parsed = parse(source)
        if parsed.unread and parsed.unread.cause == "resources":
            self.ran_out_of_resources = True
        return parsed

    def save(self) -> None:
        """Write the new summaries to the cache."""
        self._store.save()

    @cached_property
    def _store(self) -> SummaryStore:
        return SummaryStore(self._wheel.name, oldest_required(self._wheel))

    def _summary(self, path: str, digest: bytes, kind: SummaryKind) -> ModuleSummary:
        archive = self._wheel.archive
        if self._is_too_large(path):
            return ModuleSummary(unread=Unread("limit", f"it is larger than {_LARGEST_SOURCE // 2**20} MiB"))
        # The wheel's files were hashed with the algorithm that RECORD names. A hash shorter than sha256 could collide
        # as a cache key, so the file is hashed again, as it is when no digest is given.
        if len(digest) < _SHA256_SIZE:
            digest = hashlib.sha256(archive.read(path)).digest()
        summary = self._store.get(digest.hex(), kind, lambda: RECENT_CODE.get(digest) or archive.read(path))
        if not summary.may_be_cached:
            self.ran_out_of_resources = True
        return summary

    def _yet_to_parse(self, paths: Iterable[str]) -> list[str]:
        """Return the paths that have no stored summary. Of identical files, only one is returned."""
        by_digest = {}
        for path in paths:
            digest = self._wheel.scanned[path].digest
            # Workers store each summary under the file's sha256. If RECORD uses a hash of another size, the summary
            # would be looked up under a different key and never found, so such a file is not sent to a worker.
            if len(digest) == _SHA256_SIZE and not self._is_too_large(path) and not self._store.has(digest.hex()):
                by_digest[digest] = path
        return list(by_digest.values())

    def _is_too_large(self, path: str) -> bool:
        return self._wheel.archive.files[path].file_size > _LARGEST_SOURCE


@contextmanager
def _whole_stack() -> Iterator[None]:
    """Raise the recursion limit by the number of frames that are in use."""
    limit = sys.getrecursionlimit()
    frames_in_use = sum(1 for _ in traceback.walk_stack(None))
    sys.setrecursionlimit(limit + frames_in_use)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
