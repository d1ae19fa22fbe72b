"""Which imports a wheel's requirements provide, directly or through their own requirements."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ...._wheel.environments import Environment, environments_of, may_hold, systems_of
from ...._wheel.metadata import extras_of
from ...._wheel.pythons import Python
from ...published.resolution import Resolution, resolve
from ..program import Program
from ..python_versions.pythons import Pythons
from ..python_versions.version_requirement import VersionNeed
from . import projects
from .unknown_projects import UnknownProjects

Names = frozenset[str]


class _Installation:
    """The projects that installing the wheel brings, with indexes for searching them."""

    def __init__(self, resolution: Resolution) -> None:
        self.resolution = resolution

    @cached_property
    def unknown(self) -> UnknownProjects:
        return UnknownProjects(self.resolution.unknown)

    def installed_through(self, module: str) -> str | None:
        providers = self._index.providers(module)
        return self.resolution.brought_by[providers[0]] if providers else None

    @cached_property
    def _index(self) -> projects.ProviderIndex:
        return projects.ProviderIndex(self.resolution.brought_by)


class Requirements:
    """A wheel's requirements, in each environment that the wheel admits."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_project: dict[str, list[Requirement]] = {}
        self._by_extra: dict[str, list[Requirement]] = {}
        for requirement in program.wheel.metadata.requirements:
            self._by_project.setdefault(canonicalize_name(requirement.name), []).append(requirement)
            for extra in extras_of(requirement) or [""]:  # The key "" stands for no extra.
                self._by_extra.setdefault(extra, []).append(requirement)
        self._other_projects = [name for name in self._by_project if name != program.wheel.name]
        self._named_projects = projects.ProviderIndex(self._other_projects)
        # The key is (environment, chosen extras, projects that are already installed).
        self._installations: dict[tuple[Environment, Names, Names], _Installation] = {}
        self._installations_by_contents: dict[object, _Installation] = {}

    @cached_property
    def environments(self) -> list[Environment]:
        """Each Python that the wheel is checked against, on each system that its tags admit."""
        return environments_of(self._program.pythons, systems_of(self._program.wheel.platforms))

    @cached_property
    def required(self) -> list[str]:
        """The other projects that installing the wheel without extras brings, in at least some environments."""
        required = []
        for project in self._other_projects:
            if any(not extras_of(requirement) for requirement in self._by_project[project]):
                required.append(project)
        return required

    def extras_for_users_of(self, importer: str) -> Names:
        """Return the extras that users of one of the wheel's modules may install.

        An extra for the project's developers, such as `docs`, counts only for the module that has the extra's name.
        """
        parts = frozenset(map(canonicalize_name, importer.split(".")[1:]))
        return self._extras_for_users | parts.intersection(self._by_extra)

    def naming(self, module: str) -> list[Requirement]:
        """Return the requirements on a project that provides a module, whatever their markers."""
        requirements = []
        for project in self._named_projects.providers(module):
            requirements += self._by_project[project]
        return requirements

    def extras_naming(self, module: str) -> Names:
        """Return the extras that require a project that provides a module."""
        extras: Names = frozenset()
        for requirement in self.naming(module):
            extras |= extras_of(requirement)
        return extras

    def is_required(self, module: str, environment: Environment) -> bool:
        """Return whether the wheel itself requires a project that provides a module."""
        names = self._named_projects.providers(module)
        if not names:
            return False
        brought_by = self.resolution(environment).brought_by
        return any(brought_by.get(name) == name for name in names)

    def resolution(
        self, environment: Environment, extras: Names = frozenset(), hosts: Names = frozenset()
    ) -> Resolution:
        """Return what an installation with these extras has. `hosts` are projects that are installed already."""
        return self._installation(environment, extras, hosts).resolution

    def unknown(
        self, environment: Environment, extras: Names = frozenset(), hosts: Names = frozenset()
    ) -> UnknownProjects:
        """Return the projects of an installation whose own requirements are not known."""
        return self._installation(environment, extras, hosts).unknown

    def installed_through(
        self, module: str, environment: Environment, extras: Names = frozenset(), hosts: Names = frozenset()
    ) -> str | None:
        """Return the direct requirement or the host through which a module gets installed, or None if there is none."""
        return self._installation(environment, extras, hosts).installed_through(module)

    def backported_on(self, need: VersionNeed) -> Pythons:
        """Return the versions on which an installed project stands in for what Python lacks, as legacy-cgi does."""

        def is_backport(project: str) -> bool:
            if project == need.backport:
                return True
            is_named_for_it = project in self._by_project and need.what.lower() in projects.words(project)
            return need.what.isidentifier() and (is_named_for_it or projects.provides(project, need.what))

        pythons: set[Python] = set()
        for project, installed_on in self._pythons_by_project.items():
            if is_backport(project):
                pythons |= installed_on
        return frozenset(pythons)

    def has_invalid_requirement(self, module: str) -> bool:
        """Return whether the module's project is required in a line that does not parse, which another rule reports."""
        return bool(self._unparsed_projects.providers(module))

    def _installation(self, environment: Environment, extras: Names, hosts: Names) -> _Installation:
        key = environment, extras, hosts
        if known := self._installations.get(key):
            return known
        requirements = self._applying(environment, extras)
        for host in sorted(hosts):
            requirements.append(Requirement(host))
        resolution = resolve(requirements, environment)
        # Most environments get the same projects. They share one object, so that its indexes are built only once.
        contents = tuple(resolution.brought_by.items()), tuple(resolution.unknown)
        self._installations[key] = self._installations_by_contents.setdefault(contents, _Installation(resolution))
        return self._installations[key]

    @cached_property
    def _pythons_by_project(self) -> dict[str, set[Python]]:
        """The versions on which installing the wheel without extras brings each project, on at least one system."""
        pythons: dict[str, set[Python]] = {}
        for environment in self.environments:
            for project in self.resolution(environment).brought_by:
                pythons.setdefault(project, set()).add(environment.python)
        return pythons

    @cached_property
    def _unparsed_projects(self) -> projects.ProviderIndex:
        """The projects that are named in a Requires-Dist line which is not a valid requirement."""
        metadata = self._program.wheel.metadata
        lines: Counter[str] = Counter()
        for line in metadata.get_all("Requires-Dist"):
            name = re.split(r"[^\w.-]", line)[0]
            lines[canonicalize_name(name)] += 1
        parsed: Counter[str] = Counter(canonicalize_name(requirement.name) for requirement in metadata.requirements)
        return projects.ProviderIndex(lines - parsed)

    @cached_property
    def _extras_for_users(self) -> Names:
        extras = self._by_extra.keys() - {""}
        return frozenset(extra for extra in extras if not projects.is_for_development(extra))

    def _applying(self, environment: Environment, extras: Iterable[str]) -> list[Requirement]:
        """Return the requirements whose markers hold. A self-reference such as `demo[all]` adds its extras."""
        variants = [environment]
        if any(tag.interpreter.startswith("pp") for tag in self._program.wheel.tags):
            variants.append(environment._replace(implementation="pypy"))
        applying = []
        queue = ["", *sorted(extras)]
        for extra in queue:
            for requirement in self._by_extra.get(extra, ()):
                if requirement.marker and not may_hold(requirement.marker, variants, extra):
                    continue
                if canonicalize_name(requirement.name) == self._program.wheel.name:
                    more_extras = set(map(canonicalize_name, requirement.extras))
                    queue += sorted(more_extras.difference(queue))
                else:
                    applying.append(requirement)
        return applying
