"""The environment variables of a build, and the tools and settings on this machine that can alter its result."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..checkout.git import LOCATION_VARIABLES

# These variables hold the state of the test run, colour the log, or add warnings that are not about the project.
_WITHHELD = (
    r"_?PYTEST_.*|PY_COLORS|PY_IGNORE_IMPORTMISMATCH|COV_CORE_.*|COVERAGE_(RUN|FILE|RCFILE|CORE|PROCESS_.*)"
    r"|PYTHON(HASHSEED|DONTWRITEBYTECODE|FAULTHANDLER|STARTUP|BREAKPOINT|INSPECT)|FORCE_COLOR|CLICOLOR.*|COLUMNS|LINES"
    # PIP_QUIET hides the backend's output. The other variables send pip's log or its installs somewhere else.
    r"|PIP_(QUIET|LOG|TARGET|PREFIX|ROOT|PYTHON)"
    rf"|{'|'.join(LOCATION_VARIABLES)}"
)
# These differ from one run to the next. A build does not get them, so they cannot alter a wheel that is reused.
_WITHHELD_FROM_BUILDS = ("_", "OLDPWD", "SHLVL", "TOX_PACKAGE", "WHEELCHECK_WHEEL", "WHEELCHECK_LOG")
_PROGRAMS = ("cc", "c++", "gcc", "clang", "cl", "gfortran", "nvcc", "rustc", "cmake", "meson", "swig", "pkg-config")


def for_tools(extra: Mapping[str, str]) -> dict[str, str]:
    """Return the user's variables, adjusted so that a front end or pip writes a plain English log in UTF-8."""
    env = {name: value for name, value in os.environ.items() if not re.fullmatch(_WITHHELD, name)}
    env |= {"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1", "NO_COLOR": "1", "LANGUAGE": "en", "VSLANG": "1033"}
    env |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1", "PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0"}
    if sys.platform != "win32":  # Windows compilers write in the local code page, which UTF-8 mode would misread.
        env["PYTHONUTF8"] = "1"
    return env | dict(extra)


def without_pip_settings() -> dict[str, str]:
    """Return the variables of `for_tools`, apart from PIP_*."""
    return {name: value for name, value in for_tools({}).items() if not name.startswith("PIP_")}


def for_build(extra: Mapping[str, str]) -> dict[str, str]:
    """Return the variables for a build. `extra` are those that the build settings add."""
    inherited = {name: value for name, value in for_tools({}).items() if name not in _WITHHELD_FROM_BUILDS}
    return inherited | dict(extra)


def compilers(env: Mapping[str, str]) -> object:
    """Return a value that changes when a compiler or build tool on PATH is replaced."""
    stamps = []
    for name in _PROGRAMS:
        if path := shutil.which(name, path=env.get("PATH")):
            stamps.append(stamp(path))
    return stamps


def stamp(path: str | Path) -> object:
    """Return a value that changes when the file is changed or replaced."""
    with suppress(OSError):
        status = Path(path).stat()
        return os.path.realpath(path), status.st_size, status.st_mtime_ns
    return None


def configuration_files(env: Mapping[str, str]) -> Iterator[Path]:
    """Yield every path at which pip or uv may have a configuration file, whether or not the file exists.

    `pip config debug` would give the exact paths, but running it takes longer than a small build.
    """
    from platformdirs import site_config_dir, user_config_path

    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - never raises
    pip_filename = "pip.ini" if sys.platform == "win32" else "pip.conf"
    for tool, name in (("pip", pip_filename), ("uv", "uv.toml")):
        folders = [user_config_path(tool, appauthor=False, roaming=True), home / ".config" / tool]
        folders += [home / f".{tool}", home / tool, Path("/etc"), Path("/etc", tool), Path(sys.prefix)]
        site_folders = site_config_dir(tool, appauthor=False, multipath=True)
        folders += [Path(folder) for folder in site_folders.split(os.pathsep)]
        for folder in folders:
            yield folder / name
        if named := env.get(f"{tool.upper()}_CONFIG_FILE"):
            yield Path(named)
