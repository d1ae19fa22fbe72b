"""Pdm."""

from __future__ import annotations

import posixpath

from .._wheel.layout import parents
from .backend import Backend, PackageFile
from .patterns import found_by_glob, glob_matches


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
