"""Which rules run, from `select`, `ignore` and the profile."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from .._checks.rule import Rule
from .._checks.rules import RULES
from .._errors import WheelcheckError, hide_expected
from .._text import did_you_mean

__tracebackhide__ = hide_expected


class Selection(NamedTuple):
    """`named` are the rules asked for by their own names, which may not be skipped."""

    rules: tuple[Rule, ...]
    named: frozenset[str]


def expand(names: Iterable[str]) -> set[str]:
    """The rules meant by rule names, globs over them, and the word 'default'."""
    rules = RULES
    found: set[str] = set()
    for name in names:
        if name == "default":
            meant = {rule.name for rule in rules.values() if rule.group == "default"}
        else:
            meant = {known for known in rules if fnmatchcase(known, str(name))}
        if not meant:
            raise WheelcheckError(f"unknown rule {name!r}{did_you_mean(str(name), rules)}; see `wheelcheck rules`")
        found |= meant
    return found


def choose(
    select: Iterable[str] = (), ignore: Iterable[str] = (), profile: str | None = None, unless_named: Iterable[str] = ()
) -> Selection:
    """`select` replaces the default rules, a profile adds its own, and `ignore` has the last word.

    The rules in `unless_named` are ignored too, except where `select` has their very names.
    """
    select = tuple(select)
    rules = RULES.values()
    wanted = expand(select or ["default"]) | {rule.name for rule in rules if rule.group == profile}
    wanted -= expand(ignore) | (expand(unless_named) - set(select))
    if not wanted:
        raise WheelcheckError("every selected rule is also ignored, so nothing would be checked")
    return Selection(tuple(rule for rule in rules if rule.name in wanted), frozenset(select) & wanted)
