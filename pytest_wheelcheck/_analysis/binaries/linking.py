"""Predicts whether the installed wheel's binaries load, and which libraries, symbols and init functions they lack."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..._wheel.binaries.symbols import ANYWHERE, has_init
from ..._wheel.layout import is_extension, module_of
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
    """Loading `root` fails, since `dependent` needs a library that is shipped where the loader does not look."""

    root: InstalledBinary
    dependent: InstalledBinary
    library: str
    shipped: InstalledBinary
    caveat: str  # This is why the load may succeed after all, or "".


class Undefined(NamedTuple):
    """Loading `root` fails, since `dependent` uses symbols that `library` lacks.

    `library` is empty if the binary names no library for the symbols, and nothing that is loaded has them.
    """

    root: InstalledBinary
    dependent: InstalledBinary
    library: str
    symbols: tuple[str, ...]
    caveat: str


def linkings_of(wheel: WheelFile) -> list[Linking]:
    """Return a `Linking` for each target of the tags. They are cached for as long as the wheel exists."""
    if wheel not in _linkings:
        linkings = []
        for target in targets_of(wheel.tags):
            # Android, Pyodide and iOS are skipped, since their binaries are moved during installation. On iOS, each
            # library becomes a framework. The layout of the wheel therefore does not show what the loader will find.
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
        return {root.path: self.loader.load(root) for root in self.loader.roots}

    @cached_property
    def loads(self) -> list[tuple[InstalledBinary, LoadResult]]:
        """Each root binary, with the result of loading it.

        A root is an extension module, a program, or a library that nothing links. The result allows for libraries that
        the package's Python code preloads.
        """
        return [(root, self._load_with_help(root)) for root in self.loader.roots]

    def _load_with_help(self, root: InstalledBinary) -> LoadResult:
        """Simulate loading a binary, together with the shipped libraries that are preloaded by then, as with ctypes."""
        load = self._loads_without_help[root.path]
        preloaded: list[InstalledBinary] = []
        while True:  # Repeat, since a preloaded library may need further libraries.
            available = []
            for library in self._shipped_but_not_found(load):
                if library not in preloaded and self._is_preloaded(library, root):
                    available.append(library)
            if not available:
                return load
            preloaded += available
            load = self.loader.load(root, preloaded)

    def _shipped_but_not_found(self, load: LoadResult) -> Iterator[InstalledBinary]:
        for unmet in self.loader.out_of_reach(load):
            yield from self.loader.shipped_as(unmet.library)

    def _is_preloaded(self, library: InstalledBinary, root: InstalledBinary) -> bool:
        """Return whether a library is loaded already, or its folder is searched, by the time that `root` is loaded."""
        if root.image.kind == "executable":
            return False
        windows = self.target.format == "pe"
        if self.preparation.provides(library, windows=windows):
            return True
        for other in self._roots_that_load(library):
            # `other` brings the library into the process, which helps only if `other` is loaded first. A `root` that is
            # a plain library is taken to be a plugin, and a plugin is loaded after the binary that hosts it.
            if not root.binary.is_extension or self.preparation.opens_by_name(other):
                return True
            if self.preparation.is_imported_before(other, root):
                return True
        return False

    def _roots_that_load(self, library: InstalledBinary) -> list[InstalledBinary]:
        """Return the root binaries that bring this library into the Python process without any preloading."""
        # On Linux, the loader reuses a library that is already loaded only if its soname matches. A library that has no
        # soname and was opened by its path therefore does not satisfy a binary that links it by name.
        lacks_soname = self.target.format == "elf" and not library.image.own_name
        roots = []
        for root in self.loader.roots:
            if root.image.kind == "executable":
                continue
            if lacks_soname and root.path == library.path:
                continue
            if library.path in self._loads_without_help[root.path].loaded:
                roots.append(root)
        return roots

    @cached_property
    def unreachable(self) -> list[Unreachable]:
        """The libraries that are needed and shipped, but are not where the loader looks."""
        failures = []
        for root, load in self.loads:
            for dependent, library in self.loader.out_of_reach(load):
                shipped = self.loader.shipped_as(library)[0]
                caveat = self.caveat_on_use(root) or self._caveat_on_search(root, dependent, library, shipped)
                failures.append(Unreachable(root, dependent, library, shipped, caveat))
        return failures

    def caveat_on_use(self, root: InstalledBinary) -> str:
        """Return a caveat for the finding if nothing shows that this binary is ever loaded, and otherwise "".

        Extension modules, installed scripts and libraries that the code opens by name are sure to be loaded.
        """
        if root.binary.is_extension or self.wheel.layout.destination(root.path)[0] == "scripts":
            return ""
        if root.image.kind != "executable" and self.preparation.opens_by_name(root):
            return ""
        return "nothing shows how this file is used"

    def _caveat_on_search(
        self, root: InstalledBinary, dependent: InstalledBinary, library: str, shipped: InstalledBinary
    ) -> str:
        """Return why the loader may find the shipped library after all, or "" if there is no such reason."""
        windows = self.target.format == "pe"
        if windows and self.wheel.layout.destination(shipped.path)[0] != "site":
            return "it is installed outside site-packages, where some environments look"
        helps = [LoaderHelp.ADD_FOLDER if windows else LoaderHelp.SET_ENVIRONMENT]
        # A ctypes call with a computed name may preload the missing library. If `root` is a plain library, though, that
        # call most likely opens `root` itself.
        if root.binary.is_extension:
            helps.append(LoaderHelp.OPEN_COMPUTED)
        if self.preparation.uses(*helps) or self._has_pth_file():
            return "the package's code may load it first, or add its folder"
        for other in self._roots_that_load(shipped):
            if other.path != root.path and self.preparation.is_imported(other):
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
        for root, load in self.loads:
            for dependent in load.loaded.values():
                for library, symbols in self._lacking(dependent, load):
                    caveat = self.caveat_on_use(root) or self._caveat_on_symbols(root, library, symbols)
                    failures.append(Undefined(root, dependent, library, symbols, caveat))
        return failures

    def _lacking(self, dependent: InstalledBinary, load: LoadResult) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Yield the undefined symbols of `dependent`, grouped by the library that should export them.

        The library is `ANYWHERE` for symbols that the binary does not tie to a library.
        """
        for library, names in self._not_in_own_libraries(dependent, load).items():
            # An ELF binary names a library for each versioned symbol, but the loader accepts that symbol from any
            # loaded library. So all loaded libraries are searched, as they are for a symbol that names no library.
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
        """Return a binary's imported symbols that neither Python nor the shipped libraries that it links export.

        They are grouped by the library that should export them. The result is cached, since many modules may load the
        same library.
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
        """Compute the items of `_not_in_own_libraries`.

        `linked` maps each linked library's name to the shipped file.
        """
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

    def _caveat_on_symbols(self, root: InstalledBinary, library: str, symbols: tuple[str, ...]) -> str:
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
        """Return whether only optional extension modules need this file.

        The package survives if those fail to import.
        """
        roots = self._roots_that_need(path)
        return bool(roots) and all(map(self._is_optional_module, roots))

    def _is_optional_module(self, root: InstalledBinary) -> bool:
        return root.binary.is_extension and self.preparation.is_optional(root)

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
        """Return whether a file may be used without being imported under its own name.

        Another binary may link it, or the code may open it with ctypes or import it from a path.
        """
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
        for root, load in self.loads:
            if root.image.kind == "executable":
                continue
            for path, library in load.loaded.items():
                if library.image.executable_stack:
                    paths.add(path)
        return sorted(paths)

    def is_used(self, path: str) -> bool:
        """Return whether the package is sure to load this file, directly or as a dependency of another binary."""
        roots = self._roots_that_need(path)
        return any(not self.caveat_on_use(root) for root in roots)

    def _roots_that_need(self, path: str) -> list[InstalledBinary]:
        """Return the root binaries that are this file or depend on it, directly or not. Preloaded libraries count."""
        return [root for root, load in self.loads if path in load.loaded]
