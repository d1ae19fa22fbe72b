"""What a wheel's Python code says about the files that it serves. It is read only once a file is found absent."""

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
    """The Python code of a wheel, less its tests."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel

    def named_among(self, names: set[str]) -> set[str]:
        """Return the file names that end a string in the code, as they do in a route or where a file is written."""
        if not names:
            return set()
        # Each word is one search of every module, so many names are looked for by their suffixes.
        words = names if len(names) <= _MOST_WORDS else {posixpath.splitext(name)[1] for name in names}
        texts = filter(None, map(text_of, self._nodes(*(word.encode() for word in words))))
        return names & {text.rstrip("$").rpartition("/")[2] for text in texts}

    @cached_property
    def static_endpoints(self) -> set[str]:
        """The first arguments of `url_for` that lead to a static folder of the wheel's own."""
        nodes = list(self._nodes(b"Flask(", b"Quart(", b"Blueprint(", b"StaticFiles("))
        assignments = (node for node in nodes if isinstance(node, ast.Assign) and self._serves_own_files(node.value))
        variables = {last_name(node.targets[0]) for node in assignments}
        endpoints = {".static"}
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            function = last_name(call.func)
            name_keywords = [keyword.value for keyword in call.keywords if keyword.arg == "name"]
            if function in _APPLICATIONS:
                endpoints.add("static")
            elif function == "Blueprint":
                endpoints.update(f"{name}.static" for name in map(text_of, call.args[:1] + name_keywords) if name)
            elif function in ("mount", "Mount"):
                apps = call.args[1:2] + [keyword.value for keyword in call.keywords if keyword.arg == "app"]
                if any(self._serves_own_files(app) or last_name(app) in variables for app in apps):
                    endpoints.update(filter(None, map(text_of, call.args[2:3] + name_keywords)))
        return endpoints

    def _serves_own_files(self, node: ast.expr) -> bool:
        """Whether this is a call of StaticFiles whose `packages`, if it has any, are all the wheel's."""
        if not (isinstance(node, ast.Call) and last_name(node.func) == "StaticFiles"):
            return False
        packages = next((keyword.value for keyword in node.keywords if keyword.arg == "packages"), ast.List([]))
        if not isinstance(packages, ast.List):
            return False
        names = (each.elts[0] if isinstance(each, ast.Tuple) and each.elts else each for each in packages.elts)
        return all((text_of(name) or "").partition(".")[0] in self._wheel.layout.top_level for name in names)

    def _nodes(self, *words: bytes) -> Iterator[ast.AST]:
        for path in self._wheel.layout.site:
            if path.endswith(".py") and not kinds_of(path, self._wheel.name) & (Kind.TEST | Kind.EXAMPLE):
                tree = tree_of(self._wheel, path, *words)
                yield from ast.walk(tree) if tree else ()
