"""One search of a wheel's code, which the rules share."""

from __future__ import annotations

import weakref
from functools import partial
from typing import NamedTuple

from ...._finding import Location
from ..imports.ownership import ownership_of
from ..imports.usage import usage_of
from ..program import Program
from .package import CodeFile, Package
from .trace import PathAccess, trace


class Search(NamedTuple):
    """A wheel's modules, and every use that they make of a path."""

    package: Package
    accesses: list[PathAccess]


_searches: weakref.WeakKeyDictionary[Program, Search] = weakref.WeakKeyDictionary()


def search(program: Program) -> Search:
    if program not in _searches:
        modules = {
            name: CodeFile(program.modules[name].path, program.modules[name].package, summary.files)
            for name, summary in program.summaries.items()
        }
        is_lost = partial(_is_lost, weakref.ref(program))
        package = Package(program.wheel.name, program.layout, program.wheel.platforms, modules, is_lost)
        _searches[program] = Search(package, trace(package, partial(is_left_out, program)))
    return _searches[program]


def is_left_out(program: Program, module: str) -> bool:
    """Return whether users do not run a module, as they do not run tests."""
    return not usage_of(program).is_for_users(module)


def _is_lost(reference: weakref.ref[Program], dotted: str) -> bool:
    program = reference()
    return program is not None and ownership_of(program).gap(dotted) is not None


def lines_over_the_limit(program: Program) -> list[Location]:
    """Return the lines that read more files than the search follows."""
    package, accesses = search(program)
    cut_short = [access for access in accesses if access.stands_for_omitted_reads]
    return sorted({Location(package.modules[access.module].path, access.line) for access in cut_short})
