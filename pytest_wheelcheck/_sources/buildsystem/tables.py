"""The backends that a table of pyproject.toml configures."""

from __future__ import annotations

import posixpath
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from ..._wheel.layout import parents
from .backend import Backend, PackageFile, as_table, look_up, strings_in
from .patterns import found_by_glob, gitignore_matches, glob_matches, lies_in

_FORMATS = ("sdist", "wheel")


class Hatchling(Backend):
    """Patterns are those of .gitignore. `artifacts` and `force-include` overrule `exclude`."""

    name, module, table = "hatchling", "hatchling", "tool.hatch"
    obeys_gitignore, ships_whole_packages = True, False

    @cached_property
    def settings(self) -> Any:
        return as_table(self.configuration.value(self.table)) | self.configuration.toml("hatch.toml")

    def excludes(self, file: PackageFile) -> bool:
        return any(
            gitignore_matches(strings_in(self._option(target, "exclude")), file.source_path)
            and not self._including(target, file.source_path)
            for target in _FORMATS
        )

    def including(self, file: PackageFile) -> list[str]:
        return self._including("wheel", file.source_path)

    def included_paths(self) -> list[str]:
        artifacts = [pattern.lstrip("/") for pattern in strings_in(self._option("wheel", "artifacts"))]
        tables = (as_table(self._option("wheel", key)) for key in ("force-include", "shared-data", "shared-scripts"))
        packages = [name for key in ("packages", "only-include") for name in strings_in(self._option("wheel", key))]
        return [*artifacts, *packages, *(source for table in tables for source in table)]

    def _including(self, target: str, path: str) -> list[str]:
        found = [source for source in as_table(self._option(target, "force-include")) if lies_in(path, source)]
        artifacts = strings_in(self._option(target, "artifacts"))
        if gitignore_matches(artifacts, path):
            found += [pattern for pattern in artifacts if gitignore_matches([pattern], path)]
        return found

    def _option(self, target: str, key: str) -> Any:
        """A target's option replaces the general one, and does not add to it."""
        own = as_table(look_up(self.settings, f"build.targets.{target}"))
        return own.get(key, look_up(self.settings, f"build.{key}"))


class Flit(Backend):
    """Globs from the project's folder, which pass over dotfiles. `exclude` overrules `include`."""

    name, module, table = "flit-core", "flit_core", "tool.flit"

    def excludes(self, file: PackageFile) -> bool:
        patterns = self.configuration.strings("tool.flit.sdist.exclude")
        return any(found_by_glob(pattern, file.source_path, dotfiles=False) for pattern in patterns)

    def including(self, file: PackageFile) -> list[str]:
        return [each for each in self.included_paths() if found_by_glob(each, file.source_path, dotfiles=False)]

    def included_paths(self) -> list[str]:
        return self.configuration.strings("tool.flit.sdist.include")


class Poetry(Backend):
    """Globs from the project's folder. `include` overrules `exclude`, in the formats that it is for."""

    name, module, table = "poetry-core", "poetry", "tool.poetry"
    obeys_gitignore, ships_whole_packages = True, False

    def excludes(self, file: PackageFile) -> bool:
        patterns = self.configuration.strings("tool.poetry.exclude")
        is_named = any(found_by_glob(pattern, file.source_path) for pattern in patterns)
        if not is_named:
            return False
        includes = (_paths_for(target, self._entries, default=("sdist",)) for target in _FORMATS)
        return not all(any(found_by_glob(each, file.source_path) for each in patterns) for patterns in includes)

    def including(self, file: PackageFile) -> list[str]:
        return [pattern for pattern in self.included_paths() if found_by_glob(pattern, file.source_path)]

    def included_paths(self) -> list[str]:
        # An entry without a format is for the sdist, where git hides nothing from the wheel that is built next.
        return _paths_for("wheel", self._entries, default=_FORMATS)

    @property
    def _entries(self) -> Any:
        return self.configuration.value("tool.poetry.include")


class Pdm(Backend):
    """Globs from the project's folder, which pass over dotfiles. `source-includes` are for the sdist alone."""

    name, module, table = "pdm-backend", "pdm", "tool.pdm.build"

    def excludes(self, file: PackageFile) -> bool:
        strings, path = self.configuration.strings, file.source_path
        patterns = [*strings("tool.pdm.build.excludes"), *strings("tool.pdm.build.source-includes")]
        # A file that `includes` finds by itself is shipped even from an excluded folder.
        names = [path]
        if not self._finding(self.included_paths(), path):
            names += (f"{folder}/" for folder in parents(path))
        for name in names:
            against, in_favour = self._finding(patterns, name), self._finding(self.included_paths(), name)
            if against and max(map(self._weight, against)) >= max(map(self._weight, in_favour), default=(0, 0)):
                return True
        return False

    def including(self, file: PackageFile) -> list[str]:
        return [each for each in self.included_paths() if found_by_glob(each, file.source_path, dotfiles=False)]

    def included_paths(self) -> list[str]:
        return self.configuration.strings("tool.pdm.build.includes")

    @staticmethod
    def _finding(patterns: list[str], name: str) -> list[str]:
        return [each for each in patterns if glob_matches(posixpath.normpath(each), name, dotfiles=False)]

    @staticmethod
    def _weight(pattern: str) -> tuple[int, int]:
        """Of two patterns for one path, the longer wins, and then the one with fewer wildcards."""
        parts = posixpath.normpath(pattern).split("/")
        return len(parts), -sum(any(char in part for char in "*?[") for part in parts) - parts.count("**")


class Uv(Backend):
    """An exclude matches at any depth unless it begins with a slash, and overrules an include."""

    name, module, table = "uv-build", "uv_build", "tool.uv.build-backend"

    def excludes(self, file: PackageFile) -> bool:
        patterns = [each for key in ("source-exclude", "wheel-exclude") for each in self._patterns(key)]
        return any(found_by_glob(self.anchored(pattern), file.source_path) for pattern in patterns)

    def including(self, file: PackageFile) -> list[str]:
        return [pattern for pattern in self.included_paths() if glob_matches(pattern, file.source_path)]

    def included_paths(self) -> list[str]:
        return self._patterns("source-include")

    def _patterns(self, key: str) -> list[str]:
        return self.configuration.strings(f"{self.table}.{key}")

    @staticmethod
    def anchored(pattern: str) -> str:
        return pattern[1:] if pattern.startswith("/") else f"**/{pattern}"


class ScikitBuild(Backend):
    """Patterns are those of .gitignore. `sdist` ones are over the source, and `wheel.exclude` over the wheel."""

    name, module, table = "scikit-build-core", "scikit_build_core", "tool.scikit-build"
    obeys_gitignore, ships_whole_packages = True, False

    def excludes(self, file: PackageFile) -> bool:
        strings = self.configuration.strings
        # It tries each pattern on the path within the package too.
        names = (file.path, file.path.partition("/")[2] or file.path)
        if any(gitignore_matches(strings("tool.scikit-build.wheel.exclude"), name) for name in names):
            return True
        if not gitignore_matches(strings("tool.scikit-build.sdist.exclude"), file.source_path):
            return False
        is_explicit = self.configuration.value("tool.scikit-build.sdist.inclusion-mode") == "explicit"
        return is_explicit or not self.including(file)

    def including(self, file: PackageFile) -> list[str]:
        patterns = self.configuration.strings("tool.scikit-build.sdist.include")
        if not gitignore_matches(patterns, file.source_path):
            return []
        return [pattern for pattern in patterns if gitignore_matches([pattern], file.source_path)]

    def included_paths(self) -> list[str]:
        return [pattern.lstrip("/") for pattern in self.configuration.strings("tool.scikit-build.sdist.include")]


class MesonPython(Backend):
    """Patterns are over the wheel, and `*` spans folders. `include` only takes back what `exclude` matches."""

    name, module, table = "meson-python", "mesonpy", "tool.meson-python"
    ships_whole_packages = False

    def excludes(self, file: PackageFile) -> bool:
        return self._matches("exclude", file.path) and not self._matches("include", file.path)

    def _matches(self, key: str, path: str) -> bool:
        patterns = self.configuration.strings(f"tool.meson-python.wheel.{key}")
        return any(fnmatchcase(path, posixpath.normpath(pattern)) for pattern in patterns)


class Maturin(Backend):
    """`exclude` is written like .gitignore, but naming a folder excludes nothing. It overrules `include`."""

    name, module, table = "maturin", "maturin", "tool.maturin"
    obeys_gitignore, ships_whole_packages = True, False

    def excludes(self, file: PackageFile) -> bool:
        entries = self.configuration.value("tool.maturin.exclude")
        # The sdist's patterns are held against paths in the source, and the wheel's against both kinds.
        cases = [("sdist", file.source_path), ("wheel", file.source_path), ("wheel", file.path)]
        return any(self.matches(_paths_for(target, entries, _FORMATS), path) for target, path in cases)

    @staticmethod
    def matches(patterns: list[str], path: str) -> bool:
        for pattern in reversed(patterns):
            glob = pattern.removeprefix("!")
            if "/" not in glob:
                glob = f"**/{glob}"
            if not glob.endswith("/") and glob_matches(glob.removeprefix("/"), path):
                return not pattern.startswith("!")
        return False

    def including(self, file: PackageFile) -> list[str]:
        return [each for each in self.included_paths() if any(found_by_glob(each, name) for name in file)]

    def included_paths(self) -> list[str]:
        return _paths_for("wheel", self.configuration.value("tool.maturin.include"), _FORMATS)


def _paths_for(target: str, entries: Any, default: tuple[str, ...]) -> list[str]:
    """Of a list of patterns and {path, format} tables, the patterns for the sdist or for the wheel."""
    if not isinstance(entries, list):
        return []
    paths = []
    for entry in entries:
        table = as_table(entry) or {"path": entry}
        formats = table.get("format", default)
        if formats == target or target in strings_in(formats):
            paths.append(table.get("path"))
    return strings_in(paths)
