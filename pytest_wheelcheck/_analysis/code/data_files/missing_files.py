"""Decides which absent paths the code needs, and how certain that is."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ...._globs import is_glob
from ...._wheel.layout import parents
from ...._wheel.names import words_of
from ..imports.usage import Exposure, usage_of
from ..program import Program
from . import outside
from .accesses import PathAccess
from .actions import Action
from .generators import generators_of
from .inventory import DATA_FOLDERS, NOT_SHIPPED, USERS_FOLDERS, Inventory
from .literals import Literals
from .search import search
from .shipped import fixed_folder, is_root_or_above, suffix_of, top_folder

# These actions fail if the path is absent. The other actions in `_VERBS` only suggest that the path is needed.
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
# An optional file with one of these suffixes may be a settings file that the user is meant to create.
_SETTINGS = frozenset(".cfg .conf .config .ini .json .toml .txt .yaml .yml .md .rst .info .version".split())
_DOWNLOADERS = ("urllib.request", "requests", "httpx", "pooch", "huggingface_hub", "gdown")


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


class _Tests(NamedTuple):
    """What the code's tests of whether an absent path exists have to say, anywhere in the wheel.

    exist: there is such a test.
    find_a_shipped_file: one of them tries several candidates, of which one is shipped.
    may_download: one of them is in a module that imports a library for downloads.
    """

    exist: bool
    find_a_shipped_file: bool
    may_download: bool


def missing_files(program: Program) -> Iterator[MissingFile]:
    """Yield each use of an absent path that is worth reporting."""
    return _MissingFileFinder(program).missing_files()


def read_from_working_folder(program: Program) -> Iterator[MissingFile]:
    """Yield calls such as `open("demo/data.json")`, which work only if the working folder is the checkout."""
    package, accesses = search(program)
    for access in accesses:
        is_needed = access.action is Action.READS_FROM_WORKING_FOLDER and access.protection != "optional"
        if is_needed and program.layout.is_package(top_folder(access.path)):
            yield MissingFile(access.path, package.modules[access.module].path, access.line, "opens")


class _MissingFileFinder:
    """Decides about each absent path, from all the accesses to it."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._package, accesses = search(program)
        self._shipped = self._package.shipped
        self._inventory = Inventory(self._shipped, self._package.platforms)
        self._literals_by_module: dict[str, Literals] = {}
        self._downloading_modules: dict[str, bool] = {}
        by_pattern: dict[str, list[PathAccess]] = {}
        for access in accesses:
            if access.action is not Action.READS_FROM_WORKING_FOLDER:
                by_pattern.setdefault(access.pattern, []).append(access)
        self._by_pattern = {pattern: group for pattern, group in by_pattern.items() if self._is_a_path(pattern)}

    def missing_files(self) -> Iterator[MissingFile]:
        for pattern, accesses in self._by_pattern.items():
            if self._is_absent(pattern, accesses) and not self._inventory.is_for_another_system(pattern):
                yield from self._reportable_uses(pattern, accesses)

    def _is_a_path(self, pattern: str) -> bool:
        """Return whether a string can be the path of one file or folder.

        It cannot if it has a separator, as in 'a.txt,b.txt' and 'lib.so:function', or if it continues past a shipped
        file, as in 'a.zip/member'.
        """
        has_separator = any(separator in pattern for separator in ":;,")
        return not has_separator and not any(folder in self._shipped.files for folder in parents(pattern))

    def _is_absent(self, pattern: str, accesses: list[PathAccess]) -> bool:
        """Return whether the wheel lacks a path. A data package that is read but holds no data counts as absent."""
        if not self._shipped.has(pattern):
            return True
        return self._inventory.is_empty_data_package(pattern) and any(access.action in _USES for access in accesses)

    def _reportable_uses(self, pattern: str, accesses: list[PathAccess]) -> Iterator[MissingFile]:
        """Yield a `MissingFile` for each access to an absent path that the rest of the code does not explain."""
        tests = self._tests_of(pattern)
        absent_name = posixpath.basename(self._shipped.gap(pattern))
        writers = self._writers(pattern, accesses)
        # If code that never runs uses this path, a constant that holds the path or a test for it may exist only for
        # that code. So only the accesses that would really fail are considered.
        if any(access.action is Action.UNREACHED for access in accesses):
            accesses = [access for access in accesses if access.action in _USES]
        for access in accesses:
            if access.action not in _VERBS:
                continue
            caveat = self._caveat(pattern, access, tests)
            if caveat is None:
                continue
            # The wheel's own code may create the path. If the access might not fail anyway, any such write is enough to
            # drop the finding. If the access is certain to fail, the write must be able to run first.
            is_certain = access.action in _USES and not caveat and not tests.exist and access.protection != "optional"
            if writers and not is_certain:
                continue
            if any(self._may_run_before(writer, access) for writer in writers):
                continue
            path = self._package.modules[access.module].path
            spells_name = self._literals_of(access.module).contain(absent_name)
            yield MissingFile(pattern, path, access.line, _VERBS[access.action], caveat, spells_name)

    def _tests_of(self, pattern: str) -> _Tests:
        places = {(test.module, test.line) for test in self._related_accesses(pattern, Action.TESTS)}
        return _Tests(
            exist=bool(places),
            find_a_shipped_file=any(place in self._lines_testing_shipped for place in places),
            may_download=any(self._imports_a_downloader(module) for module, _ in places),
        )

    def _writers(self, pattern: str, accesses: list[PathAccess]) -> list[PathAccess]:
        """Return the accesses that may create a path after the wheel is installed.

        A writer in a module that nothing imports does not count, unless that module also uses the path. Such a module
        runs before the release, so its output must be shipped. Of the writers that `_may_run_before` cannot tell apart,
        only one is returned.
        """
        using_modules = {access.module for access in accesses if access.action is not Action.WRITES}
        distinct = {(each.module, each.on_import): each for each in self._related_accesses(pattern, Action.WRITES)}
        writers = []
        for writer in distinct.values():
            if writer.module in using_modules or self._is_imported(writer.module):
                writers.append(writer)
        return writers

    def _may_run_before(self, writer: PathAccess, reader: PathAccess) -> bool:
        """Return whether the code that writes a file may run before the code that reads it.

        It cannot if the read is unconditional at import time, and the write is in a function that can be called only
        after that import: one in the same module, or anywhere if importing the package runs the read.
        """
        if writer.on_import or not reader.on_import or reader.protection:
            return True
        return writer.module != reader.module and reader.module not in self._program.on_import

    def _is_imported(self, module: str) -> bool:
        return module in self._program.on_import or bool(self._program.imports_of(module))

    def _related_accesses(self, pattern: str, action: Action) -> Iterator[PathAccess]:
        """Yield the accesses of one kind to an absent path, to something in it, or to an absent folder around it."""
        index = self._by_action[action]
        for other in index.overlapping(pattern):
            yield from index.accesses[other]

    @cached_property
    def _by_action(self) -> dict[Action, _AccessIndex]:
        """The accesses, grouped by action, in which to look for a test or a write of an absent path."""
        by_action = {action: _AccessIndex() for action in Action}
        for pattern, accesses in self._by_pattern.items():
            # An access to a shipped folder, or to 'folder/*', says nothing about any one file in it.
            is_shipped_folder = pattern.removesuffix("/*") in self._shipped.folders
            if is_shipped_folder or is_root_or_above(fixed_folder(f"{pattern}/")):
                continue
            for access in accesses:
                by_action[access.action].add(pattern, access)
        return by_action

    def _literals_of(self, module: str) -> Literals:
        if module not in self._literals_by_module:
            self._literals_by_module[module] = Literals(self._package.outline(module))
        return self._literals_by_module[module]

    def _caveat(self, pattern: str, access: PathAccess, tests: _Tests) -> str | None:
        """Return why the code may work without a path: '' if it cannot, and None if there is nothing to report."""
        is_used = access.action in _USES
        is_tested_first = tests.exist and access.action is not Action.REQUIRES
        is_optional = access.protection == "optional" or is_tested_first
        if self._program.is_auxiliary(access.module) and (access.protection or not is_used):
            # Vendored code and test helpers have many features that the package never uses, so only a certain failure
            # in them is reported.
            return None
        if not self._shipped.is_inside(pattern):
            if self._is_data_above_the_package(pattern, access, tests):
                return ""
            return self._caveat_outside(pattern, access) if is_used and not is_optional else None
        if tests.find_a_shipped_file and not self._inventory.lacks_libraries_for(pattern):
            return None
        if is_optional and self._inventory.has_library_elsewhere(pattern):
            return None
        if access.module in self._generators:
            return "that module makes shipped files, and may run only before a release" if is_used else None
        if usage_of(self._program).is_dead(access.module):
            return "that module is private, and nothing public imports it" if is_used else None
        if is_used and not is_optional:
            return self._caveat_of_use(pattern, access)
        return self._caveat_of_uncertain_need(pattern, access, tests, is_optional)

    def _caveat_of_use(self, pattern: str, access: PathAccess) -> str:
        """Return why code that reads, lists or runs an absent path may still work, or '', which is the usual result."""
        if access.action is Action.LISTS and self._may_find_nothing(pattern):
            return "it only searches, and may be meant to find nothing"
        # One line may handle several file names, from a dictionary or from different callers. If it opens them only
        # under a condition, some of the names may never be opened, and those files need not exist.
        is_one_of_several = access.is_passed_on or (access.module, access.line) in self._lines_using_shipped
        is_conditional = bool(access.protection) or access.action is Action.RUNS
        if is_one_of_several and is_conditional and self._inventory.has_similar_file(pattern):
            return "it does so only under a condition"
        return ""

    def _may_find_nothing(self, pattern: str) -> bool:
        """Return whether a listing may rightly be empty: its folder is for users' files, or it searches subfolders."""
        folder = fixed_folder(pattern)
        if folder in self._shipped.folders and not {"user", "custom"}.isdisjoint(words_of(folder)):
            return True
        return "*/" in pattern and not self._inventory.lacks_all_of_its_kind(pattern)

    def _caveat_of_uncertain_need(
        self, pattern: str, access: PathAccess, tests: _Tests, is_optional: bool
    ) -> str | None:
        """Judge an absent path that the code can do without, or that it only stores or returns.

        Return '' if the wheel's files suggest that the build left data out, as when no file has that suffix. Otherwise
        return why the absence may be harmless, or None if it is not worth reporting.
        """
        suffix = suffix_of(pattern)
        seems_forgotten = self._inventory.lacks_all_of_its_kind(pattern)
        if not seems_forgotten and not tests.exist:
            seems_forgotten = self._inventory.lacks_all_data(pattern, is_optional)
        may_be_user_settings = is_optional and suffix in _SETTINGS
        if seems_forgotten and not may_be_user_settings and not self._may_be_unused_constant(pattern, access):
            if suffix and tests.may_download:
                return "it may download it instead"
            return ""
        if suffix in NOT_SHIPPED or (is_optional and access.action not in _USES):
            return None
        if access.action is Action.REQUIRES:
            # The code raises an error only if several candidates are all absent, and it may find one of the others.
            return None
        if is_optional:
            return "it also works without the file"
        return "no code was found that reads it"

    def _is_run_by_users(self, module: str) -> bool:
        """Return whether importing the package, or running one of its scripts, imports a module."""
        return any(route.exposure >= Exposure.SCRIPT for route in usage_of(self._program).routes(module))

    def _imports_a_downloader(self, module: str) -> bool:
        if module not in self._downloading_modules:
            pairs = product(self._program.imports(module), _DOWNLOADERS)
            self._downloading_modules[module] = any(imported.asks_for(downloader) for imported, downloader in pairs)
        return self._downloading_modules[module]

    def _may_be_unused_constant(self, pattern: str, access: PathAccess) -> bool:
        """Return whether an access only stores a folder in a constant, in a package whose other data is shipped."""
        is_constant = access.action is Action.KEEPS and access.on_import and not suffix_of(pattern)
        return is_constant and bool(self._shipped.data_below(top_folder(pattern)))

    def _caveat_outside(self, pattern: str, access: PathAccess) -> str | None:
        """Judge a use of a path outside the wheel's packages, such as '../README.md', which only a checkout has.

        Return '' if users are certain to be affected, as by a read at import time. Otherwise the code may be a tool for
        developers: return a caveat that says so, or None if the path has no suffix.
        """
        if access.on_import and not access.protection:
            return ""
        first_folder, slash, _ = pattern.lstrip("./").partition("/")
        is_data = bool(slash) and first_folder in DATA_FOLDERS
        if is_data and not access.protection and self._is_run_by_users(access.module):
            return ""
        return "it may be meant only for a checkout" if suffix_of(pattern) else None

    def _is_data_above_the_package(self, pattern: str, access: PathAccess, tests: _Tests) -> bool:
        """Return whether the code takes its data from a folder that only a checkout has, after testing that it exists.

        Once the wheel is installed the test fails, and the code silently goes without its data.
        """
        is_read_after_a_test = tests.exist and access.action in (Action.READS, Action.LISTS)
        if not is_read_after_a_test or not self._is_run_by_users(access.module):
            return False
        folder = outside.data_folder(pattern, is_listed=access.action is Action.LISTS)
        if not folder or folder in USERS_FOLDERS or outside.may_be_installed(self._program, folder):
            return False
        # If the wheel ships a folder of the same name, such as 'demo/_recipes' for '../recipes', the code probably uses
        # the outer folder only during development.
        has_copy = any(posixpath.basename(shipped).strip("_") == folder for shipped in self._shipped.folders)
        return not has_copy and not tests.find_a_shipped_file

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
        """Return the module and line of each access that does one of these actions with a shipped file."""
        lines: set[tuple[str, int]] = set()
        for pattern, accesses in self._by_pattern.items():
            if not self._shipped.matching(pattern):
                continue
            for access in accesses:
                if access.action in actions:
                    lines.add((access.module, access.line))
        return lines


class _AccessIndex:
    """Accesses by their pattern. It finds the patterns that overlap a path without trying each of them."""

    def __init__(self) -> None:
        self.accesses: dict[str, list[PathAccess]] = {}
        self._patterns_inside: dict[str, list[str]] = {}
        self._globs: list[str] = []

    def add(self, pattern: str, access: PathAccess) -> None:
        if pattern not in self.accesses:
            for folder in parents(pattern):
                self._patterns_inside.setdefault(folder, []).append(pattern)
            if is_glob(pattern):
                self._globs.append(pattern)
        self.accesses.setdefault(pattern, []).append(access)

    def overlapping(self, path: str) -> list[str]:
        """Return the patterns that lie inside a path, or that match the path or a folder above it."""
        patterns = set(self._patterns_inside.get(path, ()))
        for place in (path, *parents(path)):
            if place in self.accesses:
                patterns.add(place)
            patterns.update(glob for glob in self._globs if fnmatchcase(place, glob))
        return sorted(patterns)
