"""Writing to the user's files."""

from __future__ import annotations

import os
import shutil
import unicodedata
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """The file has its old contents or the new, whatever happens. It keeps its mode, and a link to it stays a link."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_device(path: Path) -> bool:
    """Whether Windows would open a device instead of a file, as some versions do for aux.py in any folder."""
    return os.path.abspath(path).startswith("\\\\.\\")  # noqa: PTH100 - asks Windows, and opens nothing


def not_kept(folder: Path, written: Iterable[str]) -> list[str]:
    """Of the relative paths written into an empty folder, those that are no file of their own under that very name.

    A file system may take A.txt for a.txt, or drop a trailing dot, without an error. Only its listing tells.
    """
    listed = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    wanted = {Path(name).as_posix() for name in written}
    lost = sorted(wanted - listed)
    # HFS+ lists a name with its accents decomposed, and still finds it by the original. That accounts for one file.
    for respelt in listed - wanted:
        if originals := [name for name in lost if unicodedata.normalize("NFD", name) == respelt]:
            lost.remove(originals[0])
    return lost
