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
    """A module asks for the project `name`. If the failure `is_caught`, the module goes on without its version."""

    name: str
    module: Module
    lookup: Lookup
    route: Route
    is_caught: bool

    @property
    def is_certain(self) -> bool:
        """Whether users meet the error: no handler and no test stands in its way."""
        guard = self.lookup.guard
        is_guarded = self.is_caught or guard.handling or guard.conditions - {"choice"}
        return not is_guarded and self.route.exposure > Exposure.HARDLY


def wrong_lookups(program: Program) -> Iterator[WrongLookup]:
    for name, summary in program.summaries.items():
        module = program.modules[name]
        asked = [(_name_asked_for(lookup, module), lookup) for lookup in summary.lookups]
        # A module that tries the right name too serves a project that is published under several.
        if program.is_hidden(name) or any(canonicalize_name(text) == program.wheel.name for text, _ in asked):
            continue
        for text, lookup in asked:
            is_meant_as_own = lookup.sets_version or _is_own_package(program, text)
            if not is_meant_as_own or _is_installed_with(program, text):
                continue
            routes = [route for route in usage_of(program).routes(name) if route.pythons - lookup.guard.skipped_on]
            if routes:
                yield WrongLookup(text, module, lookup, routes[0], lookup.guard.survives(_ERRORS))


def _name_asked_for(lookup: Lookup, module: Module) -> str:
    name = {"__name__": module.name, "__package__": module.package}.get(lookup.name, lookup.name)
    if lookup.is_top_level:
        return name.partition(".")[0]
    # pkg_resources takes a whole requirement, such as 'demo[cli]>=1'.
    return re.split(r"[\[<>=!~;]", name)[0].strip()


def _is_own_package(program: Program, name: str) -> bool:
    """The top of a namespace package is shared with other projects, and may be the name of one."""
    dotted = name.replace("-", "_")
    return dotted in program.modules and not program.is_auxiliary(dotted)


def _is_installed_with(program: Program, name: str) -> bool:
    """Whether the wheel has that project's metadata too, or a requirement or an extra brings it."""
    project = canonicalize_name(name)
    if any(canonicalize_name(each.name) == project for each in program.wheel.metadata.requirements):
        return True
    folders = (folder for folder in program.layout.folders if folder.endswith((".dist-info", ".egg-info")))
    if any(canonicalize_name(folder.rpartition(".")[0].partition("-")[0]) == project for folder in folders):
        return True
    requirements = Requirements(program)
    return any(project in requirements.resolution(each).brought_by for each in requirements.environments)
