"""Code that some of the Pythons that a wheel admits cannot run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..imports import projects
from ..imports.dependencies import dependencies_of
from ..imports.usage import Exposure, Route, usage_of
from ..program import Module, Program
from .pythons import Pythons
from .version_requirement import VersionNeed


class UnmetNeed(NamedTuple):
    """A need that these versions do not meet. `route` is the most certain way in which users reach the code."""

    module: Module
    need: VersionNeed
    pythons: Pythons
    route: Route


def unmet_needs(program: Program) -> Iterator[UnmetNeed]:
    for name, summary in program.summaries.items():
        for need in summary.needs:
            failing = _failing_pythons(program, name, need)
            if not failing:
                continue
            routes = [route for route in usage_of(program).routes(name) if route.pythons & failing]
            if routes:
                reached_on = frozenset().union(*(route.pythons for route in routes))
                exposure = min(routes[0].exposure, _highest_exposure(program, name, need))
                route = routes[0]._replace(exposure=exposure)
                yield UnmetNeed(program.modules[name], need, failing & reached_on, route)


def _failing_pythons(program: Program, module: str, need: VersionNeed) -> Pythons:
    """Return the wheel's versions that lack a feature, and on which no backport provides it."""
    failing = need.fails_on(program.pythons)
    if not failing or program.is_shadowed(module):
        return frozenset()
    if need.how != "syntax" and _is_the_backport(program, need):
        return frozenset()
    # setuptools has its own copy of distutils, so a module that imports setuptools has distutils too.
    imports = program.summary(module).imports
    if need.what.startswith("distutils") and any(found.asks_for("setuptools") for found in imports):
        return frozenset()
    return failing - dependencies_of(program).requirements.backported_on(need)


def _is_the_backport(program: Program, need: VersionNeed) -> bool:
    """Whether the wheel is itself the backport."""
    top = need.what.partition(".")[0]
    return program.has(top) or projects.usual_project(top) == program.wheel.name


def _highest_exposure(program: Program, module: str, need: VersionNeed) -> Exposure:
    """Return how certain it can be that users run the code of a need, however certain it is that they import it."""
    summary = program.summary(module)
    # The module is for users of another project, and that project may itself run only on the older Pythons.
    if need.how == "removed" and dependencies_of(program).unlisted_need(module):
        return Exposure.UNLIKELY
    # The code is one option of a script that nothing in the wheel starts.
    if need.is_chosen and summary.has_main_block and usage_of(program).stands_alone(module):
        return Exposure.UNLIKELY
    if not need.deferred:
        return Exposure.IMPORT
    # A function may never be called on the wrong Python: its module may test the version, or its docstring may warn.
    # A removed feature was deprecated for years, so a function that still uses it is rarely called.
    if summary.tests_python or need.is_documented or need.how == "removed":
        return Exposure.UNLIKELY
    return Exposure.LIKELY
