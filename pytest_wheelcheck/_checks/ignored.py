"""How to make a backend ship files that git ignores."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence

from .._analysis.compare.source import SourceTree
from .._sources.buildsystem import PackageFile
from .._wheel.wheelfile import WheelFile
from .backends import how_to_ship

# Each holds for the sdist as well, from which the wheel is built.
_SETTINGS = {
    "hatchling": 'add "{glob}" to `artifacts` in [tool.hatch.build], and to any target that has `artifacts` of its own',
    "poetry-core": 'add {{ path = "{glob}", format = ["sdist", "wheel"] }} to `include` in [tool.poetry]',
    "scikit-build-core": 'add "{glob}" to sdist.include in [tool.scikit-build]',
    "maturin": 'add "{glob}" to `include` in [tool.maturin]',
}


def how_to_restore(wheel: WheelFile, source: SourceTree, paths: Sequence[str], places: Mapping[str, str]) -> str:
    """The fix for files of the source that the wheel lacks. `places` says where in the source each is."""
    ignored = {path: places[path] for path in paths if path in source.ignored(wheel)}
    return how_to_ship_ignored(source, ignored) or how_to_ship(wheel.backend, paths[0], places[paths[0]])


def how_to_ship_ignored(source: SourceTree, files: Mapping[str, str]) -> str | None:
    """`files` map where each would install to where it is. None if being ignored is not what kept them out."""
    backend = source.backend
    lost = [PackageFile(*pair) for pair in files.items()]
    if not lost or any(map(backend.excludes, lost)):
        return None
    setting = _SETTINGS.get(backend.name, "").format(glob=_glob_for(list(files.values())))
    if not all(map(backend.including, lost)):
        return f"{backend.name} leaves out what .gitignore matches; {setting}" if setting else None
    hint = f"{backend.name} is told to ship them, so make them before the build"
    if backend.name in ("hatchling", "poetry-core"):
        return f"{hint}; if the sdist lost them, {setting}"
    return hint


def _glob_for(paths: list[str]) -> str:
    if len(paths) == 1:
        return paths[0]
    endings = {posixpath.splitext(path)[1] for path in paths}
    ending = endings.pop() if len(endings) == 1 else ""
    return f"{posixpath.commonpath(paths)}/**/*{ending}".lstrip("/")
