"""Which parts of a checkout a build is likely to use, by its packages, its configuration and its scripts."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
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
# This matches the settings and arguments that name what a build does not use, or that hold prose.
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
        import_name = re.sub(r"[-.]", "_", project or "src").lower()
        top_folder = path.partition("/")[0].lower()
        if top_folder in ("src", import_name):
            return True
        return any(f"{folder}/__init__.py" in self._files for folder in parents(path))

    def feeds_the_wheel(self, folder: str) -> bool:
        """Return whether the wheel probably needs the files in a folder.

        That is so if the folder is in a package, or if the backend's settings or a build script refer to it. Folders of
        tests, docs and examples do not count.
        """
        if self.is_in_a_package(folder):
            return True
        if kinds_of_folders(f"{folder}/", "") & (_NOT_SHIPPED | Kind.TEST_SUPPORT):
            return False
        if self._is_named(folder):
            return True
        for pattern in self.backend.included_paths():
            before_wildcard = pattern.partition("*")[0]
            if before_wildcard and lies_in(folder, before_wildcard):
                return True
        return False

    def may_use(self, path: str) -> bool:
        """Return whether the build may read a path.

        Any path below a folder that a script names counts, because scripts join paths from parts.
        """
        if self.is_in_a_package(path) or self._is_named(path):
            return True
        return not self._named_paths.isdisjoint(parents(path))

    def is_excluded(self, folder: str) -> bool:
        """Return whether the backend's settings exclude both modules and data files in a folder."""
        for path in (f"{folder}/__init__.py", f"{folder}/data"):
            if not self.backend.excludes(PackageFile(path.removeprefix("src/"), path)):
                return False
        return True

    @property
    def fetches_submodules(self) -> bool:
        """Whether a build script seems to run `git submodule update` itself."""
        return {"git", "submodule", "update"} <= self._script_words

    def _is_named(self, path: str) -> bool:
        """Return whether a build script or an include setting mentions this path, or a path below it."""
        return path in self._named_paths or path in self._folders_of_named_paths

    @cached_property
    def _folders_of_named_paths(self) -> set[str]:
        return folders_above(self._named_paths)

    @cached_property
    def _named_paths(self) -> set[str]:
        """Each word of the build's scripts, and each path that its settings include, as a normalised path."""
        words = (*self._script_words, *self.backend.included_paths(), *self._backend_path)
        return {posixpath.normpath(word.lstrip("/") or ".") for word in words}

    @property
    def _backend_path(self) -> list[str]:
        return self.backend.configuration.strings("build-system.backend-path")

    @cached_property
    def _setting_words(self) -> set[str]:
        """The words in the build settings. Each may be the path or module name of a script that the build runs."""
        configuration = self.backend.configuration
        keys = ("build-system", "project.readme", "project.license", "project.license-files")
        values = [self.backend.settings, *self.backend.other_settings]
        values += [configuration.value(key) for key in keys]
        return _words(_strings_of(values))

    @cached_property
    def _script_words(self) -> set[str]:
        """The words in the scripts that the backend runs, and in the project's modules that those scripts name."""
        words = _words(_strings_of(_hooks_in(self.backend.settings)))
        waiting = {*SCRIPTS, *self._scripts_among(self._setting_words)}
        waiting.update(name for name in self._files if name.endswith(("/CMakeLists.txt", "/meson.build", ".cmake")))
        seen: set[str] = set()
        while waiting:
            name = waiting.pop()
            seen.add(name)
            if kinds_of_folders(name, "") & Kind.TEST:
                continue
            new_words = self._words_of(name)
            words |= new_words
            waiting |= self._scripts_among(new_words) - seen
        return words

    def _scripts_among(self, words: set[str]) -> set[str]:
        """Return the Python files that the words name, by their path or as a module."""
        names = set()
        for word in words:
            stem = word.removesuffix(".py").replace(".", "/")
            # A module in one of the project's packages is not treated as a build script. A build usually refers to such
            # a module only to read the version from it.
            if not self.is_in_a_package(stem):
                names.add(f"{stem}.py")
            for folder in self._backend_path:
                names.add(posixpath.normpath(f"{folder}/{stem}.py"))
                names.add(posixpath.normpath(f"{folder}/{stem}/__init__.py"))
        return {name for name in names if name in self._files}

    def _words_of(self, name: str) -> set[str]:
        """Return the words in a script, without its comments. Of Python code, only strings and imports count."""
        path = self._folder / name
        if not path.is_file():
            return set()
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if name.endswith(".py"):
            with suppress(*PARSE_ERRORS):
                return _words(_strings_in_code(parse_script(text)))
        return _words(line for line in text.splitlines() if not line.lstrip().startswith(("#", "//")))


def _words(texts: Iterable[str]) -> set[str]:
    return set(re.findall(r"[\w./-]+", " ".join(texts)))


def _hooks_in(table: Any) -> list[Any]:
    """Return the `hooks` tables at any depth of a backend's settings. They can hold commands."""
    if not isinstance(table, dict):
        return []
    hooks = [table.get("hooks")]
    for value in table.values():
        hooks += _hooks_in(value)
    return hooks


def _strings_of(value: Any) -> Iterator[str]:
    """Yield the strings at any depth of a TOML value, apart from those under keys that name no input."""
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
        is_irrelevant_argument = isinstance(node, ast.keyword) and _NO_INPUTS.search(node.arg or "")
        if is_docstring or is_irrelevant_argument:
            continue
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            for alias in node.names:
                yield f"{node.module}.{alias.name}"
        nodes.extend(ast.iter_child_nodes(node))
