"""Listing a project's files on the user's package indexes and find-links locations (PEP 503 and PEP 691).

`pip download` is not used, for three reasons. It runs an sdist's code, it rejects a wheel whose metadata is broken, and
it reports an index that is down in the same way as an index that lacks the project.
"""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.tags import Tag
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..._errors import hide_expected
from ..._wheel.sdistname import SDIST_SUFFIXES, split_sdist_name
from ..._wheel.tags import parse_filename
from ..forms import shown, url_filename
from .links import Link, Page, link_to, read_page
from .pip_config import PipConfig, read_config
from .session import RequestError, Session, refusal

__tracebackhide__ = hide_expected

# The preferred hash comes first. A SHAKE digest has no fixed length, so it cannot be checked.
_ALGORITHMS = (
    "sha256",
    *sorted(hashlib.algorithms_guaranteed - {"sha256", "sha1", "md5", "shake_128", "shake_256"}),
    "sha1",
    "md5",
)
_PAGE_HEADERS = {
    "Accept": "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01",
    "Accept-Encoding": "gzip",
    "Cache-Control": "max-age=0",
}


@dataclass(frozen=True)
class RemoteFile:
    """A file that can be downloaded.

    `digest` is a hash algorithm and the value that the file must have. `config` is the pip configuration that the
    search used, which the download needs for its credentials.
    """

    url: str = field(repr=False)
    digest: tuple[str, str] | None = None
    config: PipConfig | None = field(default=None, repr=False)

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
    """The kind of reply that one location gave."""

    LINKS = auto()  # The location returned a list of links. The list may have no file of the project.
    NO_SUCH_PROJECT = auto()
    NO_INDEX_PAGE = auto()  # The location gave something else, such as a login page.
    # The location may simply have nothing, but that is not certain. It answered 403, as a storage bucket does for a
    # missing path, or it is a folder that does not exist, or a find-links page that lists no files.
    CLOSED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Answer:
    """The reply of one index or find-links location.

    `problem` says why the location could not be searched. It holds no secrets, and is empty if the search worked.
    `status` is the project's status, as in PEP 792, and is empty for an active project.
    """

    url: str = field(repr=False)
    is_index: bool
    reply: Reply
    files: tuple[Published, ...] = ()
    problem: str = ""
    status: str = ""

    @property
    def location(self) -> str:
        """The URL without its secrets."""
        return shown(self.url)

    @property
    def has_project(self) -> bool:
        """Whether the location knows the project. A quarantined project has a status, but its files are hidden."""
        return bool(self.files or self.status)


@dataclass(frozen=True)
class SearchResult:
    """The answer of each index and find-links location, that of the main index first."""

    answers: list[Answer]

    @property
    def files(self) -> list[Published]:
        files: list[Published] = []
        for answer in self.answers:
            files += answer.files
        return files

    @property
    def answered(self) -> list[str]:
        """The locations that could be searched."""
        return [answer.location for answer in self.answers if not answer.problem]

    @property
    def failed(self) -> list[str]:
        """A line for each location that could not be searched, with the reason."""
        return [f"{answer.location}: {answer.problem}" for answer in self.answers if answer.problem]

    @property
    def complete(self) -> bool:
        """Whether every location gave a usable answer, so that the search cannot have missed a release.

        A `CLOSED` reply is accepted from any location but the first, which is the main index.
        """
        if not self.answers or self.answers[0].problem:
            return False
        failures = [answer for answer in self.answers if answer.problem]
        return all(answer.reply is Reply.CLOSED for answer in failures)


class _NoLinksError(Exception):
    """An index or find-links location returned no list of files. `reply` and `problem` are as in `Answer`."""

    def __init__(self, reply: Reply, problem: str = "") -> None:
        self.reply = reply
        self.problem = problem


def search(project: str, index_url: str | None = None) -> SearchResult:
    """Ask each of pip's locations, or only `index_url`, for the files of a project."""
    return search_with(project, read_config(index_url))


def search_with(project: str, config: PipConfig) -> SearchResult:
    """Ask each index and find-links location of a configuration for the files of a project."""
    project = canonicalize_name(project)
    session = Session(config)

    def ask(location: str, *, is_index: bool) -> Answer:
        try:
            page = _page(session, location, project if is_index else "")
        except _NoLinksError as error:
            return Answer(location, is_index, error.reply, problem=shown(error.problem))
        files = []
        for link in page.links:
            if published := _published(link, project, config):
                files.append(published)
        status = "" if page.status == "active" else page.status
        return Answer(location, is_index, Reply.LINKS, tuple(files), status=status)

    answers = [ask(index, is_index=True) for index in config.indexes]
    answers += [ask(location, is_index=False) for location in config.find_links]
    return SearchResult(answers)


def is_remote(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def local_path(location: str) -> Path:
    """Return the path that a file: URL or a path in pip's configuration means."""
    if location.lower().startswith("file:"):
        url = urlsplit(location)
        server = "" if url.netloc in ("", "localhost") else f"//{url.netloc}"
        return Path(url2pathname(server + url.path)).absolute()
    return Path(location).expanduser().absolute()


def _page(session: Session, location: str, project: str) -> Page:
    """Read a project's page on an index, or a find-links location if `project` is empty."""
    try:
        if not is_remote(location):
            return _local_page(local_path(location), project)
        url = f"{location.rstrip('/')}/{project}/" if project else location
        return _remote_page(session, url, project)
    except OSError as error:
        raise _NoLinksError(Reply.FAILED, error.strerror or str(error)) from None
    except (RequestError, ValueError) as error:
        raise _NoLinksError(Reply.FAILED, str(error)) from None


def _remote_page(session: Session, url: str, project: str) -> Page:
    """Fetch a page, or raise _NoLinksError. `project` is empty for a find-links page, which may list any project."""
    if not session.is_secure(url):
        raise _NoLinksError(Reply.FAILED, "pip does not trust it; use https, or set pip's trusted-host")
    if url_filename(url).endswith((".whl", *SDIST_SUFFIXES)):
        return Page([link_to(url)])
    with session.get(url, _PAGE_HEADERS) as (response, final_url):
        if response.status in (404, 410):
            if project:
                _refuse_disguised_login(response.read(), final_url, project)
            raise _NoLinksError(Reply.NO_SUCH_PROJECT)
        if response.status == 403:
            raise _NoLinksError(Reply.CLOSED, refusal(response))
        if response.status != 200:
            raise _NoLinksError(Reply.FAILED, refusal(response))
        page = _read_page(response.read(), final_url)
    if any(_is_distribution(link, project) for link in page.links):
        return page
    if page.asks_for_password:
        raise _NoLinksError(Reply.NO_INDEX_PAGE, "its answer is a login page, not a list of files")
    if not page.declares_simple_api and f"links for {project}" not in canonicalize_name(page.text):
        # A find-links page without files may be the listing of an empty folder. So it gets the reply `CLOSED`, which
        # makes the search incomplete only if this is the first location.
        raise _NoLinksError(Reply.NO_INDEX_PAGE if project else Reply.CLOSED, "its answer is not a list of files")
    return page


def _refuse_disguised_login(body: bytes, url: str, project: str) -> None:
    """Raise if a 404 response is really a login page, so that it is not taken to mean that the project is absent.

    `url` is the address after redirects. The response is a login page if that address does not end in the project's
    name, or if the page has a password field.
    """
    path = urlsplit(url).path
    if canonicalize_name(url_filename(path.rstrip("/"))) != project:
        raise _NoLinksError(Reply.NO_INDEX_PAGE, f"it redirects to {path}, which is not a list of files")
    with suppress(ValueError):
        if read_page(body, url).asks_for_password:
            raise _NoLinksError(Reply.NO_INDEX_PAGE, "its answer is a login page, not a list of files")


def _is_distribution(link: Link, project: str) -> bool:
    """Return whether a link leads to a file of the project. A login page may offer others, such as a VPN client."""
    name = url_filename(link.url)
    return name.endswith((".whl", ".egg", ".exe", *SDIST_SUFFIXES)) and canonicalize_name(name).startswith(project)


def _local_page(root: Path, project: str) -> Page:
    """Return the links of an index or find-links location on disk. `project` is empty for a find-links location.

    An HTML file gives the links in it, and any other file gives a link to itself.
    """
    if not root.exists():
        raise _NoLinksError(Reply.CLOSED, "there is no such folder")
    path = root / project
    if not path.exists():
        raise _NoLinksError(Reply.NO_SUCH_PROJECT)
    if project and (path / "index.html").is_file():
        path /= "index.html"
    if not path.is_dir():
        return _file_page(path)
    links = []
    for file in sorted(path.iterdir()):
        with suppress(_NoLinksError):  # A folder may hold any web page.
            links += _file_page(file).links
    return Page(links)


def _file_page(file: Path) -> Page:
    if file.suffix in (".html", ".htm") and file.is_file():
        return _read_page(file.read_bytes(), file.as_uri())
    return Page([Link(file.as_uri())])


def _read_page(body: bytes, url: str) -> Page:
    try:
        return read_page(body, url)
    except ValueError:
        raise _NoLinksError(Reply.NO_INDEX_PAGE, "its answer is not a list of files") from None


def _published(link: Link, project: str, config: PipConfig) -> Published | None:
    """Return the file that a link leads to, or None if it is no wheel or sdist of this project."""
    with suppress(ValueError):
        file = RemoteFile(link.url, _digest(link), config)
        if file.name.endswith(".whl"):
            name, version, tags = parse_filename(file.name)
        else:
            name, version = split_sdist_name(file.name)
            tags = frozenset()
        if name == project:
            return Published(file, version, tags, link.requires_python, link.yanked)
    return None


def _digest(link: Link) -> tuple[str, str] | None:
    """Return the preferred one of a link's hashes, as the algorithm and the value."""
    for algorithm in _ALGORITHMS:
        if value := link.hashes.get(algorithm):
            return algorithm, str(value).lower()
    return None
