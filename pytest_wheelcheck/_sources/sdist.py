"""Unpacking an sdist, with nothing written outside the given folder."""

from __future__ import annotations

import lzma
import os
import posixpath
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import IO

from .. import _limits
from .._disk import is_device, move_all, not_kept
from .._errors import WheelcheckError, hide_expected
from .._text import human_size, listing, printable
from .forms import PROJECT_FILES

__tracebackhide__ = hide_expected

_ARCHIVE_ERRORS = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def unpack(sdist: Path, folder: Path) -> Path:
    """Unpack an sdist into a new folder, and return the project's folder in it.

    Links become copies, so that no later member can be written through a link.
    """
    folder.mkdir()
    writer = _Writer(folder)
    try:
        if sdist.suffix == ".zip":
            _unzip(sdist, writer)
        else:
            _untar(sdist, writer)
    except (*_ARCHIVE_ERRORS, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # This is an error of the disk. The OSErrors that gzip and bz2 raise for bad data have no errno.
        reason = "it is not a tar archive, or is cut short" if isinstance(error, tarfile.ReadError) else error
        raise WheelcheckError(printable(f"{sdist.name} is not a readable sdist: {reason}")) from None
    if lost := not_kept(folder, writer.names):
        raise WheelcheckError(
            printable(f"cannot unpack {sdist.name}: this file system would merge, rename or lose {listing(lost)}")
        )
    return _project_folder(sdist, folder)


def _project_folder(sdist: Path, unpacked: Path) -> Path:
    """Return the folder of an unpacked sdist that holds the project: the top folder, or exactly one subfolder."""
    if _has_project_file(unpacked):
        return unpacked
    projects = [folder for folder in unpacked.iterdir() if _has_project_file(folder)]
    if len(projects) == 1:
        return projects[0]
    hint = ""
    if any(unpacked.rglob("*.whl")):
        hint = "; unpack it to check the wheels in it"
    elif any(unpacked.glob("*.dist-info")):
        hint = "; it looks like a renamed wheel"
    raise WheelcheckError(
        printable(f"{sdist.name} is not an sdist: it needs exactly one folder with a pyproject.toml or setup.py{hint}")
    )


def _has_project_file(folder: Path) -> bool:
    return any((folder / name).is_file() for name in PROJECT_FILES)


def unpack_beside_others(sdist: Path, folder: Path) -> Path:
    """Unpack an sdist into a folder that may already hold files, and return the project's folder.

    No existing file is overwritten. If the sdist cannot be unpacked completely, none of its files is left there.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            unpacked = Path(scratch, "sdist")
            project = unpack(sdist, unpacked)
            for entry in unpacked.iterdir():
                if os.path.lexists(folder / entry.name):
                    raise WheelcheckError(printable(f"will not unpack {sdist.name}: {folder / entry.name} exists"))
            move_all(unpacked, folder)
    except OSError as error:
        raise WheelcheckError(printable(f"cannot unpack {sdist.name} into {folder}: {error}")) from None
    return folder / project.relative_to(unpacked)


class _Writer:
    """Writes an archive's members below one folder, within the limits on size and count. `names` lists the files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._size = self._members = 0
        self.names: list[str] = []

    def path(self, name: str) -> Path:
        """Return where a member is to be written. Raise ValueError if that is outside the folder."""
        # A name is judged as Windows would read it, which is stricter: it has drives, and both kinds of slash.
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            raise ValueError(f"its member {name!r} lies outside its folder")
        # The name is written in UTF-8 whatever the locale, because the build runs in UTF-8 mode.
        return self._folder / os.fsdecode(name.encode("utf-8", "surrogateescape"))

    def write(self, name: str, stream: IO[bytes], size: int, mode: int, mtime: float | None = None) -> None:
        """Write one member from `stream`. Raise ValueError if it would exceed the limit on total size or on count."""
        self._size += size
        self._members += 1
        if self._size > _limits.UNPACKED_SIZE or self._members > _limits.MEMBERS:
            raise ValueError(
                f"it is past the limit of {human_size(_limits.UNPACKED_SIZE)} or {_limits.MEMBERS:,} files"
            )
        path = self.path(name)
        self.names.append(path.relative_to(self._folder).as_posix())
        if is_device(path):
            return  # Windows would write to a device. `unpack` then reports the file as lost.
        path.parent.mkdir(parents=True, exist_ok=True)
        with stream, path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        path.chmod(0o755 if mode & 0o100 else 0o644)
        if mtime is not None:
            os.utime(path, (mtime, mtime))


def _unzip(sdist: Path, writer: _Writer) -> None:
    with zipfile.ZipFile(sdist) as archive:
        for info in archive.infolist():
            if not info.is_dir():
                writer.write(info.filename, archive.open(info), info.file_size, info.external_attr >> 16)


def _untar(sdist: Path, writer: _Writer) -> None:
    """Write the files of a tar archive. Each link is written last, as a copy of the file or folder it points to."""
    with tarfile.open(sdist, encoding="utf-8") as archive:
        files: dict[str, tarfile.TarInfo] = {}
        links = {}

        def write(name: str, member: tarfile.TarInfo) -> None:
            if stream := archive.extractfile(member):
                writer.write(name, stream, member.size, member.mode, member.mtime)
                files[name] = member

        for member in archive:
            name = posixpath.normpath(member.name)
            if member.isfile():
                write(name, member)
            elif member.isdir():
                writer.path(name).mkdir(parents=True, exist_ok=True)
            elif member.issym() or member.islnk():
                # A symbolic link's target is relative to its folder, and a hard link's to the top of the archive.
                start = posixpath.dirname(name) if member.issym() else ""
                links[name] = posixpath.normpath(posixpath.join(start, member.linkname))
        for name, target in links.items():
            for _ in range(8):  # A link may lead to another link. The limit ends a loop of links.
                target = links.get(target, target)
            if target in files:
                write(name, files[target])
                continue
            files_in_target = [path for path in files if path.startswith(f"{target}/")]
            for path in files_in_target:
                write(name + path.removeprefix(target), files[path])
