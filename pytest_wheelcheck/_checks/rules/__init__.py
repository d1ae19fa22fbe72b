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
    running,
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
    upload,
    optional,
)

RULES = {rule.name: rule for family in _FAMILIES for rule in vars(family).values() if isinstance(rule, Rule)}
