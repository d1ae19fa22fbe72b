"""Predicts whether the installed wheel's binaries load, and which libraries, symbols and init functions they lack."""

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
    """Loading `start` fails, since `dependent` needs a library that is shipped where the loader does not look."""

    start: InstalledBinary
    dependent: InstalledBinary
    library: str
    shipped: InstalledBinary
    caveat: str  # This is why the load may succeed after all, or "".


class Undefined(NamedTuple):
    """Loading `start` fails, since `dependent` uses symbols that `library` lacks.

    `library` is empty if the binary names no library for the symbols, and nothing that is loaded has them.
    """

    start: InstalledBinary
    dependent: InstalledBinary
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
    def _loads_without_help(self) -> dict[str, LoadResult]:
        return {start.path: self.loader.load(start) for start in self.loader.starts}

    @cached_property
    def loads(self) -> list[tuple[InstalledBinary, LoadResult]]:
        """Each binary with which loading can start, and what it loads with the help of the package's Python code."""
        return [(start, self._load_with_help(start)) for start in self.loader.starts]

    def _load_with_help(self, start: InstalledBinary) -> LoadResult:
        """Load a binary, and supply each shipped library that the package's Python code makes available."""
        load = self._loads_without_help[start.path]
        preloaded: list[InstalledBinary] = []
        while True:  # A library that is found in this way may need others in turn.
            available = []
            for library in self._shipped_but_not_found(load):
                if library not in preloaded and self._is_preloaded(library, start):
                    available.append(library)
            if not available:
                return load
            preloaded += available
            load = self.loader.load(start, preloaded)

    def _shipped_but_not_found(self, load: LoadResult) -> Iterator[InstalledBinary]:
        for unmet in self.loader.out_of_reach(load):
            yield from self.loader.shipped_as(unmet.library)

    def _is_preloaded(self, library: InstalledBinary, start: InstalledBinary) -> bool:
        """Return whether a library is loaded already, or its folder is searched, by the time that `start` is loaded."""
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
        """Return the extension modules and unlinked libraries that load a library without help from Python code."""
        # Python opens a module by its path. Without a soname, the loader does not recognise it later by its name.
        lacks_soname = self.target.format == "elf" and not library.image.own_name
        starts = []
        for start in self.loader.starts:
            if start.image.kind == "executable":
                continue
            if lacks_soname and start.path == library.path:
                continue
            if library.path in self._loads_without_help[start.path].loaded:
                starts.append(start)
        return starts

    @cached_property
    def unreachable(self) -> list[Unreachable]:
        """The libraries that are needed and shipped, but are not where the loader looks."""
        failures = []
        for start, load in self.loads:
            for dependent, library in self.loader.out_of_reach(load):
                shipped = self.loader.shipped_as(library)[0]
                caveat = self.caveat_on_use(start) or self._caveat_on_search(start, dependent, library, shipped)
                failures.append(Unreachable(start, dependent, library, shipped, caveat))
        return failures

    def caveat_on_use(self, start: InstalledBinary) -> str:
        """Return why a binary may never be loaded at all, or "" if it is sure to be used."""
        if start.binary.is_extension or self.wheel.layout.destination(start.path)[0] == "scripts":
            return ""
        if start.image.kind != "executable" and self.preparation.opens_by_name(start):
            return ""
        return "nothing shows how this file is used"

    def _caveat_on_search(
        self, start: InstalledBinary, dependent: InstalledBinary, library: str, shipped: InstalledBinary
    ) -> str:
        """Return why the loader may find the shipped library after all, or "" if there is no such reason."""
        windows = self.target.format == "pe"
        if windows and self.wheel.layout.destination(shipped.path)[0] != "site":
            return "it is installed outside site-packages, where some environments look"
        helps = [LoaderHelp.ADD_FOLDER if windows else LoaderHelp.SET_ENVIRONMENT]
        # If the start is a plain library, a ctypes call most likely opens the start itself, and is no help.
        if start.binary.is_extension:
            helps.append(LoaderHelp.OPEN_COMPUTED)
        if self.preparation.uses(*helps) or self._has_pth_file():
            return "the package's code may load it first, or add its folder"
        for other in self._starts_that_load(shipped):
            if other.path != start.path and self.preparation.is_imported(other):
                return "it is found if another extension is imported first"
        if may_come_from_a_dependency(self.wheel, dependent.binary, dependent.image, [library]):
            return "a dependency may have it too"
        return ""

    def _has_pth_file(self) -> bool:
        return any(path.endswith(".pth") for path in self.wheel.layout.site)

    @cached_property
    def undefined(self) -> list[Undefined]:
        """The symbols that binaries use and that nothing provides."""
        failures = []
        for start, load in self.loads:
            for dependent in load.loaded.values():
                for library, symbols in self._lacking(dependent, load):
                    caveat = self.caveat_on_use(start) or self._caveat_on_symbols(start, library, symbols)
                    failures.append(Undefined(start, dependent, library, symbols, caveat))
        return failures

    def _lacking(self, dependent: InstalledBinary, load: LoadResult) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Yield each library's name with the symbols that `dependent` expects of it, and that nothing provides."""
        for library, names in self._not_in_own_libraries(dependent, load).items():
            # ELF records which library had a symbol's version, but the loader takes the symbol from any library.
            if library == ANYWHERE or self.target.format == "elf":
                for loaded in load.loaded.values():
                    names = self._not_exported(loaded, names)
                names = self._platform.lacking(names, load)
            if not names:
                continue
            if library == ANYWHERE and self._may_be_in_a_foreign_file(names[0]):
                continue
            yield library, names

    def _not_in_own_libraries(self, dependent: InstalledBinary, load: LoadResult) -> dict[str, tuple[str, ...]]:
        """Return a binary's imported symbols that neither Python nor its directly linked libraries export.

        The result is cached, since many modules may load the same library.
        """
        linked: dict[str, InstalledBinary] = {}
        for name in dependent.image.needed:
            if library_found := load.bound.get((dependent.path, name)):
                linked[name] = library_found
        linked_paths = [library.path for library in linked.values()]
        key = (dependent.path, *linked_paths)
        if key not in self._unresolved:
            self._unresolved[key] = dict(self._unresolved_imports(dependent, linked))
        return self._unresolved[key]

    def _unresolved_imports(
        self, dependent: InstalledBinary, linked: dict[str, InstalledBinary]
    ) -> Iterator[tuple[str, tuple[str, ...]]]:
        imports = dependent.image.symbols.imports if dependent.image.symbols else {}
        for library, names in imports.items():
            if library == ANYWHERE:
                names = self._platform.not_from_python(names)
                for linked_library in linked.values():
                    names = self._not_exported(linked_library, names)
            elif library in linked:
                names = self._not_exported(linked[library], names)
            else:
                continue
            if names:
                yield library, names

    def _may_be_in_a_foreign_file(self, name: str) -> bool:
        """Return whether a binary for another processor may export a symbol.

        Apple's linker skips such a library, which leaves its symbols undefined. Another rule reports the library.
        """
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
            for binary in self.loader.installed:
                symbols = self._not_exported(binary, symbols)
            if not symbols:
                return "they are found if another file of the wheel is loaded first"
        return ""

    def is_optional(self, path: str) -> bool:
        """Return whether a file is loaded only for extension modules that the package can do without."""
        starts = self._starts_that_need(path)
        return bool(starts) and all(map(self._is_optional_module, starts))

    def _is_optional_module(self, start: InstalledBinary) -> bool:
        return start.binary.is_extension and self.preparation.is_optional(start)

    @cached_property
    def without_init(self) -> list[InstalledBinary]:
        """The files that are named as extension modules and lack their PyInit_ function.

        A library for ctypes often has such a name, since it is built as an extension. So a file counts only if the
        code imports it, or if it has the init function of another module, as after a rename.
        """
        files = []
        for file in self.loader.installed:
            if not is_extension(file.path) or file.binary.has_init is not False or self.has_init_in_a_library(file):
                continue
            is_renamed = file.binary.is_extension and file.image.symbols and file.image.symbols.other_modules
            if is_renamed or self.preparation.would_be_imported(file):
                files.append(file)
        return files

    def may_be_loaded_by_path(self, file: InstalledBinary) -> bool:
        """Return whether something may load a file as a library, or as a module of another name."""
        for binary in self.loader.installed:
            if any(file in self.loader.shipped_as(name) for name in binary.image.needed):
                return True
        return self.preparation.uses(LoaderHelp.OPEN, LoaderHelp.IMPORT_BY_PATH)

    def has_init_in_a_library(self, module: InstalledBinary) -> bool:
        """Return whether a module's PyInit_ function is in a library that it links. That works except on Windows."""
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
        return [file.path for file in self.loader.installed if not file.image.signed]

    @cached_property
    def with_executable_stack(self) -> list[str]:
        """The libraries that glibc 2.41 and later refuse to dlopen. A program may still have an executable stack."""
        if self.target.system == "musllinux":
            return []
        paths: set[str] = set()
        for start, load in self.loads:
            if start.image.kind == "executable":
                continue
            for path, library in load.loaded.items():
                if library.image.executable_stack:
                    paths.add(path)
        return sorted(paths)

    def is_used(self, path: str) -> bool:
        """Return whether a file is certain to be used, or is loaded by a binary that is."""
        starts = self._starts_that_need(path)
        return any(not self.caveat_on_use(start) for start in starts)

    def _starts_that_need(self, path: str) -> list[InstalledBinary]:
        """Return the starts whose loading also loads a file, with or without help from Python code."""
        return [start for start, load in self.loads if path in load.loaded]
