"""The libraries that a wheel's binaries need, and that nobody provides."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from ..._wheel.binaries import NativeFile
from ..._wheel.binaries.image import Image
from ..._wheel.wheelfile import WheelFile
from .loader import after_origin
from .placement import base_name, running_on
from .systems import comes_with_old_python, is_provided
from .targets import NativeTarget

# Parts of a project's name that say nothing of the libraries in it.
_FILLERS = frozenset({"python", "core", "base", "bin", "binary", "libs", "runtime", "tools", "utils", "extensions"})
# auditwheel and delvewheel put a hash in the name of each library that they bundle.
_RENAMED = re.compile(r"-[0-9a-f]{8}\.(?:.*\.)?so\b|-[0-9a-f]{32}\.dll$")


def was_bundled(library: str) -> bool:
    """Whether a repair tool gave a library its name, so that no user can install it."""
    return bool(_RENAMED.search(library))


def missing(wheel: WheelFile, target: NativeTarget) -> Iterator[tuple[NativeFile, str]]:
    """Each binary with each library that it lacks on this target."""
    running = running_on(wheel.binaries, target)
    if target.system == "linux" or not running:  # a plain linux tag promises nothing about other machines
        return

    def fold(name: str) -> str:
        """Windows and macOS find a library whatever its letter case."""
        return name.lower() if target.format in ("pe", "mach-o") else name

    shipped = {fold(base_name(path)) for path in wheel.archive.files}
    shipped.update(fold(base_name(image.own_name)) for _, image in running)

    # Where libX11 is, so is what it needs, and auditwheel leaves that out.
    if any("libX11.so.6" in image.needed for _, image in running):
        shipped.update(["libxcb.so.1", "libXau.so.6", "libXdmcp.so.6"])

    @cache
    def is_absent(library: str) -> bool:
        # A loader takes an absolute path literally, even when the wheel has a file of that name.
        if not library.startswith("/") and fold(base_name(library)) in shipped:
            return False
        if _is_payload(wheel, library):
            return True
        return not (is_provided(library, target) or comes_with_old_python(library, wheel))

    lacking = [(binary, image, list(filter(is_absent, image.needed))) for binary, image in running]
    if not any(absent for _, _, absent in lacking):
        return
    essential = _essential(running)
    for binary, image, absent in lacking:
        # An absolute path is the build machine's, whoever was meant to provide the library.
        if absent and (binary.path not in essential or borrows(wheel, binary, image, absent)):
            absent = [library for library in absent if library.startswith("/")]
        yield from ((binary, library) for library in absent)


def _is_payload(wheel: WheelFile, library: str) -> bool:
    """Whether the wheel is there to bring this library, which other wheels may leave to a toolkit on the machine.

    Such a wheel has no extension module, and has the library's name in its own, in a header's and in another library's.
    """
    stem = _stem(library)
    if stem not in wheel.name.split("-") or any(binary.is_extension for binary in wheel.binaries):
        return False
    has_header = any(path.endswith(f"/include/{stem}.h") for path in wheel.archive.files)
    return has_header and any(_stem(binary.path).startswith(stem) for binary in wheel.binaries)


def _essential(running: list[tuple[NativeFile, Image]]) -> set[str]:
    """The paths of all but optional plugins, which exist to reach a library that only some users have.

    Beside extension modules, a plugin is a library that nothing links to, and that either links to a library of the
    wheel, its host, or lies in a folder for plugins.
    """
    by_name: dict[str, list[tuple[NativeFile, Image]]] = {}
    for binary, image in running:
        for name in {_key(binary.path), _key(image.own_name)} - {""}:
            by_name.setdefault(name, []).append((binary, image))
    linked = {_key(name) for _, image in running for name in image.needed}
    has_modules = any(binary.is_extension for binary, _ in running)

    def is_start(binary: NativeFile, image: Image) -> bool:
        if not has_modules or image.kind == "executable" or binary.is_extension:
            return True
        is_plugin = "plugin" in binary.path.lower() or any(_key(name) in by_name for name in image.needed)
        return not (is_plugin or linked & {_key(binary.path), _key(image.own_name)})

    pending = [(binary, image) for binary, image in running if is_start(binary, image)]
    reached = set()
    while pending:
        binary, image = pending.pop()
        reached.add(binary.path)
        for name in image.needed:
            pending += by_name.pop(_key(name), ())
    return reached


def _key(library: str) -> str:
    return base_name(library).lower()


def borrows(wheel: WheelFile, binary: NativeFile, image: Image, absent: list[str]) -> bool:
    """Whether the binary seems to take libraries from a dependency, going by the words in the dependencies' names."""
    projects = {requirement.name.lower() for requirement in wheel.metadata.requirements}
    words = {_stem(word) for project in projects for word in (project, *re.split(r"[-_.]", project))} - _FILLERS
    if not words:
        return False
    places = filter(None, (_place_outside(wheel, binary, path) for path in (*image.search_paths, *absent)))
    folders = [part for place in places for part in place.split("/")]
    # Above site-packages is the environment's own lib folder, which any dependency may fill.
    return ".." in folders or any(_resembles(_stem(name), word) for name in (*absent, *folders) for word in words)


def _stem(name: str) -> str:
    """'libQt6Core.so.6' is 'qt6core', and 'PyQt6' is 'qt6'."""
    return re.sub(r"^(?:lib|py(?!thon))|[-_]", "", _key(name).partition(".")[0])


def _resembles(stem: str, word: str) -> bool:
    name = word.rstrip("0123456789")
    if len(name) > 3:
        return name in stem
    # A short word turns up anywhere by chance, so it has to be the whole name, or a numbered product's prefix.
    return len(name) > 1 and (stem.rstrip("0123456789") == name or (name != word and stem.startswith(name)))


def _place_outside(wheel: WheelFile, binary: NativeFile, search_path: str) -> str | None:
    """Where a path relative to the binary leads from site-packages, if that is no folder of this wheel."""
    rest = after_origin(search_path, binary.format)
    if rest is None:
        return None
    scheme, path = wheel.layout.destination(binary.path)
    folder = posixpath.join("." if scheme == "site" else "..", posixpath.dirname(path))
    place = posixpath.normpath(folder + rest)
    return None if place in wheel.layout.folders else place
