"""The files that a web front end loads, and that its wheel lacks.

The search starts at each page, and follows the scripts and stylesheets that it loads. A server may lay its folders
out in any way, so a file counts as absent only if no folder of the wheel has one of that name.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from ..._wheel.layout import folders_above
from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from . import scripts, stylesheets, templates
from .files import PAGE_SUFFIXES, AbsentFile, AssetFiles
from .pages import Link, Page, read_page
from .servers import Server

_SCRIPTS = (".js", ".mjs")
_SCRIPTS_AND_STYLESHEETS = (*_SCRIPTS, ".css")
_FOR_A_BUNDLER = (".ts", ".tsx", ".jsx", ".vue", ".svelte", ".scss", ".less")
_FONTS = (".woff", ".woff2", ".ttf", ".otf", ".eot")
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".mp3", ".mp4", ".ogg", ".wav", ".webm")
_FOR_A_BROWSER = (*_SCRIPTS_AND_STYLESHEETS, ".json", ".webmanifest", ".wasm", *_FONTS, *_MEDIA)
_NOT_SERVED = Kind.TEST | Kind.TEST_SUPPORT | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.VENDORED | Kind.STARTER
# A bundler puts a hash in the names of its output, as in main.3f2a91c7.js or index-BehxU5yM.js.
_HASHED_NAME = re.compile(
    r"[.-](?:(?=[a-f]*\d)[\da-f]{8,32}|(?=[\w-]{1,7}[A-Z\d])(?![A-Z]?[a-z]+\d*\.)[\w-]{8})\.\w+(\.\w+)?$"
)
_ANY_LINK = re.compile(r"(?i)<(?:script|link|img|source|video|audio|embed|object|input|style)\b|url\(")
# A server computes what is below /api/, and the libraries Socket.IO, Eel and LiveReload serve their own scripts.
_COMPUTED_URLS = ("/api/", "/socket.io/", "/eel.js", "/livereload.js")
_LIBRARY_BANNER = re.compile(r"(?i)/\*!|licen[cs]e|copyright")


class FrontEnd:
    """Finds the files that HTML pages load and the wheel lacks. The pages are given as paths in site-packages.

    `loaded` collects the scripts and stylesheets that the pages load, directly or not.
    """

    def __init__(self, wheel: WheelFile, files: AssetFiles, pages: Iterable[str]) -> None:
        self._wheel = wheel
        self._files = files
        self._server = Server(wheel)
        self._pages = [path for path in pages if self._is_served_page(path)]
        self.loaded: set[str] = set()
        self._queue: list[str] = []

    def absent(self) -> list[AbsentFile]:
        """Return the absent files that the pages load, directly or through their scripts and stylesheets."""
        absent = self._in_pages()
        for path in self._queue:  # The queue grows as each file's links are followed.
            text = self._files.text(path)
            if path.endswith(_SCRIPTS):
                absent += self._in_script(path, text)
            else:
                absent += self._in_stylesheet(path, text)
        # A file is not reported if its name is in the Python code. The server may have a route for it, or may write or
        # download it at run time.
        names = {posixpath.basename(file.path) for file in absent}
        named_in_code = self._server.named_among(names)
        return [file for file in absent if posixpath.basename(file.path) not in named_in_code]

    def _in_pages(self) -> list[AbsentFile]:
        """Return the files that the pages refer to and the wheel lacks.

        A result is marked as uncertain if its page is a template that nothing seems to render.
        """
        absent: list[AbsentFile] = []
        for path in self._pages:
            text = self._files.text(path)
            absent += self._named_by_url_for(path, text)
            absent += self._in_page(path, text)
        referrers = {file.referrer for file in absent}
        unused = self._unused_templates(referrers)
        for index, file in enumerate(absent):
            if file.referrer in unused:
                absent[index] = file._replace(is_certain=False)
        return absent

    def _unused_templates(self, pages: set[str]) -> set[str]:
        """Return the pages that are templates, and that neither the code nor another template names."""
        names = {posixpath.basename(path) for path in pages if "/templates/" in path}
        names.discard("index.html")
        names -= self._server.named_among(names)
        if not names:
            return set()
        for path in self._pages:
            for tag in templates.naming_tags(self._files.text(path), templates.JINJA):
                names.discard(posixpath.basename(tag.name))
        return {path for path in pages if posixpath.basename(path) in names}

    def _is_served_page(self, path: str) -> bool:
        """Return whether a file is a page that may be served as it is.

        A page beside a package.json is a bundler's input, and a page below {{name}}/ belongs to a project template.
        """
        if not path.endswith(PAGE_SUFFIXES):
            return False
        kinds = kinds_of_folders(path.replace("/templates/", "/"), self._wheel.name)
        is_bundler_input = f"{posixpath.dirname(path)}/package.json" in self._wheel.layout.site
        return not (kinds & _NOT_SERVED or is_bundler_input or "node_modules/" in path or "{{" in path)

    def _named_by_url_for(self, path: str, text: str) -> Iterator[AbsentFile]:
        """Yield the absent files that a Flask or Starlette template expects in the wheel's own static folder."""
        for endpoint, url in templates.static_urls(text):
            name = stylesheets.relative_path(url.lstrip("/"))
            if not name or not name.endswith(_FOR_A_BROWSER) or self._follow(name):
                continue
            # Starlette prefixes an endpoint with the names of its parent mounts, as in "admin:static".
            if folders := self._server.folders_of_endpoint(endpoint.rpartition(":")[2]):
                root = path.rpartition("/templates/")[0] or posixpath.dirname(path)
                is_certain = any(folder.is_in_wheel for folder in folders)
                yield AbsentFile(posixpath.normpath(f"{root}/static/{name}"), path, is_certain)

    def _in_page(self, path: str, text: str) -> Iterator[AbsentFile]:
        """Yield the files that one HTML page loads and the wheel lacks."""
        page = self._parsed(path, text)
        if not page:
            return
        is_bundler_input = any(link.url.endswith(_FOR_A_BUNDLER) for link in page.links)
        has_remote_base = page.base.startswith(("http:", "https:", "//"))
        if is_bundler_input or has_remote_base:
            return
        local = _by_target(path, self._links_of_page(path, page))
        absent = {}
        for target, link in local.items():
            if not self._follow(target):
                absent[target] = link
        # If the wheel has some of the files that a page loads, it should have them all. If it has none of them, the
        # page may be a template for a report or a site whose files come from elsewhere. A plain index.html is the
        # exception: it is always taken to be served from the wheel.
        is_start_page = posixpath.basename(path) == "index.html" and not templates.has_markup(text)
        is_served_from_wheel = is_start_page or len(absent) < len(local)
        spare = self._spare_formats(path, page)
        for target, link in absent.items():
            if is_served_from_wheel or _is_hashed(target) or self._is_in_static_folder(link):
                may_be_harmless = link.is_optional or link.url in spare or self._may_come_from_elsewhere(link, target)
                yield AbsentFile(target, path, is_certain=not may_be_harmless)
            elif target.endswith(_SCRIPTS_AND_STYLESHEETS) and not templates.has_markup(text):
                yield AbsentFile(target, path, is_certain=False)

    def _links_of_page(self, path: str, page: Page) -> list[Link]:
        """Return the links in a page's elements, its inline modules and its inline styles."""
        links = list(page.links)
        links += scripts.links("\n".join(page.modules))
        for link in self._links_of_stylesheet(path, "\n".join(page.styles)):
            links.append(Link(link.url, is_optional=link.url.startswith("/")))
        return links

    def _spare_formats(self, path: str, page: Page) -> set[str]:
        """Return the URLs of the <source> elements that a browser can do without, since another format is shipped."""
        spare: set[str] = set()
        for sources, tries_the_next in page.formats:
            for index, urls in enumerate(sources):
                if self._has_any(path, urls):
                    # A <video> or <audio> skips absent sources, so one shipped source is enough. A <picture> does not
                    # skip them, so only the sources after the shipped one may be absent.
                    spare_sources = sources if tries_the_next else sources[index + 1 :]
                    spare.update(*spare_sources)
                    break
        return spare

    def _has_any(self, referrer: str, urls: list[str]) -> bool:
        """Return whether the wheel has a file for any of these URLs."""
        return any(map(self._files.can_serve, _file_names(referrer, urls)))

    def _is_in_static_folder(self, link: Link) -> bool:
        """Return whether a link is to a script or a stylesheet below /static/, and the wheel's code serves that URL."""
        is_code = link.url.partition("?")[0].endswith(_SCRIPTS_AND_STYLESHEETS)
        return is_code and bool(self._server.folders_of_url(link.url))

    def _may_come_from_elsewhere(self, link: Link, target: str) -> bool:
        """Return whether a URL may work although the wheel has no file for it.

        The server may compute the response, or serve it from a folder that the user supplies.
        """
        if folders := self._server.folders_of_url(link.url):
            return not any(folder.is_in_wheel for folder in folders)
        if not link.url.startswith("/") or target.endswith(_SCRIPTS_AND_STYLESHEETS) or _is_hashed(target):
            return False
        # A URL such as /chart.png may be a route that computes an image. But if the URL's first folder exists in the
        # wheel, as in /img/logo.png, it is taken to mean a file.
        first, slash, _ = link.url[1:].partition("/")
        return not (slash and first in self._folder_names)

    @cached_property
    def _folder_names(self) -> set[str]:
        return set(map(posixpath.basename, folders_above(self._wheel.layout.site)))

    def _parsed(self, path: str, text: str) -> Page | None:
        """Return the parsed page, or None if it loads nothing or cannot be parsed."""
        if not _ANY_LINK.search(text):
            return None
        try:
            return read_page(templates.without_comments(text))
        except ValueError:
            self._files.unread.append(path)
            return None

    def _in_script(self, path: str, text: str) -> Iterator[AbsentFile]:
        """Yield the files that one JavaScript file imports or loads, and that the wheel lacks."""
        links = _by_target(path, scripts.links(text))
        # A bundler puts a hash in the name of every file that its output really loads. An import of a name without a
        # hash is probably inside a string, or in code that never runs.
        is_bundle = _is_hashed(path) or ".min." in path
        for target, link in links.items():
            if not self._follow(target):
                is_import_in_bundle = is_bundle and target.endswith((*_SCRIPTS_AND_STYLESHEETS, ".json"))
                may_be_harmless = link.is_optional or is_import_in_bundle
                yield AbsentFile(target, path, is_certain=_is_hashed(target) or not may_be_harmless)

    def _in_stylesheet(self, path: str, text: str) -> Iterator[AbsentFile]:
        """Yield the stylesheets, images and fonts that one stylesheet refers to, and that the wheel lacks."""
        # A page uses few of the CSS rules of a library such as Bootstrap, so the browser may never request the
        # library's images.
        is_library = ".min." in path or _is_hashed(path) or bool(_LIBRARY_BANNER.search(text))
        is_library = is_library or bool(kinds_of_folders(path) & Kind.VENDORED)
        for link in self._links_of_stylesheet(path, text):
            target = _target(path, link.url)
            if not target or self._follow(target):
                continue
            if target.endswith(".css") or _is_hashed(target):
                yield AbsentFile(target, path, is_certain=True)
            else:
                # A font is often listed in several formats, and a browser needs only one that it supports.
                has_substitute = self._files.has_other_format(posixpath.basename(target))
                may_be_harmless = is_library or has_substitute or link.url.startswith("/")
                yield AbsentFile(target, path, is_certain=not may_be_harmless)

    def _links_of_stylesheet(self, path: str, text: str) -> list[Link]:
        """Return a stylesheet's links. Parsing is slow, so it is done only if a quick search finds an absent file."""
        urls = stylesheets.possible_urls(text)
        if not all(map(self._files.can_serve, _file_names(path, urls))):
            try:
                urls = list(stylesheets.urls(text))
            except ValueError:
                self._files.unread.append(path)
                return []
        return [Link(url) for url in urls]

    def _follow(self, target: str) -> bool:
        """Return whether the wheel has a file for a link. If that is a script or a stylesheet, queue it to be read."""
        name = posixpath.basename(target)
        site = self._wheel.layout.site
        places = [target]
        if target not in site:
            places = [path for path in self._files.named(name) if path in site]
        if len(places) == 1 and name.endswith(_SCRIPTS_AND_STYLESHEETS) and places[0] not in self.loaded:
            self.loaded.add(places[0])
            self._queue.append(places[0])
        return self._files.can_serve(name)


def _by_target(referrer: str, links: Iterable[Link]) -> dict[str, Link]:
    """Return the links to local files, keyed by the path that each one leads to."""
    local = {}
    for link in links:
        if target := _target(referrer, link.url):
            local[target] = link
    return local


def _target(referrer: str, url: str) -> str | None:
    """Return the path that a URL in `referrer` leads to, or None if the URL is not of a local file."""
    is_from_root = url.startswith("/") and not url.startswith("//")
    path = stylesheets.relative_path(url[1:] if is_from_root else url)
    if not path or not path.lower().endswith(_FOR_A_BROWSER):
        return None
    has_placeholder = re.search(r"[%\\]|__\w{1,100}__/|\[\[", path)
    if has_placeholder or url.startswith(_COMPUTED_URLS):
        return None
    folder = _site_root(referrer, path) if is_from_root else posixpath.dirname(referrer)
    return posixpath.normpath(posixpath.join(folder, path))


def _site_root(referrer: str, path: str) -> str:
    """Guess which folder a server maps to the URL "/".

    `path` is a URL in the file `referrer`, without its leading slash. The URL /static/a.js in demo/static/index.html
    means demo/static/a.js, so the root is demo. If the URL's first folder is not in the referrer's path, the root is
    the referrer's folder, or its parent if that folder is templates/.
    """
    first_folder = path.partition("/")[0]
    above, separator, _ = f"/{referrer}".rpartition(f"/{first_folder}/")
    if separator:
        return above[1:]
    return posixpath.dirname(referrer).removesuffix("/templates")


def _file_names(referrer: str, urls: Iterable[str]) -> Iterator[str]:
    """Yield the file name, without folders, of each URL that leads to a local file."""
    for url in urls:
        if target := _target(referrer, url):
            yield posixpath.basename(target)


def _is_hashed(path: str) -> bool:
    return bool(_HASHED_NAME.search(posixpath.basename(path)[-60:]))
