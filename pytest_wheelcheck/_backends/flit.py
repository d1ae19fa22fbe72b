"""Flit."""

from __future__ import annotations

from .backend import Backend, PackageFile
from .patterns import found_by_glob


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
