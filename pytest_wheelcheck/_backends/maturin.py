"""maturin, which [tool.maturin] and Cargo.toml configure."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property, partial

from .backend import Backend, BuildInput, ReadText
from .configuration import FORMATS, look_up, paths_for, toml_or_empty
from .listing import IncludePattern, ListEntry, PackageFile
from .patterns import PatternList, found_by_glob, glob_matches, not_undone


class Maturin(Backend):
    """maturin's `exclude` overrides `include`. Its patterns are as in .gitignore, with braces, but match only files."""

    name = "maturin"
    module = "maturin"
    generators = ("maturin",)

    table = "tool.maturin"
    scripts = ("Cargo.toml", "build.rs")
    input_keys = ("tool.maturin.manifest-path",)

    obeys_gitignore = True
    ships_whole_packages = False

    generated_in_sdist = ("Cargo.lock",)

    ship_advice = (
        "check `python-source` and `exclude` in [tool.maturin]; if .gitignore matches {path}, add its path in the "
        "source to `include`"
    )
    sdist_advice = "check `include` and `exclude` in [tool.maturin], and .gitignore, for {path}"
    exclude_advice = "add a glob for its path in the source to `exclude` in [tool.maturin]"

    def excluding(self, file: PackageFile) -> list[str]:
        patterns = []
        # The sdist's patterns match paths in the source, and the wheel's also match paths in the wheel.
        for target, path in (("sdist", file.source_path), ("wheel", file.source_path), ("wheel", file.path)):
            patterns += not_undone(self._excludes[target].matching(path))
        return patterns

    @cached_property
    def _excludes(self) -> dict[str, PatternList]:
        entries = self.configuration.value("tool.maturin.exclude")
        return {target: PatternList(paths_for(target, entries, FORMATS), exclusion_matches) for target in FORMATS}

    def including(self, file: PackageFile) -> list[str]:
        patterns = self._includes.matching(file.path) + self._includes.matching(file.source_path)
        return list(dict.fromkeys(patterns))

    @cached_property
    def _includes(self) -> PatternList:
        return PatternList(self.included_paths(), found_by_glob)

    def include_patterns(self) -> Iterator[IncludePattern]:
        for entry in self.included_paths():
            yield IncludePattern(ListEntry("include", entry), partial(_finds_either_path, entry), entry)

    def included_paths(self) -> list[str]:
        return paths_for("wheel", self.configuration.value("tool.maturin.include"), FORMATS)

    def build_inputs(self) -> Iterator[BuildInput]:
        yield from super().build_inputs()
        if self.is_named and not self.configuration.value("tool.maturin.manifest-path"):
            yield BuildInput("Cargo.toml", self.name, substitutes=("rust/Cargo.toml",))

    def declared_versions(self, read: ReadText) -> Iterator[str]:
        # Cargo.toml is read only if the project uses maturin. A project with another backend may also have a Rust
        # crate, whose version is unrelated to the wheel's.
        if self.is_named or self.settings:
            manifest = self.configuration.value("tool.maturin.manifest-path") or "Cargo.toml"
            cargo = toml_or_empty(read(str(manifest)))
            yield str(look_up(cargo, "package.version"))

    def generates(self, path: str, head: bytes) -> bool:
        """Recognise the __init__.py that maturin writes for a project without Python code, to export the extension."""
        folder, name = posixpath.split(path)
        return name == "__init__.py" and f"from .{posixpath.basename(folder)} import *".encode() in head


def exclusion_matches(pattern: str, path: str) -> bool:
    """Return whether a pattern of `exclude` matches a path, whether or not a leading '!' negates the pattern."""
    glob = pattern.removeprefix("!")
    if "/" not in glob:
        glob = f"**/{glob}"
    return not glob.endswith("/") and glob_matches(glob.removeprefix("/"), path, braces=True)


def _finds_either_path(pattern: str, file: PackageFile) -> bool:
    return found_by_glob(pattern, file.path) or found_by_glob(pattern, file.source_path)
