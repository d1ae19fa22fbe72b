"""The modules of one wheel, and which of them importing it runs."""

from __future__ import annotations

import sys
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ... import _limits
from ..._wheel.paths import Kind, kinds_of_module
from ..._wheel.wheelfile import WheelFile
from . import old_guards as guards
from . import old_imports as imports
from . import program, projects, pythons
from .source import SourceCode

_SOURCES_KEPT = 6
_MOST_RETRIES = 10

# Code that is shipped to be read, copied or run by a test runner, and may count on things outside the wheel.
_ASIDE = (
    Kind.TEST | Kind.TEST_SUPPORT | Kind.BENCHMARK | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.TEMPLATE | Kind.VENDORED
) | Kind.BUILD

_programs: weakref.WeakKeyDictionary[WheelFile, OldProgram] = weakref.WeakKeyDictionary()


class OldModule(NamedTuple):
    """A module that is shipped as source. `package` is what its relative imports start from."""

    name: str
    path: str
    package: str


class Mention(NamedTuple):
    """An import that a sketch suggests. `indent` is as in the sketch."""

    module: str
    names: tuple[str, ...]
    indent: str


def program_of(facts: WheelFile) -> OldProgram:
    """The one `OldProgram` of a wheel, which lives as long as its facts do."""
    if facts not in _programs:
        _programs[facts] = OldProgram(weakref.proxy(facts), program.program_of(facts))
    return _programs[facts]


class OldProgram:
    """What the rules share."""

    def __init__(self, facts: WheelFile, current: program.Program) -> None:
        self.current = current
        self.facts = facts
        self.layout = facts.layout
        self._takers: dict[str, dict[str, list[str]]] = {}
        self._sources: dict[str, SourceCode] = {}

    @cached_property
    def supported(self) -> pythons.Pythons:
        return pythons.supported(self.facts)

    @cached_property
    def pythons(self) -> pythons.Pythons:
        return pythons.promised(self.facts, self.supported)

    @cached_property
    def modules(self) -> dict[str, OldModule]:
        found = {}
        for name, paths in self.layout.modules.items():
            # A package hides a module of the same name.
            sources = sorted((not path.endswith("/__init__.py"), path) for path in paths if path.endswith(".py"))
            if sources and name.replace(".", "_").isidentifier():
                is_plain, path = sources[0]
                if self.facts.archive.files[path].file_size <= _limits.SOURCE_SIZE:
                    found[name] = OldModule(name, path, name.rpartition(".")[0] if is_plain else name)
        return found

    @cached_property
    def _present(self) -> frozenset[str]:
        folders = (folder.replace("/", ".") for folder in self.layout.folders if "." not in folder)
        return frozenset([*self.layout.modules, *folders])

    def has(self, name: str) -> bool:
        """Whether the wheel has a module, or a folder, of this dotted name."""
        return name in self._present

    def nearest(self, name: str) -> str:
        """The longest start of a dotted name that the wheel has; empty if none."""
        while name and name not in self._present:
            name = name.rpartition(".")[0]
        return name

    def source(self, module: OldModule) -> SourceCode:
        source = self._sources.pop(module.path, None) or SourceCode(self.facts.archive.read(module.path))
        self._sources[module.path] = source
        if len(self._sources) > _SOURCES_KEPT:
            del self._sources[next(iter(self._sources))]
        return source

    @cached_property
    def mentions(self) -> dict[str, list[Mention]]:
        """For each module, the imports that its sketch suggests."""
        found: dict[str, list[Mention]] = {}
        parsed: dict[str, list[Mention]] = {}
        for name, path, package in self.modules.values():
            if not (sketch := self.facts.scanned[path].code):
                continue
            mentions = found[name] = []
            for text in sketch.imports.split("\0"):
                if (known := parsed.get(text)) is None:
                    known, is_relative = [], False
                    for written, names in imports.suggested(text):
                        is_relative = written[0] == "."
                        if module := imports.absolute(written, package) if is_relative else written:
                            known.append(Mention(sys.intern(module), names, text[0] if text[0] in " \t" else ""))
                    if not is_relative:
                        parsed[text] = known
                mentions += known
        return found

    @cached_property
    def importers(self) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
        """`mentions` the other way round: for each module, those that import it and the names that they take."""
        found: dict[str, list[tuple[str, tuple[str, ...]]]] = defaultdict(list)
        for importer, mentions in self.mentions.items():
            for module, names, _ in mentions:
                found[module].append((importer, names))
        return dict(found)

    def takers(self, module: str) -> dict[str, list[str]]:
        """For each name that is imported from a module, the modules that import it."""
        if module not in self._takers:
            found = self._takers[module] = {}
            for importer, names in self.importers.get(module, ()):
                for name in names:
                    found.setdefault(name, []).append(importer)
        return self._takers[module]

    @cached_property
    def imported(self) -> frozenset[str]:
        """Every module outside the wheel that any sketch suggests."""
        return frozenset(self.importers) - self._present

    def confirmed(self, module: OldModule, word: str) -> Iterator[tuple[imports.OldImport, guards.Setting]]:
        """A module's real imports that have this word in them, and the circumstances of each."""
        source = self.source(module)
        for found in imports.confirmed(source, module.package, word):
            yield found, guards.setting(source, found.statement, self.pythons, guards.IMPORT_ERRORS)

    def is_aside(self, name: str) -> bool:
        """Whether a module is a test, an example, a template or borrowed code. A project may be so named itself."""
        top = name.partition(".")[0]
        project = top if projects.provides(self.facts.name, top) else self.facts.name
        return bool(kinds_of_module(name, project) & _ASIDE)

    @cached_property
    def roots(self) -> list[str]:
        """What a user imports: the outermost packages and modules, or of several those named after the project."""
        outermost = [
            name
            for name in self.modules
            if not any(parent in self.layout.modules for parent in imports.lineage(name)[:-1])
            and not (self.is_aside(name) or name.endswith("__main__"))
        ]
        named = [name for name in outermost if projects.provides(self.facts.name, name)]
        # Many loose modules in a folder without __init__.py are not what `import package` runs.
        return [name for name in named or outermost if "." not in name or self.modules[name].package == name]

    @cached_property
    def on_import(self) -> OldReach:
        return OldReach(self, self.roots)


class OldReach:
    """The modules that are certain to run when some are imported."""

    def __init__(self, program: OldProgram, roots: Iterable[str]) -> None:
        self._program = weakref.proxy(program)
        self._roots = dict.fromkeys(root for root in roots if root in program.modules)
        self._false: set[tuple[str, str]] = set()
        self._origins = {root: root for root in self._roots}
        self.reached = self._explore()

    def origin(self, name: str) -> str | None:
        """The root whose import runs a module, once the source has confirmed each step on the way."""
        while name in self.reached:
            chain = [name]
            while chain[-1] not in self._origins:
                chain.append(self.reached[chain[-1]])
            importer = chain.pop()
            while chain and self._really_runs(importer, chain[-1]):
                self._origins[chain[-1]] = self._origins[importer]
                importer = chain.pop()
            if not chain:
                return self._origins[name]
            if len(self._false) >= _MOST_RETRIES:
                break
            self._false.add((importer, chain[-1]))
            self.reached = self._explore()
        return None

    def _explore(self) -> dict[str, str]:
        """Each module that seems to be reached, with the one that imports it first."""
        program = self._program
        importers = {root: root for root in self._roots}
        queue = list(importers)
        for name in queue:
            targets = [name.rpartition(".")[0]]
            for module, names, indent in program.mentions.get(name, ()):
                # A root is worth reading closely: it often wraps its imports to explain a failure.
                if program.has(module) and (not indent or (name in self._roots and indent == " ")):
                    targets.append(module)
                    if names:
                        targets += [f"{module}.{each}" for each in names]
            for target in targets:
                if target not in importers and target in program.modules and (name, target) not in self._false:
                    importers[target] = name
                    queue.append(target)
        return importers

    def _really_runs(self, importer: str, target: str) -> bool:
        package, _, last = target.rpartition(".")
        if importer.startswith(f"{target}."):
            return True
        program: OldProgram = self._program
        return any(
            (found.module == target or (found.module == package and last in found.names))
            and setting.pythons == program.pythons
            and not (setting.deferred or setting.fallback_for)
            for found, setting in program.confirmed(program.modules[importer], last)
        )
