"""The build environments that are cached between runs.

Other cache entries are renamed into place and never change. A virtual environment cannot be renamed, and a build may
write to it, so these environments are managed differently:

- Only one build at a time uses an environment, and holds its lock. A build that finds it locked uses another one.
- When an environment is complete, a hash of its files' states is written to seal.json. If that file is missing, the
  environment's creation was interrupted. If the hash differs, a build has modified it. In both cases it is deleted.
"""

from __future__ import annotations

import itertools
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from ..._errors import hide_expected
from .. import cache

__tracebackhide__ = hide_expected

# Build requirements are seldom pinned, so a new release of a backend has to be picked up soon.
MAX_AGE = cache.DAY

_FOLDER = "environments-1"
_SEAL = "seal.json"


class KeptEnvironment(NamedTuple):
    """A cached environment that one build is using. `age` is in seconds, and is None if it has just been created."""

    venv: Path
    age: float | None


class _Seal(NamedTuple):
    """The record that is written to seal.json when an environment is complete, so that later changes are detected.

    `made` is the time of creation, `state` is a hash of its files' paths, sizes, modes and times, and `size` is its
    size in bytes.
    """

    made: float
    state: str
    size: int

    @property
    def is_expired(self) -> bool:
        return not -60 < time.time() - self.made < MAX_AGE  # A negative age means that the clock was set back.


@contextmanager
def borrow(key: str, make: Callable[[Path], None]) -> Iterator[KeptEnvironment]:
    """Yield a cached environment for the key, locked so that no other build uses it.

    If every valid environment for the key is in use, or there is none, `make` is called to create one at a given path.
    """
    with _free_folder(key) as folder:
        venv = folder / "venv"
        seal = _intact_seal(folder)
        try:
            if seal:
                os.utime(folder)
                yield KeptEnvironment(venv, time.time() - seal.made)
            else:
                _prune()
                cache.remove(folder)
                folder.mkdir(mode=0o700)
                make(venv)
                _write_seal(folder)
                yield KeptEnvironment(venv, None)
        finally:
            if not _intact_seal(folder):
                cache.remove(folder)


def discard(key: str) -> None:
    """Invalidate the cached environments for a key. A build that is using one of them can still finish."""
    for seal in cache.root(_FOLDER).glob(f"{key}-*/{_SEAL}"):
        seal.unlink(missing_ok=True)


@contextmanager
def _free_folder(key: str) -> Iterator[Path]:
    """Lock and yield the first of the folders KEY-0, KEY-1, ... that no other build is using. It may not exist yet."""
    for number in itertools.count():
        folder = cache.root(_FOLDER) / f"{key}-{number}"
        lock = _lock_of(folder)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            continue
        except NotImplementedError:
            break
        try:
            yield folder
        finally:
            lock.release()
        return
    with cache.scratch() as work:  # On a file system without locks, no environment can be shared safely.
        yield work / "environment"


def _lock_of(folder: Path) -> FileLock:
    """Return the lock of an environment's folder. The system frees the lock if its holder dies."""
    return FileLock(folder.with_suffix(".lock"))


def _write_seal(folder: Path) -> None:
    files = _files_of(folder / "venv")
    size = sum(file.size for file in files)
    seal = _Seal(made=time.time(), state=cache.key_of(files), size=size)
    (folder / _SEAL).write_text(json.dumps(seal), encoding="utf-8")


def _read_seal(folder: Path) -> _Seal | None:
    with suppress(OSError, ValueError, TypeError):
        made, state, size = json.loads((folder / _SEAL).read_bytes())
        return _Seal(float(made), str(state), int(size))
    return None


def _intact_seal(folder: Path) -> _Seal | None:
    """Return an environment's `_Seal` record. Return None if the environment is incomplete, expired or modified."""
    seal = _read_seal(folder)
    with suppress(OSError):
        if seal and not seal.is_expired and seal.state == cache.key_of(_files_of(folder / "venv")):
            return seal
    return None


class _FileState(NamedTuple):
    path: str
    size: int = 0
    mode: int = 0
    modified: int = 0
    changed: int = 0  # This is the ctime. Unlike the time of modification, a program cannot set it back.


def _files_of(folder: str | Path) -> list[_FileState]:
    """Return the state of all that is below a folder, apart from the bytecode that every build may write there."""
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    files = []
    for entry in entries:
        if entry.name == "__pycache__":
            continue
        if entry.is_dir(follow_symlinks=False):
            files += [_FileState(entry.path), *_files_of(entry.path)]
        elif entry.is_symlink():
            # bin/python is a link to the base interpreter. The link's resolved target is recorded, so that the state
            # changes if that interpreter is replaced by one elsewhere.
            files.append(_FileState(f"{entry.path} -> {os.path.realpath(entry)}"))
        else:
            status = entry.stat()
            files.append(_FileState(entry.path, status.st_size, status.st_mode, status.st_mtime_ns, status.st_ctime_ns))
    return files


def _prune() -> None:
    """Remove the environments that are incomplete or expired, then the least recently used ones past the size limit."""
    paths = []
    for path in cache.root(_FOLDER).iterdir():
        with suppress(OSError):  # Another process may be pruning too.
            paths.append((time.time() - path.stat().st_mtime, path))
    total_size = 0
    for idle, path in sorted(paths):
        # If a build is using an environment, locking it raises filelock's Timeout. That is an OSError, so the
        # environment is skipped.
        with suppress(OSError, NotImplementedError):
            if path.suffix == ".lock" and idle > cache.MAX_IDLE and not path.with_suffix("").exists():
                path.unlink()
            elif path.is_dir():
                with _lock_of(path).acquire(timeout=0):
                    seal = _read_seal(path)
                    if seal and not seal.is_expired and total_size + seal.size <= cache.MAX_SIZE:
                        total_size += seal.size
                    else:
                        cache.remove(path)
