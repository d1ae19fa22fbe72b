"""Hatchling."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from .backend import FORMATS, Backend, PackageFile, as_table, look_up, strings_in
from .patterns import gitignore_matches, lies_in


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
            for target in FORMATS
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
