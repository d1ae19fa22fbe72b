"""One module for each tool. Each has a `reader`, which `grammar` finds without any registration."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ..grammar import Grammar


@cache
def grammar() -> Grammar:
    """Import every reader in this package, and return them as one grammar."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return Grammar(module.reader for module in modules)
