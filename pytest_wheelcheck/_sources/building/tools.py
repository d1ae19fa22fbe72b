"""Running build and pip, either from our own environment or from one that we cache for another interpreter."""

from __future__ import annotations

import os
import sys
from importlib.metadata import distributions
from pathlib import Path

from packaging.version import Version

from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from .. import cache, process
from ..interpreters import Interpreter
from . import environment

__tracebackhide__ = hide_expected

Command = list[str | Path]


def module(python: str | Path, name: str, found_in: Path | None = None) -> Command:
    """Return a command like `python -m NAME` that never imports from the current folder, which may have a build.py.

    `found_in` is a folder or a wheel to put first on sys.path.
    """
    first = f"[{str(found_in)!a}]" if found_in else "[]"
    # The current folder is on sys.path as '', or by its absolute path if the user has set PYTHONPATH=".".
    others = "[each for each in sys.path if each not in ('', os.getcwd())]"
    run = f"import runpy; runpy.run_module({name!r}, run_name='__main__', alter_sys=True)"
    return [python, "-c", f"import os, sys; sys.path[:] = {first} + {others}; {run}"]


def make_venv(python: str, folder: Path) -> Command:
    """Return the command that makes a virtual environment. It gets no pip, since not every Python has ensurepip."""
    return [python, "-m", "venv", "--without-pip", folder]


def venv_python(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def is_older(name: str, release: Version, venv: Path | None = None) -> bool:
    """Return whether the installed version of a tool is older than `release`.

    The tool is looked up in `venv`, or in our own environment if `venv` is None.
    """
    path = [str(site_packages(venv))] if venv else sys.path
    installed = next(iter(distributions(name=name, path=path)), None)
    return installed is not None and Version(installed.version) < release


def site_packages(venv: Path) -> Path:
    return next(venv.glob("Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"))


def tools_for(python: Interpreter) -> Path:
    """Return a cached environment that has build and pip for an interpreter. The user's own is left unchanged."""
    key = cache.key_of("tools", python.identity())
    with cache.locked(key):
        if entry := cache.find(key, cache.MAX_IDLE):
            return entry.folder / "env"
        with cache.staging() as staged, cache.scratch() as work:
            env = environment.for_tools({"PIP_CONSTRAINT": os.devnull})
            log = work / "log"
            status = process.run(make_venv(python.executable, staged / "env"), work, env, log)
            if not status:
                status = process.run(_install_tools(python, site_packages(staged / "env")), Path.cwd(), env, log)
            if status:
                ending = process.describe_status(status)
                headline = printable(f"cannot set up build and pip for {python.executable}: it ended with {ending}")
                raise WheelcheckError("\n  ".join([headline, *process.last_lines(log, 5)]))
            return cache.publish(staged, key).folder / "env"


def _install_tools(python: Interpreter, target: Path) -> Command:
    """Return the command that installs build and pip for another interpreter into the folder `target`."""
    # pip evaluates environment markers for the Python that it runs on, even with --python-version. It would skip the
    # backports that build needs on an older Python, so they are listed explicitly.
    backports = ["tomli", "importlib-metadata", "typing-extensions"] if python.version < (3, 11) else []
    command = [*module(sys.executable, "pip"), "install", "--only-binary=:all:", "--no-warn-conflicts", "--no-compile"]
    command += ["--python-version", ".".join(map(str, python.version)), "--target", target]
    return [*command, "build", "pip", *backports]
