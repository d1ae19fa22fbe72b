"""The user name and password for a URL, from where pip takes them: https://pip.pypa.io/en/stable/topics/authentication/"""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from netrc import NetrcParseError, netrc
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from urllib3.util import Url, make_headers, parse_url

# The user name that indexes expect with an API token.
_TOKEN_USER = "__token__"


class Login(NamedTuple):
    user: str
    password: str

    @property
    def header(self) -> str:
        """The value for an Authorization or Proxy-Authorization header."""
        # make_headers encodes as Latin-1, and servers expect UTF-8.
        text = f"{self.user}:{self.password}".encode().decode("latin-1")
        return make_headers(basic_auth=text)["authorization"]


class Credentials:
    """The logins for one request and its redirects.

    A login in `requested`, which is the URL before any redirect, or in one of `locations` is sent to that server only.
    """

    def __init__(self, requested: Url, locations: Iterable[str], keyring_provider: str) -> None:
        self._keyring_provider = keyring_provider
        self._locations: list[Url] = []
        for location in locations:
            with suppress(ValueError):  # An invalid location is reported when it is searched.
                self._locations.append(parse_url(location))
        # A relative link on an index's page inherits the credentials in the index's URL. Such a link is not added as a
        # location, so that the keyring is asked about the index's URL and not about the file's.
        known = [(location.netloc, location.auth) for location in self._locations]
        if requested.auth and (requested.netloc, requested.auth) not in known:
            self._locations.append(requested)

    def configured_login(self, url: Url) -> Login | None:
        """Return the login that a URL or netrc gives."""
        location = self._nearest_location(url)
        login = login_in(location)
        # A password in the URL takes precedence over netrc, even an empty one as in token:@host.
        if login and ":" in (location.auth or ""):
            return login
        return _netrc_login(location.host or "") or login

    def keyring_login(self, url: Url) -> Login | None:
        """Return the login that the keyring has for the index, or else for its server."""
        location = self._nearest_location(url)
        index = f"{location.scheme}://{location.netloc}{location.path or ''}".rstrip("/")
        login = login_in(location)
        user = login.user if login else None
        with suppress(Exception):  # A keyring's backend may raise anything. The server's refusal is then reported.
            for service in (f"{index}/", index, location.netloc or ""):
                if stored_login := _ask_keyring(self._keyring_provider, service, user):
                    return stored_login
        return None

    def _nearest_location(self, url: Url) -> Url:
        """Return the configured index or find-links URL whose credentials apply to `url`, or else `url` itself.

        One server may host several indexes with different credentials. The one with the longest matching path wins.
        """
        usable = []
        for location in self._locations:
            if _server_of(location) != _server_of(url):
                continue
            if url.scheme not in (location.scheme, "https"):
                continue  # A password that was given for https is never sent in the clear.
            if url.auth and location.auth != url.auth:
                continue
            usable.append(location)

        def nearness(location: Url) -> tuple[int, bool]:
            folder = (location.path or "").rstrip("/") + "/"
            shared_length = len(folder) if (url.path or "/").startswith(folder) else 0
            return shared_length, bool(location.auth)

        return max(usable, key=nearness, default=url)


def _server_of(url: Url) -> tuple[str | None, int | None]:
    """Return the host, and the port unless it is the scheme's default. A redirect may add :443 to an address."""
    default_port = 443 if url.scheme == "https" else 80
    return url.host, None if url.port == default_port else url.port


def login_in(url: Url) -> Login | None:
    """Return the login that is written in a URL. A token that stands alone has an empty password."""
    if not url.auth:
        return None
    user, _, password = url.auth.partition(":")
    return Login(unquote(user), unquote(password))


def _netrc_login(host: str) -> Login | None:
    """Return the login for a host from the file that NETRC names, or else from ~/.netrc or ~/_netrc."""
    names = [os.environ["NETRC"]] if "NETRC" in os.environ else ["~/.netrc", "~/_netrc"]
    for name in names:
        # pip too goes on without a file that it cannot find or read.
        with suppress(OSError, RuntimeError, UnicodeError, NetrcParseError):
            logins = netrc(Path(name).expanduser())
            if entry := logins.authenticators(host.strip("[]")):
                user, account, password = entry
                return Login(user or account or "", password or "")
    return None


def _ask_keyring(provider: str, service: str, user: str | None) -> Login | None:
    if provider in ("auto", "import") and find_spec("keyring"):
        return _ask_keyring_module(service, user)
    if provider in ("auto", "subprocess") and (program := shutil.which("keyring")):
        return _ask_keyring_program(program, service, user)
    return None


def _ask_keyring_module(service: str, user: str | None) -> Login | None:
    keyring = import_module("keyring")
    if hasattr(keyring, "get_credential") and (credential := keyring.get_credential(service, user)):
        return Login(credential.username, credential.password)
    user = user or _TOKEN_USER
    password = keyring.get_password(service, user)
    return Login(user, password) if password else None


def _ask_keyring_program(program: str, service: str, user: str | None) -> Login | None:
    """Ask the `keyring` command for a user name and password. If that fails, ask it only for the user's password."""

    def ask(*arguments: str) -> list[str]:
        env = os.environ | {"PYTHONIOENCODING": "utf-8"}
        result = subprocess.run(
            [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, env=env, encoding="utf-8", check=False
        )
        return result.stdout.splitlines() if result.returncode == 0 else []

    if lines := ask("--mode=creds", "get", service, user or ""):
        return Login(*lines)  # The program prints the user name and the password, each on its own line.
    user = user or _TOKEN_USER
    lines = ask("get", service, user)
    return Login(user, lines[0]) if lines else None
