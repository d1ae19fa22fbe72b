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
from .trace import Touch

_PROGRAM_FOLDERS = ("bin", "sbin", "libexec")
_HANDING_OUT = (Action.NAMES, Action.KEEPS)
_FOR_WINDOWS = (".bat", ".cmd", ".exe", ".ps1")


class StuckProgram(NamedTuple):
    """A member without its executable bit. `user` is the file and line that runs it or hands it out, if any does.

    With neither a user nor a doubt, one of the wheel's scripts is named after it.
    """

    path: str
    user: tuple[str, int] | None = None
    doubt: str = ""


def stuck_commands(wheel: WheelFile) -> list[str]:
    """The programs and scripts that are installed as commands. pip keeps the mode that they have in the archive."""
    commands = (name for name in _without_the_bit(wheel) if wheel.layout.destination(name)[0] == "scripts")
    return [name for name in commands if _is_native(wheel, name) or _is_script(wheel, name)]


def is_for_the_installer(wheel: WheelFile, command: str) -> bool:
    """Whether a command starts with `#!python`, which the wheel format leaves to installers to make runnable."""
    return wheel.scanned[command].head.startswith(b"#!python")


def stuck_programs(program: Program) -> Iterator[StuckProgram]:
    """Those in the packages. A script counts only if the code runs it directly, and not through an interpreter."""
    wheel = program.wheel
    members = [name for name in _without_the_bit(wheel) if _is_native(wheel, name) or _is_script(wheel, name)]
    for name in members:
        scheme, path = wheel.layout.destination(name)
        if scheme != "site":
            continue
        touches = _touches_of(program, path)
        if any(touch.action is Action.CHANGES_MODE for touch in touches):
            continue
        users = [touch for touch in touches if touch.action is Action.RUNS]
        is_in_program_folder = posixpath.basename(posixpath.dirname(path)) in _PROGRAM_FOLDERS
        if _is_native(wheel, name):
            users += [touch for touch in touches if touch.action in _HANDING_OUT and touch.pattern == path]
            if not users and not is_in_program_folder:
                continue
        elif not (users := [touch for touch in users if touch.pattern == path]):
            continue
        user = (program.modules[users[0].module].path, users[0].line) if users else None
        is_command = any(each.name == posixpath.basename(path) for each in wheel.entry_points.scripts)
        yield StuckProgram(name, user, _doubt(program, path, bool(users), is_command))


def _doubt(program: Program, path: str, is_used: bool, is_command: bool) -> str:
    """Where the path could be followed to its use, a chmod counts only in a module that the path gets to."""
    package, touches = search(program)
    places = (path, *parents(path))
    on_the_way = (touch for touch in touches if any(fnmatchcase(place, touch.pattern) for place in places))
    suspects = {touch.module for touch in on_the_way} if is_used else package.modules.keys()
    for name in sorted(suspects):
        source = package.modules[name]
        if source.code.mentions("chmod") and not is_left_out(program, name):
            return f"{source.path} calls chmod, perhaps on it"
    return "" if is_used or is_command else "no code was found that uses it"


def _touches_of(program: Program, path: str) -> list[Touch]:
    package, touches = search(program)
    folder = posixpath.dirname(path)
    nearby = (touch for touch in touches if touch.path.startswith(folder))
    return [touch for touch in nearby if path in package.shipped.matching(touch.pattern)]


def _without_the_bit(wheel: WheelFile) -> Iterator[str]:
    """Windows has no such bit."""
    if wheel.platforms <= {"windows", "pyodide"}:
        return
    for name, member in wheel.archive.files.items():
        if not member.external_attr >> 16 & stat.S_IXUSR and not name.lower().endswith(_FOR_WINDOWS):
            yield name


def _is_native(wheel: WheelFile, name: str) -> bool:
    binary = wheel.scanned[name].binary
    if not binary or binary.format not in ("elf", "mach-o") or split_extension(name) or is_shared_library(name):
        return False
    return any(image.kind == "executable" for image in binary.images)


def _is_script(wheel: WheelFile, name: str) -> bool:
    return wheel.scanned[name].head.startswith(b"#!")
