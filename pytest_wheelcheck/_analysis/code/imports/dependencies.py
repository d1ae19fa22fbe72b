"""Projects that a wheel's modules import, and that it does not require."""

from __future__ import annotations

from enum import IntEnum
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from packaging.requirements import Requirement

from ...._text import listing
from ...._wheel.environments import LINUX, Environment
from ...._wheel.metadata import extras_of
from ...._wheel.paths import Kind, kinds_of
from ...._wheel.pythons import NEWEST
from ...published.resolution import Resolution, resolve
from ...published.table import has_dependents, providers_of
from ..program import Program
from ..python_versions.pythons import Pythons
from . import projects
from .foreign import ForeignImport, foreign_imports
from .hosts import Hosts
from .requirements import Names, Requirements
from .statements import lineage
from .unknown_projects import UnknownProjects
from .usage import Exposure, usage_of

_FIRST_VENV_WITHOUT_SETUPTOOLS = (3, 12)


class Harm(IntEnum):
    """What an undeclared import does to users, from the least to the most."""

    BROUGHT = 0  # The import works, since one of the wheel's requirements always installs the project.
    OPTIONAL = 1  # The import fails, but in a module that users may do without.
    UNKNOWN = 2  # Users need the import, and a requirement may install its project, but that is not known for certain.
    FAILS = 3  # Users need the import, and nothing installs its project.


class Undeclared(NamedTuple):
    """An import of a project that the wheel does not require.

    Attributes:
        found: The import.
        harm: What the import does to users.
        environments: The environments in which nothing is known to install the project.
        source: The requirement that installs the project. For `Harm.UNKNOWN`, what may install it, and why that is
            not certain.
        inapplicable: The wheel's requirements on the project, whose markers or extras do not cover this import.
        unknown: The installed projects whose own requirements are not known.
    """

    found: ForeignImport
    harm: Harm
    environments: tuple[Environment, ...] = ()
    source: str = ""
    inapplicable: tuple[Requirement, ...] = ()
    unknown: tuple[str, ...] = ()


class _ImportFacts(NamedTuple):
    """The facts about an import that decide whether it fails. Imports of one project often share all of them."""

    name: str
    module: str
    exposure: Exposure
    pythons: Pythons
    hosts: Names  # The plugin hosts that are installed when the import runs.
    offered_extras: Names  # The extras that users of the importing module may install.
    needed_extras: Names  # The extras that they must install.
    is_stray_tool: bool


@lru_cache(maxsize=1)
def dependencies_of(program: Program) -> Dependencies:
    """Return the `Dependencies` that all the rules on one wheel share."""
    return Dependencies(program)


class Dependencies:
    """Compares the imports that users run with the projects that installing the wheel brings."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.requirements = Requirements(program)
        self._hosts = Hosts(program)
        self._needed_extras: dict[str, Names] = {}
        self._unrequired: dict[tuple[str, Pythons], list[Environment]] = {}
        self._judged: dict[_ImportFacts, Undeclared | None] = {}

    def undeclared(self) -> dict[str, list[Undeclared]]:
        """Return the undeclared imports of each import name: one for each file, with the most harmful first."""
        by_name: dict[str, list[Undeclared]] = {}
        for foreign in self._imports:
            if undeclared := self._judge(foreign):
                by_name.setdefault(foreign.name, []).append(undeclared)
        ranked = {}
        for name in sorted(by_name):
            if not self._is_bundled(name):
                ranked[name] = self._ranked(by_name[name])
        return ranked

    def unlisted_need(self, module: str) -> str | None:
        """Return the name of a project that a module imports, although no requirement or extra installs it.

        Such an import suggests that the module is either dead code, or only for users who already have that project.
        The result is None unless the module is inside a subpackage, and neither the package nor a script imports it.
        Projects in the bundled table of published projects are ignored, since users may well have them.
        """
        imports = self._by_importer.get(module, [])
        is_in_subpackage = module.count(".") >= 2
        is_certain_to_run = any(foreign.route.exposure >= Exposure.SCRIPT for foreign in imports)
        if not is_in_subpackage or is_certain_to_run:
            return None
        for foreign in imports:
            if projects.usual_project(foreign.module):
                continue
            undeclared = self._judge(foreign)
            if undeclared and undeclared.harm == Harm.FAILS and not undeclared.inapplicable:
                return foreign.name
        return None

    def need_required_elsewhere(self, module: str) -> str | None:
        """Return a name that a module imports, if its project is required only where this wheel does not install.

        For example, a wheel for CPython may ship a backend for PyPy that imports cffi, while a marker requires cffi
        only on PyPy. The result for that backend is 'cffi'.
        """
        imports: list[ForeignImport] = []
        for name in lineage(module):
            imports += self._by_importer.get(name, [])
        for foreign in imports:
            requirements = self.requirements.naming(foreign.module)
            is_required_without_an_extra = any(not extras_of(requirement) for requirement in requirements)
            if foreign.route.exposure < Exposure.SCRIPT and is_required_without_an_extra:
                undeclared = self._judge(foreign)
                if undeclared and list(undeclared.environments) == self.requirements.environments:
                    return foreign.name
        return None

    @cached_property
    def _imports(self) -> list[ForeignImport]:
        return list(dict.fromkeys(foreign_imports(self._program)))

    @cached_property
    def _by_importer(self) -> dict[str, list[ForeignImport]]:
        by_importer: dict[str, list[ForeignImport]] = {}
        for foreign in self._imports:
            by_importer.setdefault(foreign.importer.name, []).append(foreign)
        return by_importer

    def _judge(self, foreign: ForeignImport) -> Undeclared | None:
        """Return whether and how an import fails for users, as an `Undeclared`, or None if its project is declared.

        The result assumes that users need the importing module. `_ranked` lowers the harm later if the module is
        optional.
        """
        if not self._unrequired_in(foreign.module, foreign.route.pythons):
            return None
        facts = _ImportFacts(
            foreign.name,
            foreign.module,
            foreign.route.exposure,
            foreign.route.pythons,
            hosts=self._hosts.loading(foreign),
            offered_extras=self.requirements.extras_for_users_of(foreign.importer.name),
            needed_extras=self._extras_needed_by(foreign),
            is_stray_tool=self._is_stray_tool(foreign),
        )
        if facts not in self._judged:
            self._judged[facts] = self._judge_facts(facts, found=foreign)
        undeclared = self._judged[facts]
        return undeclared._replace(found=foreign) if undeclared else None

    def _judge_facts(self, facts: _ImportFacts, found: ForeignImport) -> Undeclared | None:
        unrequired = self._unrequired_in(facts.module, facts.pythons)
        if any(projects.provides(host, facts.module) for host in facts.hosts):
            return None
        if self.requirements.has_invalid_requirement(facts.module) or self._is_for_an_extra(facts, unrequired):
            return None
        lacking = []
        installed_by = ""
        for environment in unrequired:
            if requirement := self.requirements.installed_through(facts.module, environment, hosts=facts.hosts):
                installed_by = requirement
            else:
                lacking.append(environment)
        if not lacking:
            return Undeclared(found, Harm.BROUGHT, source=installed_by)
        source = self._possible_source(facts, lacking)
        return Undeclared(
            found,
            Harm.UNKNOWN if source else Harm.FAILS,
            environments=tuple(lacking),
            source=source,
            inapplicable=tuple(self.requirements.naming(facts.module)),
            unknown=self.requirements.unknown(lacking[-1]).names,
        )

    def _unrequired_in(self, module: str, pythons: Pythons) -> list[Environment]:
        """Return the environments with these Pythons in which the wheel does not require a module's project."""
        if (module, pythons) not in self._unrequired:
            unrequired = []
            for environment in self.requirements.environments:
                if environment.python in pythons and not self.requirements.is_required(module, environment):
                    unrequired.append(environment)
            self._unrequired[module, pythons] = unrequired
        return self._unrequired[module, pythons]

    def _is_installed_in_all(
        self, module: str, environments: list[Environment], *, extras: Names = frozenset(), hosts: Names = frozenset()
    ) -> bool:
        """Return whether the requirements, with these extras and hosts, install a module in all the environments."""
        for environment in environments:
            if not self.requirements.installed_through(module, environment, extras, hosts):
                return False
        return True

    def _is_for_an_extra(self, facts: _ImportFacts, environments: list[Environment]) -> bool:
        """Return whether an import is in an optional module or script, and an extra provides it."""
        if facts.exposure == Exposure.IMPORT or facts.is_stray_tool:
            return False
        extras = facts.needed_extras if facts.exposure == Exposure.SCRIPT else facts.offered_extras
        if not extras.isdisjoint(self.requirements.extras_naming(facts.module)):
            return True
        if self._is_installed_in_all(facts.module, environments):
            return False  # The project is installed without any extra.
        return bool(extras) and self._is_installed_in_all(facts.module, environments, extras=extras)

    def _extras_needed_by(self, foreign: ForeignImport) -> Names:
        """Return the extras that a user of the importing module must install for all its imports to work.

        If the module imports click, which only the extra `cli` requires, the result is {'cli'}. Extras for the
        project's developers, such as `dev`, are left out.
        """
        if foreign.route.exposure == Exposure.IMPORT:
            return frozenset()
        importer = foreign.importer.name
        if importer not in self._needed_extras:
            extras: Names = frozenset()
            for other in self._by_importer[importer]:
                if self._unrequired_in(other.module, other.route.pythons):
                    extras |= self.requirements.extras_naming(other.module)
            self._needed_extras[importer] = extras & self.requirements.extras_for_users_of(importer)
        return self._needed_extras[importer]

    def _possible_source(self, facts: _ImportFacts, environments: list[Environment]) -> str:
        """Return what may install an import's project in all these environments, as part of a message, or ""."""
        for host in sorted(self._hosts.by_name(facts.exposure) - facts.hosts):
            if self._is_installed_in_all(facts.module, environments, hosts=facts.hosts | {host}):
                return f"{host}, if the wheel is a plugin for it"
        for host in sorted(self._hosts.by_classifier(facts.exposure)):
            if self._is_installed_in_all(facts.module, environments, hosts=facts.hosts | {host}):
                return f"the user's own {host}, a framework that the classifiers name"
        project = projects.usual_project(facts.module)
        if project and self._program.wheel.name in _installed_with(project, environments[-1]):
            return f"{project}, which itself requires this project"
        if project == "setuptools":
            # Before Python 3.12, every virtual environment had setuptools, so few projects require it. An unknown
            # requirement is therefore not assumed to install it.
            newest = max(environment.python for environment in environments)
            is_only_for_old = newest < _FIRST_VENV_WITHOUT_SETUPTOOLS <= max(self._program.pythons)
            return "the virtual environment" if is_only_for_old else ""
        possible_hosts = facts.hosts | self._hosts.by_name(facts.exposure)
        candidates: list[str] = []
        for environment in environments:
            unknown = self.requirements.unknown(environment, facts.needed_extras, possible_hosts)
            if not unknown.has_any(candidates):
                candidates = self._likely_sources(facts, unknown)
            if not candidates:
                return ""
        one_of = "one of " if len(candidates) > 1 else ""
        return f"{one_of}{listing(candidates)}, whose contents are not known"

    def _likely_sources(self, facts: _ImportFacts, unknown: UnknownProjects) -> list[str]:
        """Return the installed projects that may well provide an import, themselves or through their requirements.

        The candidates are `unknown`: the projects whose modules and requirements are not in the bundled table.
        """
        if not unknown.with_code:
            return []
        if namesake := unknown.first_resembling(facts.name):
            return [namesake]
        if facts.is_stray_tool:
            return []
        # A wheel called kite-redis must require redis itself. Its requirement kite-core has no reason to install redis.
        if self._is_adapter_for(facts):
            return []
        # A wheel often imports what a similarly named requirement installs, as kite-admin may rely on kite-core's
        # requirements.
        if relative := unknown.first_resembling(self._program.wheel.name):
            return [relative]
        # If the import belongs to a popular project, any of the unknown projects may require it. The exception is a
        # project that development tools install, since authors often forget to require those: pytest installs
        # packaging, so the tests pass although the wheel does not require packaging.
        providers = providers_of(facts.module)
        if self.requirements.extras_naming(facts.module):
            # The author put the imported project in an extra, and so does not expect a requirement to install it. That
            # is still considered possible only if some published project is known to require the imported one.
            providers = [project for project in providers if has_dependents(project)]
        if not providers:
            return []
        installed_for_developers = _development_environment().brought_by
        if any(project in installed_for_developers for project in providers):
            return []
        return unknown.with_code

    def _is_adapter_for(self, facts: _ImportFacts) -> bool:
        """Return whether the wheel's name says that it connects one of its requirements to the imported project.

        That is true of the wheel kite-redis for `import redis`, if it requires a project such as kite or kite-core.
        """
        family, *rest = projects.words(self._program.wheel.name)
        if rest != list(projects.words(facts.name)):
            return False
        return any(projects.words(name)[0] == family for name in self.requirements.required)

    def _ranked(self, imports: list[Undeclared]) -> list[Undeclared]:
        """Return the most harmful import in each file, most harmful first. All `imports` are of one project.

        The harm is lowered to OPTIONAL if users can use the package without the importing module.
        """
        failing_modules = set()
        for undeclared in imports:
            if undeclared.harm > Harm.BROUGHT:
                failing_modules.add(undeclared.found.importer.name)
        is_central = bool(failing_modules) and usage_of(self._program).are_central(failing_modules)
        ranked = []
        for undeclared in imports:
            foreign = undeclared.found
            is_run = foreign.route.exposure >= Exposure.SCRIPT or foreign.importer.name in self._own_plugins
            is_needed = is_run or is_central or self._is_stray_tool(foreign)
            if not is_needed:
                undeclared = undeclared._replace(harm=min(undeclared.harm, Harm.OPTIONAL))
            ranked.append(undeclared)
        by_path: dict[str, Undeclared] = {}
        for undeclared in sorted(ranked, key=_most_harmful_first):
            by_path.setdefault(undeclared.found.importer.path, undeclared)
        return list(by_path.values())

    @cached_property
    def _own_plugins(self) -> set[str]:
        """The modules that a wheel with a script registers as plugins for itself, and those that they import."""
        wheel = self._program.wheel
        if not wheel.entry_points.scripts:
            return set()
        plugins = []
        for entry in wheel.entry_points:
            is_own_group = entry.group.partition(".")[0] in wheel.layout.top_level
            needs_an_extra = "[" in entry.value
            if is_own_group and entry.target and not needs_an_extra:
                plugins.append(entry.target[0])
        return set(self._program.reach(plugins))

    def _is_stray_tool(self, foreign: ForeignImport) -> bool:
        """Return whether a module that is not about testing imports a development tool, such as pytest or ipdb."""
        if not projects.is_development_tool(foreign.name):
            return False
        return not kinds_of(foreign.importer.path) & (Kind.ABOUT_TESTS | Kind.PLACEHOLDER)

    def _is_bundled(self, top: str) -> bool:
        """Return whether an import may find a vendored copy, such as `demo/_vendor/yaml` for `import yaml`.

        That needs a nested module with the name `top`, and some module in the wheel that changes `sys.path`.
        """
        program = self._program
        # If `demo/yaml.py` itself imports yaml, it is a wrapper and not a bundled copy.
        other_modules = set(program.layout.modules)
        for importer, _ in program.imports_of(top):
            if importer.path.endswith(f"/{top}.py"):
                other_modules.discard(importer.name)
        has_nested_copy = any(f".{top}." in f"{name}." for name in other_modules)
        if not has_nested_copy:
            return False
        return any("edits-path" in summary.namespace.traits for summary in program.summaries.values())


def _most_harmful_first(undeclared: Undeclared) -> tuple[int, int, int]:
    """Return a sort key: the worst harm first, then the import most certain to run, then the least nested file."""
    foreign = undeclared.found
    return -undeclared.harm, -foreign.route.exposure, foreign.importer.path.count("/")


@cache
def _development_environment() -> Resolution:
    """Return the projects that nearly every developer has installed."""
    return resolve([Requirement("pytest"), Requirement("mypy")], Environment(NEWEST, LINUX))


@lru_cache(maxsize=1024)
def _installed_with(project: str, environment: Environment) -> Names:
    """Return a project and all that it requires, directly or not."""
    return frozenset(resolve([Requirement(project)], environment).brought_by)
