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

    def excluding(self, file: PackageFile) -> list[str]:
        patterns = []
        for key in ("source-exclude", "wheel-exclude"):
            patterns += self.configuration.patterns(f"{self.table}.{key}", exclusion_matches).matching(file.source_path)
        return patterns

    def including(self, file: PackageFile) -> list[str]:
        return self.configuration.patterns(f"{self.table}.source-include", glob_matches).matching(file.source_path)

    def include_patterns(self) -> Iterator[IncludePattern]:
        return patterns_of("source-include", self.included_paths(), found_by_glob)

    def copied_files(self) -> Iterator[CopiedFile]:
        for key, scheme in _DATA_SCHEMES.items():
            for folder in self.configuration.all_strings(f"{self.table}.data.{key}"):
                yield from copies_of(ListEntry(key, folder), self.configuration, scheme)

    def included_paths(self) -> list[str]:
        return self.configuration.strings(f"{self.table}.source-include")


def exclusion_matches(pattern: str, path: str) -> bool:
    """Return whether an exclude pattern matches a file or a folder above it. '/a' is 'a', and 'a' is '**/a'."""
    glob = pattern[1:] if pattern.startswith("/") else f"**/{pattern}"
    return found_by_glob(glob, path)
