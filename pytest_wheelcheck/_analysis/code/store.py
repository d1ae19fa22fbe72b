"""Summaries on disk, so that no module is parsed twice.

Each project has one entry in the cache: a JSON object from the hash of a module's contents to its summary. So the
wheels of a release, and its next build, share one file. Whatever goes wrong with it only costs time.
"""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache as remembered
from itertools import islice
from pathlib import Path
from typing import Any

from ..._disk import file_hash
from ..._errors import WheelcheckError
from ..._sources import cache
from . import serialization
from .summary import ModuleSummary, summarise, summarise_stub

_FILE = "summaries.json"
# Beside the summaries of the wheel in hand, an entry keeps so many times as many of other wheels', latest first.
_OTHERS_KEPT = 2
_FEWEST_OTHERS = 200


class SummaryStore:
    """The summaries of one project's modules."""

    def __init__(self, project: str) -> None:
        self._key = cache.key_of("summaries", project, sys.version, _fingerprint())
        self._entry: cache.Entry | None = None
        self._stored: dict[str, Any] = {}
        self._used: dict[str, ModuleSummary] = {}
        self._has_changed = False
        with suppress(OSError, ValueError, TypeError, RecursionError, WheelcheckError):
            if _fingerprint() and (entry := cache.find(self._key)):
                self._entry = entry
                self._stored = dict(json.loads((entry.folder / _FILE).read_bytes()))

    def has(self, digest: str) -> bool:
        return digest in self._stored or digest in self._used

    def add(self, dumped: Iterable[tuple[str, Any]]) -> None:
        """Take summaries that were made elsewhere, each with its digest."""
        for digest, summary in dumped:
            self._stored[digest] = summary
            self._has_changed = True

    def get(self, digest: str, read: Callable[[], bytes], *, is_stub: bool = False) -> ModuleSummary:
        """`digest` must have been computed from the bytes that `read` gives."""
        if is_stub:
            digest += ".pyi"
        if digest in self._stored:
            with suppress(ValueError, TypeError, RecursionError):
                self._used[digest] = serialization.loader(ModuleSummary)(self._stored.pop(digest))
        if digest not in self._used:
            with _without_collection():
                self._used[digest] = summarise_stub(read()) if is_stub else summarise(read())
            self._has_changed = True
        return self._used[digest]

    def save(self) -> None:
        """Of runs that save at once the last wins, and the others' work may have to be done again."""
        if not (self._has_changed and _fingerprint()):
            return
        self._has_changed = False
        others = islice(self._stored.items(), max(_OTHERS_KEPT * len(self._used), _FEWEST_OTHERS))
        with suppress(OSError, RecursionError, WheelcheckError), cache.staging() as folder:
            stored = {digest: serialization.dump(each) for digest, each in self._used.items() if each.may_be_cached}
            stored.update(others)
            (folder / _FILE).write_text(json.dumps(stored, separators=(",", ":")), encoding="ascii")
            replaced, self._entry = self._entry, cache.publish(folder, self._key)
            if replaced:
                cache.remove(replaced.folder)


@contextmanager
def _without_collection() -> Iterator[None]:
    """A tree is many objects that are all freed at once. Searching it for cycles as it grows takes a fifth longer."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@remembered
def _fingerprint() -> list[str]:
    """Changes with the code and the tables that make a summary. Empty where they are not there as files."""
    files = Path(__file__).parent.rglob("*")
    return sorted(file_hash(path) for path in files if path.suffix in (".py", ".json"))
