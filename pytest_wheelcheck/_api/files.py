"""The type of `wheel.files`."""

from __future__ import annotations

from pathlib import PurePath

from .._errors import WheelcheckError, hide_expected
from .._globs import is_glob
from .._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected


class Files(tuple[str, ...]):
    """Sorted paths whose `in` refuses a glob or a folder, since `not in` would hold for those whatever ships."""

    def __new__(cls, wheel: WheelFile) -> Files:
        return super().__new__(cls, sorted(wheel.archive.files))

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel

    def __reduce__(self) -> tuple[type[Files], tuple[WheelFile]]:
        return Files, (self._wheel,)

    def __contains__(self, path: object) -> bool:
        if isinstance(path, PurePath):
            path = path.as_posix()
        if not isinstance(path, str):
            raise WheelcheckError(f"`in wheel.files` takes a path, not {path!r}")
        name = self._wheel.expand(path)
        if name in self._wheel.archive.files:
            return True
        if is_glob(name):
            raise WheelcheckError(
                f"`in wheel.files` takes an exact path, and {path!r} is a glob; "
                "use wheel.assert_contains(), wheel.assert_excludes() or wheel.glob()"
            )
        folder = name.rstrip("/") + "/"
        if name == folder or any(file.startswith(folder) for file in self):
            raise WheelcheckError(f"wheel.files has no folders, and {path!r} is one; use wheel.glob({folder + '**'!r})")
        return False
