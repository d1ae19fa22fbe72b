"""The type of `wheel.files` and `sdist.files`, and the error for a path that is not among them."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import PurePath

from .._checks.matchers.stages import near_misses
from .._errors import WheelcheckError, hide_expected
from .._globs import is_glob
from .._text import listing, printable
from .._wheel.sdistfile import SdistFile
from .._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected


def no_such_file(filename: str, path: str, paths: Collection[str]) -> WheelcheckError:
    """Return the error for a path that the archive `filename` lacks. It names up to three similar paths."""
    message = f"{filename} has no {path}"
    if near := listing(near_misses(path, paths), 3):
        message += f"; near: {near}"
    return WheelcheckError(printable(message))


class Files(tuple[str, ...]):
    """The sorted paths of an archive.

    `in` raises for a glob or a folder, because `assert "*.pyc" not in wheel.files` would otherwise always pass.
    """

    def __new__(cls, file: WheelFile | SdistFile) -> Files:
        paths = file.archive.files if isinstance(file, WheelFile) else file.files
        return super().__new__(cls, sorted(paths))

    def __init__(self, file: WheelFile | SdistFile) -> None:
        self._file = file
        self._names = frozenset(self)

    def __reduce__(self) -> tuple[type[Files], tuple[WheelFile | SdistFile]]:
        return Files, (self._file,)

    def __contains__(self, path: object) -> bool:
        """Return whether the archive has this file. Raise WheelcheckError for a glob or a folder."""
        owner = "wheel" if isinstance(self._file, WheelFile) else "sdist"
        if isinstance(path, PurePath):
            path = path.as_posix()
        if not isinstance(path, str):
            raise WheelcheckError(f"`in {owner}.files` takes a path, not {path!r}")
        name = self._file.expand(path) if isinstance(self._file, WheelFile) else path
        if name in self._names:
            return True
        if is_glob(name):
            raise WheelcheckError(
                f"`in {owner}.files` takes an exact path, and {path!r} is a glob; "
                f"use {owner}.assert_contains(), {owner}.assert_excludes() or {owner}.glob()"
            )
        folder = name.rstrip("/") + "/"
        if name == folder or any(file.startswith(folder) for file in self):
            raise WheelcheckError(
                f"{owner}.files has no folders, and {path!r} is one; use {owner}.glob({folder + '**'!r})"
            )
        return False
