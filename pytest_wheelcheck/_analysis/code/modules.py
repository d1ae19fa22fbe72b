"""Imports of the wheel's own modules that it does not ship."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import old_imports as imports
from . import old_names as names
from .old_guards import Setting
from .old_program import OldModule, OldProgram
from .ownership import ownership_of

_MOST_OWN_NAMES = 100
_PLATFORM_WORD = (
    r"(?i)(?:^|[._])(?:win(?:32|64|dows)?|nt|posix|unix|linux|darwin|mac(?:osx?)?|osx|android|ios|java"
    r"|pypy|cffi|cuda|rocm|gpu)(?:[._]|$)"
)


class ModuleUse(NamedTuple):
    """A confirmed import of something absent. `origin` is the root whose import runs into it, if any does."""

    name: str
    path: str
    line: int
    origin: str | None


def missing(program: OldProgram) -> dict[str, list[ModuleUse]]:
    """Each absent package or module, with the imports that would fail for want of it."""
    found: dict[str, list[ModuleUse]] = {}
    for importer, suspects in _suspects(program).items():
        if _matters(program, importer):
            for name, gap in suspects.items():
                if use := _confirm(program, program.modules[importer], name):
                    found.setdefault(gap, []).append(use)
    return {gap: uses for gap, uses in found.items() if not ownership_of(program).is_inside_an_extension(gap)}


def _suspects(program: OldProgram) -> dict[str, dict[str, str]]:
    """For each module, the absent names that it seems to import, each with its gap."""
    wanted: dict[str, list[str]] = {}
    for module, takers in program.importers.items():
        if not program.has(module):
            wanted.setdefault(module, []).extend(importer for importer, _ in takers)
        elif module not in program.modules or program.modules[module].package == module:
            importers = dict(program.takers(module))
            for member in _unbound(program, module, importers):
                wanted.setdefault(f"{module}.{member}", []).extend(importers[member])
    suspects: dict[str, dict[str, str]] = {}
    for name, modules in wanted.items():
        if gap := ownership_of(program).gap(name):
            for importer in modules:
                suspects.setdefault(importer, {})[name] = _widened(program, gap)
    return suspects


def _unbound(program: OldProgram, package: str, importers: dict[str, list[str]]) -> set[str]:
    """Of the names taken from a package, those that are neither a submodule nor set by its __init__."""
    members = {member for member in importers if member != "*" and not program.has(f"{package}.{member}")}
    if not (module := program.modules.get(package)):
        return set() if package in program.layout.modules else members
    members.difference_update(*(each.names for each in program.mentions.get(package, ()) if each.module != package))
    unbound = names.lacking(program, module, members) if members else set()
    # What an __init__ takes from itself has to be there by then, whatever it does later.
    for member in sorted(member for member in members - unbound if package in importers[member])[:_MOST_OWN_NAMES]:
        for found, setting in program.confirmed(module, member):
            if found.module == package and member in found.names and not setting.deferred:
                if names.lacking(program, module, {member}, found.statement.start):
                    importers[member] = [package]
                    unbound.add(member)
                break
    return unbound


def _widened(program: OldProgram, gap: str) -> str:
    """A folder that has lost its __init__.py along with other modules is one fault."""
    folder = gap.rpartition(".")[0]
    return folder if "." in folder and folder not in program.layout.modules else gap


def _matters(program: OldProgram, name: str) -> bool:
    """Whether a module is there for users to import on every platform."""
    is_doubtful = program.is_aside(name) or re.search(_PLATFORM_WORD, name)
    return not is_doubtful or name in program.on_import.reached


def _confirm(program: OldProgram, module: OldModule, name: str) -> ModuleUse | None:
    """The gravest unguarded import of a name in a module."""
    uses = []
    for statement, setting in _imports_of(program, module, name):
        if setting.pythons and _has_no_alternative(program, module, setting):
            origin = None if setting.deferred else program.on_import.origin(module.name)
            # Away from the package's own import, an explained failure marks an optional feature.
            is_optional = setting.explained or re.search(_PLATFORM_WORD, f"{module.name}.{name}")
            if origin or not (is_optional or program.is_aside(module.name)):
                uses.append((not origin, statement, origin))
                if not setting.deferred:
                    break
    if not uses:
        return None
    _, offset, origin = min(uses, key=lambda use: use[:2])
    return ModuleUse(name, module.path, program.source(module).line_number(offset), origin)


def _imports_of(program: OldProgram, module: OldModule, name: str) -> Iterator[tuple[int, Setting]]:
    package, _, last = name.rpartition(".")
    for found, setting in program.confirmed(module, last):
        if found.module == name or (found.module == package and last in found.names):
            yield found.statement.start, setting


def _has_no_alternative(program: OldProgram, module: OldModule, setting: Setting) -> bool:
    """A fallback runs only if the first choice is absent too."""
    if not setting.fallback_for:
        return True
    first_choices = imports.imports_in(program.source(module), setting.fallback_for, module.package)
    return any(ownership_of(program).gap(found.module) for found in first_choices)
