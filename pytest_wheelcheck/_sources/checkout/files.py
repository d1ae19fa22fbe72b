"""A project folder's source files."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from ..._disk import file_hash
from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.layout import folders_above, parents
from .git import Repository
from .leftovers import is_leftover_file, is_leftover_folder

__tracebackhide__ = hide_expected


class Checkout:
    """A project's folder, with the git repository that tracks it, if there is one.

    Git's index is read once, so make a new `Checkout` after files have been added to git or removed from it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    @cached_property
    def repository(self) -> Repository | None:
        """The git repository that tracks the project, or None.

        A repository in a parent folder does not count if it tracks no file of the project. A tool such as
        setuptools-scm would take a wrong version from that unrelated repository.
        """
        if (self.folder / "PKG-INFO").exists() and not (self.folder / ".git").exists():
            return None  # The folder is an unpacked sdist.
        repository = Repository.around(self.folder)
        if repository is None or repository.top == self.folder:
            return repository
        prefix = prefix_of(self.folder, repository.top)
        tracks_the_folder = any(name.startswith(prefix) for name in repository.index)
        return repository if tracks_the_folder else None

    @cached_property
    def prefix(self) -> str:
        """The project's path in its repository, such as "packages/demo/". It is empty at the top, and without git."""
        return prefix_of(self.folder, self.repository.top) if self.repository else ""

    def files(self, *, untracked: bool) -> list[str]:
        """Return the source files on disk, as sorted POSIX paths relative to the folder. Linked folders are entered."""
        try:
            if self.repository:
                paths = source_paths(self.repository, self.prefix, untracked=untracked, seen=[])
                names = [path.removeprefix(self.prefix) for path in paths]
            else:
                names = list(walk(self.folder))
            files: set[str] = set()
            for name in names:
                files.update(follow_links(self.folder, name))
            # Names are decoded as UTF-8 whatever the locale, so that they equal the names in a wheel.
            return sorted(os.fsencode(file).decode("utf-8", "surrogateescape") for file in files)
        except OSError as error:
            message = f"cannot read {error.filename or self.folder}: {error.strerror}"
            raise WheelcheckError(printable(message)) from None

    def ignored_in(self, places: Iterable[str]) -> list[str]:
        """Return the files in the folders `places` that git ignores, tracked or not. Leftovers of tools are omitted."""
        if self.repository is None:
            return []
        ignored: set[str] = set()
        for place in places:
            below = f"{self.prefix}{place}/"
            with suppress(OSError):  # A folder that cannot be read cannot be shipped either.
                on_disk = {below + name for name in walk(self.folder / place)}
                ignored |= on_disk.difference(source_paths(self.repository, below, untracked=True, seen=[]))
                ignored |= on_disk.intersection(self.repository.tracked_but_ignored(below))
        return sorted(name.removeprefix(self.prefix) for name in ignored)

    def ignored_among(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that git would ignore. They are relative to the project's folder, and need not exist."""
        in_repository = [self.prefix + path for path in paths]
        if not in_repository or self.repository is None:
            return set()
        return {path.removeprefix(self.prefix) for path in self.repository.ignored_among(in_repository)}

    def tracked_digests(self, sizes: Collection[int]) -> set[bytes]:
        """Return the sha256 of each tracked file that has one of these sizes, also outside the project's folder."""
        if not sizes or self.repository is None:
            return set()
        digests = set()
        for name in source_paths(self.repository, "", untracked=False, seen=[]):
            path = self.repository.top / name
            # An unreadable file is skipped, since the build cannot have copied it into the wheel.
            with suppress(OSError):
                if path.is_file() and path.stat().st_size in sizes:
                    digests.add(bytes.fromhex(file_hash(path)))
        return digests


def prefix_of(folder: Path, top: Path) -> str:
    """Return a folder's path below `top` with a trailing slash, such as "packages/demo/". For `top` it is empty."""
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)


def source_paths(repository: Repository, prefix: str, *, untracked: bool, seen: list[Repository]) -> Iterator[str]:
    """Yield the source paths below a prefix, also in nested repositories. Each repository is appended to `seen`."""
    seen.append(repository)
    nested_folders = [name for name in repository.submodules if name.startswith(prefix)]
    for name in repository.index.keys() - nested_folders:
        if name.startswith(prefix):
            yield name
    if untracked:
        for name in _untracked_source(repository, prefix):
            if name.endswith("/"):
                nested_folders.append(name.removesuffix("/"))
            else:
                yield name
    for name in nested_folders:
        folder = repository.top / name
        if not folder.is_dir():
            continue
        nested = Repository.around(folder)
        if nested and nested.top == folder:
            paths = source_paths(nested, "", untracked=untracked, seen=seen)
        else:  # The folder has a submodule's files, without its repository.
            paths = walk(folder)
        for path in paths:
            yield f"{name}/{path}"


def _untracked_source(repository: Repository, prefix: str) -> Iterator[str]:
    """Yield the untracked paths that are neither ignored nor leftovers. A nested repository is given as "folder/"."""
    names = repository.untracked(prefix)
    if not names:
        return
    top = repository.top
    tracked_folders = folders_above(repository.index)

    @cache
    def is_leftover(folder: str) -> bool:
        return folder not in tracked_folders and is_leftover_folder(top / folder)

    for name in names:
        outermost_first = reversed(list(parents(name)))
        if any(is_leftover(parent) for parent in outermost_first):
            continue
        folder, _, filename = name.rpartition("/")
        if not filename or not is_leftover_file(top / folder, filename):
            yield name


def walk(folder: Path, prefix: str = "") -> Iterator[str]:
    """Yield the files and links below a folder, apart from the leftovers of tools."""
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    for entry in entries:
        if entry.is_dir() and is_leftover_folder(folder / entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from walk(folder / entry.name, f"{prefix}{entry.name}/")
        elif not is_leftover_file(folder, entry.name):
            yield prefix + entry.name


def follow_links(top: Path, name: str, above: tuple[Path, ...] = ()) -> Iterator[str]:
    """Yield a regular file itself, or the files of a linked folder.

    `above` has the folders of the links that were followed to get here, so that a loop of links ends.
    """
    path = top / name
    if path.is_file():
        yield name
    elif path.is_symlink() and path.is_dir():
        target = path.resolve()
        visited = (*above, path.parent.resolve())
        is_loop = any(folder.is_relative_to(target) for folder in visited)
        if is_loop or is_leftover_folder(target):
            return
        for inner in walk(target):
            yield from follow_links(top, f"{name}/{inner}", visited)
