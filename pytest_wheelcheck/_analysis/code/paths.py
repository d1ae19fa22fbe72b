"""What an expression comes to, if it is a path inside site-packages."""

from __future__ import annotations

import ast
import posixpath
import re
from typing import NamedTuple, Protocol

from .old_imports import absolute
from .old_program import OldModule, OldProgram
from .ownership import ownership_of
from .source import Statement, last_name

# Stands for a part of a path that is not known until the code runs.
UNKNOWN = "\0"
_LONGEST = 1_000

_UNCHANGED = frozenset(
    "abspath realpath normpath normcase expanduser fspath str resolve absolute as_posix as_file enter_context "
    "__enter__ cast".split()
)
_PATH_TYPES = frozenset("Path PurePath PosixPath PurePosixPath WindowsPath".split())
_JOINS = frozenset("join joinpath pjoin opj path_join join_path".split())
# Functions of pkgutil, pkg_resources and importlib.resources that take a package and a name.
RESOURCE_READERS = frozenset(
    "get_data resource_string resource_stream resource_listdir read_text read_binary open_text open_binary "
    "contents".split()
)
RESOURCE_FINDERS = frozenset("files path resource_filename".split())
RESOURCE_PROBES = frozenset("resource_exists resource_isdir is_resource".split())
_RESOURCE_FUNCTIONS = RESOURCE_READERS | RESOURCE_FINDERS | RESOURCE_PROBES


class Place(NamedTuple):
    """A normalised path from site-packages."""

    path: str


Value = Place | str


def parameter(name: str) -> str:
    """Stands for a function's parameter, until a call gives it a value."""
    return f"{UNKNOWN}<{name}>"


def place(*parts: str) -> Place | None:
    path = "/".join(parts).replace("\\", "/")
    if len(path) > _LONGEST or any(part.startswith("/") for part in parts[1:]):
        return None
    # What is unknown may be several folders deep, so nothing can be said of a way up from it.
    return None if ".." in path.partition(UNKNOWN)[2].split("/") else Place(posixpath.normpath(path))


class Lookup(Protocol):
    """What an `Evaluator` asks about names. `variables.Variables` answers, with evaluators of its own."""

    paths: set[str]

    def value(self, module: OldModule, user: Statement | None, name: str) -> Value | None: ...
    def result(self, module: OldModule, name: str) -> Place | None: ...
    def module_called(self, module: OldModule, name: str) -> str | None: ...
    def origin_of_path(self, module: OldModule) -> str: ...


class Evaluator:
    """Evaluates the expressions of one statement."""

    def __init__(self, program: OldProgram, variables: Lookup, module: OldModule, statement: Statement) -> None:
        self._program = program
        self._variables = variables
        self._module = module
        self._statement = statement
        self._known: dict[ast.AST, Value | None] = {}

    def value(self, node: ast.AST) -> Value | None:
        if node not in self._known:
            found = self._evaluate(node)
            self._known[node] = None if isinstance(found, str) and len(found) > _LONGEST else found
        return self._known[node]

    def path(self, node: ast.AST) -> Place | None:
        """Like `value`, for a path only. It spares the search for variables that were never given one."""
        if isinstance(node, ast.Name | ast.Attribute) and last_name(node) not in self._variables.paths:
            return None
        found = self.value(node)
        return found if isinstance(found, Place) else None

    def text(self, node: ast.AST) -> str:
        found = self.value(node)
        return found if isinstance(found, str) else UNKNOWN

    def _evaluate(self, node: ast.AST) -> Value | None:
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Name("__file__"):
                return Place(self._program.layout.destination(self._module.path)[1])
            case ast.Name("__name__") | ast.Attribute(ast.Name("__spec__"), "name"):
                return self._module.name
            case ast.Name("__package__") | ast.Attribute(ast.Name("__spec__"), "parent"):
                return self._module.package
            case ast.Name(name) | ast.Attribute(ast.Name("self" | "cls"), name):
                return self._variables.value(
                    self._module, self._statement, name if isinstance(node, ast.Name) else f".{name}"
                )
            case ast.Attribute():
                return self._attribute(node)
            case ast.Subscript(whole, ast.Constant(int(index))):
                return self._item(whole, index)
            case ast.BinOp(left, ast.Div(), right):
                return self._join([left, right])
            case ast.BinOp(left, ast.Add(), right):
                return self._concatenate([self.value(left), self.value(right)])
            case ast.BinOp(ast.Constant(str(template)), ast.Mod(), right):
                return self._fill(template, r"%[\w.]", right.elts if isinstance(right, ast.Tuple) else [right])
            case ast.BoolOp(ast.Or(), [ast.Name("__package__" | "__name__") as first, _]):
                return self.value(first)
            case ast.JoinedStr(parts):
                return self._concatenate([self.value(part) for part in parts])
            case ast.FormattedValue(inner, -1, None):
                return self.value(inner)
            case ast.Call():
                return self._call(node)
        return None

    def _attribute(self, node: ast.Attribute) -> Value | None:
        if node.attr in ("sep", "pardir"):
            return "/" if node.attr == "sep" else ".."
        if node.attr == "parent":
            return self._up(node.value, 1)
        if not (owner := self._module_named(node.value)):
            return None
        if node.attr == "__name__" or not (module := self._program.modules.get(owner)):
            return owner if node.attr == "__name__" else None
        if node.attr == "__file__":
            return Place(self._program.layout.destination(module.path)[1])
        return self._variables.value(module, None, node.attr)

    def _item(self, whole: ast.expr, index: int) -> Value | None:
        match whole:
            case ast.Attribute(inner, "parents"):
                return self._up(inner, index + 1) if index < 20 else None
            case ast.Call(function, [inner]) if last_name(function) == "split" and index == 0:
                return self._up(inner, 1)
            case ast.Name("__path__"):
                return self._folder_of(self._variables.origin_of_path(self._module))
            case ast.Attribute(inner, "__path__"):
                return self._folder_of(self._module_named(inner))
        return None

    def _call(self, node: ast.Call) -> Value | None:
        name, arguments = last_name(node.func), node.args
        receiver = node.func.value if isinstance(node.func, ast.Attribute) else None
        if receiver and self.path(receiver):
            if name == "with_name" and arguments:
                folder = self._up(receiver, 1)
                return folder and place(folder.path, self.text(arguments[0]))
            return self._join([receiver, *arguments]) if name in _JOINS or name in _UNCHANGED else None
        if isinstance(receiver, ast.Constant):
            is_format = name == "format" and isinstance(receiver.value, str)
            return self._fill(str(receiver.value), r"\{[^{}]*\}", arguments) if is_format else None
        if name in _UNCHANGED and arguments:
            return self.value(arguments[-1])
        if name in _JOINS or name in _PATH_TYPES:
            return self._join(arguments)
        if name == "dirname" and arguments:
            return self._up(arguments[0], 1)
        return self._resource(node) or self._result(node)

    def _resource(self, node: ast.Call) -> Place | None:
        """The file or folder that a call to one of the resource libraries names."""
        name = last_name(node.func)
        arguments = [*node.args, *(each.value for each in node.keywords if each.arg not in ("encoding", "errors"))]
        if name == "files" and not arguments and last_name(getattr(node.func, "value", node)) in ("", "resources"):
            return self._folder_of(self._module.name)  # since Python 3.12, the caller's own package
        if not arguments or not (name in _RESOURCE_FUNCTIONS or name == "PackageLoader" or name.endswith("_files")):
            return None
        anchor = self.value(arguments[0])
        folder = self._folder_of(anchor if isinstance(anchor, str) else self._module_named(arguments[0]))
        parts = [self.text(argument).lstrip("/") for argument in arguments[1:]]
        if not folder or (name.endswith("files") and parts):
            return None
        if name == "PackageLoader":
            return place(folder.path, *(parts[:1] or ["templates"]))
        return place(folder.path, *(parts[:1] if name.endswith("_text") and "." in "".join(parts[:1]) else parts))

    def _result(self, node: ast.Call) -> Place | None:
        """The path that a function of the wheel's own returns or reads, given these arguments."""
        name = last_name(node.func)
        match node.func:
            case ast.Name() | ast.Attribute(ast.Name("self" | "cls")):
                found = self._variables.result(self._module, name)
            case ast.Attribute(inner) if owner := self._program.modules.get(self._module_named(inner) or ""):
                found = self._variables.result(owner, name)
            case _:
                return None
        if not found:
            return None
        given = {str(index): self.text(argument) for index, argument in enumerate(node.args)}
        given |= {each.arg: self.text(each.value) for each in node.keywords if each.arg}

        def argument(match: re.Match[str]) -> str:
            if match[2].startswith("*"):
                return "/".join(map(self.text, node.args[int(match[1]) :]))
            return given.get(match[1]) or given.get(match[2]) or UNKNOWN

        return place(re.sub(parameter(r"(\d+):([*\w]+)"), argument, found.path))

    def _module_named(self, node: ast.expr) -> str | None:
        """The wheel's module that an expression refers to."""
        if isinstance(node, ast.Attribute):
            name = f"{self._module_named(node.value)}.{node.attr}"
            return name if self._program.has(name) else None
        return self._variables.module_called(self._module, node.id) if isinstance(node, ast.Name) else None

    def _folder_of(self, written: str | None) -> Place | None:
        """The folder with a package's or module's resources. A package that should be in the wheel counts too."""
        name = absolute(written, self._module.package) if written and UNKNOWN not in written else None
        if not name or not (self._program.has(name) or ownership_of(self._program.current).gap(name)):
            return None
        module = self._program.modules.get(name)
        return Place((module.package if module else name).replace(".", "/") or ".")

    def _up(self, node: ast.expr, levels: int) -> Place | None:
        found = self.path(node)
        return found and place(found.path, *[".."] * levels)

    def _join(self, nodes: list[ast.expr]) -> Value | None:
        if not nodes or not (first := self.value(nodes[0])):
            return None
        parts = [self.text(node.value if isinstance(node, ast.Starred) else node) for node in nodes[1:]]
        return place(first.path, *parts) if isinstance(first, Place) else "/".join([first, *parts])

    def _concatenate(self, values: list[Value | None]) -> Value | None:
        texts = [value if isinstance(value, str) else UNKNOWN for value in values]
        if values and isinstance(values[0], Place):
            rest = "".join(texts[1:])
            # Normalising has dropped any slash at the end of a folder's name.
            is_folder = values[0].path in self._program.layout.folders or "." not in values[0].path
            return place(values[0].path + ("/" if is_folder else "") + rest)
        return "".join(texts)

    def _fill(self, template: str, field: str, arguments: list[ast.expr]) -> Value | None:
        texts = re.split(field, template)
        values: list[Value | None] = [texts[0]] if texts[0] else []
        in_order = len(arguments) == len(texts) - 1 and not re.search(r"\{\w|%\(", template)
        for index, text in enumerate(texts[1:]):
            values += [self.value(arguments[index]) if in_order else None, text]
        return self._concatenate(values)
