"""What the user's package indexes have of a project (PEP 503 and PEP 691), and downloads from them."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urljoin

from packaging.tags import Tag
from packaging.utils import canonicalize_name
from packaging.version import Version

from .._errors import WheelcheckError, hide_expected
from .._wheel.tags import parse_filename
from .forms import SDIST_SUFFIXES, shown, url_filename

__tracebackhide__ = hide_expected

# The current folder is taken off the path, or a module of the user's could stand in for one of pip's.
_START = f"import sys; sys.path[:] = filter(None, sys.path); from {__package__}.pip_session import main; main()"
_ALGORITHMS = ("sha256", "sha512", "sha384", "sha224", "sha1", "md5")


@dataclass(frozen=True)
class File:
    """`digest` is an algorithm and the value that the file must have. `index_url` is the index that was asked for."""

    url: str = field(repr=False)
    digest: tuple[str, str] | None = None
    index_url: str | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return url_filename(self.url)


class Published(NamedTuple):
    """One file of a release. An sdist has no tags."""

    file: File
    version: Version
    tags: frozenset[Tag]
    requires_python: str
    yanked: bool


class Listing(NamedTuple):
    """`answered` and `failed` are locations, the latter with the reason. `complete` is whether those can be spared."""

    files: list[Published]
    answered: list[str]
    failed: list[str]
    complete: bool


class _Link(NamedTuple):
    url: str
    hashes: dict[str, str]
    requires_python: str = ""
    yanked: bool = False


def listing(project: str, index_url: str | None = None) -> Listing:
    project = canonicalize_name(project)
    files: list[Published] = []
    answered, failed, complete = [], [], True
    pages = _ask(project=project, index_url=index_url)
    for page in pages:
        problem = None if page["status"] in (404, 410) else page.get("error")
        try:
            files.extend(filter(None, (_published(link, project, index_url) for link in _links(page))))
        except (ValueError, LookupError, TypeError, AttributeError, AssertionError):
            problem = "its answer is not a list of files"
        if problem is None:
            answered.append(shown(page["location"]))
        else:
            failed.append(f"{shown(page['location'])}: {shown(problem)}")
            # An extra index in a storage bucket answers 403 for what it lacks, and an extra folder may not be there.
            complete &= page is not pages[0] and (page["status"] == 403 or page.get("absent", False))
    return Listing(files, answered, failed, complete and bool(answered))


def download(file: File, path: Path) -> None:
    answer = _ask(url=file.url, path=str(path), index_url=file.index_url)
    if answer.get("errno") in (errno.ENOSPC, errno.EDQUOT):
        raise OSError(answer["errno"], os.strerror(answer["errno"]), str(path.parent.parent))
    if "error" in answer:
        raise WheelcheckError(f"cannot download {shown(file.url)}: {shown(answer['error'])}")


def _ask(**request: str | None) -> Any:
    result = subprocess.run(
        [sys.executable, "-c", _START], input=json.dumps(request).encode(), capture_output=True, check=False
    )
    with suppress(ValueError):
        return json.loads(result.stdout)
    said = result.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2].strip()
    raise WheelcheckError(f"cannot use pip to reach the index: {shown(said) or f'exit status {result.returncode}'}")


def _links(page: dict[str, Any]) -> Iterator[_Link]:
    yield from (_Link(url, {}) for url in page.get("files", ()))
    text = page.get("text", "")
    if text.lstrip().startswith("{"):
        for file in json.loads(text)["files"]:
            url = urljoin(page["url"], file["url"])
            yield _Link(url, file.get("hashes") or {}, file.get("requires-python") or "", bool(file.get("yanked")))
    elif text:
        anchors = _Anchors(page["url"])
        anchors.feed(text)
        if 'type="password"' in text:
            raise ValueError("a login page")
        yield from anchors.links


class _Anchors(HTMLParser):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.links: list[_Link] = []
        self._base = base

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        url = urljoin(self._base, given.get("href") or "")
        if tag == "base":
            self._base = url
        elif tag == "a":
            algorithm, _, value = url.partition("#")[2].partition("=")
            requires_python = given.get("data-requires-python") or ""
            self.links.append(_Link(url, {algorithm: value}, requires_python, "data-yanked" in given))


def _published(link: _Link, project: str, index_url: str | None) -> Published | None:
    """None for a link that is no file of this project."""
    usable = (name for name in _ALGORITHMS if link.hashes.get(name) and name in hashlib.algorithms_available)
    digest = next(((name, link.hashes[name].lower()) for name in usable), None)
    file = File(link.url.partition("#")[0], digest, index_url)
    with suppress(ValueError):
        name, version, tags = parse_filename(file.name) if file.name.endswith(".whl") else _sdist_name(file.name)
        if name == project:
            return Published(file, version, tags, link.requires_python, link.yanked)
    return None


def _sdist_name(filename: str) -> tuple[str, Version, frozenset[Tag]]:
    """Older sdists have hyphens in the project's name, and suffixes that packaging no longer takes."""
    suffix = next((suffix for suffix in SDIST_SUFFIXES if filename.endswith(suffix)), None)
    name, _, version = filename.removesuffix(suffix).rpartition("-") if suffix else ("", "", "")
    return canonicalize_name(name), Version(version), frozenset()
