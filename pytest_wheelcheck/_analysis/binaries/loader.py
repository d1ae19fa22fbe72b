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


class Placed(NamedTuple):
    """A binary's code for the target, and where it lies in an imagined environment."""

    binary: NativeFile
    image: Image
    place: str

    @property
    def path(self) -> str:
        return self.binary.path

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.place)


class Unmet(NamedTuple):
    """A library that is needed and that the loader does not find in the wheel."""

    needer: Placed
    library: str


class Load(NamedTuple):
    """The outcome of loading one binary. `loaded` is by archive path, and starts with that binary."""

    loaded: dict[str, Placed]
    # For each binary's path and each name that it needs, the file of the wheel that the loader takes.
    bound: dict[tuple[str, str], Placed]
    unmet: list[Unmet]
    # For some unmet needs, with the keys of `bound`: the file that has the library's name and is no native code.
    not_native: dict[tuple[str, str], str]


class Loader:
    """The loader of one target, with the wheel installed."""

    def __init__(self, wheel: WheelFile, target: NativeTarget) -> None:
        self._wheel = wheel
        self.target = target
        self.installed = [
            Placed(binary, image, _place(wheel, binary.path)) for binary, image in running_on(wheel.binaries, target)
        ]
        self._by_place = {self._fold(each.place): each for each in self.installed}
        self._by_name: dict[str, list[Placed]] = {}
        for each in self.installed:
            for name in {base_name(each.path), base_name(each.image.own_name)} - {""}:
                self._by_name.setdefault(self._fold(name), []).append(each)

    def shipped_as(self, library: str) -> Sequence[Placed]:
        """The files of the wheel that have this name, or give it as their own."""
        return self._by_name.get(self._fold(base_name(library)), ())

    @cached_property
    def starts(self) -> list[Placed]:
        """Where loading may begin: extension modules, programs, and libraries that nothing links to."""
        linked = {each.path for one in self.installed for name in one.image.needed for each in self.shipped_as(name)}
        return [each for each in self.installed if each.binary.is_extension or each.path not in linked]

    def load(self, start: Placed, preloaded: Sequence[Placed] = ()) -> Load:
        """Load breadth first. `preloaded` are libraries that are taken to be at hand wherever they lie."""
        result = Load({start.path: start}, {}, [], {})
        known = {self._fold(start.image.own_name): start}
        at_hand = {each.path for each in preloaded}
        queue: list[tuple[Placed, tuple[str, ...]]] = [(start, ())]
        for needer, inherited in queue:
            folders, handed_down = self._folders(needer, start, inherited)
            for name in needer.image.needed:
                found, place = known.get(self._fold(name)), ""
                if found is None:
                    place = self._search(name, needer, start, folders)
                    found = self._by_place.get(place)
                found = found or next((each for each in self.shipped_as(name) if each.path in at_hand), None)
                if found is None:
                    result.unmet.append(Unmet(needer, name))
                    if path := self._not_native.get(place) or self._only_namesake(name):
                        result.not_native[needer.path, name] = path
                    continue
                result.bound[needer.path, name] = known[self._fold(name)] = found
                known.setdefault(self._fold(found.image.own_name), found)
                if found.path not in result.loaded:
                    result.loaded[found.path] = found
                    queue.append((found, handed_down))
        return result

    def out_of_reach(self, load: Load) -> Iterator[Unmet]:
        """The unmet needs that the wheel has a file for. An absolute path is no attempt to find that file."""
        for each in load.unmet:
            is_shipped = self.shipped_as(each.library) and not each.library.startswith("/")
            is_blocked = (each.needer.path, each.library) in load.not_native
            if is_shipped and not is_blocked and not is_provided(each.library, self.target):
                yield each

    @cached_property
    def _not_native(self) -> dict[str, str]:
        """The files that are named like a needed library and are no native code: each one's place, to its path."""
        needed = {self._fold(base_name(name)) for each in self.installed for name in each.image.needed}
        found = {}
        for path, scanned in self._wheel.scanned.items():
            if not (scanned.binary or scanned.damage) and self._fold(base_name(path)) in needed:
                found[self._fold(_place(self._wheel, path))] = path
        return found

    def _only_namesake(self, library: str) -> str | None:
        """Return a file of this name that is no native code, if neither the wheel nor the platform has the library."""
        if library.startswith("/") or self.shipped_as(library) or is_provided(library, self.target):
            return None
        name = self._fold(base_name(library))
        return next((path for place, path in self._not_native.items() if base_name(place) == name), None)

    def _folders(
        self, needer: Placed, start: Placed, inherited: tuple[str, ...]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The folders that are searched for a binary's needs, and those that its libraries inherit."""
        if self.target.format == "pe":  # Python has the module's folder searched for the whole chain
            return (start.folder,), ()
        own = tuple(filter(None, (self._expand(path, needer, start) for path in needer.image.search_paths)))
        if needer.image.inherits_paths or self.target.system == "musllinux":  # musl treats RUNPATH as RPATH
            both = tuple(dict.fromkeys(own + inherited))
            return both, both
        return own, inherited

    def _search(self, name: str, needer: Placed, start: Placed, folders: Sequence[str]) -> str:
        """Return the place of the first file that the loader tries for a library, or "" if it finds none."""
        if name.startswith("@rpath/") or "/" not in name:
            places = [f"{folder}/{name.removeprefix('@rpath/')}" for folder in folders]
        else:
            places = [self._expand(name, needer, start)]
        for place in places:
            key = self._fold(_normal(place))
            if key in self._by_place or key in self._not_native:
                return key
        return ""

    def _expand(self, path: str, needer: Placed, start: Placed) -> str:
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

    def _fold(self, name: str) -> str:
        """Windows and macOS find a library whatever its letter case."""
        return name if self.target.format == "elf" else name.lower()


def _place(wheel: WheelFile, path: str) -> str:
    scheme, rest = wheel.layout.destination(path)
    return _normal(f"{_SCHEME_FOLDERS.get(scheme, '/env/include')}/{rest}")


def _normal(place: str) -> str:
    return re.sub(r"^/env/lib(64)?/python[^/]*/", "/env/lib/python/", posixpath.normpath(place))


def after_origin(path: str, format: str) -> str | None:
    """Return what follows the word for the binary's own folder: '.libs' for '$ORIGIN.libs'. None without that word."""
    origin = re.match(_ORIGINS[format], path) if format in _ORIGINS else None
    return path[origin.end() :] if origin else None
