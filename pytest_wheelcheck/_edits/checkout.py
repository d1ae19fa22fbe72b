"""Trying edited configuration files in a copy of the checkout, and writing them back to the checkout."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .._backends import CONFIGURATION
from .._disk import write_all
from .._errors import WheelcheckError
from .._sources import cache
from .._sources.checkout.files import Checkout
from .._sources.checkout.git import Repository
from .._sources.checkout.tree import Tree
from .writing import read_contents


@contextmanager
def edited_copy(
    folder: Path, include: Iterable[str], contents: Mapping[str, bytes], untracked: Collection[str]
) -> Iterator[Path]:
    """Yield a temporary clean copy of the project, with `contents` written and the `untracked` files added to git."""
    tree = Tree(Checkout(folder), include)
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
    """Write all the `new` files or none, and raise if the configuration on disk is not `old` any more.

    `old` has the contents of the configuration files at the time when the project was first built.
    """
    current = read_contents(folder, {*CONFIGURATION, *new})
    for name in sorted(old.keys() | current.keys()):
        if old.get(name) != current.get(name):
            raise WheelcheckError(
                f"{name} changed while the edit was being tried, so nothing was written; run it again"
            )
    write_all({folder / name: content for name, content in new.items()})
