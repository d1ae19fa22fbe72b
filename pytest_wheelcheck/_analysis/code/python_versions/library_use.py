"""Uses of modules, names and keywords that the standard library has on some versions only."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cache

from ..imports.statements import Import
from ..parsing.guards import IMPORT_ERRORS, Guard, Guarded, Guards
from ..parsing.statement_filter import TextSearch
from .standard import change_of, library
from .version_requirement import VersionNeed

_BUILTINS = "builtins."
# The tree does not tell what a method is called on, but hardly another class has these.
_METHODS = {
    "removeprefix": ("str", (3, 9)),
    "removesuffix": ("str", (3, 9)),
    "is_relative_to": ("Path", (3, 9)),
    "with_stem": ("Path", (3, 9)),
    "hardlink_to": ("Path", (3, 10)),
}


def sure_origins(guards: Guards) -> dict[str, str]:
    """The names that stand for one thing of the standard library on every version, and the dotted name of each."""
    origins: dict[str, set[str]] = {}
    for node, guard, _ in guards.imports:
        is_sure = guard._replace(deferred=False) == Guard()
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                name, origin = alias.asname or alias.name, f"{'.' * node.level}{node.module}.{alias.name}"
            else:
                name = alias.asname or alias.name.partition(".")[0]
                origin = alias.name if alias.asname else name
            origins.setdefault(name, set()).add(origin if is_sure else "")
    single = {name: min(each) for name, each in origins.items() if len(each) == 1}
    return {name: origin for name, origin in single.items() if origin.partition(".")[0] in library().modules}


def standard_name(node: ast.AST, origins: dict[str, str]) -> str:
    """The dotted name of an expression that starts with one of `origins`; otherwise empty."""
    attributes = ""
    while isinstance(node, ast.Attribute):
        attributes = f".{node.attr}{attributes}"
        node = node.value
    return origins[node.id] + attributes if isinstance(node, ast.Name) and node.id in origins else ""


def needs_of_imports(imports: tuple[Import, ...]) -> Iterator[VersionNeed]:
    for found in imports:
        if not found.module.startswith((".", "__future__")):
            for name in [f"{found.module}.{each}" for each in found.names] or [found.module]:
                for need in _changes(name, found.line):
                    yield from need.under(found.guard, IMPORT_ERRORS)


def needs_of_uses(search: TextSearch, origins: dict[str, str]) -> list[VersionNeed]:
    builtins = {name for name in _changed_builtins() if name in search.text}
    builtins.difference_update(search.guards.conditions.origins)
    origins = origins | {name: _BUILTINS + name for name in builtins}
    uses: list[tuple[set[str], VersionNeed]] = []
    provided: set[str] = set()
    unevaluated: set[ast.AST] = set()
    for node, guard, statement in search.nodes_near(*_words_to_find(search.text, origins)):
        if type(node) is ast.Constant:
            continue
        provided.update(_provided_by(node))
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation and (_is_local(node, statement) or search.guards.postpones_annotations):
            unevaluated.update(ast.walk(annotation))
        for words, need, error in () if node in unevaluated else _uses(node, origins):
            uses += [(words, each) for each in need.under(guard, [error])]
    if "import *" in search.text:
        provided.update(builtins)
    return [need for words, need in uses if words.isdisjoint(provided)]


def _is_local(node: ast.AST, statement: Guarded) -> bool:
    """Whether it annotates a function's variable, which Python never evaluates."""
    return isinstance(node, ast.AnnAssign) and not isinstance(statement.scope, (ast.Module, ast.ClassDef))


def _words_to_find(text: str, origins: dict[str, str]) -> set[str]:
    """A pattern for the last word of each name that may have changed."""
    known = library()
    words = {name for name in _METHODS if name in text}
    for alias, origin in origins.items():
        names = [origin]
        if origin in _changed_modules():
            names += [origin + rest for rest in set(re.findall(rf"{alias}((?:\.\w+)+)", text))]
        for name in names:
            keywords = [*known.keywords.get(name, ()), *known.removed_keywords.get(name, ())]
            if any(re.search(rf"{keyword}[\s\\]*=", text) for keyword in keywords):
                words.add(alias if name == origin else name.rpartition(".")[2])
            for changed, _ in filter(None, (change_of(name, known.added), change_of(name, known.removed))):
                if len(changed) > len(origin) or origin.startswith(_BUILTINS):
                    words.add(changed.rpartition(".")[2])
    return {rf"{word}\b" for word in words}


def _uses(node: ast.AST, origins: dict[str, str]) -> Iterator[tuple[set[str], VersionNeed, str]]:
    """Each need of a node, with the words that would be something else if the module bound them, and its error."""
    match node:
        case ast.Name(word) if origins.get(word) == _BUILTINS + word:
            yield from (({word}, need, "NameError") for need in _changes(origins[word], node.lineno))
        case ast.Attribute(_, word, ast.Load()) if name := standard_name(node, origins):
            for need in _changes(name, node.lineno):
                if need.what == name:  # otherwise it is what comes before the dot that has changed
                    yield {word}, need, "AttributeError"
        case ast.Call(function, _, keywords) if name := standard_name(function, origins):
            for keyword in keywords:
                for need in _keyword_changes(name, keyword):
                    yield {name.rpartition(".")[2]}, need, "TypeError"
        case ast.Call(ast.Attribute(owner, word), [_], []) if word in _METHODS:
            if getattr(owner, "attr", "") != "str":  # pandas has them on every version
                kind, since = _METHODS[word]
                yield {word}, VersionNeed(f"{kind}.{word}", node.lineno, since, "added"), "AttributeError"


def _keyword_changes(function: str, keyword: ast.keyword) -> Iterator[VersionNeed]:
    what = f"{function.removeprefix(_BUILTINS)}({keyword.arg}=...)"
    if added := library().keywords.get(function, {}).get(keyword.arg or ""):
        yield VersionNeed(what, keyword.lineno, added, "added")
    if removed := library().removed_keywords.get(function, {}).get(keyword.arg or ""):
        yield VersionNeed(what, keyword.lineno, removed, "removed")


def _provided_by(node: ast.AST) -> list[str]:
    """The word that a node binds, or may test for by name, as in `hasattr(os, 'sync')`."""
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


def _changes(name: str, line: int) -> Iterator[VersionNeed]:
    if added := change_of(name, library().added):
        yield VersionNeed(added[0].removeprefix(_BUILTINS), line, added[1], "added")
    # What only Python 2 had is taken for another project's module.
    if (removed := change_of(name, library().removed)) and removed[1] > (3, 0):
        yield VersionNeed(removed[0].removeprefix(_BUILTINS), line, removed[1], "removed")


@cache
def _changed_modules() -> frozenset[str]:
    names = (*library().added, *library().removed, *library().keywords, *library().removed_keywords)
    return frozenset(name.rsplit(".", depth)[0] for name in names for depth in range(1, name.count(".") + 1))


@cache
def _changed_builtins() -> frozenset[str]:
    names = (*library().added, *library().keywords)
    return frozenset(name.removeprefix(_BUILTINS) for name in names if name.startswith(_BUILTINS))
