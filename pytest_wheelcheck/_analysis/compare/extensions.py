"""The extension modules that a source calls for. The source holds only their inputs, which need not ship."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from ..._wheel.layout import is_extension, is_shared_library
from ..._wheel.wheelfile import WheelFile
from . import file_roles
from .release import names_a_system
from .source import SourceTree


class Unbuilt(NamedTuple):
    """Where the modules would install. Those that are `doubtful` may have been left out on purpose."""

    declared: list[str]
    doubtful: list[str]


def unbuilt(wheel: WheelFile, source: SourceTree) -> Unbuilt:
    """Return the modules that the wheel lacks, of those that the backend is told to build or that have Cython files."""
    declared, are_certain = source.backend.declared_extensions()
    suffix = ".pyd" if wheel.platforms == {"windows"} else ".so"

    def lacking(modules: list[str]) -> list[str]:
        paths = (module.replace(".", "/") + suffix for module in modules if not is_built(wheel, module))
        return sorted({path for path in paths if not (names_a_system(path) or file_roles.is_incidental(path))})

    if are_certain and declared:  # the declarations say what becomes of the Cython files
        return Unbuilt(lacking(declared), [])
    if declared:  # a pure wheel is then the fallback that the script provides for
        return Unbuilt([], [] if wheel.platforms == {"pure"} else lacking(declared))
    return Unbuilt([], lacking(_cython_modules(wheel, source)))


def _cython_modules(wheel: WheelFile, source: SourceTree) -> list[str]:
    """Without those that another includes, that have a pure twin, or that serve the tests."""
    files = {path: there for path, there in source.files_of(wheel).items() if path.endswith(".pyx")}
    included = set()
    for code in source.read_each(files.values()):
        included.update(re.findall(r"""(?m)^[ \t]*include\s+['"].*?(\w+)\.pyx""", code.decode("latin-1")))
    stems = (path.removesuffix(".pyx") for path in files if path.removesuffix("x") not in wheel.layout.site)
    names = {stem.replace("/", "."): posixpath.basename(stem) for stem in stems}
    return [module for module, name in names.items() if not (name in included or name.lstrip("_").startswith("test"))]


def is_built(wheel: WheelFile, module: str) -> bool:
    """In any folder, and as a plain library too, since a build may move or rename what it has compiled."""
    name = module.rpartition(".")[2]
    native = (path for path in wheel.archive.files if is_extension(path) or is_shared_library(path))
    return any(posixpath.basename(path).partition(".")[0] in (name, f"lib{name}") for path in native)
