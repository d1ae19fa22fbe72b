"""flit-core, which [tool.flit] configures."""

from __future__ import annotations

from collections.abc import Iterator

from .backend import Backend
from .listing import CopiedFile, IncludePattern, ListEntry, PackageFile, copies_of, patterns_of
from .patterns import found_by_glob, found_without_dotfiles


class Flit(Backend):
    """flit-core's globs start at the project's folder, and skip dotfiles. `exclude` overrides `include`."""

    name = "flit-core"
    module = "flit_core"
    generators = ("flit", "flit-core")

    table = "tool.flit"
    input_keys = ("tool.flit.metadata.description-file", "tool.flit.external-data.directory")

    copies_excluded_files = True
    copies_modules = True
    generated_in_sdist = ("setup.py",)

    ship_advice = (
        "flit ships everything inside one package, so put {path} there, and check `exclude` in [tool.flit.sdist]"
    )
    sdist_advice = "check `include` and `exclude` in [tool.flit.sdist] for {path}"
    exclude_advice = "flit ships everything inside the package, so move or delete it"

    def excluding(self, file: PackageFile) -> list[str]:
        return self.configuration.patterns("tool.flit.sdist.exclude", found_without_dotfiles).matching(file.source_path)

    def including(self, file: PackageFile) -> list[str]:
        return self.configuration.patterns("tool.flit.sdist.include", found_without_dotfiles).matching(file.source_path)

    def include_patterns(self) -> Iterator[IncludePattern]:
        return patterns_of("include", self.included_paths(), found_by_glob)

    def copied_files(self) -> Iterator[CopiedFile]:
        for folder in self.configuration.all_strings("tool.flit.external-data.directory"):
            yield from copies_of(ListEntry("directory", folder), self.configuration, "data")

    def included_paths(self) -> list[str]:
        return self.configuration.strings("tool.flit.sdist.include")
