"""The user's cache of builds and downloads.

An entry is a folder that appears by one rename and never changes afterwards. So readers need no lock, a rebuild
cannot remove a wheel that a running test reads, and an entry whose writing was interrupted is never found.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .._disk import file_hash
from .._errors import WheelcheckError, hide_expected
from .._signals import termination_as_interrupt, uninterrupted
from .._text import printable

__tracebackhide__ = hide_expected

HOUR, DAY = 3600, 24 * 3600
MAX_IDLE = 14 * DAY
MAX_SIZE = 4 * 2**30
IN_USE = 2 * HOUR  # An entry that was used this recently may be under test in another process.

# The key for results that no later run will look up. They stay for a day, so that the user can inspect them.
ONE_RUN = "run"

_MANIFEST = "entry.json"
# The time of this empty file tells when the entries were last pruned.
_LAST_PRUNED = "last-pruned"


class Entry(NamedTuple):
    """A finished folder in the cache. `age` is in seconds."""

    folder: Path
    age: float

    def file(self, *suffixes: str) -> Path | None:
        """Return the entry's first file that has one of the suffixes."""
        for path in sorted(self.folder.iterdir()):
            if path.name.endswith(suffixes):
                return path
        return None


def key_of(*parts: object) -> str:
    """Return a cache key, which is a hash of the values.

    The values may hold secrets, as settings, variables and URLs do. Only their hash is written to the disk.
    """
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def root(name: str = "entries-1") -> Path:
    """Return a folder of the cache, by default that of the entries.

    It is a subfolder of WHEELCHECK_CACHE_DIR, so pruning never touches the user's other files there.
    """
    configured = os.environ.get("WHEELCHECK_CACHE_DIR")
    try:
        if configured:
            return _create(Path(configured).expanduser().absolute() / name)
        return _default_root(name)
    except OSError as error:
        raise WheelcheckError(
            printable(
                f"cannot write to the cache at {configured or error.filename}: {error.strerror}; "
                "set WHEELCHECK_CACHE_DIR to a folder that can be written"
            )
        ) from None


def find(key: str, max_age: float = float("inf")) -> Entry | None:
    """Return the newest entry for a key, if it is young enough and its files are unchanged."""
    for folder in sorted(root().glob(f"{key}-*"), reverse=True):
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = json.loads((folder / _MANIFEST).read_bytes())
            age = time.time() - manifest["made"]
            is_fresh = -60 < age < max_age  # A negative age means that the clock was set back.
            if not is_fresh or manifest["files"] != _hashes(folder):
                return None
            os.utime(folder)
            return Entry(folder, age)
    return None


def forget(key: str) -> None:
    """Invalidate the existing entries for a key, so that `find` does not return them.

    Only their manifests are deleted, because another run may be reading their other files.
    """
    for manifest in root().glob(f"{key}-*/{_MANIFEST}"):
        manifest.unlink(missing_ok=True)


@contextmanager
def staging() -> Iterator[Path]:
    """Yield a new folder in which to prepare a cache entry. It is deleted on exit unless `publish` was called on it."""
    folder = Path(tempfile.mkdtemp(prefix="partial.", dir=root()))
    try:
        yield folder
    finally:
        remove(folder)


def publish(staged: Path, key: str, *, reusable: bool = True) -> Entry:
    """Turn a staged folder into the newest entry for a key. `find` returns the entry only if it is `reusable`."""
    if reusable:
        (staged / _MANIFEST).write_text(json.dumps({"made": time.time(), "files": _hashes(staged)}), encoding="utf-8")
    microseconds = time.time_ns() // 1000  # The names sort by time, which is how `find` knows the newest entry.
    folder = staged.rename(staged.with_name(f"{key}-{microseconds:014x}{os.urandom(2).hex()}"))
    os.utime(folder)
    _prune_if_due()
    return Entry(folder, 0)


@contextmanager
def locked(key: str, on_wait: Callable[[], object] | None = None) -> Iterator[None]:
    """Lock a key, so that two processes do not do the same work. The system frees the lock of a process that dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(root() / f"{key}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if on_wait:
            on_wait()
        lock.acquire()
    except NotImplementedError:
        pass  # This file system has no locks. The work may be done twice, which is safe.
    try:
        yield
    finally:
        lock.release()


def _prune_if_due() -> None:
    """Prune at most once an hour. Pruning measures every entry, which in a full cache takes longer than a check."""
    stamp = root() / _LAST_PRUNED
    with suppress(OSError):
        if 0 <= time.time() - stamp.stat().st_mtime < HOUR:
            return
    with suppress(OSError):  # In a shared cache, the file may belong to another user.
        stamp.touch()
    prune()


def prune() -> None:
    """Remove the entries that have long been unused, then the least recently used ones past the size limit."""
    entries = []
    for path in root().iterdir():
        with suppress(OSError):  # Another process may be pruning too.
            entries.append((time.time() - path.stat().st_mtime, path))
    total_size = 0
    for idle, path in sorted(entries):
        with suppress(OSError):
            if path.suffix == ".lock" and idle > MAX_IDLE:
                path.unlink()
            elif path.is_dir():
                total_size += _size(path)
                is_partial = path.name.startswith("partial.")
                is_short_lived = is_partial or path.name.startswith(f"{ONE_RUN}-")
                max_idle = DAY if is_short_lived else MAX_IDLE
                may_be_in_use = is_partial or idle <= IN_USE
                if idle > max_idle or (total_size > MAX_SIZE and not may_be_in_use):
                    (path / _MANIFEST).unlink(missing_ok=True)
                    remove(path)


def remove(folder: Path) -> None:
    """Remove one of our folders, including read-only parts. What cannot be removed is left without an error."""
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        return
    for parent, folders, files in os.walk(folder):
        names = [*folders, *files] if sys.platform == "win32" else folders  # Only Windows protects read-only files.
        for name in names:
            path = Path(parent, name)
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def scratch() -> Iterator[Path]:
    """Make a temporary folder outside the cache.

    The cache may lie inside a project, and a backend that searches parent folders would find that project's files.
    """
    with termination_as_interrupt():  # The folder may hold a copy of the checkout's secrets, so it must be removed.
        folder = Path(tempfile.mkdtemp(prefix="wheelcheck-")).resolve()
        try:
            yield folder
        finally:
            with uninterrupted():
                remove(folder)


def _hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for path in folder.iterdir():
        if path.is_file() and path.name != _MANIFEST:
            hashes[path.name] = file_hash(path)
    return hashes


def _size(folder: Path) -> int:
    size = 0
    for parent, _, files in os.walk(folder):
        size += sum(Path(parent, name).lstat().st_size for name in files)
    return size


def _default_root(name: str) -> Path:
    """Return the folder `name` in the user's cache folder, or in the temporary folder if that cannot be written."""
    from platformdirs import user_cache_path

    try:
        return _create(user_cache_path("wheelcheck", appauthor=False) / name)
    except OSError:
        if sys.platform == "win32":
            raise
        # Containers often run as a user without a home. The temporary folder is shared, so ours must be private.
        folder = Path(tempfile.gettempdir(), f"wheelcheck-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        is_private = status.st_uid == os.getuid() and status.st_mode == stat.S_IFDIR | 0o700
        if not is_private:
            raise
        return _create(folder / name)


def _create(folder: Path) -> Path:
    """Create a folder of the cache if it is missing, and return it. Raise OSError if it cannot be written."""
    folder.mkdir(parents=True, exist_ok=True)
    tag = folder / "CACHEDIR.TAG"
    if not tag.exists() or not os.access(folder, os.W_OK):
        # If the cache is inside a checkout, these two files keep it out of git, of backups and of our own copies.
        (folder / ".gitignore").write_bytes(b"*\n")
        tag.write_bytes(b"Signature: 8a477f597d28d172789f06886806bc55\n")
    return folder
