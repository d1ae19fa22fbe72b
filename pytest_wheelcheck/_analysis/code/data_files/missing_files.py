"""Decides which absent paths the code needs, and how certain that is."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from ...._wheel.layout import library_stem, parents
from ...._wheel.names import words_of
from ..imports.usage import Exposure, usage_of
from ..program import Program
from . import outside
from .actions import Action
from .generators import generators_of
from .search import search
from .shipped import fixed_folder, suffix_of
from .trace import PathAccess

_USES = (Action.READS, Action.LISTS, Action.RUNS, Action.REQUIRES)
_VERBS = {
    Action.READS: "loads",
    Action.LISTS: "looks in",
    Action.RUNS: "runs",
    Action.REQUIRES: "fails without",
    Action.NAMES: "names",
    Action.KEEPS: "names",
    Action.TESTS: "looks for",
}
# Files with these suffixes are created at run time, or exist only in a checkout.
_NOT_SHIPPED = frozenset(
    ".py .pyc .pyo .pyi .typed .log .lock .pid .tmp .db .sqlite .sqlite3 .env .git .pth .cache .bak .sock".split()
)
# An optional file with one of these suffixes may be a settings file that the user is meant to create.
_SETTINGS = frozenset(".cfg .conf .config .ini .json .toml .txt .yaml .yml .md .rst .info .version".split())
_DOWNLOADERS = ("urllib.request", "requests", "httpx", "pooch", "huggingface_hub", "gdown")
_SYSTEM_OF = {".dll": "windows", ".exe": "windows", ".pyd": "windows", ".lib": "windows", ".dylib": "macos"}
_NATIVE = frozenset([*_SYSTEM_OF, ".so", ".a"])
# Code that passes these to a compiler often tries several folders, so one absent candidate means little.
_FOR_LINKERS = (".a", ".lib")
# Last words in the name of a folder that exists to hold package data.
_DATA_FOLDERS = frozenset(
    "template templates static assets data schema schemas resources fonts icons images locale locales translations "
    "themes prompts share www dist frontend".split()
)
# Last words in the name of a folder that users, or the program itself, may fill.
_USERS_FOLDERS = frozenset(
    "cache caches conf config configs custom local log logs output plugin plugins settings temp tmp user".split()
)


class MissingFile(NamedTuple):
    """An absent file or folder, and a line of code that uses it.

    pattern: the absent path, in which '*' stands for a part that is unknown until the code runs.
    path, line: where the code is.
    verb: what the code does, as a message says it: 'loads'.
    caveat: why the code may work without the file, or '' if it cannot.
    spells_name: the module has the name as a literal, and does not just get the path from another module.
    """

    pattern: str
    path: str
    line: int
    verb: str
    caveat: str = ""
    spells_name: bool = True


def missing_files(program: Program) -> Iterator[MissingFile]:
    """Yield each use of an absent path that is worth reporting."""
    return _Judge(program).needs()


def read_from_working_folder(program: Program) -> Iterator[MissingFile]:
    """Yield calls such as `open("demo/data.json")`, which work only if the working folder is the checkout."""
    package, accesses = search(program)
    for access in accesses:
        is_needed = access.action is Action.READS_FROM_WORKING_FOLDER and access.protection != "optional"
        if is_needed and program.layout.is_package(access.path.partition("/")[0]):
            yield MissingFile(access.path, package.modules[access.module].path, access.line, "opens")


class _Judge:
    """Decides about each absent path, from all the accesses to it."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._package, accesses = search(program)
        self._shipped = self._package.shipped
        self._by_pattern: dict[str, list[PathAccess]] = {}
        for access in accesses:
            if access.action is not Action.READS_FROM_WORKING_FOLDER and self._is_a_path(access.pattern):
                self._by_pattern.setdefault(access.pattern, []).append(access)

    def needs(self) -> Iterator[MissingFile]:
        for pattern, accesses in self._by_pattern.items():
            if self._is_absent(pattern, accesses) and not self._is_for_another_system(pattern):
                yield from self._reportable_uses(pattern, accesses)

    def _is_a_path(self, pattern: str) -> bool:
        """Return False for a list of paths, and for a path with more after it, such as 'library.so:function'."""
        has_more = any(mark in pattern for mark in ":;,")
        return not has_more and not any(folder in self._shipped.files for folder in parents(pattern))

    def _is_absent(self, pattern: str, accesses: list[PathAccess]) -> bool:
        if self._shipped.has(pattern):
            return self._is_empty_data_package(pattern) and any(access.action in _USES for access in accesses)
        return True

    def _is_empty_data_package(self, pattern: str) -> bool:
        """Return whether a pattern is 'folder/*' for a subpackage that has only an __init__.py, and so is for data."""
        folder = fixed_folder(pattern)
        return pattern == f"{folder}/*" and self._has_only_init(folder)

    def _has_only_init(self, folder: str) -> bool:
        return "/" in folder and self._shipped.below(folder) == [f"{folder}/__init__.py"]

    def _is_for_another_system(self, pattern: str) -> bool:
        suffix, platforms = suffix_of(pattern), self._package.platforms
        if "pure" in platforms or suffix not in _NATIVE:
            return False
        return _SYSTEM_OF.get(suffix, "linux") not in platforms

    def _writers(self, pattern: str, accesses: list[PathAccess]) -> list[PathAccess]:
        """Return the accesses that may create a path after the wheel is installed.

        A writer in a module that nothing imports does not count: it runs before the release, so its output must ship.
        """
        users = {access.module for access in accesses if access.action is not Action.WRITES}
        writers = self._related(pattern, Action.WRITES)
        return [writer for writer in writers if writer.module in users or self._is_imported(writer.module)]

    def _may_come_first(self, writer: PathAccess, reader: PathAccess) -> bool:
        """Return whether a writer may run before a reader. No function runs before its module has been imported."""
        if writer.on_import or not reader.on_import or reader.protection:
            return True
        return writer.module != reader.module and reader.module not in self._program.on_import

    def _is_imported(self, module: str) -> bool:
        return module in self._program.on_import or bool(self._program.imports_of(module))

    def _related(self, pattern: str, action: Action) -> Iterator[PathAccess]:
        """Yield the accesses of one kind to an absent path, to something in it, or to an absent folder around it."""
        for other, accesses in self._absent_by_action.get(action, {}).items():
            if _overlap(pattern, other):
                yield from accesses

    @cached_property
    def _absent_by_action(self) -> dict[Action, dict[str, list[PathAccess]]]:
        found: dict[Action, dict[str, list[PathAccess]]] = {}
        for pattern, accesses in self._by_pattern.items():
            # An access to a shipped folder, or to 'folder/*', says nothing about any one file in it.
            if pattern.removesuffix("/*") not in self._shipped.folders and fixed_folder(f"{pattern}/").strip("./"):
                for access in accesses:
                    found.setdefault(access.action, {}).setdefault(pattern, []).append(access)
        return found

    def _reportable_uses(self, pattern: str, accesses: list[PathAccess]) -> Iterator[MissingFile]:
        tests = list(self._related(pattern, Action.TESTS))
        writers = self._writers(pattern, accesses)
        if any(access.action is Action.UNREACHED for access in accesses):
            accesses = [access for access in accesses if access.action in _USES]
        for access in accesses:
            caveat = self._caveat(pattern, access, tests) if access.action in _VERBS else None
            if caveat is None:
                continue
            # Any writer excuses an uncertain use. A certain use is excused only by a writer that may run before it.
            is_needed = access.action in _USES and not caveat and not tests and access.protection != "optional"
            if any(not is_needed or self._may_come_first(writer, access) for writer in writers):
                continue
            path = self._package.modules[access.module].path
            yield MissingFile(pattern, path, access.line, _VERBS[access.action], caveat, self._spells_name(access))

    def _spells_name(self, access: PathAccess) -> bool:
        name = posixpath.basename(self._shipped.gap(access.pattern))
        return any(
            step.operation == "text" and name in step.text for step in self._package.outline(access.module).steps
        )

    def _caveat(self, pattern: str, access: PathAccess, tests: list[PathAccess]) -> str | None:
        """Return why the code may work without a path: '' if it cannot, and None if there is nothing to report."""
        is_used = access.action in _USES
        is_optional = access.protection == "optional" or (bool(tests) and access.action is not Action.REQUIRES)
        if self._program.is_auxiliary(access.module) and (access.protection or not is_used):
            return None  # The package uses only a part of its vendored code and its test helpers.
        if not self._shipped.is_inside(pattern):
            if self._is_data_above_the_package(pattern, access, tests):
                return ""
            return self._caveat_outside(pattern, access) if is_used and not is_optional else None
        if self._finds_a_shipped_file(tests) and not self._lacks_library(pattern):
            return None
        if is_optional and self._has_library_elsewhere(pattern):
            return None
        if access.module in self._generators:
            return "that module makes shipped files, and may run only before a release" if is_used else None
        if usage_of(self._program).is_dead(access.module):
            return "that module is private, and nothing public imports it" if is_used else None
        if is_used and not is_optional:
            return self._caveat_of_use(pattern, access)
        may_be_the_users = is_optional and suffix_of(pattern) in _SETTINGS
        is_lost = self._is_kind_lost(pattern) or (not tests and self._is_all_data_lost(pattern, is_optional))
        if is_lost and not may_be_the_users and not self._may_be_left_over(pattern, access):
            if suffix_of(pattern) and any(self._downloads(test.module) for test in tests):
                return "it may download it instead"
            return ""
        if suffix_of(pattern) in _NOT_SHIPPED or (is_optional and not is_used):
            return None
        if access.action is Action.REQUIRES:
            return None  # The path is one of several that the code searches before it gives up.
        if is_optional:
            return "it also works without the file"
        return "no code was found that reads it"

    def _caveat_of_use(self, pattern: str, access: PathAccess) -> str:
        if access.action is Action.LISTS:
            folder = fixed_folder(pattern)
            is_for_users = folder in self._shipped.folders and not {"user", "custom"}.isdisjoint(words_of(folder))
            if is_for_users or ("*/" in pattern and not self._is_kind_lost(pattern)):
                return "it only searches, and may be meant to find nothing"
        # If a line gets several names, from a table or from callers, some may never reach the branch that reads them.
        is_one_of_several = access.is_passed_on or (access.module, access.line) in self._lines_using_shipped
        is_selective = bool(access.protection) or access.action is Action.RUNS
        if is_one_of_several and is_selective and self._has_similar_file(pattern):
            return "it does so only under a condition"
        return ""

    def _is_run_by_users(self, module: str) -> bool:
        return any(route.exposure >= Exposure.SCRIPT for route in usage_of(self._program).routes(module))

    def _downloads(self, module: str) -> bool:
        return any(any(map(found.asks_for, _DOWNLOADERS)) for found in self._program.imports(module))

    def _may_be_left_over(self, pattern: str, access: PathAccess) -> bool:
        """Whether this is only a constant for a folder, in a package whose other data is shipped."""
        is_constant = access.action is Action.KEEPS and access.on_import and not suffix_of(pattern)
        return is_constant and bool(self._shipped.data_below(pattern.partition("/")[0]))

    def _caveat_outside(self, pattern: str, access: PathAccess) -> str | None:
        """Do as `_caveat` does for a path outside the package. Only a checkout has it, so a read on import fails."""
        if access.on_import and not access.protection:
            return ""
        is_data = "/" in pattern.lstrip("./") and pattern.lstrip("./").partition("/")[0] in _DATA_FOLDERS
        if is_data and not access.protection and self._is_run_by_users(access.module):
            return ""
        return "it may be meant only for a checkout" if suffix_of(pattern) else None

    def _is_data_above_the_package(self, pattern: str, access: PathAccess, tests: list[PathAccess]) -> bool:
        """Whether the code takes its data from a folder of the checkout, behind a test that fails once installed."""
        if not tests or access.action not in (Action.READS, Action.LISTS) or not self._is_run_by_users(access.module):
            return False
        folder = outside.data_folder(pattern, is_listed=access.action is Action.LISTS)
        if not folder or folder in _USERS_FOLDERS or outside.may_be_installed(self._program, folder):
            return False
        # With a copy inside the package, the folder is only the place of that data during development.
        has_copy = any(posixpath.basename(each).strip("_") == folder for each in self._shipped.folders)
        return not has_copy and not self._finds_a_shipped_file(tests)

    def _finds_a_shipped_file(self, tests: list[PathAccess]) -> bool:
        """Return whether one of these tests tries several candidates, of which one is shipped."""
        return any((test.module, test.line) in self._lines_testing_shipped for test in tests)

    @cached_property
    def _generators(self) -> set[str]:
        return generators_of(self._program)

    @cached_property
    def _lines_testing_shipped(self) -> set[tuple[str, int]]:
        return self._lines_with_a_shipped_file([Action.TESTS])

    @cached_property
    def _lines_using_shipped(self) -> set[tuple[str, int]]:
        return self._lines_with_a_shipped_file(_USES)

    def _lines_with_a_shipped_file(self, actions: Collection[Action]) -> set[tuple[str, int]]:
        lines: set[tuple[str, int]] = set()
        for pattern, accesses in self._by_pattern.items():
            if self._shipped.matching(pattern):
                lines.update((access.module, access.line) for access in accesses if access.action in actions)
        return lines

    def _has_similar_file(self, pattern: str) -> bool:
        """Return whether the path's folder has another data file with the same suffix."""
        return any(path.endswith(suffix_of(pattern)) for path in self._shipped.data_below(fixed_folder(pattern)))

    def _is_kind_lost(self, pattern: str) -> bool:
        """Return whether a path is clearly data and the wheel has none of its kind, as after a forgotten setting."""
        suffix = suffix_of(pattern)
        if suffix in _NOT_SHIPPED or suffix in _FOR_LINKERS:
            return False
        if suffix:
            has_none = not self._shipped.has(f"{pattern.partition('/')[0]}/*{suffix}")
            return has_none or self._has_only_init(posixpath.dirname(pattern))
        is_for_data = not self._folder_words(pattern).isdisjoint(_DATA_FOLDERS)
        return is_for_data or self._is_empty_data_package(pattern) or self._lacks_library(pattern)

    def _lacks_library(self, pattern: str) -> bool:
        """Whether a folder is one for libraries, and the wheel has none although it is for one platform."""
        if "pure" in self._package.platforms or self._folder_words(pattern).isdisjoint(["lib", "libs"]):
            return False
        return not self._libraries

    def _has_library_elsewhere(self, pattern: str) -> bool:
        """Whether a path is one candidate for a library that the wheel has in another place, or in another build."""
        if suffix_of(pattern) in _NATIVE or ".so." in pattern:
            wanted = library_stem(posixpath.basename(pattern))
            shipped = filter(None, map(library_stem, self._libraries))
            return any(stem.startswith(wanted) or wanted.startswith(f"{stem}_") for stem in shipped)
        return bool(self._libraries) and not self._folder_words(pattern).isdisjoint(["lib", "libs"])

    @cached_property
    def _libraries(self) -> list[str]:
        """The names of the wheel's native files, wherever a repair tool put them."""
        names = map(posixpath.basename, self._shipped.files)
        return [name for name in names if suffix_of(name) in _NATIVE or ".so." in name]

    def _is_all_data_lost(self, pattern: str, is_optional: bool) -> bool:
        """Whether a folder is absent from a package that has no data at all."""
        if suffix_of(pattern) or self._shipped.data_below(pattern.partition("/")[0]):
            return False
        # An optional path without a suffix may be a marker file, such as `DEBUG`, and not a folder.
        may_be_a_switch = is_optional and not pattern.endswith("/*")
        return not may_be_a_switch and self._folder_words(pattern).isdisjoint(_USERS_FOLDERS)

    def _folder_words(self, pattern: str) -> set[str]:
        """The last word in the name of a folder, and of each absent one around it."""
        folder = pattern.rstrip("/*")
        absent = [folder, *(each for each in parents(folder) if each not in self._shipped.folders)]
        last_words: set[str] = set()
        for path in absent:
            last_words.update(words_of(posixpath.basename(path))[-1:])
        return last_words


def _overlap(pattern: str, other: str) -> bool:
    """Return whether `other` lies inside a path, or matches the path or a folder above it."""
    return pattern in parents(other) or any(fnmatchcase(each, other) for each in (pattern, *parents(pattern)))
