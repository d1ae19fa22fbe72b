"""Shipped programs that cannot be run, because the archive does not mark them as executable."""

from __future__ import annotations

import posixpath
import stat
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...._wheel.layout import is_shared_library, parents, split_extension
from ...._wheel.wheelfile import WheelFile
from ..program import Program
from .actions import Action
from .search import is_left_out, search
from .trace import PathAccess

_PROGRAM_FOLDERS = ("bin", "sbin", "libexec")
_HANDING_OUT = (Action.NAMES, Action.KEEPS)
_FOR_WINDOWS = (".bat", ".cmd", ".exe", ".ps1")


class NonExecutableProgram(NamedTuple):
    """A member without its executable bit.

    user: the file and line that runs the program or returns its path, if any does.
    caveat: why this may do no harm. With neither a user nor a caveat, one of the wheel's scripts is named after it.
    """

    path: str
    user: tuple[str, int] | None = None
    caveat: str = ""


def non_executable_commands(wheel: WheelFile) -> list[str]:
    """The programs and scripts that are installed as commands. pip keeps the mode that they have in the archive."""
    commands = (name for name in _without_the_bit(wheel) if wheel.layout.destination(name)[0] == "scripts")
    return [name for name in commands if _is_native(wheel, name) or _is_script(wheel, name)]


def is_for_the_installer(wheel: WheelFile, command: str) -> bool:
    """Whether a command starts with `#!python`, which the wheel format leaves to installers to make runnable."""
    return wheel.scanned[command].head.startswith(b"#!python")


def non_executable_programs(program: Program) -> Iterator[NonExecutableProgram]:
    """Yield the programs in packages that lack the bit. A script counts only if it is run without an interpreter."""
    wheel = program.wheel
    members = [name for name in _without_the_bit(wheel) if _is_native(wheel, name) or _is_script(wheel, name)]
    for name in members:
        scheme, path = wheel.layout.destination(name)
        if scheme != "site":
            continue
        accesses = _accesses_to(program, path)
        if any(access.action is Action.CHANGES_MODE for access in accesses):
            continue
        users = [access for access in accesses if access.action is Action.RUNS]
        is_in_program_folder = posixpath.basename(posixpath.dirname(path)) in _PROGRAM_FOLDERS
        if _is_native(wheel, name):
            users += [access for access in accesses if access.action in _HANDING_OUT and access.pattern == path]
            if not users and not is_in_program_folder:
                continue
        else:
            users = [access for access in users if access.pattern == path]
            if not users:
                continue
        user = (program.modules[users[0].module].path, users[0].line) if users else None
        is_command = any(each.name == posixpath.basename(path) for each in wheel.entry_points.scripts)
        yield NonExecutableProgram(name, user, _caveat(program, path, bool(users), is_command))


def _caveat(program: Program, path: str, is_used: bool, is_command: bool) -> str:
    """Return why a program may work without the bit, or ''.

    A call of chmod may set the bit. If a use of the program was found, only modules that use its path are searched
    for one. Otherwise all modules are.
    """
    package, accesses = search(program)
    path_and_folders = (path, *parents(path))
    related = (access for access in accesses if _matches_any(access.pattern, path_and_folders))
    suspects = {access.module for access in related} if is_used else package.modules.keys()
    for name in sorted(suspects):
        source = package.modules[name]
        if source.code.mentions("chmod") and not is_left_out(program, name):
            return f"{source.path} calls chmod, perhaps on it"
    return "" if is_used or is_command else "no code was found that uses it"


def _matches_any(pattern: str, paths: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path, pattern) for path in paths)


def _accesses_to(program: Program, path: str) -> list[PathAccess]:
    package, accesses = search(program)
    folder = posixpath.dirname(path)
    nearby = (access for access in accesses if access.path.startswith(folder))
    return [access for access in nearby if path in package.shipped.matching(access.pattern)]


def _without_the_bit(wheel: WheelFile) -> Iterator[str]:
    """Yield the members that are not marked as executable. A wheel for Windows or Pyodide needs no such mark."""
    if wheel.platforms <= {"windows", "pyodide"}:
        return
    for name, member in wheel.archive.files.items():
        mode = member.external_attr >> 16
        if not mode & stat.S_IXUSR and not name.lower().endswith(_FOR_WINDOWS):
            yield name


def _is_native(wheel: WheelFile, name: str) -> bool:
    binary = wheel.scanned[name].binary
    if not binary or binary.format not in ("elf", "mach-o") or split_extension(name) or is_shared_library(name):
        return False
    return any(image.kind == "executable" for image in binary.images)


def _is_script(wheel: WheelFile, name: str) -> bool:
    return wheel.scanned[name].head.startswith(b"#!")
