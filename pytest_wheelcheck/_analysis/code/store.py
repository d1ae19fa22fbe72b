"""A disk cache of module summaries, so that a later run need not parse a module again.

Each project has one cache entry: a file with one line for each summary. A line has a key, which is the hash of the
module's contents and the kind of summary, and then the summary as JSON. All the wheels of a project that allow the same
oldest Python therefore share one file, also across builds. If the file cannot be read or written, the modules are
parsed again.
"""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache as remembered
from pathlib import Path

from ..._disk import file_hash
from ..._errors import WheelcheckError
from ..._sources import cache
from ..._wheel.pythons import Python
from . import serialization
from .summary import ModuleSummary, SummaryKind, summarise

_FILE = "summaries.txt"
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)
# Besides the summaries that this run used, the cache file keeps the most recent unused ones, which other wheels of the
# project may need. It keeps up to twice as many unused summaries as used ones, or up to 200 if that is more.
_UNUSED_PER_USED = 2
_LOWEST_UNUSED_LIMIT = 200


def line_of(digest: str, kind: SummaryKind, summary: ModuleSummary) -> str:
    """Return a summary as a line of the cache file, without the line break."""
    return f"{_key_of(digest, kind)} {_JSON.encode(serialization.dump(summary))}"


def _key_of(digest: str, kind: SummaryKind) -> str:
    return f"{digest}.{kind}"


class SummaryStore:
    """The summaries of one project's modules, for wheels that install on no Python before `oldest`."""

    def __init__(self, project: str, oldest: Python) -> None:
        self.oldest = oldest
        self._key = cache.key_of("summaries", project, oldest, sys.version, _fingerprint())
        self._entry: cache.Entry | None = None
        # These are the lines to save, by key. A line is decoded only when its summary is used.
        self._lines: dict[str, str] = {}
        self._used: dict[str, ModuleSummary] = {}
        with suppress(OSError, ValueError, WheelcheckError):
            if _fingerprint() and (entry := cache.find(self._key)):
                self._entry = entry
                self.add((entry.folder / _FILE).read_text(encoding="ascii").split("\n"))
        self._has_changed = False

    def has(self, digest: str) -> bool:
        key = _key_of(digest, "module")
        return key in self._lines or key in self._used

    def add(self, lines: Iterable[str]) -> None:
        """Add summaries in the form that `line_of` gives."""
        for line in lines:
            self._lines[line.partition(" ")[0]] = line
            self._has_changed = True

    def get(self, digest: str, kind: SummaryKind, read: Callable[[], bytes]) -> ModuleSummary:
        """Return a stored summary, or make one. `digest` must be the hash of the bytes that `read` returns."""
        key = _key_of(digest, kind)
        if key not in self._used and key in self._lines:
            with suppress(ValueError, TypeError, RecursionError):
                data = json.loads(self._lines[key].partition(" ")[2])
                self._used[key] = serialization.loader(ModuleSummary)(data)
        if key not in self._used:
            with _without_collection():
                summary = self._used[key] = summarise(read(), kind, self.oldest)
            if summary.may_be_cached:
                self.add([line_of(digest, kind, summary)])
        return self._used[key]

    def save(self) -> None:
        """Write the entry. If several runs save at once, the last one wins and the others' summaries are lost."""
        if not (self._has_changed and _fingerprint()):
            return
        self._has_changed = False
        used = [line for key, line in self._lines.items() if key in self._used]
        unused = [line for key, line in self._lines.items() if key not in self._used]
        most_unused = max(_UNUSED_PER_USED * len(used), _LOWEST_UNUSED_LIMIT)
        with suppress(OSError, WheelcheckError), cache.staging() as folder:
            (folder / _FILE).write_text("\n".join(used + unused[:most_unused]), encoding="ascii")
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
