"""Works out which projects some requirements install, from the table of published projects."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from ..._wheel.environments import Environment, may_hold
from .table import PublishedProject, published_project


class Resolution(NamedTuple):
    """The projects that some requirements install.

    Attributes:
        brought_by: Maps each installed project to the direct requirement that installs it. A directly required
            project maps to itself.
        unknown: The installed projects whose own requirements are not in the table. They may install more projects.
    """

    brought_by: dict[str, str]
    unknown: list[str]


def resolve(requirements: Iterable[Requirement], environment: Environment) -> Resolution:
    """Follow requirements through the table. The caller has to drop the requirements whose markers do not hold."""
    brought_by: dict[str, str] = {}
    unknown: dict[str, None] = {}  # This dictionary serves as an ordered set.
    queue: list[tuple[str, str]] = []  # Each entry is a project and one of its extras, or "" for no extra.
    for requirement in requirements:
        name: str = canonicalize_name(requirement.name)
        brought_by[name] = name
        if _asks_for_an_older_series(requirement):
            unknown[name] = None
        else:
            extras = sorted(map(canonicalize_name, requirement.extras))
            for extra in ("", *extras):
                queue.append((name, extra))
    seen = set(queue)
    for name, extra in queue:
        project = published_project(name)
        if project is None or not _has_requirements_of(project, extra):
            unknown[name] = None
            continue
        for text in _required(project, extra, environment):
            required, _, listed_extras = text.removesuffix("]").partition("[")
            brought_by.setdefault(required, brought_by[name])
            for required_extra in ("", *listed_extras.split(",")):
                if (required, required_extra) not in seen:
                    seen.add((required, required_extra))
                    queue.append((required, required_extra))
    return Resolution(brought_by, list(unknown))


def _has_requirements_of(project: PublishedProject, extra: str) -> bool:
    """Return whether the table lists the requirements of a project, and those of the extra if one is given."""
    if project.version is None:
        return False
    return not extra or any(f'extra == "{extra}"' in marker for marker in project.requires)


def _required(project: PublishedProject, extra: str, environment: Environment) -> list[str]:
    """Return what one extra of a project requires, or for no extra, what the project itself requires."""
    required = []
    for marker, requirements in project.requires.items():
        is_of_this_extra = f'extra == "{extra}"' in marker if extra else "extra ==" not in marker
        if not is_of_this_extra:
            continue
        if not marker or _holds(marker, environment, extra):
            required += requirements
    return required


@lru_cache(maxsize=8192)
def _holds(marker: str, environment: Environment, extra: str) -> bool:
    return may_hold(_parse_marker(marker), [environment], extra)


_parse_marker = lru_cache(maxsize=1024)(Marker)


def _asks_for_an_older_series(requirement: Requirement) -> bool:
    """Return whether a requirement allows only older major versions than the one in the table, as `pydantic<2` does.

    The requirements that the table lists may not apply to such a version.
    """
    project = published_project(canonicalize_name(requirement.name))
    if project is None or project.version is None or not requirement.specifier:
        return False
    major = Version(project.version).major
    for clause in requirement.specifier:
        try:
            bound = Version(clause.version.removesuffix(".*"))
        except InvalidVersion:
            continue
        if clause.operator == "<" and bound <= Version(str(major)):
            return True
        if clause.operator in ("<=", "==", "~=") and bound.major < major:
            return True
    return False
