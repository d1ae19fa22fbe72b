"""Imports of the wheel's own modules that it does not ship."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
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
from .statements import Import, absolute, lineage
from .usage import usage_of


class ModuleUse(NamedTuple):
    """An import of a module or a name that the wheel lacks.

    Attributes:
        name: The absent module or name, with its package.
        path: The file that has the import.
        line: The line of the import.
        root: The top package, such as 'demo', if `import demo` is certain to run this import. Otherwise None.
        caveat: Why the import may do no harm, or '' if there is no such reason.
    """

    name: str
    path: str
    line: int
    root: str | None
    caveat: str


class _AbsentImport(NamedTuple):
    """An import of the absent `name`.

    `is_member` is true for `from package import name`, where the name may be an attribute and not a module.
    """

    name: str
    importer: Module
    statement: Import
    is_member: bool = False


def missing(program: Program) -> dict[str, list[ModuleUse]]:
    """Return each absent package or module, with the imports that fail without it."""
    ownership = ownership_of(program)
    uses_by_gap: dict[str, list[ModuleUse]] = {}
    try_fails = cache(partial(_try_fails, program))
    for absence in _absences(program):
        gap = ownership.possible_gap(absence.name)
        if not gap:
            continue
        # An import in an `except` clause runs only if a module that the `try` block imports is absent too.
        guard = absence.statement.guard
        if guard.handling and not try_fails(absence.importer, guard.failed_try):
            continue
        use = _use(program, absence)
        if not use:
            continue
        if relative := ownership.relative_that_may_have(gap):
            use = use._replace(root=None, caveat=f"{relative} may install it")
        uses_by_gap.setdefault(_name_to_report(program, gap), []).append(use)
    return {gap: uses for gap, uses in uses_by_gap.items() if not ownership.is_inside_an_extension(gap)}


def undefined_names(program: Program) -> Iterator[ModuleUse]:
    """Yield each `from module import name` that importing the package runs, where the shipped module lacks the name."""
    for module, uses in _names_imported_with_the_package(program).items():
        may_replace_itself = "any-child" in program.summary(module).namespace.traits
        if may_replace_itself:
            continue
        undefined = lacking(program, module, set(uses))
        # After `import module`, other code may add names with `module.name = ...`.
        if undefined and _has_only_from_imports(program, module):
            for name in sorted(undefined):
                yield uses[name]


def _names_imported_with_the_package(program: Program) -> dict[str, dict[str, ModuleUse]]:
    """Return the `from module import name` statements that importing the package is certain to run.

    The result maps each module, then each name, to the first such import. Only the wheel's single-file modules are
    included, since a name that is imported from a package may be a submodule.
    """
    by_module: dict[str, dict[str, ModuleUse]] = {}
    for importer, (root, pythons) in program.on_import.items():
        if program.is_shadowed(importer):
            continue
        for statement in program.imports(importer):
            is_plain_module = statement.module in program.modules and not _is_folder(program, statement.module)
            if not is_plain_module or statement.guard.deferred or not statement.guard.unguarded_on(pythons):
                continue
            path = program.modules[importer].path
            uses = by_module.setdefault(statement.module, {})
            for name in statement.names:
                uses.setdefault(name, ModuleUse(f"{statement.module}.{name}", path, statement.line, root, caveat=""))
    return by_module


def _has_only_from_imports(program: Program, module: str) -> bool:
    """Return whether every import of a module has the form `from module import name`."""
    for _, statement in program.imports_of(module):
        is_from_import = statement.module == module and statement.names
        if not is_from_import:
            return False
    return True


def _absences(program: Program) -> Iterator[_AbsentImport]:
    """Yield each import of an absent module whose top-level package belongs to this wheel.

    A dictionary value such as 'demo.formats.csv:Reader' counts as an import too.
    """
    members_by_package: dict[str, list[_AbsentImport]] = {}
    for top, imports in program.importers.items():
        if not program.has(top) and not ownership_of(program).gap(top):
            continue
        for importer, statement in imports:
            if not program.has(statement.module):
                yield _AbsentImport(statement.module, importer, statement)
            elif statement.names and _is_folder(program, statement.module):
                members = members_by_package.setdefault(statement.module, [])
                for name in statement.names:
                    if name != "*" and not program.has(f"{statement.module}.{name}"):
                        members.append(_AbsentImport(name, importer, statement, is_member=True))
    for package, members in members_by_package.items():
        for absence in _unbound(program, package, members):
            yield absence._replace(name=f"{package}.{absence.name}")
    for name, summary in program.summaries.items():
        for reference in summary.references:
            if not program.has(reference.module):
                yield _AbsentImport(reference.module, program.modules[name], reference)


def _is_folder(program: Program, name: str) -> bool:
    """Return whether a dotted name is that of a package or a namespace, and not of a single-file module."""
    module = program.modules.get(name)
    return module.package == name if module else name not in program.layout.modules


def _unbound(program: Program, package: str, members: list[_AbsentImport]) -> list[_AbsentImport]:
    """Return the imports from a package whose name its __init__ does not bind. None of `members` is a submodule."""
    if package not in program.modules:
        return members
    names = {member.name for member in members}
    never_bound = lacking(program, package, names)
    unbound = []
    for member in members:
        if member.name in never_bound or _is_too_early(program, package, member):
            unbound.append(member)
    return unbound


def _is_too_early(program: Program, package: str, member: _AbsentImport) -> bool:
    """Return whether a package's __init__ runs `from . import name` before any line of it binds the name."""
    if member.importer.name != package or member.statement.guard.deferred:
        return False
    return bool(lacking(program, package, {member.name}, before=member.statement.line))


def _name_to_report(program: Program, gap: str) -> str:
    """Return the name under which to report the absent module `gap`.

    If 'demo/io/__init__.py' is absent as well as 'demo/io/csv.py', the result for 'demo.io.csv' is 'demo.io', so that
    all the modules lost from that folder make one finding.
    """
    folder = gap.rpartition(".")[0]
    return folder if "." in folder and folder not in program.layout.modules else gap


def _use(program: Program, absence: _AbsentImport) -> ModuleUse | None:
    """Return a `ModuleUse` to report for the import of an absent module, or None if the import cannot hurt users."""
    name, importer, statement, _ = absence
    guard = statement.guard
    failing = _fails_on(program, guard)
    if not failing:
        return None
    reached = program.on_import.get(importer.name)
    is_certain = not (guard.deferred or guard.conditions or program.is_shadowed(importer.name))
    if reached and is_certain and failing & reached.pythons:
        return ModuleUse(name, importer.path, statement.line, reached.root, "")
    # A module that catches ImportError to raise its own message is taken to be an optional feature. That does not apply
    # if it does so on import, and much of the package imports it.
    if guard.explains() and not (is_certain and usage_of(program).are_central({importer.name})):
        return None
    if not usage_of(program).is_for_users(importer.name):
        return None
    # A test such as `if HAS_MODULE:` probably checks whether a guarded import of the same module succeeded.
    if "environment" in guard.conditions and _has_a_guarded_import(program, name):
        return None
    # The wheel for another system has the modules that only that system imports.
    if "pure" not in program.wheel.platforms and usage_of(program).is_for_some_systems(importer.name):
        return None
    return ModuleUse(name, importer.path, statement.line, None, _caveat(program, absence))


def _has_a_guarded_import(program: Program, module: str) -> bool:
    """Return whether any import of a module catches ImportError and carries on."""
    return any(statement.guard.survives() for _, statement in program.imports_of(module))


def _try_fails(program: Program, importer: Module, failed_try: int | None) -> bool:
    """Return whether a `try` block imports a module that the wheel lacks and should have."""
    for written, _ in program.first_choices(importer, failed_try):
        name = absolute(written, importer.package)
        if name and ownership_of(program).gap(name):
            return True
    return False


def _fails_on(program: Program, guard: Guard) -> Pythons:
    """Return the Python versions on which an import of an absent module may run and fail.

    An `if` around the import usually makes no difference, since the modules of both branches must be shipped. The
    exceptions are tests of TYPE_CHECKING, of `__main__`, of Python's version, and of the platform in a platform wheel.
    """
    if guard.survives() or not guard.conditions.isdisjoint(["type-checking", "main", "python"]):
        return frozenset()
    if "platform" in guard.conditions and "pure" not in program.wheel.platforms:
        return frozenset()
    return program.pythons - guard.skipped_on


def _caveat(program: Program, absence: _AbsentImport) -> str:
    """Return why an absent import may do no harm, as the end of a message, or ''."""
    name, importer, statement, is_member = absence
    if program.is_shadowed(importer.name):
        return "an extension of the same name is imported in place of that file"
    if usage_of(program).is_dead(importer.name):
        return "that module is private, and nothing public imports it"
    if _is_part_of_a_test_suite(program, importer):
        return "that module lies among tests, in a folder that no other code imports"
    if _is_named_for_another_system(program, importer.name, name):
        return "it may be in the wheel for another system"
    conditions = statement.guard.conditions
    tests_own_version = "version" in conditions and _imports_own_version(program, importer)
    if conditions & {"unknown", "environment", "platform"} or tests_own_version:
        return "a condition around the import may keep it from running"
    if _is_in_a_table_of_shipped_modules(program, absence):
        return "it may be a stale entry in a table, whose neighbours are shipped"
    last = name.rpartition(".")[2]
    if is_member and any(last in summary.namespace.names for summary in program.summaries.values()):
        return f"{last} may be meant as a plain name, which another module has"
    dependencies = dependencies_of(program)
    if needed := dependencies.need_required_elsewhere(importer.name):
        return f"that module also needs {needed}, which is required only on other platforms or Pythons"
    if unlisted := dependencies.unlisted_need(importer.name):
        return f"that module may be left over, since it also needs {unlisted}, which nothing requires"
    return ""


def _is_in_a_table_of_shipped_modules(program: Program, absence: _AbsentImport) -> bool:
    """Return whether an absent module is only named in a dictionary, by a file that also names a shipped sibling.

    An example is `{"a": "demo.a:f", "b": "demo.b:f"}` in a wheel that has `demo.b` but not `demo.a`.
    """
    summary = program.summaries.get(absence.importer.name)
    if summary is None or absence.statement not in summary.references:
        return False
    package = absence.name.rpartition(".")[0]
    for reference in summary.references:
        is_sibling = reference.module.rpartition(".")[0] == package
        if is_sibling and program.has(reference.module):
            return True
    return False


def _is_part_of_a_test_suite(program: Program, module: Module) -> bool:
    """Return whether a module is in a subpackage such as `vendor_tests`, which has tests and nothing else imports."""
    package = module.package
    if "." not in package:
        return False
    folder = package.rpartition(".")[2]
    if not kinds_of_folders(f"{folder}/", "") & Kind.ABOUT_TESTS:
        return False
    for importer, _ in program.imports_of(package):
        is_outside_the_package = package not in lineage(importer.name)
        if is_outside_the_package:
            return False
    siblings = [name for name, other in program.modules.items() if other.package == package]
    return any(program.is_auxiliary(name) for name in siblings)


def _imports_own_version(program: Program, module: Module) -> bool:
    """Return whether a module imports `__version__` from one of the wheel's own modules."""
    sources = [statement.module for statement in program.imports(module.name) if VERSION in statement.names]
    return any(program.has(source) for source in sources)


def _is_named_for_another_system(program: Program, importer: str, absent: str) -> bool:
    """Return whether the importer or the absent module is named for a system that the wheel's tags leave out.

    The importer counts only if a whole part of its name is a system, as in `pkg.windows`. For the absent module a word
    is enough, as in `pkg._native_win32`.
    """
    if "pure" in program.wheel.platforms:
        return False
    whole_names = [part for part in importer.split(".")[1:] if part.strip("_") in ALL_SYSTEM_WORDS]
    systems = systems_named_in(".".join([*whole_names, absent.partition(".")[2]]))
    return bool(systems) and systems.isdisjoint(program.wheel.platforms)
