"""Finds new imports of standard modules that one of the wheel's operating systems lacks, such as fcntl."""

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
# A requirement with this word in its name, such as windows-curses, provides the module on Windows.
_STAND_INS = {"curses": "curses", "_curses": "curses", "readline": "readline"}
_CLASSIFIERS = {"windows": ("Microsoft",), "linux": ("POSIX", "Unix"), "macos": ("MacOS", "POSIX", "Unix")}


class AddedImport(NamedTuple):
    """A new import, in the file `path`, of a module that `system` lacks.

    `breaks` names a module that the previous release could import on that system, and this one cannot.
    """

    system: str
    path: str
    found: Import
    breaks: str | None


def added_imports(previous: WheelFile, wheel: WheelFile) -> Iterator[AddedImport]:
    """Yield the new failing imports. An old one counts only if it has come to run when the package is imported."""
    old, new = program_of(previous), program_of(wheel)
    for system in sorted(_systems(previous) & _systems(wheel)):
        if not (failing := _failing_imports(new, system)):
            continue
        failed_before = _failing_imports(old, system)
        known = {(module, found.module) for module, found in failed_before}
        unimportable = {module for module, found in failed_before if not found.guard.deferred}
        entry_modules = [name for name in _entry_modules(new) if name in old.modules]
        # Start only from the modules that could be imported on this system in the previous release.
        reached = new.reach(name for name in entry_modules if unimportable.isdisjoint(old.reach([name])))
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
    """Return the unguarded imports of modules that a system lacks, each with the name of the importing module."""
    required = [requirement.name.lower() for requirement in program.wheel.metadata.requirements]
    supplied = set()
    for name, word in _STAND_INS.items():
        if any(word in project for project in required):
            supplied.add(name)
    failing = []
    for name in sorted(_LACKS[system] - supplied):
        if program.has(name):
            continue
        for module, found in program.imports_of(name):
            if found.guard.unguarded_on(program.pythons):
                failing.append((module.name, found))
    return failing


def _entry_modules(program: Program) -> list[str]:
    targets = (entry.target[0] for entry in program.wheel.entry_points if entry.target)
    return list(dict.fromkeys([*program.roots, *targets]))


def _is_for_some_systems(program: Program, module: str) -> bool:
    """Return whether a module need not load everywhere, as with `pkg.posix` or one that is only imported guarded."""
    is_named_for_a_system = any(part.strip("_") in ALL_SYSTEM_WORDS for part in module.split(".")[1:])
    if program.is_auxiliary(module) or is_named_for_a_system:
        return True
    guards = [found.guard for _, found in program.imports_of(module)]
    return bool(guards) and not any(guard.unguarded_on(program.pythons) for guard in guards)
