"""The templates and static files that one module asks a framework for by name."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.conditions import last_name
from ..parsing.nodes import arguments_of
from ..parsing.statement_filter import TextSearch

_LONGEST_NAME = 160
_RENDERERS = frozenset(
    "render render_to_string render_to_response render_template get_template TemplateResponse inclusion_tag "
    "SimpleTemplateResponse".split()
)
# A variable or a keyword holds a template if its name, in lower case, has one of these endings.
_TEMPLATE_ENDINGS = ("template", "template_name", "template_file", "css_path")
# Only the statements that match one of these patterns, or that name a renderer, are searched for templates.
_TEMPLATE_PATTERNS = ("emplate", "TEMPLATE", "css_path", "CSS_PATH")
_STATIC_FILE_FUNCTIONS = ("Media", "static")


class NamedFile(NamedTuple):
    """A file's name as the code gives it, with '{}' for each part that is computed."""

    name: str
    line: int


def templates_of(search: TextSearch) -> Iterator[NamedFile]:
    """Yield the literals that a module renders, or gives to a variable or keyword with a name like `template_name`."""
    for node, guard, _ in search.nodes_near(*_TEMPLATE_PATTERNS, words=_RENDERERS):
        for value in _template_values(node):
            name = _literal_text(value)
            if "." in name and not guard.never_runs:
                yield NamedFile(name[:_LONGEST_NAME], value.lineno)


def _template_values(node: ast.AST) -> list[ast.expr]:
    """Return the expressions that one node may use as the name of a template."""
    match node:
        case ast.Call(function, arguments) if last_name(function) in _RENDERERS:
            return arguments[:2]
        case ast.keyword(str(keyword), value) if _holds_a_template(keyword):
            return [value]
        case ast.Assign(targets, value) if any(_holds_a_template(last_name(target)) for target in targets):
            return [value]
        case ast.AnnAssign(target, _, ast.expr() as value) if _holds_a_template(last_name(target)):
            return [value]
    return []


def _holds_a_template(variable: str) -> bool:
    return variable.lower().endswith(_TEMPLATE_ENDINGS)


def _literal_text(node: ast.expr) -> str:
    """Return the text of a literal, with '{}' for each part that is computed: f"a/{name}.html" gives 'a/{}.html'."""
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    text = ""
    for part in parts:
        text += part.value if isinstance(part, ast.Constant) and isinstance(part.value, str) else "{}"
    return text


def static_files_of(search: TextSearch) -> Iterator[NamedFile]:
    """Yield the paths in a Django form's class `Media`, and in the calls of `Media` and `static`."""
    if "Media" in search.words:
        for node, guard, scope in search.guards.statements:
            is_in_media = isinstance(scope, ast.ClassDef) and scope.name == "Media"
            if is_in_media and isinstance(node, (ast.Assign, ast.AnnAssign)) and not guard.never_runs:
                yield from _literal_paths(node.value)
    for call, guard, _ in search.nodes_near(words=_STATIC_FILE_FUNCTIONS):
        if isinstance(call, ast.Call) and last_name(call.func) in _STATIC_FILE_FUNCTIONS and not guard.never_runs:
            for argument in arguments_of(call):
                yield from _literal_paths(argument)


def _literal_paths(node: ast.expr | None) -> Iterator[NamedFile]:
    """Yield a literal path, or each such path in a list or among the values of a dictionary."""
    match node:
        case ast.Constant(str(name)) if "/" in name and len(name) <= _LONGEST_NAME:
            yield NamedFile(name, node.lineno)
        case ast.List(items) | ast.Tuple(items) | ast.Dict(values=items):
            for item in items:
                yield from _literal_paths(item)
