"""How certain it is that users run each module of a wheel."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ...._wheel.paths import Kind
from .. import roles
from ..parsing.guards import Guard
from ..program import Program, Reached
from ..python_versions import standard
from ..python_versions.pythons import Pythons
from .statements import Import, lineage

_CENTRAL_SHARE = 1 / 5
_FEWEST_CENTRAL_PARTS = 3

_usages: weakref.WeakKeyDictionary[Program, Usage] = weakref.WeakKeyDictionary()


class Exposure(IntEnum):
    """How sure it is that users run a piece of code."""

    UNLIKELY = 0  # No public module imports the code without a guard.
    LIKELY = 1  # The code is in a public module, or a public module imports it.
    SCRIPT = 2  # Running one of the wheel's scripts imports the code.
    IMPORT = 3  # Importing the package imports the code.


class Route(NamedTuple):
    """One way in which users reach a module: they import or run `root`, on one of these versions."""

    exposure: Exposure
    root: str
    pythons: Pythons


def usage_of(program: Program) -> Usage:
    """Return the one `Usage` of a program, which lives as long as the program does."""
    if program not in _usages:
        _usages[program] = Usage(weakref.proxy(program))
    return _usages[program]


def is_public(name: str) -> bool:
    """Return whether no part of a module's name starts with an underscore, and no subpackage is called `internal`."""
    parts = name.split(".")
    for part in parts:
        if part.startswith("_") and part != "__main__":
            return False
    return "internal" not in parts[1:-1]


class Usage:
    """Follows imports from the package, its scripts and its public modules to every other module."""

    def __init__(self, program: Program) -> None:
        self._program = program

    def routes(self, name: str) -> list[Route]:
        """Return the ways in which users run a module, such as importing the package, with the most certain first.

        The list is empty for a test or an example that no ordinary module or script imports.
        """
        if not self.is_for_users(name):
            return []
        if likely := self.likely_routes(name):
            return likely
        return [Route(Exposure.UNLIKELY, name, self._loadable.get(name, self._program.pythons))]

    def likely_routes(self, name: str) -> list[Route]:
        """Return those of a module's `routes` that are at least `Exposure.LIKELY`."""
        if not self.is_for_users(name):
            return []
        program = self._program
        routes = []
        if name in program.on_import:
            routes.append(Route(Exposure.IMPORT, *program.on_import[name]))
        if name in self._run_by_scripts:
            routes.append(Route(Exposure.SCRIPT, *self._run_by_scripts[name]))
        if name in self._run_by_public_modules:
            routes.append(Route(Exposure.LIKELY, *self._run_by_public_modules[name]))
        return routes

    def is_for_users(self, name: str) -> bool:
        """Return whether users may run a module. A test or an example counts only if ordinary code imports it."""
        return (
            not self._program.is_auxiliary(name) or name in self._run_by_ordinary_code or name in self._run_by_scripts
        )

    def is_for_some_systems(self, name: str) -> bool:
        """Return whether the package imports a module, directly or not, only behind a test of the platform."""
        return name in self._behind_platform_tests

    def are_central(self, names: set[str]) -> bool:
        """Return whether much of the wheel imports one of these modules, directly or not.

        That means all of its code, or else a fifth of its modules, spread over at least three parts of the package.
        """
        affected = self._with_their_importers(names)
        unaffected = self._ordinary_modules - affected
        has_scripts = bool(self._program.wheel.entry_points.scripts)
        if affected and not has_scripts and all(map(self.is_blank, unaffected)):
            return True
        # Among alternative subpackages, such as `demo.db.redis` and `demo.db.pymongo`, users choose one and can do
        # without the others. So the modules in those subpackages are not counted.
        affected = {name for name in affected if self._backends.isdisjoint(lineage(name))}
        parts = {tuple(name.split(".")[:2]) for name in affected}
        return len(parts) >= _FEWEST_CENTRAL_PARTS and len(affected) >= _CENTRAL_SHARE * len(self._ordinary_modules)

    def _with_their_importers(self, names: set[str]) -> set[str]:
        """Return these modules, and all those whose import also imports one of them."""
        queue, seen = list(names), set(names)
        for name in queue:
            new_importers = self._direct_importers.get(name, set()) - seen
            seen |= new_importers
            queue += new_importers
        return seen

    def starts_a_script(self, module: str, statement: Import) -> bool:
        """Return whether an import is unguarded and directly in the function that a script's entry point calls."""
        guard = statement.guard
        is_unguarded = not (guard.conditions or guard.handling or guard.survives() or guard.explains())
        return is_unguarded and (module, statement.function) in self._script_targets

    def stands_alone(self, name: str) -> bool:
        """Return whether nothing imports a module, no entry point names it, and it is not a package's `__main__`."""
        program = self._program
        is_started = name in self._entry_modules or name in self._run_by_scripts or name.endswith(".__main__")
        return not (is_started or name in program.on_import or program.imports_of(name))

    def is_dead(self, name: str) -> bool:
        """Return whether a module is private, and nothing that is public imports it under any guard."""
        return name not in self._loadable

    def is_blank(self, name: str) -> bool:
        """Return whether a module is an __init__.py that offers nothing but `__version__` and its like."""
        summary = self._program.summary(name)
        if summary.imports or not self._program.layout.is_package(name):
            return False
        return all(variable.startswith("__") for variable in summary.namespace.names)

    @cached_property
    def _ordinary_modules(self) -> set[str]:
        """The modules that are not tests, examples, templates or vendored code."""
        return {name for name in self._program.summaries if not self._program.is_auxiliary(name)}

    @cached_property
    def _backends(self) -> set[str]:
        """The sibling subpackages among which users pick one, such as `demo.db.redis` and `demo.db.pymongo`.

        Each has the name of another project, and imports that project.
        """
        program = self._program
        by_parent: dict[str, set[str]] = {}
        for top, imports in program.importers.items():
            if program.has(top) or standard.is_standard(top, program.supported):
                continue
            importers = {module for module, _ in imports}
            for importer in importers:
                for package in lineage(importer.package)[1:]:
                    parent, _, name = package.rpartition(".")
                    if name == top and package not in program.on_import:
                        by_parent.setdefault(parent, set()).add(package)
        backends: set[str] = set()
        for siblings in by_parent.values():
            if len(siblings) > 1:
                backends |= siblings
        return backends

    @cached_property
    def _direct_importers(self) -> dict[str, set[str]]:
        """For each module, the ordinary modules that import it at their top level and with no guard."""
        importers: dict[str, set[str]] = {}
        for name in self._ordinary_modules:
            for step in self._program.steps_from(name):
                if not step.deferred:
                    importers.setdefault(step.target, set()).add(name)
        return importers

    @cached_property
    def _script_targets(self) -> list[tuple[str, str | None]]:
        """The module and function of each script. One that names an extra is left out, as it is not for every user."""
        targets = []
        for script in self._program.wheel.entry_points.scripts:
            if script.target and "[" not in script.value:
                targets.append(script.target)
        return targets

    @cached_property
    def _run_by_scripts(self) -> dict[str, Reached]:
        """The modules that a script is certain to run, whether it is an entry point or a shipped file."""
        program = self._program
        script_modules = [module for module, _ in self._script_targets]
        roots = list(script_modules)
        for module in dict.fromkeys(script_modules):
            if module not in program.modules:
                continue
            for statement in program.imports(module):
                if self.starts_a_script(module, statement) and program.pythons.isdisjoint(statement.guard.skipped_on):
                    roots += program.run_by(statement)
        script_files = {}
        for script, statement in program.script_imports:
            script_files[script.name] = Reached(script.name, program.pythons)
            if not statement.guard.deferred and statement.guard.unguarded_on(program.pythons) == program.pythons:
                roots += program.run_by(statement)
        return program.reach(roots) | script_files

    @cached_property
    def _entry_modules(self) -> list[str]:
        """The modules that are loaded from outside the wheel: its main packages, and those that entry points name."""
        names = list(self._program.roots)
        for entry in self._program.wheel.entry_points:
            if entry.target:
                names.append(entry.target[0])
        return [name for name in names if name in self._program.modules]

    @cached_property
    def _public(self) -> list[str]:
        """The modules that users may import by name. Loose files in `scripts/` and the like are for developers."""
        program = self._program
        public = []
        for name in program.summaries:
            if not is_public(name) or program.is_auxiliary(name):
                continue
            if not roles.is_in_plain_folder(program.layout, program.site_path(name), Kind.TOOL):
                public.append(name)
        return public

    @cached_property
    def _run_by_ordinary_code(self) -> dict[str, Reached]:
        return self._program.reach([*self._program.roots, *self._public])

    @cached_property
    def _behind_platform_tests(self) -> set[str]:
        """The modules that the package runs only through an import under a test such as `if sys.platform == ...`."""
        program = self._program
        imported_under_a_test: set[str] = set()
        for name in program.summaries:
            for statement in program.imports(name):
                if "platform" in statement.guard.conditions:
                    imported_under_a_test.update(self._run_apart_from_parents(name, statement))
        behind = set(program.reach(imported_under_a_test, calls=True))
        # If a subpackage is imported only under a platform test, all the modules in it are for that platform too.
        only_under_a_test = imported_under_a_test - program.reach(self._entry_modules, calls=True).keys()
        for name in program.summaries:
            if not only_under_a_test.isdisjoint(lineage(name)):
                behind.add(name)
        other_public = [name for name in self._public if name not in behind]
        run_on_every_platform = program.reach([*self._entry_modules, *other_public], calls=True)
        return behind - run_on_every_platform.keys()

    def _run_apart_from_parents(self, importer: str, statement: Import) -> list[str]:
        """Return the modules that an import runs, except the importer and its parent packages, which ran already."""
        return [target for target in self._program.run_by(statement) if target not in lineage(importer)]

    @cached_property
    def _run_by_public_modules(self) -> dict[str, Reached]:
        """The modules that users run by importing a public module, or by calling its functions.

        A public module is left out if the package imports it only inside a `try` or under an `if`. The package treats
        that module as optional, so users are not expected to import it unconditionally.
        """
        program = self._program
        certain = program.reach(self._entry_modules, calls=True)
        guarded: set[str] = set()
        for name in self._ordinary_modules:
            guarded.update(self._guarded_imports_of(name))
        guarded.difference_update(certain)
        imported_by_package = program.reach(guarded).keys() | certain.keys()
        for name, reached in certain.items():
            if reached.pythons != program.pythons:  # A test of Python's version is a guard too.
                guarded.add(name)
        starts = list(self._entry_modules)
        for name in self._public:
            if name not in imported_by_package and guarded.isdisjoint(lineage(name)):
                starts.append(name)
        return program.reach(starts, calls=True)

    def _guarded_imports_of(self, name: str) -> Iterator[str]:
        """Yield the modules that a module imports behind a guard, except for its own parent packages.

        `if TYPE_CHECKING` and `if __name__ == "__main__"` do not show that a module is optional, so they are ignored.
        """
        program = self._program
        for statement in program.imports(name):
            is_unguarded = statement.guard.unguarded_on(program.pythons) == program.pythons
            if not is_unguarded and statement.guard.conditions.isdisjoint(["type-checking", "main"]):
                yield from self._run_apart_from_parents(name, statement)

    @cached_property
    def _loadable(self) -> dict[str, Pythons]:
        """The public modules and the entry modules, with all that they import, even in a `try` or under an `if`.

        Each name maps to the Python versions on which some import of the module runs with nothing to catch its failure.
        A module that no import names maps to all the wheel's versions.
        """
        program = self._program
        imported_on: dict[str, Pythons] = {}
        public = [name for name in program.summaries if is_public(name)]
        queue = list(dict.fromkeys([*self._entry_modules, *public]))
        seen = set(queue)
        for name in queue:
            for statement in program.imports(name):
                for target in program.run_by(statement):
                    so_far = imported_on.get(target, frozenset())
                    imported_on[target] = so_far | _must_succeed_on(program, statement.guard)
                    for module in lineage(target):
                        if module not in seen and module in program.modules:
                            seen.add(module)
                            queue.append(module)
        return {name: imported_on.get(name, program.pythons) for name in seen}


def _must_succeed_on(program: Program, guard: Guard) -> Pythons:
    """Return the versions on which an import may run with nothing to catch its failure."""
    if guard.survives() or "python" in guard.conditions:
        return frozenset()
    return program.pythons - guard.skipped_on
