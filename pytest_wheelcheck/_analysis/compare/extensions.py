"""Finds the extension modules that a source should build, and that the wheel lacks."""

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
    """The paths at which the absent modules would install. The `doubtful` ones may be left out on purpose."""

    declared: list[str]
    doubtful: list[str]


def unbuilt(wheel: WheelFile, source: SourceTree) -> Unbuilt:
    """Return the modules that the wheel lacks, of those that the backend is told to build or that have Cython files."""
    declared, are_certain = source.backend.declared_extensions()
    suffix = ".pyd" if wheel.platforms == {"windows"} else ".so"

    def lacking(modules: list[str]) -> list[str]:
        paths = (module.replace(".", "/") + suffix for module in modules if not is_built(wheel, module))
        return sorted({path for path in paths if not (names_a_system(path) or file_roles.is_incidental(path))})

    if not declared:
        return Unbuilt([], lacking(_cython_modules(wheel, source)))
    if are_certain:
        return Unbuilt(lacking(declared), [])
    if wheel.platforms == {"pure"}:
        return Unbuilt([], [])  # The extensions are optional, and this wheel is the fallback without them.
    return Unbuilt([], lacking(declared))


def _cython_modules(wheel: WheelFile, source: SourceTree) -> list[str]:
    """Return the modules that have a .pyx file, except included files, tests, and those that also ship as .py."""
    files = {path: source_path for path, source_path in source.files_of(wheel).items() if path.endswith(".pyx")}
    included = set()
    for code in source.read_each(files.values()):
        included.update(re.findall(r"""(?m)^[ \t]*include\s+['"].*?(\w+)\.pyx""", code.decode("latin-1")))
    modules = []
    for path in files:
        stem = path.removesuffix(".pyx")
        name = posixpath.basename(stem)
        if f"{stem}.py" in wheel.layout.site or name in included or name.lstrip("_").startswith("test"):
            continue
        modules.append(stem.replace("/", "."))
    return modules


def is_built(wheel: WheelFile, module: str) -> bool:
    """Return whether any folder has the module, even as a plain library. A build may move or rename its output."""
    name = module.rpartition(".")[2]
    native = (path for path in wheel.archive.files if is_extension(path) or is_shared_library(path))
    return any(posixpath.basename(path).partition(".")[0] in (name, f"lib{name}") for path in native)
