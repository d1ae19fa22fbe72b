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
_FROM_FOLDER = "import runpy, sys; sys.path[0] = sys.argv.pop(1); runpy.run_module('build', run_name='__main__')"


def fingerprint(options: BuildSettings) -> object:
    """Differs once the front end is upgraded."""
    if options.frontend == "uv":
        return environment.stamp(_uv())
    return [environment.stamp(spec.origin) for spec in map(find_spec, ("build", "pip")) if spec and spec.origin]


def venv_python(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


class Frontend:
    """Commands to be run in `work`, with `env` added to their environment, that write to `output`."""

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
        command: Command = [venv_python(self._tools) if self._tools else sys.executable, "-m", "pip"]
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
            option = "--build-constraints"
        else:
            command = [*self._build(), "--outdir", self.output, *self._shared("--no-isolation", "--config-setting")]
            option = "--dependency-constraints-txt"
        if self._constraints:
            command += [option, self._constraints.name]  # uv would split a whole path at its spaces
        return [*command, *what, source]

    def _build(self) -> Command:
        if self._tools is None:
            return [sys.executable, "-m", "build"]
        if self._options.isolation:
            return [venv_python(self._tools), "-m", "build"]
        return [self._python.executable, "-c", _FROM_FOLDER, _site_packages(self._tools)]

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
            env, log = environment.for_tools({}), work / "log"
            # Our pip does the installing, since the other Python may have no ensurepip. It would judge markers by
            # our own version, so what build needs on older Pythons is named here.
            status = process.run([python.executable, "-m", "venv", "--without-pip", staged / "env"], work, env, log)
            if status == 0:
                command: Command = [
                    sys.executable,
                    "-m",
                    "pip",
                    "install",
                    "--only-binary=:all:",
                    "--no-warn-conflicts",
                ]
                command += ["--python-version", ".".join(map(str, python.version)), "--no-compile"]
                command += ["--target", _site_packages(staged / "env"), "build", "pip"]
                command += ["tomli", "importlib-metadata", "typing-extensions"] if python.version < (3, 11) else []
                status = process.run(command, work, env | {"PIP_CONSTRAINT": os.devnull}, log)
            if status != 0:
                headline = printable(f"cannot set up build and pip for {python.executable}:")
                raise WheelcheckError("\n  ".join([headline, *process.last_lines(log, 5)]))
            return cache.publish(staged, key).folder / "env"
