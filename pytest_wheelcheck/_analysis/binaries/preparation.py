"""Finds what a package's Python code does so that the dynamic loader finds its libraries.

It may preload a library with ctypes, for example, or add a folder to the DLL search path.
"""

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
    """An action of Python code that affects which libraries or symbols the dynamic loader finds."""

    OPEN = auto()  # The code opens a library with ctypes or cffi.
    OPEN_COMPUTED = auto()  # It opens a library whose name is not a literal.
    LIST_FOLDER = auto()  # It lists a folder, perhaps to open every library there.
    ADD_FOLDER = auto()  # It adds a folder to those that Windows searches for DLLs.
    SET_ENVIRONMENT = auto()  # It sets LD_LIBRARY_PATH or the like, for a program that it starts afterwards.
    SHARE_SYMBOLS = auto()  # It loads with RTLD_GLOBAL, so that later libraries see the symbols.
    IMPORT_BY_PATH = auto()  # It imports an extension module from a path, under any name.


def _words_for(kind: LoaderHelp, words: str) -> dict[str, LoaderHelp]:
    return dict.fromkeys(words.split(), kind)


# If a module uses one of these words as an identifier or a string, it is taken to perform that action.
_HELP_BY_WORD = {
    **_words_for(LoaderHelp.OPEN, "CDLL PyDLL WinDLL LoadLibrary LoadLibraryW LoadLibraryExW dlopen load_library"),
    **_words_for(LoaderHelp.ADD_FOLDER, "add_dll_directory AddDllDirectory SetDllDirectoryW SetDllDirectoryA PATH"),
    **_words_for(LoaderHelp.SET_ENVIRONMENT, "LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH LD_PRELOAD"),
    **_words_for(LoaderHelp.SHARE_SYMBOLS, "RTLD_GLOBAL setdlopenflags"),
    **_words_for(LoaderHelp.IMPORT_BY_PATH, "spec_from_file_location ExtensionFileLoader load_dynamic"),
}
_LISTING_WORDS = frozenset("glob iglob rglob listdir iterdir scandir walk".split())
_LONGEST_PATH = 256


class _HelperModule(NamedTuple):
    """A Python module that opens libraries or changes where the loader searches.

    `helps` are its actions. `parts` are its string literals, in lower case and split at slashes, so that they can be
    compared with the names of libraries and folders.
    """

    folder: str
    helps: frozenset[LoaderHelp]
    parts: frozenset[str]
    is_unread: bool = False  # The module could not be parsed, so it may name anything.

    def opens_by_name(self, library: InstalledBinary) -> bool:
        return LoaderHelp.OPEN in self.helps and self.names_file(library)

    def names_file(self, library: InstalledBinary) -> bool:
        """Return whether the module names a library. Code often adds the prefix and suffix, so "z" names libz.so.1."""
        stems = {library_stem(base_name(library.path)), library_stem(base_name(library.image.own_name))} - {""}
        return self.is_unread or any(library_stem(part) in stems for part in self.parts)

    def names_folder(self, library: InstalledBinary) -> bool:
        """Return whether this module is in the same folder as a library, or has that folder's name in a string."""
        if self.is_unread or library.folder.endswith(f"/{self.folder}"):
            return True
        name = base_name(library.folder).lower()
        # Code often names a folder such as demo.libs by its suffix alone, as in `__name__ + ".libs"`.
        suffix = f".{name.rpartition('.')[2]}"
        return name in self.parts or suffix in self.parts


class Preparation:
    """Answers questions about how the package's Python code loads binaries and prepares for that.

    Modules are parsed lazily, and the search stops at the first module that answers the question.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._wheel = program.wheel
        self._helpers_so_far: list[_HelperModule] = []

    def uses(self, *helps: LoaderHelp) -> bool:
        """Return whether any module gives the loader one of these kinds of help."""
        return any(helper.helps.intersection(helps) for helper in self._helpers())

    def opens_by_name(self, library: InstalledBinary) -> bool:
        """Return whether a module that uses ctypes or cffi names this library."""
        return any(helper.opens_by_name(library) for helper in self._helpers())

    def provides(self, library: InstalledBinary, *, windows: bool) -> bool:
        """Return whether the package's code makes a library available to the binaries that link it.

        The code may open the library by name, or open every file in its folder. On Windows it may also add that folder
        to the DLL search path.
        """
        for helper in self._helpers():
            if windows and LoaderHelp.ADD_FOLDER in helper.helps and helper.names_folder(library):
                return True
            if helper.opens_by_name(library):
                return True
            opens_a_whole_folder = {LoaderHelp.OPEN_COMPUTED, LoaderHelp.LIST_FOLDER} <= helper.helps
            if opens_a_whole_folder and helper.names_folder(library):
                return True
        return False

    def is_imported(self, extension: InstalledBinary) -> bool:
        return bool(self._program.imports_of(self._module(extension)))

    def would_be_imported(self, file: InstalledBinary) -> bool:
        """Return whether the code imports the module that this file is named for, and no other file provides it."""
        module = self._module(file)
        if self._wheel.layout.modules.get(module) != [file.path] or self._wheel.layout.has_folder(module):
            return False
        # After `_core = CDLL("_core.so")` in __init__.py, `from . import _core` gets that variable and imports nothing.
        return self.is_imported(file) and not self.opens_by_name(file)

    def is_optional(self, extension: InstalledBinary) -> bool:
        """Return whether the package imports an extension module, and always in a way that survives an ImportError."""
        return self._program.is_optional(self._module(extension))

    def is_imported_before(self, first: InstalledBinary, second: InstalledBinary) -> bool:
        """Return whether importing the package imports the `first` extension module before the `second`."""
        order = self._order_of_imports
        never = len(order)
        return order.get(self._module(first), never) < order.get(self._module(second), never)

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
    def _modules_to_read(self) -> list[str]:
        """A stack of the modules still to read. The outermost are on top, since packages set up loading there."""
        sources = [path for path in self._wheel.layout.site if path.endswith(".py")]
        return sorted(sources, key=lambda path: (path.count("/"), not path.endswith("__init__.py")), reverse=True)

    def _helpers(self) -> Iterator[_HelperModule]:
        """Yield the modules that help the loader: first those found by earlier calls, then more as they are read."""
        yield from tuple(self._helpers_so_far)
        while self._modules_to_read:
            if helper := self._read(self._modules_to_read.pop()):
                self._helpers_so_far.append(helper)
                yield helper

    def _read(self, site_path: str) -> _HelperModule | None:
        """Return what the module at a path does to open libraries or change search paths, or None if nothing."""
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
        used = mentioned if parsed.unread else mentioned & (words | texts)
        helps = {_HELP_BY_WORD[word] for word in used}
        if not helps:
            return None
        if LoaderHelp.OPEN in helps and (parsed.unread or _opens_a_computed_name(parsed.tree)):
            helps.add(LoaderHelp.OPEN_COMPUTED)
        if words & _LISTING_WORDS:
            helps.add(LoaderHelp.LIST_FOLDER)
        parts: set[str] = set()
        for text in texts:
            parts.update(text.lower().replace("\\", "/").split("/"))
        return _HelperModule(
            site_path.rpartition("/")[0], frozenset(helps), frozenset(parts), parsed.unread is not None
        )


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
    """Return whether a module may open a library whose name is not a literal.

    `CDLL("libc.so.6")` and `CDLL(find_library("c"))` open a known library. Any other use of CDLL may open anything.
    """
    called_with_a_literal = set()
    for node in ast.walk(tree):  # The walk visits a call before the name of its function.
        match node:
            case ast.Call(function, [ast.Constant(), *_]):
                called_with_a_literal.add(function)
            case ast.Call(function, [ast.Call(finder, [ast.Constant()]), *_]) if last_name(finder) == "find_library":
                called_with_a_literal.add(function)
            case ast.Name(word) | ast.Attribute(_, word) | ast.alias(word, str()):
                if _HELP_BY_WORD.get(word) is LoaderHelp.OPEN and node not in called_with_a_literal:
                    return True
    return False
