"""The shared libraries that a wheel brings, and those that it takes from the user's machine."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from ..._wheel.layout import is_shared_library
from ..._wheel.wheelfile import WheelFile
from .bundled import bundled_paths, library_name, library_version
from .placement import base_name, running_on
from .targets import targets_of

if TYPE_CHECKING:
    from ..._wheel.binaries import NativeFile
    from ..._wheel.binaries.image import Image

# Nearly every binary needs the C runtime and Python. They are left out of the list of external libraries, where they
# would distract from the unusual ones.
_C_RUNTIME_OR_PYTHON = (
    r"lib(?:c|m|dl|pthread|rt|util)\.(?:so|musl)|ld(?:-linux|-musl|64\.)|libSystem\."
    r"|api-ms-win-|(?:kernel32|ntdll|ucrtbase|msvcrt|vcruntime140(?:_1)?|python\d+t?)\.dll"
)


class Footprint(NamedTuple):
    """The libraries of one wheel.

    Attributes:
        bundled: Maps the name of each library that a repair tool copied in to the version in its file name, or "".
        shipped: The wheel's other shared libraries, in the same form.
        external: The file names of the needed libraries that the wheel lacks, apart from the C runtime and Python.
    """

    bundled: dict[str, str]
    shipped: dict[str, str]
    external: list[str]


def footprint_of(wheel: WheelFile) -> Footprint:
    """Return the libraries that the wheel ships or needs on the platforms of its tags.

    For a pure wheel, the result is empty and no file is read.
    """
    running = []
    for target in targets_of(wheel.tags):
        running += running_on(wheel.binaries, target)
    if not running:
        return Footprint({}, {}, [])
    bundled = bundled_paths(wheel)
    libraries = set()
    for binary, _ in running:
        if is_shared_library(binary.path) and not binary.is_extension:
            libraries.add(binary.path)
    others = sorted(libraries.difference(bundled))
    return Footprint(_versions(bundled), _versions(others), _external_libraries(running))


def _external_libraries(running: list[tuple[NativeFile, Image]]) -> list[str]:
    """Return the libraries that these binaries need and that are not among them, except the C runtime and Python."""
    shipped_names = set()
    for binary, image in running:
        shipped_names.add(base_name(binary.path).lower())
        shipped_names.add(base_name(image.own_name).lower())
    external = set()
    for binary, image in running:
        for library in image.needed:
            if not library.startswith("/") and base_name(library).lower() in shipped_names:
                continue
            name = library.lower() if binary.format == "pe" else _without_system_folder(library)
            if not re.match(_C_RUNTIME_OR_PYTHON, name):
                external.add(name)
    return sorted(external)


def _versions(paths: list[str]) -> dict[str, str]:
    """Map each library's name to its version. For copies such as libz.so and libz.so.1.3, keep the longest version."""
    versions: dict[str, str] = {}
    for path in paths:
        name = library_name(path)
        versions[name] = max(versions.get(name, ""), library_version(path), key=len)
    return versions


def _without_system_folder(library: str) -> str:
    """Drop a system folder or @rpath. Any other folder stays, since it shows where the build machine had the file."""
    return base_name(library) if library.startswith(("/usr/lib/", "/System/", "@")) else library
