"""pdm-backend, which [tool.pdm.build] configures."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from .._wheel.layout import parents
from .backend import Backend, BuildInput
from .configuration import look_up
from .listing import IncludePattern, PackageFile, patterns_of
from .patterns import found_by_glob, found_without_dotfiles, glob_matches
from .setuptools import Setuptools


class Pdm(Backend):
    """pdm-backend's globs start at the project's folder, and skip dotfiles. `source-includes` is for the sdist only."""

    name = "pdm-backend"
    module = "pdm"
    generators = ("pdm-backend", "pdm-pep517")

    table = "tool.pdm.build"
    scripts = ("pdm_build.py",)
    # pdm-backend writes the version into the sdist's pyproject.toml, so the sdist need not have the version file.
    optional_input_keys = ("tool.pdm.version.path",)
    output_keys = ("tool.pdm.version.write_to",)

    copies_modules = True
    output_folders = (".pdm-build",)
    editable_files = ("_editable_impl_*",)

    ship_advice = "check `excludes` in [tool.pdm.build]; if `includes` is set, it has to match {path} too"
    sdist_advice = "check `source-includes`, `includes` and `excludes` in [tool.pdm.build] for {path}"
    exclude_advice = (
        "add its path in the source to `excludes` in [tool.pdm.build], or to `source-includes` to keep it in the sdist"
    )

    @property
    def names_a_hook(self) -> bool:
        return any(look_up(self.settings, key) for key in ("custom-hook", "run-setuptools"))

    def excluding(self, file: PackageFile) -> list[str]:
        """Return the matching patterns of `excludes` and `source-includes` that no pattern of `includes` outweighs."""
        names = [file.source_path]
        # A file that `includes` matches directly is shipped even from an excluded folder.
        if not self._matching("includes", file.source_path):
            names += [f"{folder}/" for folder in parents(file.source_path)]
        patterns = []
        for name in names:
            include_weight = max(map(self._weight, self._matching("includes", name)), default=(0, 0))
            for pattern in self._matching("excludes", name) + self._matching("source-includes", name):
                if self._weight(pattern) >= include_weight:
                    patterns.append(pattern)
        return patterns

    def including(self, file: PackageFile) -> list[str]:
        return self.configuration.patterns(f"{self.table}.includes", found_without_dotfiles).matching(file.source_path)

    def include_patterns(self) -> Iterator[IncludePattern]:
        return patterns_of("includes", self.included_paths(), found_by_glob)

    def included_paths(self) -> list[str]:
        return self.configuration.strings("tool.pdm.build.includes")

    def build_inputs(self) -> Iterator[BuildInput]:
        yield from super().build_inputs()
        if self.configuration.value("tool.pdm.build.run-setuptools"):
            yield from Setuptools(self.configuration).build_inputs()

    def _matching(self, key: str, name: str) -> list[str]:
        return self.configuration.patterns(f"{self.table}.{key}", _matches_directly).matching(name)

    @staticmethod
    def _weight(pattern: str) -> tuple[int, int]:
        """Rank a pattern. If two match one path, the longer wins, and then the one with fewer wildcards."""
        parts = posixpath.normpath(pattern).split("/")
        wildcards = parts.count("**")  # A `**` is counted here and again in the loop, so it counts as two wildcards.
        for part in parts:
            if any(char in part for char in "*?["):
                wildcards += 1
        return len(parts), -wildcards


def _matches_directly(pattern: str, name: str) -> bool:
    return glob_matches(posixpath.normpath(pattern), name, dotfiles=False)
