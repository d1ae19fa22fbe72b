"""The rules: checks that need no arguments. There is one module for each family."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..rule import Rule
from . import (
    archive,
    assets,
    binaries,
    code,
    comparison,
    data,
    layout,
    litter,
    loading,
    log,
    metadata,
    optional,
    portability,
    pythons,
    record,
    release,
    running,
    sdist,
    sdist_versions,
    settings,
    source,
    typing,
    upload,
)

# The families are in the order of the report, which puts a cause before its consequences.
_FAMILIES = (
    archive,
    record,
    metadata,
    layout,
    pythons,
    code,
    data,
    assets,
    typing,
    litter,
    portability,
    binaries,
    loading,
    source,
    comparison,
    log,
    running,
    sdist,
    sdist_versions,
    release,
    upload,
    optional,
    settings,
)


def _all_rules() -> Iterator[Rule]:
    for family in _FAMILIES:
        for value in vars(family).values():
            if isinstance(value, Rule):
                yield value


def _by_name(rules: Sequence[Rule]) -> dict[str, Rule]:
    """Map each name to its rule. A rule that checks both wheels and sdists is listed once, in its wheel version."""
    names_of_wheel_rules = {rule.name for rule in rules if rule.subject == "wheel"}
    by_name = {}
    for rule in rules:
        if rule.subject == "wheel" or rule.name not in names_of_wheel_rules:
            by_name[rule.name] = rule
    return by_name


ALL_RULES = tuple(_all_rules())
RULES = _by_name(ALL_RULES)
