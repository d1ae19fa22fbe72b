"""Making an sdist or a wheel with the front end that the settings choose: build, pip or uv."""

from __future__ import annotations

import sys
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from packaging.version import Version

from ..._errors import WheelcheckError, hide_expected
from ..._settings.build import BuildSettings
from ..._text import count
from ..index import pip_config
from ..interpreters import Interpreter, find_uv
from . import cache_key, environment
from .isolated import BuildSystem, IsolatedBuilder
from .runner import Runner
from .tools import Command, is_older, module, site_packages, tools_for, venv_python

__tracebackhide__ = hide_expected

# These are the first releases that have the options that we use.
_BUILD_WITH_CONSTRAINTS = Version("1.4.1")
_PIP_WITH_BUILD_CONSTRAINTS = Version("25.3")
_PIP_WITH_REPEATED_SETTINGS = Version("23.1")
# We call a backend's hooks ourselves only from this Python version on. Our pyproject-hooks may not run on an older
# Python, so a release of pypa/build that supports that Python is installed and run instead.
_OLDEST_PYTHON_FOR_HOOKS = (3, 10)


def fingerprint(options: BuildSettings) -> object:
    """Return a value that changes when the front end is upgraded."""
    if options.frontend == "uv":
        return environment.stamp(_uv())
    stamps = []
    for name in ("build", "pip"):
        spec = find_spec(name)
        if spec and spec.origin:
            stamps.append(environment.stamp(spec.origin))
    return stamps


class Frontend:
    """Builds sdists and wheels into the folder `output`, or raises `StepFailed`.

    With the front end "build", the build environments are cached between runs. pip and uv create their own
    environments, because a user who chooses one of those tools wants to test what it does. With `renew`, no environment
    or build requirement from an earlier run is reused.
    """

    def __init__(self, options: BuildSettings, python: Interpreter, runner: Runner, work: Path, renew: bool) -> None:
        self.output = work / "out"
        self.isolated = IsolatedBuilder(options, python, runner, work, renew)
        self._options = options
        self._python = python
        self._runner = runner
        self._work = work
        self._renew = renew

    def sdist_and_wheel(self, project: Path) -> bool:
        """Build an sdist, and a wheel from it, with a single command, and return True.

        Return False without building if the two have to be built separately. That is so with pip, and when we call the
        backend's hooks ourselves.
        """
        if self._options.frontend == "pip" or self._build_system(project):
            return False
        self._run(self._commands.sdist_and_wheel(project))
        return True

    def sdist(self, project: Path) -> Path:
        """Build an sdist and return its path. pip makes no sdists, so the front end "build" stands in for it."""
        system = self._build_system(project)
        if system:
            self.isolated.build("sdist", project, system, self.output)
        else:
            self._run(self._commands.sdist(project))
        sdists = list(self.output.glob("*.tar.gz"))
        if len(sdists) != 1:
            raise self._runner.own_failure(f"the build made {count(len(sdists), 'sdist')}, not one")
        if system and self._options.frontend == "pip":
            self._runner.write(f"Successfully built {sdists[0].name}")
        return sdists[0]

    def wheel(self, project: Path) -> None:
        system = self._build_system(project)
        if system is None or self._options.frontend == "pip":
            self._run(self._commands.wheel(project))
            return
        sdists = [path.name for path in self.output.glob("*.tar.gz")]
        if sdists:
            self._runner.write("* Building wheel from sdist")
        self.isolated.build("wheel", project, system, self.output)
        wheels = [path.name for path in self.output.glob("*.whl")]
        if wheels:
            self._runner.write(f"Successfully built {' and '.join([*sdists, *wheels])}")

    def _build_system(self, project: Path) -> BuildSystem | None:
        """Return the project's [build-system] if `IsolatedBuilder` can build it, or None if a front end has to run."""
        options = self._options
        if options.frontend == "uv" or not options.isolation or self._python.version < _OLDEST_PYTHON_FOR_HOOKS:
            return None
        return BuildSystem.read(project)

    def _run(self, command: Command) -> None:
        self._runner.check(command, self._commands.env)

    @cached_property
    def _commands(self) -> _Commands:
        return _Commands(self._options, self._python, self._work, self.output, self._renew)


class _Commands:
    """The command lines of the front ends. Each must be run with the extra variables in `env`."""

    def __init__(self, options: BuildSettings, python: Interpreter, work: Path, output: Path, renew: bool) -> None:
        self.output = output
        self.env: dict[str, str] = {}
        self._options = options
        self._python = python
        self._renew = renew
        self._tools = tools_for(python) if _needs_other_tools(options, python) else None
        self._constraints = None
        if options.constraints and options.isolation:
            file = work / "constraints.txt"
            file.write_text("".join(f"{line}\n" for line in options.constraints), encoding="utf-8")
            if self._has_options_for_constraints():
                self._constraints = file
            else:
                # Setting PIP_CONSTRAINT overrides the user's constraint files, so those are listed in it too.
                user_files = options.env.get("PIP_CONSTRAINT", "").split() or pip_config.constraint_files()
                self.env["PIP_CONSTRAINT"] = " ".join([*user_files, file.as_uri()])

    def sdist_and_wheel(self, source: Path) -> Command:
        """Return the command that makes an sdist, and a wheel from it. pip has none, since it makes no sdists."""
        return self._build_or_uv(source)

    def sdist(self, source: Path) -> Command:
        return self._build_or_uv(source, "--sdist")

    def wheel(self, source: Path) -> Command:
        if self._options.frontend != "pip":
            return self._build_or_uv(source, "--wheel")
        python = venv_python(self._tools) if self._tools else sys.executable
        command = module(python, "pip")
        if self._tools and not self._options.isolation:
            command += ["--python", self._python.executable]
        # Without -v pip hides what the backend prints.
        command += ["wheel", "-v", "--no-deps", "--use-pep517", "--wheel-dir", self.output]
        if self._constraints:
            command += ["--build-constraint", self._constraints.as_uri()]
        return [*command, *self._common_options("--no-build-isolation", "--config-settings"), source]

    def _has_options_for_constraints(self) -> bool:
        """Return whether the front end has an option for build constraints.

        Older releases read PIP_CONSTRAINT instead. The newest pip does not apply that variable to isolated builds.
        """
        if self._options.frontend == "pip":
            return not is_older("pip", _PIP_WITH_BUILD_CONSTRAINTS, self._tools)
        return self._options.frontend == "uv" or not is_older("build", _BUILD_WITH_CONSTRAINTS, self._tools)

    def _build_or_uv(self, source: Path, *kind_flags: str) -> Command:
        """Return the command line of `uv build` or of pypa/build. `kind_flags` is "--sdist", "--wheel" or nothing."""
        command: Command
        if self._options.frontend == "uv":
            command = [_uv(), "build", "--python", self._python.executable, "--project", source, "--no-progress"]
            command += ["--out-dir", self.output, *self._common_options("--no-build-isolation", "--config-setting")]
            if self._constraints:
                command += ["--build-constraints", self._constraints.as_uri()]  # uv would split a path at its spaces.
            # uv caches the wheel of a build requirement that is a local folder, and does not rebuild it when only its
            # code changes. --refresh makes uv rebuild it.
            if self._renew or cache_key.has_local_requirements(source):
                command.append("--refresh")
        else:
            command = [*self._pypa_build(), "--outdir", self.output]
            command += self._common_options("--no-isolation", "--config-setting")
            if self._constraints:
                command += ["--dependency-constraints-txt", self._constraints]
        return [*command, *kind_flags, source]

    def _pypa_build(self) -> Command:
        """Return the command that starts pypa/build on the chosen interpreter."""
        if self._tools is None:
            return module(sys.executable, "build")
        if self._options.isolation:
            return module(venv_python(self._tools), "build")
        return module(self._python.executable, "build", site_packages(self._tools))

    def _common_options(self, no_isolation: str, config_setting: str) -> list[str]:
        """Return the options that every front end has. The arguments are this front end's names for them."""
        words = [] if self._options.isolation else [no_isolation]
        for name, values in self._options.config_settings.items():
            words += [f"{config_setting}={name}={value}" for value in values]
        return words


def _needs_other_tools(options: BuildSettings, python: Interpreter) -> bool:
    """Return whether the build needs a separate installation of build and pip, because our own cannot do it."""
    if options.frontend == "uv":
        return False
    if not python.is_ours:
        return True
    # An older pip would silently pass on only the last value of a setting.
    repeats_a_setting = any(len(values) > 1 for values in options.config_settings.values())
    return options.frontend == "pip" and repeats_a_setting and is_older("pip", _PIP_WITH_REPEATED_SETTINGS)


def _uv() -> str:
    if uv := find_uv():
        return uv
    raise WheelcheckError("frontend = \"uv\" needs uv, which was not found; install 'pytest-wheelcheck[uv]'")
