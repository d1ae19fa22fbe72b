"""A disk cache of module summaries, so that no module is parsed twice.

Each project has one cache entry: a JSON file that maps the hash of a module's contents to its summary. All the wheels
of a project therefore share one file, also across builds. If the file cannot be read or written, the modules are parsed
again.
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
# Besides the summaries that this run used, the cache file keeps the most recent unused ones, which other wheels of the
# project may need. It keeps up to twice as many unused summaries as used ones, or up to 200 if that is more.
_UNUSED_PER_USED = 2
_LOWEST_UNUSED_LIMIT = 200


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
        """Add serialised summaries from the workers, each with its digest."""
        for digest, summary in dumped:
            self._stored[digest] = summary
            self._has_changed = True

    def get(self, digest: str, read: Callable[[], bytes], *, is_stub: bool = False) -> ModuleSummary:
        """Return a stored summary, or make one. `digest` must be the hash of the bytes that `read` returns."""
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
        """Write the entry. If several runs save at once, the last one wins and the others' summaries are lost."""
        if not (self._has_changed and _fingerprint()):
            return
        self._has_changed = False
        most_unused = max(_UNUSED_PER_USED * len(self._used), _LOWEST_UNUSED_LIMIT)
        unused = islice(self._stored.items(), most_unused)
        with suppress(OSError, RecursionError, WheelcheckError), cache.staging() as folder:
            stored = {digest: serialization.dump(each) for digest, each in self._used.items() if each.may_be_cached}
            stored.update(unused)
            (folder / _FILE).write_text(json.dumps(stored, separators=(",", ":")), encoding="ascii")
            replaced, self._entry = self._entry, cache.publish(folder, self._key)
            if replaced:
                cache.remove(replaced.folder)


@contextmanager
def _without_collection() -> Iterator[None]:
    """Pause the garbage collector. A syntax tree has no cycles, and searching it for them adds a fifth to the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@remembered
def _fingerprint() -> list[str]:
    """Return the hashes of the code and tables that make a summary, so that a change to them starts a new entry.

    The list is empty if this package is not installed as source files, and nothing is cached then.
    """
    here = Path(__file__).parent
    package = here.parents[1]
    # Summaries also depend on word lists and limits in the lower layers, such as `_wheel/platform_words.py`.
    files = [*here.rglob("*"), *package.glob("_wheel/*.py"), *package.glob("*.py")]
    return sorted(file_hash(path) for path in files if path.suffix in (".py", ".json"))
