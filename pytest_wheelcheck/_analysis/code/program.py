"""The modules of one wheel, their summaries, and what importing them runs."""

from __future__ import annotations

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
from .parsing.guards import FirstChoices
from .parsing.source import Parsed
from .python_versions import pythons
from .python_versions.pythons import Pythons
from .reader import SourceReader
from .summary import ModuleSummary

_programs: weakref.WeakKeyDictionary[WheelFile, Program] = weakref.WeakKeyDictionary()


class Module(NamedTuple):
    """A module that is shipped as source. `package` is what its relative imports start from."""

    name: str
    path: str
    package: str


class Reached(NamedTuple):
    """The reason that a module runs: importing the module `root` always imports it, on these Python versions."""

    root: str
    pythons: Pythons


class ImportStep(NamedTuple):
    """An unguarded import of the module `target` on these versions. If it is `deferred`, it is in a function."""

    target: str
    pythons: Pythons
    deferred: bool = False


def program_of(wheel: WheelFile) -> Program:
    """Return the one `Program` of a wheel, which lives as long as the wheel does."""
    if wheel not in _programs:
        _programs[wheel] = Program(weakref.proxy(wheel))
    return _programs[wheel]


class Program:
    """The Python code of one wheel, shared by all the rules that read code. A module is parsed only on demand."""

    def __init__(self, wheel: WheelFile) -> None:
        self.wheel = wheel
        self.layout = wheel.layout
        self.reader = SourceReader(wheel)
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
        modules = {}
        for name, paths in self.layout.modules.items():
            sources = [path for path in paths if path.endswith(".py")]
            if not sources or not name.replace(".", "_").isidentifier():
                continue
            # Python imports `name/__init__.py` in preference to `name.py`.
            if inits := [path for path in sources if path.endswith("/__init__.py")]:
                modules[name] = Module(name, min(inits), package=name)
            else:
                modules[name] = Module(name, min(sources), package=name.rpartition(".")[0])
        return modules

    @property
    def ran_out_of_resources(self) -> bool:
        return self.reader.ran_out_of_resources

    def has(self, name: str) -> bool:
        """Return whether the wheel has a module, or a folder, of this dotted name."""
        return name in self._present

    def nearest(self, name: str) -> str:
        """Return a dotted name if the wheel has it, or else its nearest parent that the wheel has, or else ''."""
        while name and name not in self._present:
            name = name.rpartition(".")[0]
        return name

    def is_auxiliary(self, name: str) -> bool:
        """Return whether a module is a test, an example, a template, vendored code or a setup script.

        Users do not normally import such a module, so it may import things that are not installed with the wheel.
        """
        if name not in self._is_auxiliary:
            self._is_auxiliary[name] = self._is_in_auxiliary_folder(name) or self._is_test_or_setup_script(name)
        return self._is_auxiliary[name]

    def site_path(self, name: str) -> str:
        """Return where a module's source is installed, or would be: 'a/b.py' or 'a/b/__init__.py' for 'a.b'."""
        return name.replace(".", "/") + ("/__init__.py" if self.layout.is_package(name) else ".py")

    def is_shadowed(self, name: str) -> bool:
        """Return whether Python imports an extension in place of a module's source.

        An extension from mypyc does not count, since it behaves as its source does.
        """
        paths = self.layout.modules.get(name, ())
        return len(paths) > 1 and any(map(is_extension, paths)) and not self._has_mypyc

    @cached_property
    def summaries(self) -> dict[str, ModuleSummary]:
        """The summary of each module, by its name.

        A test module is included only if non-test code imports it, directly or through other tests. Tests are most of
        the code in many wheels, and no rule checks them.
        """
        candidates = [name for name in self.modules if not kinds_of_folders(self.site_path(name)) & Kind.TEST]
        self.reader.prepare(self.modules[name].path for name in candidates)
        for name in candidates:
            self._summaries[name] = self.reader.summary_of_scanned(self.modules[name].path)
        names = self._with_imported_tests([name for name in candidates if not self._is_test(name)])
        self.reader.save()
        return {name: self.summary(name) for name in names}

    def _with_imported_tests(self, names: list[str]) -> list[str]:
        """Return these modules, followed by the test modules that they import, directly or through other tests."""
        queue = list(names)
        queued = set(queue)
        for name in queue:
            if len(queued) < len(self.modules):
                tests = self._possible_tests_imported_by(name) - queued
                queued |= tests
                queue += sorted(tests)
        return queue

    def _possible_tests_imported_by(self, name: str) -> set[str]:
        targets: set[str] = set()
        for imported in self.imports(name):
            # Every test module has 'test' in its dotted name, so an import without that word need not be resolved.
            if "test" in f"{imported.module}{imported.names}".lower():
                targets.update(self.run_by(imported))
        return targets

    @cached_property
    def script_imports(self) -> list[tuple[Module, Import]]:
        """The imports of the Python scripts that ship as files. Such a script's name is its path."""
        imports = []
        for path, scanned in self.wheel.scanned.items():
            if not scanned.head.startswith(b"#!python") or self.layout.destination(path)[0] != "scripts":
                continue
            script = Module(name=path, path=path, package="")
            for imported in self.reader.summary_of_scanned(path).imports:
                if not imported.module.startswith("."):
                    imports.append((script, imported))
        self.reader.save()
        return imports

    def stub_summaries(self, paths: dict[str, str]) -> dict[str, ModuleSummary]:
        """Summarise stubs, given as a map from module name to path. A stub's summary has only its imports."""
        if not paths:
            return {}
        summaries = {}
        for name, path in paths.items():
            summaries[name] = self.reader.summary_of_scanned(path, "stub")
        self.reader.save()
        return summaries

    def summary(self, name: str) -> ModuleSummary:
        """Return the summary of one of `modules`, without reading the rest of the wheel."""
        if name not in self._summaries:
            self._summaries[name] = self.reader.summary(self.modules[name].path)
        return self._summaries[name]

    def parse(self, source: bytes) -> Parsed:
        """Parse a module of this wheel afresh, for an analysis that needs more than its summary."""
        return self.reader.parse(source)

    def imports(self, name: str) -> list[Import]:
        """Return the imports of one of `modules`, with relative names made absolute."""
        if name not in self._imports:
            package = self.modules[name].package
            imports = []
            for written in self.summary(name).imports:
                if not written.module.startswith("."):
                    imports.append(written)
                elif module := absolute(written.module, package):
                    imports.append(written._replace(module=module))
            self._imports[name] = imports
        return self._imports[name]

    @cached_property
    def importers(self) -> dict[str, list[tuple[Module, Import]]]:
        """For each imported top-level name, including the wheel's own, its imports with the importing modules."""
        by_top_level: dict[str, list[tuple[Module, Import]]] = {}
        for name in self.summaries:
            for imported in self.imports(name):
                top_level = imported.module.partition(".")[0]
                by_top_level.setdefault(top_level, []).append((self.modules[name], imported))
        return by_top_level

    def imports_of(self, name: str) -> list[tuple[Module, Import]]:
        """Return every import of a module or of a name in it, guarded or not, each with the importing module."""
        candidates = self.importers.get(name.partition(".")[0], ())
        return [(module, imported) for module, imported in candidates if imported.asks_for(name)]

    def unguarded_imports_of_project(self, project: str) -> list[tuple[Module, Import]]:
        """Return the imports that fail without a project, also those in functions. `project` is a normalised name.

        Tests, examples and the like count only if importing the package runs them. Once a function has imported the
        project inside a `try`, its later imports are assumed to run only if that one succeeded.
        """
        imports = []
        for name, pairs in self._imports_from_outside.items():
            if projects.resembles(project, name.partition(".")[0]) or projects.provides(project, name):
                imports += pairs
        # This holds (module name, function name) for each function that has imported the project inside a `try`.
        tried = set()
        unguarded = []
        for module, imported in sorted(imports, key=lambda pair: pair[1].line):
            if imported.function and imported.guard.survives():
                tried.add((module.name, imported.function))
            elif imported.guard.unguarded_on(self.pythons) and (module.name, imported.function) not in tried:
                unguarded.append((module, imported))
        return unguarded

    @cached_property
    def _imports_from_outside(self) -> dict[str, list[tuple[Module, Import]]]:
        """For each module that the wheel does not have, the imports of it that users may run."""
        by_name: dict[str, list[tuple[Module, Import]]] = {}
        for pairs in self.importers.values():
            for module, imported in pairs:
                if not self.has(imported.module) and (
                    module.name in self.on_import or not self.is_auxiliary(module.name)
                ):
                    by_name.setdefault(imported.module, []).append((module, imported))
        return by_name

    def is_optional(self, name: str) -> bool:
        """Return whether the wheel imports a module, and every such import survives an ImportError."""
        pairs = self.imports_of(name)
        guards = [imported.guard for _, imported in pairs if self.pythons - imported.guard.skipped_on]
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
        roots = []
        for name in named or outermost:
            is_package = self.modules[name].package == name
            # Importing a folder without __init__.py runs none of the plain modules in it, so those are not roots.
            if is_package or "." not in name:
                roots.append(name)
        return roots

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
            steps = []
            if parents := [parent for parent in lineage(name)[:-1] if parent in self.modules]:
                steps.append(ImportStep(parents[-1], self.pythons))
            for imported in self.imports(name):
                if unguarded_on := imported.guard.unguarded_on(self.pythons):
                    for target in self.run_by(imported):
                        steps.append(ImportStep(target, unguarded_on, imported.guard.deferred))
            self._steps[name] = list(dict.fromkeys(steps))
        return self._steps[name]

    def run_by(self, imported: Import) -> Iterator[str]:
        """Yield the wheel's source modules that an import names: `a` and `a.b` for `from a import b`."""
        nearest = self.nearest(imported.module)
        if not nearest:
            return
        if nearest in self.modules:
            yield nearest
        for name in imported.names:
            submodule = f"{imported.module}.{name}"
            if submodule in self.modules:
                yield submodule

    def first_choices(self, module: Module, failed_try: int | None) -> FirstChoices:
        """Return the imports of the `try` block that a guard refers to, in a module or a script."""
        if failed_try is None:
            return ()
        is_script = module.name not in self.modules
        summary = self.reader.summary_of_scanned(module.path) if is_script else self.summary(module.name)
        return summary.first_choices[failed_try]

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
