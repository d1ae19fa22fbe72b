"""ScikitBuild."""

from __future__ import annotations

from .backend import Backend, PackageFile
from .patterns import gitignore_matches


class ScikitBuild(Backend):
    """Patterns are those of .gitignore. `sdist` ones are over the source, and `wheel.exclude` over the wheel."""

    name, module, table = "scikit-build-core", "scikit_build_core", "tool.scikit-build"
    obeys_gitignore, ships_whole_packages = True, False

    def excludes(self, file: PackageFile) -> bool:
        strings = self.configuration.strings
        # It tries each pattern on the path within the package too.
        names = (file.path, file.path.partition("/")[2] or file.path)
        if any(gitignore_matches(strings("tool.scikit-build.wheel.exclude"), name) for name in names):
            return True
        if not gitignore_matches(strings("tool.scikit-build.sdist.exclude"), file.source_path):
            return False
        is_explicit = self.configuration.value("tool.scikit-build.sdist.inclusion-mode") == "explicit"
        return is_explicit or not self.including(file)

    def including(self, file: PackageFile) -> list[str]:
        patterns = self.configuration.strings("tool.scikit-build.sdist.include")
        if not gitignore_matches(patterns, file.source_path):
            return []
        return [pattern for pattern in patterns if gitignore_matches([pattern], file.source_path)]

    def included_paths(self) -> list[str]:
        return [pattern.lstrip("/") for pattern in self.configuration.strings("tool.scikit-build.sdist.include")]
