"""The rules that a large wheel has passed, kept by the hash of the file, so that a second check need not read it.

Only a rule that reads the wheel alone and found no problem is kept. A rule whose problems the settings excused is run
again, so a kept pass holds under any settings.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache as remembered
from pathlib import Path

from .._checks.rule import Evidence, Rule
from .._disk import file_hash
from .._errors import WheelcheckError
from .._sources import cache
from .._wheel.archive import Archive

_FILE = "passes.txt"
_SMALLEST_WHEEL = 2**20  # Reading a smaller wheel takes about as long as a look-up in the cache.


class Passes:
    """The rules that one wheel is known to pass. A cache that is damaged or cannot be written only costs time."""

    def __init__(self, evidence: Evidence) -> None:
        self._archive = evidence.wheel.archive
        self._key = ""
        self._names: set[str] = set()
        with suppress(OSError, ValueError, WheelcheckError):
            self._key = "" if evidence.installed else key_of_contents(self._archive, "passes")
            if self._key and (entry := cache.find(self._key)):
                self._names = set((entry.folder / _FILE).read_text(encoding="ascii").split())

    def __contains__(self, rule: object) -> bool:
        return isinstance(rule, Rule) and rule.name in self._names

    def add(self, rules: Iterable[Rule]) -> None:
        names = self._names | {rule.name for rule in rules if rule.reads_wheel_alone}
        if not self._key or names == self._names:
            return
        with suppress(OSError, WheelcheckError), cache.staging() as folder:
            if is_the_file_that_was_read(self._archive):
                (folder / _FILE).write_text("\n".join(sorted(names)), encoding="ascii")
                cache.publish(folder, self._key)


def key_of_contents(archive: Archive, *parts: object) -> str:
    """Return the cache's key for something that follows from a wheel's bytes. Empty if it is not to be cached."""
    if archive.path.stat().st_size < _SMALLEST_WHEEL:
        return ""
    archive.open().close()  # From here on at the latest, a replacement is noticed.
    contents = file_hash(archive.path)
    if not is_the_file_that_was_read(archive):
        return ""
    return cache.key_of(*parts, archive.path.name, contents, _checker())


def is_the_file_that_was_read(archive: Archive) -> bool:
    """Return whether the file is unchanged since it was first opened. Rules also use what earlier tests read."""
    first = archive.first_status
    return first is not None and _signature(first) == _signature(archive.path.stat())


def _signature(status: os.stat_result) -> tuple[int, ...]:
    """Return values of which at least one changes when a file is written or replaced."""
    # On Windows the two kinds of stat disagree on st_ctime, which is the time of creation for one of them.
    changed = 0 if sys.platform == "win32" else status.st_ctime_ns
    return status.st_ino, status.st_size, status.st_mtime_ns, changed


@remembered
def _checker() -> object:
    """A value that changes with Python, with our own files, and with what is installed in site-packages."""
    ours = [path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".json", ".txt")]
    libraries = [folder for folder in map(Path, sys.path) if folder.name.endswith("-packages") and folder.is_dir()]
    return sys.version, sorted(_signature(path.stat()) for path in ours + libraries)
