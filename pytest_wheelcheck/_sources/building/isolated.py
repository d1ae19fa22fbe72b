"""An isolated build that takes the steps of `python -m build` and logs the same lines, in a cached environment.

pypa/build is not run, because it creates a new environment for every build. It is not imported either, because `import
build` could find a project's own build.py. The backend's hooks (PEP 517) are called through pyproject-hooks, as
pypa/build calls them.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import traceback
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pyproject_hooks
from packaging.utils import canonicalize_name

from ..._backends.configuration import strings_in
from ..._errors import WheelcheckError, hide_expected
from ..._settings import parse_toml
from ..._settings.build import BuildSettings
from .. import cache
from ..interpreters import Interpreter
from . import cache_key, kept
from .runner import Runner, duration
from .tools import Command, make_venv, module, site_packages, tools_for, venv_python

__tracebackhide__ = hide_expected


class BuildSystem(NamedTuple):
    """The [build-system] table. The defaults are those of PEP 517 and PEP 518."""

    requires: Sequence[str] = ("setuptools >= 40.8.0",)
    backend: str = "setuptools.build_meta:__legacy__"
    backend_path: Sequence[str] = ()

    @classmethod
    def read(cls, project: Path) -> BuildSystem | None:
        """Read a project's table.

        Return None if pyproject.toml is invalid or may have a typo, so that pypa/build runs and says what is wrong.
        """
        path = project / "pyproject.toml"
        if not path.exists():
            return cls()
        try:
            document = parse_toml(path.read_bytes().decode("utf-8"), path.name)
        except (UnicodeError, WheelcheckError):
            return None
        if "build-system" not in document:
            has_only_known_tables = document.keys() <= {"project", "tool", "dependency-groups"}
            return cls() if has_only_known_tables else None
        table = document["build-system"]
        if not isinstance(table, dict) or not table.keys() <= {"requires", "build-backend", "backend-path"}:
            return None
        requires = table.get("requires")
        folders = table.get("backend-path", [])
        backend = table.get("build-backend", cls().backend)
        # `strings_in` drops all but the non-empty strings of a list. So a value that it changes has the wrong type.
        if requires != strings_in(requires) or folders != strings_in(folders) or not isinstance(backend, str):
            return None
        if not all((project / folder).is_dir() for folder in folders):
            return None
        return cls(requires, backend, folders)


class IsolatedBuilder:
    """Calls a project's build backend in virtual environments that are cached between runs.

    With `renew`, each environment is recreated the first time that this builder needs it, and is reused after that.
    """

    def __init__(self, options: BuildSettings, python: Interpreter, runner: Runner, work: Path, renew: bool) -> None:
        self.requirements: set[str] = set()  # This has all that the project or its backend has required so far.
        self._options = options
        self._python = python
        self._runner = runner
        self._work = work
        self._renew = renew
        self._renewed: set[str] = set()

    def build(self, kind: Literal["sdist", "wheel"], project: Path, system: BuildSystem, output: Path) -> None:
        """Build an sdist or a wheel into the folder `output`."""
        output.mkdir(exist_ok=True)
        static = sorted(set(system.requires))
        with ExitStack() as borrowed:
            venv = borrowed.enter_context(self._environment(static, []))
            self._runner.write(f"* Getting build dependencies for {kind}...")
            asked_for = self._call_hook(venv, project, system, f"get_requires_for_build_{kind}")
            dynamic = sorted(set(asked_for).difference(static))
            # The backend's extra requirements are installed in a second environment. The first must remain unchanged,
            # because it is shared with other projects that have the same `requires`.
            if dynamic:
                venv = borrowed.enter_context(self._environment(static, dynamic))
            self.requirements.update(static, dynamic)
            self._log_list("Installed build dependency versions", _versions(venv, [*static, *dynamic]))
            self._runner.write(f"* Building {kind}...")
            self._call_hook(venv, project, system, f"build_{kind}", str(output))

    @contextmanager
    def _environment(self, static: list[str], dynamic: list[str]) -> Iterator[Path]:
        """Borrow an environment that has the project's build requirements (`static`) and its backend's (`dynamic`)."""
        sources = cache_key.of_installation([*static, *dynamic], self._options)
        key = cache.key_of(self._python.identity(), static, dynamic, sources)
        if self._renew and key not in self._renewed:
            self._renewed.add(key)
            kept.discard(key)

        def log_steps(note: str) -> None:
            if not dynamic:
                self._runner.write(f"* Creating isolated environment: venv+pip{note}...")
            self._log_list(f"Installing packages in isolated environment{note}", dynamic or static)

        def make(venv: Path) -> None:
            log_steps("")
            # In the current folder, `python -m venv` would run a project's own venv.py.
            self._run_quietly(make_venv(self._python.executable, venv), cwd=self._work)
            self._install(venv, static)
            self._install(venv, dynamic)

        with kept.borrow(key, make) as environment:
            if environment.age is not None:
                log_steps(f" (kept from {duration(environment.age)} ago)")
            yield environment.venv

    def _log_list(self, heading: str, items: Sequence[str]) -> None:
        if items:
            bullets = [f"  - {item}" for item in items]
            self._runner.write(f"* {heading}:", *bullets)

    def _install(self, venv: Path, requirements: Sequence[str]) -> None:
        """Install requirements into a build environment with pip, under the constraints of the build settings."""
        if not requirements:
            return
        command = [*self._pip(), "--python", venv_python(venv), "install"]
        command += ["--use-pep517", "--no-warn-script-location", "--no-compile"]
        # The requirements are passed in files, because their URLs may have credentials, and other users of the machine
        # can read a command line.
        for option, lines in (("requirement", requirements), ("constraint", self._options.constraints)):
            if lines:
                file = self._work / f"build-{option}s.txt"
                file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8-sig")
                command += [f"--{option}", file]
        self._run_quietly(command)
        for record in site_packages(venv).glob("*.dist-info/direct_url.json"):
            # direct_url.json records the URL that a package came from, which may have a token in its query string. The
            # environment is cached, so the file is deleted.
            record.unlink()

    def _pip(self) -> Command:
        if not self._python.is_ours:
            return module(venv_python(tools_for(self._python)), "pip")
        # `_run_quietly` clears PYTHONPATH, but our pip may be importable only through PYTHONPATH. So the command puts
        # the folder that holds pip on sys.path explicitly.
        spec = find_spec("pip")
        folder = Path(spec.origin).parents[1] if spec and spec.origin else None
        return module(sys.executable, "pip", folder)

    def _run_quietly(self, command: Command, cwd: Path | None = None) -> None:
        """Run a command that sets up an environment, such as `pip install`.

        Its output says nothing about the project, so it is copied into the build log only if the command fails.
        """
        extra_env = {"PYTHONPATH": ""}  # Otherwise pip would count the packages on PYTHONPATH as installed.
        if "PIP_KEYRING_PROVIDER" not in self._runner.env and shutil.which("keyring"):
            extra_env["PIP_KEYRING_PROVIDER"] = "subprocess"
        output = self._work / "installer.log"
        output.write_bytes(b"")
        if status := self._runner.run(command, extra_env, cwd, output):
            shown = subprocess.list2cmdline(command)
            lines = output.read_text(encoding="utf-8", errors="replace").splitlines()
            quoted_output = [f"< {line}" for line in lines]
            self._runner.write(f"> {shown}", *quoted_output)
            self._runner.write(f"ERROR Command '{shown}' returned non-zero exit status {status}.")
            raise self._runner.tool_failure(status)

    def _call_hook(self, venv: Path, project: Path, system: BuildSystem, hook: str, *arguments: str) -> Any:
        """Call one of the backend's hooks in an environment, and return its result."""
        python = venv_python(venv)
        search_path = os.pathsep.join([str(python.parent), self._runner.env.get("PATH", os.defpath)])

        def run(cmd: Sequence[str], cwd: str | None = None, extra_environ: Mapping[str, str] | None = None) -> None:
            extra_env = {"PATH": search_path, "PYTHONPATH": "", **(extra_environ or {})}
            if status := self._runner.run(cmd, extra_env, project):
                self._runner.write("", f"ERROR Backend subprocess exited when trying to invoke {hook}")
                raise self._runner.tool_failure(status)

        try:
            caller = pyproject_hooks.BuildBackendHookCaller(
                str(project), system.backend, system.backend_path, run, str(python)
            )
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)  # pyproject-hooks repeats the backend's warnings here.
                result = getattr(caller, hook)(*arguments, config_settings=self._config_settings())
        except pyproject_hooks.BackendUnavailable as error:
            self._runner.write("", error.traceback, f"ERROR Backend '{system.backend}' is not available.")
            raise self._runner.tool_failure(1) from None
        except pyproject_hooks.UnsupportedOperation as error:
            self._runner.write("", error.traceback, f"ERROR Backend operation failed: {hook} is not supported")
            raise self._runner.tool_failure(1) from None
        except (ValueError, FileNotFoundError) as error:
            # backend-path is invalid, or the backend exited without writing a result.
            reason = traceback.format_exception_only(error)[-1].strip()
            raise self._runner.own_failure(f"the backend gave no answer to {hook}: {reason}") from None
        for warning in caught:
            if issubclass(warning.category, UserWarning):
                self._runner.write(f"WARNING {warning.message}")
        if hook.startswith("get_requires") and result != strings_in(result):
            raise self._runner.own_failure(f"the backend's {hook} gave {result!r}, and not a list of requirements")
        return result

    def _config_settings(self) -> dict[str, str | list[str]]:
        """Return the settings as the front ends pass them: a string for one value, and a list for several."""
        settings: dict[str, str | list[str]] = {}
        for name, values in self._options.config_settings.items():
            if len(values) == 1:
                settings[name] = values[0]
            elif values:
                settings[name] = list(values)
        return settings


def _versions(venv: Path, requirements: Collection[str]) -> list[str]:
    """Return `name==version` for each of the requirements that is installed."""
    wanted = set()
    for requirement in requirements:
        name = re.split(r"[^\w.-]", requirement.strip())[0]
        wanted.add(canonicalize_name(name))
    versions = []
    with suppress(StopIteration):  # site_packages raises this if a build has removed the folder.
        for folder in site_packages(venv).glob("*.dist-info"):
            name, _, version = folder.stem.rpartition("-")
            if canonicalize_name(name) in wanted:
                versions.append(f"{canonicalize_name(name)}=={version}")
    return sorted(versions)
