"""What each build backend does, and which one builds a project or has built a wheel. No project code is run.

Each backend has one module of facts here. Code in the other layers asks a `Backend`, and never tests its name.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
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

# setuptools is last, because projects of other backends also require it, to compile with.
BACKENDS = (Hatchling, Flit, Poetry, Pdm, Uv, ScikitBuild, MesonPython, Maturin, Setuptools)

# The facts of all backends together, for when it is not known, or does not matter, which one is in use.
CONFIGURATION = ("pyproject.toml", *(name for backend in BACKENDS for name in backend.settings_files))
SCRIPTS = frozenset(name for backend in BACKENDS for name in backend.scripts)
OUTPUT_FOLDERS = frozenset(name for backend in BACKENDS for name in backend.output_folders)
OUTPUT_PREFIXES = tuple(prefix for backend in BACKENDS for prefix in backend.output_prefixes)
GENERATED_IN_SDIST = frozenset(name for backend in BACKENDS for name in backend.generated_in_sdist)
EDITABLE_FILES = frozenset(glob for backend in BACKENDS for glob in backend.editable_files)


def read_configuration(folder: Path) -> dict[str, str]:
    """Return the text of each of the CONFIGURATION files that a project folder has."""
    present = [name for name in CONFIGURATION if (folder / name).is_file()]
    return {name: (folder / name).read_text(encoding="utf-8-sig", errors="replace") for name in present}


def backend_of(texts: Mapping[str, str], files: Collection[str] = ()) -> Backend:
    """Return a project's backend. `texts` are the project's CONFIGURATION files, and `files` the paths in it."""
    configuration = Configuration(texts, files)
    return _identify(configuration)(configuration)


def backend_of_wheel(wheel: WheelFile) -> type[Backend]:
    """Return the kind of backend that a wheel says it was built by."""
    for backend in BACKENDS:
        if wheel.generator in backend.generators:
            return backend
    return Backend


def possible_backends(backend: Backend) -> list[Backend]:
    """Return the backends whose settings may count in a project, given the result of `backend_of`.

    If `build-backend` names a backend that we know, the tables of the others are unused. Otherwise any may count:
    a project's own backend can wrap another, and a tool such as `poetry build` needs no `build-backend`.
    """
    if backend.is_named:
        return [backend]
    return [each(backend.configuration) for each in BACKENDS]


def _identify(configuration: Configuration) -> type[Backend]:
    build_backend = configuration.value("build-system.build-backend")
    # setuptools is the default (PEP 517). It also comes first here, as other backends have modules that wrap it.
    if not isinstance(build_backend, str) or Setuptools.is_named_by(build_backend):
        return Setuptools
    for backend in BACKENDS:
        if backend.is_named_by(build_backend):
            return backend
    # A backend of the project's own, or a plugin's, wraps one that the project requires.
    required = set()
    for requirement in configuration.strings("build-system.requires"):
        required.add(canonicalize_name(re.split(r"[^\w.-]", requirement.strip())[0]))
    for backend in BACKENDS:
        if backend.name in required:
            return backend
    return Backend
