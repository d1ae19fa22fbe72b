"""The user name and password for a URL, from where pip takes them: https://pip.pypa.io/en/stable/topics/authentication/

unearth's own handler will not do: it ignores keyring-provider, does not send a token that stands alone in a URL, passes
over a ~/.netrc that others may read, and logs the index's URL with its password.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Generator, Iterable
from contextlib import suppress
from importlib.util import find_spec
from netrc import NetrcParseError, netrc
from pathlib import Path

from httpx2 import URL, Auth, BasicAuth, InvalidURL, Request, Response
from unearth.auth import KeyringBaseProvider, KeyringCliProvider, KeyringModuleProvider


class Credentials(Auth):
    """Logs in with what a URL or netrc gives, and asks the keyring once a server refuses that.

    Those in `asked`, the URL before any redirect, and in each of pip's `locations` serve for that server alone.
    """

    def __init__(self, asked: URL, locations: Iterable[str], keyring_provider: str) -> None:
        self._keyring_provider = keyring_provider
        self._locations: list[URL] = []
        for location in locations:
            with suppress(InvalidURL):  # which is reported when that location is searched
                self._locations.append(URL(location))
        # A link inherits the credentials of its index, and then the keyring knows it by the index's URL.
        known = [(each.netloc, each.userinfo) for each in self._locations]
        if asked.userinfo and (asked.netloc, asked.userinfo) not in known:
            self._locations.append(asked)

    def auth_flow(self, request: Request) -> Generator[Request, Response, None]:
        location = self._nearest_location(request.url)
        if login := _written_login(location):
            request = next(BasicAuth(*login).auth_flow(request))
        response = yield request
        if response.status_code == 401 and (login := self._keyring_login(location)):
            yield next(BasicAuth(*login).auth_flow(request))

    def _nearest_location(self, url: URL) -> URL:
        """The URL whose credentials apply. One server may have several indexes, each with its own."""
        usable = [each for each in self._locations if each.netloc == url.netloc]
        # A password that was given for https is never sent in the clear.
        usable = [each for each in usable if url.scheme in (each.scheme, "https")]
        if url.userinfo:
            usable = [each for each in usable if each.userinfo == url.userinfo]

        def nearness(location: URL) -> tuple[bool, int, bool]:
            holds_it = url.path.startswith(location.path.rstrip("/") + "/")
            return holds_it, len(location.path) if holds_it else 0, bool(location.userinfo)

        return max(usable, key=nearness, default=url)

    def _keyring_login(self, location: URL) -> tuple[str, str] | None:
        index = f"{location.scheme}://{location.netloc.decode()}{location.path}".rstrip("/")
        with suppress(Exception):  # a keyring's backend may raise anything; the server's refusal is then reported
            if keyring := _keyring(self._keyring_provider):
                for service in (f"{index}/", index, location.netloc.decode()):
                    if login := keyring.get_auth_info(service, location.username or None):
                        return login
        return None


def _written_login(location: URL) -> tuple[str, str] | None:
    if location.password:
        return location.username, location.password
    if login := _netrc_login(location.host):
        return login
    if location.username:  # a token
        return location.username, ""
    return None


def _netrc_login(host: str) -> tuple[str, str] | None:
    names = [os.environ["NETRC"]] if "NETRC" in os.environ else ["~/.netrc", "~/_netrc"]
    for name in names:
        # pip too goes on without a file that it cannot find or read.
        with suppress(OSError, RuntimeError, UnicodeError, NetrcParseError):
            if entry := netrc(Path(name).expanduser()).authenticators(host):
                user, account, password = entry
                return user or account or "", password or ""
    return None


def _keyring(provider: str) -> KeyringBaseProvider | None:
    if provider in ("auto", "import") and find_spec("keyring"):
        return KeyringModuleProvider()
    if provider in ("auto", "subprocess") and (program := shutil.which("keyring")):
        return KeyringCliProvider(program)
    return None
