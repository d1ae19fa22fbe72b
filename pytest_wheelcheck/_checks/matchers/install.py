"""Installing a wheel into a scratch scheme, and unpacking it."""

from __future__ import annotations

import posixpath
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from installer import install
from installer.destinations import WheelDestination
from installer.records import RecordEntry
from installer.scripts import Script
from installer.sources import WheelFile as InstallerSource

from ..._api.wheel import Wheel
from ..._engine import rules
from ..._errors import WheelcheckError, hide_expected
from ..._text import failure, printable
from ..._wheel import tags
from ..._wheel.layout import parents

if TYPE_CHECKING:
    import os

    from installer.scripts import LauncherKind, ScriptSection
    from installer.utils import Scheme

__tracebackhide__ = hide_expected

# installer hangs or crashes on some of what these find, so they run first.
_STRUCTURE = ("zip-*", "unsafe-path", "filename-invalid", "dist-info-invalid", "data-scheme-invalid", "record-*")
_REFUSED = (
    "metadata-invalid",
    "name-version-mismatch",
    "entry-point-invalid",
    "case-collision",
    "windows-invalid-path",
)
_LAUNCHERS: dict[str, LauncherKind] = {
    "x86": "win-ia32",
    "amd64": "win-amd64",
    "arm64": "win-arm64",
    "arm32": "win-arm",
}


class _ScratchScheme(WheelDestination):
    """A virtual environment of the target that exists only as a list of paths.

    The host's file system never sees them, so its own rules on names cannot sway the verdict.
    """

    def __init__(self, wheel: Wheel, launcher: LauncherKind) -> None:
        self._launcher = launcher
        self._windows = launcher != "posix"
        minor = min((tag.interpreter[3:] for tag in wheel.tags), default="") or "x"
        site = "Lib/site-packages" if self._windows else f"lib/python3.{minor}/site-packages"
        self._folders = {
            "purelib": site,
            "platlib": site,
            "scripts": "Scripts" if self._windows else "bin",
            "headers": f"include/site/python3.{minor}/{wheel.name}",
            "data": "",
        }
        self._files: set[str] = set()
        self._parents: set[str] = set()
        self.clashes: list[str] = []

    def write_script(self, name: str, module: str, attr: str, section: ScriptSection) -> RecordEntry:
        interpreter = r"C:\venv\Scripts\python.exe" if self._windows else "/venv/bin/python"
        filename, launcher = Script(name, module, attr, section).generate(interpreter, self._launcher)
        return self._place("scripts", filename, len(launcher))

    def write_file(
        self, scheme: Scheme, path: str | os.PathLike[str], stream: BinaryIO, is_executable: bool
    ) -> RecordEntry:
        return self._place(scheme, str(path), None)

    def finalize_installation(
        self, scheme: Scheme, record_file_path: str, records: Iterable[tuple[Scheme, RecordEntry]]
    ) -> None:
        self._place(scheme, record_file_path, None)

    def _place(self, scheme: str, path: str, size: int | None) -> RecordEntry:
        target = posixpath.normpath(posixpath.join(self._folders[scheme], path))
        key = target.lower() if self._windows else target
        if key in self._files or key in self._parents or not self._files.isdisjoint(parents(key)):
            self.clashes.append(f"two files, or a file and a folder, would be installed as {target}")
        self._files.add(key)
        self._parents.update(parents(key))
        return RecordEntry(path, None, size)


def assert_installs(wheel: Wheel) -> None:
    rules.assert_rules(wheel, *_STRUCTURE, *_REFUSED)
    platforms = (tags.parse_platform(tag.platform) for tag in wheel.tags)
    launchers = {_LAUNCHERS.get(p.architecture, "win-amd64") if p.system == "win" else "posix" for p in platforms}
    for launcher in sorted(launchers):
        scheme = _ScratchScheme(wheel, launcher)
        try:
            with warnings.catch_warnings(), InstallerSource.open(wheel.path) as source:
                warnings.simplefilter("ignore")  # on __pycache__, which bytecode-file reports
                scheme.clashes += _endless(wheel, source.data_dir)
                if not scheme.clashes:
                    install(source, scheme, {})
        except Exception as error:  # installer lets errors of configparser, csv and zipfile through
            scheme.clashes.append(f"installer stopped with {type(error).__name__}: {error}")
        if scheme.clashes:
            raise failure(f"{wheel.filename}: does not install on {launcher}", scheme.clashes)


def _endless(wheel: Wheel, data: str) -> list[str]:
    """installer never returns from a name that starts as the .data folder's does, without lying below that folder."""
    inside = (name for name in wheel.files if posixpath.normpath(name).startswith(data))
    return [f"{name} has no place in a scheme" for name in inside if not name.startswith(f"{data}/")]


def unpack(wheel: Wheel, folder: Path) -> Path:
    """Unpack whole or not at all, and replace nothing that is there."""
    try:
        rules.assert_rules(wheel, *_STRUCTURE)
    except AssertionError as error:
        raise WheelcheckError(f"will not unpack {error}") from None
    roots = sorted({name.partition("/")[0] for name in wheel.files} - {"."})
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
    return folder


def _make_accessible(folder: Path) -> None:
    """`wheel unpack` applies the archive's modes as they are, and some archivers store none."""
    for path in folder.iterdir():
        path.chmod(path.stat().st_mode | (0o700 if path.is_dir() else 0o600))
        if path.is_dir():
            _make_accessible(path)
