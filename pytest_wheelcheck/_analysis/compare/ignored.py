"""Decides whether a file that git ignores belongs in the wheel. Compiled translations do, and a .env does not."""

from __future__ import annotations

import posixpath
from fnmatch import fnmatchcase

from ..._backends import Backend, PackageFile
from ..._disk import file_hash
from ..._wheel.layout import is_extension
from ..._wheel.litter import litter_of
from ..._wheel.wheelfile import WheelFile
from . import file_roles
from .source import SourceTree

# JavaScript bundlers write these files, and git usually ignores them. They are taken to be wanted even if no setting
# includes them, since a backend that ships whole packages needs no such setting.
_WEB_ASSETS = tuple(".js .mjs .css .map .html .svg .png .ico .woff .woff2 .ttf .eot .LICENSE.txt".split())


def is_asked_for(backend: Backend, file: PackageFile) -> bool:
    """Return whether the project means to ship a file that git ignores.

    Junk, such as a cache, and extension modules count only if an include pattern gives their name or suffix. A pattern
    for their whole folder is not enough.
    """
    if litter_of(file.path) or is_extension(file.path):
        return _is_included_by_name(backend, file)
    if backend.including(file):
        return True
    if backend.ships_only_listed_data:
        # This backend ships no data unless told to, so a build script must have listed any data file in the wheel.
        return not file.path.endswith(".py")
    return file.path.endswith(_WEB_ASSETS)


def backend_would_ship(backend: Backend, file: PackageFile) -> bool:
    """Return whether the backend would take the file from the checkout."""
    return backend.ships_whole_packages or bool(backend.including(file))


def meant_to_ship(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """Map the installed path of each ignored file that the wheel should have to its path in the source."""
    backend = source.backend
    expected = {}
    for path, source_path in source.ignored(wheel).items():
        # A binary in a checkout was built for that machine, which may not be the wheel's platform.
        if is_extension(path) or file_roles.is_library(path):
            continue
        file = PackageFile(path, source_path)
        # A backend that obeys .gitignore needs include patterns only for ignored files. So with such a backend, even a
        # broad pattern such as 'locale/**' shows that the file is wanted.
        if _is_included_by_name(backend, file) or (backend.obeys_gitignore and backend.including(file)):
            expected[path] = source_path
    return expected


def is_copy(wheel: WheelFile, name: str, source: SourceTree, file: PackageFile) -> bool:
    """Return whether a member of the wheel has the same contents as the file in the checkout."""
    if not source.folder:
        return False
    try:
        return file_hash(source.folder / file.source_path) == wheel.scanned[name].digest.hex()
    except OSError:
        return False


def _is_included_by_name(backend: Backend, file: PackageFile) -> bool:
    """Return whether a pattern includes the file by its name or suffix, as '*.mo' does and 'locale/**' does not."""
    name = posixpath.basename(file.path)
    for pattern in backend.including(file):
        name_pattern = posixpath.basename(pattern)
        is_only_wildcards = not name_pattern.strip("*.")
        if not is_only_wildcards and fnmatchcase(name, name_pattern):
            return True
    return False
