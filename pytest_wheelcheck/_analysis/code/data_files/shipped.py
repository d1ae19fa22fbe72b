"""Matches paths against the wheel's files. In a pattern, '*' stands for a part that is unknown until the code runs."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from fnmatch import fnmatchcase

from ...._wheel.layout import Layout, parents
from .values import ARGUMENT, OMITTED

_NOT_FIXED = re.compile(rf"(?:[{OMITTED}{ARGUMENT}*?]|\[[^/]*\]|\{{[^/]*\}}|%\(\w+\)s|%[sd])+")
_SUFFIX = re.compile(r"(?<=[^/])\.\w{1,12}$")
_CODE = (".py", ".pyc", ".pyi", "/py.typed")
_PLACEHOLDERS = ("/.gitkeep", "/.keep", "/.gitignore")


def pattern_of(path: str) -> str:
    """Replace the unknown parts, wildcards and format fields of a path: 'data/{name}.json' gives 'data/*.json'."""
    return _NOT_FIXED.sub("*", path).rstrip("/")


def fixed_folder(pattern: str) -> str:
    """The folders before the first unknown part."""
    return pattern.partition("*")[0].rpartition("/")[0]


def suffix_of(pattern: str) -> str:
    found = _SUFFIX.search(pattern)
    return found[0] if found else ""


def _is_versioned(path: str, suffix: str) -> bool:
    return suffix == ".so" and ".so." in path


class Shipped:
    """The files and folders that the wheel puts into site-packages."""

    def __init__(self, layout: Layout) -> None:
        self.files = layout.site
        self.folders = layout.folders
        self._sorted = sorted(layout.site)
        self._answers: dict[str, bool] = {}

    def has(self, pattern: str) -> bool:
        if "*" not in pattern:
            return pattern in self.files or pattern in self.folders or not pattern.strip("./")
        if pattern not in self._answers:
            self._answers[pattern] = self._may_match(pattern)
        return self._answers[pattern]

    def _may_match(self, pattern: str) -> bool:
        folder = fixed_folder(pattern)
        if not folder.strip("./"):
            return True
        if pattern.endswith(".*") and pattern.count("*") == 1:  # all but the suffix is known
            return bool(self.matching(pattern))
        # Only the suffix is compared, since the unknown part may stand for further folders or for a prefix.
        suffix = suffix_of(pattern)
        return any(
            path.endswith(suffix) or f"{suffix}/" in path or _is_versioned(path, suffix) for path in self.below(folder)
        )

    def below(self, folder: str) -> list[str]:
        """Return the files in a folder, at any depth."""
        # '0' is the character after the slash.
        return self._sorted[bisect_left(self._sorted, f"{folder}/") : bisect_left(self._sorted, f"{folder}0")]

    def data_below(self, folder: str) -> list[str]:
        """The files below a folder that are not Python's own, and do not just keep their folder in Git."""
        return [path for path in self.below(folder) if not path.endswith(_CODE + _PLACEHOLDERS)]

    def matching(self, pattern: str) -> list[str]:
        if "*" not in pattern:
            return [pattern] if pattern in self.files else []
        return [path for path in self.below(fixed_folder(pattern)) if fnmatchcase(path, pattern)]

    def is_inside(self, pattern: str) -> bool:
        """Whether a path is in one of the wheel's own top folders."""
        return pattern.partition("/")[0] in self.folders

    def gap(self, pattern: str) -> str:
        """Return the outermost absent folder above a path, or the path itself if its folder is shipped."""
        absent = [each for each in parents(pattern) if each not in self.folders and posixpath.basename(each) != ".."]
        return absent[-1] if absent and "*" not in absent[-1] else pattern
