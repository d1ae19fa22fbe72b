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
# Code that has to do with files usually contains one of these texts, in upper or lower case.
_WORDS = (
    *("path", "dir", "file", "folder", "resource", "template", "open(", "get_data", "load", "chmod", "exists"),
    *("platform", "os.name", "flask(", "quart(", "blueprint(", '/ "', "/ '", "}/", "%s/"),
)
_QUOTED_FILE_NAME = re.compile(r"""\.\w{1,10}["']""")
# In a module that mentions one of the `ORIGINS`, every function or statement shorter than this is analysed. It may be a
# thin wrapper around code that loads a file, and contain none of `_WORDS` itself.
_WRAPPER_LINES = 12


class Relevance:
    """Tells whether a statement or a function of one module may have to do with files."""

    def __init__(self, text: str) -> None:
        self._lines = text.lower().split("\n")
        self._has_origin = any(origin in text for origin in ORIGINS)
        # Generated code may have thousands of statements on one line, which is then searched only once.
        self._results: dict[tuple[int, int | None], bool] = {}

    def of_statement(self, node: ast.stmt) -> bool:
        """Return whether a statement without a block may have to do with files."""
        if self._has_origin and (node.end_lineno or 0) - node.lineno < _WRAPPER_LINES:
            return True
        match getattr(node, "value", None):
            case ast.Call(ast.Name(), [ast.Constant(str()), *_]):  # `helper("name")` may load a file by that name.
                return True
        return self._mentions_files(node.lineno, node.end_lineno)

    def of_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
        """Return whether a function may have to do with files. Its docstring does not count."""
        first = node.body[0]
        has_docstring = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
        start = (first.end_lineno or 0) + 1 if has_docstring else node.lineno
        if self._has_origin and (node.end_lineno or 0) - start < _WRAPPER_LINES:
            return True
        return self._mentions_files(start, node.end_lineno)

    def _mentions_files(self, first_line: int, last_line: int | None) -> bool:
        lines = (first_line, last_line)
        if lines not in self._results:
            self._results[lines] = _has_words_for_files("\n".join(self._lines[first_line - 1 : last_line]))
        return self._results[lines]


def _has_words_for_files(text: str) -> bool:
    for word in _WORDS:
        if word in text:
            return True
    return bool(_QUOTED_FILE_NAME.search(text))
