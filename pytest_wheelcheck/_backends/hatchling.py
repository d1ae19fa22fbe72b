"""hatchling, which [tool.hatch] and hatch.toml configure."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from .._wheel.layout import parents
from .backend import Backend, BuildInput
from .configuration import FORMATS, as_table, look_up, nested_strings, strings_in
from .listing import CopiedFile, IncludePattern, ListEntry, PackageFile, copies_of, patterns_of
from .patterns import Gitignore, PatternList, gitignore_line_matches, lies_in

_GENERAL_TABLE = "tool.hatch.build"
_WHEEL_TABLE = "tool.hatch.build.targets.wheel"
# The options that map paths in the source to paths in the wheel, each with the scheme that it installs into.
_MAPPINGS = {"force-include": "site", "shared-data": "data", "shared-scripts": "scripts"}


class _Selection(NamedTuple):
    """The options of one target that exclude files, or override an exclusion."""

    exclude: Gitignore
    artifacts: Gitignore
    force_include: PatternList

    def including(self, path: str) -> list[str]:
        return self.force_include.matching(path) + self.artifacts.matching(path)


class Hatchling(Backend):
    """hatchling's patterns are those of .gitignore. `artifacts` and `force-include` override `exclude`."""

    name = "hatchling"
    module = "hatchling"
    generators = ("hatchling",)

    table = "tool.hatch"
    settings_files = ("hatch.toml",)
    scripts = ("hatch_build.py",)
    input_keys = (f"{_GENERAL_TABLE}.hooks.custom.path", f"{_WHEEL_TABLE}.hooks.custom.path")
    # These files supply dynamic metadata. When hatchling builds from an sdist, it reads that metadata from PKG-INFO, so
    # the sdist need not have the files.
    optional_input_keys = (
        "tool.hatch.version.path",
        "tool.hatch.metadata.hooks.fancy-pypi-readme.fragments.*.path",
        "tool.hatch.metadata.hooks.requirements_txt.files",
    )

    obeys_gitignore = True
    ships_whole_packages = False
    copies_excluded_files = True

    copies_modules = True
    editable_files = ("_editable_impl_*",)

    ship_advice = (
        "check `packages`, `include` and `exclude` in [tool.hatch.build] and its targets; if .gitignore matches "
        "{path}, add its path in the source to `artifacts` in [tool.hatch.build]"
    )
    sdist_advice = (
        "check `include`, `only-include` and `exclude` in [tool.hatch.build.targets.sdist]; if .gitignore matches "
        "{path}, add its path in the source to `artifacts` in [tool.hatch.build]"
    )
    exclude_advice = "set `packages`, or add its path in the source to `exclude`, in [tool.hatch.build.targets.wheel]"

    @cached_property
    def settings(self) -> Any:
        return as_table(self.configuration.value(self.table)) | self.configuration.toml("hatch.toml")

    @property
    def names_a_hook(self) -> bool:
        tables = ("build", "build.targets.wheel", "build.targets.sdist")
        return any(look_up(self.settings, f"{table}.hooks") for table in tables)

    def excluding(self, file: PackageFile) -> list[str]:
        patterns = []
        for selection in self._selections.values():
            matching = selection.exclude.matching(file.source_path)
            if matching and not selection.including(file.source_path):
                patterns += matching
        return patterns

    def including(self, file: PackageFile) -> list[str]:
        return self._selections["wheel"].including(file.source_path)

    @cached_property
    def _selections(self) -> dict[str, _Selection]:
        selections = {}
        for target in FORMATS:
            forced = as_table(self._option(target, "force-include"))
            selections[target] = _Selection(
                exclude=Gitignore(strings_in(self._option(target, "exclude"))),
                artifacts=Gitignore(strings_in(self._option(target, "artifacts"))),
                force_include=PatternList(forced, lambda source, path: lies_in(path, source)),
            )
        return selections

    def include_patterns(self) -> Iterator[IncludePattern]:
        for key in ("artifacts", "include"):
            yield from patterns_of(key, strings_in(self._option("wheel", key)), gitignore_line_matches)
        for key in ("only-include", "packages"):
            yield from patterns_of(key, strings_in(self._option("wheel", key)), _contains)

    def copied_files(self) -> Iterator[CopiedFile]:
        for key, scheme in _MAPPINGS.items():
            for source, target in as_table(self._option("wheel", key)).items():
                if isinstance(target, str):
                    installed = self._path_in_wheel(target)
                    yield from copies_of(ListEntry(key, source), self.configuration, scheme, installed)

    def is_told_to_write(self, file: PackageFile) -> bool:
        """Return whether a setting generates the file, or `force-include` copies it in from another path.

        A copied file counts as generated because the source has no file at the path that it has in the wheel.
        """
        return super().is_told_to_write(file) or not self._filled_folders.isdisjoint([file.path, *parents(file.path)])

    @cached_property
    def _filled_folders(self) -> set[str]:
        """The folders of the wheel that `force-include` fills from a different folder of the source."""
        folders = set()
        for source, target in as_table(self._option("wheel", "force-include")).items():
            folder = self._path_in_wheel(target) if isinstance(target, str) else ""
            if folder and folder != self._path_in_wheel(source):
                folders.add(folder)
        return folders

    def _path_in_wheel(self, path: str) -> str:
        """Return a path as the wheel has it, after `sources` and `packages` have replaced a prefix such as src/."""
        path = _normalised(path)
        outermost_first = ["", *reversed(list(parents(path)))]
        for prefix in outermost_first:
            if prefix in self._replaced_prefixes:
                return _normalised(f"{self._replaced_prefixes[prefix]}/{path.removeprefix(prefix)}")
        return path

    @cached_property
    def _replaced_prefixes(self) -> dict[str, str]:
        sources = self._option("wheel", "sources")
        as_written = sources if isinstance(sources, dict) else dict.fromkeys(strings_in(sources), "")
        prefixes = {_normalised(prefix): replacement for prefix, replacement in as_written.items()}
        for package in strings_in(self._option("wheel", "packages")):
            if parent := posixpath.dirname(_normalised(package)):
                prefixes.setdefault(parent, "")
        return prefixes

    def included_paths(self) -> list[str]:
        paths = [pattern.lstrip("/") for pattern in strings_in(self._option("wheel", "artifacts"))]
        for key in ("packages", "only-include"):
            paths += strings_in(self._option("wheel", key))
        for key in _MAPPINGS:
            paths += as_table(self._option("wheel", key))
        return paths

    def build_inputs(self) -> Iterator[BuildInput]:
        """Also yield the default hook script, hatch_build.py, and the paths that options like `force-include` copy."""
        yield from super().build_inputs()
        tables = {name: as_table(self.configuration.value(name)) for name in (_GENERAL_TABLE, _WHEEL_TABLE)}
        for name, table in tables.items():
            hook = look_up(table, "hooks.custom")
            if isinstance(hook, dict) and "path" not in hook:
                is_optional = hook.get("enable-by-default") is False
                yield BuildInput("hatch_build.py", f"{name}.hooks.custom in pyproject.toml", is_optional)
        if any(table.get("hooks") for table in tables.values()):
            # The files of `force-include`, `shared-data` and `shared-scripts` are usually generated by a build hook if
            # the project has one. They are then not inputs of the build.
            return
        for key in _MAPPINGS:
            name = _WHEEL_TABLE if key in tables[_WHEEL_TABLE] else _GENERAL_TABLE
            for path in as_table(tables[name].get(key)):
                if not path.startswith(("/", "~")):
                    yield BuildInput(path, f"{name}.{key} in pyproject.toml")

    def declared_outputs(self) -> Iterator[str]:
        yield from super().declared_outputs()
        yield from nested_strings(look_up(self.settings, "build.hooks"))
        yield from nested_strings(look_up(self.settings, "build.targets.wheel.hooks"))
        yield from strings_in(self._option("wheel", "artifacts"))
        yield from nested_strings(self._option("wheel", "force-include"))

    def _option(self, target: str, key: str) -> Any:
        """Return an option of a target. The target's own value replaces the general one, and does not add to it."""
        target_table = as_table(look_up(self.settings, f"build.targets.{target}"))
        return target_table.get(key, look_up(self.settings, f"build.{key}"))


def _normalised(path: str) -> str:
    """Return a path in normal form: "./src/demo/" and "/src/demo" give "src/demo", and "." gives ""."""
    return posixpath.normpath(f"/{path}").lstrip("/")


def _contains(place: str, path: str) -> bool:
    """Return whether an entry of `packages` or `only-include` covers a path. The entry "." covers every path."""
    return place.strip("./") == "" or lies_in(path, place.lstrip("/"))
