"""Caching which rules a large wheel has passed, by the hash of the file, so that a second check need not read it.

A rule's result is cached only if the rule reads nothing but the wheel, and found nothing worse than notes. The notes
are stored before `accept` and `per-file-ignores` are applied, so a cached result is valid under any settings.
"""

from __future__ import annotations

import json
import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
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
            if not evidence.installed:
                self._key = key_of_contents(self._archive, "passes")
            entry = cache.find(self._key) if self._key else None
            if entry:
                load = serialization.loader(dict[str, tuple[Problem, ...]])
                self._notes_by_rule = load(json.loads((entry.folder / _FILE).read_bytes()))

    def cached(self, rule: Rule) -> Rule:
        """Return a copy of the rule that uses the cache.

        The copy yields the cached notes if the wheel has passed the rule before. Otherwise it runs the rule, and
        records the result if the wheel passes.
        """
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
        if _can_be_cached(rule, problems):
            self._notes_by_rule[rule.name] = tuple(problems)
            self._has_changed = True

    def save(self) -> None:
        if not self._has_changed:
            return
        with suppress(OSError, WheelcheckError), cache.staging() as folder:
            if is_the_file_that_was_read(self._archive):
                (folder / _FILE).write_text(json.dumps(serialization.dump(self._notes_by_rule)), encoding="ascii")
                cache.publish(folder, self._key)


def _can_be_cached(rule: Rule, problems: list[Problem]) -> bool:
    for problem in problems:
        severity = problem.severity or rule.severity
        if severity != "note" or not _is_plain_data(problem):
            return False
    return not _has_a_secret(problems)


def _is_plain_data(problem: Problem) -> bool:
    """Return whether a problem holds no function, so that it can be stored."""
    return problem.narrow_to is None and all(_is_plain_data(file_problem) for file_problem in problem.by_file)


def _has_a_secret(problems: list[Problem]) -> bool:
    text = repr(problems)
    return bool(problems) and redact(text) != text


def key_of_contents(archive: Archive, *parts: object) -> str:
    """Return the cache key for a result that depends only on a wheel's bytes, or "" if it should not be cached."""
    if archive.path.stat().st_size < _SMALLEST_WHEEL:
        return ""
    # Opening the archive for the first time records its stat() result. That is compared with a new stat() below, to
    # detect a file that was replaced while it was being hashed.
    archive.open().close()
    digest = _hashes.get(archive) or file_hash(archive.path)
    if not is_the_file_that_was_read(archive):
        return ""
    _hashes[archive] = digest
    return cache.key_of(*parts, archive.path.name, digest, _installation_signature())


def is_the_file_that_was_read(archive: Archive) -> bool:
    """Return whether the file is unchanged since it was first opened.

    A rule may use data that an earlier test read, so its result must not be cached for a file that changed since.
    """
    first = archive.first_status
    return first is not None and _signature(first) == _signature(archive.path.stat())


def _signature(status: os.stat_result) -> tuple[int, ...]:
    """Return values of which at least one changes when a file is written or replaced."""
    # On Windows, stat() and fstat() disagree on st_ctime: one of them gives the time of creation.
    changed = 0 if sys.platform == "win32" else status.st_ctime_ns
    return status.st_ino, status.st_size, status.st_mtime_ns, changed


@lru_cache(maxsize=1)
def _installation_signature() -> object:
    """Return a value that changes with Python's version, wheelcheck's own files, and what site-packages holds."""
    paths = []
    for folder, subfolders, names in os.walk(Path(__file__).parents[1]):
        if "__pycache__" in subfolders:
            subfolders.remove("__pycache__")
        paths += [f"{folder}/{name}" for name in names if name.endswith((".py", ".json", ".txt"))]
    for entry in sys.path:
        path = Path(entry)
        if path.name.endswith("-packages") and path.is_dir():
            paths.append(entry)
    return sys.version, sorted(map(_signature, map(os.stat, paths)))
