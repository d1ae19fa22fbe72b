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
# A wheel installs files into site-packages, the scripts folder and the data folder, and a relative search path may lead
# from one to another. To follow such paths, each scheme gets an absolute path in an imaginary environment.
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


class UnfoundLibrary(NamedTuple):
    """A library that the binary `dependent` links, and that the loader does not find in the wheel."""

    dependent: InstalledBinary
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
    unmet: list[UnfoundLibrary]
    not_native: dict[tuple[str, str], str]


class Loader:
    """Simulates the dynamic loader of one system and processor, in an environment where the wheel is installed."""

    def __init__(self, wheel: WheelFile, target: NativeTarget) -> None:
        self._wheel = wheel
        self.target = target
        self.installed: list[InstalledBinary] = []
        for binary, image in running_on(wheel.binaries, target):
            self.installed.append(InstalledBinary(binary, image, _installed_path(wheel, binary.path)))
        self._by_installed_path: dict[str, InstalledBinary] = {}
        self._by_name: dict[str, list[InstalledBinary]] = {}
        for file in self.installed:
            self._by_installed_path[self._fold_case(file.installed_path)] = file
            for name in {base_name(file.path), base_name(file.image.own_name)} - {""}:
                self._by_name.setdefault(self._fold_case(name), []).append(file)

    def shipped_as(self, library: str) -> Sequence[InstalledBinary]:
        """Return the wheel's binaries that have this file name, soname or install name."""
        return self._by_name.get(self._fold_case(base_name(library)), ())

    @cached_property
    def roots(self) -> list[InstalledBinary]:
        """The roots of the dependency trees: extension modules, programs, and libraries that nothing links."""
        linked: set[str] = set()
        for name in self._needed_names():
            for library in self.shipped_as(name):
                linked.add(library.path)
        roots = []
        for file in self.installed:
            if file.binary.is_extension or file.path not in linked:
                roots.append(file)
        return roots

    def load(self, root: InstalledBinary, preloaded: Sequence[InstalledBinary] = ()) -> LoadResult:
        """Load a binary and what it needs, breadth first. The `preloaded` libraries are found wherever they are."""
        result = LoadResult(loaded={root.path: root}, bound={}, unmet=[], not_native={})
        loaded_by_name = {self._fold_case(root.image.own_name): root}
        preloaded_paths = {library.path for library in preloaded}
        # Each entry is a binary, and the search folders that it inherits from the binary that loaded it.
        queue: list[tuple[InstalledBinary, tuple[str, ...]]] = [(root, ())]
        for dependent, inherited in queue:
            folders, inheritable = self._folders(dependent, root, inherited)
            for name in dependent.image.needed:
                library = loaded_by_name.get(self._fold_case(name))
                tried_path = ""
                if library is None:
                    tried_path = self._search(name, dependent, root, folders)
                    library = self._by_installed_path.get(tried_path) or self._preloaded_as(name, preloaded_paths)
                if library is None:
                    result.unmet.append(UnfoundLibrary(dependent, name))
                    not_native_path = self._not_native.get(tried_path) or self._non_native_stand_in(name)
                    if not_native_path:
                        result.not_native[dependent.path, name] = not_native_path
                    continue
                result.bound[dependent.path, name] = library
                loaded_by_name[self._fold_case(name)] = library
                loaded_by_name.setdefault(self._fold_case(library.image.own_name), library)
                if library.path not in result.loaded:
                    result.loaded[library.path] = library
                    queue.append((library, inheritable))
        return result

    def _preloaded_as(self, name: str, preloaded_paths: set[str]) -> InstalledBinary | None:
        """Return the first preloaded library that has this file name, soname or install name."""
        for library in self.shipped_as(name):
            if library.path in preloaded_paths:
                return library
        return None

    def out_of_reach(self, load: LoadResult) -> Iterator[UnfoundLibrary]:
        """Yield the linked libraries that the loader did not find, although the wheel ships them in some folder.

        Libraries that the system provides, and those that are linked by an absolute path, are left out. So are those
        for which the loader finds a file that is not native code.
        """
        for need in load.unmet:
            is_shipped = self.shipped_as(need.library) and not need.library.startswith("/")
            is_blocked = (need.dependent.path, need.library) in load.not_native
            if is_shipped and not is_blocked and not is_provided(need.library, self.target):
                yield need

    def _needed_names(self) -> Iterator[str]:
        for binary in self.installed:
            yield from binary.image.needed

    @cached_property
    def _not_native(self) -> dict[str, str]:
        """The non-native files that are named like a needed library. It maps installed paths to archive paths."""
        needed = {self._fold_case(base_name(name)) for name in self._needed_names()}
        archive_paths = {}
        for path, scanned in self._wheel.scanned.items():
            if not (scanned.binary or scanned.damage) and self._fold_case(base_name(path)) in needed:
                archive_paths[self._fold_case(_installed_path(self._wheel, path))] = path
        return archive_paths

    def _non_native_stand_in(self, library: str) -> str | None:
        """Return the path of a file that has a library's name but is not native code, such as a linker script.

        Return None if the wheel or the system also has the real library.
        """
        if library.startswith("/") or self.shipped_as(library) or is_provided(library, self.target):
            return None
        name = self._fold_case(base_name(library))
        for installed, path in self._not_native.items():
            if base_name(installed) == name:
                return path
        return None

    def _folders(
        self, dependent: InstalledBinary, root: InstalledBinary, inherited: tuple[str, ...]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return two lists of folders that the loader searches for libraries.

        The first is for the libraries that `dependent` links. The second is passed on to those libraries, as an RPATH
        is, for their own dependencies.
        """
        # Python has Windows search the extension module's folder, also for the DLLs that its DLLs link.
        if self.target.format == "pe":
            return (root.folder,), ()
        own = []
        for path in dependent.image.search_paths:
            if folder := self._expand(path, dependent, root):
                own.append(folder)
        if dependent.image.inherits_paths or self.target.system == "musllinux":  # musl treats RUNPATH as RPATH.
            both = tuple(dict.fromkeys([*own, *inherited]))
            return both, both
        return tuple(own), inherited

    def _search(self, name: str, dependent: InstalledBinary, root: InstalledBinary, folders: Sequence[str]) -> str:
        """Return the installed path of the first existing file that the loader would try for a library, or ""."""
        if name.startswith("@rpath/") or "/" not in name:
            places = [f"{folder}/{name.removeprefix('@rpath/')}" for folder in folders]
        else:
            places = [self._expand(name, dependent, root)]
        for place in places:
            key = self._fold_case(_normalized(place))
            if key in self._by_installed_path or key in self._not_native:
                return key
        return ""

    def _expand(self, path: str, dependent: InstalledBinary, root: InstalledBinary) -> str:
        """Expand $ORIGIN, @loader_path or @executable_path in a search path, to give a path below /env.

        Return "" if the path starts with none of them, or if the loader could not follow it.
        """
        rest = after_origin(path, self.target.format)
        if rest is not None:
            place = dependent.folder + rest
            if self.target.format == "elf" and self._leaves_an_absent_folder(place):
                return ""
            return _normalized(place)
        origin, _, rest = path.partition("/")
        if origin == "@executable_path" and self.target.format == "mach-o":
            folder = root.folder if root.image.kind == "executable" else _SCHEME_FOLDERS["scripts"]
            return _normalized(f"{folder}/{rest}")
        return ""

    def _leaves_an_absent_folder(self, place: str) -> bool:
        """Return whether a path has '..' after an absent folder. Linux follows 'lib/../other' only if 'lib' exists."""
        for step_up in re.finditer(r"/\.\.(?=/|$)", place):
            before, _, folder = _normalized(place[: step_up.start()]).partition(f"{_SCHEME_FOLDERS['site']}/")
            if before or not folder or folder in self._wheel.layout.folders:
                continue
            is_in_own_package = folder.partition("/")[0] in self._wheel.layout.folders
            # A folder outside the wheel's own packages is surely absent only if no dependency could install it.
            if is_in_own_package or not self._wheel.metadata.requirements:
                return True
        return False

    def _fold_case(self, name: str) -> str:
        """Return a name as the loader compares it. Windows and macOS ignore letter case."""
        return name if self.target.format == "elf" else name.lower()


def _installed_path(wheel: WheelFile, path: str) -> str:
    scheme, rest = wheel.layout.destination(path)
    return _normalized(f"{_SCHEME_FOLDERS.get(scheme, '/env/include')}/{rest}")


def _normalized(place: str) -> str:
    """Resolve '..', and replace a folder such as /env/lib/python3.12 or /env/lib64/python3.13 with /env/lib/python."""
    return re.sub(r"^/env/lib(64)?/python[^/]*/", "/env/lib/python/", posixpath.normpath(place))


def after_origin(path: str, format: str) -> str | None:
    """Return what follows $ORIGIN or @loader_path in a path, such as '/../lib'. Return None if neither starts it."""
    origin = re.match(_ORIGINS[format], path) if format in _ORIGINS else None
    return path[origin.end() :] if origin else None
