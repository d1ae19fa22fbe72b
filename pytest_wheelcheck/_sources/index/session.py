"""HTTP requests with pip's credentials, certificates, proxy, timeout and retries."""

from __future__ import annotations

import ipaddress
import logging
import os
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx2
from httpx2 import URL, Response
from unearth.utils import parse_netloc

from .credentials import Credentials
from .pip_config import PipConfig

_MOST_REDIRECTS = 30
_PASSING_FAILURES = (500, 502, 503, 520, 527)  # the statuses that pip retries


class RequestError(Exception):
    """A request got no whole reply. The message is the reason, and names no URL."""


class Session:
    """Each request has a connection of its own, so there is nothing to close, and threads may share a session."""

    def __init__(self, config: PipConfig) -> None:
        self._config = config
        self._cookies = CookieJar()

    def is_secure(self, url: str) -> bool:
        """Whether pip would search there."""
        address = _address(url)
        with suppress(ValueError):
            if ipaddress.ip_address(address.host).is_loopback:
                return True
        return address.scheme == "https" or address.host == "localhost" or self._is_trusted(address)

    @contextmanager
    def get(self, url: str, headers: Mapping[str, str]) -> Iterator[Response]:
        """The reply after any redirects, whatever its status, with its body still to be read. Raises RequestError."""
        address = _address(url)
        locations = [*self._config.indexes, *self._config.find_links]
        credentials = Credentials(address, locations, self._config.keyring_provider)
        # Redirects are followed here because each server has its own credentials, proxy and trust.
        for _ in range(_MOST_REDIRECTS):
            with ExitStack() as stack:
                client = stack.enter_context(self._client(address, credentials))
                try:
                    response = self._send(client, address, headers)
                    stack.callback(response.close)
                    if response.next_request is None:
                        yield response
                        return
                except httpx2.HTTPError as error:
                    raise RequestError(_reason(error)) from None
                address = response.next_request.url
        raise RequestError("it redirects without end")

    def _send(self, client: httpx2.Client, address: URL, headers: Mapping[str, str]) -> Response:
        def send() -> Response:
            with _unlogged():
                return client.send(client.build_request("GET", address, headers=headers), stream=True)

        for attempt in range(self._config.retries):
            with suppress(httpx2.TransportError):
                response = send()
                if response.status_code not in _PASSING_FAILURES:
                    return response
                response.close()
            time.sleep(min(0.25 * 2**attempt, 120))
        return send()

    def _client(self, address: URL, credentials: Credentials) -> httpx2.Client:
        try:
            transport = httpx2.HTTPTransport(verify=self._tls(address), proxy=self._proxy(address))
        except OSError as error:
            raise RequestError(f"pip's cert or client-cert cannot be read: {_reason(error)}") from None
        except (ValueError, httpx2.InvalidURL):
            raise RequestError("the proxy is not a valid URL") from None
        except ImportError:
            raise RequestError("a SOCKS proxy needs the package socksio") from None
        return httpx2.Client(transport=transport, auth=credentials, cookies=self._cookies, timeout=self._config.timeout)

    def _tls(self, address: URL) -> ssl.SSLContext:
        verify = address.scheme == "https" and not self._is_trusted(address)
        context = httpx2.create_ssl_context(verify=verify)
        if verify:  # as in pip, these count beside the system's
            authorities = Path(self._config.cert or certifi.where()).expanduser()
            if authorities.is_dir():
                context.load_verify_locations(capath=authorities)
            else:
                context.load_verify_locations(cafile=authorities)
        if self._config.client_cert:
            context.load_cert_chain(Path(self._config.client_cert).expanduser())
        return context

    def _proxy(self, address: URL) -> str | None:
        proxy = self._config.proxy
        if not proxy and not self._config.no_proxy_env and not _bypasses_proxy(address):
            proxies = getproxies()
            proxy = proxies.get(address.scheme) or proxies.get("all")
        if proxy and "://" not in proxy:
            return f"http://{proxy}"
        return proxy

    def _is_trusted(self, address: URL) -> bool:
        port = address.port or {"http": 80, "https": 443}.get(address.scheme)
        trusted = map(parse_netloc, self._config.trusted_hosts)
        return any(each in ((address.host, None), (address.host, port)) for each in trusted)


def refusal(response: Response) -> str:
    """Why a reply with this status is of no use."""
    answer = f"it answers {response.status_code} {response.reason_phrase}"
    if response.status_code == 401:
        return f"{answer}; check the credentials in the URL, in netrc, or in the keyring (see pip's keyring-provider)"
    if response.status_code == 403:
        return f"{answer}; check the credentials"
    return answer


def _address(url: str) -> URL:
    try:
        return URL(url)
    except httpx2.InvalidURL:  # whose message may quote a part of the password
        raise RequestError("it is not a valid URL") from None


def _bypasses_proxy(address: URL) -> bool:
    """pip also takes networks in no_proxy, such as 10.0.0.0/8, which the standard library does not."""
    for entry in (os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")).split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(address.host) in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    return bool(proxy_bypass(address.netloc.decode()))


@contextmanager
def _unlogged() -> Iterator[None]:
    """httpx2 logs each URL with its password and tokens, and pytest shows the log of a test that fails."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("httpx2")
    logger.addFilter(drop)
    try:
        yield
    finally:
        logger.removeFilter(drop)


def _reason(error: BaseException) -> str:
    """The first cause, which is the plainest: 'Connection refused'."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__
