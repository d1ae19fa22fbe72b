"""What a wheel's requirements provide for its imports."""

from __future__ import annotations

import re
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ...._wheel.metadata import extras_of
from ..program import Program
from ..python_versions.pythons import Pythons
from ..python_versions.version_requirement import VersionNeed
from . import projects

# Backports that cannot work without another removed module, and so always bring its backport.
_BROUGHT_BY = {"audioop": ("standard-aifc", "standard-sunau"), "chunk": ("standard-aifc",)}


class Requirements:
    """Which project provides an import is judged by their names."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_project: dict[str, list[Requirement]] = {}
        for each in program.wheel.metadata.requirements:
            self._by_project.setdefault(canonicalize_name(each.name), []).append(each)

    def for_import(self, modules: set[str]) -> list[Requirement]:
        """The requirements that may provide these modules, which share a top-level name."""
        top = min(modules).partition(".")[0]
        starts = {".".join(name.split(".")[:4]) for name in modules}
        sure = {project for project in self._by_project if any(projects.provides(project, name) for name in starts)}
        found = [each for project in sorted(sure) for each in self._by_project[project]]
        for project, requirements in self._by_project.items():
            is_other = project not in sure and project != self._program.wheel.name
            if is_other and projects.resembles(project, top) and not self._is_accounted_for(project, top):
                found += requirements
            # 'server[yaml]' is a way to ask for yaml.
            found += [each for each in requirements if any(projects.resembles(extra, top) for extra in each.extras)]
        return found

    def installed_on(self, requirement: Requirement) -> Pythons:
        """The versions on which a plain install brings a requirement, on some platform at least."""
        everywhere = self._program.pythons
        if extras := extras_of(requirement):
            itself = self._by_project.get(self._program.wheel.name, ())
            always = {canonicalize_name(extra) for each in itself if not extras_of(each) for extra in each.extras}
            return everywhere if extras & always else frozenset()
        marker = requirement.marker
        if not marker or re.search(r"platform|os_name|implementation|extra|groups", str(marker)):
            return everywhere
        try:
            return frozenset(
                (x, y)
                for x, y in everywhere
                for micro in (0, 99)
                if marker.evaluate({"python_version": f"{x}.{y}", "python_full_version": f"{x}.{y}.{micro}"})
            )
        except (ValueError, KeyError):
            return everywhere

    def backported_on(self, need: VersionNeed) -> Pythons:
        """The versions on which a requirement stands in for what Python lacks, as legacy-cgi does for cgi."""
        backports = [need.backport, *_BROUGHT_BY.get(need.what, ())]
        if need.what.isidentifier():
            backports += [
                project
                for project in self._by_project
                if projects.provides(project, need.what) or need.what.lower() in projects.words(project)
            ]
        requirements = [each for project in backports for each in self._by_project.get(project, ())]
        return frozenset().union(*map(self.installed_on, requirements))

    def is_garbled(self, top: str) -> bool:
        """Whether it is required in a line that does not parse, which is a finding of its own."""
        lines = self._program.wheel.metadata.get_all("Requires-Dist")
        if len(lines) == len(self._program.wheel.metadata.requirements):
            return False
        return any(projects.provides(canonicalize_name(re.split(r"[^\w.-]", line)[0]), top) for line in lines)

    @cached_property
    def required(self) -> list[str]:
        """The other projects that a plain install may bring."""
        others = (name for name in self._by_project if name != self._program.wheel.name)
        return [name for name in others if not all(map(extras_of, self._by_project[name]))]

    @cached_property
    def twin(self) -> str | None:
        """A required project that is released together with the wheel, as x-core is if x pins it at its own version."""
        wheel = self._program.wheel
        for name in self.required:
            pins = [str(each.specifier) for each in self._by_project[name]]
            if f"=={wheel.version}" in pins and any(each in name for each in self._family_names):
                return name
        return None

    @cached_property
    def family(self) -> str | None:
        """A required project of which the wheel is one more part, as x-cli is of x-core."""
        names = self._family_names.difference(self.required)
        return next((name for name in self.required if "-" in name and name.partition("-")[0] in names), None)

    @cached_property
    def _family_names(self) -> frozenset[str]:
        wheel = self._program.wheel
        return (wheel.layout.top_level | {wheel.name.partition("-")[0]}) - projects.FILLERS

    def _is_accounted_for(self, project: str, top: str) -> bool:
        """Whether a requirement is there for some other top-level name."""
        return any(projects.provides(project, each) for each in self._tops if each != top)

    @cached_property
    def _tops(self) -> list[str]:
        return [top for top in self._program.importers if not self._program.has(top)]
