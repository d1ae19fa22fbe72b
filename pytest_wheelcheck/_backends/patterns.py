"""Matches paths against the kinds of pattern that backends use. An invalid pattern matches nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cache

from .. import _globs
from .._wheel.layout import parents
from .._wildcards import compile_glob
from .glob_index import GlobIndex

# A function of this type takes a backend's pattern and a path, and returns whether they match.
Matches = Callable[[str, str], bool]


class PatternList:
    """A list of patterns of one kind. Looking up a path takes about as long in a long list as in a short one."""

    def __init__(self, patterns: Iterable[str], matches: Matches) -> None:
        self._index = GlobIndex((pattern, pattern) for pattern in patterns)
        self._matches = matches

    def matching(self, path: str) -> list[str]:
        """Return the patterns that match a path, in their original order."""
        return [pattern for pattern in self._index.candidates(path) if self._matches(pattern, path)]


class Gitignore:
    """The lines of a .gitignore, or a list in that syntax, as hatchling and scikit-build-core read it with pathspec."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._index = GlobIndex((line, line) for line in lines)

    def matching(self, path: str) -> list[str]:
        """Return the lines that match a file and that no later line, with a leading '!', undoes.

        A line that matches only a folder above the file cannot overrule one that matches the file itself.
        """
        by_file, by_folder = [], []
        for line in self._index.candidates(path):
            file_glob, folder_glob = _gitignore_globs(line)
            if file_glob and glob_matches(file_glob, path):
                by_file.append(line)
            elif folder_glob and glob_matches(folder_glob, path):
                by_folder.append(line)
        if by_file and not not_undone(by_file):
            return []
        return not_undone(by_folder) + not_undone(by_file)


def not_undone(matching_lines: list[str]) -> list[str]:
    """Return the lines after the last one that is negated with '!'."""
    lines: list[str] = []
    for line in matching_lines:
        if line.startswith("!"):
            lines.clear()
        else:
            lines.append(line)
    return lines


def gitignore_line_matches(line: str, path: str) -> bool:
    """Return whether one line of a .gitignore matches a file or a folder above it. A negated line matches nothing."""
    return not line.startswith("!") and any(glob_matches(glob, path) for glob in _gitignore_globs(line) if glob)


def glob_matches(pattern: str, path: str, *, dotfiles: bool = True, braces: bool = False) -> bool:
    """Return whether a glob matches the whole path. `**` spans folders, `*` does not, and '!' is a plain character.

    With `braces`, `{a,b}` matches either alternative. Without, braces are plain characters too.
    """
    return any(regex.match(path) for regex in _regexes(pattern, dotfiles, braces))


def found_by_glob(pattern: str, path: str, *, dotfiles: bool = True) -> bool:
    """Return whether a search of the project's folder for the glob would find the file, or a folder that it lies in."""
    names = [f"{folder}/" for folder in parents(path)]
    if not pattern.endswith("/"):
        names.append(path)
    glob = posixpath.normpath(pattern)
    return any(glob_matches(glob, name, dotfiles=dotfiles) for name in names)


def found_without_dotfiles(pattern: str, path: str) -> bool:
    """Return what `found_by_glob` does, for a backend whose wildcards skip the names that start with a dot."""
    return found_by_glob(pattern, path, dotfiles=False)


def lies_in(path: str, place: str) -> bool:
    """Return whether `path` is `place` itself, or is inside the folder `place`."""
    return f"{path}/".startswith(f"{posixpath.normpath(place)}/")


@cache
def _gitignore_globs(line: str) -> tuple[str, str]:
    """Return a glob for the files that a line names, and one for the files in the folders that it names.

    Either is "" if there are no such files. See https://git-scm.com/docs/gitignore#_pattern_format.
    """
    if not line.endswith("\\ "):
        line = line.rstrip()
    pattern = line.removeprefix("!")
    if line.startswith("#") or not pattern.strip("/"):
        return "", ""
    glob = pattern.removesuffix("/")
    glob = glob.removeprefix("/") if "/" in glob else f"**/{glob}"
    if not pattern.endswith("/"):
        return glob, f"{glob}/**"
    # pathspec takes 'a/**/' for 'a/', and '**/' for every folder.
    while glob.endswith("/**"):
        glob = glob.removesuffix("/**")
    return "", f"{glob}/**" if glob != "**" else "*/**"


# Each file is tried against a project's globs in turn, so a cache with room for fewer globs would never have a hit.
@cache
def _regexes(pattern: str, dotfiles: bool, braces: bool) -> list[re.Pattern[str]]:
    """Compile each alternative of a glob. Raise WheelcheckError if the glob is beyond a limit."""
    alternatives = _globs.alternatives(pattern) if braces else [pattern]
    try:
        return [compile_glob(glob, dotfiles=dotfiles) for glob in alternatives]
    except re.error:
        return []
