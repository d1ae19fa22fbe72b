"""Globs over archive paths: case-sensitive, anchored at the root, the same on every host. Also over folders on disk."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from . import _limits
from ._errors import WheelcheckError, hide_expected
from ._wildcards import compile_glob

__tracebackhide__ = hide_expected


def is_glob(pattern: str) -> bool:
    """Return whether the text has a character that is special in a glob."""
    return any(char in pattern for char in "*?[{")


def select(pattern: str, names: Iterable[str]) -> list[str]:
    """Return the names that match a glob. A name equal to the pattern matches too, even if it has glob characters."""
    return list(filter(matcher(pattern), names))


def any_of(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Return a function that tells whether a name matches at least one of the patterns."""
    matchers = [matcher(pattern) for pattern in patterns]
    return lambda name: any(matches(name) for matches in matchers)


def matcher(pattern: str) -> Callable[[str], bool]:
    """Return a function that tells whether an archive path matches. Raise for a pattern that no path could match."""
    _validate(pattern)
    return text_matcher(pattern)


def text_matcher(pattern: str) -> Callable[[str], bool]:
    """Return a matcher as `matcher` does, but for text that need not be an archive path. Any pattern is allowed."""
    if not is_glob(pattern):
        return pattern.__eq__
    regexes = _compile(pattern)

    def matches(name: str) -> bool:
        for regex in regexes:
            if regex.match(name):
                return True
        return name == pattern

    return matches


def escape(text: str) -> str:
    """Return a glob that matches only this text. Braces with no alternatives, as in {ext}, need no escaping."""
    if not re.search(r"[*?[]|\{.*(?:,|\.\.).*\}", text):
        return text
    return re.sub(r"[*?[{\\]", r"\\\g<0>", text)


def expand_braces(text: str) -> list[str]:
    """Return the alternatives that braces stand for: 'cp3{12,13}' gives ['cp312', 'cp313']."""
    import bracex

    try:
        return bracex.expand(text, limit=_limits.GLOB_EXPANSION)
    except bracex.ExpansionLimitException:
        raise WheelcheckError(
            f"{text!r} expands to more than {_limits.GLOB_EXPANSION:,} names, which is the limit"
        ) from None


def alternatives(pattern: str) -> list[str]:
    """Return the globs without braces that a glob stands for. Unlike `expand_braces`, this keeps backslashes."""
    if "{" not in pattern:
        return [pattern]
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=_limits.GLOB_EXPANSION)
    except (bracex.ExpansionLimitException, RecursionError):
        raise WheelcheckError(
            f"the glob {pattern!r} expands to more than {_limits.GLOB_EXPANSION:,} alternatives, which is the limit"
        ) from None


def on_disk(pattern: str, base: Path) -> list[str]:
    """Return the files and folders that a glob without braces matches, sorted. A relative glob starts at `base`.

    The case of letters is ignored on Windows, and `**` does not follow links.
    """
    first_wildcard = re.search(r"[*?[\\]|\Z", pattern)
    assert first_wildcard
    end_of_plain_folder = pattern.rfind("/", 0, first_wildcard.start()) + 1
    parts = pattern[end_of_plain_folder:].split("/")
    if parts[-1] == "**":
        parts.append("*")
    paths = {pattern[:end_of_plain_folder]}
    for part in parts:
        folders = [path for path in paths if os.path.isdir(base / path)]  # noqa: PTH112 - never raises
        paths = _with_subfolders(folders, base) if part == "**" else set(_children_matching(part, folders, base))
    return sorted(paths)


def _with_subfolders(folders: list[str], base: Path) -> set[str]:
    found: set[str] = set()
    for folder in sorted(folders):
        if folder in found:
            continue
        found.add(folder)
        for subfolder, _, _ in os.walk(base / folder):
            if names := Path(subfolder).relative_to(base / folder).parts:
                found.add(posixpath.join(folder, *names))
    return found


def _children_matching(part: str, folders: list[str], base: Path) -> Iterator[str]:
    """Yield the entries of the folders whose names match one part of a glob."""
    is_plain = not re.search(r"[*?[\\]", part)
    regex = compile_glob(os.path.normcase(part))
    for folder in folders:
        if is_plain:
            names = [part] if os.path.lexists(base / folder / part) else []
        else:
            _, subfolders, files = next(os.walk(base / folder), ("", [], []))  # An unreadable folder counts as empty.
            names = [name for name in subfolders + files if regex.match(os.path.normcase(name))]
        for name in names:
            yield posixpath.join(folder, name)


def is_valid(pattern: str) -> bool:
    try:
        matcher(pattern)
    except WheelcheckError:
        return False
    return True


def _validate(pattern: object) -> None:
    """Raise for a glob that could never match, because `assert_excludes` would always pass with it."""
    if not isinstance(pattern, str):
        raise WheelcheckError(f"a glob must be a string, not {pattern!r}; pass several as separate arguments")
    if not pattern.strip():
        raise WheelcheckError("a glob must not be empty")
    if pattern.endswith("/"):
        raise WheelcheckError(f"the glob {pattern!r} names a folder, and globs match files; write {pattern + '**'!r}")
    if pattern.startswith(("/", "./")) or "\\" in pattern:
        corrected = re.sub(r"^\.?/+", "", pattern.replace("\\", "/"))
        raise WheelcheckError(f"globs start at the archive's root and use forward slashes; write {corrected!r}")
    if re.search(r"^!|^\{(?:[^{}]*,)?!|(?:^|/)!\(", pattern):  # "!*.py", "{*.py,!a.py}" or "demo/!(a).py"
        raise WheelcheckError(f"the glob {pattern!r} cannot be negated with '!'; name the files that you do mean")
    if pattern != pattern.strip():
        raise WheelcheckError(f"the glob {pattern!r} has white space at an end; write {pattern.strip()!r}")
    if not {"", ".", ".."}.isdisjoint(pattern.split("/")):
        raise WheelcheckError(f"the glob {pattern!r} has '//', '.' or '..', which no path in a wheel has")
    # A misspelt placeholder, such as {dist-info} or {.data}, would be taken as plain text.
    if re.match(r"(?i)\{\.?(dist.?info|data)\}", pattern) and not pattern.startswith(("{dist_info}", "{data}")):
        raise WheelcheckError(f"the glob {pattern!r} has an unknown folder in braces; write {{dist_info}} or {{data}}")


@lru_cache(maxsize=256)
def _compile(pattern: str) -> list[re.Pattern[str]]:
    """Translate each alternative of a glob. Raise WheelcheckError if the glob is invalid or beyond a limit."""
    try:
        return [compile_glob(glob) for glob in alternatives(pattern)]
    except re.error as error:
        raise WheelcheckError(f"the glob {pattern!r} cannot be read: {error}") from None
