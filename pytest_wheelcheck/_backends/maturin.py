"""Maturin."""

from __future__ import annotations

from .backend import FORMATS, Backend, PackageFile, paths_for
from .patterns import found_by_glob, glob_matches


class Maturin(Backend):
    """`exclude` is written like .gitignore, but naming a folder excludes nothing. It overrules `include`."""

    name, module, table = "maturin", "maturin", "tool.maturin"
    obeys_gitignore, ships_whole_packages = True, False

    def excludes(self, file: PackageFile) -> bool:
        entries = self.configuration.value("tool.maturin.exclude")
        # The sdist's patterns are held against paths in the source, and the wheel's against both kinds.
        cases = [("sdist", file.source_path), ("wheel", file.source_path), ("wheel", file.path)]
        return any(self.matches(paths_for(target, entries, FORMATS), path) for target, path in cases)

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
        return paths_for("wheel", self.configuration.value("tool.maturin.include"), FORMATS)
