"""What tools leave in a project folder. Unless git tracks it, it is no part of the source."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .forms import PROJECT_FILES

_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".bzr", ".jj", ".tox", ".nox", ".eggs", "__pycache__", "__pypackages__"}
    | {".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".benchmarks", ".ipynb_checkpoints"}
)
# Virtual environments, caches, and the build folders of CMake and meson, whatever they are called.
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "meson-private")
_BESIDE_A_PROJECT = ("build", "_skbuild", ".pdm-build", "dist", "wheelhouse", "htmlcov")
_FILES = r"\.git|\.coverage(\..+)?|coverage\.(xml|json|lcov)|\.testmondata.*|pytestdebug\.log|\..+\.sw[op]|.+\.whl\.log"


def is_leftover_folder(folder: Path) -> bool:
    name = folder.name
    if name in _FOLDERS or name.startswith("pytest-cache-files-") or _has(folder, *_MARKERS):
        return True
    if name.endswith(".egg-info"):
        # A stale SOURCES.txt would bring back files that the project no longer lists. That of an sdist is source.
        return not any(_has(parent, "PKG-INFO") for parent in folder.parents[:2])
    return name in _BESIDE_A_PROJECT and _has(folder.parent, *PROJECT_FILES) and not any(folder.glob("*.py"))


def is_leftover_file(folder: Path, name: str) -> bool:
    if re.fullmatch(_FILES, name):
        return True
    if name.endswith(".whl"):
        return _has(folder, f"{name}.log")  # from `wheelcheck build`
    if name.endswith(".xml") and (folder / name).is_file():
        with (folder / name).open("rb") as file:
            return b'<testsuite name="pytest"' in file.read(200)  # from --junit-xml
    return False


def _has(folder: Path, *names: str) -> bool:
    return any(os.path.exists(folder / name) for name in names)  # noqa: PTH110 - never raises
