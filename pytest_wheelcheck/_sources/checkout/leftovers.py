"""What tools leave in a project folder. Unless git tracks it, it is no part of the source."""

from __future__ import annotations

import glob
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from ..._backends import OUTPUT_FOLDERS
from ..._wheel.litter import Litter, litter_of
from ..forms import PROJECT_FILES
from ..saved_logs import LOG_FOLDER

# A folder that holds one of these is a leftover, whatever its name: a virtual environment, a cache (pip's has no
# CACHEDIR.TAG), a build folder of CMake or meson, or the temporary folder of pytest-xdist.
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "http-v2", "CMakeCache.txt", "meson-private", "popen-gw0")
BUILD_OUTPUT = (*OUTPUT_FOLDERS, "dist", "wheelhouse", "htmlcov")
_FILES = r"coverage\.(xml|json|lcov)|\.testmondata.*|pytestdebug\.log|.+\.whl\.log"
# How the output of pytest (plain, quiet or with workers) and of our commands begins.
_REPORT = (
    rb"(\x1b\[1m)?=+ test session starts =|bringing up nodes\.\.\."
    rb"|[.sxXFE\s]*(\[100%\]\s+=+ |wheelcheck: (building|waiting|\S+\.whl: ))"
)


def is_leftover_folder(folder: Path) -> bool:
    name = folder.name
    if litter_of(f"{name}/") & (Litter.TOOL_STATE | Litter.BYTECODE):
        return True
    if name.startswith(("pytest-cache-files-", ".wheelcheck-")) or _has(folder, *_MARKERS):
        return True
    if any(path.is_symlink() for path in folder.glob("test*current")):
        return True  # pytest's --basetemp
    if name.endswith(".egg-info"):
        # A stale SOURCES.txt would bring back files that the project does not list. In an sdist, egg-info is source.
        return not any(_has(parent, "PKG-INFO") for parent in folder.parents[:2])
    if name not in BUILD_OUTPUT or not _has(folder.parent, *PROJECT_FILES):
        return False
    return any(folder.glob("bdist.*")) or not any(folder.glob("*.py"))


def is_leftover_file(folder: Path, name: str) -> bool:
    path = folder / name
    if litter_of(name) & Litter.TOOL_STATE or re.fullmatch(_FILES, name) or takes_our_output(path):
        return True
    if name.endswith((".whl", ".tar.gz")):
        return _is_product_of_a_build(folder, name)
    if name.endswith(".xml"):
        return b'<testsuite name="pytest"' in _start(path)  # from --junit-xml
    # Saved output counts as a leftover only at the top of a project. In a subfolder it may be package data.
    if path.suffix in ("", ".log", ".out", ".txt") and _has(folder, *PROJECT_FILES, ".git"):
        return path.suffix == ".log" or bool(re.match(_REPORT, _start(path)))
    return False


def _is_product_of_a_build(folder: Path, name: str) -> bool:
    """Whether a wheel, or an sdist's wheel, has a build log here, as in the output folder of `wheelcheck build`."""
    if name.endswith(".whl"):
        return _has(folder, f"{name}.log", f"{LOG_FOLDER}/{name}.log")
    release = glob.escape(name.removesuffix(".tar.gz"))
    return any(folder.glob(f"{LOG_FOLDER}/{release}-*.whl.log"))


def takes_our_output(path: Path) -> bool:
    """Return whether our stdout or stderr is redirected to the file, which would then grow during the build."""
    with suppress(OSError):
        streams = [status for status in map(os.fstat, (1, 2)) if stat.S_ISREG(status.st_mode) and status.st_ino]
        return any(os.path.samestat(status, path.lstat()) for status in streams)
    return False


def _start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(200)


def _has(folder: Path, *names: str) -> bool:
    return any(os.path.exists(folder / name) for name in names)  # noqa: PTH110 - never raises
