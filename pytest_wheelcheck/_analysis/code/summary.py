"""Reduces one module to a summary: all that the rules need to know about it, as plain data that can be cached."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ..._wheel.pythons import Python
from .data_files.module_outline import outline_of
from .data_files.outline import Outline
from .data_files.path_words import PathWords, path_words_of
from .data_files.template_names import NamedFile, static_files_of, templates_of
from .imports.statements import Import, import_calls, import_statements, references_of
from .parsing.guards import FirstChoices, Guards
from .parsing.names import Namespace, namespace_of
from .parsing.source import (
    Parsed,
    Unread,
    misplaced_statement,
    out_of_resources,
    parse,
    parse_as_far_as_imports,
    undecodable_comment,
)
from .parsing.statement_filter import TextSearch
from .python_versions import library_use, syntax
from .python_versions.type_use import TypeUse
from .python_versions.version_requirement import VersionNeed, first_of_each, with_documentation
from .python_versions.version_tests import newest_python_tested
from .version_lookups import Lookup, lookups_of

# Which fields of a summary are filled in, besides `unread`.
SummaryKind = Literal[
    "module",  # All of them, but `outline` only if it is likely to be needed.
    "stub",  # Only `imports`. A stub is never run, so little else about it matters.
    "outline",  # Only `outline`.
]


class ModuleSummary(NamedTuple):
    """What the rules know about one module.

    A summary is cached by the hash of the module's bytes and by the oldest Python that its wheel allows, so it must not
    depend on the module's path or on anything else of the wheel.
    A field may have any type that `serialization` supports.
    """

    imports: tuple[Import, ...] = ()
    namespace: Namespace = Namespace({})
    # The syntax and the parts of the standard library that it uses, and that only some versions of Python have.
    needs: tuple[VersionNeed, ...] = ()
    # The newest version of Python that the module tests for. It is looked for only if a function needs a newer Python.
    newest_python_tested: Python | None = None
    has_main_block: bool = False
    # The modules that dictionary values name for loading later, as in `{"csv": "demo.formats.csv:Reader"}`.
    references: tuple[Import, ...] = ()
    unread: Unread | None = None
    # The parts of the module's code that deal with file paths, from which `data_files` finds the files that it needs.
    # Most summaries lack it, so get it from `Package.outline`. `path_words` tells whether it is worth making.
    outline: Outline | None = None
    path_words: PathWords = PathWords()
    # The templates and the static files that the module asks a framework for.
    templates: tuple[NamedFile, ...] = ()
    static_files: tuple[NamedFile, ...] = ()
    # The module's lookups of installed metadata, such as `importlib.metadata.version("demo")`.
    lookups: tuple[Lookup, ...] = ()
    # The imports of the `try` blocks that `Guard.failed_try` refers to.
    first_choices: tuple[FirstChoices, ...] = ()
    # A comment that makes newer Pythons refuse the module, although older ones compile it.
    undecodable_comment: Unread | None = None

    @property
    def was_parsed(self) -> bool:
        """Whether the other fields describe the module. A misplaced statement does not keep it from being parsed."""
        return self.unread is None or self.unread.cause == "statement"

    @property
    def may_be_cached(self) -> bool:
        """False if this process ran out of memory or stack, since another run may be able to read the module."""
        return self.unread is None or self.unread.cause != "resources"


def summarise(source: bytes, kind: SummaryKind = "module", oldest: Python = (2, 7)) -> ModuleSummary:
    """Return the summary of a file, for a wheel that installs on no Python before `oldest`."""
    try:
        parsed = parse_as_far_as_imports(source) if kind == "stub" else parse(source)
        if parsed.unread:
            return ModuleSummary(unread=parsed.unread)
        guards = Guards(parsed.tree)
        if kind == "stub":
            return ModuleSummary(tuple(import_statements(guards)))
        if kind == "outline":
            return ModuleSummary(outline=outline_of(parsed.tree, TextSearch(parsed.text, guards)))
        return _summary_of_module(source, parsed, guards, oldest)
    except (MemoryError, RecursionError) as error:
        return ModuleSummary(unread=out_of_resources(error))


def _summary_of_module(source: bytes, parsed: Parsed, guards: Guards, oldest: Python) -> ModuleSummary:
    search = TextSearch(parsed.text, guards)
    syntax_needs = list(syntax.needs_of(search, oldest))
    lazy_lines = {need.line for need in syntax_needs if need.what == syntax.LAZY_IMPORT}
    imports = (*import_statements(guards, lazy_lines), *import_calls(search))
    namespace = namespace_of(search)
    path_words = path_words_of(search, imports)
    origins = library_use.standard_origins(guards)
    needs = [
        *syntax_needs,
        *library_use.needs_of_imports(imports),
        *library_use.needs_of_uses(search, origins, oldest),
        *TypeUse(search, origins, namespace).needs(),
    ]
    has_too_new_function = any(need.deferred and need.how == "added" and need.change > oldest for need in needs)
    return ModuleSummary(
        imports=imports,
        namespace=namespace,
        needs=first_of_each(with_documentation(needs, guards)),
        newest_python_tested=newest_python_tested(guards) if has_too_new_function else None,
        has_main_block=_has_main_block(search),
        references=tuple(references_of(search)),
        unread=misplaced_statement(parsed.tree, guards),
        outline=outline_of(parsed.tree, search) if path_words.is_likely_reached else None,
        path_words=path_words,
        templates=tuple(templates_of(search)),
        static_files=tuple(static_files_of(search)),
        lookups=tuple(lookups_of(search)),
        first_choices=tuple(guards.first_choices),
        undecodable_comment=undecodable_comment(source),
    )


def _has_main_block(search: TextSearch) -> bool:
    if "__main__" not in search.words:
        return False
    return any("main" in guard.conditions for _, guard, _ in search.guards.outside_functions)
