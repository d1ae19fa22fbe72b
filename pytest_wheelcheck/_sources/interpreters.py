"""The Python that a build runs on."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._errors import WheelcheckError, hide_expected
from .._text import printable
from .building.environment import stamp

__tracebackhide__ = hide_expected

_PROBE = (
    "import sys; del sys.path[0]; import json, sysconfig; print(json.dumps([sys.executable, sys.version_info[:3], "
    "bool(sysconfig.get_config_var('Py_GIL_DISABLED')), sys.version, sys.path]))"
)


class Interpreter(NamedTuple):
    """A Python that was found. `banner` is its sys.version, and `search_path` has the folders of its packages."""

    executable: str
    version: tuple[int, ...]
    free_threaded: bool
    banner: str
    search_path: list[str]

    @property
    def is_ours(self) -> bool:
        """Whether this is the running Python, in the same environment."""
        return Path(self.executable).parent == Path(sys.executable).parent and self.banner == sys.version

    def identity(self) -> object:
        """Return a value for cache keys that changes when the interpreter is replaced."""
        return stamp(self.executable), self.banner

    def packages(self) -> object:
        """Return the state of the installed packages, which a build without isolation depends on."""
        stamps = []
        for folder in self.search_path:
            stamps += [ascii(stamp(entry)) for entry in Path(folder).glob("*.*-info")]
        return sorted(stamps)


def find(python: str | None, root: Path) -> Interpreter:
    """Find a Python by its version ("3.12"), its command ("pypy3"), or its path, which is relative to `root`.

    If `python` is None, return the running interpreter.
    """
    if not python:
        return _running_interpreter()
    version_match = re.fullmatch(r"(\d+(?:\.\d+){0,2})(t?)", python)
    if not version_match:
        return _find_by_name_or_path(python, root)
    number, suffix = version_match.groups()
    version = tuple(int(part) for part in number.split("."))
    major_minor = ".".join(map(str, version[:2]))
    is_free_threaded = suffix == "t"
    for candidate in _candidates(major_minor, suffix):
        if candidate is None:
            continue
        if candidate.version[: len(version)] == version and candidate.free_threaded == is_free_threaded:
            return candidate
    raise WheelcheckError(
        f"Python {python} was not found on PATH or through uv or pyenv; install it, or give an interpreter's path"
    )


def find_uv() -> str | None:
    with suppress(ImportError, FileNotFoundError):
        from uv import find_uv_bin

        return find_uv_bin()
    return shutil.which("uv")


def _find_by_name_or_path(python: str, root: Path) -> Interpreter:
    path = root / os.path.expanduser(python)  # noqa: PTH111 - never raises
    is_command_name = Path(python).name == python and not path.is_file()
    command = shutil.which(python) if is_command_name else None
    if interpreter := _probe(command or str(path)):
        return interpreter
    raise WheelcheckError(printable(f'python = {python!r} is neither a version, as "3.12", nor a Python that runs'))


def _running_interpreter() -> Interpreter:
    import site

    free_threaded = "free-threading" in sys.version
    # sys.path will not do, because pytest adds the folders of the tests to it.
    folders = list(site.getsitepackages())
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    return Interpreter(sys.executable, sys.version_info[:3], free_threaded, sys.version, folders)


def _candidates(version: str, suffix: str) -> Iterator[Interpreter | None]:
    """Yield each Python that may have this version, or None for one that does not run. `suffix` is "t" or empty."""
    yield _running_interpreter()
    for folder in os.get_exec_path():  # Every folder is tried, since a shim that comes first on PATH may not run.
        if command := shutil.which(f"python{version}{suffix}", path=folder):
            yield _probe(command)
    if sys.platform == "win32":
        yield _probe("py", f"-{version}{suffix}")
    pyenv = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"))  # noqa: PTH111
    for path in sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True):
        yield _probe(str(path))
    if uv := find_uv():
        executable = _output(uv, "python", "find", "--no-project", "--system", f"{version}{suffix}").strip()
        yield _probe(executable)


def _probe(*command: str) -> Interpreter | None:
    """Ask the Python that a command starts to describe itself. Return None if it does not answer."""
    with suppress(ValueError, TypeError):
        last_line = _output(*command, "-c", _PROBE).strip().rpartition("\n")[2]
        executable, version, free_threaded, banner, search_path = json.loads(last_line)
        return Interpreter(executable, tuple(version), free_threaded, banner, search_path)
    return None


def _output(*command: str) -> str:
    """Return what a command prints, or an empty string if the command fails."""
    with suppress(OSError, subprocess.SubprocessError):
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60)
        return os.fsdecode(result.stdout)
    return ""
