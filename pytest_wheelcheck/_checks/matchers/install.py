"""assert_installs: installer can install the wheel. The installation is simulated, and writes nothing."""

from __future__ import annotations

import os
import posixpath
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from installer import install
from installer.destinations import WheelDestination
from installer.records import RecordEntry
from installer.scripts import Script
from installer.sources import WheelFile as InstallerSource
from installer.utils import Scheme

from ..._errors import hide_expected
from ..._wheel import tags
from ..._wheel.layout import parents
from ..._wheel.wheelfile import WheelFile
from ..rule import Problem

if TYPE_CHECKING:  # installer defines these only for type checkers.
    from installer.scripts import LauncherKind, ScriptSection

__tracebackhide__ = hide_expected

# installer hangs or crashes on some of the faults that these rules find, so they have to run first.
STRUCTURE_RULES = ("zip-*", "unsafe-path", "filename-invalid", "dist-info-invalid", "data-scheme-invalid", "record-*")
INSTALL_RULES = (
    *STRUCTURE_RULES,
    "metadata-invalid",
    "name-version-mismatch",
    "entry-point-invalid",
    "tag-uninstallable",
    "script-invalid",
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
    """A virtual environment on the target platform that exists only as a set of paths.

    Nothing is written, so the host file system's rules on names cannot change the result.
    """

    def __init__(self, wheel: WheelFile, launcher: LauncherKind) -> None:
        self._launcher = launcher
        self._windows = launcher != "posix"
        minors = [tag.interpreter[3:] for tag in wheel.tags]  # This is '12' for cp312, and '' for py3.
        minor = min(minors, default="") or "x"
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
        """Record that a file would be installed at this path of a scheme, and note a clash with an earlier file."""
        target = posixpath.normpath(posixpath.join(self._folders[scheme], path))
        key = target.lower() if self._windows else target
        is_taken = key in self._files or key in self._parents
        is_below_a_file = not self._files.isdisjoint(parents(key))
        if is_taken or is_below_a_file:
            self.clashes.append(f"two files, or a file and a folder, would be installed as {target}")
        self._files.add(key)
        self._parents.update(parents(key))
        return RecordEntry(path, None, size)


def installs(wheel: WheelFile) -> Iterator[Problem]:
    """Install the wheel for each of its platforms. Call this only if `INSTALL_RULES` found no error."""
    launchers = {_launcher_for(tag.platform) for tag in wheel.tags}
    for launcher in sorted(launchers):
        scheme = _ScratchScheme(wheel, launcher)
        try:
            with warnings.catch_warnings(), InstallerSource.open(wheel.path) as source:
                warnings.simplefilter("ignore")  # installer warns of __pycache__, which bytecode-file reports.
                scheme.clashes += _members_that_hang_installer(wheel, source.data_dir)
                if not scheme.clashes:
                    install(source, scheme, {})
        except Exception as error:  # installer does not wrap the errors of configparser, csv and zipfile.
            scheme.clashes.append(f"installer stopped with {type(error).__name__}: {error}")
        if scheme.clashes:
            yield Problem(f"does not install on {launcher}", details=tuple(scheme.clashes))
            return


def _launcher_for(platform_tag: str) -> LauncherKind:
    platform = tags.parse_platform(platform_tag)
    if platform.system != "win":
        return "posix"
    return _LAUNCHERS.get(platform.architecture, "win-amd64")


def _members_that_hang_installer(wheel: WheelFile, data_dir: str) -> list[str]:
    """Describe the members on which installer would loop forever.

    Their names start with the name of the .data folder but are not inside it, as in 'demo-1.0.database/x'.
    """
    faults = []
    for name in wheel.archive.files:
        if posixpath.normpath(name).startswith(data_dir) and not name.startswith(f"{data_dir}/"):
            faults.append(f"{name} is not inside a scheme folder")
    return faults
