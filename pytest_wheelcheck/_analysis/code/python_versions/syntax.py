"""Syntax that only some versions of Python 3 compile, from 3.7 on, as the running Python's tree shows it."""

from __future__ import annotations

import ast
import io
import re
import sys
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from ..parsing.statement_filter import TextSearch
from .version_requirement import VersionNeed

LAZY_IMPORT = "`lazy import`"

_READS_FREE_F_STRINGS = sys.version_info >= (3, 12)
_FREE_F_STRING = "an f-string with its own quotes, a backslash or a line break in its braces"
_ALWAYS_OLD = frozenset([ast.Assign, ast.If, ast.AugAssign, ast.Raise, ast.Continue, ast.Break, ast.Pass])
# This leaves out the usual forms of parameters and arguments: `*,`, `**kwargs`, `*args)`, `*args:` and `*args, **`.
_STAR_AFTER_A_COMMA = r",\s*\*(?![*,]|\w+(?:[):]|,\s*\*\*))"
_F_STRING_WITH_EQUALS = r"=(?<![=!<>]=)\s*[}!:]"
_F_STRING_WITH_MORE = r"""\{[^{}\n]*(?:["'\\#]|\n)"""


def _type_parameters(line: int, has_default: bool) -> VersionNeed:
    if has_default:
        return VersionNeed("a type parameter with a default", line, (3, 13))
    return VersionNeed("a list of type parameters", line, (3, 12))


def _type_alias(line: int, has_default: bool) -> VersionNeed:
    return _type_parameters(line, True) if has_default else VersionNeed("a `type` statement", line, (3, 12))


def needs_of(search: TextSearch) -> Iterator[VersionNeed]:
    for node, _, _ in search.guards.statements:
        if _may_be_new(node):
            yield from _of_statement(node, search)
    patterns = [":=", "lambda [^:]*/"]
    if 'f"' in search.text or "f'" in search.text:
        patterns.append(_F_STRING_WITH_EQUALS)
    # What the running Python cannot parse is not in the tree.
    if sys.version_info >= (3, 11):
        patterns += [r"\[\s*\*", r":[ ]*\*", _STAR_AFTER_A_COMMA]
    if sys.version_info >= (3, 15):
        patterns += [r"\(\s*\*(?!\*|\w+[,):])", r"\{\s*\*"]
    if _READS_FREE_F_STRINGS:
        patterns += [_F_STRING_WITH_MORE, r"""t(?<!\wt)["']"""]
    for expression, _, _ in search.nodes_near(*patterns):
        yield from _of_expression(expression, search)


def _may_be_new(node: ast.stmt) -> bool:
    """Most statements are the same in every version, but for their expressions."""
    if type(node) is ast.Return or type(node) is ast.Expr:
        return type(node.value) in (ast.Tuple, ast.Yield)
    return type(node) not in _ALWAYS_OLD


def _of_statement(node: ast.stmt, search: TextSearch) -> Iterator[VersionNeed]:
    line = node.lineno
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            if not isinstance(node, ast.ClassDef) and node.args.posonlyargs:
                yield VersionNeed("a positional-only parameter", line, (3, 8))
            if not all(map(_is_plain_decorator, node.decorator_list)):
                yield VersionNeed("an expression as a decorator", line, (3, 9))
            if getattr(node, "type_params", None):
                yield _type_parameters(line, _has_default(node))
        case ast.Import() | ast.ImportFrom():
            if getattr(node, "is_lazy", False):
                yield VersionNeed(LAZY_IMPORT, line, (3, 15))
            elif getattr(node, "module", "") == "__future__" and "annotations" in (each.name for each in node.names):
                yield VersionNeed("`from __future__ import annotations`", line, (3, 7))
        case ast.Return(value) | ast.Expr(ast.Yield(value)) if _is_bare_unpacking(value, search):
            yield VersionNeed("`return` or `yield` of `*values` without brackets", line, (3, 8))
        case ast.For(iter=values) if _is_bare_unpacking(values, search):
            yield VersionNeed("`for` over `*values` without brackets", line, (3, 9))
        case ast.With() | ast.AsyncWith() if _has_bracketed_items(node, search):
            yield VersionNeed("`with (a as b, ...)` in brackets", line, (3, 9))
        case ast.Match():
            yield VersionNeed("a `match` statement", line, (3, 10))
        case _ if type(node).__name__ == "TryStar":
            yield VersionNeed("`except*`", node.handlers[0].lineno, (3, 11))  # type: ignore[attr-defined]
        case ast.Try(handlers=handlers):
            bare = (each for each in handlers if isinstance(each.type, ast.Tuple) and _is_bare(each.type, search))
            yield from (VersionNeed("`except A, B` without brackets", each.lineno, (3, 14)) for each in bare)
        case _ if type(node).__name__ == "TypeAlias":
            yield _type_alias(line, _has_default(node))


def _of_expression(node: ast.AST, search: TextSearch) -> Iterator[VersionNeed]:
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
            if _READS_FREE_F_STRINGS and _is_free(search.source_of(node)):
                yield VersionNeed(_FREE_F_STRING, node.lineno, (3, 12))
        case ast.ListComp(ast.Starred()) | ast.SetComp(ast.Starred()) | ast.GeneratorExp(ast.Starred()):
            yield VersionNeed("`*` in a comprehension", node.lineno, (3, 15))
        case ast.DictComp(value=None):
            yield VersionNeed("`**` in a comprehension", node.lineno, (3, 15))
        case ast.expr() if type(node).__name__ == "TemplateStr":
            yield VersionNeed("a t-string", node.lineno, (3, 14))


def _has_default(node: ast.stmt) -> bool:
    return any(getattr(each, "default_value", None) for each in getattr(node, "type_params", ()))


def _is_plain_decorator(node: ast.expr) -> bool:
    node = node.func if isinstance(node, ast.Call) else node
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name)


def _is_bare_unpacking(node: ast.expr | None, search: TextSearch) -> bool:
    if not isinstance(node, ast.Tuple):
        return False
    return any(isinstance(each, ast.Starred) for each in node.elts) and _is_bare(node, search)


def _is_bare(node: ast.Tuple, search: TextSearch) -> bool:
    """Whether a tuple is written without brackets of its own, which the tree does not keep."""
    if not node.elts:
        return False
    source = search.source_of(node)
    if not (source.startswith("(") and source.endswith(")")):
        return True
    words = _words(source)
    return _closing_bracket(words, 0) != len(words) - 1


def _has_bracketed_items(node: ast.With | ast.AsyncWith, search: TextSearch) -> bool:
    """Whether a bracket is still open at an `as`."""
    target = next((item.optional_vars for item in node.items if item.optional_vars), None)
    if not target:
        return False
    header = search.between((node.lineno, node.col_offset), (target.lineno, target.col_offset))
    if not header.partition("with")[2].lstrip().startswith("("):
        return False
    words = _words(header)
    return "(" in words and _closing_bracket(words, words.index("(")) is None


def _shows_its_expression(node: ast.JoinedStr, search: TextSearch) -> bool:
    """The tree of f'{x=}' is that of f'x={x!r}', so the text has to tell them apart."""
    texts = ["".join(str(each.value).split()) for each in node.values[:-1] if isinstance(each, ast.Constant)]
    if not any(text.endswith("=") for text in texts):
        return False
    written = "".join(search.source_of(node).split()).replace("{{", "")
    shown = tuple(re.findall(r"\{([^{}]+=)[}!:]", written))
    return any(text.endswith(shown) for text in texts)


def _is_free(source: str) -> bool:
    """Whether f-strings use what PEP 701 allows in their braces. Only a tokenizer since 3.12 looks into them."""
    quotes: list[str] = []
    for token in _tokens(f"({source})"):
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            quotes.pop()
        around = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes
        if around and (kind == "COMMENT" or "\\" in token.string or any(each in token.string for each in around)):
            return True
        if "\n" in token.string and any(len(each) == 1 for each in around):
            return True
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
    return False


def _tokens(source: str) -> Iterator[tokenize.TokenInfo]:
    """The tokens of a piece of code, which may end with a bracket still open."""
    with suppress(tokenize.TokenError, SyntaxError):
        yield from tokenize.generate_tokens(io.StringIO(source).readline)


def _words(source: str) -> list[str]:
    return [token.string for token in _tokens(source) if token.type != tokenize.COMMENT and token.string.strip()]


def _closing_bracket(words: list[str], opening: int) -> int | None:
    """The position of the bracket that closes the one at this position."""
    depth = 0
    for position in range(opening, len(words)):
        depth += (words[position] in ("(", "[", "{")) - (words[position] in (")", "]", "}"))
        if not depth:
            return position
    return None
