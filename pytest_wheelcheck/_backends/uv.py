"""uv-build, which [tool.uv.build-backend] configures."""

from __future__ import annotations

from collections.abc import Iterator

from .backend import Backend
from .listing import CopiedFile, IncludePattern, ListEntry, PackageFile, copies_of, patterns_of
from .patterns import found_by_glob, glob_matches

_DATA_SCHEMES = {"data": "data", "scripts": "scripts", "headers": "headers", "purelib": "site", "platlib": "site"}


class Uv(Backend):
    """uv's exclude patterns match at any depth unless they begin with a slash. They override include patterns."""

    name = "uv-build"
    module = "uv_build"
    generators = ("uv", "uv-build")

    table = "tool.uv.build-backend"

    copies_modules = True
    generated_in_sdist = ("pyproject.toml.orig",)

    ship_advice = (
        "put {path} inside a module of `module-name`, and check `source-exclude` and `wheel-exclude`, in "
        "[tool.uv.build-backend]"
    )
    sdist_advice = "check `source-include` and `source-exclude` in [tool.uv.build-backend] for {path}"
    exclude_advice = "add it to `wheel-exclude` in [tool.uv.build-backend]"

    def excludes(self, file: PackageFile) -> bool:
        patterns = self._patterns("source-exclude") + self._patterns("wheel-exclude")
        return any(found_by_glob(self.anchored(pattern), file.source_path) for pattern in patterns)

    def including(self, file: PackageFile) -> list[str]:
        return [pattern for pattern in self.included_paths() if glob_matches(pattern, file.source_path)]

    def include_patterns(self) -> Iterator[IncludePattern]:
        return patterns_of("source-include", self.included_paths(), found_by_glob)

    def copied_files(self) -> Iterator[CopiedFile]:
        for key, scheme in _DATA_SCHEMES.items():
            for folder in self.configuration.all_strings(f"{self.table}.data.{key}"):
                yield from copies_of(ListEntry(key, folder), self.configuration.files, scheme)

    def included_paths(self) -> list[str]:
        return self._patterns("source-include")

    def _patterns(self, key: str) -> list[str]:
        return self.configuration.strings(f"{self.table}.{key}")

    @staticmethod
    def anchored(pattern: str) -> str:
        """Return an exclude pattern as a glob from the project's folder: 'a' for '/a', and '**/a' for 'a'."""
        return pattern[1:] if pattern.startswith("/") else f"**/{pattern}"
