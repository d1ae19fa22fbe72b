"""The command lines of pip and uv, with those of the user's settings that say where packages are."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import metadata
from pathlib import Path
from typing import Any, NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import Version
from platformdirs import user_config_path

from ..._errors import WheelcheckError, hide_expected
from ..._settings import read_toml
from ..._wheel.pythons import allows
from ..building import environment
from ..building.tools import Command, module, site_packages, tools_for
from ..index import pip_config
from ..interpreters import find_uv
from .runtime import Runtime

__tracebackhide__ = hide_expected

# These would install something else, somewhere else or nothing at all, or hide why an installation failed.
_MISLEADING_PIP = frozenset(
    "target prefix root user python dry-run report no-deps no-dependencies only-deps only-dependencies require-hashes "
    "requirement requirements-from-script editable group platform python-version implementation abi "
    "ignore-requires-python no-build-isolation isolated require-virtualenv require-venv quiet verbose log log-file "
    "local-log config-file".split()
)
_MISLEADING_UV = ("UV_REQUIRE_HASHES", "UV_SYSTEM_PYTHON", "UV_PYTHON", "UV_OVERRIDE", "UV_EXCLUDE", "UV_NO_DEPS")
_UV_INDEX_SETTINGS = frozenset(["index", "default-index", "index-url", "extra-index-url", "no-index"])
# The first that takes a URL as a constraint. It also knows today's manylinux tags.
_OLDEST_PIP = Version("21.1")


class Invocation(NamedTuple):
    command: Command
    env: dict[str, str]


def with_pip(runtime: Runtime, python: Path, arguments: Sequence[str]) -> Invocation:
    """pip reads no file: an option that is set in one could not be unset, and our own environment's would be lost."""
    options = {name: value for name, value in pip_config.install_options().items() if name not in _MISLEADING_PIP}
    env = {name: value for name, value in environment.for_tools({}).items() if not name.startswith("PIP_")}
    env |= {f"PIP_{name.upper().replace('-', '_')}": value for name, value in options.items()}
    env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1"}
    flags = ["--ignore-installed", "--no-compile", "--no-warn-script-location", "--no-warn-conflicts"]
    return Invocation([*_pip(runtime, python), "install", *flags, "--progress-bar=off", *arguments], env)


def _pip(runtime: Runtime, python: Path) -> Command:
    """A pip that runs on the interpreter, without being installed into the environment."""
    ours, interpreter = metadata("pip"), runtime.interpreter
    bundled = parse_wheel_filename(runtime.bundled_pip.name)[1] if runtime.bundled_pip else Version("0")
    # An old pip claims every later Python, and does not start on them.
    if allows(SpecifierSet(ours["Requires-Python"]), interpreter.version) and Version(ours["Version"]) >= bundled:
        return [*module(sys.executable, "pip"), "--python", python]
    if bundled >= _OLDEST_PIP:
        return module(python, "pip", runtime.bundled_pip)
    return module(python, "pip", site_packages(tools_for(runtime.interpreter)))


def require_uv() -> str:
    if uv := find_uv():
        return uv
    raise WheelcheckError("dependencies=\"lowest\" needs uv, which was not found; install 'pytest-wheelcheck[uv]'")


def with_uv_at_lowest(python: Path, arguments: Sequence[str]) -> Invocation:
    """Only the requirements among `arguments` are lowered: the bounds of other projects are not the wheel's claims."""
    env = {name: value for name, value in environment.for_tools({}).items() if name not in _MISLEADING_UV}
    command: Command = [require_uv(), "pip", "install", "--python", python, "--resolution=lowest-direct"]
    command += ["--no-progress", "--no-sources", "--deps", "--no-require-hashes", "--no-system"]
    # A test may change an installed file, which must not be a link into uv's cache.
    command.append("--link-mode=copy")
    own, pip = _uv_settings(env), pip_config.read_config()
    handed: dict[str, str] = {}
    if own.isdisjoint(_UV_INDEX_SETTINGS):
        if pip.indexes:  # in variables, since anyone can read a command line, and a URL may have a password
            handed |= {"UV_DEFAULT_INDEX": pip.indexes[0], "UV_INDEX": " ".join(pip.indexes[1:])}
        else:
            command.append("--no-index")
        if "index-strategy" not in own:
            handed["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # as pip searches
        handed |= {"UV_INSECURE_HOST": " ".join(pip.trusted_hosts), "SSL_CERT_FILE": pip.cert or ""}
        handed |= {"SSL_CLIENT_CERT": pip.client_cert or "", "ALL_PROXY": pip.proxy or ""}
    if "find-links" not in own:
        # pip passes over a folder that is not there, and uv stops at it.
        usable = (each for each in map(os.path.expanduser, pip.find_links) if "://" in each or Path(each).exists())
        handed["UV_FIND_LINKS"] = ",".join(usable)
    return Invocation([*command, *arguments], {name: value for name, value in handed.items() if value} | env)


def _uv_settings(env: Mapping[str, str]) -> set[str]:
    """The names of all that the user has set for uv."""
    variables = (name for name, value in env.items() if name.startswith("UV_") and value)
    names = {name.removeprefix("UV_").lower().replace("_", "-") for name in variables}
    for table in _uv_tables(env):
        names.update(table, table.get("pip", ()))
    return names


def _uv_tables(env: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """https://docs.astral.sh/uv/concepts/configuration-files/"""
    if named := env.get("UV_CONFIG_FILE"):
        yield read_toml(Path(named))
        return
    if env.get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        return
    for folder in (Path.cwd(), *Path.cwd().parents):
        table = _table(folder / "uv.toml") or _table(folder / "pyproject.toml").get("tool", {}).get("uv")
        if table:
            yield table
            break
    if sys.platform == "win32":
        folders = [user_config_path(roaming=True), Path(env.get("PROGRAMDATA", "C:/ProgramData"))]
    else:
        system = env.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")
        folders = [Path(env.get("XDG_CONFIG_HOME") or Path.home() / ".config"), *map(Path, system), Path("/etc")]
    yield from (_table(folder / "uv" / "uv.toml") for folder in folders)


def _table(path: Path) -> dict[str, Any]:
    """uv itself reports a file that it cannot read."""
    try:
        return read_toml(path)
    except WheelcheckError:
        return {}
