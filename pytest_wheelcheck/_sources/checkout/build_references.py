"""Which parts of a checkout a build is likely to use, by its packages, its configuration and its scripts."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ..._backends import SCRIPTS, PackageFile, backend_of, read_configuration
from ..._backends.patterns import lies_in
from ..._backends.scripts import PARSE_ERRORS, parse_script
from ..._wheel.layout import folders_above, parents
from ..._wheel.paths import Kind, kinds_of_folders

_NOT_SHIPPED = Kind.TEST | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.BENCHMARK_SUITE
# Settings and arguments that name what a build does not use, or that hold prose.
_NO_INPUTS = re.compile(r"exclude|envs|test_suite|tests_require|extras_require|classifiers|keywords|^description$")


class BuildReferences:
    """The parts of a checkout that its build refers to, judged by the backend's configuration and scripts.

    Paths are relative to the project's folder, and may begin with '../'. `files` are the project's source files.
    """

    def __init__(self, folder: Path, files: Collection[str]) -> None:
        self._folder = folder
        self._files = files
        self.backend = backend_of(read_configuration(folder), files)

    def is_in_a_package(self, path: str) -> bool:
        """Return whether a path lies in one of the project's packages, and not among its tests, docs or examples."""
        project = self.backend.configuration.value("project.name")
        if not isinstance(project, str):
            project = None
        if path.startswith("../") or kinds_of_folders(f"{path}/", project) & _NOT_SHIPPED:
            return False
        own = re.sub(r"[-.]", "_", project or "src").lower()
        if path.partition("/")[0].lower() in ("src", own):
            return True
        return any(f"{folder}/__init__.py" in self._files for folder in parents(path))

    def feeds_the_wheel(self, folder: str) -> bool:
        """Return whether a folder is in a package, is included by the backend's settings, or is named by the build."""
        if self.is_in_a_package(folder):
            return True
        if kinds_of_folders(f"{folder}/", "") & (_NOT_SHIPPED | Kind.TEST_SUPPORT):
            return False
        taken = (pattern.partition("*")[0] for pattern in self.backend.included_paths())
        return self._is_named(folder) or any(place and lies_in(folder, place) for place in taken)

    def may_use(self, path: str) -> bool:
        """Return whether the build may read a path.

        Any path below a folder that a script names counts, because scripts join paths from parts.
        """
        return self.is_in_a_package(path) or self._is_named(path) or not self._paths.isdisjoint(parents(path))

    def is_excluded(self, folder: str) -> bool:
        """Return whether the backend's settings exclude both modules and data files in a folder."""
        paths = (f"{folder}/{name}" for name in ("__init__.py", "data"))
        return all(self.backend.excludes(PackageFile(path.removeprefix("src/"), path)) for path in paths)

    @property
    def fetches_submodules(self) -> bool:
        return {"git", "submodule", "update"} <= self._script_words

    def _is_named(self, path: str) -> bool:
        """Whether the build names this path, or one below it."""
        return path in self._paths or path in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        return folders_above(self._paths)

    @cached_property
    def _paths(self) -> set[str]:
        words = (*self._script_words, *self.backend.included_paths(), *self._backend_path)
        return {posixpath.normpath(word.lstrip("/") or ".") for word in words}

    @property
    def _backend_path(self) -> list[str]:
        return self.backend.configuration.strings("build-system.backend-path")

    @cached_property
    def _setting_words(self) -> set[str]:
        configuration = self.backend.configuration
        keys = ("build-system", "project.readme", "project.license", "project.license-files")
        values = [self.backend.settings, *self.backend.other_settings, *map(configuration.value, keys)]
        return _words(list(_strings_of(values)))

    @cached_property
    def _script_words(self) -> set[str]:
        """The words in the scripts that the backend runs, and in the project's modules that those scripts name."""
        words = _words(list(_strings_of(_hooks_in(self.backend.settings))))
        waiting = {*SCRIPTS, *self._scripts_among(self._setting_words)}
        waiting.update(name for name in self._files if name.endswith(("/CMakeLists.txt", "/meson.build", ".cmake")))
        seen: set[str] = set()
        while waiting:
            seen.add(name := waiting.pop())
            if not kinds_of_folders(name, "") & Kind.TEST:
                found = self._words_of(name)
                words |= found
                waiting |= self._scripts_among(found) - seen
        return words

    def _scripts_among(self, words: set[str]) -> set[str]:
        """Return the Python files that the words name, by their path or as a module."""
        names = set()
        for word in words:
            stem = word.removesuffix(".py").replace(".", "/")
            if not self.is_in_a_package(stem):  # A build reads a package's module only for the version.
                names.add(f"{stem}.py")
            for folder in self._backend_path:
                names.add(posixpath.normpath(f"{folder}/{stem}.py"))
                names.add(posixpath.normpath(f"{folder}/{stem}/__init__.py"))
        return {name for name in names if name in self._files}

    def _words_of(self, name: str) -> set[str]:
        path = self._folder / name
        if not path.is_file():
            return set()
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if name.endswith(".py"):
            with suppress(*PARSE_ERRORS):
                return _words(list(_strings_in_code(parse_script(text))))
        return _words([line for line in text.splitlines() if not line.lstrip().startswith(("#", "//"))])


def _words(texts: list[str]) -> set[str]:
    return set(re.findall(r"[\w./-]+", " ".join(texts)))


def _hooks_in(table: Any) -> list[Any]:
    """The settings of build hooks, which can hold commands."""
    if not isinstance(table, dict):
        return []
    return [table.get("hooks"), *map(_hooks_in, table.values())]


def _strings_of(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings_of(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if not _NO_INPUTS.search(key):
                yield from _strings_of(item)


def _strings_in_code(module: ast.Module) -> Iterator[str]:
    """Yield a script's string literals and the names that it imports."""
    nodes: list[ast.AST] = [module]
    while nodes:
        node = nodes.pop()
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or (isinstance(node, ast.keyword) and _NO_INPUTS.search(node.arg or "")):
            continue
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        nodes.extend(ast.iter_child_nodes(node))
