"""What the system's loader does with one binary of the installed wheel: which libraries it finds, and which not.

The sources are ld.so(8), dyld(1), and Microsoft's "Dynamic-link library search order".
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..._wheel.binaries import NativeFile
from ..._wheel.binaries.image import Image
from ..._wheel.wheelfile import WheelFile
from .placement import base_name, running_on
from .systems import is_provided
from .targets import NativeTarget

_ORIGINS = {"elf": r"\$ORIGIN\b|\$\{ORIGIN\}", "mach-o": r"@loader_path(?=/|$)"}
# Where each scheme lies in an environment, for search paths that lead from one to another.
_SCHEME_FOLDERS = {"site": "/env/lib/python/site-packages", "scripts": "/env/bin", "data": "/env"}


class InstalledBinary(NamedTuple):
    """A binary's code for the target. `installed_path` is its absolute path in an imaginary environment, /env."""

    binary: NativeFile
    image: Image
    installed_path: str

    @property
    def path(self) -> str:
        """The path in the archive."""
        return self.binary.path

    @property
    def folder(self) -> str:
        """The folder in the environment."""
        return posixpath.dirname(self.installed_path)


class UnmetNeed(NamedTuple):
    """A library that is needed and that the loader does not find in the wheel."""

    needer: InstalledBinary
    library: str


class LoadResult(NamedTuple):
    """The outcome of loading one binary.

    Attributes:
        loaded: The wheel's binaries that are loaded, by archive path, beginning with that binary.
        bound: Maps a binary's archive path and the name of a library that it needs to the file that the loader takes.
        unmet: The needed libraries that the loader does not find in the wheel.
        not_native: Has keys like those of `bound`, for unmet needs. Each value is the archive path of a file that has
            the library's name but is no native code, such as a linker script.
    """

    loaded: dict[str, InstalledBinary]
    bound: dict[tuple[str, str], InstalledBinary]
    unmet: list[UnmetNeed]
    not_native: dict[tuple[str, str], str]


class Loader:
    """The loader of one target, with the wheel installed."""

    def __init__(self, wheel: WheelFile, target: NativeTarget) -> None:
        self._wheel = wheel
        self.target = target
        self.installed: list[InstalledBinary] = []
        for binary, image in running_on(wheel.binaries, target):
            self.installed.append(InstalledBinary(binary, image, _installed_path(wheel, binary.path)))
        self._by_installed_path = {self._fold_case(each.installed_path): each for each in self.installed}
        self._by_name: dict[str, list[InstalledBinary]] = {}
        for each in self.installed:
            for name in {base_name(each.path), base_name(each.image.own_name)} - {""}:
                self._by_name.setdefault(self._fold_case(name), []).append(each)

    def shipped_as(self, library: str) -> Sequence[InstalledBinary]:
        """Return the wheel's binaries that have this file name, soname or install name."""
        return self._by_name.get(self._fold_case(base_name(library)), ())

    @cached_property
    def starts(self) -> list[InstalledBinary]:
        """Where loading may begin: extension modules, programs, and libraries that nothing links to."""
        linked: set[str] = set()
        for name in self._needed_names():
            linked.update(library.path for library in self.shipped_as(name))
        return [each for each in self.installed if each.binary.is_extension or each.path not in linked]

    def load(self, start: InstalledBinary, preloaded: Sequence[InstalledBinary] = ()) -> LoadResult:
        """Load a binary and what it needs, breadth first. The `preloaded` libraries are found wherever they are."""
        result = LoadResult({start.path: start}, {}, [], {})
        known = {self._fold_case(start.image.own_name): start}
        preloaded_paths = {each.path for each in preloaded}
        queue: list[tuple[InstalledBinary, tuple[str, ...]]] = [(start, ())]
        for needer, inherited in queue:
            folders, handed_down = self._folders(needer, start, inherited)
            for name in needer.image.needed:
                found, tried_path = known.get(self._fold_case(name)), ""
                if found is None:
                    tried_path = self._search(name, needer, start, folders)
                    found = self._by_installed_path.get(tried_path)
                if found is None:
                    found = next((each for each in self.shipped_as(name) if each.path in preloaded_paths), None)
                if found is None:
                    result.unmet.append(UnmetNeed(needer, name))
                    if path := self._not_native.get(tried_path) or self._only_namesake(name):
                        result.not_native[needer.path, name] = path
                    continue
                result.bound[needer.path, name] = known[self._fold_case(name)] = found
                known.setdefault(self._fold_case(found.image.own_name), found)
                if found.path not in result.loaded:
                    result.loaded[found.path] = found
                    queue.append((found, handed_down))
        return result

    def out_of_reach(self, load: LoadResult) -> Iterator[UnmetNeed]:
        """Yield the unmet needs for which the wheel ships a library. A need with an absolute path does not count."""
        for each in load.unmet:
            is_shipped = self.shipped_as(each.library) and not each.library.startswith("/")
            is_blocked = (each.needer.path, each.library) in load.not_native
            if is_shipped and not is_blocked and not is_provided(each.library, self.target):
                yield each

    def _needed_names(self) -> Iterator[str]:
        for binary in self.installed:
            yield from binary.image.needed

    @cached_property
    def _not_native(self) -> dict[str, str]:
        """The files that are named like a needed library but are no native code, from installed to archive path."""
        needed = {self._fold_case(base_name(name)) for name in self._needed_names()}
        found = {}
        for path, scanned in self._wheel.scanned.items():
            if not (scanned.binary or scanned.damage) and self._fold_case(base_name(path)) in needed:
                found[self._fold_case(_installed_path(self._wheel, path))] = path
        return found

    def _only_namesake(self, library: str) -> str | None:
        """Return a file of this name that is no native code, if neither the wheel nor the platform has the library."""
        if library.startswith("/") or self.shipped_as(library) or is_provided(library, self.target):
            return None
        name = self._fold_case(base_name(library))
        return next((path for installed, path in self._not_native.items() if base_name(installed) == name), None)

    def _folders(
        self, needer: InstalledBinary, start: InstalledBinary, inherited: tuple[str, ...]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the folders that are searched for a binary's needs, and the folders that its libraries inherit."""
        if self.target.format == "pe":  # Python makes Windows search the module's folder for indirect needs too.
            return (start.folder,), ()
        expanded = [self._expand(path, needer, start) for path in needer.image.search_paths]
        own = tuple(folder for folder in expanded if folder)
        if needer.image.inherits_paths or self.target.system == "musllinux":  # musl treats RUNPATH as RPATH
            both = tuple(dict.fromkeys(own + inherited))
            return both, both
        return own, inherited

    def _search(self, name: str, needer: InstalledBinary, start: InstalledBinary, folders: Sequence[str]) -> str:
        """Return the installed path of the first file that the loader tries for a library, or "" if it finds none."""
        if name.startswith("@rpath/") or "/" not in name:
            places = [f"{folder}/{name.removeprefix('@rpath/')}" for folder in folders]
        else:
            places = [self._expand(name, needer, start)]
        for place in places:
            key = self._fold_case(_normal(place))
            if key in self._by_installed_path or key in self._not_native:
                return key
        return ""

    def _expand(self, path: str, needer: InstalledBinary, start: InstalledBinary) -> str:
        """Return where a path leads in the environment. Empty if it is absolute, or cannot be followed."""
        if (rest := after_origin(path, self.target.format)) is not None:
            place = needer.folder + rest
            return "" if self.target.format == "elf" and self._leaves_an_absent_folder(place) else _normal(place)
        origin, _, rest = path.partition("/")
        if origin == "@executable_path" and self.target.format == "mach-o":
            folder = start.folder if start.image.kind == "executable" else _SCHEME_FOLDERS["scripts"]
            return _normal(f"{folder}/{rest}")
        return ""

    def _leaves_an_absent_folder(self, place: str) -> bool:
        """The kernel follows 'lib/../other' only if 'lib' exists."""
        for step_up in re.finditer(r"/\.\.(?=/|$)", place):
            before, _, folder = _normal(place[: step_up.start()]).partition(f"{_SCHEME_FOLDERS['site']}/")
            if before or not folder or folder in self._wheel.layout.folders:
                continue
            is_in_own_package = folder.partition("/")[0] in self._wheel.layout.folders
            if is_in_own_package or not self._wheel.metadata.requirements:  # A dependency may bring any other folder.
                return True
        return False

    def _fold_case(self, name: str) -> str:
        """Windows and macOS find a library whatever its letter case."""
        return name if self.target.format == "elf" else name.lower()


def _installed_path(wheel: WheelFile, path: str) -> str:
    scheme, rest = wheel.layout.destination(path)
    return _normal(f"{_SCHEME_FOLDERS.get(scheme, '/env/include')}/{rest}")


def _normal(place: str) -> str:
    """Resolve '..', and give one spelling to lib/python3.12, lib64/python3.13 and the like."""
    return re.sub(r"^/env/lib(64)?/python[^/]*/", "/env/lib/python/", posixpath.normpath(place))


def after_origin(path: str, format: str) -> str | None:
    """Return what follows the word for the binary's own folder: '.libs' for '$ORIGIN.libs'. None without that word."""
    origin = re.match(_ORIGINS[format], path) if format in _ORIGINS else None
    return path[origin.end() :] if origin else None
