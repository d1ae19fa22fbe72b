"""Code that some of the Pythons that a wheel admits cannot run, and code that none compiles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...._wheel.pythons import allows
from ..imports import projects
from ..imports.dependencies import Dependencies
from ..imports.requirements import Requirements
from ..imports.usage import Exposure, Route, usage_of
from ..parsing.recovery import CONFLICT, Unread
from ..program import Module, Program
from ..summary import ModuleSummary
from .pythons import Pythons
from .version_requirement import VersionNeed

# `async` became a keyword in 3.7. All that is newer than the last of these may be syntax that we have not heard of.
_KNOWN_GRAMMARS = [(3, minor) for minor in range(7, 15)]


class UnmetNeed(NamedTuple):
    """A need that these versions do not meet. `route` is the surest way to it."""

    module: Module
    need: VersionNeed
    pythons: Pythons
    route: Route


class UnreadModule(NamedTuple):
    """A module with parts that were not read. `is_broken` if the first is a fault on every Python that it is for."""

    module: Module
    parts: tuple[Unread, ...]
    is_broken: bool
    route: Route


def unmet_needs(program: Program) -> Iterator[UnmetNeed]:
    requirements, dependencies = Requirements(program), Dependencies(program)
    for name, summary in program.summaries.items():
        for need in summary.needs:
            failing = need.fails_on(program.pythons)
            if not failing or program.is_hidden(name) or (need.how != "syntax" and _is_own(program, need)):
                continue
            # setuptools brings its own distutils, and whoever imports it has to have it.
            if need.what.startswith("distutils") and any(each.asks_for("setuptools") for each in summary.imports):
                continue
            failing -= requirements.backported_on(need)
            routes = [route for route in usage_of(program).routes(name) if route.pythons & failing]
            if routes:
                pythons = failing & frozenset().union(*(route.pythons for route in routes))
                route = _route_to(need, summary, routes[0])
                # The other project that a module is for may itself run only on the older Pythons.
                if need.how == "removed" and dependencies.unlisted_need(name):
                    route = route._replace(exposure=Exposure.HARDLY)
                yield UnmetNeed(program.modules[name], need, pythons, route)


def _is_own(program: Program, need: VersionNeed) -> bool:
    """Whether the wheel is itself the backport."""
    top = need.what.partition(".")[0]
    return program.has(top) or projects.usual_project(top) == program.wheel.name


def _route_to(need: VersionNeed, summary: ModuleSummary, route: Route) -> Route:
    """Importing a module does not call its functions, and one that minds Python's version may choose among them."""
    if not need.deferred:
        return route
    # What was removed has long been deprecated, so a function that still uses it is seldom one that is called.
    is_doubtful = summary.tests_python or need.is_documented or need.how == "removed"
    return route._replace(exposure=min(route.exposure, Exposure.HARDLY if is_doubtful else Exposure.LIKELY))


def unread_modules(program: Program) -> Iterator[UnreadModule]:
    """Those that users may run on the versions that the wheel is held to."""
    requires_python = program.wheel.metadata.requires_python
    is_known = any(python in program.supported and allows(requires_python, python) for python in _KNOWN_GRAMMARS)
    for name, summary in program.summaries.items():
        if not summary.unread or program.is_hidden(name):
            continue
        if routes := [route for route in usage_of(program).routes(name) if route.pythons]:
            first = summary.unread[0]
            is_broken = first.is_fault and (is_known or first.reason == CONFLICT)
            yield UnreadModule(program.modules[name], summary.unread, is_broken, routes[0])
