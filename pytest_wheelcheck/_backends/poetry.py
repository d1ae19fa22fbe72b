"""Poetry."""

from __future__ import annotations

from typing import Any

from .backend import FORMATS, Backend, PackageFile, paths_for
from .patterns import found_by_glob


class Poetry(Backend):
    """Globs from the project's folder. `include` overrules `exclude`, in the formats that it is for."""

    name, module, table = "poetry-core", "poetry", "tool.poetry"
    obeys_gitignore, ships_whole_packages = True, False

    def excludes(self, file: PackageFile) -> bool:
        patterns = self.configuration.strings("tool.poetry.exclude")
        is_named = any(found_by_glob(pattern, file.source_path) for pattern in patterns)
        if not is_named:
            return False
        includes = (paths_for(target, self._entries, default=("sdist",)) for target in FORMATS)
        return not all(any(found_by_glob(each, file.source_path) for each in patterns) for patterns in includes)

    def including(self, file: PackageFile) -> list[str]:
        return [pattern for pattern in self.included_paths() if found_by_glob(pattern, file.source_path)]

    def included_paths(self) -> list[str]:
        # An entry without a format is for the sdist, where git hides nothing from the wheel that is built next.
        return paths_for("wheel", self._entries, default=FORMATS)

    @property
    def _entries(self) -> Any:
        return self.configuration.value("tool.poetry.include")
