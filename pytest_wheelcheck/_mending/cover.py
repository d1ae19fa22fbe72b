"""A few patterns that match the files that are meant, and no others."""

from __future__ import annotations

import glob
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from .._wheel.layout import parents
from .._wheel.litter import Litter, litter_of


class Pattern(NamedTuple):
    """The files in `folder`, or at any depth below it, that have this `name`, or else end in `suffix`."""

    folder: str
    name: str = ""
    suffix: str = ""
    is_deep: bool = False

    @property
    def is_whole_folder(self) -> bool:
        return self.is_deep and not (self.name or self.suffix)

    def matches(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if folder != self.folder and not (self.is_deep and path.startswith(posixpath.join(self.folder, ""))):
            return False
        return name == self.name if self.name else name.endswith(self.suffix)

    def base(self, escape: Callable[[str], str] = glob.escape) -> str:
        """The glob for a file's own name."""
        return escape(self.name) or f"*{escape(self.suffix)}"

    def as_glob(self, escape: Callable[[str], str] = glob.escape) -> str:
        return posixpath.join(escape(self.folder), "**" if self.is_deep else "", self.base(escape))

    def as_path(self, escape: Callable[[str], str] = glob.escape) -> str:
        """For a backend that takes a folder's name to mean all that is in it."""
        return escape(self.folder) if self.is_whole_folder else self.as_glob(escape)

    def as_gitignore(self) -> str:
        """There, a pattern without a slash matches at any depth."""
        if self.is_deep and not self.folder:
            return self.as_glob()
        path = self.as_path()
        return path if "/" in path else f"/{path}"


def cover(meant: Iterable[str], others: Collection[str], *, whole_folders: bool = False) -> list[Pattern]:
    """Wide patterns are preferred, so that the next file of the same kind is covered too.

    `others` must not be matched. A folder whose files have one suffix is given by that, unless `whole_folders`.
    """
    left = sorted(set(meant))
    others = sorted(set(others).difference(left))
    busy = {"", *map(posixpath.dirname, others)}
    is_safe = cache(lambda pattern: (pattern.name and not pattern.is_deep) or not any(map(pattern.matches, others)))
    found = []
    while left:
        candidates = _candidates(left[0], left, busy, whole_folders)
        pattern = next(filter(is_safe, candidates))
        found.append(pattern)
        # Most dialects pass over a hidden file, so that gets a pattern of its own.
        left = [path for path in left[1:] if not pattern.matches(path) or _is_passed_over(path, pattern, whole_folders)]
    return found


def plain_paths(meant: Collection[str], others: Collection[str]) -> list[str]:
    """For a list that takes no globs: the folders that hold nothing else, and the files outside those."""
    shared = {folder for path in set(others).difference(meant) for folder in parents(path)}
    return sorted({min({path, *parents(path)} - shared, key=len) for path in meant})


def _candidates(path: str, meant: list[str], busy: set[str], whole_folders: bool) -> Iterator[Pattern]:
    """The widest first. The last matches the file alone. `busy` are the folders that hold other files too."""
    folder, name = posixpath.split(path)
    suffix = posixpath.splitext(name)[1]
    if whole_folders and litter_of(name) & (Litter.SYSTEM | Litter.BYTECODE | Litter.BACKUP):
        yield Pattern("", suffix=suffix, is_deep=True) if litter_of(f"a{suffix}") else Pattern("", name, is_deep=True)
    for above in reversed(list(parents(path))):
        inside = [each for each in meant if each.startswith(f"{above}/")]
        whole = Pattern(above, is_deep=True)
        is_mixed = len({posixpath.splitext(each)[1] for each in inside}) > 1
        if whole_folders or (is_mixed and not _is_passed_over(path, whole, whole_folders)):
            yield whole
    if suffix and name != "py.typed":
        alike = [each for each in meant if each.endswith(suffix)]
        for top in ("", *reversed(list(parents(path)))):
            folders = {posixpath.dirname(each) for each in alike if each.startswith(posixpath.join(top, ""))}
            pattern = Pattern(posixpath.commonpath(folders), suffix=suffix, is_deep=True)
            # From the top, it would also bring what no clean copy shows, such as the files of a virtual environment.
            is_bounded = pattern.folder or whole_folders
            if len(folders) > 1 and is_bounded and not _is_passed_over(path, pattern, whole_folders):
                yield pattern
        is_one_of_a_kind = sum(posixpath.dirname(each) == folder for each in alike) == 1
        if not name.startswith(".") and not (is_one_of_a_kind and (whole_folders or folder in busy)):
            yield Pattern(folder, suffix=suffix)
    yield Pattern(folder, name)


def _is_passed_over(path: str, pattern: Pattern, whole_folders: bool) -> bool:
    if pattern.name or (whole_folders and pattern.is_whole_folder):
        return False
    return "/." in f"/{path.removeprefix(pattern.folder).lstrip('/')}"
