"""Why a module is not tried, and why one that fails to import may be sound all the same.

Each answer is a few words that follow a count, as in "3 for another platform".
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._sources.installing.venv import Venv
from ..._wheel.environments import applies
from ..._wheel.metadata import extras_of
from ..._wheel.paths import Kind, kinds_of, kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from ..code.imports import projects
from ..code.imports.usage import Exposure, usage_of
from ..code.program import program_of
from ..code.python_versions import standard
from .results import Frame, Trial

OTHER_PLATFORM = "for another platform"
PRIVATE = "private"
EXTRA = "in need of an extra"

# The parts of the standard library that only some systems have, and those that a Python may be built without.
_SYSTEM_MODULES = frozenset(
    "winreg _winapi winsound msvcrt msilib _msi nt _overlapped _wmi _scproxy fcntl termios tty pty pwd grp resource "
    "posix syslog js pyodide pyodide_js java __pypy__".split()
)
_OPTIONAL_MODULES = frozenset("tkinter _tkinter turtle _curses readline _sqlite3 _lzma _bz2 _dbm _gdbm".split())
_BINDINGS = {"pywin32": "win32", "pyobjc": "darwin"}
_WINDOWS_NAMES = ("windll", "WinDLL", "oledll", "OleDLL", "WINFUNCTYPE", "WinError", "HRESULT", "STARTUPINFO")
# A value of sys.platform, to the markers that go with it and the words for it in the names of modules.
_SYSTEMS = {
    "win32": ({"platform_system": "Windows", "os_name": "nt"}, "win win32 win64 windows winapi nt"),
    "darwin": ({"platform_system": "Darwin", "os_name": "posix"}, "darwin macos macosx osx cocoa posix unix"),
    "linux": ({"platform_system": "Linux", "os_name": "posix"}, "linux inotify posix unix"),
    "emscripten": ({"platform_system": "Emscripten", "os_name": "posix"}, "emscripten pyodide"),
    "other": ({}, "android ios bsd freebsd openbsd netbsd kqueue sunos solaris aix cygwin jython"),
}
_PLATFORM_TESTS = ("sys.platform", "os.name", "platform.system(")
_TEST_TOOLS = frozenset("pytest _pytest hypothesis mock nose".split())


def why_not_tried(wheel: WheelFile, module: str, path: str) -> str | None:
    """`path` is the module's file in site-packages."""
    parts = module.split(".")
    folders = kinds_of_folders(path, wheel.name)
    if parts[-1] == "__main__":
        return "named __main__"
    if kinds_of(path, wheel.name) & Kind.TEST and canonicalize_name(module) != wheel.name:
        return "of tests"
    if any(part.startswith("_") or not part.isidentifier() for part in parts):
        return PRIVATE
    if folders & (Kind.EXAMPLE | Kind.BENCHMARK_SUITE | Kind.DOCUMENTATION):
        return "of examples, benchmarks or documentation"
    if folders & Kind.VENDORED:
        return "vendored"
    is_loose = not wheel.layout.is_package(path.rpartition("/")[0].replace("/", "."))
    if folders & (Kind.TEMPLATE | Kind.STARTER) and is_loose:
        return "of templates"
    return None


def for_platform(venv: Venv, module: str, trial: Trial) -> bool:
    """Whether the failure shows that the module is meant for another system."""
    if not trial.errors or _is_own_fault(venv.wheel, trial):
        return False
    missing = _missing(trial)
    if missing and _is_of_another_system(venv, missing.partition(".")[0]):
        return True
    error = trial.errors[-1]
    if error.kind in ("AttributeError", "ImportError") and any(f"'{name}'" in error.text for name in _WINDOWS_NAMES):
        return not _is_windows(venv)
    elsewhere = {word for _, words in _SYSTEMS.values() for word in words.split()}
    elsewhere -= set(_SYSTEMS.get(venv.markers["sys_platform"], _SYSTEMS["other"])[1].split())
    if not elsewhere.isdisjoint(projects.words(module.partition(".")[2])):
        return True
    return bool(trial.frames) and _refuses_the_platform(venv, trial.frames[-1])


def for_want_of_something(venv: Venv, module: str, trial: Trial) -> str | None:
    """Why a module may need more than an installation gives. That is for parts of a project, and never all of it."""
    if not trial.errors or _is_own_fault(venv.wheel, trial):
        return None
    error = trial.errors[0]
    if error.module == "django.core.exceptions" or error.text.startswith(
        ("module 'alembic.context'", "Working outside")
    ):
        return "in need of a configured application"
    missing = _missing(trial)
    if missing is None:
        # It may have looked with find_spec, and says which extra to install.
        named = any(f"[{extra}]" in error.text for extra in venv.wheel.metadata.extras - venv.extras)
        return EXTRA if named else None
    top = missing.partition(".")[0]
    if top in _OPTIONAL_MODULES:
        return "in need of a part that this Python was built without"
    if _is_fallback_for_python_2(venv.wheel, module, top):
        return "kept for Python 2"
    providers = [each for each in venv.wheel.metadata.requirements if _provides(each, missing)]
    if any(applies(each, venv.markers, venv.extras) for each in providers if _surely_provides(each, missing)):
        return None  # it is required, so the wrong version of it is there
    if any(_applies_elsewhere(venv, each) for each in providers):
        return OTHER_PLATFORM
    if any(extras_of(each) - venv.extras for each in providers) or _is_named_for_an_extra(venv, module, trial):
        return EXTRA
    if is_explained(trial) or _is_adapter(venv.wheel, module, top):
        return "in need of an optional project"
    return None


def is_explained(trial: Trial) -> bool:
    """Whether the code has caught a missing module, and raised an error of its own for it."""
    return len(trial.errors) > 1 and trial.errors[0].text != trial.errors[-1].text and not _is_unhandled(trial)


def _is_unhandled(trial: Trial) -> bool:
    """A fallback that fails in its turn explains nothing."""
    error = trial.errors[0]
    return error.text.startswith("No module named") or error.kind in ("NameError", "AttributeError", "TypeError")


def _missing(trial: Trial) -> str | None:
    """The module for want of which the import failed."""
    if trial.errors[0].missing or not is_explained(trial):
        return trial.errors[0].missing
    return next((error.missing for error in trial.errors if error.missing), None)


def _is_own_fault(wheel: WheelFile, trial: Trial) -> bool:
    missing = _missing(trial) or ""
    # A namespace is shared with other projects, so only a regular package vouches for all that is below it.
    lacks_own = any(
        wheel.layout.is_package(".".join(missing.split(".")[:end])) for end in range(missing.count(".") + 1)
    )
    return lacks_own or trial.errors[0].kind in ("SyntaxError", "IndentationError", "TabError")


def _is_fallback_for_python_2(wheel: WheelFile, module: str, top: str) -> bool:
    """Whether it wants what only Python 2 had, and the package imports it, but never without a guard."""
    if standard.library().removed.get(top) != (3, 0):
        return False
    program = program_of(wheel)
    routes = usage_of(program).routes(module)
    return bool(program.imports_of(module)) and all(route.exposure == Exposure.HARDLY for route in routes)


def _is_of_another_system(venv: Venv, module: str) -> bool:
    system = _BINDINGS.get(projects.usual_project(module) or "")
    return module in _SYSTEM_MODULES or system not in (None, venv.markers["sys_platform"])


def _is_windows(venv: Venv) -> bool:
    return venv.markers["sys_platform"] == "win32"


def _surely_provides(requirement: Requirement, module: str) -> bool:
    return projects.provides(canonicalize_name(requirement.name), module)


def _provides(requirement: Requirement, module: str) -> bool:
    """Or is named for it, as `flask-cors` and `server[yaml]` are. One word in common is too little for a pass."""
    wanted = set(projects.words(module.partition(".")[0]))
    names = (set(projects.words(name)) for name in (requirement.name, *requirement.extras))
    is_named_for_it = any(wanted <= words and words.isdisjoint(("types", "stubs")) for words in names)
    return is_named_for_it or _surely_provides(requirement, module)


def _applies_elsewhere(venv: Venv, requirement: Requirement) -> bool:
    others = ({**venv.markers, **markers, "sys_platform": name} for name, (markers, _) in _SYSTEMS.items())
    is_here = applies(requirement, venv.markers, venv.extras)
    return not is_here and any(applies(requirement, markers, venv.extras) for markers in others)


def _is_named_for_an_extra(venv: Venv, module: str, trial: Trial) -> bool:
    """demo.contrib.fastapi may import starlette, which only the requirement of the extra `fastapi` brings."""
    paths = (frame.path.removesuffix(".py") for frame in trial.frames if frame.path in venv.wheel.layout.site)
    below_top = [*module.split(".")[1:], *(part for path in paths for part in path.split("/")[1:])]
    parts = {canonicalize_name(part.strip("_")) for part in below_top}
    for requirement in venv.wheel.metadata.requirements:
        extras = extras_of(requirement) - venv.extras
        if extras and not parts.isdisjoint([*extras, canonicalize_name(requirement.name)]):
            return True
    return False


def _is_adapter(wheel: WheelFile, module: str, top: str) -> bool:
    """Whether the module is there for the users of another project, who have that project already."""
    if top in _TEST_TOOLS and kinds_of(f"{module.replace('.', '/')}.py", wheel.name) & Kind.TEST_SUPPORT:
        return True
    plugins = (entry for entry in wheel.entry_points if entry.target and f"{entry.target[0]}.".startswith(f"{module}."))
    hosts = {projects.words(entry.group)[0].rstrip("0123456789") for entry in plugins if projects.words(entry.group)}
    parts = {part.removesuffix("_plugin") for part in module.split(".")[1:]}
    return top.lower().lstrip("_") in hosts | parts


def _refuses_the_platform(venv: Venv, frame: Frame) -> bool:
    """Whether a line is `assert sys.platform == ...`, or a `raise` directly under such a test."""
    try:
        tree = ast.parse((venv.site_packages / frame.path).read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return False
    return any(word in ast.unparse(test) for test in _tests_that_fail_at(tree, frame.line) for word in _PLATFORM_TESTS)


def _tests_that_fail_at(tree: ast.AST, line: int) -> Iterator[ast.expr]:
    def is_there(node: ast.stmt) -> bool:
        return node.lineno <= line <= (node.end_lineno or node.lineno)

    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and is_there(node):
            yield node.test
        elif isinstance(node, ast.If):
            raises = (each for each in (*node.body, *node.orelse) if isinstance(each, ast.Raise))
            if any(map(is_there, raises)):
                yield node.test
