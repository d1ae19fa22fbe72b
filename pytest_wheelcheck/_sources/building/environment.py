"""The environment variables of a build, and what of the machine can alter its result."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..checkout.git import LOCATION_VARIABLES

# The test run's own state, and what would only colour the log or add warnings that say nothing of the project.
_WITHHELD = (
    r"_?PYTEST_.*|PY_COLORS|PY_IGNORE_IMPORTMISMATCH|COV_CORE_.*|COVERAGE_(RUN|FILE|RCFILE|CORE|PROCESS_.*)"
    r"|PYTHON(HASHSEED|DONTWRITEBYTECODE|FAULTHANDLER|STARTUP|BREAKPOINT|INSPECT)|FORCE_COLOR|CLICOLOR.*|COLUMNS|LINES"
    # A quiet front end hides the backend's output, and the others send pip's installs out of our environments.
    r"|PIP_(QUIET|LOG|TARGET|PREFIX|ROOT|PYTHON)"
    rf"|{'|'.join(LOCATION_VARIABLES)}"
)
# Passed on, but different in each shell, terminal, login or CI step, and read by no build. Any other variable counts.
_VOLATILE = (
    r"_|(OLD)?PWD|SHLVL|SHELL|PS\d|R?PROMPT(_COMMAND)?|HIST(FILE|SIZE|CONTROL)|EDITOR|VISUAL|PAGER|LESS(OPEN|CLOSE)?"
    r"|TERM|TERMINFO|COLORTERM|COLORFGBG|LS_?COLORS|(.*_)?TTY|STY|WINDOW(ID)?|(WAYLAND_)?DISPLAY|XAUTHORITY|TMUX"
    r"|(TERM|TERMINAL|TERMINATOR|TMUX|ITERM|KITTY|ALACRITTY|WEZTERM|GHOSTTY|KONSOLE|ZELLIJ|WT|VTE|GNOME_TERMINAL)_.*"
    r"|(VSCODE|PYCHARM|PYDEVD|DEBUGPY|STARSHIP|ATUIN|DIRENV|POSH|_?P9K|__MISE|__CF|XPC|SSH|DBUS|XDG_SESSION)_.*|NVIM"
    r"|GPG_AGENT_INFO|SESSION_MANAGER|SECURITYSESSIONID|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|WSL_INTEROP"
    r"|SESSIONNAME|HOSTNAME|TEST_RUN_PIPE|RUN_TEST_IDS_PIPE|TMPDIR|TEMP|TMP|PYENV_DIR|UV_RUN_RECURSION_DEPTH"
    r"|GITHUB_(ACTION(_.*)?|ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)|_?TOX_.*|WHEELCHECK_(WHEEL|LOG|CACHE_DIR)"
)
_PROGRAMS = ("cc", "c++", "gcc", "clang", "cl", "gfortran", "nvcc", "rustc", "cmake", "meson", "swig", "pkg-config")


def for_tools(extra: Mapping[str, str]) -> dict[str, str]:
    """The variables for a front end or for pip: the user's, made to give a plain, whole, English log in UTF-8."""
    env = {name: value for name, value in os.environ.items() if not re.fullmatch(_WITHHELD, name)}
    env |= {"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1", "NO_COLOR": "1", "LANGUAGE": "en", "VSLANG": "1033"}
    env |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1", "PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0"}
    if sys.platform != "win32":  # there, compilers answer in the code page that UTF-8 mode would misread
        env["PYTHONUTF8"] = "1"
    return env | dict(extra)


def counted(env: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    """The variables that can alter a build, in order. `own` are those that the build settings add."""
    return {name: env[name] for name in sorted(env) if name in own or not re.fullmatch(_VOLATILE, name)}


def compilers(env: Mapping[str, str]) -> object:
    """Differs once a compiler or build tool on PATH has been replaced."""
    programs = (shutil.which(name, path=env.get("PATH")) for name in _PROGRAMS)
    return [stamp(path) for path in programs if path]


def stamp(path: str | Path) -> object:
    """Differs once a file has been changed or replaced."""
    with suppress(OSError):
        status = Path(path).stat()
        return os.path.realpath(path), status.st_size, status.st_mtime_ns
    return None


def configuration_files() -> Iterator[Path]:
    """Where pip, uv, distutils and cargo may have settings."""
    from platformdirs import site_config_path, user_config_path

    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - never raises
    for tool, name in (("pip", "pip.ini" if sys.platform == "win32" else "pip.conf"), ("uv", "uv.toml")):
        yield user_config_path(tool, appauthor=False, roaming=True) / name
        yield site_config_path(tool, appauthor=False) / name
        for folder in (home / ".config" / tool, home / f".{tool}", Path("/etc"), Path("/etc", tool), Path(sys.prefix)):
            yield folder / name
    yield home / ".pydistutils.cfg"
    yield home / ".cargo" / "config.toml"
