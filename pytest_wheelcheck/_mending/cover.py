"""Finding a few patterns that match a given set of files, and no other file."""

from __future__ import annotations

import glob
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from .._wheel.layout import folders_above, parents, paths_below
from .._wheel.litter import Litter, litter_of


class Pattern(NamedTuple):
    """A set of files, which can be written in each backend's dialect.

    It matches the files in `folder` that have this `name` or, if there is no name, end in `suffix`. If `is_deep`, it
    also matches in subfolders. So Pattern("a", suffix=".json", is_deep=True) is a/**/*.json.
    """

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
        """Return the last part of the glob: the name, or a star and the suffix."""
        return escape(self.name) or f"*{escape(self.suffix)}"

    def as_glob(self, escape: Callable[[str], str] = glob.escape) -> str:
        return posixpath.join(escape(self.folder), "**" if self.is_deep else "", self.base(escape))

    def as_path(self, escape: Callable[[str], str] = glob.escape) -> str:
        """Like `as_glob`, but write a whole folder as its plain path, for backends that read that as all its files."""
        return escape(self.folder) if self.is_whole_folder else self.as_glob(escape)

    def as_gitignore(self) -> str:
        """Write the pattern as in .gitignore. A name at the top gets a leading slash, or it would match anywhere."""
        if self.is_deep and not self.folder:
            return self.as_glob()
        path = self.as_path()
        return path if "/" in path else f"/{path}"


def cover(meant: Iterable[str], others: Collection[str], *, whole_folders: bool = False) -> list[Pattern]:
    """Return patterns that together match every path in `meant`, and none in `others`.

    Wide patterns are preferred, so that the next file of the same kind is covered too. A folder whose files have one
    suffix gives data/*.json. With `whole_folders`, which is meant for exclusions, it gives the whole folder.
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
    """Like `cover`, for a setting that takes no globs.

    Each path is given by the outermost folder that holds none of the `others`, or else by itself.
    """
    shared = folders_above(set(others).difference(meant))
    found = set()
    for path in meant:
        candidates = {path, *parents(path)} - shared
        found.add(min(candidates, key=len))
    return sorted(found)


class _Search:
    """The state of one call of `cover`. Its methods are cached, and each looks only below one folder."""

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
            # Such litter is unwanted everywhere, so match it by its suffix (*.pyc) or by its name (.DS_Store).
            if litter_of(f"a{suffix}"):
                yield Pattern("", suffix=suffix, is_deep=True)
            else:
                yield Pattern("", name, is_deep=True)
        outermost_first = list(parents(path))[::-1]
        for above in outermost_first:
            whole = Pattern(above, is_deep=True)
            if self._whole_folders or (self.has_several_suffixes(above) and not _is_skipped(path, whole, False)):
                yield whole
        if not suffix or name == "py.typed":
            return
        for top in ("", *outermost_first):
            around = self.folder_around(top, suffix)
            # To include **/*.json from the project's folder would also ship ignored files, as in a virtual environment.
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
