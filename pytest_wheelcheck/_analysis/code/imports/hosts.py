"""The projects that a wheel is a plugin for. Such a host is installed before its plugin, so it need not be required."""

from __future__ import annotations

from functools import cached_property

from packaging.utils import canonicalize_name

from ...._wheel.metadata import SCRIPT_GROUPS, EntryPoint
from ..program import Program
from . import projects
from .foreign import ForeignImport
from .usage import Exposure, usage_of

# The entry point groups that are not named after the project that loads them.
_OTHER_GROUPS = {"distutils": "setuptools", "egg_info": "setuptools", "hatch": "hatchling"}


def host_of(entry: EntryPoint) -> str | None:
    """Return the project that loads an entry point: pytest for `pytest11`, and flake8 for `flake8.extension`."""
    if entry.group in SCRIPT_GROUPS:
        return None
    first = entry.group.partition(".")[0].rstrip("0123456789")
    return _OTHER_GROUPS.get(first) or _project_of(first)


def _project_of(top: str) -> str | None:
    """Return the usual project for a top-level name, or else the name itself if it is valid as a project's."""
    name = projects.usual_project(top) or canonicalize_name(top).strip("-")
    return name if name.isascii() and name.replace("-", "").isalnum() else None


class Hosts:
    """Tells which hosts are installed when an import runs. A script may be run with no host installed."""

    def __init__(self, program: Program) -> None:
        self._program = program

    def loading(self, foreign: ForeignImport) -> frozenset[str]:
        """Return the hosts that run the import through an entry point.

        A library that also offers a plugin is imported without the host, unless the package itself is the plugin.
        """
        if foreign.route.exposure == Exposure.SCRIPT:
            return frozenset()
        hosts = set()
        for host, targets in self._targets.items():
            if foreign.route.exposure == Exposure.IMPORT:
                runs_the_import = foreign.route.root in targets
            else:
                runs_the_import = foreign.importer.name in self._loaded[host]
            if runs_the_import:
                hosts.add(host)
        return frozenset(hosts)

    def by_name(self, foreign: ForeignImport) -> frozenset[str]:
        """Return the hosts that the wheel's name suggests, as flask-demo suggests Flask. This is a guess."""
        return frozenset() if foreign.route.exposure == Exposure.SCRIPT else self._hosts_in_name

    def by_classifier(self, foreign: ForeignImport) -> frozenset[str]:
        """Return the frameworks that the classifiers name, for an import that the package itself works without."""
        return self._frameworks if foreign.route.exposure < Exposure.SCRIPT else frozenset()

    @cached_property
    def _frameworks(self) -> frozenset[str]:
        """The frameworks that a classifier such as 'Framework :: Django' names, and that the code imports."""
        program = self._program
        if all(map(usage_of(program).is_blank, program.on_import)):
            return frozenset()  # Nothing shows that the package is of any use without the framework.
        named: set[str] = set()
        for classifier in program.wheel.metadata.get_all("Classifier"):
            category, *parts = classifier.split(" :: ")
            if category == "Framework" and parts:
                named.add(canonicalize_name(parts[0]))
        imported = {_project_of(top) for top in program.importers}
        return frozenset(named & imported)

    @cached_property
    def _targets(self) -> dict[str, list[str]]:
        """For each host, the modules that the wheel's entry points offer to it."""
        targets: dict[str, list[str]] = {}
        for entry in self._program.wheel.entry_points:
            host = host_of(entry)
            if entry.target and host and host != self._program.wheel.name:
                targets.setdefault(host, []).append(entry.target[0])
        return targets

    @cached_property
    def _loaded(self) -> dict[str, set[str]]:
        """For each host, the modules that it runs through those entry points."""
        loaded = {}
        for host, targets in self._targets.items():
            loaded[host] = set(self._program.reach(targets, calls=True))
        return loaded

    @cached_property
    def _hosts_in_name(self) -> frozenset[str]:
        """The imported projects with whose name the wheel's name starts, as in flask-demo or sphinxcontrib-demo."""
        program = self._program
        hosts = set()
        for top in program.importers:
            if program.has(top):
                continue
            project = _project_of(top)
            prefixes = (f"{project}-", f"{project}contrib-", f"{canonicalize_name(top)}-")
            if project and program.wheel.name.startswith(prefixes):
                hosts.add(project)
        return frozenset(hosts)
