"""Projects that a wheel's modules import, and that it does not require."""

from __future__ import annotations

from enum import IntEnum
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from packaging.requirements import Requirement

from ...._wheel.environments import LINUX, Environment
from ...._wheel.metadata import extras_of
from ...._wheel.paths import Kind, kinds_of
from ...._wheel.pythons import NEWEST
from ...published.resolution import Resolution, resolve
from ...published.table import has_dependents, providers_of
from ..program import Program
from . import projects
from .foreign import ForeignImport, foreign_imports
from .hosts import Hosts
from .requirements import Names, Requirements
from .statements import lineage
from .unknown_projects import UnknownProjects
from .usage import Exposure, usage_of

_FIRST_VENV_WITHOUT_SETUPTOOLS = (3, 12)


class Harm(IntEnum):
    """What an undeclared import does to users, from the least to the most."""

    BROUGHT = 0  # The import works, since one of the wheel's requirements always installs the project.
    OPTIONAL = 1  # The import fails, but in a module that users may do without.
    UNKNOWN = 2  # Users need the import, and the table cannot tell whether its project gets installed.
    FAILS = 3  # Users need the import, and nothing installs its project.


class Undeclared(NamedTuple):
    """An import of a project that the wheel does not require.

    environments: the environments in which nothing is known to install the project.
    source: the requirement that installs the project. For `Harm.UNKNOWN`, what may install it and why that is unsure.
    near: the requirements on the project, whose markers or extras leave this import out.
    unknown: the installed projects whose own requirements are not known.
    """

    found: ForeignImport
    harm: Harm
    environments: tuple[Environment, ...] = ()
    source: str = ""
    near: tuple[Requirement, ...] = ()
    unknown: tuple[str, ...] = ()


@lru_cache(maxsize=1)
def dependencies_of(program: Program) -> Dependencies:
    """Return the `Dependencies` that all the rules on one wheel share."""
    return Dependencies(program)


class Dependencies:
    """Compares the imports that users run into with what an installation has."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.requirements = Requirements(program)
        self._hosts = Hosts(program)
        self._needed_extras: dict[str, Names] = {}
        self._unrequired: dict[str, list[Environment]] = {}

    def undeclared(self) -> dict[str, list[Undeclared]]:
        """Return the undeclared imports of each import name: one for each file, with the most harmful first."""
        by_name: dict[str, list[Undeclared]] = {}
        for found in self._imports:
            if undeclared := self._judge(found):
                by_name.setdefault(found.name, []).append(undeclared)
        return {name: self._ranked(by_name[name]) for name in sorted(by_name) if not self._is_bundled(name)}

    def unlisted_need(self, module: str) -> str | None:
        """Return an import that a module of a subpackage needs, and that no requirement or extra provides.

        Such a module is either left over, or only for users who have that project. The answer is None if the package
        or a script runs the module. Popular projects are ignored, since users may well have them.
        """
        imports = self._by_importer.get(module, [])
        if module.count(".") < 2 or any(found.route.exposure >= Exposure.SCRIPT for found in imports):
            return None
        for found in imports:
            undeclared = None if projects.usual_project(found.module) else self._judge(found)
            if undeclared and undeclared.harm == Harm.FAILS and not undeclared.near:
                return found.name
        return None

    def need_required_elsewhere(self, module: str) -> str | None:
        """Return an import that a module needs, if a marker limits its requirement to environments of other wheels.

        For example, a wheel for CPython may ship a backend for PyPy, and require cffi only on PyPy.
        """
        imports: list[ForeignImport] = []
        for name in lineage(module):
            imports += self._by_importer.get(name, [])
        for found in imports:
            has_plain_requirement = not all(map(extras_of, self.requirements.naming(found.module)))
            if found.route.exposure < Exposure.SCRIPT and has_plain_requirement:
                undeclared = self._judge(found)
                if undeclared and list(undeclared.environments) == self.requirements.environments:
                    return found.name
        return None

    @cached_property
    def _imports(self) -> list[ForeignImport]:
        return list(dict.fromkeys(foreign_imports(self._program)))

    @cached_property
    def _by_importer(self) -> dict[str, list[ForeignImport]]:
        by_importer: dict[str, list[ForeignImport]] = {}
        for found in self._imports:
            by_importer.setdefault(found.importer.name, []).append(found)
        return by_importer

    def _judge(self, found: ForeignImport) -> Undeclared | None:
        """Judge one import as if users needed it. `_ranked` decides whether they do."""
        unrequired = self._unrequired_in(found)
        hosts = self._hosts.loading(found)
        if not unrequired or any(projects.provides(host, found.module) for host in hosts):
            return None
        if self.requirements.is_garbled(found.module) or self._is_for_an_extra(found, unrequired):
            return None
        bringers = {each: self.requirements.bringer_of(found.module, each, hosts=hosts) for each in unrequired}
        lacking = tuple(each for each in unrequired if not bringers[each])
        if not lacking:
            return Undeclared(found, Harm.BROUGHT, source=bringers[unrequired[-1]] or "")
        near = tuple(self.requirements.naming(found.module))
        source = self._possible_source(found, lacking, hosts)
        unknown = self.requirements.unknown(lacking[-1]).names
        return Undeclared(found, Harm.UNKNOWN if source else Harm.FAILS, lacking, source, near, unknown)

    def _unrequired_in(self, found: ForeignImport) -> list[Environment]:
        """Return the environments in which users run the import, and the wheel does not require its project."""
        requirements, module = self.requirements, found.module
        if module not in self._unrequired:
            self._unrequired[module] = [
                each for each in requirements.environments if not requirements.is_required(module, each)
            ]
        return [each for each in self._unrequired[module] if each.python in found.route.pythons]

    def _is_for_an_extra(self, found: ForeignImport, environments: list[Environment]) -> bool:
        """Return whether an import is in an optional module or script, and an extra provides it."""
        if found.route.exposure == Exposure.IMPORT or self._is_stray_tool(found):
            return False
        if found.route.exposure == Exposure.SCRIPT:
            extras = self._extras_needed_by(found)
        else:
            extras = self.requirements.extras_for_users_of(found.importer.name)
        if not extras.isdisjoint(self.requirements.extras_naming(found.module)):
            return True
        if all(self.requirements.bringer_of(found.module, each) for each in environments):
            return False
        return bool(extras) and all(self.requirements.bringer_of(found.module, each, extras) for each in environments)

    def _extras_needed_by(self, found: ForeignImport) -> Names:
        """Return the extras that the importing module needs anyway. Extras for developers, such as `docs`, are not."""
        if found.route.exposure == Exposure.IMPORT:
            return frozenset()
        importer = found.importer.name
        if importer not in self._needed_extras:
            optional = {each.module for each in self._by_importer[importer] if self._unrequired_in(each)}
            extras = frozenset().union(*map(self.requirements.extras_naming, optional))
            self._needed_extras[importer] = extras & self.requirements.extras_for_users_of(importer)
        return self._needed_extras[importer]

    def _possible_source(self, found: ForeignImport, environments: tuple[Environment, ...], hosts: Names) -> str:
        """Return what may install an import in all these environments, though that is unproven. Empty if nothing."""
        for host in sorted(self._hosts.by_name(found) - hosts):
            if all(self.requirements.bringer_of(found.module, each, hosts=hosts | {host}) for each in environments):
                return f"{host}, if the wheel is a plugin for it"
        for host in sorted(self._hosts.by_classifier(found)):
            if all(self.requirements.bringer_of(found.module, each, hosts=hosts | {host}) for each in environments):
                return f"the user's own {host}, a framework that the classifiers name"
        project = projects.usual_project(found.module)
        if project and self._program.wheel.name in _installed_with(project, environments[-1]):
            return f"{project}, which itself requires this project"
        if project == "setuptools":
            # Environments had setuptools for so long that few projects require it.
            newest = max(each.python for each in environments)
            is_only_for_old = newest < _FIRST_VENV_WITHOUT_SETUPTOOLS <= max(self._program.pythons)
            return "the virtual environment" if is_only_for_old else ""
        extras, hosts = self._extras_needed_by(found), hosts | self._hosts.by_name(found)
        candidate = None
        for environment in environments:
            unknown = self.requirements.unknown(environment, extras, hosts)
            if candidate not in unknown:
                candidate = self._may_bring(found, unknown)
            if candidate is None:
                return ""
        return f"{candidate}, whose contents are not known"

    def _may_bring(self, found: ForeignImport, unknown: UnknownProjects) -> str | None:
        """Return the one of these unknown projects that is most likely to bring an import, if any is likely."""
        if not unknown.with_code:
            return None
        if namesake := unknown.first_resembling(found.name):
            return namesake
        if self._is_stray_tool(found):
            return None
        # kite-redis must require redis itself: the rest of the kite family has no reason to.
        if self._is_adapter_for(found):
            return None
        # A plugin, or one part of a family of projects, often imports what its host or its core requires.
        if relative := unknown.first_resembling(self._program.wheel.name):
            return relative
        # Any unknown project may require a popular one. A project that development tools install gets no such benefit,
        # since it is often forgotten: pytest installs packaging, so the tests pass whether or not users get it.
        providers = providers_of(found.module)
        if self.requirements.extras_naming(found.module):
            # The author put it in an extra, and so expects no requirement to bring it.
            providers = list(filter(has_dependents, providers))
        is_popular = providers and _development_environment().brought_by.keys().isdisjoint(providers)
        return unknown.with_code[0] if is_popular else None

    def _is_adapter_for(self, found: ForeignImport) -> bool:
        """Return whether the wheel is named for a required family and then for an import, as kite-redis is."""
        family, *rest = projects.words(self._program.wheel.name)
        if rest != list(projects.words(found.name)):
            return False
        return any(projects.words(name)[0] == family for name in self.requirements.required)

    def _ranked(self, imports: list[Undeclared]) -> list[Undeclared]:
        """Mark the imports that users may do without as optional, and keep the most harmful import of each file."""
        failing = {each.found.importer.name for each in imports if each.harm > Harm.BROUGHT}
        is_central = bool(failing) and usage_of(self._program).are_central(failing)
        ranked = []
        for each in imports:
            found = each.found
            is_run = found.route.exposure >= Exposure.SCRIPT or found.importer.name in self._own_plugins
            is_needed = is_run or is_central or self._is_stray_tool(found)
            ranked.append(each if is_needed else each._replace(harm=min(each.harm, Harm.OPTIONAL)))
        ranked.sort(key=lambda each: (-each.harm, -each.found.route.exposure, each.found.importer.path.count("/")))
        by_path: dict[str, Undeclared] = {}
        for each in ranked:
            by_path.setdefault(each.found.importer.path, each)
        return list(by_path.values())

    @cached_property
    def _own_plugins(self) -> set[str]:
        """The modules that a wheel with a script registers as plugins for itself, and those that they import."""
        wheel = self._program.wheel
        if not wheel.entry_points.scripts:
            return set()
        own = (each for each in wheel.entry_points if each.group.partition(".")[0] in wheel.layout.top_level)
        return set(self._program.reach(each.target[0] for each in own if each.target and "[" not in each.value))

    def _is_stray_tool(self, found: ForeignImport) -> bool:
        """Return whether a module that is not about testing imports a development tool, such as pytest or ipdb."""
        is_for_tests = kinds_of(found.importer.path) & (Kind.ABOUT_TESTS | Kind.PLACEHOLDER)
        return projects.is_development_tool(found.name) and not is_for_tests

    def _is_bundled(self, top: str) -> bool:
        """Return whether a module of this name is shipped deeper down, in a wheel that changes `sys.path`."""
        program = self._program
        # If `demo/yaml.py` itself imports yaml, it is a wrapper and not a bundled copy.
        namesakes = {module.name for module, _ in program.imports_of(top) if module.path.endswith(f"/{top}.py")}
        if not any(f".{top}." in f"{name}." for name in program.layout.modules.keys() - namesakes):
            return False
        return any("edits-path" in summary.namespace.traits for summary in program.summaries.values())


@cache
def _development_environment() -> Resolution:
    """Return the projects that nearly every developer has installed."""
    return resolve(map(Requirement, ["pytest", "mypy"]), Environment(NEWEST, LINUX))


@lru_cache(maxsize=1024)
def _installed_with(project: str, environment: Environment) -> Names:
    """Return a project and all that it requires, directly or not."""
    return frozenset(resolve([Requirement(project)], environment).brought_by)
