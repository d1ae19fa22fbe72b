"""The modules of one wheel, their summaries, and what importing them runs."""

from __future__ import annotations

import hashlib
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from packaging.utils import canonicalize_name

from ..._wheel.layout import is_extension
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
from .workers import summarise_side_by_side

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
    """Importing `root` is certain to run a module, on these versions."""

    root: str
    pythons: Pythons


class ImportStep(NamedTuple):
    """One module imports `target` on these versions: in a function, if `deferred`."""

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
        """The versions that the wheel is held to."""
        return pythons.promised(self.wheel, self.supported)

    @cached_property
    def modules(self) -> dict[str, Module]:
        """Each module that can be imported and has a source file, by its dotted name."""
        found = {}
        for name, paths in self.layout.modules.items():
            # A package hides a module of the same name.
            sources = sorted((not path.endswith("/__init__.py"), path) for path in paths if path.endswith(".py"))
            if sources and name.replace(".", "_").isidentifier():
                is_plain, path = sources[0]
                found[name] = Module(name, path, name.rpartition(".")[0] if is_plain else name)
        return found

    def has(self, name: str) -> bool:
        """Whether the wheel has a module, or a folder, of this dotted name."""
        return name in self._present

    def nearest(self, name: str) -> str:
        """The longest start of a dotted name that the wheel has; empty if none."""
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

    def is_hidden(self, name: str) -> bool:
        """Whether an extension is imported in place of a module's source. mypyc's do just what the source says."""
        paths = self.layout.modules.get(name, ())
        return len(paths) > 1 and any(map(is_extension, paths)) and not self._has_mypyc

    @cached_property
    def summaries(self) -> dict[str, ModuleSummary]:
        """The summary of each module by its name, but for tests that no other module imports.

        Tests are most of the code in many wheels, and no rule judges them.
        """
        candidates = [name for name in self.modules if not kinds_of_folders(self.site_path(name)) & Kind.TEST]
        self._store.add(summarise_side_by_side(self.wheel.archive, self._yet_to_parse(candidates)))
        for name in candidates:
            path = self.modules[name].path
            self._summaries[name] = self._summary_of(path, self.wheel.scanned[path].digest)
        queue = [name for name in candidates if not self._is_test(name)]
        queued = set(queue)
        for name in queue:
            if len(queued) < len(self.modules):
                # Only a name with 'test' in it can be that of a test.
                imports = (each for each in self.imports(name) if "test" in f"{each.module}{each.names}".lower())
                more = {target for each in imports for target in self.run_by(each)} - queued
                queued |= more
                queue += sorted(more)
        self._store.save()
        return {name: self.summary(name) for name in queue}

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
        """Return the summary of the stub at each of these paths, under the same key."""
        if not paths:
            return {}
        found = {name: self._summary_of(path, self.wheel.scanned[path].digest) for name, path in paths.items()}
        self._store.save()
        return found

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
        """For each top-level name that is imported, the wheel's own too, its imports and the modules they are in."""
        found: dict[str, list[tuple[Module, Import]]] = {}
        for name in self.summaries:
            for each in self.imports(name):
                found.setdefault(each.module.partition(".")[0], []).append((self.modules[name], each))
        return found

    def imports_of(self, name: str) -> list[tuple[Module, Import]]:
        """Every import of a module or of something in it, each with the module that it is in. See its `guard`."""
        return [pair for pair in self.importers.get(name.partition(".")[0], ()) if pair[1].asks_for(name)]

    def unguarded_imports_of_project(self, project: str) -> list[tuple[Module, Import]]:
        """The imports that would fail without a project, in functions too. `project` is a normalised name.

        Tests, examples and the like count only if importing the package runs them. A function that has tried the
        project once is taken to know whether it is there.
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
        """Whether a module is imported, and only ever where an ImportError is survived."""
        pairs = self.imports_of(name)
        guards = [found.guard for _, found in pairs if self.pythons - found.guard.skipped_on]
        return bool(guards) and all(guard.survives() for guard in guards)

    @cached_property
    def roots(self) -> list[str]:
        """What a user imports: the outermost packages and modules, or of several those named after the project."""
        outermost = [
            name
            for name in self.modules
            if not any(parent in self.layout.modules for parent in lineage(name)[:-1])
            and not (self.is_auxiliary(name) or name.endswith("__main__"))
        ]
        # Of `demo` and `demo_sdk`, users of the project demo-sdk import the one that has its exact name.
        named = [name for name in outermost if canonicalize_name(name) == self.wheel.name]
        named = named or [name for name in outermost if projects.is_named_for(self.wheel.name, name)]
        # Many loose modules in a folder without __init__.py are not what `import package` runs.
        return [name for name in named or outermost if "." not in name or self.modules[name].package == name]

    @cached_property
    def on_import(self) -> dict[str, Reached]:
        """The modules that importing the package is certain to run."""
        return self.reach(self.roots)

    def reach(self, roots: Iterable[str], *, calls: bool = False) -> dict[str, Reached]:
        """The modules that are certain to run when these are imported, nearest first.

        With `calls`, also those that their functions import.
        """
        self.summaries  # noqa: B018 - all at once, they come from the cache and go into it
        reached = {root: Reached(root, self.pythons) for root in roots if root in self.modules}
        queue = list(reached)
        for name in queue:
            root, versions = reached[name]
            for target, pythons_of_step, deferred in self.steps_from(name):
                known = reached.get(target)
                if (deferred and not calls) or (known and versions <= known.pythons):
                    continue
                first_root, so_far = known or (root, frozenset())
                if more := (versions & pythons_of_step) - so_far:
                    reached[target] = Reached(first_root, so_far | more)
                    queue.append(target)
        return reached

    def steps_from(self, name: str) -> list[ImportStep]:
        """The modules that one runs directly and under no guard, its package too."""
        if name not in self._steps:
            parents = [each for each in lineage(name)[:-1] if each in self.modules]
            steps = [ImportStep(parent, self.pythons) for parent in parents[-1:]]
            for each in self.imports(name):
                if certain := each.guard.unguarded_on(self.pythons):
                    steps += [ImportStep(target, certain, each.guard.deferred) for target in self.run_by(each)]
            self._steps[name] = list(dict.fromkeys(steps))
        return self._steps[name]

    def run_by(self, found: Import) -> Iterator[str]:
        """Those of `modules` that an import names."""
        if nearest := self.nearest(found.module):
            names = (nearest, *(f"{found.module}.{name}" for name in found.names))
            yield from (name for name in names if name in self.modules)

    def first_choices(self, module: Module, guard: Guard) -> list[str]:
        """The modules that the `try` imports, for an import in its handler."""
        return list(filter(None, (absolute(written, module.package) for written, _ in guard.first_choices)))

    def _is_in_auxiliary_folder(self, name: str) -> bool:
        """The top package may have any name if it is the project's own."""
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
        return any(name.endswith("__mypyc") for name in self.layout.modules)

    @cached_property
    def _present(self) -> frozenset[str]:
        folders = (folder.replace("/", ".") for folder in self.layout.folders if "." not in folder)
        return frozenset([*self.layout.modules, *folders])

    @cached_property
    def _store(self) -> SummaryStore:
        return SummaryStore(self.wheel.name)

    def _yet_to_parse(self, names: Iterable[str]) -> list[str]:
        """A path for each of these modules' contents that has a sha256 and no summary."""
        paths = (self.modules[name].path for name in names)
        by_digest = {self.wheel.scanned[path].digest: path for path in paths if not self._is_too_large(path)}
        wanted = (digest for digest in by_digest if len(digest) == _SHA256_SIZE and not self._store.has(digest.hex()))
        return [by_digest[digest] for digest in wanted]

    def _is_too_large(self, path: str) -> bool:
        return self.wheel.archive.files[path].file_size > _LARGEST_SOURCE

    def _summary_of(self, path: str, digest: bytes = b"") -> ModuleSummary:
        """`digest` is from the pass over the contents, which uses RECORD's algorithm, however weak."""
        archive = self.wheel.archive
        if self._is_too_large(path):
            return ModuleSummary(unread=Unread("limit", f"it is larger than {_LARGEST_SOURCE // 2**20} MiB"))
        if len(digest) < _SHA256_SIZE:
            digest = hashlib.sha256(archive.read(path)).digest()
        summary = self._store.get(digest.hex(), lambda: archive.read(path), is_stub=path.endswith(".pyi"))
        self.ran_out_of_resources |= not summary.may_be_cached
        return summary
