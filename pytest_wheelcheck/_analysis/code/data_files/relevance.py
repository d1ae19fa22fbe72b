"""Decides by a text search which parts of a module go into its outline. Most code has nothing to do with files."""

from __future__ import annotations

import ast
import re

# A path into the wheel starts at one of these names.
ORIGINS = (
    *("__file__", "__path__", "__spec__", "getfile", "getsourcefile", "find_spec"),
    *("resources", "importlib_resources", "pkg_resources", "get_data", "PackageLoader"),
    *("Flask", "Quart", "Blueprint", "StaticFiles"),
)
_WORDS = (
    *("path", "dir", "file", "folder", "resource", "template", "open(", "get_data", "load", "chmod", "exists"),
    *("platform", "os.name", "flask(", "quart(", "blueprint(", '/ "', "/ '", "}/", "%s/"),
)
_QUOTED_FILE_NAME = re.compile(r"""\.\w{1,10}["']""")
# In a module that has one of the `ORIGINS`, a short function or statement may wrap it without using any of `_WORDS`.
_WRAPPER_LINES = 12


class Relevance:
    """Tells whether a statement or a function of one module may have to do with files."""

    def __init__(self, text: str) -> None:
        self._lines = text.lower().split("\n")
        self._has_origin = any(origin in text for origin in ORIGINS)

    def of_statement(self, node: ast.stmt) -> bool:
        if self._has_origin and (node.end_lineno or 0) - node.lineno < _WRAPPER_LINES:
            return True
        match getattr(node, "value", None):
            case ast.Call(ast.Name(), [ast.Constant(str()), *_]):  # `helper("name")` may load a file by that name.
                return True
        return self._mentions_files(node.lineno, node.end_lineno)

    def of_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
        first = node.body[0]
        has_docstring = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
        start = (first.end_lineno or 0) + 1 if has_docstring else node.lineno
        if self._has_origin and (node.end_lineno or 0) - start < _WRAPPER_LINES:
            return True
        return self._mentions_files(start, node.end_lineno)

    def _mentions_files(self, first: int, last: int | None) -> bool:
        text = "\n".join(self._lines[first - 1 : last])
        return any(map(text.__contains__, _WORDS)) or bool(_QUOTED_FILE_NAME.search(text))
