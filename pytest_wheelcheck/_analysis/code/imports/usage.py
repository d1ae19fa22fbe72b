"""How certain it is that users run each module of a wheel."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Iterator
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
    """The one `Usage` of a program, which lives as long as the program does."""
    if program not in _usages:
        _usages[program] = Usage(weakref.proxy(program))
    return _usages[program]


def is_public(name: str) -> bool:
    """Whether no part of a module's name starts with an underscore, and it is in no subpackage called `internal`."""
    parts = name.split(".")
    return "internal" not in parts[1:-1] and not any(part.startswith("_") and part != "__main__" for part in parts)


class Usage:
    """Follows imports from the package, its scripts and its public modules to every other module."""

    def __init__(self, program: Program) -> None:
        self._program = program

    def routes(self, name: str) -> list[Route]:
        """Return the routes to a module, most certain first. A test or an example that nothing runs has none."""
        if not self.is_for_users(name):
            return []
        program = self._program
        found = []
        if name in program.on_import:
            found.append(Route(Exposure.IMPORT, *program.on_import[name]))
        if name in self._by_scripts:
            found.append(Route(Exposure.SCRIPT, *self._by_scripts[name]))
        if name in self._by_public_modules:
            found.append(Route(Exposure.LIKELY, *self._by_public_modules[name]))
        return found or [Route(Exposure.UNLIKELY, name, self._possible.get(name, program.pythons))]

    def is_for_users(self, name: str) -> bool:
        """Return whether users may run a module. A test or an example counts only if ordinary code imports it."""
        return not self._program.is_auxiliary(name) or name in self._run_by_ordinary_code or name in self._by_scripts

    def is_for_some_systems(self, name: str) -> bool:
        """Return whether the package imports a module, directly or not, only behind a test of the platform."""
        return name in self._behind_platform_tests

    def are_central(self, names: set[str]) -> bool:
        """Return whether much of the wheel imports one of these modules, directly or not.

        That means all of its code, or else a fifth of its modules, spread over at least three parts of the package.
        """
        queue, seen = list(names), set(names)
        for name in queue:
            more = self._direct_importers.get(name, set()) - seen
            seen |= more
            queue += more
        has_scripts = bool(self._program.wheel.entry_points.scripts)
        if seen and not has_scripts and all(map(self.is_blank, self._ordinary_modules - seen)):
            return True
        seen = {name for name in seen if self._backends.isdisjoint(lineage(name))}
        parts = {tuple(name.split(".")[:2]) for name in seen}
        return len(parts) >= _FEWEST_CENTRAL_PARTS and len(seen) >= _CENTRAL_SHARE * len(self._ordinary_modules)

    def starts_a_script(self, module: str, found: Import) -> bool:
        """Return whether an import is unguarded and directly in the function that a script's entry point calls."""
        guard = found.guard
        is_unguarded = not (guard.conditions or guard.handling or guard.survives() or guard.explains())
        return is_unguarded and (module, found.function) in self._script_targets

    def stands_alone(self, name: str) -> bool:
        """Whether nothing imports a module, and neither an entry point nor `python -m` of a package starts it."""
        program = self._program
        is_started = name in self._starts or name in self._by_scripts or name.endswith(".__main__")
        return not (is_started or name in program.on_import or program.imports_of(name))

    def is_dead(self, name: str) -> bool:
        """Whether a module is private, and nothing that is public imports it under any guard."""
        return name not in self._possible

    def is_blank(self, name: str) -> bool:
        """Whether a module is an __init__.py that offers nothing but `__version__` and its like."""
        summary = self._program.summary(name)
        has_code = summary.imports or not all(each.startswith("__") for each in summary.namespace.names)
        return self._program.layout.is_package(name) and not has_code

    @cached_property
    def _ordinary_modules(self) -> set[str]:
        return {name for name in self._program.summaries if not self._program.is_auxiliary(name)}

    @cached_property
    def _backends(self) -> set[str]:
        """The sibling subpackages among which users pick one, such as `demo.db.redis` and `demo.db.pymongo`.

        Each has the name of another project, and imports that project.
        """
        program = self._program
        by_parent: dict[str, set[str]] = {}
        for top, pairs in program.importers.items():
            if program.has(top) or standard.is_standard(top, program.supported):
                continue
            for importer in {module for module, _ in pairs}:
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
        found: dict[str, set[str]] = {}
        for name in self._ordinary_modules:
            for step in self._program.steps_from(name):
                if not step.deferred:
                    found.setdefault(step.target, set()).add(name)
        return found

    @cached_property
    def _script_targets(self) -> list[tuple[str, str | None]]:
        """The module and function of each script. One that names an extra is left out, as it is not for every user."""
        scripts = self._program.wheel.entry_points.scripts
        return [each.target for each in scripts if each.target and "[" not in each.value]

    @cached_property
    def _by_scripts(self) -> dict[str, Reached]:
        """The modules that a script is certain to run, whether it is an entry point or a shipped file."""
        program = self._program
        roots = [module for module, _ in self._script_targets]
        for module in [name for name in dict.fromkeys(roots) if name in program.modules]:
            for found in program.imports(module):
                if self.starts_a_script(module, found) and program.pythons.isdisjoint(found.guard.skipped_on):
                    roots += program.run_by(found)
        files = {}
        for script, found in program.script_imports:
            files[script.name] = Reached(script.name, program.pythons)
            if not found.guard.deferred and found.guard.unguarded_on(program.pythons) == program.pythons:
                roots += program.run_by(found)
        return program.reach(roots) | files

    @cached_property
    def _starts(self) -> list[str]:
        """The modules that users or other projects load by name: the roots, and the targets of entry points."""
        targets = (each.target[0] for each in self._program.wheel.entry_points if each.target)
        return [name for name in (*self._program.roots, *targets) if name in self._program.modules]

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
        program = self._program
        chosen: set[str] = set()
        for name in program.summaries:
            for found in program.imports(name):
                if "platform" in found.guard.conditions:
                    chosen.update(target for target in program.run_by(found) if target not in lineage(name))
        behind = set(program.reach(chosen, calls=True))
        # If a package is imported only behind such a test, so is everything in it.
        packages = chosen - program.reach(self._starts, calls=True).keys()
        behind |= {name for name in program.summaries if not packages.isdisjoint(lineage(name))}
        others = [name for name in self._public if name not in behind]
        return behind - program.reach([*self._starts, *others], calls=True).keys()

    @cached_property
    def _by_public_modules(self) -> dict[str, Reached]:
        """The modules that users run by importing a public module, or by calling its functions.

        If the package imports a public module only behind a guard, users are not expected to import it without one.
        """
        program = self._program
        certain = program.reach(self._starts, calls=True)
        guarded: set[str] = set()
        for name in self._ordinary_modules:
            guarded.update(target for target in self._guarded_imports_of(name) if target not in certain)
        imported_by_package = program.reach(guarded).keys() | certain.keys()
        guarded |= {name for name, reached in certain.items() if reached.pythons != program.pythons}
        starts = list(self._starts)
        for name in self._public:
            if name not in imported_by_package and guarded.isdisjoint(lineage(name)):
                starts.append(name)
        return program.reach(starts, calls=True)

    def _guarded_imports_of(self, name: str) -> Iterator[str]:
        """Yield the modules that a module imports behind a guard, except for its own parent packages.

        `if TYPE_CHECKING` and `if __name__ == "__main__"` do not show that a module is optional, so they are ignored.
        """
        program = self._program
        for each in program.imports(name):
            is_unguarded = each.guard.unguarded_on(program.pythons) == program.pythons
            if not is_unguarded and each.guard.conditions.isdisjoint(["type-checking", "main"]):
                yield from (target for target in program.run_by(each) if target not in lineage(name))

    @cached_property
    def _possible(self) -> dict[str, Pythons]:
        """The modules that a start or a public module may import under any guard, each with the possible versions."""
        program = self._program
        imported_on: dict[str, Pythons] = {}
        queue = list(dict.fromkeys([*self._starts, *filter(is_public, program.summaries)]))
        seen = set(queue)
        for name in queue:
            for each in program.imports(name):
                for target in program.run_by(each):
                    so_far = imported_on.get(target, frozenset())
                    imported_on[target] = so_far | _must_succeed_on(program, each.guard)
                    more = self._unseen(lineage(target), seen)
                    seen.update(more)
                    queue += more
        return {name: imported_on.get(name, program.pythons) for name in seen}

    def _unseen(self, names: Iterable[str], seen: set[str]) -> list[str]:
        return [name for name in names if name not in seen and name in self._program.modules]


def _must_succeed_on(program: Program, guard: Guard) -> Pythons:
    """Return the versions on which an import may run with nothing to catch its failure."""
    if guard.survives() or "python" in guard.conditions:
        return frozenset()
    return program.pythons - guard.skipped_on
