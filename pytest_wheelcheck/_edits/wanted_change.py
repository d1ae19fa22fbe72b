"""The change to an archive that would fix a problem, described without reference to any backend."""

from __future__ import annotations

from typing import Literal, NamedTuple


class WantedChange(NamedTuple):
    """A request to add files to the wheel or the sdist ("ship"), or to remove files from it ("drop").

    If `paths` is empty, the request is for the paths that the reported problem names. A path to ship may be a folder or
    a glob. For a wheel, a path is relative to site-packages.

    `needed` has the paths or globs that the code reads, if `paths` asks for the whole folder around them. The folder's
    other files are then shipped only if they have no exclusion of their own.
    """

    action: Literal["ship", "drop"]
    paths: tuple[str, ...] = ()
    archive: Literal["wheel", "sdist"] = "wheel"
    needed: tuple[str, ...] = ()

    def without(self, paths: set[str]) -> WantedChange:
        return self._replace(paths=tuple(path for path in self.paths if path not in paths))


SHIP = WantedChange("ship")
DROP = WantedChange("drop")
SHIP_IN_SDIST = WantedChange("ship", archive="sdist")
DROP_FROM_SDIST = WantedChange("drop", archive="sdist")


def ship(*paths: str) -> WantedChange:
    return WantedChange("ship", paths)


def ship_module(name: str) -> WantedChange:
    """Ask for a module both as a file and as a package, because only the source shows which of the two it is."""
    path = name.replace(".", "/")
    return ship(f"{path}.py", path)
