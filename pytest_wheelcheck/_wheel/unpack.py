"""Unpacking a wheel whose paths and RECORD are known to be sound."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

from .._errors import WheelcheckError, hide_expected
from .._text import printable
from .wheelfile import WheelFile

__tracebackhide__ = hide_expected


def unpack(wheel: WheelFile, folder: Path) -> None:
    """Unpack whole or not at all, and replace nothing that is there."""
    roots = sorted({name.partition("/")[0] for name in wheel.archive.files} - {"."})
    if taken := [root for root in roots if (folder / root).exists() or (folder / root).is_symlink()]:
        raise WheelcheckError(printable(f"will not unpack {wheel.filename}: {folder / taken[0]} exists"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            command = [sys.executable, "-m", "wheel", "unpack", "--dest", ".", str(wheel.path)]
            done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace", check=False)
            if done.returncode:
                raise OSError((done.stderr.strip() or "`wheel unpack` failed").splitlines()[-1])
            (unpacked,) = Path(scratch).iterdir()
            _make_accessible(unpacked)
            for path in list(unpacked.iterdir()):
                path.rename(folder / path.name)
    except OSError as error:
        raise WheelcheckError(printable(f"cannot unpack {wheel.filename} into {folder}: {error}")) from None


def _make_accessible(folder: Path) -> None:
    """`wheel unpack` applies the archive's modes as they are, and some archivers store none."""
    for path in folder.iterdir():
        path.chmod(path.stat().st_mode | (0o700 if path.is_dir() else 0o600))
        if path.is_dir():
            _make_accessible(path)
