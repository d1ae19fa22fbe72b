"""One module for each tool. Each has a `reader`, which `grammar` finds without any registration."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ..grammar import Grammar


@cache
def grammar() -> Grammar:
    return Grammar(import_module(f"{__name__}.{module.name}").reader for module in iter_modules(__path__))
