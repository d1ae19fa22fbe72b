"""One search of a wheel's code, which the rules share."""

from __future__ import annotations

import weakref
from functools import partial
from typing import NamedTuple

from ...._wheel.paths import Kind, kinds_of_module
from ..imports.ownership import ownership_of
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
        package = Package(program.layout, program.wheel.platforms, modules, is_lost)
        _searches[program] = Search(package, trace(package, partial(is_aside, program)))
    return _searches[program]


def is_aside(program: Program, module: str) -> bool:
    return program.is_aside(module) and module not in program.on_import and not _loads_templates(program, module)


def _loads_templates(program: Program, module: str) -> bool:
    """Whether a module such as `templates.py` is no template itself, since ordinary code imports it."""
    package = module.rpartition(".")[0]
    if not kinds_of_module(module) & Kind.TEMPLATE or program.is_aside(package):
        return False
    return any(not program.is_aside(importer.name) for importer, _ in program.imports_of(module))


def _is_lost(reference: weakref.ref[Program], dotted: str) -> bool:
    program = reference()
    return program is not None and ownership_of(program).gap(dotted) is not None
