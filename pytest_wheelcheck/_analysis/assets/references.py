"""The files that a wheel's pages, stylesheets, scripts and templates name, and that it lacks."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..._wheel.paths import kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from . import stylesheets, templates
from .django import is_app, is_djangos_static_file
from .files import NOT_SERVED, AbsentFile, AssetFiles
from .front_end import FrontEnd

_TEMPLATE_SUFFIXES = (".html", ".htm", ".txt", ".xml", ".js", ".css", ".md", ".svg", ".j2", ".jinja", ".jinja2")


class AppFile(NamedTuple):
    """A static file or template of a Django app.

    For example, 'shop/static/shop/a.css' is ('shop', 'static', 'shop/a.css'). All apps share one set of names.
    """

    app: str
    folder: str
    name: str

    @property
    def path(self) -> str:
        return "/".join(self)


class References:
    """Finds the absent files that a wheel's assets name. `unread` collects the assets that could not be read."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel
        self._files = AssetFiles(wheel)
        self.unread = self._files.unread
        self._app_files = _app_files(wheel)
        self._names = {(file.folder, file.name) for file in self._app_files.values()}

    def absent(self) -> Iterator[AbsentFile]:
        """Yield each file that a page, stylesheet, script or template refers to, and that the wheel lacks."""
        pages = (path for path in self._wheel.layout.site if path not in self._app_files)
        front_end = FrontEnd(self._wheel, self._files, pages)
        yield from front_end.absent()
        for path in self._wheel.layout.site:
            if not path.endswith(_TEMPLATE_SUFFIXES):
                continue
            file = self._app_files.get(path)
            if file and file.folder == "templates":
                absent_files = self._in_django_template(file)
            elif file and path.endswith((".css", ".js")):
                absent_files = self._in_static_file(file)
            elif not file and "/templates/" in path:
                absent_files = self._in_jinja_template(path)
            elif path.endswith(".css") and path not in front_end.loaded:
                absent_files = self._in_plain_stylesheet(path)
            else:
                continue
            # The methods above return generators, which have not run yet. So a file in tests, examples or documentation
            # is skipped here without being read.
            place = f"{file.app}/" if file else path
            if not kinds_of_folders(place, self._wheel.name) & NOT_SERVED:
                yield from absent_files

    def _in_static_file(self, file: AppFile) -> Iterator[AbsentFile]:
        """Yield the absent files that a Django app's stylesheet or script refers to, including source maps.

        With ManifestStaticFilesStorage, each of them makes `collectstatic` fail.
        """

        def is_absent(name: str) -> bool:
            return not (self._has(AppFile(file.app, "static", name)) or self._is_of_another_project(name))

        text = self._files.text(file.path)
        names = _resolved(file.name, stylesheets.source_maps(file.name, text))
        if file.name.endswith(".css"):
            names += self._named_by_stylesheet(file.path, file.name, text, is_absent)
        for name in names:
            if not is_absent(name):
                continue
            # A reference such as ../other/a.png leads out of this project's static folder. Another Django app may
            # supply that file, so the result is uncertain.
            leaves_app = _top_folder(file.name) in self._own_names and _top_folder(name) not in self._own_names
            yield AbsentFile(posixpath.normpath(f"{file.app}/static/{name}"), file.path, is_certain=not leaves_app)

    def _in_django_template(self, file: AppFile) -> Iterator[AbsentFile]:
        """Yield the absent files that a template names in its `extends`, `include` and `static` tags."""
        for command, name in templates.naming_tags(self._files.text(file.path), templates.DJANGO):
            if command != "static" and name.startswith(("./", "../")):
                name = _resolve_against(file.name, name)
            folder = "static" if command == "static" else "templates"
            named = AppFile(file.app, folder, posixpath.normpath(stylesheets.relative_path(name) or "."))
            is_own = _top_folder(named.name) in self._own_names or self._is_in_own_admin_folder(named)
            # A file in admin/js/ or the like may be this app's, if Django itself does not ship it (which is tested
            # below). It may also come from a third app, so the result is uncertain.
            is_for_admin = folder == "static" and named.name.startswith(("admin/css/", "admin/img/", "admin/js/"))
            # An app such as demo/contrib/wagtail may refer to wagtail/base.html. That may be its own file or one of the
            # project that it is named after, so this result is uncertain too.
            is_named_for_app = _top_folder(named.name) == posixpath.basename(file.app)
            may_be_own = is_own or is_for_admin or is_named_for_app
            if may_be_own and not (self._has(named) or self._is_of_another_project(named.name)):
                yield AbsentFile(named.path, file.path, is_certain=is_own)

    def _in_plain_stylesheet(self, path: str) -> Iterator[AbsentFile]:
        """Yield the absent files that a stylesheet refers to, for a stylesheet that no page of the wheel loads.

        A server may arrange folders freely, so a file counts as present if any folder has one of its name.
        """

        def is_absent(name: str) -> bool:
            base = posixpath.basename(name)
            # A name without a suffix, as in `@import "bootstrap"`, is an npm package that a bundler resolves, and not a
            # file.
            return "." in base and not self._files.can_serve(base)

        names = self._named_by_stylesheet(path, path, self._files.text(path), is_absent)
        for name in names:
            if is_absent(name):
                yield AbsentFile(name, path, is_certain=False)

    def _in_jinja_template(self, path: str) -> Iterator[AbsentFile]:
        """Check a Jinja template. No result is certain, since a loader may also search other packages and folders."""
        root = path.rpartition("/templates/")[0]
        for _, name in templates.naming_tags(self._files.text(path), templates.JINJA):
            is_own = "/" not in name or _top_folder(name) in self._own_names
            # In Sphinx, a name such as "!layout.html" refers to the theme's template, which is not in this wheel.
            if is_own and not name.startswith("!") and not self._files.named(posixpath.basename(name)):
                yield AbsentFile(f"{root}/templates/{name}", path, is_certain=False)

    def _named_by_stylesheet(self, path: str, name: str, text: str, is_absent: Callable[[str], bool]) -> list[str]:
        """Return the files that a stylesheet names, or nothing if a quick search shows that none is absent."""
        if not any(map(is_absent, _resolved(name, stylesheets.possible_urls(text)))):
            return []
        try:
            return _resolved(name, list(stylesheets.urls(text)))
        except ValueError:
            self.unread.append(path)
            return []

    def _has(self, file: AppFile) -> bool:
        """Return whether Django would find a static file or template of this name anywhere in the wheel."""
        if (file.folder, file.name) in self._names or file.path in self._wheel.layout.folders:
            return True
        # A project's settings may list more folders, as in STATICFILES_DIRS.
        for path in self._files.named(posixpath.basename(file.name)):
            is_outside_apps = path in self._wheel.layout.site and path not in self._app_files
            if is_outside_apps and path.endswith(f"/{file.name}"):
                return True
        return False

    def _is_of_another_project(self, name: str) -> bool:
        return _top_folder(name) in self._names_of_requirements or is_djangos_static_file(name)

    def _is_in_own_admin_folder(self, file: AppFile) -> bool:
        """Return whether a static file is in a folder that the app adds to Django's admin/, such as admin/skin/."""
        folder = posixpath.dirname(file.name)
        is_added = folder.startswith("admin/") and folder.split("/")[1] not in ("css", "img", "js", "fonts")
        return file.folder == "static" and is_added and posixpath.dirname(file.path) in self._wheel.layout.folders

    @cached_property
    def _own_names(self) -> set[str]:
        """The names of the subfolders of templates/ and static/ that belong to this project.

        By convention, they are named after the project or one of its packages.
        """
        packages = {name for name in self._wheel.layout.top_level if self._wheel.layout.is_package(name)}
        names = {*packages, self._wheel.name.replace("-", "_")}
        return names | {name.replace("_", "-") for name in names}

    @cached_property
    def _names_of_requirements(self) -> set[str]:
        """The folders in which required projects keep their files: django_mptt and mptt for django-mptt."""
        names = set()
        for requirement in self._wheel.metadata.requirements:
            name = requirement.name.lower().replace("-", "_")
            names.update([name, name.removeprefix("django_")])
        return names - self._own_names


def _app_files(wheel: WheelFile) -> dict[str, AppFile]:
    """Return the static files and templates of the wheel's Django apps, by path."""
    roots = [folder for folder in wheel.layout.folders if folder.endswith(("/static", "/templates"))]
    files: dict[str, AppFile] = {}
    # If one such folder is inside another, the outer one is handled last and overwrites the inner one's entries.
    for root in sorted(roots, reverse=True):
        app, folder = posixpath.split(root)
        if not is_app(wheel, app):
            continue
        for path in wheel.layout.site:
            if path.startswith(f"{root}/"):
                files[path] = AppFile(app, folder, path.removeprefix(f"{root}/"))
    return files


def _resolved(referrer: str, urls: list[str]) -> list[str]:
    """Return the paths that the relative URLs in a file lead to. Other URLs are left out."""
    paths = []
    for url in urls:
        if path := stylesheets.relative_path(url):
            paths.append(_resolve_against(referrer, path))
    return paths


def _resolve_against(referrer: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(referrer), path))


def _top_folder(name: str) -> str:
    return name.partition("/")[0]
