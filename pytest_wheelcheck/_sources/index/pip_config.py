"""The user's pip configuration, as far as it says where packages are and how to reach them."""

from __future__ import annotations

import configparser
import os
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import lru_cache

from ..._errors import WheelcheckError, hide_expected
from ..building import environment
from ..building.tools import module
from ..forms import shown

__tracebackhide__ = hide_expected

# In both lists, a later item overrides an earlier one: https://pip.pypa.io/en/stable/topics/configuration/
_KINDS_OF_FILE = ("global", "user", "site", "env")
_SECTIONS = ("global", "install", "download")

_OTHER_SPELLINGS = {"default-timeout": "timeout", "pypi-url": "index-url"}
_YES = ("y", "yes", "t", "true", "on", "1")
_NO = ("n", "no", "f", "false", "off", "0")


@dataclass(frozen=True, repr=False)  # the URLs may hold passwords
class PipConfig:
    """The options of pip that say where packages are and how to connect. The fields are named after the options.

    `indexes` is index-url followed by extra-index-url. It is empty if no-index is set.
    """

    indexes: tuple[str, ...]
    find_links: tuple[str, ...]
    trusted_hosts: tuple[str, ...]
    cert: str | None
    client_cert: str | None
    proxy: str | None
    no_proxy_env: bool
    keyring_provider: str
    timeout: float
    retries: int
    resume_retries: int


def read_config(index_url: str | None = None) -> PipConfig:
    """Return the configuration that pip would use here. An `index_url` replaces all its indexes and find-links."""
    options = _options()
    config = PipConfig(
        indexes=(),
        find_links=tuple(options.get("find-links", "").split()),
        trusted_hosts=tuple(options.get("trusted-host", "").split()),
        cert=options.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE"),
        client_cert=options.get("client-cert"),
        proxy=options.get("proxy"),
        no_proxy_env=options.get("no-proxy-env", "").lower() in _YES,
        keyring_provider=options.get("keyring-provider", "auto"),
        timeout=float(options.get("timeout", 15)),
        retries=int(options.get("retries", 5)),
        resume_retries=int(options.get("resume-retries", 5)),
    )
    if index_url:
        return replace(config, indexes=(index_url,), find_links=())
    if options.get("no-index", "").lower() in _YES:
        return config
    main_index = options.get("index-url") or public_index()
    return replace(config, indexes=(main_index, *options.get("extra-index-url", "").split()))


@lru_cache(maxsize=1)
def public_index() -> str:
    """Return the URL of the index that pip uses when nothing is configured."""
    command = [*module(sys.executable, "pip"), "download", "--help"]
    env = environment.without_pip_settings()
    env |= {"PIP_CONFIG_FILE": os.devnull, "COLUMNS": "1000"}
    result = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", errors="replace", check=False)
    match = re.search(r"(?s)--index-url.*?(https://[\w./-]+/simple)", result.stdout)
    if not match:
        raise _unreadable("`pip download --help` names no default index; set pip's index-url")
    return match[1]


def is_set(*names: str) -> bool:
    """Return whether the user has set any of these options, and not turned it off."""
    options = _options()
    return any(options.get(name, "no").lower() not in _NO for name in names)


def constraint_files() -> list[str]:
    """Return the files that pip's `constraint` option names."""
    return _options().get("constraint", "").split()


def install_options() -> dict[str, str]:
    """Return the options that the user's files and variables set for `pip install`, by their long names."""
    return _options(("global", "install"))


def _options(sections: tuple[str, ...] = _SECTIONS) -> dict[str, str]:
    """Return pip's options by their long names. The PIP_* variables override these sections of its files."""
    files = _ConfigFiles(strict=False)
    if os.environ.get("PIP_CONFIG_FILE") != os.devnull:
        variables = frozenset(environment.for_tools({}).items())
        for path in _config_files(variables):
            try:
                files.read(path)
            except (configparser.Error, UnicodeError):
                raise _unreadable(f"{path} is not a valid configuration file") from None
    settings = []
    for section in sections:
        if files.has_section(section):
            settings += files.items(section)
    for name, value in os.environ.items():
        if name.startswith("PIP_"):
            settings.append((name.removeprefix("PIP_"), value))
    options = {_option_name(name): value for name, value in settings if value}
    for name, to_number in (("timeout", float), ("retries", int), ("resume-retries", int)):
        try:
            to_number(options.get(name, 0))
        except ValueError:
            raise _unreadable(f"{name} must be a number, not {options[name]!r}") from None
    return options


class _ConfigFiles(configparser.RawConfigParser):
    """A parser that normalises the names of options, so that a later file overrides an earlier one in any spelling."""

    def optionxform(self, optionstr: str) -> str:
        return _option_name(optionstr)


def _option_name(spelling: str) -> str:
    name = spelling.lower().replace("_", "-").removeprefix("--")
    return _OTHER_SPELLINGS.get(name, name)


@lru_cache(maxsize=1)
def _config_files(variables: frozenset[tuple[str, str]]) -> list[str]:
    """Return the paths of pip's configuration files. A later file overrides an earlier one.

    We read the files ourselves, because `pip config list` does not show which value wins. In recent releases it prints
    the values of every file, ordered by the files' names and not by their precedence.
    """
    command = [*module(sys.executable, "pip"), "config", "debug"]
    env = dict(variables) | {"PIP_QUIET": "0"}
    result = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if result.returncode:
        # pip's own message is not shown, because it quotes the lines that it could not read, with any password.
        raise _unreadable("`python -m pip config debug` fails; run it to see why")
    files: dict[str, list[str]] = {}
    heading = ""
    for line in result.stdout.splitlines():
        if line.removesuffix(":") in _KINDS_OF_FILE:
            heading = line.removesuffix(":")
        elif line.endswith((", exists: True", ", exists: False")):
            files.setdefault(heading, []).append(line.strip().rpartition(", exists: ")[0])
    if "site" not in files:
        raise _unreadable("`pip config debug` names no files")
    in_order = []
    for kind in _KINDS_OF_FILE:
        in_order += files.get(kind, [])
    return in_order


def _unreadable(reason: str) -> WheelcheckError:
    return WheelcheckError(f"cannot read pip's configuration: {shown(reason)}")
