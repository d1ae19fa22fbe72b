"""Submodules that are not checked out. A backend sees an empty folder, and builds a wheel without their files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..._backends.patterns import lies_in
from ..._errors import WheelcheckError, hide_expected
from ..._text import listing, printable
from .build_references import BuildReferences
from .files import Checkout
from .git import Repository

__tracebackhide__ = hide_expected


def absent_submodules(checkout: Checkout) -> list[str]:
    """Return the submodules that are not checked out, including nested ones, relative to the project's folder."""
    if checkout.repository is None:
        return []
    return sorted(_relative(path, checkout.folder) for path in _empty_folders(checkout.repository))


def refuse_needed(checkout: Checkout) -> list[str]:
    """Raise if the wheel needs a submodule that is not checked out. Otherwise return the absent submodules."""
    absent = absent_submodules(checkout)
    if not absent:
        return []
    references = BuildReferences(checkout.folder, frozenset(checkout.files(untracked=True)))
    link_targets = _link_targets(checkout, references)
    needed = []
    for path in absent:
        is_used = references.feeds_the_wheel(path) or any(lies_in(target, path) for target in link_targets)
        if is_used and not references.is_excluded(path):
            needed.append(path)
    if needed and not references.fetches_submodules:
        raise WheelcheckError(printable(f"cannot build a whole wheel of {checkout.folder}: {not_checked_out(needed)}"))
    return absent


def not_checked_out(paths: Sequence[str]) -> str:
    """Return the message that names absent submodules, and the command that gets them."""
    subject = f"the submodule {paths[0]} is"
    if len(paths) > 1:
        subject = f"the submodules {listing(paths)} are"
    return f"{subject} not checked out (run `git submodule update --init --recursive`)"


def _link_targets(checkout: Checkout, references: BuildReferences) -> list[str]:
    """Return the targets of the symbolic links in the project's packages."""
    folder, repository = checkout.folder, checkout.repository
    if repository is None:
        return []
    targets = []
    for name in repository.links:
        link = repository.top / name
        if references.is_in_a_package(_relative(link, folder)):
            target = Path(os.path.realpath(link))
            targets.append(_relative(target, folder))
    return targets


def _relative(path: Path, folder: Path) -> str:
    with suppress(ValueError):  # On Windows, a path on another drive has no relative form.
        return Path(os.path.relpath(path, folder)).as_posix()
    return path.as_posix()


def _empty_folders(repository: Repository) -> Iterator[Path]:
    """Yield the folders of the submodules that are missing or empty, at any depth."""
    for name in repository.submodules:
        folder = repository.top / name
        if not folder.is_dir() or all(path.name == ".git" for path in folder.iterdir()):
            yield folder
            continue
        nested = Repository.around(folder)
        if nested and nested.top == folder:
            yield from _empty_folders(nested)
