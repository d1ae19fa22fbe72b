"""Matches paths against the wheel's files. In a pattern, '*' stands for a part that is unknown until the code runs."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from fnmatch import fnmatchcase
from functools import cached_property

from ...._wheel.layout import Layout, parents, paths_by_file_name
from .values import ARGUMENT, OMITTED

_NOT_FIXED = re.compile(rf"(?:[{OMITTED}{ARGUMENT}*?]|\[[^/]*\]|\{{[^/]*\}}|%\(\w+\)s|%[sd])+")
_SUFFIX = re.compile(r"(?<=[^/])\.\w{1,12}$")
_CODE = (".py", ".pyc", ".pyi", "/py.typed")
_PLACEHOLDERS = ("/.gitkeep", "/.keep", "/.gitignore")


def pattern_of(path: str) -> str:
    """Replace the unknown parts, wildcards and format fields of a path: 'data/{name}.json' gives 'data/*.json'."""
    return _NOT_FIXED.sub("*", path).rstrip("/")


def fixed_folder(pattern: str) -> str:
    """Return the folders before the first unknown part of a pattern: 'demo/data/a*/b.json' gives 'demo/data'."""
    return pattern.partition("*")[0].rpartition("/")[0]


def suffix_of(pattern: str) -> str:
    """Return the last suffix of a path, such as '.json', or ''. A name such as '.env' has none."""
    match = _SUFFIX.search(pattern)
    return match[0] if match else ""


def top_folder(pattern: str) -> str:
    """Return the first part of a path: 'demo/data/a.json' gives 'demo'."""
    return pattern.partition("/")[0]


def is_root_or_above(folder: str) -> bool:
    """Return whether a folder is site-packages itself or one above it, as '', '.' and '../..' are."""
    return not folder.strip("./")


def _has_suffix(path: str, suffix: str) -> bool:
    """Return whether a file, or a folder above it, has a suffix. A versioned library, 'libz.so.1', has '.so'."""
    is_versioned_library = suffix == ".so" and ".so." in path
    return path.endswith(suffix) or f"{suffix}/" in path or is_versioned_library


class Shipped:
    """The files and folders that the wheel puts into site-packages."""

    def __init__(self, layout: Layout) -> None:
        self.files = layout.site
        self.folders = layout.folders
        self._sorted = sorted(layout.site)
        self._answers: dict[str, bool] = {}

    def has(self, pattern: str) -> bool:
        """Return whether a path exists once the wheel is installed. For a pattern with '*', return whether it may."""
        if "*" not in pattern:
            return pattern in self.files or pattern in self.folders or is_root_or_above(pattern)
        if pattern not in self._answers:
            self._answers[pattern] = self._may_match(pattern)
        return self._answers[pattern]

    def _may_match(self, pattern: str) -> bool:
        folder = fixed_folder(pattern)
        if is_root_or_above(folder):
            return True
        only_suffix_is_unknown = pattern.endswith(".*") and pattern.count("*") == 1
        if only_suffix_is_unknown:
            return bool(self.matching(pattern))
        # Only the suffix is compared, since the unknown part may stand for further folders or for a prefix.
        suffix = suffix_of(pattern)
        return any(_has_suffix(path, suffix) for path in self.below(folder))

    def below(self, folder: str) -> list[str]:
        """Return the files in a folder, at any depth."""
        start = bisect_left(self._sorted, f"{folder}/")
        end = bisect_left(self._sorted, f"{folder}0")  # '0' is the character that sorts directly after '/'.
        return self._sorted[start:end]

    def data_below(self, folder: str) -> list[str]:
        """Return the files in a folder, at any depth, except for Python code and placeholders such as .gitkeep."""
        return [path for path in self.below(folder) if not path.endswith(_CODE + _PLACEHOLDERS)]

    def matching(self, pattern: str) -> list[str]:
        """Return the files that match a pattern. Unlike `has`, this compares every known part of the pattern."""
        if "*" not in pattern:
            return [pattern] if pattern in self.files else []
        return [path for path in self.below(fixed_folder(pattern)) if fnmatchcase(path, pattern)]

    def named(self, file_name: str) -> list[str]:
        """Return the files of this name, in any folder."""
        return self._by_name.get(file_name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return paths_by_file_name(self._sorted)

    def is_inside(self, pattern: str) -> bool:
        """Return whether a path is in one of the wheel's own top folders."""
        return top_folder(pattern) in self.folders

    def gap(self, pattern: str) -> str:
        """Return the outermost absent folder above a path, or the path itself if its folder is shipped.

        If the wheel has 'demo' but not 'demo/data', 'demo/data/en/a.json' gives 'demo/data'.
        """
        outermost = pattern
        for folder in parents(pattern):
            if folder not in self.folders and posixpath.basename(folder) != "..":
                outermost = folder
        return pattern if "*" in outermost else outermost
