"""The files that a stylesheet or a script names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

# These match a source map comment only if it is a line by itself, as Django's ManifestStaticFilesStorage does.
_SCRIPT_MAP = re.compile(r"(?m)^//# sourceMappingURL=(.*)")
_STYLESHEET_MAP = re.compile(r"(?m)^/\*#[ \t]sourceMappingURL=(.*)\*/\r?$")
_POSSIBLE_URL = re.compile(r"""(?i)(?:url\(|@import[^"'(;@]*(?=["']))(?=\s*["']?([^"'()]*))""")
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*:")
# These characters show a placeholder that a template engine or a preprocessor fills in.
_PLACEHOLDER = re.compile(r"[{}$<>]|%\(|^[~@]")


def source_maps(path: str, text: str) -> list[str]:
    """Return the URLs of the source maps of a script or a stylesheet."""
    if "sourceMappingURL=" not in text:
        return []
    pattern = _STYLESHEET_MAP if path.endswith(".css") else _SCRIPT_MAP
    return pattern.findall(text)


def possible_urls(stylesheet: str) -> list[str]:
    """Return everything that looks like a URL, even in comments. This is a fast superset of `urls`."""
    return _POSSIBLE_URL.findall(stylesheet)


def urls(stylesheet: str) -> Iterator[str]:
    """Yield the arguments of url() and @import. tinycss2 raises ValueError for a number with thousands of digits."""
    from tinycss2 import ast, parse_component_value_list  # Few wheels need it, so it is imported late.

    # Blocks can nest without limit, so use a stack and not recursion.
    blocks = [parse_component_value_list(stylesheet, skip_comments=True)]
    while blocks:
        after_import = False
        for token in blocks.pop():
            if isinstance(token, ast.URLToken) or (isinstance(token, ast.StringToken) and after_import):
                yield token.value
            elif isinstance(token, ast.FunctionBlock) and token.lower_name == "url":
                for argument in token.arguments:
                    if isinstance(argument, ast.StringToken):
                        yield argument.value
            elif isinstance(token, ast.FunctionBlock):
                blocks.append(token.arguments)
            elif isinstance(token, (ast.CurlyBracketsBlock, ast.ParenthesesBlock, ast.SquareBracketsBlock)):
                blocks.append(token.content)
            if not isinstance(token, ast.WhitespaceToken):
                after_import = isinstance(token, ast.AtKeywordToken) and token.lower_value == "import"


def relative_path(url: str) -> str | None:
    """Return the path of a relative URL. Return None for an absolute URL, a fragment or a placeholder."""
    path = unquote(url.partition("#")[0].partition("?")[0]).strip()
    if not path or path.startswith(("/", "#")) or _SCHEME.match(path) or _PLACEHOLDER.search(path):
        return None
    return path
