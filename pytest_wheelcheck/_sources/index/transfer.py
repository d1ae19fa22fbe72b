"""Copying a published file to disk, and resuming a download that is cut short."""

from __future__ import annotations

import errno
import shutil
from pathlib import Path

from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError

from ..._errors import WheelcheckError, hide_expected
from ..forms import shown
from .pages import RemoteFile, local_path
from .pip_config import read_config
from .session import RequestError, Session, refusal

__tracebackhide__ = hide_expected


def download(file: RemoteFile, path: Path) -> None:
    """Write all of a file to `path`, or raise WheelcheckError. A full disk is an OSError."""
    try:
        if file.url.lower().startswith("file:"):
            shutil.copyfile(local_path(file.url), path)
        else:
            _download(file, path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise OSError(error.errno, error.strerror, str(path.parent.parent)) from None
        raise WheelcheckError(f"cannot download {shown(file.url)}: {shown(error.strerror or error)}") from None
    except (RequestError, ValueError) as error:
        raise WheelcheckError(f"cannot download {shown(file.url)}: {shown(error)}") from None


def _download(file: RemoteFile, path: Path) -> None:
    """Download a file over HTTP. If it is cut short, try again as often as pip's resume-retries allows."""
    config = file.config or read_config()
    session = Session(config)
    resume_headers: dict[str, str] = {}
    for _ in range(1 + max(config.resume_retries, 0)):
        # We ask for the file as it is stored, because a server may call a .tar.gz 'gzip-encoded'.
        with session.get(file.url, {"Accept-Encoding": "identity", **resume_headers}) as (response, _):
            if resume_headers and response.status == 416:
                resume_headers = {}  # The server has nothing after our last byte, so start again.
                continue
            if _save(response, path, resumed=bool(resume_headers)):
                return
            resume_headers = _resume_headers(response, path, has_hash=file.digest is not None)
    raise RequestError(f"the download was cut short, at {path.stat().st_size:,} bytes")


def _save(response: BaseHTTPResponse, path: Path, resumed: bool) -> bool:
    """Write the body to `path`, and return whether all of it arrived."""
    is_continuation = resumed and response.status == 206
    if response.status != 200 and not is_continuation:
        raise RequestError(refusal(response))
    content_range = response.headers.get("Content-Range", "")
    if is_continuation and not content_range.startswith(f"bytes {path.stat().st_size}-"):
        raise RequestError("the download was cut short, and the server resumed it at another place")
    with path.open("ab" if is_continuation else "wb") as output:
        try:
            output.writelines(response.stream(decode_content=False))
        except HTTPError:
            return False
    # A server may send less than the range that was asked for, as in "bytes 100-199/1000".
    whole_size = content_range.rpartition("/")[2]
    if is_continuation and whole_size.isdecimal() and path.stat().st_size < int(whole_size):
        return False
    # The content type alone is no proof, because some servers call every file text/html.
    if response.headers.get("Content-Type", "").startswith("text/html") and _starts_as_html(path):
        raise RequestError("it leads to a web page, perhaps a login page")
    return True


def _starts_as_html(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(1024).lstrip().startswith(b"<")


def _resume_headers(response: BaseHTTPResponse, path: Path, has_hash: bool) -> dict[str, str]:
    """Return the headers that request the rest of a partly downloaded file, or {} to download all of it again.

    Resuming is safe only if we would notice that the file on the server was replaced in the meantime. That takes an
    ETag or a Last-Modified header, or a known hash.
    """
    headers = {"Range": f"bytes={path.stat().st_size}-"}
    version = response.headers.get("ETag") or response.headers.get("Last-Modified")
    if version:
        return headers | {"If-Range": version}
    return headers if has_hash else {}
