"""One search of a wheel's code, which the rules share."""

from __future__ import annotations

import weakref
from functools import partial
from typing import NamedTuple

from ...._finding import Location
from ..imports.ownership import ownership_of
from ..imports.usage import usage_of
from ..program import Program
from .accesses import PathAccess
from .package import CodeFile, Package
from .trace import trace


class Search(NamedTuple):
    """A wheel's modules, and every use that they make of a path."""

    package: Package
    accesses: list[PathAccess]


_searches: weakref.WeakKeyDictionary[Program, Search] = weakref.WeakKeyDictionary()


def search(program: Program) -> Search:
    """Return the result of searching a wheel's code for paths. The search runs once for each program."""
    if program not in _searches:
        package = _package_of(program)
        accesses = trace(package, lambda module: is_left_out(program, module))
        program.reader.save()
        _searches[program] = Search(package, accesses)
    return _searches[program]


def is_left_out(program: Program, module: str) -> bool:
    """Return whether the search for paths skips a module because users do not run it, as with tests and examples."""
    return not usage_of(program).is_for_users(module)


def _package_of(program: Program) -> Package:
    modules = {}
    for name, summary in program.summaries.items():
        module = program.modules[name]
        modules[name] = CodeFile(module.path, module.package, summary)
    # `_searches` holds the package, so a strong reference from the package would keep the program alive for ever.
    is_missing_module = partial(_is_missing_module, weakref.ref(program))
    wheel = program.wheel
    return Package(wheel.name, program.layout, wheel.platforms, modules, is_missing_module, program.reader.outline)


def _is_missing_module(reference: weakref.ref[Program], dotted: str) -> bool:
    """Return whether the wheel lacks a module that it should have shipped."""
    program = reference()
    return program is not None and ownership_of(program).gap(dotted) is not None


def lines_over_the_limit(program: Program) -> list[Location]:
    """Return the lines that read more files than the search follows."""
    package, accesses = search(program)
    locations = set()
    for access in accesses:
        if access.stands_for_omitted_reads:
            locations.add(Location(package.modules[access.module].path, access.line))
    return sorted(locations)
