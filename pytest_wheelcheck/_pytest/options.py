"""Converting pytest's command-line options into the engine's `Request`."""

from __future__ import annotations

from pathlib import Path

import pytest

from .._engine.inputs import absolute
from .._engine.request import IS_EMPTY, Given, OptionNames, Request

_PATH_OPTIONS = ("--wheelcheck-wheel", "--wheelcheck-log", "--wheelcheck-config")


def refuse_empty_values(config: pytest.Config) -> None:
    """Exit if a path option is empty. The status is the one that `wheelcheck` gives when it cannot make a check."""
    if hasattr(config, "workerinput"):
        # If a pytest-xdist worker exits, its message is lost. The tests that need the value report the error instead.
        return
    for option in _PATH_OPTIONS:
        value = config.getoption(option)
        texts = [value] if isinstance(value, str) else value or []
        if not all(text.strip() for text in texts):
            pytest.exit(f"{option} {IS_EMPTY}", returncode=pytest.ExitCode.INTERRUPTED)


def request_of(config: pytest.Config) -> Request:
    def given(option: str) -> Given | None:
        text = config.getoption(option)
        return None if text is None else Given(text, option)

    return Request(
        config.invocation_params.dir,
        _project_folder(config),
        OptionNames(config="--wheelcheck-config=PATH"),
        sources=[Given(text, "--wheelcheck-wheel") for text in config.getoption("wheelcheck_wheel") or ()],
        log=given("--wheelcheck-log"),
        config=given("--wheelcheck-config"),
        options={"update_snapshots": config.getoption("wheelcheck_update")},
        rebuild=config.getoption("wheelcheck_rebuild"),
        may_run_code=True,
        may_look_above=True,
    )


def _project_folder(config: pytest.Config) -> Path:
    """Return the project's folder. That is pytest's rootdir, except in two cases where the settings would be lost.

    pytest chooses its rootdir before it knows our options, and so treats the PATH of `--option PATH` as a test path.
    pytest 8.0 also skips a pyproject.toml that has no table for pytest.
    """
    here = config.invocation_params.dir
    rootdir_is_explicit = config.getoption("rootdir") or config.getoption("inifilename")
    rootdir_may_be_wrong = any(str(argument) in _PATH_OPTIONS for argument in config.invocation_params.args)
    if rootdir_is_explicit or (config.inipath and not rootdir_may_be_wrong):
        return config.rootpath
    tests = config.getoption("file_or_dir") or ["."]
    start = absolute(tests[0].partition("::")[0], here)
    for folder in (start, *start.parents):
        if (folder / "pyproject.toml").is_file() or (folder / "setup.py").is_file():
            return folder
    return here if rootdir_may_be_wrong else config.rootpath
