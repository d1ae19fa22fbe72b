"""Finds the data files in a source's packages that users do not need, and gives the reason for each.

It is not enough that no code names a file, since a framework, a type checker or a user may find the file by convention.
Something must also show that the file is for the project's developers.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import cached_property

from ... import _limits
from ..._wheel.layout import folders_above, parents
from ..._wheel.paths import Kind, kinds_of, kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from ..code.data_files.accesses import PathAccess
from ..code.data_files.actions import Action
from ..code.data_files.generators import credited_scripts, generators_of
from ..code.data_files.search import search
from ..code.imports.usage import usage_of
from ..code.program import program_of
from . import file_roles
from .mentions import Mentions
from .source import SourceTree

# Installers, test runners and linters look for these names in a checkout.
_TOOL_FILE_NAME = re.compile(
    r"([\w.-]+[-_.])?(requirements|constraints)([-_.][\w.-]+)?\.txt|PKG-INFO|setup\.cfg|(tox|pytest|mypy)\.ini"
    r"|pylintrc|pyrightconfig\.json|Pipfile(\.lock)?|(poetry|uv|pdm)\.lock"
)
_FOUND_BY_CONVENTION = (".py", ".pyi", ".typed", ".pth", ".mo")
_PROSE_SUFFIXES = ("", ".txt", ".md", ".rst", ".adoc")
# A vendored project usually comes with its documents, and with the patches and scripts that update it.
_VENDORING_SUFFIXES = (*_PROSE_SUFFIXES, ".patch", ".diff", ".sh")
_TEMPLATE_FIELD = re.compile(rb"\{\{ *\w+|\{% *\w+|\{[A-Za-z_]\w+\}|\$\{?[A-Za-z_]\w+|%\(\w+\)s")
_SENTENCE = re.compile(rb"(?:\b[A-Za-z][a-z']{0,30},? ){3}[a-z]")
_FEWEST_SENTENCES = 3
_LEAST_SHARE_OF_SENTENCES = 1 / 4
_MOST_FIELDS_PER_LINE = 1 / 50


def unneeded(missing: Mapping[str, str], wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """Map each missing file that users do not need to the reason. `missing` is the result of `parity.not_shipped`."""
    data = {path: source_path for path, source_path in missing.items() if _may_be_for_developers(path)}
    if not data or not wheel.has("METADATA"):
        return {}
    usage = _DataFileUsage(data, wheel, source)
    reasons = {}
    for path in data:
        if reason := usage.reason(path):
            reasons[path] = reason
    return reasons


def _may_be_for_developers(path: str) -> bool:
    """Return whether a missing file is plain data, which may turn out to be only for the project's developers."""
    # Build inputs are never called unneeded, since an sdist needs them even if no code in the wheel names them.
    if file_roles.is_incidental(path):
        return False
    return not (path.endswith(_FOUND_BY_CONVENTION) or file_roles.is_library(path) or file_roles.is_for_users(path))


class _DataFileUsage:
    """Finds out whether a wheel's code uses the data files that the wheel lacks.

    In this class, a generator is a shipped script that developers run to write other shipped files. A data file that
    only generators use is not needed by users.
    """

    def __init__(self, data: Mapping[str, str], wheel: WheelFile, source: SourceTree) -> None:
        self._data = data
        self._wheel = wheel
        self._source = source
        self._program = program_of(wheel)
        self._generators = generators_of(self._program)
        endings = {_suffix(path) or posixpath.basename(path) for path in data}
        self._mentions = Mentions(wheel, endings)

    def reason(self, path: str) -> str:
        """Return why users can do without a file, or '' if they may need it."""
        if self._is_named_for_users(path):
            return ""
        accesses = self._accesses_to(path)
        is_listed = any(access.action is Action.LISTS for access in accesses)
        if _TOOL_FILE_NAME.fullmatch(posixpath.basename(path)) and not is_listed:
            return "they are for developers' tools, and no shipped file names them"
        if any(access.module not in self._generators for access in accesses):
            return ""
        if self._mentions.files_computing(path) - self._generators_and_companions:
            return ""
        if accesses:
            first_module = min(access.module for access in accesses)
            generator = self._program.modules[first_module].path
            return f"only {generator} reads them, to make shipped files"
        if self._is_among_modules(path):
            if kinds_of_folders(path) & Kind.VENDORED and _suffix(path) in _VENDORING_SUFFIXES:
                return "they came with vendored code, and no shipped file names them"
            if _suffix(path) in _PROSE_SUFFIXES and self._is_prose(path):
                return "they are prose among the modules, and no shipped file names them"
        if script := self._outside_generators.get(posixpath.basename(path)):
            return f"only {script} names them, which makes shipped modules"
        return ""

    def _is_named_for_users(self, path: str) -> bool:
        """Return whether a shipped file other than a generator names this file."""
        naming_files = self._mentions.files_naming(path) - self._generator_paths
        if _suffix(path):
            return bool(naming_files)
        # A name without a suffix, such as NOTES, is often an ordinary word. So a mention counts only if it is in a file
        # of the same folder.
        folder = posixpath.dirname(path)
        return any(posixpath.dirname(file) == folder for file in naming_files)

    @cached_property
    def _generator_paths(self) -> set[str]:
        return {self._program.modules[name].path for name in self._generators}

    @cached_property
    def _generators_and_companions(self) -> set[str]:
        """The paths of the code generators, and of other standalone scripts in the same packages.

        A standalone script has a `__main__` block, and nothing in the wheel imports or runs it.
        """
        program = self._program
        packages = {program.modules[name].package for name in self._generators}
        paths = set(self._generator_paths)
        for name in program.summaries:
            module = program.modules[name]
            is_script_beside = module.package in packages and program.summary(name).has_main_block
            if is_script_beside and usage_of(program).stands_alone(name):
                paths.add(module.path)
        return paths

    @cached_property
    def _accesses_by_pattern(self) -> dict[str, list[PathAccess]]:
        by_pattern: dict[str, list[PathAccess]] = {}
        for access in search(self._program).accesses:
            if access.action is not Action.WRITES:
                by_pattern.setdefault(access.pattern, []).append(access)
        return by_pattern

    @cached_property
    def _globs(self) -> list[str]:
        return [pattern for pattern in self._accesses_by_pattern if "*" in pattern]

    def _accesses_to(self, path: str) -> list[PathAccess]:
        """Return the places where the code reads a file, or uses the path of a folder that contains it.

        Much code computes the path of its own package without reading the files in it. So the path of a folder with
        modules counts only where the code lists that folder's contents.
        """
        accesses = list(self._accesses_by_pattern.get(path, ()))
        for glob in self._globs:
            if self._may_stand_for(glob, path):
                accesses += self._accesses_by_pattern[glob]
        for folder in parents(path):
            for access in self._accesses_by_pattern.get(folder, ()):
                if access.action is Action.LISTS or folder not in self._module_folders:
                    accesses.append(access)
        return accesses

    def _may_stand_for(self, glob: str, path: str) -> bool:
        """Return whether a glob that stands for a path in the code may match this file.

        A `*` may match across slashes, but only if the file is in a folder without Python modules.
        """
        stays_in_its_folder = glob.count("/") == path.count("/")
        return fnmatchcase(path, glob) and (stays_in_its_folder or not self._is_among_modules(path))

    @cached_property
    def _module_folders(self) -> set[str]:
        """The folders that contain Python modules, at any depth.

        An __init__.py does not count, since data folders often have one.
        """
        modules = []
        for path in self._wheel.layout.site:
            if path.endswith(".py") and not path.endswith("/__init__.py"):
                modules.append(path)
        return folders_above(modules)

    def _is_among_modules(self, path: str) -> bool:
        return posixpath.dirname(path) in self._module_folders

    def _is_prose(self, path: str) -> bool:
        """Return whether a file is prose: it has sentences, unlike a word list or a table, and few template fields."""
        text = b"".join(self._source.read_each([self._data[path]]))[: _limits.READ_SIZE]
        lines = [line for line in text.splitlines() if line.strip()]
        sentences = sum(1 for line in lines if _SENTENCE.search(line))
        has_sentences = sentences >= max(_FEWEST_SENTENCES, _LEAST_SHARE_OF_SENTENCES * len(lines))
        return has_sentences and len(_TEMPLATE_FIELD.findall(text)) <= _MOST_FIELDS_PER_LINE * len(lines)

    @cached_property
    def _outside_generators(self) -> dict[str, str]:
        """Maps each word or file name in a generating script to that script's path.

        These scripts are not shipped, but a shipped module says that it was generated by one of them.
        """
        script_by_word: dict[str, str] = {}
        for script in _unshipped_scripts(credited_scripts(self._wheel), self._wheel, self._source):
            for code in self._source.read_each([script]):
                words = re.findall(r"[\w.@+-]+", code.decode("utf-8", "replace"))
                script_by_word |= dict.fromkeys(words, script)
        return script_by_word


def _unshipped_scripts(names: Collection[str], wheel: WheelFile, source: SourceTree) -> list[str]:
    """Return the source paths of the scripts with these file names, except shipped ones, tests and build scripts."""
    shipped = {source_path for path, source_path in source.files_of(wheel).items() if path in wheel.layout.site}
    scripts = []
    for name in sorted(names):
        for path in source.named(name):
            if path not in shipped and not kinds_of(path) & (Kind.TEST | Kind.BUILD):
                scripts.append(path)
    return scripts


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]
