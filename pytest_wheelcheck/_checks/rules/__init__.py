"""The rules: checks that need no arguments. There is one module for each family."""

from __future__ import annotations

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
    settings,
    source,
    typing,
    upload,
)

# In the order of the report: a cause comes before what may follow from it.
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
    release,
    upload,
    optional,
    settings,
)

ALL_RULES = tuple(rule for family in _FAMILIES for rule in vars(family).values() if isinstance(rule, Rule))
_FOR_WHEELS = {rule.name for rule in ALL_RULES if rule.subject == "wheel"}
# A rule that judges both wheels and sdists is here once, as the wheel's.
RULES = {rule.name: rule for rule in ALL_RULES if rule.subject == "wheel" or rule.name not in _FOR_WHEELS}
