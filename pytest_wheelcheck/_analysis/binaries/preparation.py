"""What a package's Python code does to help the loader: opening a library first, or adding a folder to search."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from ... import _limits
from ..._wheel.layout import module_name
from ..._wheel.paths import Kind, kinds_of
from ..code.imports.statements import lineage
from ..code.parsing.conditions import last_name
from ..code.program import Program
from .loader import Placed
from .placement import base_name


class Means(Enum):
    """A way to help, by what it acts on."""

    OPEN = auto()
    OPEN_COMPUTED = auto()  # a library whose name the call does not spell out
    LIST_FOLDER = auto()
    ADD_FOLDER = auto()  # on Windows
    SET_ENVIRONMENT = auto()  # for a program that is started afterwards
    SHARE_SYMBOLS = auto()
    IMPORT_BY_PATH = auto()


_WORDS = {
    Means.OPEN: "CDLL PyDLL WinDLL LoadLibrary LoadLibraryW LoadLibraryExW dlopen load_library",
    Means.ADD_FOLDER: "add_dll_directory AddDllDirectory SetDllDirectoryW SetDllDirectoryA PATH",
    Means.SET_ENVIRONMENT: "LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH LD_PRELOAD",
    Means.SHARE_SYMBOLS: "RTLD_GLOBAL setdlopenflags",
    Means.IMPORT_BY_PATH: "spec_from_file_location ExtensionFileLoader load_dynamic",
}
_MEANS = {word: means for means, words in _WORDS.items() for word in words.split()}
_LISTING_WORDS = frozenset("glob iglob rglob listdir iterdir scandir walk".split())
_LONGEST_PATH = 256


class _Helper(NamedTuple):
    """A module that uses some of those means, with the parts of the paths that it spells."""

    folder: str
    means: frozenset[Means]
    parts: frozenset[str]
    is_unread: bool = False  # It could not be parsed, so it may name anything.

    def names_file(self, library: Placed) -> bool:
        """Code often adds the prefix and the suffix for each system, so `cog` names libcog.so.1."""
        stems = {_stem(base_name(library.path)), _stem(base_name(library.image.own_name))} - {""}
        return self.is_unread or any(_stem(part) in stems for part in self.parts)

    def names_folder(self, library: Placed) -> bool:
        """A folder beside the package is often named as `__name__ + ".libs"`."""
        if self.is_unread:
            return True
        name = base_name(library.folder).lower()
        return library.folder.endswith(f"/{self.folder}") or bool({name, f".{name.rpartition('.')[2]}"} & self.parts)


class Preparation:
    """Modules are read only when a question is asked, and only until it is answered."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._wheel = program.wheel
        self._found: list[_Helper] = []

    def uses(self, *means: Means) -> bool:
        return any(helper.means.intersection(means) for helper in self._helpers())

    def opens_by_name(self, library: Placed) -> bool:
        return any(Means.OPEN in helper.means and helper.names_file(library) for helper in self._helpers())

    def provides(self, library: Placed, *, windows: bool) -> bool:
        """Whether code opens the library or whatever is in its folder, or on Windows has that folder searched."""
        for helper in self._helpers():
            if windows and Means.ADD_FOLDER in helper.means and helper.names_folder(library):
                return True
            if Means.OPEN in helper.means and helper.names_file(library):
                return True
            if {Means.OPEN_COMPUTED, Means.LIST_FOLDER} <= helper.means and helper.names_folder(library):
                return True
        return False

    def is_imported(self, extension: Placed) -> bool:
        return bool(self._program.imports_of(self._module(extension)))

    def would_be_imported(self, file: Placed) -> bool:
        """Whether the code imports a module, and Python would try this file for it."""
        module = self._module(file)
        if self._wheel.layout.modules.get(module) != [file.path] or self._wheel.layout.has_folder(module):
            return False
        # `from package import name` takes what __init__ has under that name, which may be the library, opened.
        return self.is_imported(file) and not self.opens_by_name(file)

    def is_optional(self, extension: Placed) -> bool:
        """Whether the package imports it, and only where it survives an ImportError."""
        return self._program.is_optional(self._module(extension))

    def is_imported_before(self, first: Placed, second: Placed) -> bool:
        """Whether importing the package meets one extension before the other."""
        order = self._order_of_imports
        return order.get(self._module(first), len(order)) < order.get(self._module(second), len(order))

    def _module(self, extension: Placed) -> str:
        return module_name(self._wheel.layout.destination(extension.path)[1]) or ""

    @cached_property
    def _order_of_imports(self) -> dict[str, int]:
        program = self._program
        order: dict[str, int] = {}
        stack = program.roots[::-1]
        while stack:
            name = stack.pop()
            if name in order:
                continue
            order[name] = len(order)
            if name in program.modules:
                at_once = [each for each in program.imports(name) if not each.guard.deferred]
                for each in reversed(at_once):
                    if program.pythons - each.guard.skipped_on:
                        stack += [f"{each.module}.{last}" for last in reversed(each.names)]
                        stack += reversed(lineage(each.module))
        return order

    @cached_property
    def _unread(self) -> list[str]:
        """The outermost come last, to be read first: that is where packages do these things."""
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
        mentioned = {word for word in _MEANS if word.encode() in source}
        if not mentioned:
            return None
        parsed = self._program.parse(source)
        words, texts = _words_and_texts(parsed.tree)
        # What could not be parsed may do all that it mentions.
        means = {_MEANS[word] for word in mentioned if parsed.unread or word in words or word in texts}
        if not means:
            return None
        if Means.OPEN in means and (parsed.unread or _opens_a_computed_name(parsed.tree)):
            means.add(Means.OPEN_COMPUTED)
        if words & _LISTING_WORDS:
            means.add(Means.LIST_FOLDER)
        parts = frozenset(part for text in texts for part in text.lower().replace("\\", "/").split("/"))
        return _Helper(site_path.rpartition("/")[0], frozenset(means), parts, parsed.unread is not None)


def _words_and_texts(tree: ast.Module) -> tuple[set[str], set[str]]:
    """A module's identifiers, and those of its strings that may be paths."""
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
    for node in ast.walk(tree):  # which meets a call before its parts
        match node:
            case ast.Call(function, [ast.Constant(), *_]):
                plain.add(function)
            case ast.Call(function, [ast.Call(finder, [ast.Constant()]), *_]) if last_name(finder) == "find_library":
                plain.add(function)
            case ast.Name(word) | ast.Attribute(_, word) | ast.alias(word, str()):
                if _MEANS.get(word) is Means.OPEN and node not in plain:
                    return True
    return False


def _stem(name: str) -> str:
    """'libcog-1a2b.so.1' and 'libcog*' are 'cog'."""
    return name.lower().removeprefix("lib").partition(".")[0].partition("-")[0].rstrip("*")
