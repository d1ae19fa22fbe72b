"""Making a clean copy of a project to build in.

The copy has the files that a build in the project's own folder would see, except for those that earlier builds and
other tools have left there.
"""

from __future__ import annotations

import os
import posixpath
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..._disk import file_hash
from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.layout import parents
from ..cache import key_of
from ..forms import glob_files
from .build_references import BuildReferences
from .files import Checkout, follow_links, prefix_of, source_paths, walk
from .git import Repository
from .ignored import IgnoredFiles

__tracebackhide__ = hide_expected


class Tree:
    """The files to copy for a build. In a monorepo, that is the whole repository. Paths are relative to `top`.

    `left_out` lists the ignored paths that are too large or unreadable, relative to the project.
    """

    def __init__(self, checkout: Checkout, include: Iterable[str]) -> None:
        folder, repository = checkout.folder, checkout.repository
        self.top = repository.top if repository else folder
        self.prefix = checkout.prefix
        self._repositories: list[Repository] = []
        if repository:
            names = set(source_paths(repository, "", untracked=True, seen=self._repositories))
        else:
            names = set(walk(folder))
        project_files = {name.removeprefix(self.prefix) for name in names if name.startswith(self.prefix)}
        self._references = BuildReferences(folder, project_files)
        included: set[str] = set()
        for pattern in include:
            included.update(self.prefix + name for name in _included(folder, pattern))
        ignored = IgnoredFiles(self.top, self.prefix)
        if repository:
            ignored.gather(names, included, self._references)
        self.left_out = ignored.left_out
        names = {*names, *included, *ignored.names}
        # Links are found before files, so that no file is listed below a link that is copied as a link.
        self._links: dict[str, str] = {}
        for name in sorted(names):
            target = self._target_of_copied_link(name)
            if target is not None and not self._is_below_a_link(name):
                self._links[name] = target
        self._files = self._files_of(names)

    @property
    def in_git(self) -> bool:
        return bool(self._repositories)

    def fingerprint(self) -> str:
        """Return a hash that differs once a file that would be copied, or the state of git, has changed."""
        files = []
        for name in sorted(self._files):
            with suppress(FileNotFoundError):  # An editor or another test has removed its temporary file.
                files.append((name, _mode(self.top / name), file_hash(self.top / name)))
        states = [repository.state() for repository in self._repositories]
        return key_of(self.top, self.prefix, files, self._links, self.left_out, states)

    def copy_to(self, top: Path) -> None:
        """Copy the files and links into the folder `top`, with a replica of each git repository."""
        folders = {self.prefix}
        for name in (*self._files, *self._links):
            folders.add(name.rpartition("/")[0])
        # Each submodule gets a folder, even an empty one, or git would report the submodule as deleted.
        for repository in self._repositories:
            folders.update(prefix_of(repository.top, self.top) + name for name in repository.submodules)
        for folder in folders:
            (top / folder).mkdir(parents=True, exist_ok=True)
        for name in self._files:
            with suppress(FileNotFoundError):
                _copy(self.top / name, top / name)
        for name, target in self._links.items():
            (top / name).symlink_to(target, target_is_directory=(self.top / name).is_dir())
        for repository in reversed(self._repositories):
            repository.replicate(top / repository.top.relative_to(self.top))

    def prepare_for_sdist(self, top: Path) -> None:
        """Make the last commit of the copy at `top` match the files on disk, if the backend needs that.

        meson-python makes its sdist from the last commit, so uncommitted changes would not be tested. Such a backend
        never ships an untracked file, so an untracked file is added to the commit only if the build may use it.
        """
        if not self._references.backend.packs_last_commit:
            return
        for repository in self._repositories:
            prefix = prefix_of(repository.top, self.top)
            copy = Repository(top / prefix)
            needed = []
            for name in copy.untracked(""):
                in_project = posixpath.relpath(f"/{prefix}{name}", f"/{self.prefix}")
                if not name.endswith("/") and self._references.may_use(in_project):
                    needed.append(name)
            copy.replace_committed_files(needed)

    def _files_of(self, names: Iterable[str]) -> set[str]:
        """Return the regular files to copy for these names. Links that are copied as links are not followed."""
        files: set[str] = set()
        for name in names:
            if name not in self._links and not self._is_below_a_link(name):
                files.update(follow_links(self.top, name))
        return files

    def _is_below_a_link(self, name: str) -> bool:
        """Return whether a parent of the path is copied as a link. Copying the path would write through that link."""
        return bool(self._links) and any(parent in self._links for parent in parents(name))

    def _target_of_copied_link(self, name: str) -> str | None:
        """Return the target of a link that can be copied as a link. A link that leaves the tree is followed instead."""
        path = self.top / name
        if not path.is_symlink():
            return None
        target = os.readlink(path)  # noqa: PTH115 - the text as it is
        relative_to_top = Path(os.path.normpath(Path(name).parent / target))
        leaves_the_tree = Path(target).is_absolute() or ".." in relative_to_top.parts
        return None if leaves_the_tree and path.exists() else target


def _copy(source: Path, copy: Path) -> None:
    shutil.copyfile(source, copy)
    copy.chmod(_mode(source))
    status = source.stat()
    # The copy keeps the original's times. Otherwise make could take a generated file for outdated, and regenerate it.
    os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def _mode(path: str | Path) -> int:
    """Return the mode for a file's copy. It is always writable, even if the checkout is read-only."""
    permissions = stat.S_IMODE(os.stat(path).st_mode) & 0o777  # noqa: PTH116
    return permissions | stat.S_IWUSR


def _included(folder: Path, pattern: str) -> list[str]:
    """Return the files that one pattern of the build setting `include` matches. A folder means all that is in it."""
    glob = f"{pattern.rstrip('/')}/**" if (folder / pattern).is_dir() else pattern
    names = glob_files(glob, folder)
    if not names:
        raise WheelcheckError(printable(f"the build setting include = {pattern!r} matches no file in {folder}"))
    paths = [Path(name) for name in names]
    return [path.as_posix() for path in paths if ".git" not in path.parts]
