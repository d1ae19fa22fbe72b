"""What the user's package indexes and find-links have of a project (PEP 503 and PEP 691).

`pip download` will not do: it runs an sdist's code, refuses a wheel whose metadata is broken, and takes an index that
is down for one without the project. unearth's finder does the last too, so only its parts are used.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

from httpx2 import Response
from packaging.tags import Tag
from packaging.utils import canonicalize_name
from packaging.version import Version
from unearth import Link
from unearth.collector import IndexHTMLParser

from ..._errors import hide_expected
from ..._wheel.sdistname import SDIST_SUFFIXES, split_sdist_name
from ..._wheel.tags import parse_filename
from ..forms import shown, url_filename
from .pip_config import read_config
from .session import RequestError, Session, refusal

__tracebackhide__ = hide_expected

_ALGORITHMS = ("sha256", "sha512", "sha384", "sha224", "sha1", "md5")
_PAGE_HEADERS = {
    "Accept": "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01",
    "Cache-Control": "max-age=0",
}


@dataclass(frozen=True)
class RemoteFile:
    """A file that can be downloaded.

    `digest` is an algorithm and the value that the file must have. `index_url` is the index that was asked for.
    """

    url: str = field(repr=False)
    digest: tuple[str, str] | None = None
    index_url: str | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return url_filename(self.url)


class Published(NamedTuple):
    """One file of a release. An sdist has no tags."""

    file: RemoteFile
    version: Version
    tags: frozenset[Tag]
    requires_python: str
    yanked: bool


class Reply(Enum):
    """What came of asking one location."""

    LINKS = auto()  # a page or a folder, which may name no file of the project
    NO_SUCH_PROJECT = auto()
    NO_INDEX_PAGE = auto()  # something else, such as a login page
    CLOSED = auto()  # a 403, which is how a storage bucket says 404, or a folder that is not there
    FAILED = auto()


class Answer(NamedTuple):
    """One location's reply. `location` is fit to be shown, and so is `problem`, which is empty if there is none."""

    location: str
    reply: Reply
    files: tuple[Published, ...] = ()
    problem: str = ""


@dataclass(frozen=True)
class SearchResult:
    """The answer of each index and find-links location, that of the main index first."""

    answers: list[Answer]

    @property
    def files(self) -> list[Published]:
        return [file for answer in self.answers for file in answer.files]

    @property
    def answered(self) -> list[str]:
        return [answer.location for answer in self.answers if not answer.problem]

    @property
    def failed(self) -> list[str]:
        return [f"{answer.location}: {answer.problem}" for answer in self.answers if answer.problem]

    @property
    def complete(self) -> bool:
        """Whether no release can have been missed. Any location but the first may be closed."""
        if not self.answers or self.answers[0].problem:
            return False
        return all(answer.reply is Reply.CLOSED for answer in self.answers if answer.problem)


class _NoLinksError(Exception):
    def __init__(self, reply: Reply, problem: str = "") -> None:
        self.reply = reply
        self.problem = problem


def search(project: str, index_url: str | None = None) -> SearchResult:
    """Ask each of pip's locations, or only `index_url`, for the files of a project."""
    project = canonicalize_name(project)
    config = read_config(index_url)
    session = Session(config)

    def ask(location: str, page: str) -> Answer:
        try:
            links = _links(session, location, page)
        except _NoLinksError as error:
            return Answer(shown(location), error.reply, problem=shown(error.problem))
        files = (_published(link, project, index_url) for link in links)
        return Answer(shown(location), Reply.LINKS, tuple(filter(None, files)))

    answers = [ask(index, project) for index in config.indexes]
    return SearchResult(answers + [ask(location, "") for location in config.find_links])


def local_path(location: str) -> Path:
    """The path that a file: URL or a path in pip's configuration means."""
    if location.lower().startswith("file:"):
        return Link(location).file_path.absolute()
    return Path(location).expanduser().absolute()


def _links(session: Session, location: str, page: str) -> list[Link]:
    """`page` is the project's name for an index, and empty for a find-links location."""
    try:
        if not location.lower().startswith(("http://", "https://")):
            return _local_links(local_path(location), page)
        return _remote_links(session, f"{location.rstrip('/')}/{page}/" if page else location, page)
    except OSError as error:
        raise _NoLinksError(Reply.FAILED, error.strerror or str(error)) from None
    except (RequestError, ValueError) as error:
        raise _NoLinksError(Reply.FAILED, str(error)) from None


def _remote_links(session: Session, url: str, project: str) -> list[Link]:
    """`project` is empty for a find-links page, which may list any."""
    if not session.is_secure(url):
        raise _NoLinksError(Reply.FAILED, "pip does not trust it; use https, or set pip's trusted-host")
    if url_filename(url).endswith((".whl", *SDIST_SUFFIXES)):
        return [Link(url)]
    with session.get(url, _PAGE_HEADERS) as response:
        if response.status_code in (404, 410):
            if project:
                _refuse_disguised_login(response, project)
            raise _NoLinksError(Reply.NO_SUCH_PROJECT)
        if response.status_code == 403:
            raise _NoLinksError(Reply.CLOSED, refusal(response))
        if response.status_code != 200:
            raise _NoLinksError(Reply.FAILED, refusal(response))
        response.read()
        links = _page_links(response.text, str(response.url))
    if not any(_is_distribution(link, project) for link in links) and not _is_empty_page(response.text, project):
        # A find-links page may be an empty folder's, which only the first location must not be.
        raise _NoLinksError(Reply.NO_INDEX_PAGE if project else Reply.CLOSED, "its answer is not a list of files")
    return links


def _refuse_disguised_login(response: Response, project: str) -> None:
    """A 404 says that there is no such project only if it is about the project's page, and asks for no password."""
    if canonicalize_name(url_filename(response.url.path.rstrip("/"))) != project:
        raise _NoLinksError(Reply.NO_INDEX_PAGE, f"it redirects to {response.url.path}, which is not a list of files")
    response.read()
    with suppress(AssertionError):  # html.parser's way to refuse markup
        _PageParser().feed(response.text)


def _is_distribution(link: Link, project: str) -> bool:
    """A login page may offer downloads too, such as a certificate or a VPN client."""
    name = url_filename(link.url)
    return name.endswith((".whl", ".egg", ".exe", *SDIST_SUFFIXES)) and canonicalize_name(name).startswith(project)


def _is_empty_page(text: str, project: str) -> bool:
    """Whether a page without files is an index's all the same: by PEP 691, PEP 629, or the usual heading."""
    has_heading = f"links for {project}" in canonicalize_name(text)
    return has_heading or text.lstrip().startswith("{") or "pypi:repository-version" in text


def _local_links(root: Path, page: str) -> list[Link]:
    if not root.exists():
        raise _NoLinksError(Reply.CLOSED, "there is no such folder")
    path = root / page
    if not path.exists():
        raise _NoLinksError(Reply.NO_SUCH_PROJECT)
    if page and (path / "index.html").is_file():
        path /= "index.html"
    if not path.is_dir():
        return _file_links(path)
    links = []
    for file in sorted(path.iterdir()):
        with suppress(_NoLinksError):  # a folder may hold any web page
            links += _file_links(file)
    return links


def _file_links(file: Path) -> list[Link]:
    if file.suffix in (".html", ".htm") and file.is_file():
        return _page_links(file.read_text(encoding="utf-8", errors="replace"), file.as_uri())
    return [Link.from_path(file)]


def _page_links(text: str, url: str) -> list[Link]:
    read = _json_links if text.lstrip().startswith("{") else _html_links
    try:
        return list(read(text, url))
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError):
        raise _NoLinksError(Reply.NO_INDEX_PAGE, "its answer is not a list of files") from None


def _json_links(text: str, url: str) -> Iterator[Link]:
    # unearth's reader takes any JSON object, such as an error's, for a project without files.
    for file in json.loads(text)["files"]:
        yield Link(
            urljoin(url, file["url"]),
            yank_reason="" if file.get("yanked") else None,
            requires_python=file.get("requires-python"),
            hashes=dict(file.get("hashes") or {}),
        )


def _html_links(text: str, url: str) -> Iterator[Link]:
    page = _PageParser()
    page.feed(text)
    base = urljoin(url, page.base_url or "")
    for anchor in page.anchors:
        yield Link(
            urljoin(base, anchor.get("href") or ""),
            yank_reason="" if "data-yanked" in anchor else None,  # PEP 592 lets it stand without a value
            requires_python=anchor.get("data-requires-python"),
        )


class _PageParser(IndexHTMLParser):
    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "input" and ("type", "password") in attrs:
            raise _NoLinksError(Reply.NO_INDEX_PAGE, "its answer is a login page, not a list of files")
        super().handle_starttag(tag, attrs)


def _published(link: Link, project: str, index_url: str | None) -> Published | None:
    """None for a link that is no file of this project."""
    with suppress(ValueError):
        file = RemoteFile(link.url.partition("#")[0], _digest(link), index_url)
        if file.name.endswith(".whl"):
            name, version, tags = parse_filename(file.name)
        else:
            (name, version), tags = split_sdist_name(file.name), frozenset()
        if name == project:
            return Published(file, version, tags, link.requires_python or "", link.is_yanked)
    return None


def _digest(link: Link) -> tuple[str, str] | None:
    hashes = link.hash_option or {}
    for algorithm in _ALGORITHMS:
        [value] = hashes.get(algorithm, [""])
        if value and algorithm in hashlib.algorithms_available:
            return algorithm, str(value).lower()
    return None
