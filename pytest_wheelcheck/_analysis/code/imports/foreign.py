"""Finds the imports of other projects that users of a wheel may run, whether or not those projects are required."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from ...published.table import import_name_of, is_namespace
from ..program import Module, Program
from ..python_versions import standard
from ..python_versions.pythons import Pythons
from .ownership import ownership_of
from .statements import Import, lineage
from .usage import Exposure, Route, usage_of


class ForeignImport(NamedTuple):
    """An import that fails unless another project is installed.

    Attributes:
        name: The import name, which is a top-level name or a portion of a namespace package.
        module: As much of the imported name as may identify its project, such as 'azure.storage.blob'.
        importer: The module that has the import.
        line: The line of the import.
        route: How users reach the import, and on which Pythons.
    """

    name: str
    module: str
    importer: Module
    line: int
    route: Route


def foreign_imports(program: Program) -> Iterator[ForeignImport]:
    """Yield each import of another project whose failure nothing catches.

    An import is yielded once for each way in which users run it, such as importing the package or running a script.
    """
    explained = set()
    explains_failed_imports = cache(partial(_explains_failed_imports, program))
    try_fails_on = cache(partial(_try_fails_on, program))
    for name, module, importer, statement in _imports_of_others(program):
        if (importer.name, name) in explained or program.is_shadowed(importer.name):
            continue
        if statement.guard.explains() and not statement.guard.deferred:
            # The module catches the ImportError only to raise its own error, such as "please install yaml". Its later
            # imports of that project are reached only if the project is installed, so they are skipped too.
            explained.add((importer.name, name))
            continue
        pythons = _unguarded_on(statement, program.pythons)
        if statement.guard.handling:
            pythons &= try_fails_on(importer, statement.guard.failed_try)
        if not pythons:
            continue
        for route in _routes_to(program, importer, statement, explains_failed_imports):
            if affected := route.pythons & pythons:
                yield ForeignImport(name, module, importer, statement.line, route._replace(pythons=affected))


def _imports_of_others(program: Program) -> Iterator[tuple[str, str, Module, Import]]:
    """Yield each import of another project, guarded or not, as (name, module, importer, statement).

    `name` is the project's import name, such as 'yaml'. `module` is as much of the dotted name as may identify the
    project, and `importer` is the wheel's module that has the statement.
    """
    for top, imports in _imports_by_top_name(program).items():
        if top in program.layout.modules:
            continue
        # A top-level folder of the wheel that is no module is a namespace, which other projects may share.
        if not program.has(top) and not _is_foreign(program, top):
            continue
        for importer, statement in imports:
            members = [f"{statement.module}.{name}" for name in statement.names if name != "*"]
            for module in members or [statement.module]:
                name = _import_name(program, module)
                if name and not ownership_of(program).gap(module):
                    name_in_table = import_name_of(module)
                    yield name_in_table or name, name_in_table or module, importer, statement


def _imports_by_top_name(program: Program) -> dict[str, list[tuple[Module, Import]]]:
    """Group the imports in the wheel's modules and scripts by the top-level name that they import."""
    by_top_name = {top: list(imports) for top, imports in program.importers.items()}
    script_names = {PurePosixPath(script.path).stem for script, _ in program.script_imports}
    for script, statement in program.script_imports:
        top = statement.module.partition(".")[0]
        if top not in script_names:  # A script may import the script beside it.
            by_top_name.setdefault(top, []).append((script, statement))
    return by_top_name


def _is_foreign(program: Program, top: str) -> bool:
    """Return whether a top-level name that the wheel lacks belongs to another project, and not to Python."""
    # Our list of standard modules leaves out most private ones. So a name with a leading underscore is taken to be
    # Python's own, unless a published project is known to provide it.
    if top.startswith("_") and not import_name_of(top):
        return False
    return not standard.is_standard(top, program.supported)


def _import_name(program: Program, module: str) -> str | None:
    """Return the shortest prefix of a dotted name that identifies another project, or None if the wheel has it.

    'yaml.loader' gives 'yaml'. Namespace packages are shared by several projects, so 'google.protobuf.text_format'
    gives 'google.protobuf'.
    """
    for name in lineage(module):
        if name in program.layout.modules:
            return None
        if not (program.has(name) or is_namespace(name)):
            return name
    return None


def _routes_to(
    program: Program, importer: Module, statement: Import, explains_failed_imports: Callable[[str], bool]
) -> list[Route]:
    """Return the routes by which users reach an import unguarded. A script that explains failed imports is a guard."""
    usage = usage_of(program)
    if statement.guard.deferred:
        # An import inside a function counts only if a script's entry point calls that function.
        if usage.starts_a_script(importer.name, statement):
            return [Route(Exposure.SCRIPT, "", program.pythons)]
        return []
    routes = []
    for route in usage.likely_routes(importer.name):
        is_from_a_script = route.exposure == Exposure.SCRIPT and route.root in program.modules
        if not (is_from_a_script and explains_failed_imports(route.root)):
            routes.append(route)
    return routes


def _explains_failed_imports(program: Program, module: str) -> bool:
    """Return whether a module imports another of the wheel in a `try` that raises its own error if that fails."""
    return any(statement.guard.explains() and program.has(statement.module) for statement in program.imports(module))


def _unguarded_on(statement: Import, pythons: Pythons) -> Pythons:
    """Return the Python versions on which nothing catches an import's failure. An `except` around it is ignored."""
    guard = statement.guard
    # `except NameError` marks code for both Python 2 and 3, which tries a name that only one of them has.
    if guard.survives(["NameError"]):
        return frozenset()
    return guard._replace(handling=frozenset()).unguarded_on(pythons)


def _try_fails_on(program: Program, importer: Module, failed_try: int | None) -> Pythons:
    """Return the versions on which an `except` clause runs, since the standard library lacks what its `try` imports."""
    fails_on: Pythons = frozenset()
    for module, name in program.first_choices(importer, failed_try):
        fails_on |= standard.lacking(f"{module}.{name}", program.pythons)
    return fails_on
