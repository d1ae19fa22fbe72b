"""What the options, the environment and the settings ask for."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pytest

from .._errors import WheelcheckError, hide_expected
from .._settings import Settings, load_settings
from .._text import printable

__tracebackhide__ = hide_expected

_PATH_OPTIONS = ("--wheelcheck-wheel", "--wheelcheck-log", "--wheelcheck-config")


class Sources(NamedTuple):
    """The sources to test, the folder that they are relative to, and what named them: nothing, for the default."""

    texts: tuple[str, ...]
    base: Path
    named_by: str = ""


class Inputs:
    """Each input is checked when first used, so that a bad one fails only the tests that need it."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._environment = dict(os.environ)
        self._here = config.invocation_params.dir
        self.rebuild: bool = config.getoption("wheelcheck_rebuild")
        self.in_cibuildwheel = self._environment.get("CIBUILDWHEEL", "0") not in ("", "0")

    @cached_property
    def settings(self) -> Settings:
        settings = load_settings(self._project, self._path("--wheelcheck-config"))
        return replace(settings, update_snapshots=self._config.getoption("wheelcheck_update"))

    @cached_property
    def sources(self) -> Sources:
        if given := self._config.getoption("wheelcheck_wheel"):
            return Sources(
                tuple(_filled(text, "--wheelcheck-wheel") for text in given), self._here, "--wheelcheck-wheel"
            )
        if text := self._environment.get("WHEELCHECK_WHEEL", "").strip():
            return Sources((text,), self._here, "WHEELCHECK_WHEEL")
        if packages := tuple(filter(None, self._environment.get("TOX_PACKAGE", "").split(os.pathsep))):
            return Sources(packages, self._here, "TOX_PACKAGE")
        if self.settings.wheel:
            return Sources(self.settings.wheel, self.settings.root, "the `wheel` setting")
        return Sources((str(self._project),), self._project)

    @cached_property
    def log(self) -> Path | None:
        path, named_by = self._path("--wheelcheck-log"), "--wheelcheck-log"
        if path is None and (text := self._environment.get("WHEELCHECK_LOG", "").strip()):
            path, named_by = self._absolute(text), "WHEELCHECK_LOG"
        if path and not os.path.isfile(path):  # noqa: PTH113 - never raises
            raise WheelcheckError(printable(f"{named_by}: there is no file {path}"))
        return path

    @cached_property
    def _project(self) -> Path:
        """pytest's rootdir, unless the value of one of our options may have moved it.

        pytest chooses its rootdir before it knows our options, and takes the PATH of `--option PATH` for a test. The
        project's expectations would then be lost without a word.
        """
        config = self._config
        fixed = config.getoption("rootdir") or config.getoption("inifilename")
        if fixed or set(_PATH_OPTIONS).isdisjoint(map(str, config.invocation_params.args)):
            return config.rootpath
        tests = config.getoption("file_or_dir") or ["."]
        start = self._absolute(tests[0].partition("::")[0])
        for folder in (start, *start.parents):
            if (folder / "pyproject.toml").is_file() or (folder / "setup.py").is_file():
                return folder
        return self._here

    def _path(self, option: str) -> Path | None:
        text = self._config.getoption(option)
        return None if text is None else self._absolute(_filled(text, option))

    def _absolute(self, text: str) -> Path:
        # A shell leaves the ~ of --option=~/path alone.
        return Path(os.path.normpath(self._here / os.path.expanduser(text)))  # noqa: PTH111 - never raises


def _filled(text: str, option: str) -> str:
    if not text.strip():
        raise WheelcheckError(f"{option} is empty; was it given a variable that is not set?")
    return text
