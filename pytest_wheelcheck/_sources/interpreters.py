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
    executable: str
    version: tuple[int, ...]
    free_threaded: bool
    banner: str
    search_path: list[str]

    @property
    def is_ours(self) -> bool:
        return Path(self.executable).parent == Path(sys.executable).parent and self.banner == sys.version

    def identity(self) -> object:
        return stamp(self.executable), self.banner

    def packages(self) -> object:
        """Return the state of the installed packages, which a build without isolation depends on."""
        stamps = []
        for folder in self.search_path:
            stamps += [ascii(stamp(entry)) for entry in Path(folder).glob("*.*-info")]
        return sorted(stamps)


def find(python: str | None, root: Path) -> Interpreter:
    """Find the interpreter for a version, a command's name, or a path relative to `root`. None is the running one."""
    wanted = re.fullmatch(r"(\d+(?:\.\d+){0,2})(t?)", python or "")
    if python and not wanted:
        path = root / os.path.expanduser(python)  # noqa: PTH111 - never raises
        command = shutil.which(python) if Path(python).name == python and not path.is_file() else None
        if found := _probe(command or str(path)):
            return found
        raise WheelcheckError(printable(f'python = {python!r} is neither a version, as "3.12", nor a Python that runs'))
    if not wanted:
        return _ours()
    version = tuple(map(int, wanted[1].split(".")))
    for found in _candidates(".".join(map(str, version[:2])), wanted[2]):
        if found and found.version[: len(version)] == version and found.free_threaded == bool(wanted[2]):
            return found
    raise WheelcheckError(
        f"Python {python} was not found on PATH or through uv or pyenv; install it, or give an interpreter's path"
    )


def find_uv() -> str | None:
    with suppress(ImportError, FileNotFoundError):
        from uv import find_uv_bin

        return find_uv_bin()
    return shutil.which("uv")


def _ours() -> Interpreter:
    import site

    free_threaded = "free-threading" in sys.version
    # sys.path will not do, because pytest adds the folders of the tests to it.
    folders = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    return Interpreter(sys.executable, sys.version_info[:3], free_threaded, sys.version, folders)


def _candidates(version: str, suffix: str) -> Iterator[Interpreter | None]:
    yield _ours()
    for folder in os.get_exec_path():  # all of PATH, since a shim that comes first may not run
        if command := shutil.which(f"python{version}{suffix}", path=folder):
            yield _probe(command)
    if sys.platform == "win32":
        yield _probe("py", f"-{version}{suffix}")
    pyenv = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"))  # noqa: PTH111
    for path in sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True):
        yield _probe(str(path))
    if uv := find_uv():
        yield _probe(_output(uv, "python", "find", "--no-project", "--system", f"{version}{suffix}").strip())


def _probe(*command: str) -> Interpreter | None:
    with suppress(ValueError, TypeError):
        last_line = _output(*command, "-c", _PROBE).strip().rpartition("\n")[2]
        executable, version, *rest = json.loads(last_line)
        return Interpreter(executable, tuple(version), *rest)
    return None


def _output(*command: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60)
        return os.fsdecode(result.stdout)
    return ""
