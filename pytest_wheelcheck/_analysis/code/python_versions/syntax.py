"""Syntax that only some versions of Python 3 compile: features from 3.7 on that the running Python can parse."""

from __future__ import annotations

import ast
import io
import re
import sys
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from ...._wheel.pythons import Python
from ..parsing.guards import Guards
from ..parsing.statement_filter import TextSearch
from .pythons import RUNNING
from .version_requirement import VersionNeed

LAZY_IMPORT = "`lazy import`"

_PARSES_PEP_701 = sys.version_info >= (3, 12)
_PEP_701_F_STRING = "an f-string with its own quotes, a backslash or a line break in its braces"
_POSITIONAL_ONLY_LAMBDA = "lambda [^:]*/"
_STAR_IN_A_SUBSCRIPT = r"\[\s*\*"
_STAR_IN_AN_ANNOTATION = r":[ ]*\*"
_STAR_IN_A_GENERATOR = r"\(\s*\*(?!\*|\w+[,):])"
_STAR_IN_BRACES = r"\{\s*\*"
# This leaves out the usual forms of parameters and arguments: `*,`, `**kwargs`, `*args)`, `*args:` and `*args, **`.
_STAR_AFTER_A_COMMA = r",\s*\*(?![*,]|\w+(?:[):]|,\s*\*\*))"
_F_STRING_WITH_EQUALS = r"=(?<![=!<>]=)\s*[}!:]"
_T_STRING = r"""t(?<!\wt)["']"""
_POSSIBLE_PEP_701_FIELD = r"""\{[^{}\n]*(?:["'\\#]|\n)"""
# Each pattern finds the places where an expression may use syntax of that version. Only those places are inspected.
_EXPRESSION_PATTERNS = {
    ":=": (3, 8),
    _POSITIONAL_ONLY_LAMBDA: (3, 8),
    _F_STRING_WITH_EQUALS: (3, 8),
    _STAR_IN_A_SUBSCRIPT: (3, 11),
    _STAR_IN_AN_ANNOTATION: (3, 11),
    _STAR_AFTER_A_COMMA: (3, 11),
    _POSSIBLE_PEP_701_FIELD: (3, 12),
    _T_STRING: (3, 14),
    _STAR_IN_A_GENERATOR: (3, 15),
    _STAR_IN_BRACES: (3, 15),
}


def needs_of(search: TextSearch, oldest: Python) -> Iterator[VersionNeed]:
    """Yield a `VersionNeed` for each use of syntax that older versions of Python 3 cannot compile.

    Syntax that the version `oldest` already has may be left out.
    """
    yield from _of_imports(search.guards)
    if oldest >= RUNNING:
        return  # The running Python has parsed the module, so every later one can.
    yield from _of_definitions(search.guards)
    yield from _of_brackets(search)
    yield from _of_new_statements(search.guards)
    # There is no point in searching for syntax that the running Python cannot parse.
    patterns = [pattern for pattern, since in _EXPRESSION_PATTERNS.items() if oldest < since <= RUNNING]
    for expression, _, _ in search.nodes_near(*patterns):
        yield from _of_expression(expression, search)


def _of_definitions(guards: Guards) -> Iterator[VersionNeed]:
    """Yield a `VersionNeed` for each newer form of syntax in the head of a function or a class."""
    for node, _, _ in guards.definitions:
        if not isinstance(node, ast.ClassDef) and node.args.posonlyargs:
            yield VersionNeed("a positional-only parameter", node.lineno, (3, 8))
        if not all(map(_is_plain_decorator, node.decorator_list)):
            yield VersionNeed("an expression as a decorator", node.lineno, (3, 9))
        if getattr(node, "type_params", None):  # The running Python may lack this field.
            yield _type_default_need(node) or VersionNeed("a list of type parameters", node.lineno, (3, 12))


def _of_imports(guards: Guards) -> Iterator[VersionNeed]:
    for node, _, _ in guards.imports:
        if getattr(node, "is_lazy", False):
            yield VersionNeed(LAZY_IMPORT, node.lineno, (3, 15))
        elif getattr(node, "module", "") == "__future__" and _imports_name(node, "annotations"):
            yield VersionNeed("`from __future__ import annotations`", node.lineno, (3, 7))


def _of_brackets(search: TextSearch) -> Iterator[VersionNeed]:
    """Yield a `VersionNeed` for each statement that lacks brackets which older versions need, or has newer ones."""
    guards = search.guards
    bare_result = "`return` or `yield` of `*values` without brackets"
    for return_statement, _, _ in guards.of_kind(ast.Return):
        if _is_bare_unpacking(return_statement.value, search):
            yield VersionNeed(bare_result, return_statement.lineno, (3, 8))
    for expression, _, _ in guards.of_kind(ast.Expr):
        if type(expression.value) is ast.Yield and _is_bare_unpacking(expression.value.value, search):
            yield VersionNeed(bare_result, expression.lineno, (3, 8))
    for loop, _, _ in guards.of_kind(ast.For):
        if _is_bare_unpacking(loop.iter, search):
            yield VersionNeed("`for` over `*values` without brackets", loop.lineno, (3, 9))
    with_kinds: list[type[ast.With | ast.AsyncWith]] = [ast.With, ast.AsyncWith]
    for with_statement, _, _ in guards.of_kind(*with_kinds):
        if _has_bracketed_items(with_statement, search):
            yield VersionNeed("`with (a as b, ...)` in brackets", with_statement.lineno, (3, 9))
    if sys.version_info >= (3, 14):
        for try_statement, _, _ in guards.of_kind(ast.Try):
            for handler in try_statement.handlers:
                if isinstance(handler.type, ast.Tuple) and _is_bare(handler.type, search):
                    yield VersionNeed("`except A, B` without brackets", handler.lineno, (3, 14))


def _of_new_statements(guards: Guards) -> Iterator[VersionNeed]:
    """Yield a `VersionNeed` for each statement of a kind that older versions lack."""
    for match_statement, _, _ in guards.of_kind(ast.Match):
        yield VersionNeed("a `match` statement", match_statement.lineno, (3, 10))
    if sys.version_info >= (3, 11):
        for try_statement, _, _ in guards.of_kind(ast.TryStar):
            yield VersionNeed("`except*`", try_statement.handlers[0].lineno, (3, 11))
    if sys.version_info >= (3, 12):
        for alias, _, _ in guards.of_kind(ast.TypeAlias):
            yield _type_default_need(alias) or VersionNeed("a `type` statement", alias.lineno, (3, 12))


def _of_expression(node: ast.AST, search: TextSearch) -> Iterator[VersionNeed]:
    """Yield a `VersionNeed` for each newer form of syntax in one expression node, apart from its children."""
    match node:
        case ast.NamedExpr():
            yield VersionNeed("`:=`", node.lineno, (3, 8))
        case ast.Lambda(arguments) if arguments.posonlyargs:
            yield VersionNeed("a positional-only parameter", node.lineno, (3, 8))
        case ast.Subscript(_, index) if _is_bare_unpacking(index, search):
            yield VersionNeed("`*` in a subscript", node.lineno, (3, 11))
        case ast.arg(annotation=ast.Starred()):
            yield VersionNeed("`*` in an annotation", node.lineno, (3, 11))
        case ast.JoinedStr():
            if _shows_its_expression(node, search):
                yield VersionNeed("`{value=}` in an f-string", node.lineno, (3, 8))
            if _PARSES_PEP_701 and _needs_pep_701(search.source_of(node)):
                yield VersionNeed(_PEP_701_F_STRING, node.lineno, (3, 12))
        case ast.ListComp(ast.Starred()) | ast.SetComp(ast.Starred()) | ast.GeneratorExp(ast.Starred()):
            yield VersionNeed("`*` in a comprehension", node.lineno, (3, 15))
        case ast.DictComp(value=None):
            yield VersionNeed("`**` in a comprehension", node.lineno, (3, 15))
        case ast.expr() if type(node).__name__ == "TemplateStr":
            yield VersionNeed("a t-string", node.lineno, (3, 14))


def _type_default_need(node: ast.stmt) -> VersionNeed | None:
    """Return a `VersionNeed` for Python 3.13 if a type parameter has a default, as in `class Box[T = int]`."""
    for parameter in getattr(node, "type_params", ()):
        if getattr(parameter, "default_value", None):
            return VersionNeed("a type parameter with a default", node.lineno, (3, 13))
    return None


def _imports_name(node: ast.Import | ast.ImportFrom, name: str) -> bool:
    return any(alias.name == name for alias in node.names)


def _is_plain_decorator(node: ast.expr) -> bool:
    """Return whether a decorator is a dotted name or one call of a dotted name. Python 3.8 allows nothing else."""
    node = node.func if isinstance(node, ast.Call) else node
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name)


def _is_bare_unpacking(node: ast.expr | None, search: TextSearch) -> bool:
    """Return whether a node is a tuple with a starred item and without brackets, as in `return first, *rest`."""
    if not isinstance(node, ast.Tuple):
        return False
    has_star = any(isinstance(item, ast.Starred) for item in node.elts)
    return has_star and _is_bare(node, search)


def _is_bare(node: ast.Tuple, search: TextSearch) -> bool:
    """Return whether a tuple is written without brackets of its own. The tree does not say, so the source is read."""
    if not node.elts:
        return False
    source = search.source_of(node)
    if not (source.startswith("(") and source.endswith(")")):
        return True
    # The first and last brackets may belong to different items, as in `(a), (b)`.
    tokens = _token_texts(source)
    return _closing_bracket(tokens, 0) != len(tokens) - 1


def _has_bracketed_items(node: ast.With | ast.AsyncWith, search: TextSearch) -> bool:
    """Return whether a `with` has an `as` inside brackets, as in `with (open(a) as b, open(c) as d):`."""
    targets = [item.optional_vars for item in node.items if item.optional_vars]
    if not targets:
        return False
    # The `as` is inside brackets if the bracket after `with` is still open at the first target.
    header = search.between((node.lineno, node.col_offset), (targets[0].lineno, targets[0].col_offset))
    if not header.partition("with")[2].lstrip().startswith("("):
        return False
    tokens = _token_texts(header)
    return "(" in tokens and _closing_bracket(tokens, tokens.index("(")) is None


def _shows_its_expression(node: ast.JoinedStr, search: TextSearch) -> bool:
    """Return whether an f-string has a field such as `{x=}`. Its tree equals that of 'x={x!r}', so the text decides."""
    # The parser turns `{x=}` into the literal text 'x=' and a field.
    labels = []
    for part in node.values[:-1]:
        if isinstance(part, ast.Constant):
            text = _without_spaces(str(part.value))
            if text.endswith("="):
                labels.append(text)
    if not labels:
        return False
    source = _without_spaces(search.source_of(node)).replace("{{", "")
    fields_with_equals = tuple(re.findall(r"\{([^{}]+=)[}!:]", source))
    return any(label.endswith(fields_with_equals) for label in labels)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _needs_pep_701(source: str) -> bool:
    """Return whether an f-string's braces hold a comment, a backslash, a line break or the f-string's own quotes.

    Only the tokenizer of Python 3.12 and later looks inside an f-string.
    """
    open_quotes: list[str] = []
    for token in _tokens(f"({source})"):
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            open_quotes.pop()
        # The literal text of an f-string is not inside that f-string's own braces.
        enclosing = open_quotes[:-1] if kind == "FSTRING_MIDDLE" else open_quotes
        if enclosing:
            reuses_quote = any(quote in token.string for quote in enclosing)
            breaks_line = "\n" in token.string and any(len(quote) == 1 for quote in enclosing)
            if kind == "COMMENT" or "\\" in token.string or reuses_quote or breaks_line:
                return True
        if kind == "FSTRING_START":
            open_quotes.append(token.string.lstrip("fFrR"))
    return False


def _tokens(source: str) -> Iterator[tokenize.TokenInfo]:
    """Yield the tokens of a piece of code, which may end with a bracket still open."""
    with suppress(tokenize.TokenError, SyntaxError):
        yield from tokenize.generate_tokens(io.StringIO(source).readline)


def _token_texts(source: str) -> list[str]:
    """Return the text of each token, apart from comments and white space."""
    texts = []
    for token in _tokens(source):
        if token.type != tokenize.COMMENT and token.string.strip():
            texts.append(token.string)
    return texts


def _closing_bracket(tokens: list[str], opening: int) -> int | None:
    """Return the position of the bracket that closes the one at `opening`, or None if it stays open."""
    depth = 0
    for position in range(opening, len(tokens)):
        if tokens[position] in ("(", "[", "{"):
            depth += 1
        elif tokens[position] in (")", "]", "}"):
            depth -= 1
        if not depth:
            return position
    return None
