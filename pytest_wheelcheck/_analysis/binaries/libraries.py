"""Finds the libraries that a wheel's binaries need, and that neither the wheel nor the operating system provides."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from packaging.utils import canonicalize_name

from ..._wheel.binaries import NativeFile
from ..._wheel.binaries.image import Image
from ..._wheel.metadata import extras_of
from ..._wheel.wheelfile import WheelFile
from ..code.imports import projects
from .loader import after_origin
from .placement import base_name, running_on
from .systems import comes_with_old_python, is_provided
from .targets import NativeTarget

# These words in a project's name say nothing about the libraries in it.
_FILLERS = frozenset({"python", "core", "base", "bin", "binary", "libs", "runtime", "tools", "utils", "extensions"})


class MissingLibrary(NamedTuple):
    """A library that a binary needs and the wheel lacks.

    `provider` is a required project that may ship the library, judging by the project's name, or "" if there is none.
    """

    binary: NativeFile
    library: str
    provider: str = ""


def missing_libraries(wheel: WheelFile, target: NativeTarget) -> Iterator[MissingLibrary]:
    """Yield each library that a binary needs, and that neither the wheel nor the target provides."""
    running = running_on(wheel.binaries, target)
    if target.system == "linux" or not running:  # A plain linux tag promises nothing about other machines.
        return

    def fold(name: str) -> str:
        """Return a name as the loader compares it. Windows and macOS ignore letter case."""
        return name.lower() if target.format in ("pe", "mach-o") else name

    shipped = {fold(base_name(path)) for path in wheel.archive.files}
    for _, image in running:
        shipped.add(fold(base_name(image.own_name)))

    # A machine that has libX11 also has the libraries that libX11 needs, so auditwheel does not bundle them.
    if any("libX11.so.6" in image.needed for _, image in running):
        shipped.update(["libxcb.so.1", "libXau.so.6", "libXdmcp.so.6"])

    @cache
    def is_absent(library: str) -> bool:
        # A loader takes an absolute path literally, even when the wheel has a file of that name.
        if not library.startswith("/") and fold(base_name(library)) in shipped:
            return False
        if _is_the_wheels_product(wheel, library):
            return True
        return not (is_provided(library, target) or comes_with_old_python(library, wheel))

    @cache
    def essential_paths() -> set[str]:
        return _essential_binaries(running)

    for binary, image in running:
        absent = [library for library in image.needed if is_absent(library)]
        needed_by_name = []
        for library in absent:
            if library.startswith("/"):
                # The binary links the library by its absolute path on the build machine. That path is wrong on a user's
                # machine, even if a dependency installs the library.
                yield MissingLibrary(binary, library)
            else:
                needed_by_name.append(library)
        if not needed_by_name or binary.path not in essential_paths():
            continue
        if _searches_a_requirement(wheel, binary, image, absent):
            continue
        provider = _likely_provider(wheel, binary, image, absent)
        for library in needed_by_name:
            yield MissingLibrary(binary, library, provider)


def _is_the_wheels_product(wheel: WheelFile, library: str) -> bool:
    """Return whether the wheel's purpose is to ship this library.

    An example is libcudnn.so in a wheel nvidia-cudnn that has include/cudnn.h, libcudnn_ops.so and no extension module.
    Other wheels may expect the user's machine to have such a library, but this wheel must contain it.
    """
    stem = _comparable_name(library)
    if stem not in wheel.name.split("-") or any(binary.is_extension for binary in wheel.binaries):
        return False
    has_header = any(path.endswith(f"/include/{stem}.h") for path in wheel.archive.files)
    return has_header and any(_comparable_name(binary.path).startswith(stem) for binary in wheel.binaries)


def _essential_binaries(running: list[tuple[NativeFile, Image]]) -> set[str]:
    """Return the paths of all binaries except optional plugins, which may need a library that only some users have.

    Only a wheel with extension modules has plugins. A plugin is a library that nothing links, and that either links
    another library of the wheel (its host) or has "plugin" in its path.
    """
    by_name: dict[str, list[tuple[NativeFile, Image]]] = {}
    for binary, image in running:
        for name in {_lower_file_name(binary.path), _lower_file_name(image.own_name)} - {""}:
            by_name.setdefault(name, []).append((binary, image))
    linked: set[str] = set()
    for _, image in running:
        linked.update(map(_lower_file_name, image.needed))
    has_modules = any(binary.is_extension for binary, _ in running)

    def is_essential_root(binary: NativeFile, image: Image) -> bool:
        if not has_modules or image.kind == "executable" or binary.is_extension:
            return True
        links_a_host = any(_lower_file_name(name) in by_name for name in image.needed)
        is_plugin = links_a_host or "plugin" in binary.path.lower()
        is_linked = _lower_file_name(binary.path) in linked or _lower_file_name(image.own_name) in linked
        return not is_plugin and not is_linked

    pending = [(binary, image) for binary, image in running if is_essential_root(binary, image)]
    reached = set()
    while pending:
        binary, image = pending.pop()
        reached.add(binary.path)
        for name in image.needed:
            pending += by_name.pop(_lower_file_name(name), ())
    return reached


def _lower_file_name(library: str) -> str:
    return base_name(library).lower()


def may_come_from_a_dependency(wheel: WheelFile, binary: NativeFile, image: Image, absent: list[str]) -> bool:
    """Return whether a required project may supply the `absent` libraries, judging by search paths and by names."""
    if _searches_a_requirement(wheel, binary, image, absent):
        return True
    return bool(_likely_provider(wheel, binary, image, absent))


def _searches_a_requirement(wheel: WheelFile, binary: NativeFile, image: Image, absent: list[str]) -> bool:
    """Return whether the binary tells the loader to look in a package that a requirement installs."""
    for place in _places_outside(wheel, binary, image, absent):
        # A path that leads above site-packages is in the environment's own folders, such as lib/. Any required project
        # may install libraries there.
        is_above_site_packages = place.startswith("..")
        for project in _required_by_users(wheel):
            if is_above_site_packages or projects.provides(project, place.replace("/", ".")):
                return True
    return False


def _likely_provider(wheel: WheelFile, binary: NativeFile, image: Image, absent: list[str]) -> str:
    """Guess which requirement has the absent libraries, from their names and the searched folders. "" means none."""
    names = list(absent)
    for place in _places_outside(wheel, binary, image, absent):
        names += place.split("/")
    stems = [_comparable_name(name) for name in names]
    for project in _required_by_users(wheel):
        words = {_comparable_name(word) for word in (project, *project.split("-"))}
        for word in words - _FILLERS:
            if any(_resembles(stem, word) for stem in stems):
                return project
    return ""


def _required_by_users(wheel: WheelFile) -> list[str]:
    """Return the other projects that the wheel or its extras require. Extras such as `dev` and `test` are ignored."""
    names: set[str] = set()
    for requirement in wheel.metadata.requirements:
        extras = extras_of(requirement)
        if not extras or not all(map(projects.is_for_development, extras)):
            names.add(canonicalize_name(requirement.name))
    return sorted(names - {wheel.name})


def _places_outside(wheel: WheelFile, binary: NativeFile, image: Image, absent: list[str]) -> list[str]:
    """Return the locations outside the wheel that a binary reaches through $ORIGIN or @loader_path.

    They are relative to site-packages. For demo/a.so, the search path $ORIGIN/../torch/lib gives 'torch/lib'.
    """
    places = []
    for path in (*image.search_paths, *absent):
        if place := _destination_outside(wheel, binary, path):
            places.append(place)
    return places


def _comparable_name(name: str) -> str:
    """Reduce the name of a library or a project for comparison: 'libQt6Core.so.6' gives 'qt6core', 'PyQt6' 'qt6'."""
    return re.sub(r"^(?:lib|py(?!thon))|[-_]", "", _lower_file_name(name).partition(".")[0])


def _resembles(name: str, word: str) -> bool:
    """Return whether the name of a library or a folder has a word of a dependency's name in it."""
    letters = word.rstrip("0123456789")
    if len(letters) > 3:
        return letters in name
    if len(letters) < 2:
        return False
    # A word of two or three letters occurs inside many names by chance, so it must be the whole name, apart from
    # digits. A word that ends in a number may also be a prefix: 'qt6' matches 'qt6core'.
    is_numbered = letters != word
    return name.rstrip("0123456789") == letters or (is_numbered and name.startswith(letters))


def _destination_outside(wheel: WheelFile, binary: NativeFile, search_path: str) -> str | None:
    """Return where an $ORIGIN path leads, relative to site-packages. Return None for a folder of this wheel."""
    rest = after_origin(search_path, binary.format)
    if rest is None:
        return None
    scheme, path = wheel.layout.destination(binary.path)
    folder = posixpath.join("." if scheme == "site" else "..", posixpath.dirname(path))
    destination = posixpath.normpath(folder + rest)
    return None if destination in wheel.layout.folders else destination
