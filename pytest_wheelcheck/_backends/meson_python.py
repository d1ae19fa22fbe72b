"""MesonPython."""

from __future__ import annotations

import posixpath
from fnmatch import fnmatchcase

from .backend import Backend, PackageFile


class MesonPython(Backend):
    """Patterns are over the wheel, and `*` spans folders. `include` only takes back what `exclude` matches."""

    name, module, table = "meson-python", "mesonpy", "tool.meson-python"
    ships_whole_packages = False

    def excludes(self, file: PackageFile) -> bool:
        return self._matches("exclude", file.path) and not self._matches("include", file.path)

    def _matches(self, key: str, path: str) -> bool:
        patterns = self.configuration.strings(f"tool.meson-python.wheel.{key}")
        return any(fnmatchcase(path, posixpath.normpath(pattern)) for pattern in patterns)
