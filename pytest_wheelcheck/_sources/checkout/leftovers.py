"""The files and folders that tools leave in a project. Unless git tracks them, they are not part of the source."""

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
_LEFTOVER_FILES = r"coverage\.(xml|json|lcov)|\.testmondata.*|pytestdebug\.log|.+\.whl\.log"
# This matches how the output of pytest (plain, quiet or with workers) and of our commands begins.
_START_OF_A_REPORT = (
    rb"(\x1b\[1m)?=+ test session starts =|bringing up nodes\.\.\."
    rb"|[.sxXFE\s]*(\[100%\]\s+=+ |wheelcheck: (building|waiting|\S+\.whl: ))"
)


def is_leftover_folder(folder: Path) -> bool:
    """Return whether a tool made the folder, as it does a cache, a virtual environment, build/ or an egg-info."""
    name = folder.name
    if litter_of(f"{name}/") & (Litter.TOOL_STATE | Litter.BYTECODE):
        return True
    if name.startswith(("pytest-cache-files-", ".wheelcheck-")) or _has(folder, *_MARKERS):
        return True
    if any(path.is_symlink() for path in folder.glob("test*current")):
        return True  # The folder is pytest's --basetemp.
    if name.endswith(".egg-info"):
        # setuptools reuses the SOURCES.txt of an old egg-info, and would ship files that the project has stopped
        # listing. So an egg-info is a leftover, except in an unpacked sdist, which is recognised by its PKG-INFO.
        return not any(_has(parent, "PKG-INFO") for parent in folder.parents[:2])
    if name not in BUILD_OUTPUT or not _has(folder.parent, *PROJECT_FILES):
        return False
    # A folder called build or dist may hold the project's own code. It counts as build output only if it has a bdist.*
    # entry, or has no .py file directly in it.
    return any(folder.glob("bdist.*")) or not any(folder.glob("*.py"))


def is_leftover_file(folder: Path, name: str) -> bool:
    """Return whether a tool wrote the file, as it does a coverage report, a test report, a log or a built wheel."""
    path = folder / name
    if litter_of(name) & Litter.TOOL_STATE or re.fullmatch(_LEFTOVER_FILES, name) or takes_our_output(path):
        return True
    if name.endswith((".whl", ".tar.gz")):
        return _is_product_of_a_build(folder, name)
    if name.endswith(".xml"):
        return b'<testsuite name="pytest"' in _first_bytes(path)  # pytest's --junit-xml writes this.
    # A log, or a file with the saved output of pytest or wheelcheck, counts as a leftover only in the root of a project
    # or repository. In a subfolder, such a file may be package data.
    if path.suffix in ("", ".log", ".out", ".txt") and _has(folder, *PROJECT_FILES, ".git"):
        return path.suffix == ".log" or bool(re.match(_START_OF_A_REPORT, _first_bytes(path)))
    return False


def _is_product_of_a_build(folder: Path, name: str) -> bool:
    """Return whether `wheelcheck build` made this wheel or sdist, judging by the build log that it saves.

    For a wheel, the log is NAME.whl.log, beside the wheel or in LOG_FOLDER. An sdist has no log of its own, so
    LOG_FOLDER is searched for the log of any wheel of the same release.
    """
    if name.endswith(".whl"):
        return _has(folder, f"{name}.log", f"{LOG_FOLDER}/{name}.log")
    release = glob.escape(name.removesuffix(".tar.gz"))
    return any(folder.glob(f"{LOG_FOLDER}/{release}-*.whl.log"))


def takes_our_output(path: Path) -> bool:
    """Return whether our stdout or stderr is redirected to the file, which would then grow during the build."""
    with suppress(OSError):
        for descriptor in (1, 2):
            stream = os.fstat(descriptor)
            is_redirected_to_a_file = stat.S_ISREG(stream.st_mode) and stream.st_ino
            if is_redirected_to_a_file and os.path.samestat(stream, path.lstat()):
                return True
    return False


def _first_bytes(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(200)


def _has(folder: Path, *names: str) -> bool:
    """Return whether the folder holds any of the names."""
    return any(os.path.exists(folder / name) for name in names)  # noqa: PTH110 - never raises
