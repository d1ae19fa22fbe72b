"""Which of the absent paths that the code touches it needs, and how sure that is."""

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
from .trace import Touch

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
# Suffixes of what programs make as they run, or of what only a checkout has.
_NOT_SHIPPED = frozenset(
    ".py .pyc .pyo .pyi .typed .log .lock .pid .tmp .db .sqlite .sqlite3 .env .git .pth .cache .bak .sock".split()
)
# A file of these kinds that the code can do without may well be one for the user to put there.
_SETTINGS = frozenset(".cfg .conf .config .ini .json .toml .txt .yaml .yml .md .rst .info .version".split())
_DOWNLOADERS = ("urllib.request", "requests", "httpx", "pooch", "huggingface_hub", "gdown")
_SYSTEM_OF = {".dll": "windows", ".exe": "windows", ".pyd": "windows", ".lib": "windows", ".dylib": "macos"}
_NATIVE = frozenset([*_SYSTEM_OF, ".so", ".a"])
# Code looks for these to hand them to a compiler, in one folder after another.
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


class Need(NamedTuple):
    """An absent path and the line that wants it. `doubt` says why the code may do without; empty if it cannot."""

    pattern: str
    path: str
    line: int
    verb: str
    doubt: str = ""
    spells_name: bool = True  # The module has the name as a literal, and does not just get the path from another.


def missing_files(program: Program) -> Iterator[Need]:
    """In a pattern, '*' stands for what is not known until the code runs."""
    return _Judge(program).needs()


def read_from_working_folder(program: Program) -> Iterator[Need]:
    """Paths that start with the name of one of the wheel's packages, and are opened as they stand."""
    package, touches = search(program)
    for touch in touches:
        is_needed = touch.action is Action.READS_FROM_WORKING_FOLDER and touch.protection != "optional"
        if is_needed and program.layout.is_package(touch.path.partition("/")[0]):
            yield Need(touch.path, package.modules[touch.module].path, touch.line, "opens")


class _Judge:
    """Weighs all that the code does with each absent path."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._package, touches = search(program)
        self._shipped = self._package.shipped
        self._by_pattern: dict[str, list[Touch]] = {}
        for touch in touches:
            if touch.action is not Action.READS_FROM_WORKING_FOLDER and self._is_a_path(touch.pattern):
                self._by_pattern.setdefault(touch.pattern, []).append(touch)

    def needs(self) -> Iterator[Need]:
        for pattern, touches in self._by_pattern.items():
            if self._is_absent(pattern, touches) and not self._is_for_another_system(pattern):
                yield from self._weigh(pattern, touches)

    def _is_a_path(self, pattern: str) -> bool:
        """Whether it is not rather a list of paths, or a path with more after it, such as 'library.so:function'."""
        has_more = any(mark in pattern for mark in ":;,")
        return not has_more and not any(folder in self._shipped.files for folder in parents(pattern))

    def _is_absent(self, pattern: str, touches: list[Touch]) -> bool:
        if self._shipped.has(pattern):
            return self._is_empty_holder(pattern) and any(touch.action in _USES for touch in touches)
        return True

    def _is_empty_holder(self, pattern: str) -> bool:
        """Whether a pattern is for anything in a subpackage that has only its __init__.py, and so is there for data."""
        folder = fixed_folder(pattern)
        return pattern == f"{folder}/*" and self._has_only_init(folder)

    def _has_only_init(self, folder: str) -> bool:
        return "/" in folder and self._shipped.below(folder) == [f"{folder}/__init__.py"]

    def _is_for_another_system(self, pattern: str) -> bool:
        suffix, platforms = suffix_of(pattern), self._package.platforms
        if "pure" in platforms or suffix not in _NATIVE:
            return False
        return _SYSTEM_OF.get(suffix, "linux") not in platforms

    def _writers(self, pattern: str, touches: list[Touch]) -> list[Touch]:
        """The code that may make a path where the wheel is installed.

        What only a module that nothing imports writes is made before the release, and has to ship.
        """
        users = {touch.module for touch in touches if touch.action is not Action.WRITES}
        writers = self._about(pattern, Action.WRITES)
        return [writer for writer in writers if writer.module in users or self._is_imported(writer.module)]

    def _may_come_first(self, writer: Touch, reader: Touch) -> bool:
        """A function cannot be called before its module, or the package, is imported."""
        if writer.on_import or not reader.on_import or reader.protection:
            return True
        return writer.module != reader.module and reader.module not in self._program.on_import

    def _is_imported(self, module: str) -> bool:
        return module in self._program.on_import or bool(self._program.imports_of(module))

    def _about(self, pattern: str, action: Action) -> Iterator[Touch]:
        """The touches of an absent path, of something in it, or of an absent folder around it."""
        for other, touches in self._absent_by_action.get(action, {}).items():
            if _overlap(pattern, other):
                yield from touches

    @cached_property
    def _absent_by_action(self) -> dict[Action, dict[str, list[Touch]]]:
        found: dict[Action, dict[str, list[Touch]]] = {}
        for pattern, touches in self._by_pattern.items():
            # A folder that ships, or just anything in it, says nothing of one file.
            if pattern.removesuffix("/*") not in self._shipped.folders and fixed_folder(f"{pattern}/").strip("./"):
                for touch in touches:
                    found.setdefault(touch.action, {}).setdefault(pattern, []).append(touch)
        return found

    def _weigh(self, pattern: str, touches: list[Touch]) -> Iterator[Need]:
        tests = list(self._about(pattern, Action.TESTS))
        writers = self._writers(pattern, touches)
        if any(touch.action is Action.SPARES for touch in touches):
            touches = [touch for touch in touches if touch.action in _USES]
        for touch in touches:
            doubt = self._doubt(pattern, touch, tests) if touch.action in _VERBS else None
            if doubt is None:
                continue
            is_needed = touch.action in _USES and not doubt and not tests and touch.protection != "optional"
            if any(not is_needed or self._may_come_first(writer, touch) for writer in writers):
                continue
            path = self._package.modules[touch.module].path
            yield Need(pattern, path, touch.line, _VERBS[touch.action], doubt, self._spells_name(touch))

    def _spells_name(self, touch: Touch) -> bool:
        name = posixpath.basename(self._shipped.gap(touch.pattern))
        return any(step.operation == "text" and name in step.text for step in self._package.outline(touch.module).steps)

    def _doubt(self, pattern: str, touch: Touch, tests: list[Touch]) -> str | None:
        """Why the code may do without a path: empty if it cannot, and None if nothing suggests that it should ship."""
        is_used = touch.action in _USES
        is_optional = touch.protection == "optional" or (bool(tests) and touch.action is not Action.REQUIRES)
        if self._program.is_auxiliary(touch.module) and (touch.protection or not is_used):
            return None  # The package uses only a part of its vendored code and its test helpers.
        if not self._shipped.is_inside(pattern):
            if self._is_data_above_the_package(pattern, touch, tests):
                return ""
            return self._doubt_outside(pattern, touch) if is_used and not is_optional else None
        if any((test.module, test.line) in self._finds_another for test in tests) and not self._lacks_library(pattern):
            return None
        if is_optional and self._has_library_elsewhere(pattern):
            return None
        if touch.module in self._generators:
            return "that module makes shipped files, and may run only before a release" if is_used else None
        if is_used and not is_optional:
            return self._doubt_of_use(pattern, touch)
        may_be_the_users = is_optional and suffix_of(pattern) in _SETTINGS
        is_lost = self._is_kind_lost(pattern) or (not tests and self._is_all_data_lost(pattern, is_optional))
        if is_lost and not may_be_the_users and not self._may_be_left_over(pattern, touch):
            if suffix_of(pattern) and any(self._downloads(test.module) for test in tests):
                return "it may download it instead"
            return ""
        if suffix_of(pattern) in _NOT_SHIPPED or (is_optional and not is_used):
            return None
        if touch.action is Action.REQUIRES:
            return None  # one of several places that are searched
        if is_optional:
            return "it also works without the file"
        return "no code was found that reads it"

    def _doubt_of_use(self, pattern: str, touch: Touch) -> str:
        if touch.action is Action.LISTS:
            folder = fixed_folder(pattern)
            is_for_users = folder in self._shipped.folders and not {"user", "custom"}.isdisjoint(words_of(folder))
            if is_for_users or ("*/" in pattern and not self._is_kind_lost(pattern)):
                return "it only searches, and may be meant to find nothing"
        # Of the names in a table or given to a helper, some may be meant for another branch than the one that reads.
        is_one_of_several = touch.is_passed_on or (touch.module, touch.line) in self._uses_another
        is_selective = bool(touch.protection) or touch.action is Action.RUNS
        if is_one_of_several and is_selective and self._has_its_like(pattern):
            return "it does so only under a condition"
        return ""

    def _is_run_by_users(self, module: str) -> bool:
        return any(route.exposure >= Exposure.SCRIPT for route in usage_of(self._program).routes(module))

    def _downloads(self, module: str) -> bool:
        return any(each.asks_for(name) for each in self._program.imports(module) for name in _DOWNLOADERS)

    def _may_be_left_over(self, pattern: str, touch: Touch) -> bool:
        """Whether this is only a constant for a folder, in a package whose other data is shipped."""
        is_constant = touch.action is Action.KEEPS and touch.on_import and not suffix_of(pattern)
        return is_constant and bool(self._shipped.data_below(pattern.partition("/")[0]))

    def _doubt_outside(self, pattern: str, touch: Touch) -> str | None:
        """A path outside the package exists only in a checkout. That is a fault if it is read on import."""
        if touch.on_import and not touch.protection:
            return ""
        is_data = "/" in pattern.lstrip("./") and pattern.lstrip("./").partition("/")[0] in _DATA_FOLDERS
        if is_data and not touch.protection and self._is_run_by_users(touch.module):
            return ""
        return "it may be meant only for a checkout" if suffix_of(pattern) else None

    def _is_data_above_the_package(self, pattern: str, touch: Touch, tests: list[Touch]) -> bool:
        """Whether the code takes its data from a folder of the checkout, behind a test that fails once installed."""
        if not tests or touch.action not in (Action.READS, Action.LISTS) or not self._is_run_by_users(touch.module):
            return False
        folder = outside.data_folder(pattern, is_listed=touch.action is Action.LISTS)
        if not folder or folder in _USERS_FOLDERS or outside.may_be_installed(self._program, folder):
            return False
        # With a copy inside the package, the folder is only the place of that data during development.
        has_copy = any(posixpath.basename(each).strip("_") == folder for each in self._shipped.folders)
        return not has_copy and not any((test.module, test.line) in self._finds_another for test in tests)

    @cached_property
    def _generators(self) -> set[str]:
        return generators_of(self._program)

    @cached_property
    def _finds_another(self) -> set[tuple[str, int]]:
        return self._lines_with_a_shipped_file([Action.TESTS])

    @cached_property
    def _uses_another(self) -> set[tuple[str, int]]:
        return self._lines_with_a_shipped_file(_USES)

    def _lines_with_a_shipped_file(self, actions: Collection[Action]) -> set[tuple[str, int]]:
        shipped = (touches for pattern, touches in self._by_pattern.items() if self._shipped.matching(pattern))
        return {(each.module, each.line) for touches in shipped for each in touches if each.action in actions}

    def _has_its_like(self, pattern: str) -> bool:
        """Whether the path's folder has other data with its suffix, if it has one."""
        return any(path.endswith(suffix_of(pattern)) for path in self._shipped.data_below(fixed_folder(pattern)))

    def _is_kind_lost(self, pattern: str) -> bool:
        """Whether the path is plainly data, and the wheel has nothing like it, as when a setting is forgotten."""
        suffix = suffix_of(pattern)
        if suffix in _NOT_SHIPPED or suffix in _FOR_LINKERS:
            return False
        if suffix:
            has_none = not self._shipped.has(f"{pattern.partition('/')[0]}/*{suffix}")
            return has_none or self._has_only_init(posixpath.dirname(pattern))
        is_for_data = not self._folder_words(pattern).isdisjoint(_DATA_FOLDERS)
        return is_for_data or self._is_empty_holder(pattern) or self._lacks_library(pattern)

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
        # An optional name with nothing after it may be a file that serves as a switch.
        may_be_a_switch = is_optional and not pattern.endswith("/*")
        return not may_be_a_switch and self._folder_words(pattern).isdisjoint(_USERS_FOLDERS)

    def _folder_words(self, pattern: str) -> set[str]:
        """The last word in the name of a folder, and of each absent one around it."""
        folder = pattern.rstrip("/*")
        absent = [folder, *(each for each in parents(folder) if each not in self._shipped.folders)]
        return {word for each in absent for word in words_of(posixpath.basename(each))[-1:]}


def _overlap(pattern: str, other: str) -> bool:
    return pattern in parents(other) or any(fnmatchcase(each, other) for each in (pattern, *parents(pattern)))
