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
from .libraries import may_come_from_a_dependency
from .loader import InstalledBinary, Loader, LoadResult
from .placement import foreign_binaries
from .platform_symbols import PlatformSymbols
from .preparation import LoaderHelp, Preparation
from .targets import NativeTarget, targets_of

_linkings: weakref.WeakKeyDictionary[WheelFile, list[Linking]] = weakref.WeakKeyDictionary()


class Unreachable(NamedTuple):
    """Loading `start` fails, since `needer` asks for a library that is shipped where the loader does not look."""

    start: InstalledBinary
    needer: InstalledBinary
    library: str
    shipped: InstalledBinary
    caveat: str  # why it may load after all


class Undefined(NamedTuple):
    """Loading `start` fails, since `needer` uses symbols that `library` lacks.

    `library` is empty if the binary names no library for the symbols, and nothing that is loaded has them.
    """

    start: InstalledBinary
    needer: InstalledBinary
    library: str
    symbols: tuple[str, ...]
    caveat: str


def linkings_of(wheel: WheelFile) -> list[Linking]:
    """Return a `Linking` for each target of the tags. They are cached for as long as the wheel exists."""
    if wheel not in _linkings:
        linkings = []
        for target in targets_of(wheel.tags):
            # Android and Pyodide move libraries when they install them, and iOS makes a framework of each.
            if target.system in ("macosx", "win") or "linux" in target.system:
                linkings.append(Linking(program_of(wheel), target))
        _linkings[wheel] = linkings
    return _linkings[wheel]


class Linking:
    """The predicted result of loading all of a wheel's binaries on one target, for the rules and `assert_extension`."""

    def __init__(self, program: Program, target: NativeTarget) -> None:
        self._program = program
        self.wheel = wheel = program.wheel
        self.target = target
        self.loader = Loader(wheel, target)
        self._platform = PlatformSymbols(wheel, target)
        self._unresolved: dict[tuple[str, ...], dict[str, tuple[str, ...]]] = {}

    @cached_property
    def preparation(self) -> Preparation:
        return Preparation(self._program)

    @cached_property
    def _unaided(self) -> dict[str, LoadResult]:
        return {start.path: self.loader.load(start) for start in self.loader.starts}

    @cached_property
    def loads(self) -> list[tuple[InstalledBinary, LoadResult]]:
        """Each start with what it loads, allowing for libraries that the package's Python code makes available."""
        return [(start, self._load_with_help(start)) for start in self.loader.starts]

    def _load_with_help(self, start: InstalledBinary) -> LoadResult:
        load = self._unaided[start.path]
        preloaded: list[InstalledBinary] = []
        while True:  # A library that is found in this way may need others in turn.
            candidates = [library for library in self._shipped_out_of_reach(load) if library not in preloaded]
            available = [library for library in candidates if self._is_preloaded(library, start)]
            if not available:
                return load
            preloaded += available
            load = self.loader.load(start, preloaded)

    def _shipped_out_of_reach(self, load: LoadResult) -> Iterator[InstalledBinary]:
        for unmet in self.loader.out_of_reach(load):
            yield from self.loader.shipped_as(unmet.library)

    def _is_preloaded(self, library: InstalledBinary, start: InstalledBinary) -> bool:
        """Whether the library is loaded already, or its folder is searched, by the time that `start` is loaded."""
        if start.image.kind == "executable":
            return False
        windows = self.target.format == "pe"
        if self.preparation.provides(library, windows=windows):
            return True
        for other in self._starts_that_load(library):
            # A start that is no extension module is a plugin, which is loaded after the binary that hosts it.
            if not start.binary.is_extension or self.preparation.opens_by_name(other):
                return True
            if self.preparation.is_imported_before(other, start):
                return True
        return False

    def _starts_that_load(self, library: InstalledBinary) -> list[InstalledBinary]:
        """Return the starts, other than programs, that load the library without help from Python code."""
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
                caveat = self.caveat_on_use(start) or self._caveat_on_search(start, needer, library, shipped)
                found.append(Unreachable(start, needer, library, shipped, caveat))
        return found

    def caveat_on_use(self, start: InstalledBinary) -> str:
        """Return why a binary may never be loaded at all, or "" if it is sure to be used."""
        if start.binary.is_extension or self.wheel.layout.destination(start.path)[0] == "scripts":
            return ""
        if start.image.kind != "executable" and self.preparation.opens_by_name(start):
            return ""
        return "nothing shows how this file is used"

    def _caveat_on_search(
        self, start: InstalledBinary, needer: InstalledBinary, library: str, shipped: InstalledBinary
    ) -> str:
        """Return why the loader may find the shipped library after all, or "" if there is no such reason."""
        windows = self.target.format == "pe"
        if windows and self.wheel.layout.destination(shipped.path)[0] != "site":
            return "it is installed outside site-packages, where some environments look"
        helps = [LoaderHelp.ADD_FOLDER if windows else LoaderHelp.SET_ENVIRONMENT]
        # If the start is a plain library, a ctypes call most likely opens the start itself, and is no help.
        if start.binary.is_extension:
            helps.append(LoaderHelp.OPEN_COMPUTED)
        if self.preparation.uses(*helps) or any(path.endswith(".pth") for path in self.wheel.layout.site):
            return "the package's code may load it first, or add its folder"
        if any(
            self.preparation.is_imported(other) for other in self._starts_that_load(shipped) if other.path != start.path
        ):
            return "it is found if another extension is imported first"
        if may_come_from_a_dependency(self.wheel, needer.binary, needer.image, [library]):
            return "a dependency may have it too"
        return ""

    @cached_property
    def undefined(self) -> list[Undefined]:
        found = []
        for start, load in self.loads:
            for needer in load.loaded.values():
                for library, symbols in self._lacking(needer, load):
                    caveat = self.caveat_on_use(start) or self._caveat_on_symbols(start, library, symbols)
                    found.append(Undefined(start, needer, library, symbols, caveat))
        return found

    def _lacking(self, needer: InstalledBinary, load: LoadResult) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Yield each library's name with the symbols that `needer` expects of it, and that nothing provides."""
        for library, names in self._not_in_own_libraries(needer, load).items():
            # ELF records which library had a symbol's version, but the loader takes the symbol from any library.
            if library == ANYWHERE or self.target.format == "elf":
                for loaded in load.loaded.values():
                    names = self._not_exported(loaded, names)
                names = self._platform.lacking(names, load)
            if names and not (library == ANYWHERE and self._may_be_in_a_foreign_file(names[0])):
                yield library, names

    def _not_in_own_libraries(self, needer: InstalledBinary, load: LoadResult) -> dict[str, tuple[str, ...]]:
        """Return a binary's imported symbols that neither Python nor its directly linked libraries export.

        The result is cached, since many modules may load the same library.
        """
        linked: dict[str, InstalledBinary] = {}
        for name in needer.image.needed:
            if found := load.bound.get((needer.path, name)):
                linked[name] = found
        key = (needer.path, *(library.path for library in linked.values()))
        if key not in self._unresolved:
            self._unresolved[key] = dict(self._unresolved_imports(needer, linked))
        return self._unresolved[key]

    def _unresolved_imports(
        self, needer: InstalledBinary, linked: dict[str, InstalledBinary]
    ) -> Iterator[tuple[str, tuple[str, ...]]]:
        imports = needer.image.symbols.imports if needer.image.symbols else {}
        for library, names in imports.items():
            if library == ANYWHERE:
                names = self._platform.not_from_python(names)
                for each in linked.values():
                    names = self._not_exported(each, names)
            elif library in linked:
                names = self._not_exported(linked[library], names)
            else:
                continue
            if names:
                yield library, names

    def _may_be_in_a_foreign_file(self, name: str) -> bool:
        """Apple's linker skips a library for another processor. Another rule reports that library, as the cause."""
        for binary in foreign_binaries(self.wheel.binaries, self.target):
            for image in binary.images:
                exports = image.symbols and image.symbols.exports
                if not exports or name in exports:
                    return True
        return False

    def _not_exported(self, library: InstalledBinary, names: tuple[str, ...]) -> tuple[str, ...]:
        """Return the names that the library lacks. If its exports are not known, it is taken to have them all."""
        exports = library.image.symbols and library.image.symbols.exports
        if not exports:
            return ()
        return tuple(name for name in names if name not in exports)

    def _caveat_on_symbols(self, start: InstalledBinary, library: str, symbols: tuple[str, ...]) -> str:
        """Return why the symbols may be found at run time after all, or "" if there is no such reason."""
        if library != ANYWHERE or any(map(self._platform.python_lacks, symbols)):
            return ""
        if self.preparation.uses(LoaderHelp.SHARE_SYMBOLS):
            return "the package's code may load them from elsewhere, with RTLD_GLOBAL"
        if self.target.format == "mach-o":  # On macOS, Python and ctypes often load a library's symbols globally.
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
    def without_init(self) -> list[InstalledBinary]:
        """The files that are named as modules and lack the function that Python calls.

        A library for ctypes often has such a name, since it is built as an extension. So a file counts only if it is
        imported, or was plainly meant to be.
        """
        found = []
        for each in self.loader.installed:
            if not is_extension(each.path) or each.binary.has_init is not False or self.has_init_in_a_library(each):
                continue
            is_renamed = each.binary.is_extension and each.image.symbols and each.image.symbols.other_modules
            if is_renamed or self.preparation.would_be_imported(each):
                found.append(each)
        return found

    def may_be_loaded_by_path(self, file: InstalledBinary) -> bool:
        """Whether something may load it as a library, or as a module of another name."""
        for binary in self.loader.installed:
            if any(file in self.loader.shipped_as(name) for name in binary.image.needed):
                return True
        return self.preparation.uses(LoaderHelp.OPEN, LoaderHelp.IMPORT_BY_PATH)

    def has_init_in_a_library(self, module: InstalledBinary) -> bool:
        """Whether a library that the module links has its PyInit_ function. Outside Windows, Python finds it there."""
        name = module_of(module.path)
        if self.target.format == "pe" or not name:
            return False
        for needed in module.image.needed:
            for library in self.loader.shipped_as(needed):
                exports = library.image.symbols and library.image.symbols.exports
                if exports and has_init(name, exports):
                    return True
        return False

    @cached_property
    def unsigned(self) -> list[str]:
        """The files with no code signature, not even an ad hoc one, which a Mac with Apple silicon refuses to load."""
        if (self.target.system, self.target.architecture) != ("macosx", "arm64"):
            return []
        return [each.path for each in self.loader.installed if not each.image.signed]

    @cached_property
    def with_executable_stack(self) -> list[str]:
        """The libraries that glibc 2.41 and later refuse to dlopen. A program may still have an executable stack."""
        if self.target.system == "musllinux":
            return []
        paths: set[str] = set()
        for start, load in self.loads:
            if start.image.kind != "executable":
                paths.update(path for path, library in load.loaded.items() if library.image.executable_stack)
        return sorted(paths)

    def is_used(self, path: str) -> bool:
        """Whether the file is loaded by a start that is sure to be used."""
        return any(path in load.loaded and not self.caveat_on_use(start) for start, load in self.loads)
