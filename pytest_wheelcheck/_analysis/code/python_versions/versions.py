"""Code that some of the Pythons that a wheel admits cannot run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..imports import projects
from ..imports.dependencies import dependencies_of
from ..imports.usage import Exposure, Route, usage_of
from ..program import Module, Program
from ..summary import ModuleSummary
from .pythons import Pythons
from .version_requirement import VersionNeed


class UnmetNeed(NamedTuple):
    """A need that these versions do not meet. `route` is the surest way to it."""

    module: Module
    need: VersionNeed
    pythons: Pythons
    route: Route


def unmet_needs(program: Program) -> Iterator[UnmetNeed]:
    dependencies = dependencies_of(program)
    for name, summary in program.summaries.items():
        for need in summary.needs:
            failing = need.fails_on(program.pythons)
            if not failing or program.is_hidden(name) or (need.how != "syntax" and _is_own(program, need)):
                continue
            # setuptools brings its own distutils, and whoever imports it has to have it.
            if need.what.startswith("distutils") and any(each.asks_for("setuptools") for each in summary.imports):
                continue
            failing -= dependencies.requirements.backported_on(need)
            routes = [route for route in usage_of(program).routes(name) if route.pythons & failing]
            if routes:
                pythons = failing & frozenset().union(*(route.pythons for route in routes))
                route = _route_to(need, summary, routes[0])
                # The other project that a module is for may itself run only on the older Pythons.
                if need.how == "removed" and dependencies.unlisted_need(name):
                    route = route._replace(exposure=Exposure.HARDLY)
                if need.is_chosen and summary.has_main_block and usage_of(program).stands_alone(name):
                    route = route._replace(exposure=Exposure.HARDLY)  # one option of a script that nothing starts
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
