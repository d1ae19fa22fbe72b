"""The rules that a large wheel has passed, kept by the hash of the file, so that a second check need not read it.

Only a clean pass of a rule that reads the wheel alone is kept. Whatever had anything to say is run again.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache as remembered
from pathlib import Path

from .._checks.rule import Evidence, Rule
from .._errors import WheelcheckError
from .._settings import Settings
from .._sources import cache

_FILE = "passes.txt"
_SMALLEST_WHEEL = 2**20  # a smaller one is read in about the time that the cache takes


class Passes:
    """A cache that is damaged or cannot be written only costs time."""

    def __init__(self, evidence: Evidence, settings: Settings) -> None:
        self._path = evidence.wheel.path
        self._key = ""
        self._names: set[str] = set()
        with suppress(OSError, ValueError, WheelcheckError):
            self._state = _state_of(self._path)
            if self._path.stat().st_size >= _SMALLEST_WHEEL and not evidence.installed:
                contents = cache.file_hash(self._path)
                self._key = cache.key_of("passes", self._path.name, contents, settings.per_file_ignores, _checker())
                if entry := cache.find(self._key):
                    self._names = set((entry.folder / _FILE).read_text(encoding="ascii").split())

    def __contains__(self, rule: object) -> bool:
        return isinstance(rule, Rule) and rule.name in self._names

    def add(self, rules: Iterable[Rule]) -> None:
        names = self._names | {rule.name for rule in rules if rule.reads_wheel_alone}
        if not self._key or names == self._names:
            return
        with suppress(OSError, WheelcheckError), cache.staging() as folder:
            if _state_of(self._path) == self._state:  # or the rules read other bytes than were hashed
                (folder / _FILE).write_text("\n".join(sorted(names)), encoding="ascii")
                cache.publish(folder, self._key)


def _state_of(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@remembered
def _checker() -> object:
    """Changes with Python, with our own files, and when anything is installed in or removed from site-packages."""
    ours = (path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".json", ".txt"))
    libraries = (folder for folder in map(Path, sys.path) if folder.name.endswith("-packages") and folder.is_dir())
    return sys.version, sorted(map(_state_of, [*ours, *libraries]))
