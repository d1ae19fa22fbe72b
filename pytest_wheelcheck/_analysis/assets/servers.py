"""Finds what a wheel's Python code says about the files that it serves. It is read only if a file is absent."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator
from functools import cached_property

from ..._wheel.paths import Kind, kinds_of
from ..._wheel.wheelfile import WheelFile
from ..code.parsing.conditions import last_name
from .syntax import text_of, tree_of

_APPLICATIONS = ("Flask", "Quart")
_MOST_WORDS = 20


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

    @cached_property
    def static_endpoints(self) -> set[str]:
        """The endpoints that `url_for` can be given for a static folder of the wheel's own."""
        nodes = list(self._nodes(b"Flask(", b"Quart(", b"Blueprint(", b"StaticFiles("))
        # These variables hold a StaticFiles app, as in `files = StaticFiles(directory=...)`.
        variables = set()
        for node in nodes:
            if isinstance(node, ast.Assign) and self._serves_own_files(node.value):
                variables.add(last_name(node.targets[0]))

        endpoints = {".static"}
        for call in nodes:
            if not isinstance(call, ast.Call):
                continue
            function = last_name(call.func)
            if function in _APPLICATIONS:
                endpoints.add("static")
            elif function == "Blueprint":
                if name := _text_argument(call, 0, "name"):
                    endpoints.add(f"{name}.static")
            elif function in ("mount", "Mount"):
                app, name = _argument(call, 1, "app"), _text_argument(call, 2, "name")
                if app and name and (self._serves_own_files(app) or last_name(app) in variables):
                    endpoints.add(name)
        return endpoints

    @cached_property
    def serves_static_url(self) -> bool:
        """Whether the code serves a folder of its own at /static, as a Flask application does by default."""
        for call in self._nodes(b"Flask(", b"Quart(", b"StaticFiles("):
            if not isinstance(call, ast.Call):
                continue
            if last_name(call.func) in _APPLICATIONS and not _argument(call, 1, "static_url_path"):
                return True
            if last_name(call.func) in ("mount", "Mount") and _text_argument(call, 0, "path") == "/static":
                app = _argument(call, 1, "app")
                if app and self._serves_own_files(app):
                    return True
        return False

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
        for path in self._wheel.layout.site:
            if not path.endswith(".py") or kinds_of(path, self._wheel.name) & (Kind.TEST | Kind.EXAMPLE):
                continue
            if tree := tree_of(self._wheel, path, *words):
                yield from ast.walk(tree)


def _argument(call: ast.Call, position: int, keyword: str) -> ast.expr | None:
    """Return an argument that may be given by keyword or by position."""
    for given in call.keywords:
        if given.arg == keyword:
            return given.value
    return call.args[position] if position < len(call.args) else None


def _text_argument(call: ast.Call, position: int, keyword: str) -> str | None:
    argument = _argument(call, position, keyword)
    return text_of(argument) if argument else None
