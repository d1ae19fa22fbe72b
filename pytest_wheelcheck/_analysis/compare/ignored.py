"""Whether a file that git ignores belongs in the wheel, as compiled translations do and a .env does not."""

from __future__ import annotations

import posixpath
from contextlib import suppress
from fnmatch import fnmatchcase

from ..._backends import Backend, PackageFile
from ..._disk import file_hash
from ..._wheel.layout import is_extension
from ..._wheel.litter import litter_of
from ..._wheel.wheelfile import WheelFile
from . import file_roles
from .source import SourceTree

# What bundlers write. A backend that takes whole packages needs no setting to ship these.
_WEB_ASSETS = tuple(".js .mjs .css .map .html .svg .png .ico .woff .woff2 .ttf .eot .LICENSE.txt".split())


def is_asked_for(backend: Backend, file: PackageFile) -> bool:
    """Whether the project means to ship it. For litter or an extension module, naming its folder is not enough."""
    if litter_of(file.path) or is_extension(file.path):
        return _is_named(backend, file)
    if backend.including(file):
        return True
    if backend.ships_only_listed_data:
        return not file.path.endswith(".py")  # a script that we cannot read must have asked for it
    return file.path.endswith(_WEB_ASSETS)


def is_swept_up(backend: Backend, file: PackageFile) -> bool:
    """Whether the backend would take the file from the checkout."""
    return backend.ships_whole_packages or bool(backend.including(file))


def meant_to_ship(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """The ignored files whose absence is a loss: where each would install, to where it is."""
    backend = source.backend
    files = (PackageFile(*pair) for pair in source.ignored(wheel).items())
    # Binaries in a checkout are for the machine that it is on, whatever the wheel is for.
    portable = (file for file in files if not is_extension(file.path) and not file_roles.is_library(file.path))
    # Where .gitignore is obeyed, even a broad pattern is there to bring ignored files back.
    return dict(
        file for file in portable if _is_named(backend, file) or (backend.obeys_gitignore and backend.including(file))
    )


def is_copy(wheel: WheelFile, name: str, source: SourceTree, file: PackageFile) -> bool:
    """Whether a member of the wheel has the very contents of the file in the checkout."""
    with suppress(OSError):
        return bool(source.folder and file_hash(source.folder / file.source_path) == wheel.scanned[name].digest.hex())
    return False


def _is_named(backend: Backend, file: PackageFile) -> bool:
    """Whether a pattern that includes the file gives its name or its ending."""
    endings = (posixpath.basename(pattern) for pattern in backend.including(file))
    return any(ending.strip("*.") and fnmatchcase(posixpath.basename(file.path), ending) for ending in endings)
