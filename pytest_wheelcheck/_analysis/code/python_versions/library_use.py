"""Uses of modules, names and keywords that the standard library has on some versions only."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from ...._wheel.pythons import Python
from ..imports.statements import Import
from ..parsing.guards import IMPORT_ERRORS, Guard, Guarded, Guards
from ..parsing.statement_filter import TextSearch
from .standard import LibraryChange, change_of, library
from .version_requirement import VersionNeed

_BUILTINS = "builtins."
_ATTRIBUTES = re.compile(r"(?:\.\w+)+")
_UNGUARDED = (Guard(), Guard(deferred=True))
# The tree does not tell the type that a method is called on, but few other classes have methods with these names.
_METHODS = {
    "removeprefix": ("str", (3, 9)),
    "removesuffix": ("str", (3, 9)),
    "is_relative_to": ("Path", (3, 9)),
    "with_stem": ("Path", (3, 9)),
    "hardlink_to": ("Path", (3, 10)),
}


class _VersionedUse(NamedTuple):
    """An expression that works only on some versions.

    word: the last name in the expression. If the module itself binds or tests for that name, the use is safe.
    error: the exception that the expression raises on the other versions.
    """

    word: str
    need: VersionNeed
    error: str


def standard_origins(guards: Guards) -> dict[str, str]:
    """Map each name that the module imports from the standard library to its dotted name: {'join': 'os.path.join'}.

    A name is left out if it is imported under a guard or from two places, since it may then be a backport.
    """
    origins: dict[str, str] = {}
    ambiguous = set()
    for node, guard, _ in guards.imports:
        for name, origin in guards.bindings[node]:
            if origins.setdefault(name, origin) != origin or guard not in _UNGUARDED:
                ambiguous.add(name)
    standard = {}
    for name, origin in origins.items():
        if name not in ambiguous and origin.partition(".")[0] in library().modules:
            standard[name] = origin
    return standard


def standard_name(node: ast.AST, origins: dict[str, str]) -> str:
    """Return the dotted name of an expression such as `path.join` if it starts with one of `origins`, or else ''."""
    attributes = ""
    while isinstance(node, ast.Attribute):
        attributes = f".{node.attr}{attributes}"
        node = node.value
    if isinstance(node, ast.Name) and node.id in origins:
        return origins[node.id] + attributes
    return ""


def needs_of_imports(imports: tuple[Import, ...]) -> Iterator[VersionNeed]:
    """Yield the needs of the modules and names that a module imports from the standard library."""
    for imported in imports:
        top = imported.module.partition(".")[0]
        if top not in library().modules or top == "__future__":
            continue
        dotted_names = [f"{imported.module}.{name}" for name in imported.names]
        for dotted in dotted_names or [imported.module]:
            for need in _needs_of_name(dotted, imported.line):
                yield from need.under(imported.guard, IMPORT_ERRORS)


def needs_of_uses(search: TextSearch, origins: dict[str, str], oldest: Python) -> list[VersionNeed]:
    """Return the needs of the attributes, builtins and keyword arguments that a module uses.

    What the version `oldest` has gained already may be left out.
    """
    imported = search.guards.conditions.origins
    builtins = (search.words & _changed_builtins()).difference(imported)  # An import of the same name hides a builtin.
    origins = origins | {name: _BUILTINS + name for name in builtins}
    needs: list[tuple[str, VersionNeed]] = []
    provided: set[str] = set()
    unevaluated: set[ast.AST] = set()
    for node, guard, statement in search.nodes_near(words=_words_to_find(search, origins, oldest)):
        if type(node) is ast.Constant:
            continue
        provided.update(_provided_by(node))
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation and (_is_local_annotation(node, statement) or search.guards.postpones_annotations):
            unevaluated.update(ast.walk(annotation))
        if node in unevaluated:
            continue
        for use in _uses(node, origins):
            for need in use.need.under(guard, [use.error]):
                needs.append((use.word, need))
    if "*" in imported:  # A star import may provide a backport of any builtin.
        provided.update(builtins)
    return [need for word, need in needs if word not in provided]


def _is_local_annotation(node: ast.AST, statement: Guarded) -> bool:
    """Return whether a node annotates a variable in a function. Python never evaluates such an annotation."""
    return isinstance(node, ast.AnnAssign) and not isinstance(statement.scope, (ast.Module, ast.ClassDef))


def _words_to_find(search: TextSearch, origins: dict[str, str], oldest: Python) -> set[str]:
    """Return the words that mark the module's uses of version-dependent standard library names.

    Each is the last part of one name. If the text has `itertools.batched`, the word is 'batched'.
    """
    words = {method for method, (_, since) in _METHODS.items() if since > oldest}
    changed_keywords = _changed_keywords(oldest)
    for alias, origin in origins.items():
        names = [origin]
        if origin in _changed_modules(oldest):
            names += [origin + attributes for attributes in _attributes_after(alias, search.text)]
        for name in names:
            if name in changed_keywords and _has_keyword(search, changed_keywords[name]):
                words.add(alias if name == origin else name.rpartition(".")[2])
            for change, _ in _changes_to(name):
                # `from itertools import batched` is reported by `needs_of_imports`, so its uses need no search. A
                # search is needed only for an attribute of an import, as in `itertools.batched`, and for a builtin.
                is_below_the_import = len(change.name) > len(origin)
                if is_below_the_import or origin.startswith(_BUILTINS):
                    words.add(change.name.rpartition(".")[2])
    return words


def _attributes_after(alias: str, text: str) -> set[str]:
    """Return the chains of attributes that follow a name in the text: {'.path.join'} for 'os' and `os.path.join`."""
    chains = set()
    # `str.find` is faster than compiling a pattern for each alias.
    start = text.find(f"{alias}.")
    while start >= 0:
        end = start + len(alias)
        if attributes := _ATTRIBUTES.match(text, end):
            chains.add(attributes[0])
            end = attributes.end()
        start = text.find(f"{alias}.", end)
    return chains


def _has_keyword(search: TextSearch, keywords: set[str]) -> bool:
    """Return whether the text has `keyword=` for one of these keyword arguments."""
    return any(re.search(rf"{keyword}[\s\\]*=", search.text) for keyword in search.words & keywords)


def _uses(node: ast.AST, origins: dict[str, str]) -> Iterator[_VersionedUse]:
    """Yield the uses that one node makes of a builtin, an attribute, a keyword or a method that has changed."""
    match node:
        case ast.Name(word) if origins.get(word) == _BUILTINS + word:
            for need in _needs_of_name(origins[word], node.lineno):
                yield _VersionedUse(word, need, "NameError")
        case ast.Attribute(_, word, ast.Load()) if name := standard_name(node, origins):
            for need in _needs_of_name(name, node.lineno):
                # If a whole module is new, the change is to `tomllib` and not to `tomllib.load`. It is reported where
                # the module itself is named, and not again for each attribute.
                if need.what == name:
                    yield _VersionedUse(word, need, "AttributeError")
        case ast.Call(function, _, keywords) if name := standard_name(function, origins):
            for keyword in keywords:
                for need in _needs_of_keyword(name, keyword):
                    yield _VersionedUse(name.rpartition(".")[2], need, "TypeError")
        case ast.Call(ast.Attribute(owner, word), [_], []) if word in _METHODS:
            if getattr(owner, "attr", "") != "str":  # pandas has `series.str.removeprefix` on every Python.
                class_name, since = _METHODS[word]
                need = VersionNeed(f"{class_name}.{word}", node.lineno, since, "added")
                yield _VersionedUse(word, need, "AttributeError")


def _needs_of_keyword(function: str, keyword: ast.keyword) -> Iterator[VersionNeed]:
    what = f"{function.removeprefix(_BUILTINS)}({keyword.arg}=...)"
    if added := library().keywords.get(function, {}).get(keyword.arg or ""):
        yield VersionNeed(what, keyword.lineno, added, "added")
    if removed := library().removed_keywords.get(function, {}).get(keyword.arg or ""):
        yield VersionNeed(what, keyword.lineno, removed, "removed")


def _provided_by(node: ast.AST) -> list[str]:
    """Return the name that a node binds or tests for, as `hasattr(os, 'sync')` does. Uses of that name are safe."""
    match node:
        case ast.Name(word, ast.Store()) | ast.Attribute(_, word, ast.Store()) | ast.arg(word):
            return [word]
        case ast.FunctionDef(word) | ast.AsyncFunctionDef(word) | ast.ClassDef(word):
            return [word]
        case ast.Call(ast.Name("hasattr" | "getattr" | "setattr"), [_, ast.Constant(str(word)), *_]):
            return [word]
        case ast.Compare(ast.Constant(str(word)), [ast.In() | ast.NotIn()]):
            return [word]
    return []


def _needs_of_name(name: str, line: int) -> Iterator[VersionNeed]:
    """Yield a `VersionNeed` if some Python added or removed a dotted name, or the module or class that has it."""
    for change, how in _changes_to(name):
        yield VersionNeed(change.name.removeprefix(_BUILTINS), line, change.python, how)


@lru_cache(maxsize=4096)
def _changes_to(name: str) -> list[tuple[LibraryChange, Literal["added", "removed"]]]:
    """Return when a dotted name, or the module or class that has it, was added and when it was removed."""
    changes: list[tuple[LibraryChange, Literal["added", "removed"]]] = []
    if added := change_of(name, library().added):
        changes.append((added, "added"))
    removed = change_of(name, library().removed)
    # A module that only Python 2 had is treated as another project's, so the rule on dependencies reports it.
    if removed and removed.python > (3, 0):
        changes.append((removed, "removed"))
    return changes


@cache
def _changed_modules(oldest: Python) -> frozenset[str]:
    """Return the modules and classes that contain, at any depth, a name that some version from `oldest` on lacks."""
    added_later = [name for name, since in library().added.items() if since > oldest]
    containers = set()
    for name in (*added_later, *library().removed, *_changed_keywords(oldest)):
        while name := name.rpartition(".")[0]:
            containers.add(name)
    return frozenset(containers)


@cache
def _changed_keywords(oldest: Python) -> dict[str, set[str]]:
    """Return the keyword arguments that each function lost, or gained after the version `oldest`."""
    changed = {function: set(keywords) for function, keywords in library().removed_keywords.items()}
    for function, keywords in library().keywords.items():
        if added_later := [keyword for keyword, since in keywords.items() if since > oldest]:
            changed.setdefault(function, set()).update(added_later)
    return changed


@cache
def _changed_builtins() -> frozenset[str]:
    """Return the builtins that some version added, or gave a new keyword argument."""
    names = (*library().added, *library().keywords)
    return frozenset(name.removeprefix(_BUILTINS) for name in names if name.startswith(_BUILTINS))
