"""The imports of other projects that users of a wheel run into, whether or not those projects are required."""

from __future__ import annotations

from collections.abc import Iterator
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

    name: the import name, which is a top-level name or a portion of a namespace package.
    module: as much of the imported name as may tell its project, such as 'azure.storage.blob'.
    route: how users get to the import, and on which Pythons.
    """

    name: str
    module: str
    importer: Module
    line: int
    route: Route


def foreign_imports(program: Program) -> Iterator[ForeignImport]:
    """Yield each import of another project that no guard excuses, once for each route to it."""
    explained = set()
    for name, module, importer, found in _imports_of_others(program):
        if (importer.name, name) in explained or program.is_shadowed(importer.name):
            continue
        if found.guard.explains() and not found.guard.deferred:
            # The module tells its users what to install, so its later imports of that project do not run without it.
            explained.add((importer.name, name))
            continue
        pythons = _unguarded_on(found, program.pythons)
        if not pythons:
            continue
        for route in _routes_to(program, importer, found):
            if affected := route.pythons & pythons:
                yield ForeignImport(name, module, importer, found.line, route._replace(pythons=affected))


def _imports_of_others(program: Program) -> Iterator[tuple[str, str, Module, Import]]:
    """Yield the `name` and `module` of a `ForeignImport`, the importer, and the statement."""
    importers = {top: list(pairs) for top, pairs in program.importers.items()}
    # A script may import the script beside it.
    scripts = {PurePosixPath(script.path).stem for script, _ in program.script_imports}
    for script, found in program.script_imports:
        if (top := found.module.partition(".")[0]) not in scripts:
            importers.setdefault(top, []).append((script, found))
    for top, pairs in importers.items():
        if top in program.layout.modules or not (program.has(top) or _is_foreign(program, top)):
            continue
        for importer, found in pairs:
            members = [f"{found.module}.{name}" for name in found.names if name != "*"]
            for module in members or [found.module]:
                name = _import_name(program, module)
                if name and not ownership_of(program).gap(module):
                    known = import_name_of(module)
                    yield known or name, known or module, importer, found


def _is_foreign(program: Program, top: str) -> bool:
    # The table of the standard library leaves out most of its private modules.
    if top.startswith("_") and not import_name_of(top):
        return False
    return not standard.is_standard(top, program.supported)


def _import_name(program: Program, module: str) -> str | None:
    """Return the outermost package above a module that is no shared namespace, or None if it is the wheel's own."""
    for name in lineage(module):
        if name in program.layout.modules:
            return None
        if not (program.has(name) or is_namespace(name)):
            return name
    return None


def _routes_to(program: Program, importer: Module, found: Import) -> list[Route]:
    usage = usage_of(program)
    if found.guard.deferred:
        return [Route(Exposure.SCRIPT, "", program.pythons)] if usage.starts_a_script(importer.name, found) else []
    return [route for route in usage.routes(importer.name) if _is_unguarded(program, route)]


def _is_unguarded(program: Program, route: Route) -> bool:
    """Return whether users take a route with no guard. A script that explains its failed imports counts as a guard."""
    if route.exposure == Exposure.SCRIPT and route.root in program.modules:
        return not any(each.guard.explains() and program.has(each.module) for each in program.imports(route.root))
    return route.exposure > Exposure.UNLIKELY


def _unguarded_on(found: Import, pythons: Pythons) -> Pythons:
    """Return the versions on which an import runs, and nothing catches its failure."""
    guard = found.guard
    # Code for both Python 2 and 3 tries a name that only one of them has.
    if guard.survives(["NameError"]):
        return frozenset()
    pythons = guard._replace(handling=frozenset()).unguarded_on(pythons)
    if not guard.handling:
        return pythons
    # A fallback runs where the standard library lacks the first choice.
    runs_on: Pythons = frozenset()
    for module, name in guard.first_choices:
        runs_on |= standard.lacking(f"{module}.{name}", pythons)
    return runs_on
