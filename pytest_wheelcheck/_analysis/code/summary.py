"""All that the rules want to know of one module, as plain data."""

from __future__ import annotations

from typing import NamedTuple

from .data_files.outline import FileCode
from .data_files.statements import outline_of
from .imports.statements import Import, imports_of, references_of
from .parsing.guards import Guards
from .parsing.names import Namespace, namespace_of
from .parsing.recovery import Unread
from .parsing.source import Parsed, misplaced_statements, parse
from .parsing.statement_filter import TextSearch
from .python_versions import library_use, syntax
from .python_versions.type_use import TypeUse
from .python_versions.version_requirement import VersionNeed, first_of_each, with_documentation


class ModuleSummary(NamedTuple):
    """It follows from the module's bytes alone, since it is cached by their hash: no name or path goes into it.

    A field may be of any type that `plain` can store.
    """

    imports: tuple[Import, ...] = ()
    namespace: Namespace = Namespace({})
    needs: tuple[VersionNeed, ...] = ()
    tests_python: bool = False
    references: tuple[Import, ...] = ()
    unread: tuple[Unread, ...] = ()
    # The files that the module uses.
    files: FileCode = FileCode()


def summarise(source: bytes) -> ModuleSummary:
    try:
        return _summary_of(parse(source))
    except RecursionError:
        return ModuleSummary(unread=(Unread(0, "it is nested too deeply"),))


def _summary_of(parsed: Parsed) -> ModuleSummary:
    guards = Guards(parsed.tree)
    search = TextSearch(parsed.text, guards)
    syntax_needs = [*parsed.needs, *syntax.needs_of(search)]
    imports = tuple(imports_of(search, {need.line for need in syntax_needs if need.what == syntax.LAZY_IMPORT}))
    namespace = namespace_of(search)
    origins = library_use.sure_origins(guards)
    needs = [
        *syntax_needs,
        *library_use.needs_of_imports(imports),
        *library_use.needs_of_uses(search, origins),
        *TypeUse(search, origins, namespace.names).needs(),
    ]
    return ModuleSummary(
        imports=imports,
        namespace=namespace,
        needs=first_of_each(with_documentation(needs, guards)),
        tests_python=guards.tests_python,
        references=tuple(references_of(search)),
        unread=parsed.unread or tuple(misplaced_statements(parsed.tree, guards)),
        files=outline_of(parsed.tree, search.text, guards),
    )
