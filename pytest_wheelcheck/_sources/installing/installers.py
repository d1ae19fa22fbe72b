"""The pip and uv commands that install a wheel, using the user's settings for indexes and connections."""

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

# These options would install something else, somewhere else or nothing at all, or hide why an installation failed.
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

    The user's pip options are passed as PIP_* variables, and pip is told to read no configuration file. There are two
    reasons. An option that a file sets, such as `target`, could not be turned off otherwise. And a pip that runs in the
    new environment would not find the pip.conf of our own environment.
    """
    options = {name: value for name, value in pip_config.install_options().items() if name not in _MISLEADING_PIP}
    index = locations.only_index
    if index and locations.named:
        options.pop("extra-index-url", None)
        options["index-url"] = index.url
        options["trusted-host"] = " ".join([*options.get("trusted-host", "").split(), *index.plain_http_hosts])
    if locations.find_links:
        options["find-links"] = " ".join([*options.get("find-links", "").split(), *locations.find_links])
    env = environment.without_pip_settings()
    for name, value in options.items():
        env[f"PIP_{name.upper().replace('-', '_')}"] = value
    env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1"}
    flags = ["--ignore-installed", "--no-compile", "--no-warn-script-location", "--no-warn-conflicts"]
    return Invocation([*_pip(runtime, python), "install", *flags, "--progress-bar=off", *arguments], env)


def _pip(runtime: Runtime, python: Path) -> Command:
    """Return the command for a pip that runs on the interpreter, without being installed into the environment."""
    our_pip = metadata("pip")
    bundled_version = Version("0")
    if runtime.bundled_pip:
        _, bundled_version, _, _ = parse_wheel_filename(runtime.bundled_pip.name)
    allows_the_python = allows(SpecifierSet(our_pip["Requires-Python"]), runtime.interpreter.version)
    # Requires-Python has no upper bound, so an old pip claims to support a newer Python on which it fails to start. Our
    # pip is therefore used only if it is at least as new as the pip that comes with that Python.
    if allows_the_python and Version(our_pip["Version"]) >= bundled_version:
        return [*module(sys.executable, "pip"), "--python", python]
    if bundled_version >= _OLDEST_PIP:
        return module(python, "pip", runtime.bundled_pip)
    return module(python, "pip", site_packages(tools_for(runtime.interpreter)))


def require_uv() -> str:
    if uv := find_uv():
        return uv
    raise WheelcheckError("dependencies=\"lowest\" needs uv, which was not found; install 'pytest-wheelcheck[uv]'")


def prefers_uv(locations: Locations) -> bool:
    """Return whether to install with uv, because pip cannot search these indexes in order.

    If uv is needed but not installed, raise if the project itself names an index that pip does not know. If only the
    user's own uv settings name such an index, return False, so that pip is used.
    """
    if not locations.needs_uv:
        return False
    if find_uv():
        return True
    unknown = [shown(index.url) for index in locations.named if index.is_the_projects]
    if unknown:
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
    overrides = uv_variables(locations)
    if not overrides["UV_DEFAULT_INDEX"]:
        command.append("--no-index")
    if locations.pinned:
        overrides |= write_pins(locations.pinned, work / "pyproject.toml")
        command += ["--requirement", work / "pyproject.toml"]
    else:
        command.append("--no-sources")
    overrides["UV_FIND_LINKS"] = ",".join(_find_links_for_uv(pip.find_links, locations))

    defaults = {"UV_INSECURE_HOST": " ".join(pip.trusted_hosts), "SSL_CERT_FILE": pip.cert or ""}
    defaults |= {"SSL_CLIENT_CERT": pip.client_cert or "", "ALL_PROXY": pip.proxy or ""}
    if locations.in_order == (PIP,) and not _has_index_strategy():
        defaults["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # This is how pip searches.
    env = _with_values(defaults) | env | _with_values(overrides)
    return Invocation([*command, *arguments], env)


def _find_links_for_uv(pip_find_links: Sequence[str], locations: Locations) -> list[str]:
    """Return pip's find-links, followed by the project's find-links and its flat indexes."""
    find_links = []
    for written in pip_find_links:
        location = os.path.expanduser(written)  # noqa: PTH111 - it may be a URL
        # pip skips a folder that does not exist, but uv would fail on it.
        if "://" in location or Path(location).exists():
            find_links.append(location)
    find_links += locations.find_links
    find_links += [index.url for index in locations.in_order if index.is_flat]
    return find_links


def _with_values(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if value}


def _has_index_strategy() -> bool:
    """Return whether one of uv's configuration files sets index-strategy."""
    for table in (*uv_config.project_tables(Path.cwd()), *uv_config.machine_tables()):
        if "index-strategy" in table.settings or "index-strategy" in table.settings.get("pip", ()):
            return True
    return False
