"""Choosing which git-ignored files to copy for a build.

A backend may be configured to ship ignored files, such as compiled translations or bundled JavaScript.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..._backends import OUTPUT_PREFIXES
from ..._errors import WheelcheckError, hide_expected
from ..._text import human_size, printable
from ..._wheel.layout import folders_above
from ..._wheel.sdistname import SDIST_SUFFIXES
from ..forms import glob_files
from .build_references import BuildReferences
from .files import follow_links, walk
from .leftovers import is_leftover_file, is_leftover_folder

__tracebackhide__ = hide_expected


class FolderSize(NamedTuple):
    """A number of files, and their total size in bytes."""

    files: int
    size: int

    def minus(self, other: FolderSize) -> FolderSize:
        return FolderSize(self.files - other.files, self.size - other.size)

    def has_room_for(self, other: FolderSize) -> bool:
        return other.files <= self.files and other.size <= self.size


# The first limit applies separately to each ignored file or folder that the build may use. The second applies to the
# total of all the other ignored files.
REFERENCED_LIMIT = FolderSize(100_000, 2 * 2**30)
UNREFERENCED_LIMIT = FolderSize(5_000, 200 * 2**20)

_BUILT_SUFFIXES = (".whl", ".whl.log", *SDIST_SUFFIXES)


class _IgnoredPath(NamedTuple):
    """An ignored file, or a folder that holds only ignored files."""

    path: str
    names: list[str]
    total: FolderSize


class IgnoredFiles:
    """The ignored files of a repository, apart from the leftovers of tools.

    `names` are the files to copy, relative to `top`. `left_out` are the paths that are too large or cannot be read,
    relative to the project.
    """

    def __init__(self, top: Path, prefix: str) -> None:
        self._top = top
        self._prefix = prefix
        self.names: list[str] = []
        self.left_out: list[str] = []

    def gather(self, source: Collection[str], included: Collection[str], references: BuildReferences) -> None:
        """Decide which ignored files to copy, and fill `names` and `left_out`.

        `source` are the files that git does not ignore, and `included` are those that the build setting `include`
        matches. A folder that is too large to copy is skipped silently if `include` names files in it, because the user
        has then said which of its files are needed.
        """
        self.names += self._shipped_from_build_folders(references)
        included_paths = {*included, *folders_above(included)}
        unreferenced = []
        for path in _ignored_paths(self._top, source):
            relative = self._relative(path)
            is_referenced = references.may_use(relative) and not references.is_excluded(relative)
            part = self._measure(path, REFERENCED_LIMIT if is_referenced else UNREFERENCED_LIMIT)
            if part is None:
                if path not in included_paths:
                    self._leave_out(path, is_needed=is_referenced and references.is_in_a_package(relative))
            elif is_referenced:
                self.names += part.names
            else:
                unreferenced.append(part)
        self._add_unreferenced(unreferenced)

    def _add_unreferenced(self, parts: list[_IgnoredPath]) -> None:
        """Add ignored paths that the build does not refer to, as long as their total is within UNREFERENCED_LIMIT.

        Paths inside the project's folder are taken before the rest of the repository, and smaller before larger.
        """

        def priority(part: _IgnoredPath) -> tuple[bool, FolderSize]:
            is_outside_the_project = not part.path.startswith(self._prefix)
            return is_outside_the_project, part.total

        room = UNREFERENCED_LIMIT
        for part in sorted(parts, key=priority):
            if not room.has_room_for(part.total):
                self._leave_out(part.path, is_needed=False)
                continue
            room = room.minus(part.total)
            self.names += part.names

    def _leave_out(self, path: str, *, is_needed: bool) -> None:
        """Record that a path is not copied, or raise if the wheel needs the path."""
        if is_needed:
            raise WheelcheckError(
                printable(
                    f"cannot copy {self._top / path}, which git ignores and the backend may ship: it cannot be read, "
                    f"or is past {REFERENCED_LIMIT.files:,} files or {human_size(REFERENCED_LIMIT.size)}. "
                    "Exclude it in the backend's configuration, or name what the wheel needs of it in the build "
                    "setting `include`"
                )
            )
        self.left_out.append(self._relative(path))

    def _measure(self, path: str, limit: FolderSize) -> _IgnoredPath | None:
        """List and measure a path. Return None if it is unreadable, or as soon as it proves larger than the limit."""
        full_path = self._top / path
        names = []
        files = size = 0
        try:
            is_real_folder = full_path.is_dir() and not full_path.is_symlink()
            contents = walk(full_path, f"{path}/") if is_real_folder else [path]
            for name in contents:
                names.append(name)
                for file in follow_links(self._top, name):
                    files += 1
                    with suppress(FileNotFoundError), (self._top / file).open("rb") as stream:
                        size += os.fstat(stream.fileno()).st_size
                    if not limit.has_room_for(FolderSize(files, size)):
                        return None
        except OSError:
            return None
        return _IgnoredPath(path, names, FolderSize(files, size))

    def _shipped_from_build_folders(self, references: BuildReferences) -> Iterator[str]:
        """Yield the files in build/ and dist/ that the backend is told to include, such as a JavaScript bundle."""
        project = self._top / self._prefix
        for included_path in references.backend.included_paths():
            pattern = posixpath.normpath(included_path)
            if pattern.partition("/")[0] not in ("build", "dist"):
                continue
            for name in glob_files(pattern, project) + glob_files(f"{pattern}/**", project):
                name = Path(name).as_posix()
                is_build_output = name.startswith(OUTPUT_PREFIXES) or name.endswith(_BUILT_SUFFIXES)
                if not is_build_output:
                    yield self._prefix + name

    def _relative(self, path: str) -> str:
        """Turn a path that is relative to the repository into one that is relative to the project."""
        return posixpath.relpath(f"/{path}", f"/{self._prefix}")


def _ignored_paths(top: Path, source: Collection[str]) -> Iterator[str]:
    """Yield the files and whole folders that are neither source nor leftovers of tools."""
    folders = {"", *folders_above(source)}
    for folder in sorted(folders):
        if not (top / folder).is_dir():
            continue
        for entry in sorted((top / folder).iterdir()):
            path = posixpath.join(folder, entry.name)
            if path not in source and path not in folders and not _is_leftover(entry):
                yield path


def _is_leftover(path: Path) -> bool:
    with suppress(OSError):  # A path that cannot be read is reported later, among those that are left out.
        return is_leftover_folder(path) if path.is_dir() else is_leftover_file(path.parent, path.name)
    return False
