"""Compares the Python features that a wheel's code uses with the versions of Python that the wheel admits."""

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
    """A use of a feature, in `module`, that the Python versions `pythons` lack.

    `route` is the most certain way in which users run the code, such as by importing the package.
    """

    module: Module
    need: VersionNeed
    pythons: Pythons
    route: Route


def unmet_needs(program: Program) -> Iterator[UnmetNeed]:
    """Yield each use of a feature that is absent from a Python on which the wheel installs and users run the code."""
    for name, summary in program.summaries.items():
        for need in summary.needs:
            failing = _failing_pythons(program, name, need)
            if not failing:
                continue
            routes = [route for route in usage_of(program).routes(name) if route.pythons & failing]
            if not routes:
                continue
            reached_on: Pythons = frozenset()
            for route in routes:
                reached_on |= route.pythons
            surest_route = routes[0]
            exposure = min(surest_route.exposure, _highest_exposure(program, name, need))
            yield UnmetNeed(program.modules[name], need, failing & reached_on, surest_route._replace(exposure=exposure))


def _failing_pythons(program: Program, module: str, need: VersionNeed) -> Pythons:
    """Return the wheel's versions that lack a feature, and on which no backport provides it."""
    failing = need.fails_on(program.pythons)
    if not failing or program.is_shadowed(module):
        return frozenset()
    if need.how != "syntax" and _is_the_backport(program, need):
        return frozenset()
    # setuptools has its own copy of distutils, so a module that imports setuptools has distutils too.
    imports = program.summary(module).imports
    if need.what.startswith("distutils") and any(imported.asks_for("setuptools") for imported in imports):
        return frozenset()
    return failing - dependencies_of(program).requirements.backported_on(need)


def _is_the_backport(program: Program, need: VersionNeed) -> bool:
    """Return whether the wheel itself provides the module that some versions lack."""
    top = need.what.partition(".")[0]
    return program.has(top) or projects.usual_project(top) == program.wheel.name


def _highest_exposure(program: Program, module: str, need: VersionNeed) -> Exposure:
    """Return how certain it is that the line which uses a feature runs, assuming that its module is imported."""
    summary = program.summary(module)
    # A module that imports an unrequired project is only for users of that project. That project may not support the
    # newer Pythons, which removed the feature.
    if need.how == "removed" and dependencies_of(program).unlisted_need(module):
        return Exposure.UNLIKELY
    # The code is in a branch of a function, in a standalone script that no module imports and no entry point runs.
    if need.is_in_branch and summary.has_main_block and usage_of(program).stands_alone(module):
        return Exposure.UNLIKELY
    if not need.deferred:
        return Exposure.IMPORT
    # The code is in a function, which may never be called on a Python that lacks the feature. That is assumed if the
    # module tests for the required version or a later one, or if the function's docstring names that version. It is
    # also assumed for a removed feature: it was deprecated for years, so a function that still uses it is seldom run.
    may_be_guarded = summary.newest_python_tested is not None and summary.newest_python_tested >= need.change
    if may_be_guarded or need.is_documented or need.how == "removed":
        return Exposure.UNLIKELY
    return Exposure.LIKELY
