"""Writing to the user's files, and hashing a file."""

from __future__ import annotations

import hashlib
import os
import stat
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ._errors import WheelcheckError
from ._signals import uninterrupted


def file_hash(path: str | Path, algorithm: str = "sha256") -> str:
    """Return the digest of a file's contents in hexadecimal."""
    digest = hashlib.new(algorithm)
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - called for every file of a checkout
        while chunk := file.read(2**18):
            digest.update(chunk)
    return digest.hexdigest()


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Write all the files or none, even on an error or a signal. Modes and owners are kept, and a link stays a link.

    Raises WheelcheckError for a file that is read-only, and OSError for any other failure.
    """
    for path in contents:
        if _is_read_only(path.resolve()):
            raise WheelcheckError(f"{path} is read-only, so nothing was written")
    with uninterrupted(), ExitStack() as undo:
        # All contents go to temporary files first, so that a full disk stops the work before any file has changed.
        drafts = {}
        for path, content in contents.items():
            target = path.resolve()
            _make_folder(target.parent, undo)
            drafts[target] = _write_draft(target, content, undo)
        for target, draft in drafts.items():
            old = target.read_bytes() if target.exists() else None
            draft.replace(target)
            undo.callback(_restore, target, old)
        undo.pop_all()


def _is_read_only(path: Path) -> bool:
    """Return whether the file or its folder is read-only.

    This must be asked before writing, because a rename would replace even a read-only file.
    """
    if path.exists():
        is_writable = path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)
        if not is_writable:
            return True
    return path.parent.exists() and not os.access(path.parent, os.W_OK)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _write_draft(target: Path, content: bytes, undo: ExitStack) -> Path:
    """Write the content to a temporary file beside the target, and return that file's path."""
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    undo.callback(draft.unlink, missing_ok=True)
    with draft.open("wb") as stream:
        if target.exists():
            _copy_owner_and_mode(target, draft)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    return draft


def _copy_owner_and_mode(source: Path, target: Path) -> None:
    status = source.stat()
    if sys.platform != "win32":
        # Keeping the owner matters when root edits a user's checkout, as in a container. For other users it may fail.
        with suppress(OSError):
            os.chown(target, status.st_uid, status.st_gid)
    target.chmod(stat.S_IMODE(status.st_mode))


def _restore(path: Path, content: bytes | None) -> None:
    """Put back a file's earlier content. None means that the file did not exist."""
    with suppress(OSError):  # the first error is the one to report
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content)


def is_device(path: Path) -> bool:
    """Return whether Windows treats the path as a device, as some versions treat a file named aux.py in any folder."""
    return os.path.abspath(path).startswith("\\\\.\\")  # noqa: PTH100 - unlike resolve(), it opens nothing


def not_kept(folder: Path, written: Iterable[str]) -> list[str]:
    """Return those of the `written` paths that the folder does not list. The folder must have been empty before.

    A file system may merge A.txt with a.txt, or drop a trailing dot, without an error. Only listing the folder shows
    that.
    """
    listed = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    wanted = {Path(name).as_posix() for name in written}
    lost = sorted(wanted - listed)
    # HFS+ lists a name with its accents decomposed (NFD), but still finds the file by its original name. So each
    # such entry in the listing stands for one of the written paths.
    for listed_name in listed - wanted:
        originals = [name for name in lost if unicodedata.normalize("NFD", name) == listed_name]
        if originals:
            lost.remove(originals[0])
    return lost


def move_all(source: Path, target: Path) -> None:
    """Move everything in `source` into `target`, or nothing.

    If one move fails, as when a virus scanner holds a file open, the earlier moves are undone.
    """
    with ExitStack() as undo:
        for path in sorted(source.iterdir()):
            moved = path.rename(target / path.name)
            undo.callback(moved.rename, path)
        undo.pop_all()
