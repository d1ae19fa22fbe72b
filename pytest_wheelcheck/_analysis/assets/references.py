"""The files that a wheel's stylesheets, scripts and templates name, and that it lacks."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ... import _limits
from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from . import stylesheets, templates
from .django import CONTRIB_NAMES, is_app

_NOT_SERVED = Kind.TEST | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.WORKSPACE
_TEMPLATE_SUFFIXES = (".html", ".htm", ".txt", ".xml", ".js", ".css", ".md", ".svg", ".j2", ".jinja", ".jinja2")


class AbsentFile(NamedTuple):
    """`path` is where the file should be in site-packages, and `referrer` is the file that names it."""

    path: str
    referrer: str
    is_certain: bool


class AppFile(NamedTuple):
    """'shop/static/shop/a.css' is ('shop', 'static', 'shop/a.css'). Django merges the names of all apps."""

    app: str
    folder: str
    name: str

    @property
    def path(self) -> str:
        return "/".join(self)


class References:
    """`unread` are the files that were too large or too odd to read."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel
        self.unread: list[str] = []
        self._app_files = _app_files(wheel)
        self._names = {(file.folder, file.name) for file in self._app_files.values()}

    def absent(self) -> Iterator[AbsentFile]:
        for path in self._wheel.layout.site:
            if not path.endswith(_TEMPLATE_SUFFIXES):
                continue
            file = self._app_files.get(path)
            if file and file.folder == "templates":
                found = self._in_django_template(file)
            elif file and path.endswith((".css", ".js")):
                found = self._in_static_file(file)
            elif not file and "/templates/" in path:
                found = self._in_jinja_template(path)
            elif path.endswith(".css"):
                found = self._in_plain_stylesheet(path)
            else:
                continue
            if not kinds_of_folders(file.app + "/" if file else path, self._wheel.name) & _NOT_SERVED:
                yield from found

    def _in_static_file(self, file: AppFile) -> Iterator[AbsentFile]:
        """What stops collectstatic when the storage rewrites URLs."""

        def is_absent(name: str) -> bool:
            return not (self._has(AppFile(file.app, "static", name)) or self._is_of_another_project(name))

        text = self._text(file.path)
        names = _resolved(file.name, stylesheets.source_maps(file.name, text))
        if file.name.endswith(".css"):
            names += self._named_by_stylesheet(file.path, file.name, text, is_absent)
        for name in filter(is_absent, names):
            # A path out of the app's own folder may lead into that of an app which it builds on.
            leaves = _first(file.name) in self._own_names and _first(name) not in self._own_names
            yield AbsentFile(posixpath.normpath(f"{file.app}/static/{name}"), file.path, is_certain=not leaves)

    def _in_django_template(self, file: AppFile) -> Iterator[AbsentFile]:
        for command, name in templates.naming_tags(self._text(file.path), templates.DJANGO):
            if command != "static" and name.startswith(("./", "../")):
                name = _beside(file.name, name)
            folder = "static" if command == "static" else "templates"
            named = AppFile(file.app, folder, posixpath.normpath(stylesheets.relative_path(name) or "."))
            # An app inside a package may be named for the project that it adapts to, whose files it then uses.
            is_own = _first(named.name) in self._own_names
            may_be_own = is_own or _first(named.name) == posixpath.basename(file.app)
            if may_be_own and not (self._has(named) or self._is_of_another_project(named.name)):
                yield AbsentFile(named.path, file.path, is_certain=is_own)

    def _in_plain_stylesheet(self, path: str) -> Iterator[AbsentFile]:
        """A server may lay its folders out in any way, so a file of that name anywhere will do."""

        def is_absent(name: str) -> bool:
            base = posixpath.basename(name)
            # A name with no suffix is a package, for a bundler. Sphinx makes a.css of a.css_t or a.css.jinja.
            return "." in base and not any(base + suffix in self._base_names for suffix in ("", "_t", ".jinja"))

        for name in filter(is_absent, self._named_by_stylesheet(path, path, self._text(path), is_absent)):
            yield AbsentFile(name, path, is_certain=False)

    def _in_jinja_template(self, path: str) -> Iterator[AbsentFile]:
        """A loader may search other packages too, and the user's folders."""
        root = path.rpartition("/templates/")[0]
        for _, name in templates.naming_tags(self._text(path), templates.JINJA):
            is_own = "/" not in name or _first(name) in self._own_names
            # Sphinx marks a template of the theme with '!'.
            if is_own and not name.startswith("!") and posixpath.basename(name) not in self._base_names:
                yield AbsentFile(f"{root}/templates/{name}", path, is_certain=False)

    def _named_by_stylesheet(self, path: str, name: str, text: str, is_absent: Callable[[str], bool]) -> list[str]:
        """Parsing is slow, so it is left out where nothing that looks like a URL is absent."""
        if not any(map(is_absent, _resolved(name, stylesheets.possible_urls(text)))):
            return []
        try:
            return _resolved(name, list(stylesheets.urls(text)))
        except ValueError:
            self.unread.append(path)
            return []

    def _has(self, file: AppFile) -> bool:
        if (file.folder, file.name) in self._names or file.path in self._wheel.layout.folders:
            return True
        # A project may list further folders in its settings.
        places = self._base_names.get(posixpath.basename(file.name), ())
        elsewhere = (place for place in places if place in self._wheel.layout.site and place not in self._app_files)
        return any(place.endswith(f"/{file.name}") for place in elsewhere)

    def _is_of_another_project(self, name: str) -> bool:
        return _first(name) in self._others_names

    def _text(self, path: str) -> str:
        name = self._wheel.layout.site[path]
        if self._wheel.archive.files[name].file_size > _limits.SOURCE_SIZE:
            self.unread.append(path)
            return ""
        return self._wheel.archive.read(name).decode("utf-8-sig", "replace")

    @cached_property
    def _own_names(self) -> set[str]:
        """The folders in which, by convention, only this project keeps templates and static files."""
        packages = {name for name in self._wheel.layout.top_level if self._wheel.layout.is_package(name)}
        names = {*packages, self._wheel.name.replace("-", "_")}
        return names | {name.replace("_", "-") for name in names}

    @cached_property
    def _others_names(self) -> set[str]:
        required = {one.name.lower().replace("-", "_") for one in self._wheel.metadata.requirements}
        short = {name.removeprefix("django_") for name in required}
        return (required | short | CONTRIB_NAMES) - self._own_names

    @cached_property
    def _base_names(self) -> dict[str, list[str]]:
        """The last part of every file, to the paths that end with it."""
        found: dict[str, list[str]] = {}
        for path in {*self._wheel.archive.files, *self._wheel.layout.site}:
            found.setdefault(posixpath.basename(path), []).append(path)
        return found


def _app_files(wheel: WheelFile) -> dict[str, AppFile]:
    """The static files and templates of the wheel's Django apps, by path."""
    roots = [folder for folder in wheel.layout.folders if folder.endswith(("/static", "/templates"))]
    found: dict[str, AppFile] = {}
    for root in sorted(roots, reverse=True):  # of two nested ones, the outer counts
        app, folder = posixpath.split(root)
        if is_app(wheel, app):
            paths = (path for path in wheel.layout.site if path.startswith(f"{root}/"))
            found |= {path: AppFile(app, folder, path.removeprefix(f"{root}/")) for path in paths}
    return found


def _resolved(referrer: str, urls: list[str]) -> list[str]:
    return [_beside(referrer, path) for path in map(stylesheets.relative_path, urls) if path]


def _beside(referrer: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(referrer), path))


def _first(name: str) -> str:
    return name.partition("/")[0]
