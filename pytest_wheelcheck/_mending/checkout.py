"""The files that a fix changes: read from the checkout, tried in a copy, and written back."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .._backends import CONFIGURATION
from .._disk import write_all
from .._errors import WheelcheckError
from .._sources import cache
from .._sources.checkout.git import Repository
from .._sources.checkout.tree import Tree
from .writing import read_contents


@contextmanager
def edited_copy(
    folder: Path, include: Iterable[str], contents: Mapping[str, bytes], untracked: Collection[str]
) -> Iterator[Path]:
    """Yield a temporary clean copy of the project, with `contents` written and the `untracked` files added to git."""
    tree = Tree(folder, include)
    with cache.scratch() as work:
        top = work / tree.top.name
        tree.copy_to(top)
        copy = top / tree.prefix
        for name, content in contents.items():
            # Writing through a link that leaves the copy would create or change a file outside it.
            if not (copy / name).resolve().is_relative_to(top):
                (copy / name).unlink()
            (copy / name).write_bytes(content)
        if tree.in_git and untracked:
            Repository(top).add(tree.prefix + name for name in untracked)
        yield copy


def write_back(folder: Path, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> None:
    """Write all the files or none. `old` is what the configuration was when the project was first built."""
    current = read_contents(folder, {*CONFIGURATION, *new})
    if changed := sorted(name for name in {*old, *current} if old.get(name) != current.get(name)):
        raise WheelcheckError(
            f"{changed[0]} changed while the edit was being tried, so nothing was written; run it again"
        )
    write_all({folder / name: content for name, content in new.items()})
