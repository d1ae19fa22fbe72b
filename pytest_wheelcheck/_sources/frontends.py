"""The command lines of build, pip and uv."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from .._errors import WheelcheckError, hide_expected
from .._settings.build import BuildSettings
from .._text import printable
from . import cache, environment, process
from .interpreters import Interpreter, find_uv

__tracebackhide__ = hide_expected

Command = list[str | Path]

# The last Python for which the current build and pip, with their options for constraints, are not published.
_LAST_OLD_PYTHON = (3, 9)


def fingerprint(options: BuildSettings) -> object:
    """Differs once the front end is upgraded."""
    if options.frontend == "uv":
        return environment.stamp(_uv())
    return [environment.stamp(spec.origin) for spec in map(find_spec, ("build", "pip")) if spec and spec.origin]


def module(python: str | Path, name: str, found_in: Path | None = None) -> Command:
    """As `python -m NAME`, but a build.py in the current folder is not taken for the module."""
    first = f"[{str(found_in)!a}]" if found_in else "[]"
    others = "[each for each in sys.path if each not in ('', os.getcwd())]"  # PYTHONPATH=. gives the latter
    run = f"import runpy; runpy.run_module({name!r}, run_name='__main__', alter_sys=True)"
    return [python, "-c", f"import os, sys; sys.path[:] = {first} + {others}; {run}"]


def make_venv(python: str, folder: Path) -> Command:
    """Without pip, since not every Python has ensurepip."""
    return [python, "-m", "venv", "--without-pip", folder]


def venv_python(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


class Frontend:
    """Commands that need `env` added to their environment, and write to `output`."""

    def __init__(self, options: BuildSettings, python: Interpreter, work: Path) -> None:
        self.output = work / "out"
        self.env: dict[str, str] = {}
        self._options = options
        self._python = python
        self._constraints = None
        if options.constraints and options.isolation:
            file = work / "constraints.txt"
            file.write_text("".join(f"{line}\n" for line in options.constraints), encoding="utf-8")
            if options.frontend != "uv" and python.version[:2] <= _LAST_OLD_PYTHON:
                self.env["PIP_CONSTRAINT"] = file.as_uri()
            else:
                self._constraints = file
        self._tools = None if python.is_ours or options.frontend == "uv" else _tools_for(python)

    def both(self, source: Path) -> Command | None:
        """Make an sdist, and a wheel from it. None for pip, which makes no sdists."""
        return None if self._options.frontend == "pip" else self._build_or_uv(source)

    def sdist(self, source: Path) -> Command:
        return self._build_or_uv(source, "--sdist")

    def wheel(self, source: Path) -> Command:
        if self._options.frontend != "pip":
            return self._build_or_uv(source, "--wheel")
        command = module(venv_python(self._tools) if self._tools else sys.executable, "pip")
        if self._tools and not self._options.isolation:
            command += ["--python", self._python.executable]
        # Without -v pip hides what the backend prints.
        command += ["wheel", "-v", "--no-deps", "--use-pep517", "--wheel-dir", self.output]
        if self._constraints:
            command += ["--build-constraint", self._constraints.as_uri()]
        return [*command, *self._shared("--no-build-isolation", "--config-settings"), source]

    def _build_or_uv(self, source: Path, *what: str) -> Command:
        command: Command
        if self._options.frontend == "uv":
            command = [_uv(), "build", "--python", self._python.executable, "--project", source, "--no-progress"]
            command += ["--out-dir", self.output, *self._shared("--no-build-isolation", "--config-setting")]
            if self._constraints:
                command += ["--build-constraints", self._constraints.as_uri()]  # uv splits a path at its spaces
        else:
            command = [*self._build(), "--outdir", self.output, *self._shared("--no-isolation", "--config-setting")]
            if self._constraints:
                command += ["--dependency-constraints-txt", self._constraints]
        return [*command, *what, source]

    def _build(self) -> Command:
        if self._tools is None:
            return module(sys.executable, "build")
        if self._options.isolation:
            return module(venv_python(self._tools), "build")
        return module(self._python.executable, "build", _site_packages(self._tools))

    def _shared(self, no_isolation: str, config_setting: str) -> list[str]:
        settings = self._options.config_settings
        words = [f"{config_setting}={name}={value}" for name, values in settings.items() for value in values]
        return words if self._options.isolation else [no_isolation, *words]


def _uv() -> str:
    if uv := find_uv():
        return uv
    raise WheelcheckError("frontend = \"uv\" needs uv, which was not found; install 'pytest-wheelcheck[uv]'")


def _site_packages(venv: Path) -> Path:
    return next(venv.glob("Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"))


def _tools_for(python: Interpreter) -> Path:
    """A cached environment of another interpreter, with build and pip in it. Nothing is installed into the user's."""
    key = cache.key_of("tools", python.identity())
    with cache.locked(key):
        if entry := cache.find(key, cache.MAX_IDLE):
            return entry.folder / "env"
        with cache.staging() as staged, cache.scratch() as work:
            env, log = environment.for_tools({"PIP_CONSTRAINT": os.devnull}), work / "log"
            if process.run(make_venv(python.executable, staged / "env"), work, env, log) or process.run(
                _install_tools(python, _site_packages(staged / "env")), Path.cwd(), env, log
            ):
                headline = printable(f"cannot set up build and pip for {python.executable}:")
                raise WheelcheckError("\n  ".join([headline, *process.last_lines(log, 5)]))
            return cache.publish(staged, key).folder / "env"


def _install_tools(python: Interpreter, target: Path) -> Command:
    # Our pip judges markers by our own version, so what build needs on older Pythons is named here.
    backports = ["tomli", "importlib-metadata", "typing-extensions"] if python.version < (3, 11) else []
    command = [*module(sys.executable, "pip"), "install", "--only-binary=:all:", "--no-warn-conflicts", "--no-compile"]
    command += ["--python-version", ".".join(map(str, python.version)), "--target", target]
    return [*command, "build", "pip", *backports]
