"""Reading the links on a page of an index, in HTML (PEP 503) or JSON (PEP 691)."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urldefrag, urljoin


class Link(NamedTuple):
    """A link to a file. `hashes` maps an algorithm to a hex digest. `upload_time` is in ISO 8601, or empty."""

    url: str
    hashes: Mapping[str, str] = {}
    requires_python: str = ""
    yanked: bool = False
    upload_time: str = ""


@dataclass
class Page:
    """The contents of an index's page. `status` is the project's status, as in PEP 792."""

    links: list[Link] = field(default_factory=list)
    status: str = ""
    text: str = ""
    declares_simple_api: bool = False
    asks_for_password: bool = False


def read_page(body: bytes, url: str) -> Page:
    """Parse a page that was found at `url`. Raise ValueError for broken markup, or JSON that is not an index's."""
    text = body.decode("utf-8-sig", errors="replace")
    try:
        if text.lstrip().startswith("{"):
            return _json_page(json.loads(text), url)
        parser = _PageParser(url)
        parser.feed(text)
        parser.close()
        return parser.page
    except (LookupError, TypeError, AttributeError, AssertionError, RecursionError) as error:
        raise ValueError("not a page of an index") from error


def link_to(url: str) -> Link:
    """Return the link for a URL, with the hashes that its fragment gives."""
    url, fragment = urldefrag(url)
    return Link(url, dict(parse_qsl(fragment)))


def _json_page(document: dict[str, Any], url: str) -> Page:
    """Read a page in the JSON format of PEP 691. `url` is the page's address, against which links are resolved."""
    page = Page(declares_simple_api=True)
    if "projects" in document:  # This is the root page of an index.
        return page
    project_status = document.get("project-status") or {}
    page.status = str(project_status.get("status", ""))
    for file in document["files"]:
        if not file.get("url"):  # pip skips such an entry too.
            continue
        link = link_to(urljoin(url, file["url"]))
        page.links.append(
            link._replace(
                hashes={**link.hashes, **(file.get("hashes") or {})},
                requires_python=str(file.get("requires-python") or ""),
                yanked=bool(file.get("yanked")),
                upload_time=str(file.get("upload-time") or ""),
            )
        )
    return page


class _PageParser(HTMLParser):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.page = Page()
        self._base_url = url
        self._texts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag == "a" and attributes.get("href"):
            self._add_link(attributes)
        elif tag == "base":
            self._base_url = urljoin(self._base_url, attributes.get("href", ""))
        elif tag == "input" and attributes.get("type", "").lower() == "password":
            self.page.asks_for_password = True
        elif tag == "meta" and attributes.get("name") == "pypi:repository-version":
            self.page.declares_simple_api = True
        elif tag == "meta" and attributes.get("name") == "pypi:project-status":
            self.page.declares_simple_api = True
            self.page.status = attributes.get("content", "")

    def handle_data(self, data: str) -> None:
        self._texts.append(data)

    def close(self) -> None:
        super().close()
        words = " ".join(self._texts).split()
        self.page.text = " ".join(words)

    def _add_link(self, attributes: dict[str, str]) -> None:
        try:
            link = link_to(urljoin(self._base_url, attributes["href"]))
        except ValueError:  # One malformed link does not spoil the others.
            return
        self.page.links.append(
            link._replace(
                requires_python=attributes.get("data-requires-python", ""),
                yanked="data-yanked" in attributes,  # PEP 592 lets the attribute stand without a value.
                upload_time=attributes.get("data-upload-time", ""),
            )
        )
