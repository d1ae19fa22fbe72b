"""The rules: pure functions from evidence to problems, one module for each family."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from .rule import Rule

# In the order of the report: a cause comes before what may follow from it.
FAMILIES = (
    "archive",
    "record",
    "metadata",
    "layout",
    "code",
    "typing",
    "litter",
    "portability",
    "binaries",
    "comparison",
    "log",
    "upload",
    "optional",
)


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule, by name."""
    modules = [import_module(f"{__name__}.{family}") for family in FAMILIES]
    return {rule.name: rule for module in modules for rule in vars(module).values() if isinstance(rule, Rule)}
