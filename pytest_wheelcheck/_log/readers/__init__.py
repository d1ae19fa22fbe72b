"""One module for each tool. A module here that has a `reader` is found by itself."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ..grammar import Grammar


@cache
def grammar() -> Grammar:
    return Grammar(import_module(f"{__name__}.{module.name}").reader for module in iter_modules(__path__))
