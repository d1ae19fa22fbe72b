"""The command lines of pip and uv, with those of the user's settings that say where packages are."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from ..._errors import WheelcheckError, hide_expected
from ..._text import listing, printable
from ..._wheel.pythons import allows
from ..building import environment
from ..building.tools import Command, module, site_packages, tools_for
from ..forms import shown
from ..index import pip_config, uv_config
from ..index.named import PIP
from ..interpreters import find_uv
from .locations import Locations, uv_variables, write_pins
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
# This is the first pip that takes a URL as a constraint. It also knows today's manylinux tags.
_OLDEST_PIP = Version("21.1")


class Invocation(NamedTuple):
    command: Command
    env: dict[str, str]


def with_pip(runtime: Runtime, python: Path, arguments: Sequence[str], locations: Locations) -> Invocation:
    """Return the command that installs with pip.

    The user's options are passed as variables, and pip reads no configuration file. An option that is set in a file
    could not be unset, and pip would miss the file of our own environment.
    """
    options = {name: value for name, value in pip_config.install_options().items() if name not in _MISLEADING_PIP}
    if (index := locations.only_index) and locations.named:
        options.pop("extra-index-url", None)
        options["index-url"] = index.url
        options["trusted-host"] = " ".join([*options.get("trusted-host", "").split(), *index.plain_http_hosts])
    if locations.find_links:
        options["find-links"] = " ".join([*options.get("find-links", "").split(), *locations.find_links])
    env = {name: value for name, value in environment.for_tools({}).items() if not name.startswith("PIP_")}
    env |= {f"PIP_{name.upper().replace('-', '_')}": value for name, value in options.items()}
    env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1"}
    flags = ["--ignore-installed", "--no-compile", "--no-warn-script-location", "--no-warn-conflicts"]
    return Invocation([*_pip(runtime, python), "install", *flags, "--progress-bar=off", *arguments], env)


def _pip(runtime: Runtime, python: Path) -> Command:
    """Return the command for a pip that runs on the interpreter, without being installed into the environment."""
    ours, interpreter = metadata("pip"), runtime.interpreter
    bundled = parse_wheel_filename(runtime.bundled_pip.name)[1] if runtime.bundled_pip else Version("0")
    # An old pip's Requires-Python allows every later Python, but it does not start on them.
    if allows(SpecifierSet(ours["Requires-Python"]), interpreter.version) and Version(ours["Version"]) >= bundled:
        return [*module(sys.executable, "pip"), "--python", python]
    if bundled >= _OLDEST_PIP:
        return module(python, "pip", runtime.bundled_pip)
    return module(python, "pip", site_packages(tools_for(runtime.interpreter)))


def require_uv() -> str:
    if uv := find_uv():
        return uv
    raise WheelcheckError("dependencies=\"lowest\" needs uv, which was not found; install 'pytest-wheelcheck[uv]'")


def prefers_uv(locations: Locations) -> bool:
    """Return whether to install with uv, because of the indexes. Raises if only uv could, and it is not there."""
    if not locations.needs_uv:
        return False
    if find_uv():
        return True
    if unknown := [shown(index.url) for index in locations.named if index.is_the_projects]:
        raise WheelcheckError(
            printable(
                f"the project takes some dependencies from {listing(unknown)}, and pip would look for each name on "
                "every index. Install 'pytest-wheelcheck[uv]', or add that address to pip's extra-index-url."
            )
        )
    return False


def with_uv(python: Path, arguments: Sequence[str], locations: Locations, work: Path) -> Invocation:
    """Return the command that installs with uv. `work` is a folder for files that the command needs."""
    env = {name: value for name, value in environment.for_tools({}).items() if name not in _MISLEADING_UV}
    command: Command = [require_uv(), "pip", "install", "--python", python]
    command += ["--no-progress", "--deps", "--no-require-hashes", "--no-system"]
    # A test may change an installed file, which must not be a link into uv's cache.
    command.append("--link-mode=copy")
    pip = pip_config.read_config()
    forced = uv_variables(locations)
    if not forced["UV_DEFAULT_INDEX"]:
        command.append("--no-index")
    if locations.pinned:
        forced |= write_pins(locations.pinned, work / "pyproject.toml")
        command += ["--requirement", work / "pyproject.toml"]
    else:
        command.append("--no-sources")
    # pip skips a folder that is not there, and uv stops at it.
    find_links = [each for each in map(os.path.expanduser, pip.find_links) if "://" in each or Path(each).exists()]
    find_links += [*locations.find_links, *(index.url for index in locations.in_order if index.is_flat)]
    forced["UV_FIND_LINKS"] = ",".join(find_links)

    defaults = {"UV_INSECURE_HOST": " ".join(pip.trusted_hosts), "SSL_CERT_FILE": pip.cert or ""}
    defaults |= {"SSL_CLIENT_CERT": pip.client_cert or "", "ALL_PROXY": pip.proxy or ""}
    if locations.in_order == (PIP,) and not _has_index_strategy():
        defaults["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # This is how pip searches.
    return Invocation([*command, *arguments], _with_values(defaults) | env | _with_values(forced))


def _with_values(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if value}


def _has_index_strategy() -> bool:
    tables = [table.settings for table in (*uv_config.project_tables(Path.cwd()), *uv_config.machine_tables())]
    return any("index-strategy" in table or "index-strategy" in table.get("pip", ()) for table in tables)
