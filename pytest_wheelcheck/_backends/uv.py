"""Uv."""

from __future__ import annotations

from .backend import Backend, PackageFile
from .patterns import found_by_glob, glob_matches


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
