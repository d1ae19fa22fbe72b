"""poetry-core, which [tool.poetry] configures."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from .backend import Backend, FieldLocation, ReadText
from .configuration import FORMATS, as_table, paths_for
from .listing import IncludePattern, PackageFile, patterns_of
from .patterns import PatternList, found_by_glob

_PLACES = {
    "dependencies": FieldLocation("[tool.poetry.dependencies]"),
    "optional-dependencies": FieldLocation("[tool.poetry.extras]"),
    "requires-python": FieldLocation("[tool.poetry.dependencies]", "python"),
    "scripts": FieldLocation("[tool.poetry.scripts]"),
    "entry-points": FieldLocation("[tool.poetry.plugins]"),
    "urls": FieldLocation("[tool.poetry.urls]"),
    "readme": FieldLocation("[tool.poetry]", "readme"),
    "classifiers": FieldLocation("[tool.poetry]", "classifiers"),
    "license-files": FieldLocation("a [project] table, since [tool.poetry] has no such key", "license-files"),
}


class Poetry(Backend):
    """poetry-core's globs start at the project's folder. `include` overrides `exclude` in the formats it names."""

    name = "poetry-core"
    module = "poetry"
    generators = ("poetry", "poetry-core")

    table = "tool.poetry"
    input_keys = ("tool.poetry.readme", "tool.poetry.build", "tool.poetry.build.script")

    obeys_gitignore = True
    ships_whole_packages = False

    copies_modules = True
    generated_in_sdist = ("setup.py",)

    ship_advice = (
        "check `packages` and `exclude` in [tool.poetry]; if .gitignore matches {path}, add its path in the source to "
        '`include`, with format = ["sdist", "wheel"]'
    )
    sdist_advice = "check `include` and `exclude` in [tool.poetry], and .gitignore, for {path}"
    exclude_advice = (
        'in [tool.poetry], give the entry of `include` or `packages` that brings it format = "sdist"; if there is '
        "none, add its path in the source to `exclude`"
    )

    @property
    def names_a_hook(self) -> bool:
        has_build_script = self.configuration.value("tool.poetry.build")
        return bool(has_build_script or self.configuration.value("tool.poetry-dynamic-versioning"))

    def excluding(self, file: PackageFile) -> list[str]:
        """Return the patterns of `exclude` that match the file, unless `include` brings it back for both archives."""
        patterns = self.configuration.patterns("tool.poetry.exclude", found_by_glob).matching(file.source_path)
        if patterns and all(includes.matching(file.source_path) for includes in self._includes_of_each_format):
            return []
        return patterns

    def including(self, file: PackageFile) -> list[str]:
        return self._includes.matching(file.source_path)

    @cached_property
    def _includes(self) -> PatternList:
        return PatternList(self.included_paths(), found_by_glob)

    @cached_property
    def _includes_of_each_format(self) -> list[PatternList]:
        lists = [paths_for(target, self._include_entries, default=("sdist",)) for target in FORMATS]
        return [PatternList(patterns, found_by_glob) for patterns in lists]

    def include_patterns(self) -> Iterator[IncludePattern]:
        return patterns_of("include", self.included_paths(), found_by_glob)

    def included_paths(self) -> list[str]:
        # poetry-core applies an `include` entry without a `format` only to the sdist. It is counted for the wheel too,
        # because an unpacked sdist has no git repository, so nothing is git-ignored when the wheel is built from it.
        return paths_for("wheel", self._include_entries, default=FORMATS)

    def declared_outputs(self) -> Iterator[str]:
        yield from super().declared_outputs()
        yield from as_table(self.configuration.value("tool.poetry-dynamic-versioning.files"))
        if self.configuration.value("tool.poetry.build"):  # A build script's output ships only through `include`.
            yield from self.included_paths()

    def place_of(self, field: str) -> FieldLocation | None:
        return None if self.configuration.declares(field) else _PLACES.get(field)

    def declared_names(self) -> Iterator[str]:
        yield from self.configuration.all_strings("tool.poetry.name")

    def declared_versions(self, read: ReadText) -> Iterator[str]:
        yield str(self.configuration.value("tool.poetry.version"))

    @property
    def _include_entries(self) -> Any:
        return self.configuration.value("tool.poetry.include")
