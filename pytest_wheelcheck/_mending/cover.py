"""A few patterns that match the files that are meant, and no others."""

from __future__ import annotations

import glob
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from .._wheel.layout import parents, paths_below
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
    search = _Search(meant, others, whole_folders)
    found = []
    for path in search.meant:
        if path in search.covered:
            continue
        pattern = next(filter(search.is_safe, search.candidates(path)), None)
        if pattern is None:
            found.append(Pattern(*posixpath.split(path)))
            search.covered.add(path)
            continue
        found.append(pattern)
        # Most dialects skip a hidden file, so that gets a pattern of its own.
        matched = search.matched_by(pattern)
        search.covered.update(each for each in matched if not _is_skipped(each, pattern, whole_folders))
    return found


def plain_paths(meant: Collection[str], others: Collection[str]) -> list[str]:
    """For a list that takes no globs: the folders that hold nothing else, and the files outside those."""
    shared = {folder for path in set(others).difference(meant) for folder in parents(path)}
    return sorted({min({path, *parents(path)} - shared, key=len) for path in meant})


class _Search:
    """The state of one call of `cover`. Each question is answered once, from the files below one folder."""

    def __init__(self, meant: Iterable[str], others: Collection[str], whole_folders: bool) -> None:
        self.meant = sorted(set(meant))
        self.covered: set[str] = set()
        self._others = sorted(set(others).difference(self.meant))
        self._whole_folders = whole_folders
        self._folders_with_others = {"", *map(posixpath.dirname, self._others)}
        self.is_safe = cache(self._is_safe)
        self.matched_by = cache(self._matched_by)
        self.has_several_suffixes = cache(self._has_several_suffixes)
        self.folder_around = cache(self._folder_around)

    def candidates(self, path: str) -> Iterator[Pattern]:
        """Yield the patterns with a wildcard that match the path, the widest first."""
        folder, name = posixpath.split(path)
        suffix = posixpath.splitext(name)[1]
        if self._whole_folders and litter_of(name) & (Litter.SYSTEM | Litter.BYTECODE | Litter.BACKUP):
            is_known_by_suffix = litter_of(f"a{suffix}")
            yield Pattern("", suffix=suffix, is_deep=True) if is_known_by_suffix else Pattern("", name, is_deep=True)
        outermost_first = list(parents(path))[::-1]
        for above in outermost_first:
            whole = Pattern(above, is_deep=True)
            if self._whole_folders or (self.has_several_suffixes(above) and not _is_skipped(path, whole, False)):
                yield whole
        if not suffix or name == "py.typed":
            return
        for top in ("", *outermost_first):
            around = self.folder_around(top, suffix)
            # From the project's folder, it would also ship what no clean copy shows, such as a virtual environment.
            if around is not None and (around or self._whole_folders):
                deep = Pattern(around, suffix=suffix, is_deep=True)
                if not _is_skipped(path, deep, self._whole_folders):
                    yield deep
        flat = Pattern(folder, suffix=suffix)
        is_the_only_one = len(self.matched_by(flat)) == 1
        is_better_named = is_the_only_one and (self._whole_folders or folder in self._folders_with_others)
        if not (name.startswith(".") or is_better_named):
            yield flat

    def _is_safe(self, pattern: Pattern) -> bool:
        return not any(map(pattern.matches, paths_below(pattern.folder, self._others)))

    def _matched_by(self, pattern: Pattern) -> list[str]:
        """Return the files that the pattern matches, of those that have no pattern yet."""
        below = paths_below(pattern.folder, self.meant)
        return [path for path in below if path not in self.covered and pattern.matches(path)]

    def _has_several_suffixes(self, folder: str) -> bool:
        whole = Pattern(folder, is_deep=True)
        visible = [path for path in self.matched_by(whole) if not _is_skipped(path, whole, False)]
        return len({posixpath.splitext(path)[1] for path in visible}) > 1

    def _folder_around(self, top: str, suffix: str) -> str | None:
        """Return the innermost folder around the files with this suffix below `top`, if they are in several folders."""
        folders = set(map(posixpath.dirname, self.matched_by(Pattern(top, suffix=suffix, is_deep=True))))
        return posixpath.commonpath(folders) if len(folders) > 1 else None


def _is_skipped(path: str, pattern: Pattern, whole_folders: bool) -> bool:
    """Whether a backend's wildcard would skip the path, because it is hidden or in a hidden folder."""
    if pattern.name or (whole_folders and pattern.is_whole_folder):
        return False
    return "/." in f"/{path.removeprefix(pattern.folder).lstrip('/')}"
