"""The public Installation: a wheel in a fresh environment, and the ways to run it there."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from subprocess import CompletedProcess

from .._checks.matchers import imports, programs
from .._checks.matchers.arguments import strings
from .._engine.environments import Environments
from .._errors import WheelcheckError, hide_expected
from .._report.assertions import raise_problems
from .._sources.installing.venv import Venv
from .._text import printable
from .contents import StrPath

__tracebackhide__ = hide_expected


class Installation:
    """A wheel in a virtual environment of its own, which is removed when the run ends. `Wheel.install` makes one."""

    __module__ = "pytest_wheelcheck"

    def __init__(self, venv: Venv, environments: Environments) -> None:
        self._venv = venv
        self._environments = environments

    def __repr__(self) -> str:
        return f"<Installation of {printable(self._venv.wheel.filename)}>"

    @property
    def python(self) -> Path:
        """The environment's interpreter. The scripts lie beside it."""
        return self._venv.python

    @property
    def site_packages(self) -> Path:
        """The folder that holds the wheel's packages and its dependencies."""
        return self._venv.site_packages

    def run(
        self,
        *command: StrPath,
        input: str | None = None,
        env: Mapping[str, StrPath] | None = None,
        timeout: float | None = 300,
        check: bool = True,
        cwd: StrPath | None = None,
    ) -> CompletedProcess[str]:
        """Run a command, with the environment's scripts and `python` first on PATH.

        Args:
            command: The program and its arguments. No shell reads them.
            input: Text for its standard input, which is otherwise empty.
            env: Variables to add to its environment.
            timeout: Seconds after which it is ended, with all that it has started. None is no limit.
            check: Whether an exit status other than 0 raises. The status is also the result's `returncode`.
            cwd: The folder to run in. By default a new, empty one, in which Python cannot find the checkout.

        Returns:
            The finished process, with `stdout` and `stderr` as text.

        Raises:
            AssertionError: The environment has no such command, it times out, or it fails with `check`.
            WheelcheckError: There is no command, or an argument is bad.
        """
        words = [_as_text(word, "run()") for word in command]
        if not (words and words[0].strip()):
            raise WheelcheckError('run() needs a command, as in run("python", "-m", "package")')
        if not isinstance(input, (str, type(None))):
            raise WheelcheckError(f"input is text, not {type(input).__name__}")
        if timeout is not None and not (isinstance(timeout, (int, float)) and timeout > 0):
            raise WheelcheckError(f"timeout is a number of seconds above 0, not {timeout!r}")
        if not isinstance(env, (Mapping, type(None))):
            raise WheelcheckError(f"env maps names to values, not {type(env).__name__}")
        variables = {_as_text(name, "env"): _as_text(value, "env") for name, value in (env or {}).items()}
        folder = None if cwd is None else Path(_as_text(cwd, "cwd")).absolute()
        if folder and not folder.is_dir():
            raise WheelcheckError(printable(f"cwd is not a folder: {folder}"))
        result, problems = programs.run(self._venv, words, variables, input or "", timeout, folder)
        if check or result.status is None:
            raise_problems("", problems)
        return CompletedProcess(words, result.status or 0, result.stdout, result.stderr)

    def assert_all_import(self, *, ignore: Iterable[str] = ()) -> None:
        """Assert that every public module imports and every entry point loads. The summary counts what was skipped.

        Args:
            ignore: Dotted names of modules to leave out, or globs over them. A package stands for all that is in it.

        Raises:
            AssertionError: An import raises, crashes or hangs.
            WheelcheckError: A pattern could never match a module, or nothing at all was imported.
        """
        summary_line, problems = imports.all_import(self._venv, strings(ignore, "ignore"))
        self._environments.remark(summary_line)
        raise_problems(self._venv.wheel.filename, problems)


def _as_text(value: object, argument_name: str) -> str:
    """Return a string or a path as text. Raise for any other value, and for text with a NUL."""
    if isinstance(value, (str, os.PathLike)):
        text = os.fsdecode(value)
        if "\0" not in text:
            return text
    hint = "; put * before a list to pass its items" if isinstance(value, (list, tuple)) else ""
    raise WheelcheckError(f"{argument_name} takes strings and paths, not {type(value).__name__}{hint}")
