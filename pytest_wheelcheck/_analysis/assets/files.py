"""Reads a wheel's assets, and looks them up by file name."""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import NamedTuple

from ... import _limits
from ..._wheel.layout import paths_by_file_name
from ..._wheel.paths import Kind
from ..._wheel.wheelfile import WheelFile

NOT_SERVED = Kind.TEST | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.WORKSPACE
PAGE_SUFFIXES = (".html", ".htm", ".html.j2", ".html.jinja", ".html.jinja2", ".jinja", ".jinja2", ".j2")
# A server can produce a.css from a.css.gz, and Sphinx produces it from a.css_t or a.css.jinja.
_SOURCE_ENDINGS = ("", ".gz", ".br", "_t", ".jinja", ".jinja2", ".j2", ".tmpl", ".template")


class AbsentFile(NamedTuple):
    """A file that `referrer` names and the wheel lacks. `path` is where it should be in site-packages."""

    path: str
    referrer: str
    is_certain: bool


def has_web_assets(wheel: WheelFile) -> bool:
    """Return whether the wheel has a page, a stylesheet, a template or a static file, which may name other files."""
    suffixes = (*PAGE_SUFFIXES, ".css")
    return any(path.endswith(suffixes) or "/templates/" in path or "/static/" in path for path in wheel.layout.site)


class AssetFiles:
    """The files of one wheel. `unread` collects those that were too large to read, or could not be parsed."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel
        self.unread: list[str] = []

    def text(self, path: str) -> str:
        """Return the text of a file in site-packages. A file that is too large gives "", and is added to `unread`."""
        name = self._wheel.layout.site[path]
        if self._wheel.archive.files[name].file_size > _limits.SOURCE_SIZE:
            self.unread.append(path)
            return ""
        return self._wheel.archive.read(name).decode("utf-8-sig", "replace")

    def named(self, name: str) -> list[str]:
        """Return the paths, in the archive and in site-packages, of the files that have this name."""
        return self._by_name.get(name, [])

    def can_serve(self, name: str) -> bool:
        """Return whether any folder has a file of this name, or a source for it such as NAME.gz."""
        return any(self.named(name + ending) for ending in _SOURCE_ENDINGS)

    def has_other_format(self, name: str) -> bool:
        """Return whether the wheel has another format of a file, such as a.woff2 for a.eot."""
        return posixpath.splitext(name)[0] in self._stems

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return paths_by_file_name(sorted({*self._wheel.archive.files, *self._wheel.layout.site}))

    @cached_property
    def _stems(self) -> set[str]:
        """The names of all files without their suffixes. Stylesheets, scripts and modules are left out."""
        return {posixpath.splitext(name)[0] for name in self._by_name if not name.endswith((".css", ".js", ".py"))}
