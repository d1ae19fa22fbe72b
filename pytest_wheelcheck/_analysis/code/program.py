"""The modules of one wheel, their summaries, and what importing them runs."""

from __future__ import annotations

import hashlib
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from packaging.utils import canonicalize_name

from ..._wheel.layout import is_extension, is_mypyc_helper
from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from . import roles
from .imports import projects
from .imports.statements import Import, absolute, lineage
from .parsing.guards import Guard
from .parsing.source import Parsed, Unread, parse
from .python_versions import pythons
from .python_versions.pythons import Pythons
from .store import SummaryStore
from .summary import ModuleSummary
from .workers import summarise_in_parallel

_SHA256_SIZE = 32
# A syntax tree can take over a hundred times the memory of its text.
_LARGEST_SOURCE = 8 * 2**20

_programs: weakref.WeakKeyDictionary[WheelFile, Program] = weakref.WeakKeyDictionary()


class Module(NamedTuple):
    """A module that is shipped as source. `package` is what its relative imports start from."""

    name: str
    path: str
    package: str


class Reached(NamedTuple):
    """Importing the module `root` is certain to run some other module, on these versions."""

    root: str
    pythons: Pythons


class ImportStep(NamedTuple):
    """An unguarded import of the module `target` on these versions. If it is `deferred`, it is in a function."""

    target: str
    pythons: Pythons
    deferred: bool = False


def program_of(wheel: WheelFile) -> Program:
    """The one `Program` of a wheel, which lives as long as the wheel does."""
    if wheel not in _programs:
        _programs[wheel] = Program(weakref.proxy(wheel))
    return _programs[wheel]


class Program:
    """What the rules that read code share. Nothing is parsed until a summary is asked for."""

    def __init__(self, wheel: WheelFile) -> None:
        self.wheel = wheel
        self.layout = wheel.layout
        # Whether a module went unread for lack of memory or stack, so that another run may find more.
        self.ran_out_of_resources = False
        self._summaries: dict[str, ModuleSummary] = {}
        self._is_auxiliary: dict[str, bool] = {}
        self._imports: dict[str, list[Import]] = {}
        self._steps: dict[str, list[ImportStep]] = {}

    @cached_property
    def supported(self) -> Pythons:
        """The versions that the wheel installs on."""
        return pythons.supported(self.wheel)

    @cached_property
    def pythons(self) -> Pythons:
        """The versions that the code is checked against."""
        return pythons.promised(self.wheel, self.supported)

    @cached_property
    def modules(self) -> dict[str, Module]:
        """Each module that can be imported and has a source file, by its dotted name."""
        found = {}
        for name, paths in self.layout.modules.items():
            sources = [path for path in paths if path.endswith(".py")]
            if not sources or not name.replace(".", "_").isidentifier():
                continue
            # Python imports `name/__init__.py` in preference to `name.py`.
            if inits := [path for path in sources if path.endswith("/__init__.py")]:
                found[name] = Module(name, min(inits), package=name)
            else:
                found[name] = Module(name, min(sources), package=name.rpartition(".")[0])
        return found

    def has(self, name: str) -> bool:
        """Whether the wheel has a module, or a folder, of this dotted name."""
        return name in self._present

    def nearest(self, name: str) -> str:
        """Return a dotted name if the wheel has it, or else its nearest parent that the wheel has, or else ''."""
        while name and name not in self._present:
            name = name.rpartition(".")[0]
        return name

    def is_auxiliary(self, name: str) -> bool:
        """Whether a module is a test, an example, a template or vendored, and so may need what the wheel lacks."""
        if name not in self._is_auxiliary:
            self._is_auxiliary[name] = self._is_in_auxiliary_folder(name) or self._is_test_or_setup_script(name)
        return self._is_auxiliary[name]

    def site_path(self, name: str) -> str:
        """Where a module's source is installed, or would be."""
        return name.replace(".", "/") + ("/__init__.py" if self.layout.is_package(name) else ".py")

    def is_shadowed(self, name: str) -> bool:
        """Return whether Python imports an extension in place of a module's source.

        An extension from mypyc does not count, since it behaves as its source does.
        """
        paths = self.layout.modules.get(name, ())
        return len(paths) > 1 and any(map(is_extension, paths)) and not self._has_mypyc

    @cached_property
    def summaries(self) -> dict[str, ModuleSummary]:
        """The summary of each module by its name. A test is left out unless a module that is not left out imports it.

        Tests are most of the code in many wheels, and no rule judges them.
        """
        candidates = [name for name in self.modules if not kinds_of_folders(self.site_path(name)) & Kind.TEST]
        self._store.add(summarise_in_parallel(self.wheel.archive, self._yet_to_parse(candidates)))
        for name in candidates:
            path = self.modules[name].path
            self._summaries[name] = self._summary_of(path, self.wheel.scanned[path].digest)
        queue = [name for name in candidates if not self._is_test(name)]
        queued = set(queue)
        for name in queue:
            if len(queued) < len(self.modules):
                tests = self._possible_tests_imported_by(name) - queued
                queued |= tests
                queue += sorted(tests)
        self._store.save()
        return {name: self.summary(name) for name in queue}

    def _possible_tests_imported_by(self, name: str) -> set[str]:
        targets: set[str] = set()
        for found in self.imports(name):
            if "test" in f"{found.module}{found.names}".lower():  # Every test has this word in its dotted name.
                targets.update(self.run_by(found))
        return targets

    @cached_property
    def script_imports(self) -> list[tuple[Module, Import]]:
        """The imports of the Python scripts that ship as files. Such a script's name is its path."""
        found = []
        for path, scanned in self.wheel.scanned.items():
            if scanned.head.startswith(b"#!python") and self.layout.destination(path)[0] == "scripts":
                imports = self._summary_of(path, scanned.digest).imports
                found += [(Module(path, path, ""), each) for each in imports if not each.module.startswith(".")]
        self._store.save()
        return found

    def stub_summaries(self, paths: dict[str, str]) -> dict[str, ModuleSummary]:
        """Return the imports of the stub at each of these paths, under the same key."""
        if not paths:
            return {}
        scanned = self.wheel.scanned
        found = {name: self._summary_of(path, scanned[path].digest, is_stub=True) for name, path in paths.items()}
        self._store.save()
        return found

    def whole_summary(self, stub_path: str) -> ModuleSummary:
        """Summarise a stub as if it were a module. That is slower than `stub_summaries`, but gives its names too."""
        return self._summary_of(stub_path, self.wheel.scanned[stub_path].digest)

    def summary(self, name: str) -> ModuleSummary:
        """The summary of one of `modules`, without reading the rest of the wheel."""
        if name not in self._summaries:
            self._summaries[name] = self._summary_of(self.modules[name].path)
        return self._summaries[name]

    def parse(self, source: bytes) -> Parsed:
        """Parse a module of this wheel afresh, for an analysis that needs more than its summary."""
        parsed = parse(source)
        self.ran_out_of_resources |= parsed.unread is not None and parsed.unread.cause == "resources"
        return parsed

    def imports(self, name: str) -> list[Import]:
        """The imports of one of `modules`, with absolute names."""
        if name not in self._imports:
            package, found = self.modules[name].package, []
            for each in self.summary(name).imports:
                if not each.module.startswith("."):
                    found.append(each)
                elif module := absolute(each.module, package):
                    found.append(Import(module, *each[1:]))
            self._imports[name] = found
        return self._imports[name]

    @cached_property
    def importers(self) -> dict[str, list[tuple[Module, Import]]]:
        """For each imported top-level name, including the wheel's own, its imports with the importing modules."""
        found: dict[str, list[tuple[Module, Import]]] = {}
        for name in self.summaries:
            for each in self.imports(name):
                found.setdefault(each.module.partition(".")[0], []).append((self.modules[name], each))
        return found

    def imports_of(self, name: str) -> list[tuple[Module, Import]]:
        """Return every import of a module or of a name in it, guarded or not, each with the importing module."""
        return [pair for pair in self.importers.get(name.partition(".")[0], ()) if pair[1].asks_for(name)]

    def unguarded_imports_of_project(self, project: str) -> list[tuple[Module, Import]]:
        """Return the imports that fail without a project, also those in functions. `project` is a normalised name.

        Tests, examples and the like count only if importing the package runs them. Once a function has imported the
        project inside a `try`, its later imports are assumed to run only if that one succeeded.
        """
        imports = []
        for name, pairs in self._imports_from_outside.items():
            if projects.resembles(project, name.partition(".")[0]) or projects.provides(project, name):
                imports += pairs
        tried, unguarded = set(), []
        for module, found in sorted(imports, key=lambda pair: pair[1].line):
            if found.function and found.guard.survives():
                tried.add((module.name, found.function))
            elif found.guard.unguarded_on(self.pythons) and (module.name, found.function) not in tried:
                unguarded.append((module, found))
        return unguarded

    @cached_property
    def _imports_from_outside(self) -> dict[str, list[tuple[Module, Import]]]:
        """For each module that the wheel does not have, the imports of it that users may run."""
        by_name: dict[str, list[tuple[Module, Import]]] = {}
        for pairs in self.importers.values():
            for module, found in pairs:
                if not self.has(found.module) and (module.name in self.on_import or not self.is_auxiliary(module.name)):
                    by_name.setdefault(found.module, []).append((module, found))
        return by_name

    def is_optional(self, name: str) -> bool:
        """Return whether the wheel imports a module, and every such import survives an ImportError."""
        pairs = self.imports_of(name)
        guards = [found.guard for _, found in pairs if self.pythons - found.guard.skipped_on]
        return bool(guards) and all(guard.survives() for guard in guards)

    @cached_property
    def roots(self) -> list[str]:
        """The modules that a user imports: the outermost ones, narrowed to those named after the project if any are."""
        outermost = []
        for name in self.modules:
            has_parent = any(parent in self.layout.modules for parent in lineage(name)[:-1])
            if not has_parent and not self.is_auxiliary(name) and not name.endswith("__main__"):
                outermost.append(name)
        # If the project demo-sdk ships `demo` and `demo_sdk`, its users import the one with the exact name.
        named = [name for name in outermost if canonicalize_name(name) == self.wheel.name]
        if not named:
            named = [name for name in outermost if projects.is_named_for(self.wheel.name, name)]
        # Importing a folder without __init__.py runs none of the plain modules in it, so those are not roots.
        return [name for name in named or outermost if "." not in name or self.modules[name].package == name]

    @cached_property
    def on_import(self) -> dict[str, Reached]:
        """The modules that importing the package is certain to run."""
        return self.reach(self.roots)

    def reach(self, roots: Iterable[str], *, calls: bool = False) -> dict[str, Reached]:
        """Return the modules that are certain to run when `roots` are imported, nearest first.

        With `calls`, imports inside functions are followed too.
        """
        self.summaries  # noqa: B018 - Loading all the summaries at once lets them use the cache and the workers.
        reached = {root: Reached(root, self.pythons) for root in roots if root in self.modules}
        queue = list(reached)
        for name in queue:
            root, versions = reached[name]
            for step in self.steps_from(name):
                if step.deferred and not calls:
                    continue
                earlier = reached.get(step.target)
                if earlier and versions <= earlier.pythons:
                    continue
                first_root, earlier_versions = earlier or (root, frozenset())
                if new_versions := (versions & step.pythons) - earlier_versions:
                    reached[step.target] = Reached(first_root, earlier_versions | new_versions)
                    queue.append(step.target)
        return reached

    def steps_from(self, name: str) -> list[ImportStep]:
        """Return the wheel's modules that a module imports without a guard. Its parent package is the first."""
        if name not in self._steps:
            parents = [each for each in lineage(name)[:-1] if each in self.modules]
            steps = [ImportStep(parent, self.pythons) for parent in parents[-1:]]
            for each in self.imports(name):
                if certain := each.guard.unguarded_on(self.pythons):
                    steps += [ImportStep(target, certain, each.guard.deferred) for target in self.run_by(each)]
            self._steps[name] = list(dict.fromkeys(steps))
        return self._steps[name]

    def run_by(self, found: Import) -> Iterator[str]:
        """Yield the wheel's source modules that an import names: `a` and `a.b` for `from a import b`."""
        if nearest := self.nearest(found.module):
            names = (nearest, *(f"{found.module}.{name}" for name in found.names))
            yield from (name for name in names if name in self.modules)

    def first_choices(self, module: Module, guard: Guard) -> list[str]:
        """For an import in an `except` clause, return the absolute names of the modules that the `try` imports."""
        names = [absolute(written, module.package) for written, _ in guard.first_choices]
        return [name for name in names if name]

    def _is_in_auxiliary_folder(self, name: str) -> bool:
        # A top package that is named after the project is never auxiliary, even if it is called `examples`.
        top = name.partition(".")[0]
        project = top if projects.is_named_for(self.wheel.name, top) else self.wheel.name
        return roles.is_in_auxiliary_folder(self.layout, self.site_path(name), project)

    def _is_test_or_setup_script(self, name: str) -> bool:
        if name not in self.modules:
            return False
        if name.rpartition(".")[2] == "setup":
            return roles.is_setup_script(self.site_path(name), self.summary(name))
        return self._is_test(name)

    def _is_test(self, name: str) -> bool:
        path = self.site_path(name)
        is_the_project = "." not in name and projects.is_named_for(self.wheel.name, name)
        return roles.is_named_as_test(path) and not is_the_project and roles.has_tests(path, self.summary(name))

    @cached_property
    def _has_mypyc(self) -> bool:
        return any(is_mypyc_helper(name) for name in self.layout.modules)

    @cached_property
    def _present(self) -> frozenset[str]:
        folders = (folder.replace("/", ".") for folder in self.layout.folders if "." not in folder)
        return frozenset([*self.layout.modules, *folders])

    @cached_property
    def _store(self) -> SummaryStore:
        return SummaryStore(self.wheel.name)

    def _yet_to_parse(self, names: Iterable[str]) -> list[str]:
        """Return the paths of the modules that have no stored summary. Of identical files, only one is returned."""
        by_digest = {}
        for name in names:
            path = self.modules[name].path
            digest = self.wheel.scanned[path].digest
            # Workers store a summary under its sha256, so a module that RECORD hashes otherwise would not be found.
            if len(digest) == _SHA256_SIZE and not self._is_too_large(path) and not self._store.has(digest.hex()):
                by_digest[digest] = path
        return list(by_digest.values())

    def _is_too_large(self, path: str) -> bool:
        return self.wheel.archive.files[path].file_size > _LARGEST_SOURCE

    def _summary_of(self, path: str, digest: bytes = b"", *, is_stub: bool = False) -> ModuleSummary:
        """Return a file's summary. `digest` uses RECORD's algorithm, so one weaker than sha256 is computed again."""
        archive = self.wheel.archive
        if self._is_too_large(path):
            return ModuleSummary(unread=Unread("limit", f"it is larger than {_LARGEST_SOURCE // 2**20} MiB"))
        if len(digest) < _SHA256_SIZE:
            digest = hashlib.sha256(archive.read(path)).digest()
        summary = self._store.get(digest.hex(), lambda: archive.read(path), is_stub=is_stub)
        self.ran_out_of_resources |= not summary.may_be_cached
        return summary
