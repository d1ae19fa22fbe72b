"""Lookups of a project's own metadata under a name that installing its wheel does not provide."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.utils import canonicalize_name

from .imports.requirements import Requirements
from .imports.usage import Exposure, Route, usage_of
from .program import Module, Program
from .version_lookups import Lookup

# importlib.metadata's error is a ModuleNotFoundError.
_ERRORS = ("PackageNotFoundError", "ModuleNotFoundError", "ImportError")


class WrongLookup(NamedTuple):
    """A module asks for the metadata of the project `name`. If the error `is_caught`, the module still imports."""

    name: str
    module: Module
    lookup: Lookup
    route: Route
    is_caught: bool

    @property
    def is_certain(self) -> bool:
        """Whether users get the error, since no `except` catches it and no `if` avoids it."""
        return not self.lookup.guard.protects(_ERRORS) and self.route.exposure > Exposure.UNLIKELY


def wrong_lookups(program: Program) -> Iterator[WrongLookup]:
    """Yield each lookup such as `version("demo")` that is meant for this project, but names one that is absent."""
    for name, summary in program.summaries.items():
        module = program.modules[name]
        # A module is skipped if it also looks up the wheel's real project name. Its other lookups then suggest that the
        # same code is published under several names, as demo and demo-nightly may be.
        if program.is_shadowed(name) or _asks_for_own_project(program, module):
            continue
        for lookup in summary.lookups:
            project = _name_asked_for(lookup, module)
            is_meant_as_own = lookup.sets_version or _is_own_package(program, project)
            if not is_meant_as_own or _is_installed_with(program, project):
                continue
            routes = [route for route in usage_of(program).routes(name) if route.pythons - lookup.guard.skipped_on]
            if routes:
                yield WrongLookup(project, module, lookup, routes[0], lookup.guard.survives(_ERRORS))


def _asks_for_own_project(program: Program, module: Module) -> bool:
    for lookup in program.summary(module.name).lookups:
        if canonicalize_name(_name_asked_for(lookup, module)) == program.wheel.name:
            return True
    return False


def _name_asked_for(lookup: Lookup, module: Module) -> str:
    name = {"__name__": module.name, "__package__": module.package}.get(lookup.name, lookup.name)
    if lookup.is_top_level:
        return name.partition(".")[0]
    # pkg_resources takes a whole requirement, such as 'demo[cli]>=1'.
    return re.split(r"[\[<>=!~;]", name)[0].strip()


def _is_own_package(program: Program, name: str) -> bool:
    """Return whether a name is one of the wheel's modules. A namespace package is not: it may be another project."""
    dotted = name.replace("-", "_")
    return dotted in program.modules and not program.is_auxiliary(dotted)


def _is_installed_with(program: Program, name: str) -> bool:
    """Return whether the wheel ships the metadata of the project `name`, or a requirement or an extra installs it."""
    project = canonicalize_name(name)
    for requirement in program.wheel.metadata.requirements:
        if canonicalize_name(requirement.name) == project:
            return True
    for folder in program.layout.folders:
        if folder.endswith((".dist-info", ".egg-info")):
            name_and_version = folder.rpartition(".")[0]
            if canonicalize_name(name_and_version.partition("-")[0]) == project:
                return True
    requirements = Requirements(program)
    for environment in requirements.environments:
        if project in requirements.resolution(environment).brought_by:
            return True
    return False
