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
from .trace import Touch, trace


class Search(NamedTuple):
    """A wheel's modules, and the paths that they touch."""

    package: Package
    touches: list[Touch]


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
    return not usage_of(program).is_for_users(module)


def _is_lost(reference: weakref.ref[Program], dotted: str) -> bool:
    program = reference()
    return program is not None and ownership_of(program).gap(dotted) is not None


def places_given_up(program: Program) -> list[Location]:
    """The lines that read more files than the search follows."""
    package, touches = search(program)
    cut_short = [touch for touch in touches if touch.stands_for_omitted_reads]
    return sorted({Location(package.modules[touch.module].path, touch.line) for touch in cut_short})
