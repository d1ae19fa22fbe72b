"""The shared libraries that a wheel brings, and those that it takes from the user's machine."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..._wheel.layout import is_shared_library
from ..._wheel.wheelfile import WheelFile
from .bundled import bundled_paths, library_name, library_version
from .placement import base_name, running_on
from .targets import targets_of

# Nearly every binary needs the C runtime and Python, so naming those would only hide the others.
_C_RUNTIME_OR_PYTHON = re.compile(
    r"lib(?:c|m|dl|pthread|rt|util)\.(?:so|musl)|ld(?:-linux|-musl|64\.)|libSystem\."
    r"|api-ms-win-|(?:kernel32|ntdll|ucrtbase|msvcrt|vcruntime140(?:_1)?|python\d+t?)\.dll"
)


class Footprint(NamedTuple):
    """The libraries of one wheel.

    Attributes:
        bundled: Those that a repair tool copied in: each name, with the version in its file name or "".
        shipped: The wheel's other shared libraries, in the same form.
        external: The file names of those that its binaries need and it lacks, apart from the C runtime and Python.
    """

    bundled: dict[str, str]
    shipped: dict[str, str]
    external: list[str]


def footprint_of(wheel: WheelFile) -> Footprint:
    """Return the libraries of the code that runs on the platforms of the tags. A pure wheel is not read."""
    running = []
    for target in targets_of(wheel.tags):
        running += running_on(wheel.binaries, target)
    if not running:
        return Footprint({}, {}, [])
    bundled = bundled_paths(wheel)
    others = {binary.path for binary, _ in running if is_shared_library(binary.path) and not binary.is_extension}
    shipped_names = {base_name(binary.path).lower() for binary, _ in running}
    shipped_names |= {base_name(image.own_name).lower() for _, image in running}
    external = set()
    for binary, image in running:
        for library in image.needed:
            if library.startswith("/") or base_name(library).lower() not in shipped_names:
                external.add(library.lower() if binary.format == "pe" else _without_system_folder(library))
    return Footprint(
        _versions(bundled),
        _versions(sorted(others.difference(bundled))),
        sorted(name for name in external if not _C_RUNTIME_OR_PYTHON.match(name)),
    )


def _versions(paths: list[str]) -> dict[str, str]:
    """A library may be there under several names, as libz.so and libz.so.1.3. The longest version tells the most."""
    versions: dict[str, str] = {}
    for path in paths:
        name = library_name(path)
        versions[name] = max(versions.get(name, ""), library_version(path), key=len)
    return versions


def _without_system_folder(library: str) -> str:
    """Drop a system folder or @rpath. Any other folder stays, since it shows where the build machine had the file."""
    return base_name(library) if library.startswith(("/usr/lib/", "/System/", "@")) else library
