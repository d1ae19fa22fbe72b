"""Which absent modules a wheel should have shipped."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from packaging.utils import canonicalize_name

from . import projects
from .imports import lineage

if TYPE_CHECKING:
    from .program import Program

# A package with one of these finds submodules elsewhere than in its folder.
_OPEN_PACKAGE = r"__path__\s*(?:\+?=[^=]|\.(?:append|insert|extend)|\[:\])|declare_namespace|meta_path"


class Ownership:
    """Tells the names that this wheel should have shipped from those that may come from elsewhere."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._open: dict[str, bool] = {}

    def gap(self, name: str) -> str | None:
        """For a module that is ours and absent, the outermost package or module that is absent with it."""
        program = self._program
        nearest = program.nearest(name)
        if nearest == name or not name.replace(".", "_").isidentifier():
            return None
        gap = lineage(name)[nearest.count(".") + 1 if nearest else 0]
        if self._may_be_in_a_requirement(gap):
            return None
        if not nearest:
            return gap if gap in self._claimed else None
        above = [each for each in lineage(nearest) if each in program.layout.modules]
        if not above:
            # A namespace package is shared, apart from the portion that is named after the project.
            return gap if projects.provides(program.facts.name, nearest) and not self._has_kin else None
        if not program.layout.is_package(above[-1]) or any(self._is_open(each, gap) for each in above):
            return None
        return gap

    @cached_property
    def _claimed(self) -> set[str]:
        """Top-level names that the wheel's metadata, or their likeness to a shipped name, mark as its own."""
        facts = self._program.facts
        declared = [name.partition(";")[0].strip() for name in facts.metadata.get_all("Import-Name")]
        return {*declared, *(f"_{name}" for name in facts.layout.top_level), *(facts.top_level_txt or ())}

    @cached_property
    def _kin(self) -> dict[str, list[str]]:
        """For each first word of a requirement's name, the requirements."""
        facts = self._program.facts
        found: dict[str, list[str]] = {}
        for project in {canonicalize_name(each.name) for each in facts.metadata.requirements} - {facts.name}:
            for word in projects.words(project):
                found.setdefault(word, []).append(project)
        return found

    @cached_property
    def _has_kin(self) -> bool:
        return any(word in self._kin for word in projects.words(self._program.facts.name)[:1])

    def _may_be_in_a_requirement(self, gap: str) -> bool:
        """Projects that are split up install into each other's packages, and are named alike."""
        parts = projects.words(gap.partition(".")[0])
        return any(
            set(parts) <= set(projects.words(project)) and project not in self._elsewhere
            for project in self._kin.get(parts[0] if parts else "", ())
        )

    @cached_property
    def _elsewhere(self) -> set[str]:
        """The requirements that are imported under a top-level name of their own."""
        tops = {name.partition(".")[0] for name in self._program.imported} - self._program.layout.top_level
        return {"-".join(projects.words(top)) for top in tops}

    def _is_open(self, package: str, gap: str) -> bool:
        """Whether a package's __init__ may make a submodule appear."""
        if not (module := self._program.modules.get(package)):
            return True
        source = self._program.source(module)
        if package not in self._open:
            self._open[package] = bool(re.search(_OPEN_PACKAGE, source.code))
        if self._open[package] or "sys.modules[" not in source.text:
            return self._open[package]
        # A computed key may be any child. A literal one says which.
        keys = re.findall(r"sys\.modules\[(.{1,200})\] *=[^=]", source.text)
        last = gap.rpartition(".")[2]
        is_child = gap == f"{package}.{last}"
        return any(last in key or (is_child and not re.search(r"\w[\"']$|^__name__$", key)) for key in keys)
