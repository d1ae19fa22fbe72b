"""A project folder's source files, and a clean copy of them."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .._errors import WheelcheckError, hide_expected
from .._text import printable
from .._wheel.layout import parents
from .cache import file_hash, key_of
from .forms import glob_files
from .git import Repository
from .leftovers import is_leftover_file, is_leftover_folder

__tracebackhide__ = hide_expected


def list_files(folder: Path, *, untracked: bool) -> list[str]:
    """The source files on disk, as sorted POSIX paths relative to the folder. Links to folders are followed."""
    folder = folder.resolve()
    try:
        if repository := own_repository(folder):
            prefix = _prefix(folder, repository.top)
            names = [name.removeprefix(prefix) for name in _listed(repository, prefix, untracked, [])]
        else:
            names = list(_walk(folder))
        files = {file for name in names for file in _followed(folder, name)}
        # Spelt as a wheel would have them, whatever the locale.
        return sorted(os.fsencode(file).decode("utf-8", "surrogateescape") for file in files)
    except OSError as error:
        raise WheelcheckError(printable(f"cannot read {error.filename or folder}: {error.strerror}")) from None


def own_repository(folder: Path) -> Repository | None:
    """The repository that a project is part of. One that merely lies around it would lend it a wrong version."""
    if (folder / "PKG-INFO").exists() and not (folder / ".git").exists():
        return None  # an unpacked sdist
    repository = Repository.around(folder)
    if repository is None or repository.top == folder:
        return repository
    prefix = _prefix(folder, repository.top)
    return repository if any(name.startswith(prefix) for name in repository.index) else None


class Tree:
    """All that a build of the project can reach: in a monorepo, the whole repository."""

    def __init__(self, folder: Path, include: Iterable[str]) -> None:
        folder = folder.resolve()
        repository = own_repository(folder)
        self.top = repository.top if repository else folder
        self.prefix = _prefix(folder, self.top)
        self._repositories: list[Repository] = []
        names = set(_listed(repository, "", True, self._repositories) if repository else _walk(folder))
        for pattern in include:
            names.update(self.prefix + name for name in _included(folder, pattern))
        self._files: set[str] = set()
        self._links: dict[str, str] = {}
        for name in sorted(names):
            if self._links and any(parent in self._links for parent in parents(name)):
                continue  # it would be written through the link
            if (target := self._inner_link(name)) is not None:
                self._links[name] = target
            else:
                self._files.update(_followed(self.top, name))

    @property
    def in_git(self) -> bool:
        return bool(self._repositories)

    def fingerprint(self, top: Path | None = None) -> str:
        """A hash of the files here or in a copy, and of the state of git."""
        root = os.fspath(top or self.top)
        paths = ((name, f"{root}/{name}") for name in sorted(self._files))
        files = []
        for name, path in paths:
            with suppress(FileNotFoundError):  # a passing file of an editor's, or of another test's
                files.append((name, _mode(path), file_hash(path)))
        return key_of(self.top, self.prefix, files, self._links, [each.state() for each in self._repositories])

    def copy_to(self, top: Path) -> None:
        folders = {self.prefix, *(name.rpartition("/")[0] for name in (*self._files, *self._links))}
        for repository in self._repositories:  # git takes a submodule without a folder as deleted
            folders.update(_prefix(repository.top, self.top) + name for name in repository.submodules)
        for folder in folders:
            (top / folder).mkdir(parents=True, exist_ok=True)
        for name in self._files:
            with suppress(FileNotFoundError):
                _copy(self.top / name, top / name)
        for name, target in self._links.items():
            (top / name).symlink_to(target, target_is_directory=(self.top / name).is_dir())
        for repository in reversed(self._repositories):
            repository.replicate(top / repository.top.relative_to(self.top))

    def _inner_link(self, name: str) -> str | None:
        """The target of a link that works in a copy as it does here. Any other is copied as what it points to."""
        path = self.top / name
        if not path.is_symlink():
            return None
        target = os.readlink(path)  # noqa: PTH115 - the text as it is
        leaves = Path(target).is_absolute() or ".." in Path(os.path.normpath(Path(name).parent / target)).parts
        return None if leaves and path.exists() else target


def _copy(source: Path, copy: Path) -> None:
    shutil.copyfile(source, copy)
    copy.chmod(_mode(source))
    status = source.stat()
    os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))  # or make would regenerate shipped files


def _mode(path: str | Path) -> int:
    """Always writable, since a build may write to its copy of a read-only checkout."""
    return stat.S_IMODE(os.stat(path).st_mode) & 0o777 | stat.S_IWUSR  # noqa: PTH116


def _prefix(folder: Path, top: Path) -> str:
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)


def _listed(repository: Repository, prefix: str, untracked: bool, seen: list[Repository]) -> Iterator[str]:
    """The paths below a prefix, with those of inner repositories. Each repository is added to `seen`."""
    seen.append(repository)
    top = repository.top
    inner = [name for name in repository.submodules if name.startswith(prefix)]
    yield from (name for name in repository.index.keys() - inner if name.startswith(prefix))
    if untracked and (others := repository.untracked(prefix)):
        tracked_folders = {parent for name in repository.index for parent in parents(name)}
        leftover = cache(lambda folder: folder not in tracked_folders and is_leftover_folder(top / folder))
        for name in others:
            folder, _, base = name.rpartition("/")
            if any(map(leftover, reversed(list(parents(name))))):
                continue
            if not base:
                inner.append(folder)
            elif not is_leftover_file(top / folder, base):
                yield name
    for name in inner:
        nested = Repository.around(top / name) if (top / name).is_dir() else None
        if nested and nested.top == top / name:
            yield from (f"{name}/{path}" for path in _listed(nested, "", untracked, seen))
        elif (top / name).is_dir():  # a submodule's files, without its repository
            yield from (f"{name}/{path}" for path in _walk(top / name))


def _walk(folder: Path, prefix: str = "") -> Iterator[str]:
    """The files and links below a folder, less leftovers."""
    with os.scandir(folder) as scan:
        entries = list(scan)
    for entry in entries:
        if entry.is_dir() and is_leftover_folder(folder / entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(folder / entry.name, f"{prefix}{entry.name}/")
        elif not is_leftover_file(folder, entry.name):
            yield prefix + entry.name


def _followed(top: Path, name: str, above: tuple[Path, ...] = ()) -> Iterator[str]:
    """The regular files that a path stands for: itself, none, or those of the folder that it links to."""
    path = top / name
    if path.is_file():
        yield name
    elif path.is_symlink() and path.is_dir():
        target, here = path.resolve(), path.parent.resolve()
        if not any(folder.is_relative_to(target) for folder in (*above, here)) and not is_leftover_folder(target):
            for inner in _walk(target):
                yield from _followed(top, f"{name}/{inner}", (*above, here))


def _included(folder: Path, pattern: str) -> list[str]:
    names = glob_files(f"{pattern.rstrip('/')}/**" if (folder / pattern).is_dir() else pattern, folder)
    if not names:
        raise WheelcheckError(printable(f"the build setting include = {pattern!r} matches no file in {folder}"))
    return [Path(name).as_posix() for name in names if ".git" not in Path(name).parts]
