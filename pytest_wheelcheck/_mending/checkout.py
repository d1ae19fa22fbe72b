"""The files that a fix changes: read from the checkout, tried in a copy, and written back."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from .._backends import CONFIGURATION
from .._disk import write_atomically
from .._errors import WheelcheckError
from .._sources import cache
from .._sources.checkout.git import Repository
from .._sources.checkout.tree import Tree


def read_contents(folder: Path, names: Iterable[str] = CONFIGURATION) -> dict[str, bytes]:
    """Of those of the files that are there."""
    return {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}


@contextmanager
def edited_copy(
    folder: Path, include: Iterable[str], contents: Mapping[str, bytes], untracked: Collection[str]
) -> Iterator[Path]:
    """A clean copy of the project with these contents, in which git also tracks what is `untracked`."""
    tree = Tree(folder, include)
    with cache.scratch() as work:
        top = work / tree.top.name
        tree.copy_to(top)
        copy = top / tree.prefix
        for name, content in contents.items():
            if not (copy / name).resolve().is_relative_to(top):  # a link to a file that is yet to be made elsewhere
                (copy / name).unlink()
            (copy / name).write_bytes(content)
        if tree.in_git and untracked:
            Repository(top).add(tree.prefix + name for name in untracked)
        yield copy


def write_back(folder: Path, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> None:
    """All or nothing. `old` is what the configuration was when the project was first built."""
    now = read_contents(folder, {*CONFIGURATION, *new})
    if changed := sorted(name for name in {*old, *now} if old.get(name) != now.get(name)):
        raise WheelcheckError(
            f"{changed[0]} changed while the edit was being tried, so nothing was written; run it again"
        )
    for name in new:
        if not _is_writable((folder / name).resolve()):
            raise WheelcheckError(f"{folder / name} is read-only, so nothing was written; --diff shows the edit")
    written: list[str] = []
    try:
        for name, content in new.items():
            write_atomically(folder / name, content)
            written.append(name)
    except BaseException:
        _restore(folder, old, written)
        raise


def _is_writable(path: Path) -> bool:
    """Replacing a file takes only its folder's leave, and would pass over the file's own mode."""
    is_marked = path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))
    return not is_marked and os.access(path.parent, os.W_OK)


def _restore(folder: Path, old: Mapping[str, bytes], names: Iterable[str]) -> None:
    for name in names:
        with suppress(OSError):  # the first error is the one to tell
            if name in old:
                write_atomically(folder / name, old[name])
            else:
                (folder / name).resolve().unlink()
