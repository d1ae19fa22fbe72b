"""What a wheel's Python code says about the files that it serves. It is read only once a file is found absent."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from ..._wheel.paths import Kind, kinds_of
from ..._wheel.wheelfile import WheelFile
from ..code.parsing.conditions import last_name
from .syntax import text_of, tree_of

_APPLICATIONS = ("Flask", "Quart")


class Server:
    """The Python code of a wheel, less its tests."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel

    def named_among(self, names: set[str]) -> set[str]:
        """Return the file names that end a string in the code, as they do in a route or where a file is written."""
        if not names:
            return set()
        texts = filter(None, map(text_of, self._nodes(*(name.encode() for name in names))))
        return names & {text.rstrip("$").rpartition("/")[2] for text in texts}

    @cached_property
    def static_endpoints(self) -> set[str]:
        """The first arguments of `url_for` that lead to a static folder of the wheel's own."""
        endpoints = {".static"}
        for node in self._nodes(b"Flask(", b"Quart(", b"Blueprint(", b"StaticFiles("):
            if not isinstance(node, ast.Call):
                continue
            function = last_name(node.func)
            name_keywords = [keyword.value for keyword in node.keywords if keyword.arg == "name"]
            if function in _APPLICATIONS:
                endpoints.add("static")
            elif function == "Blueprint":
                endpoints.update(f"{name}.static" for name in map(text_of, node.args[:1] + name_keywords) if name)
            elif function in ("mount", "Mount") and _has_static_files(node):
                endpoints.update(filter(None, map(text_of, node.args[2:3] + name_keywords)))
        return endpoints

    def _nodes(self, *words: bytes) -> Iterator[ast.AST]:
        for path in self._wheel.layout.site:
            if path.endswith(".py") and not kinds_of(path, self._wheel.name) & (Kind.TEST | Kind.EXAMPLE):
                tree = tree_of(self._wheel, path, *words)
                yield from ast.walk(tree) if tree else ()


def _has_static_files(mount: ast.Call) -> bool:
    """Whether a mount serves a folder. One that serves `packages` may have the files of other projects."""
    for node in ast.walk(mount):
        if isinstance(node, ast.Call) and last_name(node.func) == "StaticFiles":
            return all(keyword.arg != "packages" for keyword in node.keywords)
    return False
