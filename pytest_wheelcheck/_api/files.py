"""The type of `wheel.files` and `sdist.files`."""

from __future__ import annotations

from pathlib import PurePath

from .._errors import WheelcheckError, hide_expected
from .._globs import is_glob
from .._wheel.sdistfile import SdistFile
from .._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected


class Files(tuple[str, ...]):
    """Sorted paths whose `in` refuses a glob or a folder, since `not in` would hold for those whatever ships."""

    def __new__(cls, file: WheelFile | SdistFile) -> Files:
        return super().__new__(cls, sorted(file.archive.files if isinstance(file, WheelFile) else file.files))

    def __init__(self, file: WheelFile | SdistFile) -> None:
        self._file = file
        self._names = frozenset(self)

    def __reduce__(self) -> tuple[type[Files], tuple[WheelFile | SdistFile]]:
        return Files, (self._file,)

    def __contains__(self, path: object) -> bool:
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
