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

    @classmethod
    def of_file(cls, path: str) -> Pattern:
        """Return the pattern that matches this one file."""
        folder, name = posixpath.split(path)
        return cls(folder, name)

    @property
    def is_whole_folder(self) -> bool:
        return self.is_deep and not (self.name or self.suffix)

    def matches(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if folder != self.folder:
            is_in_a_subfolder = self.is_deep and path.startswith(posixpath.join(self.folder, ""))
            if not is_in_a_subfolder:
                return False
        if self.name:
            return name == self.name
        return name.endswith(self.suffix)

    def base(self, escape: Callable[[str], str] = glob.escape) -> str:
        """Return the last part of the glob: the name, or a star and the suffix."""
        return escape(self.name) or f"*{escape(self.suffix)}"

    def as_glob(self, escape: Callable[[str], str] = glob.escape) -> str:
        return posixpath.join(escape(self.folder), "**" if self.is_deep else "", self.base(escape))

    def as_path(self, escape: Callable[[str], str] = glob.escape) -> str:
        """Return the pattern as `as_glob` does, except that a whole folder is written as "data" and not "data/**/*".

        This form is for backends in which a folder's path stands for all the files in it.
        """
        return escape(self.folder) if self.is_whole_folder else self.as_glob(escape)

    def as_gitignore(self) -> str:
        """Return the pattern as in .gitignore. A top-level name gets a leading slash, or it would match anywhere."""
        if self.is_deep and not self.folder:
            return self.as_glob()
        path = self.as_path()
        return path if "/" in path else f"/{path}"


def as_globs(patterns: Iterable[Pattern], escape: Callable[[str], str] = glob.escape) -> list[str]:
    return [pattern.as_glob(escape) for pattern in patterns]


def as_paths(patterns: Iterable[Pattern]) -> list[str]:
    return [pattern.as_path() for pattern in patterns]


def as_gitignore_lines(patterns: Iterable[Pattern]) -> list[str]:
    return [pattern.as_gitignore() for pattern in patterns]


def cover(wanted: Iterable[str], others: Collection[str], *, whole_folders: bool = False) -> list[Pattern]:
    """Return patterns that together match every path in `wanted`, and none in `others`.

    Wide patterns are preferred, so that the next file of the same kind is covered too. A folder whose files have one
    suffix gives data/*.json. With `whole_folders`, which is wanted for exclusions, it gives the whole folder.
    """
    search = _Search(wanted, others, whole_folders)
    patterns = []
    for path in search.wanted:
        if path in search.covered:
            continue
        pattern = search.widest_safe_pattern(path)
        if pattern is None:
            patterns.append(Pattern.of_file(path))
            search.covered.add(path)
            continue
        patterns.append(pattern)
        # In most backends a wildcard does not match hidden files such as .keep. They are not marked as covered here, so
        # a later turn of the loop gives each of them another pattern.
        for matched in search.matched_by(pattern):
            if not _is_hidden_from(matched, pattern, whole_folders):
                search.covered.add(matched)
    return patterns


def plain_paths(wanted: Collection[str], others: Collection[str]) -> list[str]:
    """Return paths of files and folders that cover `wanted`, for a setting that takes no globs.

    Each file is represented by the outermost folder that holds none of the `others`, or else by its own path.
    """
    folders_with_others = folders_above(set(others).difference(wanted))
    paths = set()
    for path in wanted:
        candidates = {path, *parents(path)} - folders_with_others
        paths.add(min(candidates, key=len))
    return sorted(paths)


class _Search:
    """The state of one call of `cover`.

    Many files have the same candidate patterns. To keep large projects fast, the result for each pattern or folder is
    cached, and a pattern is tried only on the paths below its own folder.
    """

    def __init__(self, wanted: Iterable[str], others: Collection[str], whole_folders: bool) -> None:
        self.wanted = sorted(set(wanted))
        self.covered: set[str] = set()
        self._others = sorted(set(others).difference(self.wanted))
        self._whole_folders = whole_folders
        self._folders_with_others = {posixpath.dirname(path) for path in self._others} | {""}
        self.is_safe = cache(self._is_safe)
        self.matched_by = cache(self._matched_by)
        self.has_several_suffixes = cache(self._has_several_suffixes)
        self.common_folder = cache(self._common_folder)

    def widest_safe_pattern(self, path: str) -> Pattern | None:
        """Return the widest pattern with a wildcard that matches the path and none of the others, if there is one."""
        for pattern in self._candidates(path):
            if self.is_safe(pattern):
                return pattern
        return None

    def _candidates(self, path: str) -> Iterator[Pattern]:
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
        yield from self._whole_folder_candidates(path, outermost_first)
        if not suffix or name == "py.typed":
            return
        yield from self._deep_suffix_candidates(path, suffix, outermost_first)
        flat = Pattern(folder, suffix=suffix)
        is_the_only_one = len(self.matched_by(flat)) == 1
        # If *.json would match only one wanted file, the file's own name is the better pattern in two cases: the
        # pattern is for an exclusion, or the folder is the project's root or holds files that must not match.
        is_better_named = is_the_only_one and (self._whole_folders or folder in self._folders_with_others)
        if not (name.startswith(".") or is_better_named):
            yield flat

    def _whole_folder_candidates(self, path: str, folders: list[str]) -> Iterator[Pattern]:
        """Yield a pattern such as data/**/* for each of the folders.

        For an inclusion, a folder is skipped if all its wanted files have one suffix, so that data/*.json is chosen.
        """
        for folder in folders:
            pattern = Pattern(folder, is_deep=True)
            is_hidden = _is_hidden_from(path, pattern, whole_folders=False)
            if self._whole_folders or (self.has_several_suffixes(folder) and not is_hidden):
                yield pattern

    def _deep_suffix_candidates(self, path: str, suffix: str, folders: list[str]) -> Iterator[Pattern]:
        """Yield patterns such as data/**/*.json, if the files with that suffix are in several folders."""
        for top in ("", *folders):
            common = self.common_folder(top, suffix)
            if common is None:
                continue
            # An inclusion such as **/*.json at the project's root is never used. It would also ship files that git
            # ignores, such as those in a virtual environment.
            if common == "" and not self._whole_folders:
                continue
            pattern = Pattern(common, suffix=suffix, is_deep=True)
            if not _is_hidden_from(path, pattern, self._whole_folders):
                yield pattern

    def _is_safe(self, pattern: Pattern) -> bool:
        return not any(pattern.matches(path) for path in paths_below(pattern.folder, self._others))

    def _matched_by(self, pattern: Pattern) -> list[str]:
        """Return the wanted files that the pattern matches, and that no earlier pattern covers."""
        matched = []
        for path in paths_below(pattern.folder, self.wanted):
            if path not in self.covered and pattern.matches(path):
                matched.append(path)
        return matched

    def _has_several_suffixes(self, folder: str) -> bool:
        whole_folder = Pattern(folder, is_deep=True)
        suffixes = set()
        for path in self.matched_by(whole_folder):
            if not _is_hidden_from(path, whole_folder, whole_folders=False):
                suffixes.add(posixpath.splitext(path)[1])
        return len(suffixes) > 1

    def _common_folder(self, top: str, suffix: str) -> str | None:
        """Return the deepest folder that holds all the wanted files below `top` that have this suffix.

        For example, a/x/1.json and a/y/2.json give "a". Return None unless the files are in at least two folders.
        """
        paths = self.matched_by(Pattern(top, suffix=suffix, is_deep=True))
        folders = {posixpath.dirname(path) for path in paths}
        return posixpath.commonpath(folders) if len(folders) > 1 else None


def _is_hidden_from(path: str, pattern: Pattern, whole_folders: bool) -> bool:
    """Return whether a backend's wildcard would skip the path, because it is hidden or in a hidden folder."""
    if pattern.name or (whole_folders and pattern.is_whole_folder):
        return False
    relative = path.removeprefix(pattern.folder).lstrip("/")
    return relative.startswith(".") or "/." in relative
