"""What the options, the environment and the settings ask for."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pytest

from .._engine.under_test import Sources, default_sources, in_cibuildwheel
from .._errors import WheelcheckError, hide_expected
from .._settings import Settings, load_settings
from .._text import printable

__tracebackhide__ = hide_expected

_PATH_OPTIONS = ("--wheelcheck-wheel", "--wheelcheck-log", "--wheelcheck-config")


class Inputs:
    """Each input is checked when first used, so that a bad one fails only the tests that need it."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._environment = dict(os.environ)
        self._here = config.invocation_params.dir
        self.rebuild: bool = config.getoption("wheelcheck_rebuild")
        self.in_cibuildwheel = in_cibuildwheel(self._environment)

    @cached_property
    def settings(self) -> Settings:
        settings = load_settings(self._project, self._path("--wheelcheck-config"))
        return replace(settings, update_snapshots=self._config.getoption("wheelcheck_update"))

    @cached_property
    def sources(self) -> Sources:
        if given := tuple(_filled(text, "--wheelcheck-wheel") for text in self._config.option.wheelcheck_wheel or ()):
            return Sources(given, self._here, "--wheelcheck-wheel")
        return default_sources(self._environment, lambda: self.settings, self._here, self._project)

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
        """pytest's rootdir, but for two cases in which the project's expectations would be lost without a word.

        pytest chooses its rootdir before it knows our options, and takes the PATH of `--option PATH` for a test. And
        pytest 8.0 passes over a pyproject.toml that has no table for pytest.
        """
        config = self._config
        fixed = config.getoption("rootdir") or config.getoption("inifilename")
        misled = not set(_PATH_OPTIONS).isdisjoint(map(str, config.invocation_params.args))
        if fixed or (config.inipath and not misled):
            return config.rootpath
        tests = config.getoption("file_or_dir") or ["."]
        start = self._absolute(tests[0].partition("::")[0])
        for folder in (start, *start.parents):
            if (folder / "pyproject.toml").is_file() or (folder / "setup.py").is_file():
                return folder
        return self._here if misled else config.rootpath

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
