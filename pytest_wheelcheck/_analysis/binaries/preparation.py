"""What a package's Python code does to help the loader: opening a library first, or adding a folder to search."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from ... import _limits
from ..._wheel.layout import library_stem, module_name
from ..._wheel.paths import Kind, kinds_of
from ..code.imports.statements import lineage
from ..code.parsing.conditions import last_name
from ..code.program import Program
from .loader import InstalledBinary
from .placement import base_name


class LoaderHelp(Enum):
    """A way in which Python code can help the loader."""

    OPEN = auto()  # with ctypes or cffi
    OPEN_COMPUTED = auto()  # a library whose name the call does not spell out
    LIST_FOLDER = auto()
    ADD_FOLDER = auto()  # on Windows
    SET_ENVIRONMENT = auto()  # for a program that is started afterwards
    SHARE_SYMBOLS = auto()
    IMPORT_BY_PATH = auto()


_WORDS = {
    LoaderHelp.OPEN: "CDLL PyDLL WinDLL LoadLibrary LoadLibraryW LoadLibraryExW dlopen load_library",
    LoaderHelp.ADD_FOLDER: "add_dll_directory AddDllDirectory SetDllDirectoryW SetDllDirectoryA PATH",
    LoaderHelp.SET_ENVIRONMENT: "LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH LD_PRELOAD",
    LoaderHelp.SHARE_SYMBOLS: "RTLD_GLOBAL setdlopenflags",
    LoaderHelp.IMPORT_BY_PATH: "spec_from_file_location ExtensionFileLoader load_dynamic",
}
_HELP_BY_WORD = {word: helps for helps, words in _WORDS.items() for word in words.split()}
_LISTING_WORDS = frozenset("glob iglob rglob listdir iterdir scandir walk".split())
_LONGEST_PATH = 256


class _Helper(NamedTuple):
    """A module that helps the loader. `parts` are its string literals, in lower case and split at slashes."""

    folder: str
    helps: frozenset[LoaderHelp]
    parts: frozenset[str]
    is_unread: bool = False  # It could not be parsed, so it may name anything.

    def names_file(self, library: InstalledBinary) -> bool:
        """Code often adds the prefix and the suffix for each system, so `cog` names libcog.so.1."""
        stems = {library_stem(base_name(library.path)), library_stem(base_name(library.image.own_name))} - {""}
        return self.is_unread or any(library_stem(part) in stems for part in self.parts)

    def names_folder(self, library: InstalledBinary) -> bool:
        """A folder beside the package is often named as `__name__ + ".libs"`."""
        if self.is_unread:
            return True
        name = base_name(library.folder).lower()
        return library.folder.endswith(f"/{self.folder}") or bool({name, f".{name.rpartition('.')[2]}"} & self.parts)


class Preparation:
    """Answers questions on how the package prepares for loading. Modules are read lazily, until one answers."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._wheel = program.wheel
        self._found: list[_Helper] = []

    def uses(self, *helps: LoaderHelp) -> bool:
        return any(helper.helps.intersection(helps) for helper in self._helpers())

    def opens_by_name(self, library: InstalledBinary) -> bool:
        return any(LoaderHelp.OPEN in helper.helps and helper.names_file(library) for helper in self._helpers())

    def provides(self, library: InstalledBinary, *, windows: bool) -> bool:
        """Whether code opens the library or whatever is in its folder, or on Windows has that folder searched."""
        for helper in self._helpers():
            if windows and LoaderHelp.ADD_FOLDER in helper.helps and helper.names_folder(library):
                return True
            if LoaderHelp.OPEN in helper.helps and helper.names_file(library):
                return True
            if {LoaderHelp.OPEN_COMPUTED, LoaderHelp.LIST_FOLDER} <= helper.helps and helper.names_folder(library):
                return True
        return False

    def is_imported(self, extension: InstalledBinary) -> bool:
        return bool(self._program.imports_of(self._module(extension)))

    def would_be_imported(self, file: InstalledBinary) -> bool:
        """Whether the code imports a module, and Python would try this file for it."""
        module = self._module(file)
        if self._wheel.layout.modules.get(module) != [file.path] or self._wheel.layout.has_folder(module):
            return False
        # If __init__ opens the file with ctypes and keeps it under the same name, an import gets that object instead.
        return self.is_imported(file) and not self.opens_by_name(file)

    def is_optional(self, extension: InstalledBinary) -> bool:
        """Whether the package imports it, and only where it survives an ImportError."""
        return self._program.is_optional(self._module(extension))

    def is_imported_before(self, first: InstalledBinary, second: InstalledBinary) -> bool:
        """Whether importing the package imports the `first` extension module before the `second`."""
        order = self._order_of_imports
        return order.get(self._module(first), len(order)) < order.get(self._module(second), len(order))

    def _module(self, extension: InstalledBinary) -> str:
        return module_name(self._wheel.layout.destination(extension.path)[1]) or ""

    @cached_property
    def _order_of_imports(self) -> dict[str, int]:
        """The position of each module in the order in which importing the top-level packages imports them."""
        program = self._program
        order: dict[str, int] = {}
        stack = program.roots[::-1]
        while stack:
            name = stack.pop()
            if name in order:
                continue
            order[name] = len(order)
            if name not in program.modules:
                continue
            imported = []
            for statement in program.imports(name):
                runs_on_import = not statement.guard.deferred and program.pythons - statement.guard.skipped_on
                if runs_on_import:
                    imported += lineage(statement.module)
                    imported += [f"{statement.module}.{last}" for last in statement.names]
            stack += reversed(imported)
        return order

    @cached_property
    def _unread(self) -> list[str]:
        """A stack of the modules still to read. The outermost are on top, since packages set up loading there."""
        sources = [path for path in self._wheel.layout.site if path.endswith(".py")]
        return sorted(sources, key=lambda path: (path.count("/"), not path.endswith("__init__.py")), reverse=True)

    def _helpers(self) -> Iterator[_Helper]:
        yield from tuple(self._found)
        while self._unread:
            if helper := self._read(self._unread.pop()):
                self._found.append(helper)
                yield helper

    def _read(self, site_path: str) -> _Helper | None:
        path = self._wheel.layout.site[site_path]
        if kinds_of(site_path) & Kind.TEST or self._wheel.archive.files[path].file_size > _limits.SOURCE_SIZE:
            return None
        source = self._wheel.archive.read(path)
        mentioned = {word for word in _HELP_BY_WORD if word.encode() in source}
        if not mentioned:
            return None
        parsed = self._program.parse(source)
        words, texts = _words_and_texts(parsed.tree)
        # A module that could not be parsed is assumed to use every function that it mentions.
        helps = {_HELP_BY_WORD[word] for word in mentioned if parsed.unread or word in words or word in texts}
        if not helps:
            return None
        if LoaderHelp.OPEN in helps and (parsed.unread or _opens_a_computed_name(parsed.tree)):
            helps.add(LoaderHelp.OPEN_COMPUTED)
        if words & _LISTING_WORDS:
            helps.add(LoaderHelp.LIST_FOLDER)
        parts: set[str] = set()
        for text in texts:
            parts.update(text.lower().replace("\\", "/").split("/"))
        return _Helper(site_path.rpartition("/")[0], frozenset(helps), frozenset(parts), parsed.unread is not None)


def _words_and_texts(tree: ast.Module) -> tuple[set[str], set[str]]:
    """Return a module's identifiers, and its string literals that are short enough to be paths."""
    words, texts = set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(word) | ast.Attribute(_, word) | ast.alias(word):
                words.add(word)
            case ast.Constant(str() as text) if len(text) < _LONGEST_PATH:
                texts.add(text)
    return words, texts


def _opens_a_computed_name(tree: ast.Module) -> bool:
    """`CDLL("libc.so.6")` and `CDLL(find_library("c"))` open nothing else. Any other use may open anything."""
    plain = set()
    for node in ast.walk(tree):  # The walk visits a call before the name of its function.
        match node:
            case ast.Call(function, [ast.Constant(), *_]):
                plain.add(function)
            case ast.Call(function, [ast.Call(finder, [ast.Constant()]), *_]) if last_name(finder) == "find_library":
                plain.add(function)
            case ast.Name(word) | ast.Attribute(_, word) | ast.alias(word, str()):
                if _HELP_BY_WORD.get(word) is LoaderHelp.OPEN and node not in plain:
                    return True
    return False
