"""The files that a stylesheet or a script names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

# Only a comment that is a whole line counts, as for Django's ManifestStaticFilesStorage.
_SCRIPT_MAP = re.compile(r"(?m)^//# sourceMappingURL=(.*)")
_STYLESHEET_MAP = re.compile(r"(?m)^/\*#[ \t]sourceMappingURL=(.*)\*/\r?$")
_POSSIBLE_URL = re.compile(r"""(?i)(?:url\(|@import[^"'(;@]*(?=["']))(?=\s*["']?([^"'()]*))""")
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*:")
# What a template engine or a preprocessor has yet to fill in.
_PLACEHOLDER = re.compile(r"[{}$<>]|%\(|^[~@]")


def source_maps(path: str, text: str) -> list[str]:
    """The URLs of the source maps of a script or a stylesheet."""
    if "sourceMappingURL=" not in text:
        return []
    return (_STYLESHEET_MAP if path.endswith(".css") else _SCRIPT_MAP).findall(text)


def possible_urls(stylesheet: str) -> list[str]:
    """Whatever looks like a URL, in comments too. Where all of these lead to a file, parsing would find nothing."""
    return _POSSIBLE_URL.findall(stylesheet)


def urls(stylesheet: str) -> Iterator[str]:
    """The arguments of url() and @import. Raises ValueError for a number of thousands of digits."""
    from tinycss2 import ast, parse_component_value_list  # few wheels have a stylesheet that needs parsing

    # Blocks nest without limit, so they wait in a list and not on the call stack.
    blocks = [parse_component_value_list(stylesheet, skip_comments=True)]
    while blocks:
        after_import = False
        for token in blocks.pop():
            if isinstance(token, ast.URLToken) or (isinstance(token, ast.StringToken) and after_import):
                yield token.value
            elif isinstance(token, ast.FunctionBlock) and token.lower_name == "url":
                yield from (argument.value for argument in token.arguments if isinstance(argument, ast.StringToken))
            elif isinstance(token, ast.FunctionBlock):
                blocks.append(token.arguments)
            elif isinstance(token, (ast.CurlyBracketsBlock, ast.ParenthesesBlock, ast.SquareBracketsBlock)):
                blocks.append(token.content)
            if not isinstance(token, ast.WhitespaceToken):
                after_import = isinstance(token, ast.AtKeywordToken) and token.lower_value == "import"


def relative_path(url: str) -> str | None:
    """The path of a URL that leads to a file near the one that has it."""
    path = unquote(url.partition("#")[0].partition("?")[0]).strip()
    if not path or path.startswith(("/", "#")) or _SCHEME.match(path) or _PLACEHOLDER.search(path):
        return None
    return path
