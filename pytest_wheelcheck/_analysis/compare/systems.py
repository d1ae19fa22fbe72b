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
_MISSING_MODULES = {
    "windows": frozenset([*_UNIX_ONLY.split(), "_scproxy"]),
    "linux": frozenset([*_WINDOWS_ONLY.split(), "_scproxy"]),
    "macos": frozenset(_WINDOWS_ONLY.split()),
}
# A requirement can supply these standard modules on a system that lacks them, as windows-curses does. Each module maps
# to the word that such a requirement has in its name.
_SUBSTITUTE_WORDS = {"curses": "curses", "_curses": "curses", "readline": "readline"}
_CLASSIFIERS = {"windows": ("Microsoft",), "linux": ("POSIX", "Unix"), "macos": ("MacOS", "POSIX", "Unix")}


class AddedImport(NamedTuple):
    """A new import, in the file `path`, of a module that `system` lacks.

    `breaks` names a module that the previous release could import on that system, and this one cannot.
    """

    system: str
    path: str
    statement: Import
    breaks: str | None


def added_imports(previous: WheelFile, wheel: WheelFile) -> Iterator[AddedImport]:
    """Yield the imports that are new in this release and fail on some system, such as `import fcntl` on Windows.

    An import that the previous release had too is yielded only if importing the package runs it in this release and did
    not before.
    """
    old, new = program_of(previous), program_of(wheel)
    for system in sorted(_systems(previous) & _systems(wheel)):
        yield from _added_on(system, old, new)


def _added_on(system: str, old: Program, new: Program) -> Iterator[AddedImport]:
    """Yield the results of `added_imports` for one operating system."""
    failing = _failing_imports(new, system)
    if not failing:
        return
    failed_before = set()
    unimportable_before = set()
    for module, statement in _failing_imports(old, system):
        failed_before.add((module, statement.module))
        if not statement.guard.deferred:
            unimportable_before.add(module)

    def was_importable(module: str) -> bool:
        """Return whether the previous release had the module, and could import it on this system."""
        return module in old.modules and unimportable_before.isdisjoint(old.reach([module]))

    entry_modules = [module for module in _entry_modules(new) if was_importable(module)]
    reached = new.reach(entry_modules)
    for module, statement in failing:
        path = new.modules[module].path
        runs_on_import = not statement.guard.deferred
        if runs_on_import and module in reached:
            yield AddedImport(system, path, statement, breaks=reached[module].root)
            continue
        is_new = (module, statement.module) not in failed_before
        if not is_new or _is_for_some_systems(new, module) or module in unimportable_before:
            continue
        # A module with a name such as `unix_events` was probably never meant for this system, so it is not called
        # broken.
        is_broken = runs_on_import and was_importable(module) and not names_a_system(path)
        yield AddedImport(system, path, statement, breaks=module if is_broken else None)


def disclaims(wheel: WheelFile, system: str) -> bool:
    """Return whether the wheel's classifiers name operating systems, and leave this system out."""
    named = set()
    for classifier in wheel.metadata.get_all("Classifier"):
        if classifier.startswith("Operating System :: "):
            named.add(classifier.split(" :: ")[1])
    return bool(named) and named.isdisjoint(("OS Independent", *_CLASSIFIERS[system]))


def _systems(wheel: WheelFile) -> set[str]:
    """Return the common systems on which the wheel installs."""
    if "pure" in wheel.platforms:
        return set(_MISSING_MODULES)
    return {system for system in _MISSING_MODULES if system in wheel.platforms}


def _failing_imports(program: Program, system: str) -> list[tuple[str, Import]]:
    """Return the unguarded imports of modules that a system lacks, each with the name of the importing module."""
    required = [requirement.name.lower() for requirement in program.wheel.metadata.requirements]
    supplied = set()
    for name, word in _SUBSTITUTE_WORDS.items():
        if any(word in project for project in required):
            supplied.add(name)
    failing = []
    for name in sorted(_MISSING_MODULES[system] - supplied):
        if program.has(name):
            continue
        for module, statement in program.imports_of(name):
            if statement.guard.unguarded_on(program.pythons):
                failing.append((module.name, statement))
    return failing


def _entry_modules(program: Program) -> list[str]:
    """Return the modules at which users start: the top-level modules, and the targets of entry points."""
    targets = [entry.target[0] for entry in program.wheel.entry_points if entry.target]
    return list(dict.fromkeys([*program.roots, *targets]))


def _is_for_some_systems(program: Program, module: str) -> bool:
    """Return whether it is acceptable for a module to fail to import on some systems.

    That holds for tests, examples and vendored code, for a name such as `pkg.posix`, and for a module that is imported
    only under a `try` or an `if`.
    """
    is_named_for_a_system = any(part.strip("_") in ALL_SYSTEM_WORDS for part in module.split(".")[1:])
    if program.is_auxiliary(module) or is_named_for_a_system:
        return True
    imports = program.imports_of(module)
    if not imports:
        return False
    return not any(statement.guard.unguarded_on(program.pythons) for _, statement in imports)
