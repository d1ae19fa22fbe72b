"""HTTP requests made through pip's session, so that the user's indexes, credentials, proxies and certificates apply.

`pip download` will not do: it runs an sdist's code, refuses a wheel whose metadata is broken, and takes an index that
is down for one without the project. So this module borrows the session from pip's internals, as little of them as
can be. It runs as a process of its own, because importing pip alters logging, warnings and distutils.
"""

from __future__ import annotations

import json
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

_ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01"


def main() -> None:
    """Answer one request, which comes on standard input since it may hold credentials."""
    request = json.load(sys.stdin)
    answer, sys.stdout = sys.stdout, sys.stderr
    command = import_module("pip._internal.commands").create_command("download")
    options, _ = command.parse_args(["--no-input"])
    if request["index_url"]:
        options.index_url, options.no_index = request["index_url"], False
        options.extra_index_urls, options.find_links = [], []
    with command._build_session(options) as session:
        result: object
        if "project" in request:
            indexes = [] if options.no_index else [options.index_url, *options.extra_index_urls]
            result = [_page(session, index, f"/{request['project']}/") for index in indexes]
            result += [_page(session, location, "") for location in options.find_links]
        else:
            result = _download(session, request["url"], Path(request["path"]))
    json.dump(result, answer)


def _page(session: Any, location: str, project: str) -> dict[str, Any]:
    """An index's page on a project, or a find-links location: its `text`, its `files`, or an `error`."""
    url = location.rstrip("/") + project if project else location
    page: dict[str, Any] = {"location": location, "url": url, "status": None}
    try:
        if not url.lower().startswith(("http://", "https://")):
            return page | _local(_path(location), project)
        if not session.is_secure_origin(url):
            return page | {"error": "pip does not trust it; use https, or set pip's trusted-host"}
        response = session.get(url, headers={"Accept": _ACCEPT, "Cache-Control": "max-age=0"})
        if response.status_code != 200:
            return page | {"status": response.status_code, "error": _status(response)}
        return page | {"url": response.url, "text": response.content.decode("utf-8", "replace")}
    except Exception as error:  # those of pip's own requests and urllib3, which cannot be imported by name
        return page | {"error": _reason(error)}


def _local(root: Path, project: str) -> dict[str, Any]:
    if not root.exists():
        return {"absent": True, "error": "there is no such folder"}
    path = root / project.strip("/")
    if project and (path / "index.html").is_file():
        path /= "index.html"
    if path.is_dir():
        return {"files": [file.as_uri() for file in sorted(path.iterdir())]}
    if path.suffix in (".html", ".htm"):
        return {"url": path.as_uri(), "text": path.read_text(encoding="utf-8", errors="replace")}
    return {"files": [path.as_uri()] if path.exists() else []}


def _path(location: str) -> Path:
    if location.lower().startswith("file:"):
        parts = urlsplit(location)
        host = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
        location = url2pathname(host + parts.path)
    return Path(location).expanduser().absolute()


def _download(session: Any, url: str, path: Path) -> dict[str, Any]:
    try:
        if url.lower().startswith("file:"):
            shutil.copyfile(_path(url), path)
            return {}
        # As it is stored: a server may call a .tar.gz 'gzip-encoded'. And we keep the file, so pip's cache need not.
        response = session.get(url, stream=True, headers={"Accept-Encoding": "identity", "Cache-Control": "no-store"})
        if response.status_code != 200:
            return {"error": _status(response)}
        if response.headers.get("Content-Type", "").startswith("text/html") and response.history:
            return {"error": "it leads to a web page, perhaps a login page"}
        with path.open("wb") as file:
            file.writelines(response.raw.stream(2**18, decode_content=False))
        promised = response.headers.get("Content-Length", "")
        if promised.isdigit() and (size := path.stat().st_size) != int(promised):
            return {"error": f"the download was cut short, at {size:,} of {int(promised):,} bytes"}
    except Exception as error:
        return {"error": _reason(error), "errno": getattr(error, "errno", None)}
    return {}


def _status(response: Any) -> str:
    hint = "; check the credentials" if response.status_code in (401, 403) else ""
    return f"it answers {response.status_code} {response.reason}{hint}"


def _reason(error: BaseException) -> str:
    """The first cause, which is the plainest: 'Connection refused'."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    if "IncompleteRead" in repr(error) or "ChunkLength" in repr(error):
        return "the download was cut short"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # urllib3 names the path without its scheme, where redaction would not know the query for one.
    return re.sub(r"\?\S+", "?****", str(error)) or type(error).__name__
