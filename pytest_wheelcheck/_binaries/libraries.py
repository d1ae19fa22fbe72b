"""The libraries that a wheel's binaries need, and that nobody provides."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from . import Binary
from .image import Image
from .placement import base_name, running_on
from .systems import is_provided
from .targets import Target

if TYPE_CHECKING:
    from .._wheel.facts import Facts

_ORIGINS = ("$ORIGIN", "${ORIGIN}", "@loader_path")
# Parts of a project's name that say nothing of the libraries in it.
_FILLERS = frozenset({"python", "core", "base", "bin", "binary", "libs", "runtime", "tools", "utils", "extensions"})


def missing(wheel: Facts, target: Target) -> Iterator[tuple[Binary, str]]:
    """Each binary with each library that it lacks on this target."""
    running = running_on(wheel.binaries, target)
    if target.system == "linux" or not running:  # a plain linux tag promises nothing about other machines
        return
    fold = str.lower if target.format in ("pe", "mach-o") else str
    shipped = {fold(base_name(path)) for path in wheel.archive.files}
    shipped.update(fold(base_name(image.own_name)) for _, image in running)

    @cache
    def is_absent(library: str) -> bool:
        # A loader takes an absolute path literally, even when the wheel has a file of that name.
        return (library.startswith("/") or fold(base_name(library)) not in shipped) and not is_provided(library, target)

    for binary, image in running:
        absent = list(filter(is_absent, image.needed))
        borrows = absent and _borrows(wheel, binary, image, absent)
        yield from ((binary, library) for library in absent if library.startswith("/") or not borrows)


def _borrows(wheel: Facts, binary: Binary, image: Image, absent: list[str]) -> bool:
    """Whether the binary seems to take libraries from a dependency. Which ones only that dependency could tell."""
    projects = {requirement.name.lower() for requirement in wheel.metadata.requirements}
    words = {_stem(word) for project in projects for word in (project, *re.split(r"[-_.]", project))} - _FILLERS
    for stem in map(_stem, absent):
        if any(stem == word or (len(word) > 3 and word in stem) for word in words if word):
            return True
    return bool(projects) and any(_leaves_wheel(wheel, binary, path) for path in (*image.search_paths, *absent))


def _stem(name: str) -> str:
    """'libQt6Core.so.6' is 'qt6core', and 'PyQt6' is 'qt6'."""
    return re.sub(r"^(?:lib|py(?!thon))|[-_]", "", base_name(name).lower().partition(".")[0])


def _leaves_wheel(wheel: Facts, binary: Binary, search_path: str) -> bool:
    """Whether a path relative to the binary leads to an installed folder that is not this wheel's."""
    origin, _, rest = search_path.partition("/")
    if origin not in _ORIGINS:
        return False
    scheme, path = wheel.layout.destination(binary.path)
    place = posixpath.normpath(posixpath.join(posixpath.dirname(path), rest))
    top = place.partition("/")[0]
    return scheme != "site" or not (top in wheel.layout.folders or top == "." or top.endswith((".libs", ".dylibs")))
