"""Projects that importing the wheel needs, and that it does not require."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._wheel.metadata import extras_of
from . import old_imports as imports
from . import projects, pythons
from .old_guards import Setting
from .old_program import OldModule, OldProgram, OldReach
from .ownership import ownership_of
from .pythons import Pythons


class Undeclared(NamedTuple):
    """The first import of a project that fails, and the requirements that come near to covering it."""

    name: str
    line: int
    pythons: Pythons
    path: str
    origin: str
    near: list[Requirement]


class _Requirements:
    def __init__(self, program: OldProgram) -> None:
        self._program = program
        self._by_project: dict[str, list[Requirement]] = {}
        for each in program.facts.metadata.requirements:
            self._by_project.setdefault(canonicalize_name(each.name), []).append(each)

    def for_import(self, modules: set[str]) -> list[Requirement]:
        """The requirements that may provide these modules, which share a top-level name."""
        top = min(modules).partition(".")[0]
        sure = {project for project in self._by_project if any(projects.provides(project, name) for name in modules)}
        found = [each for project in sorted(sure) for each in self._by_project[project]]
        for project, requirements in self._by_project.items():
            if project not in sure and projects.resembles(project, top) and not self._is_accounted_for(project, top):
                found += [each for each in requirements if not extras_of(each)]
            # 'server[yaml]' is a way to ask for yaml.
            found += [each for each in requirements if any(projects.resembles(extra, top) for extra in each.extras)]
        return found

    def _is_accounted_for(self, project: str, top: str) -> bool:
        """Whether a requirement is there for some other top-level name."""
        return any(projects.provides(project, name) for name in self._tops - {top})

    @cached_property
    def _tops(self) -> set[str]:
        return {name.partition(".")[0] for name in self._program.imported}

    def is_garbled(self, top: str) -> bool:
        """Whether it is required in a line that does not parse, which is a finding of its own."""
        lines = self._program.facts.metadata.get_all("Requires-Dist")
        if len(lines) == len(self._program.facts.metadata.requirements):
            return False
        return any(projects.provides(canonicalize_name(re.split(r"[^\w.-]", line)[0]), top) for line in lines)

    def leaves_to_family(self, top: str) -> bool:
        """Whether the wheel is one part of a project that is published in several, such as x-cli with x-core.

        The parts share one set of requirements. None of them brings setuptools, which only used to be everywhere.
        """
        return self._has_family and projects.usual_project(top) != "setuptools"

    @cached_property
    def _has_family(self) -> bool:
        facts = self._program.facts
        first = facts.name.partition("-")[0]
        required = [
            name for name, each in self._by_project.items() if name != facts.name and not all(map(extras_of, each))
        ]
        pins = (str(each.specifier) for name in required if first in name for each in self._by_project[name])
        if f"=={facts.version}" in pins:
            return True
        families = {first, *facts.layout.top_level} - projects.FILLERS - {*required}
        return first.endswith("contrib") or any("-" in name and name.partition("-")[0] in families for name in required)

    def installed_on(self, requirement: Requirement) -> Pythons:
        """The versions on which a plain install brings a requirement, on some platform at least."""
        everywhere = self._program.pythons
        if extras := extras_of(requirement):
            itself = self._by_project.get(self._program.facts.name, ())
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


def undeclared(program: OldProgram) -> list[Undeclared]:
    """What importing the package imports without requiring it."""
    facts, reach = program.facts, program.on_import
    if not facts.metadata.requirements and facts.entry_points.scripts:
        # With no requirement and no extra to bring it, what a script imports is certain to be absent too.
        reach = OldReach(
            program, [*program.roots, *(each.target[0] for each in facts.entry_points.scripts if each.target)]
        )
    requirements = _Requirements(program)
    suspects = {}
    for top, (modules, importers) in _foreign(program, reach).items():
        near = requirements.for_import(modules)
        if uncovered := program.pythons.difference(*map(requirements.installed_on, near)):
            suspects[top] = importers, near, uncovered
    if any(_is_host(program, top) for top in suspects):
        return []
    found = []
    for top, (importers, near, uncovered) in suspects.items():
        if requirements.leaves_to_family(top) or requirements.is_garbled(top):
            continue
        for importer in importers:
            module = program.modules[importer]
            if (failure := _first_failure(program, module, top, uncovered)) and (origin := reach.origin(importer)):
                if not _is_bundled(program, reach, top):
                    found.append(Undeclared(*failure, module.path, origin, near))
                break
    return found


def _foreign(program: OldProgram, reach: OldReach) -> dict[str, tuple[set[str], dict[str, None]]]:
    """Each top-level name from outside that seems to be imported, with its modules and their importers."""
    found: dict[str, tuple[set[str], dict[str, None]]] = {}
    for importer in reach.reached:
        for module, names, indent in program.mentions.get(importer, ()):
            top = module.partition(".")[0]
            if indent == "\t" or program.has(top) or top[:1] == "_" or pythons.is_standard(top, program.supported):
                continue
            # The compiler of a module that ships both ways has consumed this import.
            if top == "cython" and len(program.layout.modules[importer]) > 1:
                continue
            modules, importers = found.setdefault(top, (set(), {}))
            modules.update([module], (f"{module}.{name}" for name in names))
            importers[importer] = None
    return {top: each for top, each in found.items() if top.isidentifier() and not ownership_of(program).gap(top)}


def _is_host(program: OldProgram, top: str) -> bool:
    """Whether the wheel is a plugin for this project. One that leaves its host unnamed lives on what the host has."""
    facts = program.facts
    groups = {entry.group.partition(".")[0].rstrip("0123456789") for entry in facts.entry_points}
    spellings = ("-".join(projects.words(top)), projects.usual_project(top))
    return top in groups or any(f"-{each}-" in f"-{facts.name}-" for each in spellings)


def _first_failure(
    program: OldProgram, module: OldModule, top: str, uncovered: Pythons
) -> tuple[str, int, Pythons] | None:
    """The module and line of the first import that fails for want of `top`, and the versions on which it does."""
    source = program.source(module)
    for found, setting in program.confirmed(module, top):
        if found.module.partition(".")[0] == top and not setting.deferred:
            if setting.explained:
                break
            if failing := uncovered & _runs_on(program, module, setting):
                return found.module, source.line_number(found.statement.start), failing
    return None


def _runs_on(program: OldProgram, module: OldModule, setting: Setting) -> Pythons:
    if not setting.fallback_for:
        return setting.pythons
    first_choices = imports.imports_in(program.source(module), setting.fallback_for, module.package)
    return frozenset().union(*(pythons.too_old_for(found.module, setting.pythons) for found in first_choices))


def _is_bundled(program: OldProgram, reach: OldReach, top: str) -> bool:
    """Whether a module of this name is shipped deeper down, where the import may find it."""
    if not any(f".{top}." in f"{name}." for name in program.layout.modules):
        return False
    if min(program.supported) < (3, 0) or any(path.endswith(".pth") for path in program.layout.site):
        return True
    with_sys = (name for name in reach.reached if any(each.module == "sys" for each in program.mentions.get(name, ())))
    return any(
        re.search(r"sys\.(path|meta_path|modules\[)", program.source(program.modules[name]).text) for name in with_sys
    )
