"""HTTP requests with pip's credentials, certificates, proxy, timeout and retries."""

from __future__ import annotations

import ipaddress
import logging
import os
import re
import ssl
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.cookiejar import CookieJar
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urljoin
from urllib.request import Request, getproxies, proxy_bypass

import truststore
from urllib3 import BaseHTTPResponse, PoolManager, ProxyManager, Retry
from urllib3.exceptions import HTTPError, InsecureRequestWarning
from urllib3.util import Url, parse_url

from .credentials import Credentials, Login, login_in
from .pip_config import PipConfig

_MOST_REDIRECTS = 30
# pip retries these statuses, and also 413 and 429 when they come with Retry-After.
_RETRIED_STATUSES = (500, 502, 503, 520, 527)
_LOGGERS_THAT_SHOW_URLS = ("urllib3.connection", "urllib3.connectionpool", "urllib3.util.retry")


class RequestError(Exception):
    """A request got no complete reply. The message is the reason, and names no URL."""


class Session:
    """Sends requests. Each has its own connection, so there is nothing to close, and threads may share a session."""

    def __init__(self, config: PipConfig) -> None:
        self._config = config
        self._cookies = CookieJar()

    def is_secure(self, url: str) -> bool:
        """Return whether pip would search at this URL."""
        address = _parse(url)
        with suppress(ValueError):
            if _ip_address(address).is_loopback:
                return True
        return address.scheme == "https" or address.host == "localhost" or self._is_trusted(address)

    @contextmanager
    def get(self, url: str, headers: Mapping[str, str]) -> Iterator[tuple[BaseHTTPResponse, str]]:
        """Send a GET request, and yield the reply together with the URL that the redirects led to.

        The reply may have any status, and its body is unread. Raise RequestError if there is no reply.
        """
        config = self._config
        credentials = Credentials(_parse(url), [*config.indexes, *config.find_links], config.keyring_provider)
        # We follow redirects ourselves, because each server has its own credentials, proxy and trust.
        for _ in range(_MOST_REDIRECTS):
            address = _parse(url)
            with ExitStack() as stack:
                try:
                    pool = stack.enter_context(self._pool(address))
                    response = self._send(pool, address, headers, credentials.configured_login(address))
                    stack.callback(response.close)
                    if response.status == 401 and (login := credentials.keyring_login(address)):
                        response = self._send(pool, address, headers, login)
                        stack.callback(response.close)
                    location = response.get_redirect_location()
                    if not location:
                        yield response, url
                        return
                except HTTPError as error:
                    raise RequestError(_reason(error)) from None
            url = urljoin(url, location)
        raise RequestError("it redirects without end")

    def _send(
        self, pool: PoolManager, address: Url, headers: Mapping[str, str], login: Login | None
    ) -> BaseHTTPResponse:
        """Send one GET request with the login and the session's cookies. Retry failures, but follow no redirect."""
        request = Request(address._replace(auth=None, fragment=None).url, headers=dict(headers))
        if login:
            request.add_header("Authorization", login.header)
        self._cookies.add_cookie_header(request)
        retries = Retry(
            self._config.retries, status_forcelist=_RETRIED_STATUSES, backoff_factor=0.25, raise_on_status=False
        )
        with _unlogged():
            response = pool.urlopen(
                "GET",
                request.full_url,
                headers=dict(request.header_items()),
                retries=retries,
                timeout=self._config.timeout,
                redirect=False,
                preload_content=False,
                enforce_content_length=True,
            )
        self._cookies.extract_cookies(response, request)  # type: ignore[arg-type]  # It only calls info().
        return response

    def _pool(self, address: Url) -> PoolManager:
        """Return a connection pool with the TLS settings and the proxy that apply to the address."""
        tls = self._tls_options(address)
        proxy = self._proxy(address)
        if tls.get("cert_reqs") == ssl.CERT_NONE:
            _ignore_insecure_warning(address)
            if proxy is not None:  # Through a tunnel, the warning names the proxy and not the server.
                _ignore_insecure_warning(proxy)
        if proxy is None:
            return PoolManager(**tls)
        login = login_in(proxy)
        url = proxy._replace(auth=None).url
        if proxy.scheme in ("http", "https"):
            headers = {"Proxy-Authorization": login.header} if login else {}
            context = self._verifying_context() if proxy.scheme == "https" else None
            return ProxyManager(url, proxy_headers=headers, proxy_ssl_context=context, **tls)
        if proxy.scheme not in ("socks4", "socks4a", "socks5", "socks5h"):
            raise RequestError("the proxy is not a valid URL")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # urllib3 warns that PySocks is missing before it raises.
                from urllib3.contrib.socks import SOCKSProxyManager
        except ImportError:
            raise RequestError("a SOCKS proxy needs the package PySocks") from None
        user, password = login or (None, None)
        return SOCKSProxyManager(url, user, password, **tls)

    def _tls_options(self, address: Url) -> dict[str, Any]:
        """Return a pool's TLS arguments for the address. The certificate of a trusted host is not verified."""
        if address.scheme != "https":
            return {}
        if self._is_trusted(address):
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        else:
            context = self._verifying_context()
        if self._config.client_cert:
            with _reading("client-cert"):
                context.load_cert_chain(Path(self._config.client_cert).expanduser())
        return {"ssl_context": context, "cert_reqs": context.verify_mode}

    def _verifying_context(self) -> ssl.SSLContext:
        """Return a TLS context that trusts the same certificates as pip.

        Those are the system's certificates, plus the ones in pip's `cert` option. If `cert` is not set, the bundle that
        comes with pip is added instead.
        """
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self._config.cert:
            path = Path(self._config.cert).expanduser()
            with _reading("cert"):
                if path.is_dir():
                    context.load_verify_locations(capath=path)
                else:
                    context.load_verify_locations(cafile=path)
        else:
            with suppress(FileNotFoundError):  # Some Linux distributions remove the bundle in favour of their own.
                context.load_verify_locations(str(distribution("pip").locate_file("pip/_vendor/certifi/cacert.pem")))
        return context

    def _proxy(self, address: Url) -> Url | None:
        """Return the proxy for the address from pip's `proxy` option or else from the environment, or None."""
        proxy = self._config.proxy
        if not proxy and not self._config.no_proxy_env and not _bypasses_proxy(address):
            proxies = getproxies()
            proxy = proxies.get(address.scheme or "") or proxies.get("all")
        if not proxy:
            return None
        try:
            return parse_url(proxy if "://" in proxy else f"http://{proxy}")
        except ValueError:
            raise RequestError("the proxy is not a valid URL") from None

    def _is_trusted(self, address: Url) -> bool:
        port = address.port or (443 if address.scheme == "https" else 80)
        host = address.host or ""
        spellings = (host, host.strip("[]"), f"{host}:{port}")
        return any(trusted.lower() in spellings for trusted in self._config.trusted_hosts)


def refusal(response: BaseHTTPResponse) -> str:
    """Return the reason to show for a reply with an error status, with advice if a login was refused."""
    answer = f"it answers {response.status} {response.reason}"
    if response.status == 401:
        return f"{answer}; check the credentials in the URL, in netrc, or in the keyring (see pip's keyring-provider)"
    if response.status == 403:
        return f"{answer}; check the credentials"
    return answer


def _parse(url: str) -> Url:
    with suppress(ValueError):  # urllib3's message is not shown, because it may quote a part of the password.
        address = parse_url(url)
        if address.scheme in ("http", "https") and address.host:
            return address
    raise RequestError("it is not a valid URL")


def _ignore_insecure_warning(address: Url) -> None:
    """Silence urllib3's warning about a host that the user chose to trust. pytest may turn it into an error."""
    host = re.escape((address.host or "").strip("[]"))
    warnings.filterwarnings("ignore", f".*'{host}'", InsecureRequestWarning)


def _ip_address(address: Url) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    return ipaddress.ip_address((address.host or "").strip("[]"))


def _bypasses_proxy(address: Url) -> bool:
    """Return whether no_proxy covers the address. Like pip and unlike urllib, accept networks such as 10.0.0.0/8."""
    no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if _ip_address(address) in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    return bool(proxy_bypass(address.netloc or ""))


@contextmanager
def _reading(option: str) -> Iterator[None]:
    """Turn a failure to read the file that one of pip's options names into a RequestError."""
    try:
        yield
    except OSError as error:
        raise RequestError(f"pip's {option} cannot be read: {_reason(error)}") from None


@contextmanager
def _unlogged() -> Iterator[None]:
    """Silence urllib3's loggers. They log each URL with any token in it, and pytest shows a failed test's log."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    with ExitStack() as stack:
        for name in _LOGGERS_THAT_SHOW_URLS:
            logger = logging.getLogger(name)
            logger.addFilter(drop)
            stack.callback(logger.removeFilter, drop)
        yield


def _reason(error: BaseException) -> str:
    """Return the message of an error's root cause, which is the plainest, such as 'Connection refused'."""
    while cause := _cause(error):
        error = cause
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__


def _cause(error: BaseException) -> BaseException | None:
    """Return the exception that led to this one, or None."""
    # urllib3's MaxRetryError has the failure of the last attempt in `reason`. Its `__context__` may lead to an earlier
    # attempt, because urllib3 retries inside an `except` block.
    reason = getattr(error, "reason", None)
    if isinstance(reason, BaseException):
        return reason
    return error.__cause__ or error.__context__
