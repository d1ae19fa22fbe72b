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
    """The extension modules that a wheel lacks, as the paths at which they would be installed.

    `declared` are those that the configuration certainly builds. `uncertain` are those that may be left out on purpose,
    because they are optional or were only inferred from a .pyx file.
    """

    declared: list[str]
    uncertain: list[str]


def unbuilt(wheel: WheelFile, source: SourceTree) -> Unbuilt:
    """Return the extension modules that the wheel lacks.

    The expected modules are those that the backend is told to build or, failing that, those that have Cython files.
    """
    declared, are_certain = source.backend.declared_extensions()
    suffix = ".pyd" if wheel.platforms == {"windows"} else ".so"

    def missing_paths(modules: list[str]) -> list[str]:
        paths = set()
        for module in modules:
            if is_built(wheel, module):
                continue
            path = module.replace(".", "/") + suffix
            if not names_a_system(path) and not file_roles.is_incidental(path):
                paths.add(path)
        return sorted(paths)

    if not declared:
        return Unbuilt([], missing_paths(_cython_modules(wheel, source)))
    if are_certain:
        return Unbuilt(missing_paths(declared), [])
    if wheel.platforms == {"pure"}:
        return Unbuilt([], [])  # The extensions are optional, and this wheel is the fallback without them.
    return Unbuilt([], missing_paths(declared))


def _cython_modules(wheel: WheelFile, source: SourceTree) -> list[str]:
    """Return the modules that the source's .pyx files should be compiled to.

    Tests are skipped, as are .pyx files that another one includes, and modules that the wheel ships as a .py file.
    """
    files = {path: source_path for path, source_path in source.files_of(wheel).items() if path.endswith(".pyx")}
    included = set()
    for code in source.read_each(files.values()):
        included.update(re.findall(r"""(?m)^[ \t]*include\s+['"].*?\b(\w+)\.pyx""", code.decode("latin-1")))
    modules = []
    for path in files:
        stem = path.removesuffix(".pyx")
        name = posixpath.basename(stem)
        if f"{stem}.py" in wheel.layout.site or name in included or name.lstrip("_").startswith("test"):
            continue
        modules.append(stem.replace("/", "."))
    return modules


def is_built(wheel: WheelFile, module: str) -> bool:
    """Return whether the wheel has a binary with the module's name, such as core.so or libcore.so for demo.core.

    Any folder counts, since a build may move its output or name it like a library.
    """
    name = module.rpartition(".")[2]
    for path in wheel.archive.files:
        if is_extension(path) or is_shared_library(path):
            stem = posixpath.basename(path).partition(".")[0]
            if stem in (name, f"lib{name}"):
                return True
    return False
