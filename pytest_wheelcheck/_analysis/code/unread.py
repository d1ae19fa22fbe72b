"""The modules that could not be read: those that are broken, and those that this Python cannot judge."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._wheel.pythons import Python
from .imports.usage import Exposure, Route, usage_of
from .parsing.source import Unread
from .program import Module, Program
from .python_versions.pythons import LAST_EVALUATED, RUNNING, oldest_installable

# From 3.7 on, when `async` became a keyword, each Python parses all the code that the previous one parses.
_OLDEST_COMPATIBLE_GRAMMAR = (3, 7)
# From 3.14.1 on, Python refuses a module that has invalid UTF-8 in a comment.
_DECODES_COMMENTS = (3, 14)


class UnreadModule(NamedTuple):
    """A module that users may run, but that could not be parsed.

    unread: why the module could not be parsed.
    route: the most certain way in which users run the module, such as by importing the package.
    is_broken: the module is certain not to compile on one of the Python versions that run it.
    """

    module: Module
    unread: Unread
    route: Route
    is_broken: bool

    @property
    def refused_by(self) -> Python:
        """A version of Python on which a broken module does not compile."""
        if self.unread.cause == "comment":
            return min(python for python in self.route.pythons if python >= _DECODES_COMMENTS)
        return RUNNING

    @property
    def python_to_check_on(self) -> Python | None:
        """The oldest Python that runs the module, if its syntax may be too new for the running one."""
        if self.is_broken or self.unread.cause != "syntax":
            return None
        return min((python for python in self.route.pythons if python > RUNNING), default=None)


def unread_modules(program: Program) -> Iterator[UnreadModule]:
    """Yield the unread modules that users may run. A module is broken if a Python that runs it must reject it."""
    for name, summary in program.summaries.items():
        unread = summary.unread or summary.undecodable_comment
        if not unread or program.is_shadowed(name):
            continue
        routes = _routes_to(program, name)
        failing = [route for route in routes if _fails(unread, route)]
        if failing:
            route = failing[0]
            if _is_syntax_error_caught(program, name):
                route = route._replace(exposure=Exposure.UNLIKELY)
            yield UnreadModule(program.modules[name], unread, route, is_broken=True)
        elif routes and not summary.was_parsed:
            yield UnreadModule(program.modules[name], unread, routes[0], is_broken=False)


def _routes_to(program: Program, name: str) -> list[Route]:
    """Return the ways in which users run a module, each with the versions of Python that really run it."""
    routes = [route for route in usage_of(program).routes(name) if route.pythons]
    oldest = oldest_installable(program.wheel)
    if oldest and oldest > LAST_EVALUATED:
        # The rest of the analysis treats such a wheel as one for LAST_EVALUATED, but its syntax may be newer.
        return [route._replace(pythons=frozenset([oldest])) for route in routes]
    return routes


def _fails(unread: Unread, route: Route) -> bool:
    """Return whether the module is certain not to compile on one of the Pythons that run it by this route."""
    if unread.cause == "syntax":
        return any(_OLDEST_COMPATIBLE_GRAMMAR <= python <= RUNNING for python in route.pythons)
    if unread.cause == "comment":
        return max(route.pythons) >= _DECODES_COMMENTS
    return unread.cause == "statement"


def _is_syntax_error_caught(program: Program, name: str) -> bool:
    """Return whether the package imports a module, and every such import survives a SyntaxError."""
    imports = program.imports_of(name)
    return bool(imports) and all(imported.guard.survives(["SyntaxError"]) for _, imported in imports)
