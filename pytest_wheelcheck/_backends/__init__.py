"""Which backend builds a project, and what its configuration says of a file. Nothing of the project is run."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from packaging.utils import canonicalize_name

from .backend import Backend, Configuration, PackageFile
from .flit import Flit
from .hatchling import Hatchling
from .maturin import Maturin
from .meson_python import MesonPython
from .pdm import Pdm
from .poetry import Poetry
from .scikit_build import ScikitBuild
from .setuptools import Setuptools
from .uv import Uv

__all__ = ["CONFIGURATION", "Backend", "PackageFile", "backend_of", "read_configuration"]

CONFIGURATION = ("pyproject.toml", "setup.cfg", "setup.py", "MANIFEST.in", "hatch.toml")
# setuptools is last, since projects of other backends require it too, to compile with.
_BACKENDS = (Hatchling, Flit, Poetry, Pdm, Uv, ScikitBuild, MesonPython, Maturin, Setuptools)


def read_configuration(folder: Path) -> dict[str, str]:
    """The text of each of the CONFIGURATION files that a project folder has."""
    present = [name for name in CONFIGURATION if (folder / name).is_file()]
    return {name: (folder / name).read_text(encoding="utf-8-sig", errors="replace") for name in present}


def backend_of(texts: Mapping[str, str], files: Collection[str] = ()) -> Backend:
    """`texts` are a project's CONFIGURATION files, and `files` the paths in it. An unknown backend says nothing."""
    configuration = Configuration(texts, files)
    module = configuration.value("build-system.build-backend")
    if not isinstance(module, str) or "setuptools" in module:
        return Setuptools(configuration)
    for backend in _BACKENDS:
        if re.split(r"[.:]", module)[0] == backend.module:
            return backend(configuration)
    # A backend of the project's own, or a plugin's, wraps one that it requires.
    requires = configuration.strings("build-system.requires")
    required = {canonicalize_name(re.split(r"[^\w.-]", text.strip())[0]) for text in requires}
    return next((backend for backend in _BACKENDS if backend.name in required), Backend)(configuration)
