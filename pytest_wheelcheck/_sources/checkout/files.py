"""A project folder's source files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.layout import folders_above, parents
from .git import Repository
from .leftovers import is_leftover_file, is_leftover_folder

__tracebackhide__ = hide_expected


def list_files(folder: Path, *, untracked: bool) -> list[str]:
    """The source files on disk, as sorted POSIX paths relative to the folder. Links to folders are followed."""
    folder = folder.resolve()
    try:
        if repository := own_repository(folder):
            prefix = prefix_of(folder, repository.top)
            names = [name.removeprefix(prefix) for name in listed(repository, prefix, untracked, [])]
        else:
            names = list(walk(folder))
        files: set[str] = set()
        for name in names:
            files.update(followed(folder, name))
        # Names are decoded as UTF-8 whatever the locale, so that they equal the names in a wheel.
        return sorted(os.fsencode(file).decode("utf-8", "surrogateescape") for file in files)
    except OSError as error:
        raise WheelcheckError(printable(f"cannot read {error.filename or folder}: {error.strerror}")) from None


def own_repository(folder: Path) -> Repository | None:
    """Return the repository that tracks a project.

    A repository that only surrounds the folder does not count, because a build would take a wrong version from it.
    """
    if (folder / "PKG-INFO").exists() and not (folder / ".git").exists():
        return None  # an unpacked sdist
    repository = Repository.around(folder)
    if repository is None or repository.top == folder:
        return repository
    prefix = prefix_of(folder, repository.top)
    return repository if any(name.startswith(prefix) for name in repository.index) else None


def list_ignored(folder: Path, places: Iterable[str]) -> list[str]:
    """Return the files in the folders `places` that git ignores, tracked or not. Leftovers of tools are omitted."""
    folder = folder.resolve()
    repository = own_repository(folder)
    if repository is None:
        return []
    prefix = prefix_of(folder, repository.top)
    found: set[str] = set()
    for place in places:
        below = f"{prefix}{place}/"
        with suppress(OSError):  # A folder that cannot be read cannot be shipped either.
            on_disk = {below + name for name in walk(folder / place)}
            found |= on_disk - set(listed(repository, below, True, []))
            found |= on_disk.intersection(repository.tracked_but_ignored(below))
    return sorted(name.removeprefix(prefix) for name in found)


def ignored_among(folder: Path, paths: Iterable[str]) -> set[str]:
    """Return the paths that git would ignore. They are relative to the project's folder, and need not exist."""
    folder = folder.resolve()
    repository = own_repository(folder)
    if repository is None:
        return set()
    prefix = prefix_of(folder, repository.top)
    ignored = repository.ignored_among(prefix + path for path in paths)
    return {path.removeprefix(prefix) for path in ignored}


def prefix_of(folder: Path, top: Path) -> str:
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)


def listed(repository: Repository, prefix: str, untracked: bool, seen: list[Repository]) -> Iterator[str]:
    """Yield the source paths below a prefix, also in nested repositories. Each repository is appended to `seen`."""
    seen.append(repository)
    top = repository.top
    inner = [name for name in repository.submodules if name.startswith(prefix)]
    yield from (name for name in repository.index.keys() - inner if name.startswith(prefix))
    if untracked and (others := repository.untracked(prefix)):
        tracked_folders = folders_above(repository.index)

        @cache
        def is_leftover(folder: str) -> bool:
            return folder not in tracked_folders and is_leftover_folder(top / folder)

        for name in others:
            folder, _, base = name.rpartition("/")
            if any(map(is_leftover, reversed(list(parents(name))))):
                continue
            if not base:  # git lists a nested repository as its folder, with a slash.
                inner.append(folder)
            elif not is_leftover_file(top / folder, base):
                yield name
    for name in inner:
        nested = Repository.around(top / name) if (top / name).is_dir() else None
        if nested and nested.top == top / name:
            yield from (f"{name}/{path}" for path in listed(nested, "", untracked, seen))
        elif (top / name).is_dir():  # a submodule's files, without its repository
            yield from (f"{name}/{path}" for path in walk(top / name))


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


def followed(top: Path, name: str, above: tuple[Path, ...] = ()) -> Iterator[str]:
    """Yield a regular file itself, or the files of a linked folder. `above` guards against loops of links."""
    path = top / name
    if path.is_file():
        yield name
    elif path.is_symlink() and path.is_dir():
        target, here = path.resolve(), path.parent.resolve()
        if not any(folder.is_relative_to(target) for folder in (*above, here)) and not is_leftover_folder(target):
            for inner in walk(target):
                yield from followed(top, f"{name}/{inner}", (*above, here))
