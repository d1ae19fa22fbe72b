"""Shipped programs that cannot be run, because the archive does not mark them as executable."""

from __future__ import annotations

import posixpath
import stat
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...._wheel.layout import is_shared_library, parents, split_extension
from ...._wheel.wheelfile import WheelFile
from ..program import Program
from .accesses import PathAccess
from .actions import Action
from .outline import PathStep
from .search import is_left_out, search

_PROGRAM_FOLDERS = ("bin", "sbin", "libexec")
# With these actions, the code returns or stores the path of a program, so that other code can run the program.
_HANDING_OUT = (Action.NAMES, Action.KEEPS)
_FOR_WINDOWS = (".bat", ".cmd", ".exe", ".ps1")


class NonExecutableProgram(NamedTuple):
    """A member without its executable bit.

    user: the file and line that runs the program or returns its path, if any does.
    caveat: why the missing bit may do no harm.
    With neither a user nor a caveat, the program has the same name as one of the wheel's entry point scripts.
    """

    path: str
    user: tuple[str, int] | None = None
    caveat: str = ""


def non_executable_commands(wheel: WheelFile) -> list[str]:
    """Return the programs in '.data/scripts' without an executable bit. pip keeps the archive's file mode."""
    commands = []
    for name in _without_the_bit(wheel):
        scheme, _ = wheel.layout.destination(name)
        if scheme == "scripts" and _is_program(wheel, name):
            commands.append(name)
    return commands


def is_for_the_installer(wheel: WheelFile, command: str) -> bool:
    """Return whether a script starts with `#!python`.

    The wheel format leaves it to the installer to rewrite that line and to make such a script runnable.
    """
    return wheel.scanned[command].head.startswith(b"#!python")


def non_executable_programs(program: Program) -> Iterator[NonExecutableProgram]:
    """Yield the programs inside packages that are meant to be run, but are not marked as executable.

    A script counts only if the code runs it directly. `python tool.py` and `sh tool.sh` need no executable bit.
    """
    wheel = program.wheel
    for name in _without_the_bit(wheel):
        if not _is_program(wheel, name):
            continue
        scheme, path = wheel.layout.destination(name)
        if scheme != "site":
            continue
        accesses = _accesses_to(program, path)
        if any(access.action is Action.CHANGES_MODE for access in accesses):
            continue
        is_native = _is_native(wheel, name)
        user = _first_use_as_program(path, accesses, is_native)
        if user:
            location = (program.modules[user.module].path, user.line)
            yield NonExecutableProgram(name, location, _caveat_if_used(program, path))
        elif is_native and posixpath.basename(posixpath.dirname(path)) in _PROGRAM_FOLDERS:
            yield NonExecutableProgram(name, None, _caveat_if_unused(program, path))


def _first_use_as_program(path: str, accesses: list[PathAccess], is_native: bool) -> PathAccess | None:
    """Return the first access that shows that a file is meant to be run, if there is one.

    For a script, the code must run its exact path. For a native program, it is also enough that the code runs a partly
    unknown path that matches, such as 'demo/bin/*', or that it returns or stores the exact path.
    """
    for access in accesses:
        if access.action is Action.RUNS and (is_native or access.pattern == path):
            return access
    if is_native:
        for access in accesses:
            if access.action in _HANDING_OUT and access.pattern == path:
                return access
    return None


def _caveat_if_used(program: Program, path: str) -> str:
    """Return why a program that the code runs may work although it is not marked as executable, or ''.

    The reason is that a module which uses the program's path, or a folder above it, also calls chmod.
    """
    path_and_folders = (path, *parents(path))
    accesses = search(program).accesses
    modules = {access.module for access in accesses if _matches_any(access.pattern, path_and_folders)}
    return _chmod_caveat(program, modules)


def _caveat_if_unused(program: Program, path: str) -> str:
    """Return why a missing executable bit may be harmless, for a program that no code was found to run.

    Either some module calls chmod, or the program may be unused. Return '' if no module calls chmod and an entry point
    script has the program's name, since that script probably runs it.
    """
    if caveat := _chmod_caveat(program, search(program).package.modules):
        return caveat
    is_command = any(script.name == posixpath.basename(path) for script in program.wheel.entry_points.scripts)
    return "" if is_command else "no code was found that uses it"


def _chmod_caveat(program: Program, modules: Iterable[str]) -> str:
    """Return a caveat that names the first of these modules that calls chmod, or '' if none does."""
    package = search(program).package
    for name in sorted(modules):
        source = package.modules[name]
        if not source.summary.path_words.has("chmod") or is_left_out(program, name):
            continue
        if any(map(_is_chmod, package.outline(name).steps)):
            return f"{source.path} calls chmod, perhaps on it"
    return ""


def _is_chmod(step: PathStep) -> bool:
    """Return whether a step is `anything.chmod`, or that name from an import or a star import."""
    return step.operation in ("attribute", "import", "free") and step.text.rpartition(".")[2] == "chmod"


def _matches_any(pattern: str, paths: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path, pattern) for path in paths)


def _accesses_to(program: Program, path: str) -> list[PathAccess]:
    """Return the accesses whose pattern matches a shipped file."""
    package, accesses = search(program)
    folder = posixpath.dirname(path)
    matching = []
    for access in accesses:
        if access.path.startswith(folder) and path in package.shipped.matching(access.pattern):
            matching.append(access)
    return matching


def _without_the_bit(wheel: WheelFile) -> Iterator[str]:
    """Yield the members that are not marked as executable. A wheel for Windows or Pyodide needs no such mark."""
    if wheel.platforms <= {"windows", "pyodide"}:
        return
    for name, member in wheel.archive.files.items():
        mode = member.external_attr >> 16
        if not mode & stat.S_IXUSR and not name.lower().endswith(_FOR_WINDOWS):
            yield name


def _is_program(wheel: WheelFile, name: str) -> bool:
    """Return whether a member is a native program, or a script with a `#!` line."""
    return _is_native(wheel, name) or wheel.scanned[name].head.startswith(b"#!")


def _is_native(wheel: WheelFile, name: str) -> bool:
    """Return whether a member is an ELF or Mach-O executable, and is not named like an extension or a library."""
    binary = wheel.scanned[name].binary
    if not binary or binary.format not in ("elf", "mach-o"):
        return False
    if split_extension(name) or is_shared_library(name):
        return False
    return any(image.kind == "executable" for image in binary.images)
