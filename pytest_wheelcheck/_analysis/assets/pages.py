"""The files that an HTML page makes a browser load."""

from __future__ import annotations

import re
from html.parser import HTMLParser
from typing import NamedTuple

# For each element, the attributes that hold the URL of something that the page shows or runs.
_LOADING_ATTRIBUTES = {
    "script": ("src",),
    "img": ("src",),
    "source": ("src",),
    "video": ("src", "poster"),
    "audio": ("src",),
    "embed": ("src",),
    "object": ("data",),
    "input": ("src",),
}
_WITH_SOURCES = ("video", "audio", "picture")
_NEEDED_LINKS = frozenset(["stylesheet", "modulepreload"])
_OPTIONAL_LINKS = frozenset(["icon", "apple-touch-icon", "mask-icon", "manifest", "preload"])
# In a srcset, a URL runs to the next space, and its descriptor, such as "2x", runs to the next comma.
_IMAGE_CANDIDATE = re.compile(r"([^\s,]\S*)(?:(?<=,)|[^,]*)")


class Link(NamedTuple):
    """A URL as it is written. If the link `is_optional`, the page looks and works the same without its file."""

    url: str
    is_optional: bool = False


class Formats(NamedTuple):
    """The alternative formats in one <video>, <audio> or <picture> element.

    Attributes:
        sources: The URLs of each <source> in the element.
        tries_the_next: Whether a browser tries the next source when a file is absent. For a picture it does not, and
            shows a broken image.
    """

    sources: list[list[str]]
    tries_the_next: bool


class Page(NamedTuple):
    """What a page loads. `base` is the URL of its <base> element. `modules` and `styles` are its inline code."""

    links: list[Link]
    base: str
    modules: list[str]
    styles: list[str]
    formats: list[Formats]


def read_page(text: str) -> Page:
    """Parse a page. Raises ValueError for markup that the standard library's parser refuses."""
    parser = _Parser()
    try:
        # `close()` is not called, since on older Pythons it takes quadratic time if a tag is unfinished.
        parser.feed(text)
    except AssertionError as error:  # The parser raises this for an unknown marked section, such as <![x]>.
        raise ValueError(str(error)) from None
    return Page(parser.links, parser.base, parser.modules, parser.styles, parser.formats)


class _Parser(HTMLParser):
    CDATA_CONTENT_ELEMENTS = (*HTMLParser.CDATA_CONTENT_ELEMENTS, "textarea")  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.links: list[Link] = []
        self.base = ""
        self.modules: list[str] = []
        self.styles: list[str] = []
        self.formats: list[Formats] = []
        # Inside a <style> or a module's <script>, this is the list that collects the element's text.
        self._code: list[str] | None = None
        self._open_formats: Formats | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        urls = [values[name] for name in _LOADING_ATTRIBUTES.get(tag, ()) if name in values]
        for candidate in _IMAGE_CANDIDATE.findall(values.get("srcset", "")):
            urls.append(candidate.rstrip(","))
        for url in urls:
            self.links.append(Link(url, is_optional="onerror" in values))
        if "url(" in values.get("style", ""):
            self.styles.append(f"{tag} {{{values['style']}}}")
        if tag == "base":
            self.base = values.get("href", "")
        elif tag in _WITH_SOURCES:
            self._open_formats = Formats([], tries_the_next=tag != "picture")
            self.formats.append(self._open_formats)
        elif tag == "source" and self._open_formats and "media" not in values:
            self._open_formats.sources.append(urls)
        elif tag == "link":
            self._add_link(values.get("href", ""), set(values.get("rel", "").lower().split()))
        elif tag == "style":
            self._code = self.styles
        elif tag == "script" and values.get("type", "").lower() == "module":
            self._code = self.modules

    def _add_link(self, url: str, relations: set[str]) -> None:
        # A link to an icon at the site's root, such as /favicon.ico, is usually left over from a project template. So
        # only an icon with a relative URL is required to exist.
        is_own_icon = "icon" in relations and not url.startswith("/")
        if is_own_icon or relations & _NEEDED_LINKS:
            self.links.append(Link(url))
        elif relations & _OPTIONAL_LINKS:
            self.links.append(Link(url, is_optional=True))

    def handle_data(self, data: str) -> None:
        if self._code is not None:
            self._code.append(data)

    def handle_endtag(self, tag: str) -> None:
        self._code = None
        if tag in _WITH_SOURCES:
            self._open_formats = None
