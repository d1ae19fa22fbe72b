"""What each build backend does, and which one builds a project or has built a wheel. No project code is run.

Each backend has one module of facts here. Code in the other layers asks a `Backend`, and never tests its name.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from packaging.utils import canonicalize_name

from .._wheel.wheelfile import WheelFile
from .backend import Backend, BuildInput
from .configuration import Configuration
from .flit import Flit
from .hatchling import Hatchling
from .listing import CopiedFile, IncludePattern, ListEntry, PackageFile
from .maturin import Maturin
from .meson_python import MesonPython
from .pdm import Pdm
from .poetry import Poetry
from .scikit_build import ScikitBuild
from .setuptools import Setuptools
from .uv import Uv

__all__ = [
    "BACKENDS",
    "CONFIGURATION",
    "EDITABLE_FILES",
    "GENERATED_IN_SDIST",
    "OUTPUT_FOLDERS",
    "OUTPUT_PREFIXES",
    "SCRIPTS",
    "Backend",
    "BuildInput",
    "CopiedFile",
    "IncludePattern",
    "ListEntry",
    "PackageFile",
    "backend_of",
    "backend_of_wheel",
    "possible_backends",
    "read_configuration",
]

# `_identify` takes the first of these that the project requires. setuptools is last, because a project with another
# backend may also require setuptools to compile its extensions.
BACKENDS = (Hatchling, Flit, Poetry, Pdm, Uv, ScikitBuild, MesonPython, Maturin, Setuptools)


def _of_all_backends(fact: Callable[[type[Backend]], Iterable[str]]) -> tuple[str, ...]:
    """Concatenate one class attribute of every backend, such as `scripts`. `fact` reads that attribute."""
    values: list[str] = []
    for backend in BACKENDS:
        values += fact(backend)
    return tuple(values)


# These constants are for code that does not know, or does not care, which backend is in use.
CONFIGURATION = ("pyproject.toml", *_of_all_backends(lambda backend: backend.settings_files))
SCRIPTS = frozenset(_of_all_backends(lambda backend: backend.scripts))
OUTPUT_FOLDERS = frozenset(_of_all_backends(lambda backend: backend.output_folders))
OUTPUT_PREFIXES = _of_all_backends(lambda backend: backend.output_prefixes)
GENERATED_IN_SDIST = frozenset(_of_all_backends(lambda backend: backend.generated_in_sdist))
EDITABLE_FILES = frozenset(_of_all_backends(lambda backend: backend.editable_files))


def read_configuration(folder: Path) -> dict[str, str]:
    """Return the text of each of the CONFIGURATION files that a project folder has."""
    texts = {}
    for name in CONFIGURATION:
        path = folder / name
        if path.is_file():
            texts[name] = path.read_text(encoding="utf-8-sig", errors="replace")
    return texts


def backend_of(texts: Mapping[str, str], files: Collection[str] = ()) -> Backend:
    """Return a project's backend. `texts` are the project's CONFIGURATION files, and `files` the paths in it."""
    configuration = Configuration(texts, files)
    backend_class = _identify(configuration)
    return backend_class(configuration)


def backend_of_wheel(wheel: WheelFile) -> type[Backend]:
    """Return the class of the backend that a wheel names as its `Generator`, or `Backend` if that is unknown."""
    for backend in BACKENDS:
        if wheel.generator in backend.generators:
            return backend
    return Backend


def possible_backends(backend: Backend) -> list[Backend]:
    """Return the backends whose settings may apply to a project. `backend` is the result of `backend_of`.

    If `build-backend` names a backend that we know, only that backend's settings apply. Otherwise every backend is
    returned, because an in-tree backend can wrap any other, and `poetry build` works without a `build-backend`.
    """
    if backend.is_named:
        return [backend]
    return [backend_class(backend.configuration) for backend_class in BACKENDS]


def _identify(configuration: Configuration) -> type[Backend]:
    """Return the class of the backend that `build-backend` names, or else of one that `requires` lists."""
    build_backend = configuration.value("build-system.build-backend")
    # setuptools is the default (PEP 517). It is also tested before the others, because a name such as
    # scikit_build_core.setuptools.build_meta starts with another backend's module but builds with setuptools.
    if not isinstance(build_backend, str) or Setuptools.is_named_by(build_backend):
        return Setuptools
    for backend in BACKENDS:
        if backend.is_named_by(build_backend):
            return backend
    # An unknown backend, such as the project's own, probably wraps a known backend that the project requires.
    required = set()
    for requirement in configuration.strings("build-system.requires"):
        name = re.split(r"[^\w.-]", requirement.strip())[0]
        required.add(canonicalize_name(name))
    for backend in BACKENDS:
        if backend.name in required:
            return backend
    return Backend
