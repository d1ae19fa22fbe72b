"""meson-python, which meson.build and [tool.meson-python] configure."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from .backend import Backend, BuildInput
from .listing import PackageFile


class MesonPython(Backend):
    """meson-python's patterns match paths in the wheel, and `*` spans folders. `include` only undoes `exclude`."""

    name = "meson-python"
    module = "mesonpy"
    generators = ("meson", "meson-python")

    table = "tool.meson-python"
    scripts = ("meson.build",)

    ships_whole_packages = False
    packs_last_commit = True
    ships_only_listed_data = True

    editable_files = ("_*_editable_loader.py", "*-editable.pth")

    ship_advice = "add {path} to py.install_sources() or install_subdir() in meson.build"
    sdist_advice = "commit {path}: meson makes the sdist from the last commit"
    exclude_advice = (
        "remove it from the install rules in meson.build, or add it to `exclude` in [tool.meson-python.wheel]"
    )

    def excluding(self, file: PackageFile) -> list[str]:
        return [] if self._matching("include", file.path) else self._matching("exclude", file.path)

    def build_inputs(self) -> Iterator[BuildInput]:
        if self.is_named:
            yield BuildInput("meson.build", self.name)

    def _matching(self, key: str, path: str) -> list[str]:
        return self.configuration.patterns(f"tool.meson-python.wheel.{key}", _matches).matching(path)


def _matches(pattern: str, path: str) -> bool:
    return fnmatchcase(path, posixpath.normpath(pattern))
