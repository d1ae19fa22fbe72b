"""Matches paths against the kinds of pattern that backends use. An invalid pattern matches nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from .. import _limits
from .._wheel.layout import parents


def gitignore_matches(patterns: Iterable[str], path: str) -> bool:
    """Return whether the patterns match a path. The last one that matches decides, and a leading '!' negates it."""
    return _gitignore_matcher(tuple(patterns))(path)


def gitignore_line_matches(pattern: str, path: str) -> bool:
    return gitignore_matches([pattern], path)


def glob_matches(pattern: str, path: str, *, dotfiles: bool = True, braces: bool = False) -> bool:
    """Return whether a glob matches the whole path. `**` spans folders, `*` does not, and '!' is a plain character.

    With `braces`, `{a,b}` matches either alternative. Without, braces are plain characters too.
    """
    return _glob_matcher(pattern, dotfiles, braces)(path)


def found_by_glob(pattern: str, path: str, *, dotfiles: bool = True) -> bool:
    """Return whether a search of the project's folder for the glob would find the file, or a folder that it lies in."""
    names = [f"{folder}/" for folder in parents(path)]
    if not pattern.endswith("/"):
        names.append(path)
    return any(glob_matches(posixpath.normpath(pattern), name, dotfiles=dotfiles) for name in names)


def lies_in(path: str, place: str) -> bool:
    """Return whether `path` is `place` itself, or is inside the folder `place`."""
    return f"{path}/".startswith(f"{posixpath.normpath(place)}/")


@lru_cache(maxsize=256)
def _gitignore_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Compile lines of a .gitignore into a function that tells whether they match a path."""
    if not patterns:
        return _match_nothing
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error):
        return _match_nothing


# Each file is tried against a project's globs in turn, so a cache with room for fewer globs would never have a hit.
@cache
def _glob_matcher(pattern: str, dotfiles: bool, braces: bool) -> Callable[[str], bool]:
    """Compile a glob into a function that tells whether it matches a path, case-sensitively on every system."""
    import bracex
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.CASE | glob.FORCEUNIX
    if dotfiles:
        flags |= glob.DOTGLOB
    try:
        alternatives = [pattern]
        if braces:
            alternatives = bracex.expand(pattern, keep_escapes=True, limit=_limits.GLOB_EXPANSION)
        translated, _ = glob.translate(alternatives, flags=flags)
        regexes = [re.compile(regex) for regex in translated]
    except (re.error, bracex.ExpansionLimitException):
        return _match_nothing
    return lambda path: any(regex.match(path) for regex in regexes)


def _match_nothing(path: str) -> bool:
    return False
