"""Finds which static folders and file names a wheel's web application sets up in its Python code.

The code is parsed lazily, only once a page is found to refer to an absent file.
"""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..._wheel.paths import Kind, kinds_of
from ..._wheel.wheelfile import WheelFile
from ..code.parsing.conditions import last_name
from .syntax import text_of, tree_of

_APPLICATIONS = ("Flask", "Quart")
_MOST_WORDS = 20
_MOST_NAMES = 30
# A path that is built from one of these names is relative to the installed code.
_PLACES_OF_CODE = ("__file__", "__path__", "files", "resource_filename", "root_path")


class StaticFolder(NamedTuple):
    """A folder that an application serves.

    Attributes:
        endpoint: The folder's name in `url_for`, if it is known.
        url: The URL at which the folder is served, if it is known.
        is_in_wheel: Whether the folder is certainly part of the package. Otherwise the user may supply its files.
    """

    endpoint: str | None
    url: str | None
    is_in_wheel: bool


class Server:
    """Answers questions about the web server code in a wheel. Tests and examples are not read."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel

    def named_among(self, names: set[str]) -> set[str]:
        """Return those of the file names that appear at the end of a string literal in the Python code.

        For example, "a.js" is found in `@app.route("/js/a.js")` and in `open("a.js", "w")`.
        """
        if not names:
            return set()
        # Only the modules that contain one of `words` are parsed, and each word takes a search through every module.
        # With many names, it is faster to search for their few suffixes, such as ".js".
        words = names
        if len(names) > _MOST_WORDS:
            words = {posixpath.splitext(name)[1] for name in names}
        encoded = [word.encode() for word in words]
        endings = set()
        for node in self._nodes(*encoded):
            if text := text_of(node):
                # A route may be a regular expression that ends in "$".
                endings.add(text.rstrip("$").rpartition("/")[2])
        return names & endings

    def folders_of_endpoint(self, endpoint: str) -> list[StaticFolder]:
        """Return the folders that an endpoint in `url_for` may stand for."""
        # ".static" means the static folder of the current blueprint, which may be any of them.
        if endpoint == ".static":
            return self._static_folders or [StaticFolder(endpoint, None, is_in_wheel=True)]
        return [folder for folder in self._static_folders if folder.endpoint == endpoint]

    def folders_of_url(self, url: str) -> list[StaticFolder]:
        """For a URL below /static/, return the folders that the code serves there, as Flask does by default."""
        if not url.startswith("/static/"):
            return []
        return [folder for folder in self._static_folders if folder.url == "/static"]

    @cached_property
    def _static_folders(self) -> list[StaticFolder]:
        """The static folders that the code sets up with Flask, Quart, a blueprint or Starlette's StaticFiles."""
        modules = list(self._modules(b"Flask(", b"Quart(", b"Blueprint(", b"StaticFiles("))
        # For each variable such as `files = StaticFiles(directory=...)`, record whether the directory is in the wheel.
        variables = {}
        for module in modules:
            for node in ast.walk(module):
                if isinstance(node, ast.Assign) and self._serves_own_files(node.value):
                    variables[last_name(node.targets[0])] = self._is_directory_in_wheel(node.value, module)
        folders = []
        for module in modules:
            for node in ast.walk(module):
                if not isinstance(node, ast.Call):
                    continue
                if folder := self._folder_served_by(node, module, variables):
                    folders.append(folder)
        return folders

    def _folder_served_by(self, call: ast.Call, module: ast.AST, variables: dict[str, bool]) -> StaticFolder | None:
        """Return the static folder that a call of Flask, Quart, Blueprint or Starlette's mount sets up, if any."""
        function = last_name(call.func)
        if function in _APPLICATIONS:
            url = None if _argument(call, 1, "static_url_path") else "/static"
            return StaticFolder("static", url, self._is_in_wheel(_argument(call, 2, "static_folder"), module))
        if function == "Blueprint":
            name = _text_argument(call, 0, "name")
            if not name:
                return None
            return StaticFolder(f"{name}.static", None, self._is_in_wheel(_argument(call, 2, "static_folder"), module))
        if function in ("mount", "Mount"):
            app = _argument(call, 1, "app")
            if not app:
                return None
            endpoint, url = _text_argument(call, 2, "name"), _text_argument(call, 0, "path")
            if self._serves_own_files(app):
                return StaticFolder(endpoint, url, self._is_directory_in_wheel(app, module))
            if last_name(app) in variables:
                return StaticFolder(endpoint, url, variables[last_name(app)])
        return None

    def _is_directory_in_wheel(self, static_files: ast.expr, module: ast.AST) -> bool:
        assert isinstance(static_files, ast.Call)
        return self._is_in_wheel(_argument(static_files, 0, "directory"), module)

    def _is_in_wheel(self, folder: ast.expr | None, module: ast.AST) -> bool:
        """Return whether an argument such as Flask's `static_folder` names a folder inside the installed package.

        That is assumed if it is omitted, is a relative path, or is built from `__file__` or the like.
        """
        if folder is None:
            return True
        if literals := self._literal_values(folder, module):
            return not any(literal.startswith("/") for literal in literals)
        return self._is_relative_to_code(folder, module)

    def _literal_values(self, expression: ast.expr, module: ast.AST) -> list[str]:
        """Return the value of a string literal, or the string literals that are assigned to a variable."""
        values: list[ast.AST] = [expression]
        if isinstance(expression, ast.Name):
            values = [value for value, _ in self._definitions(expression.id, module)]
        return [text for text in map(text_of, values) if text is not None]

    def _is_relative_to_code(self, folder: ast.expr, module: ast.AST) -> bool:
        """Return whether an expression uses `__file__` or the like, directly or through the names in it."""
        pending: list[tuple[ast.AST, ast.AST]] = [(folder, module)]
        followed: set[tuple[str, ast.AST]] = set()
        for code, defining_module in pending:  # The list grows as each name is followed to its definitions.
            for node in ast.walk(code):
                if not isinstance(node, ast.Name | ast.Attribute):
                    continue
                name = last_name(node)
                if name in _PLACES_OF_CODE:
                    return True
                if (name, defining_module) not in followed and len(followed) < _MOST_NAMES:
                    followed.add((name, defining_module))
                    pending += self._definitions(name, defining_module)
        return False

    def _definitions(self, name: str, module: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield the values and functions that a name in a module may stand for, each with its own module."""
        is_imported = False
        for node in ast.walk(module):
            if isinstance(node, ast.arg) and node.arg == name:
                return  # The name is a function's parameter, so its value is unknown.
            if isinstance(node, ast.alias) and node.name == name:
                is_imported = True
        candidates: Iterable[ast.AST] = [module]
        if is_imported:
            candidates = self._modules(f"{name} =".encode(), f"{name}: ".encode(), f"def {name}(".encode())
        for candidate in candidates:
            for node in ast.walk(candidate):
                if definition := _definition_of(name, node):
                    yield definition, candidate

    def _serves_own_files(self, node: ast.expr) -> bool:
        """Return whether a node is a call of StaticFiles whose `packages`, if it has any, are all the wheel's."""
        if not (isinstance(node, ast.Call) and last_name(node.func) == "StaticFiles"):
            return False
        packages = _keyword_argument(node, "packages")
        if packages is None:
            return True
        if not isinstance(packages, ast.List):
            return False
        for entry in packages.elts:
            # An entry is "package" or ("package", "folder").
            name = entry.elts[0] if isinstance(entry, ast.Tuple) and entry.elts else entry
            package = text_of(name) or ""
            if package.partition(".")[0] not in self._wheel.layout.top_level:
                return False
        return True

    def _nodes(self, *words: bytes) -> Iterator[ast.AST]:
        for module in self._modules(*words):
            yield from ast.walk(module)

    def _modules(self, *words: bytes) -> Iterator[ast.AST]:
        """Yield the syntax tree of each module outside tests and examples.

        To save time, a module whose source has none of the `words` is not parsed, and gives an empty tree.
        """
        for path in self._wheel.layout.site:
            if not path.endswith(".py") or kinds_of(path, self._wheel.name) & (Kind.TEST | Kind.EXAMPLE):
                continue
            if tree := tree_of(self._wheel, path, *words):
                yield tree


def _definition_of(name: str, node: ast.AST) -> ast.AST | None:
    """Return the value or the function that a statement binds to this name, if it does."""
    if isinstance(node, ast.Assign) and name in map(last_name, node.targets):
        return node.value
    if isinstance(node, ast.AnnAssign) and last_name(node.target) == name:
        return node.value
    return node if isinstance(node, ast.FunctionDef) and node.name == name else None


def _argument(call: ast.Call, position: int, keyword: str) -> ast.expr | None:
    """Return an argument that may be given by keyword or by position."""
    if value := _keyword_argument(call, keyword):
        return value
    return call.args[position] if position < len(call.args) else None


def _keyword_argument(call: ast.Call, keyword: str) -> ast.expr | None:
    for given in call.keywords:
        if given.arg == keyword:
            return given.value
    return None


def _text_argument(call: ast.Call, position: int, keyword: str) -> str | None:
    argument = _argument(call, position, keyword)
    return text_of(argument) if argument else None
