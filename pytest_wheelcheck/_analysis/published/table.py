"""The table of popular projects: the import names of each, and what it requires.

scripts/project_table.py writes projects.json from published wheels. Reading it needs no network.
"""

from __future__ import annotations

import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple


class PublishedProject(NamedTuple):
    """One release of a project.

    Attributes:
        version: The version, or None if the table has only the import names and not the requirements.
        imports: The outermost packages and modules. Inside a namespace package they are dotted, as `zope.interface` is.
        requires: Maps each marker to its requirements, without versions: {"": ["click", "uvicorn[standard]"]}.
            The extras for a project's own developers are left out.
    """

    version: str | None
    imports: list[str]
    requires: dict[str, list[str]]


def published_project(name: str) -> PublishedProject | None:
    """Return the entry for a normalised project name, or None if the table does not have it."""
    row = _rows().get(name)
    return PublishedProject(*row) if row else None


def import_name_of(module: str) -> str | None:
    """Return the import name in the table that a module belongs to: 'yaml' for 'yaml.loader'."""
    while module and module not in _providers():
        module = module.rpartition(".")[0]
    return module or None


def providers_of(module: str) -> list[str]:
    """Return the projects that provide a module, the usual one first. The table is the only source: none is guessed.

    The usual project is the one that has the import's own name, or else the one that most others require.
    """
    name = import_name_of(module)
    if name is None:
        return []
    providers = _providers()[name]
    if len(providers) == 1:
        return list(providers)  # This is the usual case. It avoids the cost of counting every project's dependents.
    own_name = name.lower().replace("_", "-").replace(".", "-")
    return sorted(providers, key=lambda project: (project != own_name, -_dependents()[project], len(project)))


def has_dependents(project: str) -> bool:
    """Return whether any project in the table requires this one, if only in an extra."""
    return _dependents()[project] > 0


def is_namespace(package: str) -> bool:
    """Return whether projects install their packages inside this one, as they do in `google`."""
    return package in _namespaces()


@cache
def _rows() -> dict[str, tuple[str | None, list[str], dict[str, list[str]]]]:
    return dict(json.loads(Path(__file__).with_name("projects.json").read_bytes()))


@cache
def _providers() -> dict[str, list[str]]:
    """Map each import name to the projects that provide it."""
    providers: dict[str, list[str]] = {}
    for project, (_, imports, _) in _rows().items():
        for name in imports:
            providers.setdefault(name, []).append(project)
    return providers


@cache
def _namespaces() -> frozenset[str]:
    """Return the namespace packages in the table, such as 'zope' for the import name 'zope.interface'.

    A parent package that some project provides itself is not a namespace.
    """
    namespaces = set()
    for name in _providers():
        parent = name.rpartition(".")[0]
        while parent:
            namespaces.add(parent)
            parent = parent.rpartition(".")[0]
    return frozenset(namespaces - _providers().keys())


@cache
def _dependents() -> Counter[str]:
    """Count how often the projects in the table require each project."""
    required = []
    for _, _, requires in _rows().values():
        for requirements in requires.values():
            required += requirements
    return Counter([requirement.partition("[")[0] for requirement in required])
