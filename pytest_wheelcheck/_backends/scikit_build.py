"""scikit-build-core, which [tool.scikit-build] and CMakeLists.txt configure."""

from __future__ import annotations

from collections.abc import Iterator

from .backend import Backend
from .listing import IncludePattern, PackageFile, patterns_of
from .patterns import gitignore_line_matches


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

    def excluding(self, file: PackageFile) -> list[str]:
        """Return the patterns of `wheel.exclude` that match, and those of `sdist.exclude` unless it is overridden."""
        wheel_excludes = self.configuration.gitignore("tool.scikit-build.wheel.exclude")
        # scikit-build-core tries each pattern on the path within the package too.
        within_package = file.path.partition("/")[2] or file.path
        patterns = wheel_excludes.matching(file.path) + wheel_excludes.matching(within_package)
        is_explicit = self.configuration.value("tool.scikit-build.sdist.inclusion-mode") == "explicit"
        if is_explicit or not self.including(file):
            patterns += self.configuration.gitignore("tool.scikit-build.sdist.exclude").matching(file.source_path)
        return patterns

    def including(self, file: PackageFile) -> list[str]:
        return self.configuration.gitignore("tool.scikit-build.sdist.include").matching(file.source_path)

    def include_patterns(self) -> Iterator[IncludePattern]:
        entries = self.configuration.strings("tool.scikit-build.sdist.include")
        return patterns_of("include", entries, gitignore_line_matches)

    def included_paths(self) -> list[str]:
        return [pattern.lstrip("/") for pattern in self.configuration.strings("tool.scikit-build.sdist.include")]
