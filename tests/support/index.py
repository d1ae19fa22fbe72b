"""A package index on loopback. Import the `index` fixture into a test module or conftest to use it."""

import base64
import hashlib
import html
import json
import os
import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

import pytest
from packaging.utils import canonicalize_name

from support.wheels import make_wheel


class Index:
    """Serves the files in `folder` as a simple index at `url`. The attributes make it misbehave."""

    def __init__(self, folder, port, scheme="http"):
        self.folder = folder
        self.host = f"127.0.0.1:{port}"
        self.scheme = scheme
        self.url = f"{scheme}://{self.host}/simple"
        self.requests = []  # each path that was asked for
        self.credentials = None  # 'user:password', to demand them
        self.status = None  # to answer everything with this
        self.as_json = False  # PEP 691
        self.hashes = True
        self.lists_projects = True  # to have a root page
        self.project_status = None  # PEP 792
        self.page = None  # a content type and a body, to answer with these in place of any page
        self.moved_to = None  # a URL, to redirect everything to the same path there
        self.tunnels_to = None  # another Index, to serve as the proxy for it
        self.failures = 0  # to answer so many requests with 503
        self.cut_short = False  # to send half of each file
        self.cuts = 0  # to do that only so many times
        self.resumes = False  # to heed a Range header
        self.longest_range = None  # to send at most so many bytes for a Range header
        self.overstates = 0  # to promise one byte more than the file has, so many times
        self.headers = []  # those of each request
        self.yanked = set()  # file names
        self.requires_python = {}  # file name to specifier

    def add_wheel(self, files=None, **options):
        """Publish a wheel, with the arguments of `make_wheel`. Any file put in `folder` is published as well."""
        return make_wheel(self.folder, files, **options)

    def url_of(self, path):
        return f"{self.scheme}://{self.host}/files/{quote(path.name)}"

    def answer(self, path):
        """The content type and body for a path; None for what is not there."""
        _, area, name, *_ = [*unquote(path).split("/"), ""]
        if area == "files":
            return ("application/zip", (self.folder / name).read_bytes()) if (self.folder / name).is_file() else None
        if self.page:
            return self.page
        if (area, name) == ("simple", "") and self.lists_projects:
            return "text/html", b'<html><body><h1>Packages</h1><a href="other/">other</a></body></html>'
        files = [file for file in sorted(self.folder.iterdir()) if canonicalize_name(file.name).startswith(f"{name}-")]
        if area != "simple" or not files:
            return None
        rows = [
            {
                "filename": file.name,
                "url": f"../../files/{quote(file.name)}",
                "hashes": {"sha256": hashlib.sha256(file.read_bytes()).hexdigest()} if self.hashes else {},
                "requires-python": self.requires_python.get(file.name),
                "yanked": file.name in self.yanked,
            }
            for file in files
        ]
        if self.as_json:
            page = {"meta": {"api-version": "1.0"}, "name": name, "files": rows}
            page["project-status"] = {"status": self.project_status or "active"}
            return "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()
        head = f'<meta name="pypi:project-status" content="{self.project_status}">' if self.project_status else ""
        return "text/html", f"<!DOCTYPE html><html>{head}<body>{''.join(map(_anchor, rows))}</body></html>".encode()


def _anchor(row):
    fragment = "".join(f"#{name}={value}" for name, value in row["hashes"].items())
    python = f' data-requires-python="{html.escape(row["requires-python"])}"' if row["requires-python"] else ""
    return f'<a href="{row["url"]}{fragment}"{python}{" data-yanked" * row["yanked"]}>{row["filename"]}</a>\n'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index, path = self.server.index, urlsplit(self.path).path
        index.requests.append(path)
        index.headers.append(self.headers)
        wanted = index.credentials and f"Basic {base64.b64encode(index.credentials.encode()).decode()}"
        if wanted and self.headers.get("Authorization") != wanted:
            self.send_error(401)
        elif index.moved_to:
            self._reply(302, {"Location": index.moved_to + path})
        elif index.failures:
            index.failures -= 1
            self.send_error(503)
        elif index.status or not (answer := index.answer(path)):
            self.send_error(index.status or 404)
        elif path.startswith("/files/"):
            self._send_file(index, *answer)
        else:
            self._reply(200, {"Content-Type": answer[0]}, answer[1])

    def _send_file(self, index, kind, body):
        status, headers = 200, {"Content-Type": kind}
        if index.resumes and "Range" in self.headers:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            if start >= len(body):
                self.send_error(416)
                return
            part = body[start:][: index.longest_range]
            headers["Content-Range"] = f"bytes {start}-{start + len(part) - 1}/{len(body)}"
            status, body = 206, part
        if index.overstates:
            index.overstates -= 1
            headers["Content-Length"] = str(len(body) + 1)
        cut = index.cut_short or index.cuts > 0
        index.cuts -= 1
        self._reply(status, headers, body, cut)

    def _reply(self, status, headers, body=b"", cut=False):
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)

    do_HEAD = do_GET

    def do_CONNECT(self):
        """Act as a proxy's tunnel to the Index in `tunnels_to`, whichever server was asked for."""
        self.server.index.requests.append(self.path)
        host, _, port = self.server.index.tunnels_to.host.partition(":")
        with socket.create_connection((host, int(port))) as target, suppress(OSError):
            self.send_response(200)
            self.end_headers()
            other_end = {self.connection: target, target: self.connection}
            while True:
                readable, _, _ = select.select(list(other_end), [], [])
                if not (data := readable[0].recv(2**16)):
                    return
                other_end[readable[0]].sendall(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(folder, tls=None):
    """An Index of a folder; over https, given a server's SSLContext."""
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.index = Index(folder, server.server_port, "https" if tls else "http")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server.index
        finally:
            server.shutdown()
            thread.join()


def use_index(monkeypatch, url):
    """Make this the only place where pip and uv look, in this process and its children."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    settings = {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": url, "PIP_RETRIES": "0", "PIP_NO_CACHE_DIR": "1"}
    settings |= {"UV_NO_CONFIG": "1", "UV_DEFAULT_INDEX": url, "UV_NO_CACHE": "1"}
    for name, value in (settings | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)


def closed_index_url():
    """The URL of an index that is down: a loopback port on which nothing listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}/simple"


@pytest.fixture
def index(tmp_path_factory, monkeypatch):
    """An empty index, which is the only one that pip knows during the test."""
    with serve(tmp_path_factory.mktemp("index")) as served:
        use_index(monkeypatch, served.url)
        # A later index may get the same port. A setting of its own keeps it from this one's build environments.
        monkeypatch.setenv("PIP_CACHE_DIR", str(served.folder.with_suffix(".cache")))
        yield served
