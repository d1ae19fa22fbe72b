"""Whether the wheel's binaries load once it is installed: the libraries, symbols and init functions that they lack."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..._wheel.binaries.symbols import ANYWHERE, has_init, module_of
from ..._wheel.layout import is_extension
from ..._wheel.wheelfile import WheelFile
from ..code.program import Program, program_of
from .libraries import borrows
from .loader import Load, Loader, Placed
from .placement import foreign
from .platform_symbols import PlatformSymbols
from .preparation import Means, Preparation
from .targets import NativeTarget, targets_of

_linkings: weakref.WeakKeyDictionary[WheelFile, list[Linking]] = weakref.WeakKeyDictionary()


class Unreachable(NamedTuple):
    """Loading `start` fails, since `needer` asks for a library that is shipped where the loader does not look."""

    start: Placed
    needer: Placed
    library: str
    shipped: Placed
    doubt: str  # why it may load after all


class Undefined(NamedTuple):
    """Loading `start` fails, since `needer` uses symbols that `library` lacks; or, if that is empty, that all do."""

    start: Placed
    needer: Placed
    library: str
    symbols: tuple[str, ...]
    doubt: str


def linkings_of(wheel: WheelFile) -> list[Linking]:
    """One for each target of the tags. They live as long as the wheel does."""
    if wheel not in _linkings:
        # Android and Pyodide move libraries when they install them, and iOS makes a framework of each.
        targets = [
            each for each in targets_of(wheel.tags) if each.system in ("macosx", "win") or "linux" in each.system
        ]
        _linkings[wheel] = [Linking(program_of(wheel), target) for target in targets]
    return _linkings[wheel]


class Linking:
    """What the rules and `assert_extension` share."""

    def __init__(self, program: Program, target: NativeTarget) -> None:
        self._program = program
        self.wheel = wheel = program.wheel
        self.target = target
        self.loader = Loader(wheel, target)
        self._platform = PlatformSymbols(wheel, target)
        self._left_open: dict[tuple[str, ...], dict[str, tuple[str, ...]]] = {}

    @cached_property
    def preparation(self) -> Preparation:
        return Preparation(self._program)

    @cached_property
    def _unaided(self) -> dict[str, Load]:
        return {start.path: self.loader.load(start) for start in self.loader.starts}

    @cached_property
    def loads(self) -> list[tuple[Placed, Load]]:
        """Each start with what it loads, given the help of the package's code."""
        return [(start, self._aided(start)) for start in self.loader.starts]

    def _aided(self, start: Placed) -> Load:
        load = self._unaided[start.path]
        at_hand: list[Placed] = []
        # A library that is found this way may need others in turn.
        while more := [each for each in self._lost(load) if each not in at_hand and self._is_at_hand(each, start)]:
            at_hand += more
            load = self.loader.load(start, at_hand)
        return load

    def _lost(self, load: Load) -> list[Placed]:
        return [each for unmet in self.loader.out_of_reach(load) for each in self.loader.shipped_as(unmet.library)]

    def _is_at_hand(self, library: Placed, start: Placed) -> bool:
        """Whether the library is loaded already, or its folder is searched, by the time that `start` is loaded."""
        if start.image.kind == "executable":
            return False
        windows = self.target.format == "pe"
        if self.preparation.provides(library, windows=windows):
            return True
        for other in self._loading(library):
            # A plugin comes after its host.
            if not start.binary.is_extension or self.preparation.opens_by_name(other):
                return True
            if self.preparation.is_imported_before(other, start):
                return True
        return False

    def _loading(self, library: Placed) -> list[Placed]:
        """The modules and libraries that bring a library into the process without help."""
        starts = [each for each in self.loader.starts if each.image.kind != "executable"]
        if self.target.format == "elf" and not library.image.own_name:
            # Python opens a module by its path. Without a soname, the loader does not know it again by its name.
            starts = [each for each in starts if each.path != library.path]
        return [each for each in starts if library.path in self._unaided[each.path].loaded]

    @cached_property
    def unreachable(self) -> list[Unreachable]:
        found = []
        for start, load in self.loads:
            for needer, library in self.loader.out_of_reach(load):
                shipped = self.loader.shipped_as(library)[0]
                doubt = self.doubt_of_use(start) or self._doubt_of_search(start, needer, library, shipped)
                found.append(Unreachable(start, needer, library, shipped, doubt))
        return found

    def doubt_of_use(self, start: Placed) -> str:
        """Why a binary that does not load may never be asked to. Empty if it will be."""
        if start.binary.is_extension or self.wheel.layout.destination(start.path)[0] == "scripts":
            return ""
        if start.image.kind != "executable" and self.preparation.opens_by_name(start):
            return ""
        return "nothing shows how this file is used"

    def _doubt_of_search(self, start: Placed, needer: Placed, library: str, shipped: Placed) -> str:
        windows = self.target.format == "pe"
        if windows and self.wheel.layout.destination(shipped.path)[0] != "site":
            return "it is installed outside site-packages, where some environments look"
        means = [Means.ADD_FOLDER if windows else Means.SET_ENVIRONMENT]
        # Where ctypes opens this very file, that explains the call.
        if start.binary.is_extension:
            means.append(Means.OPEN_COMPUTED)
        if self.preparation.uses(*means) or any(path.endswith(".pth") for path in self.wheel.layout.site):
            return "the package's code may load it first, or add its folder"
        if any(self.preparation.is_imported(other) for other in self._loading(shipped) if other.path != start.path):
            return "it is found if another extension is imported first"
        if borrows(self.wheel, needer.binary, needer.image, [library]):
            return "a dependency may have it too"
        return ""

    @cached_property
    def undefined(self) -> list[Undefined]:
        found = []
        for start, load in self.loads:
            for needer in load.loaded.values():
                for library, symbols in self._lacking(needer, load):
                    doubt = self.doubt_of_use(start) or self._doubt_of_symbols(start, library, symbols)
                    found.append(Undefined(start, needer, library, symbols, doubt))
        return found

    def _lacking(self, needer: Placed, load: Load) -> Iterator[tuple[str, tuple[str, ...]]]:
        for library, names in self._not_in_own_libraries(needer, load).items():
            # ELF records which library had a symbol's version, but takes the symbol from any.
            if library == ANYWHERE or self.target.format == "elf":
                for each in load.loaded.values():
                    names = self._not_exported(each, names)
                names = self._platform.lacking(names, load)
            if names and not (library == ANYWHERE and self._is_meant_to_come_from_a_foreign_file(names[0])):
                yield library, names

    def _not_in_own_libraries(self, needer: Placed, load: Load) -> dict[str, tuple[str, ...]]:
        """The imports that Python and the libraries that a binary itself needs do not explain.

        They are few, and this is worked out once for a library that many modules load.
        """
        bound = {
            name: load.bound[needer.path, name] for name in needer.image.needed if (needer.path, name) in load.bound
        }
        key = (needer.path, *(each.path for each in bound.values()))
        if key not in self._left_open:
            left = {}
            for library, names in (needer.image.symbols.imports if needer.image.symbols else {}).items():
                if library == ANYWHERE:
                    names = self._platform.not_pythons(names)
                    for each in bound.values():
                        names = self._not_exported(each, names)
                    left[library] = names
                elif library in bound:
                    left[library] = self._not_exported(bound[library], names)
            self._left_open[key] = {library: names for library, names in left.items() if names}
        return self._left_open[key]

    def _is_meant_to_come_from_a_foreign_file(self, name: str) -> bool:
        """Apple's linker skips a library for another processor. That library is the cause, and is reported."""
        images = (image for binary in foreign(self.wheel.binaries, self.target) for image in binary.images)
        exports = (image.symbols and image.symbols.exports for image in images)
        return any(not each or name in each for each in exports)

    def _not_exported(self, library: Placed, names: tuple[str, ...]) -> tuple[str, ...]:
        """Nothing, if its exports are not known."""
        exports = library.image.symbols and library.image.symbols.exports
        return tuple(name for name in names if name not in exports) if exports else ()

    def _doubt_of_symbols(self, start: Placed, library: str, symbols: tuple[str, ...]) -> str:
        if library != ANYWHERE or any(map(self._platform.python_lacks, symbols)):
            return ""
        if self.preparation.uses(Means.SHARE_SYMBOLS):
            return "the package's code may load them from elsewhere, with RTLD_GLOBAL"
        if self.target.format == "mach-o":  # where a library that Python or ctypes opens is often open to all
            for each in self.loader.installed:
                symbols = self._not_exported(each, symbols)
            if not symbols:
                return "they are found if another file of the wheel is loaded first"
        return ""

    def is_optional(self, path: str) -> bool:
        """Whether a file is loaded only for extension modules that the package can do without."""
        starts = [start for start, load in self.loads if path in load.loaded]
        return bool(starts) and all(each.binary.is_extension and self.preparation.is_optional(each) for each in starts)

    @cached_property
    def without_init(self) -> list[Placed]:
        """The files that are named as modules and lack the function that Python calls.

        A library for ctypes often has such a name, since it is built as an extension. So a file counts only if it is
        imported, or was plainly meant to be.
        """
        found = []
        for each in self.loader.installed:
            if not is_extension(each.path) or each.binary.has_init is not False or self.borrows_init(each):
                continue
            is_renamed = each.binary.is_extension and each.image.symbols and each.image.symbols.other_modules
            if is_renamed or self.preparation.would_be_imported(each):
                found.append(each)
        return found

    def may_be_loaded_by_path(self, file: Placed) -> bool:
        """Whether something may load it as a library, or as a module of another name."""
        is_linked = any(
            file in self.loader.shipped_as(name) for each in self.loader.installed for name in each.image.needed
        )
        return is_linked or self.preparation.uses(Means.OPEN, Means.IMPORT_BY_PATH)

    def borrows_init(self, module: Placed) -> bool:
        """Outside Windows, Python's search for the function goes on in the libraries that the module needs."""
        name = module_of(module.path)
        if self.target.format == "pe" or not name:
            return False
        libraries = [each for library in module.image.needed for each in self.loader.shipped_as(library)]
        exports = [each.image.symbols.exports for each in libraries if each.image.symbols]
        return any(has_init(name, each) for each in exports if each)

    @cached_property
    def unsigned(self) -> list[str]:
        """The files that a Mac with Apple silicon refuses. Any signature will do for it, even an ad hoc one."""
        if (self.target.system, self.target.architecture) != ("macosx", "arm64"):
            return []
        return [each.path for each in self.loader.installed if not each.image.signed]

    @cached_property
    def with_executable_stack(self) -> list[str]:
        """The libraries that glibc refuses since 2.41. A program and its libraries may still have one."""
        if self.target.system == "musllinux":
            return []
        opened = (load for start, load in self.loads if start.image.kind != "executable")
        return sorted({each.path for load in opened for each in load.loaded.values() if each.image.executable_stack})

    def is_used(self, path: str) -> bool:
        """Whether there is no doubt that a file is meant to be loaded."""
        return any(path in load.loaded and not self.doubt_of_use(start) for start, load in self.loads)
