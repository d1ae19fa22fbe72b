"""Projects that a wheel's modules import, and that it does not require."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ...._wheel.metadata import extras_of
from ...._wheel.paths import Kind, kinds_of
from ..parsing.guards import Guard
from ..program import Module, Program
from ..python_versions import standard
from ..python_versions.pythons import Pythons
from . import projects
from .ownership import ownership_of
from .requirements import Requirements
from .statements import Import, lineage
from .usage import Exposure, Route, is_for_one_platform, usage_of

# Installed wherever a package is developed, so that a stray import of one goes unnoticed there.
_DEVELOPMENT_TOOLS = frozenset("pytest ipdb pudb pdbpp icecream nose mock snoop".split())
# What frameworks are built on, and hand down to their parts and plugins.
_FOUNDATIONS = frozenset(
    "attr attrs click docutils httpx jinja2 jsonschema markupsafe numpy packaging pluggy py pydantic pydantic_core "
    "pygments requests six tornado traitlets typing_extensions urllib3 werkzeug wrapt yaml".split()
)
# Folders and modules for those who have some other project already.
_INTEGRATIONS = frozenset(
    "adapters backend backends contrib ext extensions gui hooks implementations integration integrations plugin "
    "plugins sphinx sphinxext".split()
)
_FEW_REQUIREMENTS = 2
_FIRST_VENV_WITHOUT_SETUPTOOLS = (3, 12)


class Undeclared(NamedTuple):
    """The import of a project that is surest to fail.

    near: the requirements that come near to covering it.
    is_optional: neither the package nor a script imports it, so users may do without it.
    comes_with: a project that probably brings it.
    """

    name: str
    path: str
    line: int
    route: Route
    near: tuple[Requirement, ...] = ()
    is_optional: bool = False
    comes_with: str | None = None


class Dependencies:
    """Holds the imports that run as soon as their modules are imported against what a plain install brings."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._requirements = Requirements(program)

    def undeclared(self) -> Iterator[Undeclared]:
        for top in self._foreign:
            if self._is_registered_with(top) or not (found := self._judge(top)):
                continue
            if not self._is_host(top):
                yield found
            elif found.route.exposure == Exposure.IMPORT and not found.near:
                # Only its name says that the wheel is a plugin.
                yield found._replace(comes_with="the application", is_optional=False)

    def unlisted_need(self, name: str) -> str | None:
        """What a module of a subpackage cannot be imported without, though no requirement and no extra names it.

        Such a module is left over, or is only for those who have that project. None if the package or a script runs
        the module, and for what is likely to be there anyway.
        """
        program = self._program
        if name.count(".") < 2 or any(route.exposure >= Exposure.SCRIPT for route in usage_of(program).routes(name)):
            return None
        for found in program.imports(name):
            top = found.module.partition(".")[0]
            if found.guard != Guard() or top not in self._foreign or top in _FOUNDATIONS or self._is_host(top):
                continue
            if not self._requirements.for_import({found.module, *(f"{found.module}.{each}" for each in found.names)}):
                return projects.telling_part(found.module)
        return None

    @cached_property
    def _importers(self) -> dict[str, list[tuple[Module, Import]]]:
        """By top-level name, or in a shared namespace by the portion. A script may import the one beside it."""
        found = dict(self._program.importers)
        for portion, module, each in self._sibling_imports():
            found.setdefault(portion, []).append((module, each))
        scripts = {PurePosixPath(script.path).stem for script, _ in self._program.script_imports}
        for script, each in self._program.script_imports:
            if (top := each.module.partition(".")[0]) not in scripts:
                found[top] = [*found.get(top, ()), (script, each)]
        return found

    def _sibling_imports(self) -> Iterator[tuple[str, Module, Import]]:
        """The imports of other projects' portions of a namespace package that the wheel has a portion of."""
        program = self._program
        namespaces = (top for top in program.importers if program.has(top) and top not in program.layout.modules)
        for module, found in (pair for top in namespaces for pair in program.importers[top]):
            members = [f"{found.module}.{name}" for name in found.names if name != "*"]
            for name in members if program.has(found.module) else [found.module]:
                portion = next((each for each in lineage(name) if not program.has(each)), None)
                if portion and not any(each in program.layout.modules for each in lineage(portion)):
                    yield portion, module, found._replace(module=name, names=())

    @cached_property
    def _foreign(self) -> list[str]:
        program = self._program
        tops = (top for top in self._importers if not (program.has(top) or top.startswith("_")))
        others = (top for top in tops if not standard.is_standard(top, program.supported))
        return [top for top in others if not ownership_of(program).gap(top)]

    def _judge(self, top: str) -> Undeclared | None:
        program, requirements = self._program, self._requirements
        pairs = self._importers[top]
        taken = {f"{found.module}.{name}" for _, found in pairs for name in found.names}
        near = requirements.for_import(taken | {found.module for _, found in pairs})
        if "." in top:  # a sibling may be named without the namespace
            near += requirements.for_import({top.rpartition(".")[2]})
        uncovered = program.pythons.difference(*map(requirements.installed_on, near))
        failures = list(self._failures(pairs, uncovered))
        if not failures or requirements.is_garbled(top) or self._is_bundled(top):
            return None
        importers = {importer for importer, _ in failures}
        found = max((each for _, each in failures), key=lambda each: (each.route.exposure, -each.path.count("/")))
        named = (each for each in near if projects.provides(canonicalize_name(each.name), found.name))
        found = found._replace(near=tuple(named))
        if self._is_stray(found):
            return found
        is_off_the_chain = found.route.exposure < Exposure.IMPORT
        # An extra is how a script or a module asks for more than the package needs.
        has_extra = any(_is_offered(each, found.route) for each in near)
        if has_extra and (is_off_the_chain or self._is_named_after(top)):
            return None
        if is_off_the_chain and all(self._is_for_an_extra(importer, found.route) for importer in importers):
            return None
        if found.route.exposure >= Exposure.SCRIPT or self._is_core(top, importers) or importers & self._built_in:
            if all(map(self._is_in_an_add_on, importers)):
                return found._replace(is_optional=True)
            pythons = frozenset().union(*(each.route.pythons for _, each in failures))
            return found._replace(comes_with=self._bringer(top, pythons))
        if all(_is_integration(importer, top) for importer in importers):
            return None
        return found._replace(is_optional=True)

    def _failures(self, pairs: list[tuple[Module, Import]], uncovered: Pythons) -> Iterator[tuple[str, Undeclared]]:
        """Each way in which these imports of one project fail without it, with the importer's name."""
        program, explained = self._program, set()
        for module, found in pairs if uncovered else ():
            if module.name in explained or program.is_hidden(module.name):
                continue
            if found.guard.deferred:
                if usage_of(program).starts_a_script(module.name, found) and (pythons := _runs_on(found, uncovered)):
                    route = Route(Exposure.SCRIPT, "", pythons)
                    yield module.name, Undeclared(found.module, module.path, found.line, route)
            elif found.guard.explains():
                explained.add(module.name)
            elif pythons := _runs_on(found, uncovered):
                for route in usage_of(program).routes(module.name):
                    if route.exposure == Exposure.SCRIPT and self._asks_for_more(module):
                        continue
                    if route.pythons & pythons and self._is_for_everyone(route):
                        narrowed = route._replace(pythons=route.pythons & pythons)
                        yield module.name, Undeclared(found.module, module.path, found.line, narrowed)

    def _asks_for_more(self, module: Module) -> bool:
        """Whether a module tells users to install a project that is not required, which may bring the rest."""
        imports = self._program.imports(module.name) if module.name in self._program.modules else []
        explained = (each for each in imports if each.guard.explains() and not each.guard.deferred)
        tops = {each.module.partition(".")[0] for each in explained}.intersection(self._foreign)
        return any(all(map(extras_of, self._requirements.for_import({top}))) for top in tops)

    def _is_for_everyone(self, route: Route) -> bool:
        """A script that catches the failure of its own imports does so to tell which extra to install."""
        program = self._program
        if route.exposure == Exposure.SCRIPT and route.root in program.modules:
            return not any(each.guard.explains() and program.has(each.module) for each in program.imports(route.root))
        return route.exposure > Exposure.HARDLY

    def _is_for_an_extra(self, importer: str, route: Route) -> bool:
        """Whether a module needs what only an extra brings. That extra may bring the rest too."""
        program = self._program
        if importer not in program.modules:
            return False
        needed = (each for each in program.imports(importer) if _runs_on(each, program.pythons))
        foreign = {each.module for each in needed if not each.guard.deferred and not program.has(each.module)}
        tops = {name.partition(".")[0] for name in foreign}.intersection(self._foreign)
        providers = (self._requirements.for_import({top}) for top in tops if not self._is_host(top))
        optional = (each for found in providers if all(map(extras_of, found)) for each in found)
        return any(_is_offered(each, route) for each in optional)

    def _is_core(self, top: str, importers: set[str]) -> bool:
        """Whether much of the wheel needs a project, and there is little that might bring it."""
        if len(self._requirements.required) > _FEW_REQUIREMENTS or self._unrequired_host:
            return False
        general = {name for name in importers if not _is_integration(name, top)}
        return usage_of(self._program).are_central(general)

    def _is_in_an_add_on(self, importer: str) -> bool:
        """Whether a module is in a package such as `demo_gui`, which ships beside `demo` and which that never imports.

        A wheel's commands and plugins may well live in such a package.
        """
        program = self._program
        main, top = program.wheel.name.replace("-", "_"), importer.partition(".")[0]
        if main not in program.layout.modules or not top.startswith(f"{main}_"):
            return False
        if any(program.wheel.entry_points) or program.script_imports:
            return False
        return not any(module.name.partition(".")[0] == main for module, _ in program.imports_of(top))

    @cached_property
    def _built_in(self) -> set[str]:
        """The modules that a wheel with a script registers as plugins for itself, and those that they import."""
        wheel = self._program.wheel
        if not wheel.entry_points.scripts:
            return set()
        own = (each for each in wheel.entry_points if each.group.partition(".")[0] in wheel.layout.top_level)
        return set(self._program.reach(each.target[0] for each in own if each.target and "[" not in each.value))

    def _is_stray(self, found: Undeclared) -> bool:
        """Whether it is a development tool, where nothing is about testing."""
        is_about_tests = "test" in self._program.wheel.name or "test" in found.path
        is_tool = found.name.partition(".")[0] in _DEVELOPMENT_TOOLS
        return is_tool and not (is_about_tests or kinds_of(found.path) & Kind.PLACEHOLDER)

    def _is_host(self, top: str) -> bool:
        """Whether the wheel is a plugin for this project, which is then there before it."""
        starts = tuple(f"{each}{ending}" for each in _spellings(top) for ending in ("-", "contrib-"))
        return self._is_registered_with(top) or self._program.wheel.name.startswith(starts)

    def _is_registered_with(self, top: str) -> bool:
        groups = {entry.group.partition(".")[0].rstrip("0123456789") for entry in self._program.wheel.entry_points}
        return top in groups or (top == "setuptools" and not groups.isdisjoint(["distutils", "egg_info"]))

    @cached_property
    def _unrequired_host(self) -> str | None:
        """A wheel with a script of its own also runs without its host."""
        hosts = () if self._program.wheel.entry_points.scripts else filter(self._is_host, self._foreign)
        return next((each for each in hosts if all(map(extras_of, self._requirements.for_import({each})))), None)

    def _is_framework(self, top: str) -> bool:
        """Whether a classifier says that the wheel is made for this project."""
        classifiers = self._program.wheel.metadata.get_all("Classifier")
        return f"framework :: {top.lower()}" in map(str.lower, classifiers)

    def _is_named_after(self, top: str) -> bool:
        return any(f"-{each}-" in f"-{self._program.wheel.name}-" for each in _spellings(top))

    def _bringer(self, top: str, pythons: Pythons) -> str | None:
        """No project brings setuptools, which only used to be everywhere."""
        requirements = self._requirements
        if projects.usual_project(top) == "setuptools":
            is_only_for_old = max(pythons) < _FIRST_VENV_WITHOUT_SETUPTOOLS <= max(self._program.pythons)
            return "the virtual environment" if is_only_for_old else None
        if requirements.twin:
            return requirements.twin
        if self._unrequired_host and self._is_framework(top):
            return "the application"
        parent = requirements.family or self._unrequired_host
        if self._is_named_after(top):
            # x-y may be a plugin for y. But if it is a part of x, then y is what it adds.
            return None if parent else "the application"
        return parent if parent and (top in _FOUNDATIONS or projects.resembles(parent, top)) else None

    def _is_bundled(self, top: str) -> bool:
        """Whether a module of this name is shipped deeper down, where the import may find it."""
        program = self._program
        # A module that is named after what it imports is no copy of that.
        namesakes = {module.name for module, _ in self._importers[top] if module.path.endswith(f"/{top}.py")}
        others = program.layout.modules.keys() - namesakes
        if not any(f".{top}." in f"{name}." for name in others):
            return False
        if min(program.supported) < (3, 0) or any(path.endswith(".pth") for path in program.layout.site):
            return True
        return any("edits-path" in summary.namespace.traits for summary in program.summaries.values())


def _is_offered(requirement: Requirement, route: Route) -> bool:
    """Whether an extra brings it for those who take a route. Nobody installs `docs` or `test` to run a script."""
    extras = extras_of(requirement)
    if route.exposure == Exposure.SCRIPT and not projects.is_for_development(route.root):
        return not all(map(projects.is_for_development, extras))
    return bool(extras)


def _runs_on(found: Import, pythons: Pythons) -> Pythons:
    guard = found.guard
    # Code for both Python 2 and 3 tries a name that only one of them has.
    if guard.survives(["NameError"]):
        return frozenset()
    pythons = guard._replace(handling=frozenset()).unguarded_on(pythons)
    if not guard.handling:
        return pythons
    # A fallback runs where the standard library lacks the first choice.
    first_choices = (f"{written}.{name}" for written, name in guard.first_choices)
    return frozenset().union(*(standard.lacking(name, pythons) for name in first_choices))


def _spellings(top: str) -> list[str]:
    return list(filter(None, ["-".join(projects.words(top)), projects.usual_project(top)]))


def _is_integration(importer: str, top: str) -> bool:
    """Whether a module's name says that it is for those who have the project, or some other."""
    inner = importer.partition(".")[2].lower()
    is_named = top.lower() in inner or not _INTEGRATIONS.isdisjoint(projects.words(inner))
    return is_named or is_for_one_platform(inner)
