"""The rules that a large wheel has passed, kept by the hash of the file, so that a second check need not read it.

Only a rule that reads the wheel alone and found nothing worse than notes is kept. The notes are kept as the rule gave
them, before any was excused, so a kept pass holds under any settings.
"""

from __future__ import annotations

import json
import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import cache as remembered
from functools import partial
from pathlib import Path

from .._analysis.code import serialization
from .._checks.rule import Evidence, Problem, Rule
from .._disk import file_hash
from .._errors import WheelcheckError
from .._sources import cache
from .._text import redact
from .._wheel.archive import Archive

_FILE = "passes.json"
_SMALLEST_WHEEL = 2**20  # Reading a smaller wheel takes about as long as a look-up in the cache.

_hashes: weakref.WeakKeyDictionary[Archive, str] = weakref.WeakKeyDictionary()


class Passes:
    """The rules that one wheel is known to pass. A cache that is damaged or cannot be written only costs time."""

    def __init__(self, evidence: Evidence) -> None:
        self._archive = evidence.wheel.archive
        self._key = ""
        self._notes_by_rule: dict[str, tuple[Problem, ...]] = {}
        self._has_changed = False
        with suppress(OSError, ValueError, TypeError, LookupError, RecursionError, WheelcheckError):
            self._key = "" if evidence.installed else key_of_contents(self._archive, "passes")
            if self._key and (entry := cache.find(self._key)):
                load = serialization.loader(dict[str, tuple[Problem, ...]])
                self._notes_by_rule = load(json.loads((entry.folder / _FILE).read_bytes()))

    def cached(self, rule: Rule) -> Rule:
        """Return the rule with a check that repeats a kept pass, or else runs and records a new one."""
        if not (self._key and rule.reads_wheel_alone):
            return rule
        return rule._replace(check=partial(self._check, rule))

    def _check(self, rule: Rule, evidence: Evidence) -> Iterator[Problem]:
        if rule.name in self._notes_by_rule:
            yield from self._notes_by_rule[rule.name]
            return
        problems = []
        for problem in rule.check(evidence):
            problems.append(problem)
            yield problem
        only_notes = all((problem.severity or rule.severity) == "note" for problem in problems)
        if only_notes and all(map(_is_plain_data, problems)) and not _has_a_secret(problems):
            self._notes_by_rule[rule.name] = tuple(problems)
            self._has_changed = True

    def save(self) -> None:
        if not self._has_changed:
            return
        with suppress(OSError, WheelcheckError), cache.staging() as folder:
            if is_the_file_that_was_read(self._archive):
                (folder / _FILE).write_text(json.dumps(serialization.dump(self._notes_by_rule)), encoding="ascii")
                cache.publish(folder, self._key)


def _is_plain_data(problem: Problem) -> bool:
    """Return whether a problem holds no function, so that it can be stored."""
    return problem.narrowed is None and all(map(_is_plain_data, problem.by_file))


def _has_a_secret(problems: list[Problem]) -> bool:
    text = repr(problems)
    return bool(problems) and redact(text) != text


def key_of_contents(archive: Archive, *parts: object) -> str:
    """Return the cache's key for something that follows from a wheel's bytes. Empty if it is not to be cached."""
    if archive.path.stat().st_size < _SMALLEST_WHEEL:
        return ""
    archive.open().close()  # From here on at the latest, a replacement is noticed.
    contents = _hashes.get(archive) or file_hash(archive.path)
    if not is_the_file_that_was_read(archive):
        return ""
    _hashes[archive] = contents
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
    ours = []
    for folder, _, names in os.walk(Path(__file__).parents[1]):
        ours += [Path(folder, name) for name in names if name.endswith((".py", ".json", ".txt"))]
    libraries = [path for path in map(Path, sys.path) if path.name.endswith("-packages") and path.is_dir()]
    return sys.version, sorted(_signature(path.stat()) for path in ours + libraries)
