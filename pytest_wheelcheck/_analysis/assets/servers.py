"""Finds what a wheel's Python code says about the files that it serves. It is read only if a file is absent."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..._wheel.paths import Kind, kinds_of
from ..._wheel.wheelfile import WheelFile
from ..code.parsing.conditions import last_name
from .syntax import text_of, tree_of

_APPLICATIONS = ("Flask", "Quart")
_MOST_WORDS = 20
_MOST_NAMES = 30
_PLACES_OF_CODE = ("__file__", "__path__", "files", "resource_filename", "root_path")


class StaticFolder(NamedTuple):
    """A folder that an application serves. Unless it `is_in_wheel` for certain, the user may be the one to fill it."""

    endpoint: str | None
    url: str | None
    is_in_wheel: bool


class Server:
    """The Python code of a wheel, without its tests and examples."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel

    def named_among(self, names: set[str]) -> set[str]:
        """Return the file names that end a string in the code, as they do in a route or where a file is written."""
        if not names:
            return set()
        # Each word costs one search of every module. If there are many names, search for their suffixes instead.
        words = names if len(names) <= _MOST_WORDS else {posixpath.splitext(name)[1] for name in names}
        texts = filter(None, map(text_of, self._nodes(*(word.encode() for word in words))))
        return names & {text.rstrip("$").rpartition("/")[2] for text in texts}

    def folders_of_endpoint(self, endpoint: str) -> list[StaticFolder]:
        """Return the folders that an endpoint in `url_for` may stand for."""
        if endpoint == ".static":  # This is the folder of whichever blueprint renders the template.
            return self._static_folders or [StaticFolder(endpoint, None, is_in_wheel=True)]
        return [folder for folder in self._static_folders if folder.endpoint == endpoint]

    def folders_of_url(self, url: str) -> list[StaticFolder]:
        """Return the folders that serve a URL below /static, as that of a Flask application does by default."""
        if not url.startswith("/static/"):
            return []
        return [folder for folder in self._static_folders if folder.url == "/static"]

    @cached_property
    def _static_folders(self) -> list[StaticFolder]:
        modules = list(self._modules(b"Flask(", b"Quart(", b"Blueprint(", b"StaticFiles("))
        # These variables hold a StaticFiles app, as in `files = StaticFiles(directory=...)`.
        variables = {}
        for module in modules:
            for node in ast.walk(module):
                if isinstance(node, ast.Assign) and self._serves_own_files(node.value):
                    variables[last_name(node.targets[0])] = self._is_directory_in_wheel(node.value, module)
        folders = []
        for module in modules:
            for node in ast.walk(module):
                if isinstance(node, ast.Call) and (folder := self._folder_served_by(node, module, variables)):
                    folders.append(folder)
        return folders

    def _folder_served_by(self, call: ast.Call, module: ast.AST, variables: dict[str, bool]) -> StaticFolder | None:
        function = last_name(call.func)
        if function in _APPLICATIONS:
            url = None if _argument(call, 1, "static_url_path") else "/static"
            return StaticFolder("static", url, self._is_in_wheel(_argument(call, 2, "static_folder"), module))
        if function == "Blueprint" and (name := _text_argument(call, 0, "name")):
            return StaticFolder(f"{name}.static", None, self._is_in_wheel(_argument(call, 2, "static_folder"), module))
        if function in ("mount", "Mount") and (app := _argument(call, 1, "app")):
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
        """Return whether a folder is the default, is a relative path, or is made from the place of the code."""
        if folder is None:
            return True
        values = [value for value, _ in self._definitions(folder.id, module)] if isinstance(folder, ast.Name) else []
        if texts := [text for text in map(text_of, values or [folder]) if text is not None]:
            return not any(text.startswith("/") for text in texts)
        pending: list[tuple[ast.AST, ast.AST]] = [(folder, module)]
        followed: set[tuple[str, ast.AST]] = set()
        for code, home in pending:  # The list grows as each name is followed to its definitions.
            for node in ast.walk(code):
                if not isinstance(node, ast.Name | ast.Attribute):
                    continue
                name = last_name(node)
                if name in _PLACES_OF_CODE:
                    return True
                if (name, home) not in followed and len(followed) < _MOST_NAMES:
                    followed.add((name, home))
                    pending += self._definitions(name, home)
        return False

    def _definitions(self, name: str, module: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield the values and functions that a name in a module may stand for, each with its own module."""
        nodes = list(ast.walk(module))
        if any(isinstance(node, ast.arg) and node.arg == name for node in nodes):
            return  # The caller chooses the value of a parameter.
        is_imported = any(isinstance(node, ast.alias) and node.name == name for node in nodes)
        words = (f"{name} =", f"{name}: ", f"def {name}(")
        for home in self._modules(*map(str.encode, words)) if is_imported else [module]:
            for node in ast.walk(home):
                if definition := _definition_of(name, node):
                    yield definition, home

    def _serves_own_files(self, node: ast.expr) -> bool:
        """Whether this is a call of StaticFiles whose `packages`, if it has any, are all the wheel's."""
        if not (isinstance(node, ast.Call) and last_name(node.func) == "StaticFiles"):
            return False
        packages = next((keyword.value for keyword in node.keywords if keyword.arg == "packages"), ast.List([]))
        if not isinstance(packages, ast.List):
            return False
        for entry in packages.elts:
            # An entry is "package" or ("package", "folder").
            name = entry.elts[0] if isinstance(entry, ast.Tuple) and entry.elts else entry
            if (text_of(name) or "").partition(".")[0] not in self._wheel.layout.top_level:
                return False
        return True

    def _nodes(self, *words: bytes) -> Iterator[ast.AST]:
        for module in self._modules(*words):
            yield from ast.walk(module)

    def _modules(self, *words: bytes) -> Iterator[ast.AST]:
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
    for given in call.keywords:
        if given.arg == keyword:
            return given.value
    return call.args[position] if position < len(call.args) else None


def _text_argument(call: ast.Call, position: int, keyword: str) -> str | None:
    argument = _argument(call, position, keyword)
    return text_of(argument) if argument else None
