"""Globs over archive paths: case-sensitive, anchored at the root, the same on every host."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from . import _limits
from ._errors import WheelcheckError, hide_expected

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
    regex = _compile(pattern)
    return lambda name: name == pattern or regex.match(name) is not None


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
def _compile(pattern: str) -> re.Pattern[str]:
    """Translate a glob into a regular expression. Raise WheelcheckError if it is invalid or too complex."""
    from wcmatch import glob

    if len(re.findall(r"\*+", pattern)) > _limits.GLOB_WILDCARDS:
        raise WheelcheckError(f"the glob {pattern!r} has more than {_limits.GLOB_WILDCARDS} stars, which is the limit")
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.CASE | glob.FORCEUNIX
    try:
        regexes, _ = glob.translate(pattern, flags=flags, limit=_limits.GLOB_EXPANSION)
        return re.compile("|".join(regexes) or "(?!)")
    except (re.error, RecursionError) as error:
        raise WheelcheckError(f"the glob {pattern!r} cannot be read: {error}") from None
    except Exception as error:
        if "Limit" not in type(error).__name__:  # wcmatch does not export the class
            raise
        raise WheelcheckError(
            f"the glob {pattern!r} expands to more than {_limits.GLOB_EXPANSION:,} alternatives, which is the limit"
        ) from None
