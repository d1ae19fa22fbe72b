"""Decides whether a failed import shows that the module is for another system. The module's name is not used."""

from __future__ import annotations

import ast
import sys

from ..._sources.installing.venv import Venv
from ..._wheel.environments import LINUX, SYSTEMS, Environment, environments_of, may_hold
from ..code.imports import projects
from ..code.imports.requirements import Requirements
from ..code.program import program_of
from ..code.python_versions import standard
from . import raising
from .results import Frame, Trial

# The parts of the standard library that a Python may be built without, on any system.
OPTIONAL_MODULES = frozenset("tkinter _tkinter turtle readline _curses _sqlite3 _lzma _bz2 _dbm _gdbm".split())
# The modules that another runtime of Python has built in.
_RUNTIME_MODULES = frozenset("js pyodide pyodide_js __pypy__".split())
# These projects exist for only one system, which is given as its `sys.platform`.
_BINDINGS = {"pywin32": "win32", "pyobjc": "darwin"}
# The standard library has these names on only one of the common systems, which is given as its `sys.platform`.
_SYSTEM_NAMES = {
    **dict.fromkeys("windll WinDLL oledll OleDLL WINFUNCTYPE WinError HRESULT STARTUPINFO".split(), "win32"),
    **dict.fromkeys("kqueue kevent KQ_FILTER_READ KQ_FILTER_VNODE".split(), "darwin"),
}
# These parts of a shared library's path show which system the library is for.
_LIBRARY_MARKS = {".framework/": "darwin", ".dylib": "darwin", ".dll": "win32"}
_PLATFORM_TESTS = ("sys.platform", "os.name", "platform.system(")


def environment_of(venv: Venv) -> Environment:
    """Return the Python and the system of an installation. A rare system is taken to be like Linux."""
    major, minor = venv.markers["python_version"].split(".")
    version = (int(major), int(minor))
    for system in SYSTEMS:
        if system.sys_platform == venv.markers["sys_platform"]:
            return Environment(version, system)
    return Environment(version, LINUX)


def tags_allow_another_system(venv: Venv) -> bool:
    """Return whether the wheel also installs on some other system than this one."""
    return venv.wheel.platforms != {environment_of(venv).system.family}


def shows_another_system(venv: Venv, trial: Trial) -> bool:
    """Return whether a failed import shows that the module is meant for another operating system.

    It may have needed something like `winreg` or `ctypes.windll`, or have raised an error after testing `sys.platform`.
    """
    error = trial.errors[0]
    missing = _first_missing_module(trial)
    if missing and _is_only_on_other_systems(venv, missing):
        return True
    systems = set()
    if error.kind in ("AttributeError", "ImportError"):
        systems = {system for name, system in _SYSTEM_NAMES.items() if f"'{name}'" in error.text}
    elif error.kind == "OSError":
        systems = {system for mark, system in _LIBRARY_MARKS.items() if mark in error.text}
    if systems - {venv.markers["sys_platform"]}:
        return True
    return bool(trial.frames) and _refuses_the_platform(venv, trial.frames[-1])


def _first_missing_module(trial: Trial) -> str | None:
    """Return the module whose absence made the import fail.

    If the code tried `winreg` and then fell back to Python 2's `_winreg`, this is `winreg`.
    """
    if not trial.missing:
        return None
    for error in trial.errors:
        name = error.missing
        if not name:
            continue
        is_of_python_2 = name == "_winreg" or standard.library().removed.get(name) == (3, 0)
        if not is_of_python_2:
            return name
    return None


def _is_only_on_other_systems(venv: Venv, module: str) -> bool:
    """Return whether a module exists, or is required, only on systems other than this one."""
    top = module.partition(".")[0]
    here = environment_of(venv)
    if top in sys.stdlib_module_names:
        # If a standard module exists in this version of Python and is still missing, it must be for another system, as
        # `winreg` is. The exceptions are modules such as tkinter, which a Python may be built without.
        is_of_this_version = not standard.lacking(module, frozenset([here.python]))
        return module == top and is_of_this_version and top not in OPTIONAL_MODULES
    if top in _RUNTIME_MODULES:
        return True
    if system := _BINDINGS.get(projects.usual_project(module) or ""):
        return system != here.system.sys_platform
    markers = []
    for requirement in Requirements(program_of(venv.wheel)).naming(module):
        if requirement.marker is None or may_hold(requirement.marker, [here]):
            return False  # The module is required on this system too.
        markers.append(requirement.marker)
    return any(may_hold(marker, environments_of([here.python], SYSTEMS)) for marker in markers)


def _refuses_the_platform(venv: Venv, frame: Frame) -> bool:
    """Return whether a line is `assert sys.platform == ...`, or a `raise` directly under such a test."""
    for test in raising.tests_that_fail_at(venv, frame):
        code = ast.unparse(test)
        if any(expression in code for expression in _PLATFORM_TESTS):
            return True
    return False
