"""The dialects in which backends name files. A pattern that cannot be read matches nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from .. import _limits
from .._wheel.layout import parents


def gitignore_matches(patterns: Iterable[str], path: str) -> bool:
    """Whether the patterns match a path. The last one that matches decides, and a leading '!' negates it."""
    return _gitignore(tuple(patterns))(path)


def gitignore_line_matches(pattern: str, path: str) -> bool:
    return gitignore_matches([pattern], path)


def glob_matches(pattern: str, path: str, *, dotfiles: bool = True, braces: bool = False) -> bool:
    """Whether a glob matches the whole path. `**` spans folders, `*` does not, and '!' is a plain character.

    With `braces`, `{a,b}` matches either alternative. Without, braces are plain characters too.
    """
    return _glob(pattern, dotfiles, braces)(path)


def found_by_glob(pattern: str, path: str, *, dotfiles: bool = True) -> bool:
    """Whether a search of the project's folder for the glob would find the file, or a folder that it lies in."""
    names = [f"{folder}/" for folder in parents(path)]
    if not pattern.endswith("/"):
        names.append(path)
    return any(glob_matches(posixpath.normpath(pattern), name, dotfiles=dotfiles) for name in names)


def lies_in(path: str, place: str) -> bool:
    """Whether the path is that file, or is in that folder."""
    return f"{path}/".startswith(f"{posixpath.normpath(place)}/")


@lru_cache(maxsize=256)
def _gitignore(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    if not patterns:
        return _nothing
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error):
        return _nothing


@lru_cache(maxsize=1024)
def _glob(pattern: str, dotfiles: bool, braces: bool) -> Callable[[str], bool]:
    import bracex
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.CASE | glob.FORCEUNIX
    if dotfiles:
        flags |= glob.DOTGLOB
    try:
        alternatives = bracex.expand(pattern, keep_escapes=True, limit=_limits.GLOB_EXPANSION) if braces else [pattern]
        regexes = [re.compile(regex) for regex in glob.translate(alternatives, flags=flags)[0]]
    except (re.error, bracex.ExpansionLimitException):
        return _nothing
    return lambda path: any(regex.match(path) for regex in regexes)


def _nothing(path: str) -> bool:
    return False
