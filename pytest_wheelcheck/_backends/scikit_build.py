"""scikit-build-core, which [tool.scikit-build] and CMakeLists.txt configure."""

from __future__ import annotations

from collections.abc import Iterator

from .backend import Backend
from .listing import IncludePattern, PackageFile, patterns_of
from .patterns import gitignore_line_matches, gitignore_matches


class ScikitBuild(Backend):
    """scikit-build-core's patterns are as in .gitignore.

    `wheel.exclude` matches paths in the wheel, and `sdist.include` and `sdist.exclude` match paths in the source.
    """

    name = "scikit-build-core"
    module = "scikit_build_core"
    generators = ("scikit-build-core",)

    table = "tool.scikit-build"
    scripts = ("CMakeLists.txt",)
    input_keys = ("tool.scikit-build.metadata.*.input",)
    output_keys = ("tool.scikit-build.generate.*.path",)

    obeys_gitignore = True
    ships_whole_packages = False

    output_folders = ("_skbuild",)
    editable_files = ("_*_editable.pth", "_editable_skbc_*")

    ship_advice = (
        "check wheel.packages, wheel.exclude and .gitignore for [tool.scikit-build], or install() {path} in "
        "CMakeLists.txt"
    )
    sdist_advice = "check sdist.include, sdist.exclude and .gitignore for [tool.scikit-build], for {path}"
    exclude_advice = "add it to wheel.exclude in [tool.scikit-build]"

    def excludes(self, file: PackageFile) -> bool:
        """Return whether `wheel.exclude` matches the file, or `sdist.exclude` does and is not overridden."""
        wheel_excludes = self.configuration.strings("tool.scikit-build.wheel.exclude")
        # scikit-build-core tries each pattern on the path within the package too.
        within_package = file.path.partition("/")[2] or file.path
        if gitignore_matches(wheel_excludes, file.path) or gitignore_matches(wheel_excludes, within_package):
            return True
        sdist_excludes = self.configuration.strings("tool.scikit-build.sdist.exclude")
        if not gitignore_matches(sdist_excludes, file.source_path):
            return False
        is_explicit = self.configuration.value("tool.scikit-build.sdist.inclusion-mode") == "explicit"
        return is_explicit or not self.including(file)

    def including(self, file: PackageFile) -> list[str]:
        patterns = self.configuration.strings("tool.scikit-build.sdist.include")
        if not gitignore_matches(patterns, file.source_path):
            return []
        return [pattern for pattern in patterns if gitignore_matches([pattern], file.source_path)]

    def include_patterns(self) -> Iterator[IncludePattern]:
        entries = self.configuration.strings("tool.scikit-build.sdist.include")
        return patterns_of("include", entries, gitignore_line_matches)

    def included_paths(self) -> list[str]:
        return [pattern.lstrip("/") for pattern in self.configuration.strings("tool.scikit-build.sdist.include")]
