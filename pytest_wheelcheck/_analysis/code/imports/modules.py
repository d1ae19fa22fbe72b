"""Imports of the wheel's own modules that it does not ship."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...._wheel.paths import Kind, kinds_of_folders
from ...._wheel.platform_words import ALL_SYSTEM_WORDS, systems_named_in
from ..parsing.guards import Guard
from ..parsing.names import VERSION
from ..program import Module, Program
from ..python_versions.pythons import Pythons
from .dependencies import dependencies_of
from .lookup import lacking
from .ownership import ownership_of
from .statements import Import, lineage
from .usage import usage_of


class ModuleUse(NamedTuple):
    """An import of a module or a name that the wheel lacks.

    root: the module whose import is certain to run this import, if there is one.
    caveat: why the import may do no harm, or '' if there is no such reason.
    """

    name: str
    path: str
    line: int
    root: str | None
    caveat: str


class _AbsentImport(NamedTuple):
    """An import of the absent `name`. If it `is_member`, it is `from package import name`, and may be an attribute."""

    name: str
    module: Module
    found: Import
    is_member: bool = False


def missing(program: Program) -> dict[str, list[ModuleUse]]:
    """Return each absent package or module, with the imports that fail without it."""
    ownership = ownership_of(program)
    found: dict[str, list[ModuleUse]] = {}
    for absence in _absences(program):
        gap = ownership.possible_gap(absence.name)
        if gap and (use := _use(program, absence)):
            if relative := ownership.relative_that_may_have(gap):
                use = use._replace(root=None, caveat=f"{relative} may install it")
            found.setdefault(_widened(program, gap), []).append(use)
    return {gap: uses for gap, uses in found.items() if not ownership.is_inside_an_extension(gap)}


def undefined_names(program: Program) -> Iterator[ModuleUse]:
    """Yield each `from module import name` that importing the package runs, where the shipped module lacks the name."""
    taken: dict[str, dict[str, ModuleUse]] = {}
    for importer, (root, pythons) in program.on_import.items():
        if program.is_shadowed(importer):
            continue
        for found in program.imports(importer):
            is_plain_module = found.module in program.modules and not _is_folder(program, found.module)
            if is_plain_module and not found.guard.deferred and found.guard.unguarded_on(pythons):
                path, uses = program.modules[importer].path, taken.setdefault(found.module, {})
                for name in found.names:
                    uses.setdefault(name, ModuleUse(f"{found.module}.{name}", path, found.line, root, ""))
    for module, uses in taken.items():
        may_replace_itself = "any-child" in program.summary(module).namespace.traits
        names = set() if may_replace_itself else lacking(program, module, set(uses))
        # After `import module`, other code may add names with `module.name = ...`.
        if names and all(found.module == module and found.names for _, found in program.imports_of(module)):
            yield from (uses[name] for name in sorted(names))


def _absences(program: Program) -> Iterator[_AbsentImport]:
    """Yield the imports of absent modules under the wheel's own top-level names, and such references in strings."""
    members: dict[str, list[_AbsentImport]] = {}
    for top, pairs in program.importers.items():
        if not program.has(top) and not ownership_of(program).gap(top):
            continue
        for module, found in pairs:
            if not program.has(found.module):
                yield _AbsentImport(found.module, module, found)
            elif found.names and _is_folder(program, found.module):
                taken = members.setdefault(found.module, [])
                for name in found.names:
                    if name != "*" and not program.has(f"{found.module}.{name}"):
                        taken.append(_AbsentImport(name, module, found, is_member=True))
    for package, taken in members.items():
        for absence in _unbound(program, package, taken):
            yield absence._replace(name=f"{package}.{absence.name}")
    for name, summary in program.summaries.items():
        for reference in summary.references:
            if not program.has(reference.module):
                yield _AbsentImport(reference.module, program.modules[name], reference)


def _is_folder(program: Program, name: str) -> bool:
    module = program.modules.get(name)
    return module.package == name if module else name not in program.layout.modules


def _unbound(program: Program, package: str, taken: list[_AbsentImport]) -> list[_AbsentImport]:
    """Return the imports from a package whose name its __init__ does not bind. None of `taken` names a submodule."""
    if package not in program.modules:
        return taken
    never_set = lacking(program, package, {each.name for each in taken})

    def is_too_early(each: _AbsentImport) -> bool:
        # `from . import name` in an __init__ fails unless an earlier line binds the name.
        is_own = each.module.name == package and not each.found.guard.deferred
        return is_own and bool(lacking(program, package, {each.name}, each.found.line))

    return [each for each in taken if each.name in never_set or is_too_early(each)]


def _widened(program: Program, gap: str) -> str:
    """Return the folder of an absent module if its __init__.py is absent too, so that they make one finding."""
    folder = gap.rpartition(".")[0]
    return folder if "." in folder and folder not in program.layout.modules else gap


def _use(program: Program, absence: _AbsentImport) -> ModuleUse | None:
    """Return the use to report for an absent import, or None if the import does users no harm."""
    name, module, found, _ = absence
    guard = found.guard
    if not (failing := _fails_on(program, module, guard)):
        return None
    reached = program.on_import.get(module.name)
    is_certain = not (guard.deferred or guard.conditions or program.is_shadowed(module.name))
    if reached and is_certain and failing & reached.pythons:
        return ModuleUse(name, module.path, found.line, reached.root, "")
    # `except ImportError: raise ...` marks an optional feature, unless much of the package imports that module.
    if guard.explains() and not (is_certain and usage_of(program).are_central({module.name})):
        return None
    if not usage_of(program).is_for_users(module.name):
        return None
    if "environment" in guard.conditions and any(each.guard.survives() for _, each in program.imports_of(name)):
        return None  # A test such as `if HAS_MODULE:` probably checks whether a guarded import of it succeeded.
    # The wheel for another system has the modules that only that system imports.
    if "pure" not in program.wheel.platforms and usage_of(program).is_for_some_systems(module.name):
        return None
    return ModuleUse(name, module.path, found.line, None, _caveat(program, absence))


def _fails_on(program: Program, module: Module, guard: Guard) -> Pythons:
    """Return the Pythons on which an import may run and fail.

    Most tests only choose between modules that all have to ship, so few kinds of test excuse an absent module.
    """
    if guard.survives() or not guard.conditions.isdisjoint(["type-checking", "main", "python"]):
        return frozenset()
    if "platform" in guard.conditions and "pure" not in program.wheel.platforms:
        return frozenset()
    # A fallback runs only if the first choice is absent too.
    if guard.handling and not any(map(ownership_of(program).gap, program.first_choices(module, guard))):
        return frozenset()
    return program.pythons - guard.skipped_on


def _caveat(program: Program, absence: _AbsentImport) -> str:
    """Return why an absent import may do no harm, as the end of a message, or ''."""
    name, module, found, is_member = absence
    if program.is_shadowed(module.name):
        return "an extension of the same name is imported in place of that file"
    if usage_of(program).is_dead(module.name):
        return "that module is private, and nothing public imports it"
    if _is_part_of_a_test_suite(program, module):
        return "that module lies among tests, in a folder that no other code imports"
    if _is_named_for_another_system(program, module.name, name):
        return "it may be in the wheel for another system"
    conditions = found.guard.conditions
    tests_own_version = "version" in conditions and _imports_own_version(program, module)
    if conditions & {"unknown", "environment", "platform"} or tests_own_version:
        return "a condition around the import may keep it from running"
    package, _, last = name.rpartition(".")
    references = program.summaries[module.name].references if module.name in program.summaries else ()
    beside = (each.module for each in references if each.module.rpartition(".")[0] == package)
    if found in references and any(map(program.has, beside)):
        return "it may be a stale entry in a table, whose neighbours are shipped"
    if is_member and any(last in summary.namespace.names for summary in program.summaries.values()):
        return f"{last} may be meant as a plain name, which another module has"
    dependencies = dependencies_of(program)
    if needed := dependencies.need_required_elsewhere(module.name):
        return f"that module also needs {needed}, which is required only on other platforms or Pythons"
    if unlisted := dependencies.unlisted_need(module.name):
        return f"that module may be left over, since it also needs {unlisted}, which nothing requires"
    return ""


def _is_part_of_a_test_suite(program: Program, module: Module) -> bool:
    """Whether a module is in a subpackage such as `vendor_tests`, which has tests and which nothing else imports."""
    package = module.package
    if "." not in package or not kinds_of_folders(f"{package.rpartition('.')[2]}/", "") & Kind.ABOUT_TESTS:
        return False
    if any(package not in lineage(importer.name) for importer, _ in program.imports_of(package)):
        return False
    beside = (name for name, other in program.modules.items() if other.package == package)
    return any(map(program.is_auxiliary, beside))


def _imports_own_version(program: Program, module: Module) -> bool:
    """Whether a module imports `__version__` from one of the wheel's own modules."""
    return any(VERSION in each.names and program.has(each.module) for each in program.imports(module.name))


def _is_named_for_another_system(program: Program, importer: str, absent: str) -> bool:
    """Whether the tags leave out the system that `pkg.windows` or an absent `pkg._native_win32` is named for."""
    if "pure" in program.wheel.platforms:
        return False
    whole_names = [part for part in importer.split(".")[1:] if part.strip("_") in ALL_SYSTEM_WORDS]
    systems = systems_named_in(".".join([*whole_names, absent.partition(".")[2]]))
    return bool(systems) and systems.isdisjoint(program.wheel.platforms)
