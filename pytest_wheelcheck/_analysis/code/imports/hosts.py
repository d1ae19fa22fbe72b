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
    """Tells which plugin hosts, such as pytest for a pytest plugin, are already installed when an import runs.

    No host is assumed for an import that a script runs, since users start a script directly.
    """

    def __init__(self, program: Program) -> None:
        self._program = program

    def loading(self, foreign: ForeignImport) -> frozenset[str]:
        """Return the hosts that run an import by loading one of the wheel's entry points, as pytest loads plugins.

        If `import demo` runs the import, a host counts only if its entry point names `demo` itself. A library whose
        plugin is a submodule, such as `demo.pytest_plugin`, is also imported by users who do not have the host.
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

    def by_name(self, exposure: Exposure) -> frozenset[str]:
        """Return the projects that the wheel seems to be a plugin for, by its name: flask-demo suggests Flask."""
        return frozenset() if exposure == Exposure.SCRIPT else self._hosts_in_name

    def by_classifier(self, exposure: Exposure) -> frozenset[str]:
        """Return the frameworks that users probably have, given a classifier such as 'Framework :: Django'.

        The result is empty if importing the package or running a script runs the import. Only an optional module may
        rely on a framework that the wheel does not require.
        """
        return self._frameworks if exposure < Exposure.SCRIPT else frozenset()

    @cached_property
    def _frameworks(self) -> frozenset[str]:
        """The frameworks that a classifier such as 'Framework :: Django' names, and that the code imports."""
        program = self._program
        if all(map(usage_of(program).is_blank, program.on_import)):
            # Importing the package gives only an empty __init__.py. The modules that use the framework may then be all
            # that the wheel offers, so they are not treated as optional.
            return frozenset()
        named: set[str] = set()
        for classifier in program.wheel.metadata.get_all("Classifier"):
            category, *parts = classifier.split(" :: ")
            if category == "Framework" and parts:
                named.add(canonicalize_name(parts[0]))
        imported = {_project_of(top) for top in program.importers}
        return frozenset(named & imported)

    @cached_property
    def _targets(self) -> dict[str, list[str]]:
        """For each project that loads the wheel's entry points, the modules named: {'pytest': ['demo.plugin']}."""
        targets: dict[str, list[str]] = {}
        for entry in self._program.wheel.entry_points:
            host = host_of(entry)
            if entry.target and host and host != self._program.wheel.name:
                targets.setdefault(host, []).append(entry.target[0])
        return targets

    @cached_property
    def _loaded(self) -> dict[str, set[str]]:
        """For each project that loads the wheel's entry points, the modules named and all that they import."""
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
