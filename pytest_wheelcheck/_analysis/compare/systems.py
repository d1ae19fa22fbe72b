"""Imports that a release adds, of standard modules which one of its operating systems lacks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._wheel.platform_words import ALL_SYSTEM_WORDS
from ..._wheel.wheelfile import WheelFile
from ..code.imports.statements import Import
from ..code.program import Program, program_of
from .release import names_a_system

_UNIX_ONLY = (
    "crypt curses _curses fcntl grp nis posix _posixsubprocess pty pwd readline resource spwd syslog termios tty"
)
_WINDOWS_ONLY = "msilib msvcrt nt _overlapped _winapi winreg winsound"
_LACKS = {
    "windows": frozenset([*_UNIX_ONLY.split(), "_scproxy"]),
    "linux": frozenset([*_WINDOWS_ONLY.split(), "_scproxy"]),
    "macos": frozenset(_WINDOWS_ONLY.split()),
}
# Projects that give Windows one of those modules.
_STAND_INS = {"curses": "curses", "_curses": "curses", "readline": "readline"}
_CLASSIFIERS = {"windows": ("Microsoft",), "linux": ("POSIX", "Unix"), "macos": ("MacOS", "POSIX", "Unix")}


class AddedImport(NamedTuple):
    """`breaks` is a module that could be imported on the system in the previous release, and no longer can."""

    system: str
    path: str
    found: Import
    breaks: str | None


def added_imports(previous: WheelFile, wheel: WheelFile) -> Iterator[AddedImport]:
    """Those that the previous release had are left out, unless they have come to run on import."""
    old, new = program_of(previous), program_of(wheel)
    for system in sorted(_systems(previous) & _systems(wheel)):
        if not (failing := _failing_imports(new, system)):
            continue
        failed_before = _failing_imports(old, system)
        known = {(module, found.module) for module, found in failed_before}
        unimportable = {module for module, found in failed_before if not found.guard.deferred}
        entrances = [name for name in _entrances(new) if name in old.modules]
        reached = new.reach(name for name in entrances if unimportable.isdisjoint(old.reach([name])))
        for module, found in failing:
            is_new = (module, found.module) not in known
            breaks = None
            if module in reached and not found.guard.deferred:
                breaks = reached[module].root
            elif not is_new or _is_for_some_systems(new, module) or module in unimportable:
                continue
            elif module in old.modules and not found.guard.deferred and unimportable.isdisjoint(old.reach([module])):
                # A name such as `unix_events` suggests that the module was never for this system, which makes a note.
                breaks = None if names_a_system(new.modules[module].path) else module
            yield AddedImport(system, new.modules[module].path, found, breaks)


def disclaims(wheel: WheelFile, system: str) -> bool:
    """Whether the classifiers name operating systems, and not this one."""
    classifiers = wheel.metadata.get_all("Classifier")
    named = {text.split(" :: ")[1] for text in classifiers if text.startswith("Operating System :: ")}
    return bool(named) and named.isdisjoint(("OS Independent", *_CLASSIFIERS[system]))


def _systems(wheel: WheelFile) -> set[str]:
    return {system for system in _LACKS if not wheel.platforms.isdisjoint(("pure", system))}


def _failing_imports(program: Program, system: str) -> list[tuple[str, Import]]:
    """The unguarded imports of what a system lacks, each with the name of the module that it is in."""
    required = [one.name.lower() for one in program.wheel.metadata.requirements]
    supplied = {name for name, word in _STAND_INS.items() if any(word in project for project in required)}
    return [
        (module.name, found)
        for name in sorted(_LACKS[system] - supplied)
        if not program.has(name)
        for module, found in program.imports_of(name)
        if found.guard.unguarded_on(program.pythons)
    ]


def _entrances(program: Program) -> list[str]:
    targets = (entry.target[0] for entry in program.wheel.entry_points if entry.target)
    return list(dict.fromkeys([*program.roots, *targets]))


def _is_for_some_systems(program: Program, module: str) -> bool:
    """Whether a module is not meant to load everywhere: as `pkg.posix` is not, or one whose imports are all guarded."""
    is_named_for_a_system = any(part.strip("_") in ALL_SYSTEM_WORDS for part in module.split(".")[1:])
    if program.is_auxiliary(module) or is_named_for_a_system:
        return True
    guards = [found.guard for _, found in program.imports_of(module)]
    return bool(guards) and not any(guard.unguarded_on(program.pythons) for guard in guards)
