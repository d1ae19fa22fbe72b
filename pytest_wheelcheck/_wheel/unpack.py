"""Unpacking a wheel whose paths and RECORD are known to be sound."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

from .._disk import is_device, move_all, not_kept
from .._errors import WheelcheckError, hide_expected
from .._text import listing, printable
from .wheelfile import WheelFile

__tracebackhide__ = hide_expected


def unpack(wheel: WheelFile, folder: Path) -> None:
    """Unpack every file into the folder, or none if a step fails. An existing file is never replaced."""
    names = wheel.archive.files
    roots = {name.partition("/")[0] for name in names} - {"."}
    for root in sorted(roots):
        destination = folder / root
        if destination.exists() or destination.is_symlink():
            raise WheelcheckError(printable(f"will not unpack {wheel.filename}: {destination} exists"))
    try:
        _refuse_if_any([name for name in names if is_device(folder / name)])
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            unpacked = _extract(wheel, Path(scratch))
            _make_accessible(unpacked)
            _refuse_if_any(not_kept(unpacked, names))
            move_all(unpacked, folder)
    except OSError as error:
        raise WheelcheckError(printable(f"cannot unpack {wheel.filename} into {folder}: {error}")) from None


def _refuse_if_any(names: list[str]) -> None:
    if names:
        raise OSError(f"this file system would merge, rename or lose {listing(names)}")


def _extract(wheel: WheelFile, scratch: Path) -> Path:
    """Run `wheel unpack` in the scratch folder, and return the folder that it makes there."""
    command = [sys.executable, "-m", "wheel", "unpack", "--dest", ".", str(wheel.path)]
    process = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace", check=False)
    if process.returncode:
        errors = process.stderr.strip() or f"`wheel unpack` ended with status {process.returncode}"
        raise OSError(errors.splitlines()[-1])
    (unpacked,) = scratch.iterdir()
    return unpacked


def _make_accessible(folder: Path) -> None:
    """Let the owner read and write everything. `wheel unpack` applies the archive's modes, even a mode of 0."""
    for path in folder.iterdir():
        path.chmod(path.stat().st_mode | (0o700 if path.is_dir() else 0o600))
        if path.is_dir():
            _make_accessible(path)
