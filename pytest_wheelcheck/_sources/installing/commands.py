"""Running a command in an environment as a user would, with nothing of the checkout or of the test run in reach."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from ..._errors import WheelcheckError, hide_expected
from ..._text import count, printable
from ..._wheel.metadata import SCRIPT_GROUPS
from .. import process
from ..building import environment
from .venv import Venv

__tracebackhide__ = hide_expected

# Like the PYTHON* variables, these point at our environment or the checkout. The last one is set by pytest-django.
_HOST_VARIABLES = ("VIRTUAL_ENV", "__PYVENV_LAUNCHER__", "OLDPWD", "MYPYPATH", "DJANGO_SETTINGS_MODULE")


class CommandResult(NamedTuple):
    """The exit status and output of a command. `status` is None if the command timed out."""

    status: int | None
    stdout: str
    stderr: str


def variables(venv: Venv, cwd: Path, extra: Mapping[str, str]) -> dict[str, str]:
    """Return the user's variables with only this virtual environment active, and with `extra` added."""
    # `for_tools` is used only to choose the names, since it drops the variables of pytest and coverage. The values come
    # from os.environ, because the command should not see what `for_tools` sets, such as NO_COLOR.
    inherited = environment.for_tools({}).keys() & os.environ.keys()
    env = {name: os.environ[name] for name in inherited if not name.startswith(("PYTHON", *_HOST_VARIABLES))}
    path = [str(venv.python.parent)]
    if "PATH" in extra:
        path.append(extra["PATH"])
    else:
        for entry in os.get_exec_path():
            folder = Path(entry)
            if folder.is_absolute() and not _is_in_a_venv(folder):
                path.append(str(folder))
    env |= {
        "VIRTUAL_ENV": str(venv.python.parent.parent),
        "PWD": str(cwd),
        "PYTHONIOENCODING": "utf-8",
        "PYTHONUNBUFFERED": "1",  # Otherwise a crash would lose the last output.
    }
    return {**env, **extra, "PATH": os.pathsep.join(path)}


def empty_folder(venv: Venv) -> Path:
    """Make an empty folder to run a command in. Its parent is new too, and can hold our own files."""
    if not venv.work.is_dir():
        raise WheelcheckError(printable(f"the environment of {venv.wheel.filename} has been removed"))
    folder = Path(tempfile.mkdtemp(prefix="run-", dir=venv.work), "cwd")
    folder.mkdir()
    return folder


def find_program(venv: Venv, name: str, env: Mapping[str, str], cwd: Path) -> str | None:
    """Find a program in the environment, or else a system program such as `sh`.

    A Python tool from outside the environment is never returned, since it could hide a script that the wheel lacks.
    """
    if Path(name).name != name:  # The name is a path, such as ./tool.
        return str(cwd / name) if (cwd / name).exists() else None
    if program := shutil.which(name, path=venv.python.parent):
        return program
    if (venv.python.parent / name).is_file():
        return str(venv.python.parent / name)  # The file is not executable. Running it will report that.
    program = shutil.which(name, path=env["PATH"])
    if program is None or _is_named_for_the_wheel(venv, Path(name).stem) or _is_python_tool(Path(program)):
        return None
    return program


def scripts(venv: Venv) -> list[str]:
    """Return the names of the commands that the environment has."""
    names = []
    for path in venv.python.parent.iterdir():
        name = path.name.removesuffix(".exe")
        if not name.lower().startswith(("activate", "deactivate")):
            names.append(name)
    return sorted(names)


def execute(
    venv: Venv,
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    input_text: str,
    timeout: float | None,
    streams: Path,
) -> CommandResult:
    """Run a command and return its status and output. The files for its three streams go into the folder `streams`."""
    stdin, stdout, stderr = streams / "stdin", streams / "stdout", streams / "stderr"
    stdin.write_text(input_text, encoding="utf-8")
    started = time.monotonic()

    def report() -> None:
        seconds = round(time.monotonic() - started)
        venv.progress(f"still running {Path(command[0]).name} after {count(seconds, 'second')}")

    deadline = None if timeout is None else started + timeout
    with stdin.open("rb") as source, stderr.open("wb") as errors:
        status = process.run(command, cwd, env, stdout, deadline=deadline, on_tick=report, stdin=source, stderr=errors)
    output = stdout.read_text(encoding="utf-8", errors="replace")
    error_output = stderr.read_text(encoding="utf-8", errors="replace")
    return CommandResult(status, output, error_output)


def _is_in_a_venv(folder: Path) -> bool:
    return os.path.isfile(folder.parent / "pyvenv.cfg")  # noqa: PTH113 - never raises


def _is_named_for_the_wheel(venv: Venv, name: str) -> bool:
    """Return whether a program is named after the project or one of its modules or scripts, as demo-cli is for demo."""
    wheel = venv.wheel
    own_names = [wheel.name, *wheel.layout.top_level]
    own_names += [script.name for script in wheel.entry_points.scripts]
    program = f"{canonicalize_name(name)}-"
    return any(program.startswith(f"{canonicalize_name(own_name)}-") for own_name in own_names)


def _is_python_tool(program: Path) -> bool:
    """Return whether a program is a Python interpreter, or a script that some Python package has installed."""
    name = program.name.lower().removesuffix(".exe")
    if re.fullmatch(r"(py|pythonw?|pypy|pip|pytest)[\d.t]*", name) or program.parent.name in ("shims", "Scripts"):
        return True
    is_our_script = any(name in entry_points(group=group).names for group in SCRIPT_GROUPS)
    if is_our_script or _is_in_a_venv(program.resolve().parent):
        return True
    try:
        with program.open("rb") as file:
            first_line = file.readline(512)
    except OSError:
        return False
    return first_line.startswith(b"#!") and b"python" in first_line
