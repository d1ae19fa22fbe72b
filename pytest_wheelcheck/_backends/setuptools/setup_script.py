"""The reader of setup.py. It parses the script and never runs it, so it knows only values that are written out."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from ..configuration import strings_in
from ..scripts import PARSE_ERRORS, parse_script
from .files_read import FileRead, files_read


class Trace(NamedTuple):
    """The files that a script reads, or the reason why the script could not be followed."""

    reads: list[FileRead]
    error: str | None


class SetupScript:
    """A parsed build script. If it does not parse, it is taken as empty."""

    def __init__(self, text: str) -> None:
        self._parse_error: str | None = None
        self.tree = ast.Module([], [])
        try:
            self.tree = parse_script(text)
        except PARSE_ERRORS as error:
            self._parse_error = str(error) or "it is nested too deeply"
        self._calls: list[ast.Call] = []
        self._assignments: dict[str, list[ast.expr]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Call):
                self._calls.append(node)
            elif isinstance(node, ast.Assign):
                for target in node.targets:
                    if isinstance(target, ast.Name):
                        self._assignments.setdefault(target.id, []).append(node.value)

    def calls(self, *functions: str) -> list[ast.Call]:
        """Return the calls of functions or methods with these names."""
        return [call for call in self._calls if _function_name(call) in functions]

    def has_setup_argument(self, name: str) -> bool:
        return any(self._keyword_values(call, name) for call in self.calls("setup"))

    def argument(self, call: ast.Call, name: str, position: int | None = None) -> Any:
        """Return an argument's value, or None unless it is a literal or a variable that is assigned a literal once."""
        given = self._keyword_values(call, name)
        if position is not None:
            given += call.args[position : position + 1]
        if given and isinstance(given[0], ast.Name):
            given = self._assigned(given[0].id)
        with suppress(ValueError, TypeError):
            if len(given) == 1:
                return ast.literal_eval(given[0])
        return None

    def keywords(self, call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
        """Yield a call's keyword arguments, including those of a `**options` whose dictionary is written out."""
        for keyword in call.keywords:
            if keyword.arg:
                yield keyword.arg, keyword.value
            elif isinstance(keyword.value, ast.Name):
                for dictionary in self._assigned(keyword.value.id):
                    yield from _entries(dictionary)
            else:
                yield from _entries(keyword.value)

    def literals(self, argument: str) -> Iterator[str]:
        """Yield the value of a keyword argument of setup(), in each call where that value is a literal constant.

        A variable is not followed, because a script may change it later, as in `version += ".dev0"`.
        """
        for call in self.calls("setup"):
            for keyword in call.keywords:
                if keyword.arg == argument and isinstance(keyword.value, ast.Constant):
                    with suppress(ValueError):  # str() refuses a number with too many digits.
                        yield str(keyword.value.value)

    @cached_property
    def trace(self) -> Trace:
        """The files that the script reads, compiles or installs by a literal path."""
        try:
            return Trace(files_read(self.tree), self._parse_error)
        except (ValueError, RecursionError) as error:
            return Trace([], str(error))

    def paths_it_may_write(self) -> list[str]:
        """Return the strings in the script that look like paths, except those that it reads or passes to setup()."""
        in_setup_arguments = self._nodes_in_setup_arguments()
        read_paths = {read.path for read in self.trace.reads}
        paths = []
        for node in ast.walk(self.tree):
            if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
                continue
            if "/" in node.value and node not in in_setup_arguments and node.value not in read_paths:
                paths.append(node.value)
        return paths

    def _nodes_in_setup_arguments(self) -> set[ast.AST]:
        """Return every node in the arguments of setup(), and in the values of the variables that are passed."""
        nodes: set[ast.AST] = set()
        for call in self.calls("setup"):
            for key, value in self.keywords(call):
                if key == "use_scm_version":
                    continue  # This argument names a file to write, and not a file to ship.
                expressions = self._assigned(value.id) if isinstance(value, ast.Name) else [value]
                for expression in expressions:
                    nodes.update(ast.walk(expression))
        return nodes

    def extensions(self) -> list[str]:
        """Return the names of the extension modules in the `ext_modules` argument of setup().

        The list is empty if the script has several calls of setup(), because we cannot tell which of them runs.
        """
        calls = self.calls("setup")
        if len(calls) != 1:
            return []
        names: list[str] = []
        followed_variables = set()
        stack = self._keyword_values(calls[0], "ext_modules")[::-1]
        while stack:
            node = stack.pop()
            if isinstance(node, (ast.List, ast.Tuple)):
                stack += reversed(node.elts)
            elif isinstance(node, ast.Name) and node.id not in followed_variables and self._is_constant(node.id):
                followed_variables.add(node.id)
                stack += self._assigned(node.id)
            elif isinstance(node, ast.Call) and _function_name(node) == "cythonize":
                stack += node.args[:1]
            elif isinstance(node, ast.Call) and _function_name(node) in ("Extension", "Pybind11Extension"):
                # An extension without sources is only there to give the wheel a platform tag.
                is_placeholder = self.argument(node, "sources", 1) in ([], ())
                if not is_placeholder:
                    names += strings_in([self.argument(node, "name", 0)])
        return names

    def _is_constant(self, name: str) -> bool:
        """Return whether a variable is assigned once, outside any condition, and no item is removed from it."""
        values = self._assigned(name)
        return len(values) == 1 and values[0] in self._top_level_values and name not in self._variables_with_removals

    @cached_property
    def _top_level_values(self) -> set[ast.expr]:
        return {node.value for node in self.tree.body if isinstance(node, ast.Assign)}

    @cached_property
    def _variables_with_removals(self) -> set[str]:
        names = set()
        for call in self.calls("remove", "pop", "clear"):
            owner = call.func
            while isinstance(owner, ast.Attribute):
                owner = owner.value
            if isinstance(owner, ast.Name):
                names.add(owner.id)
        return names

    def _keyword_values(self, call: ast.Call, name: str) -> list[ast.expr]:
        return [value for key, value in self.keywords(call) if key == name]

    def _assigned(self, name: str) -> list[ast.expr]:
        return self._assignments.get(name, [])


def _entries(dictionary: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    """Yield the keys and values of `{"key": value}` or `dict(key=value)`."""
    if isinstance(dictionary, ast.Dict):
        for key, value in zip(dictionary.keys, dictionary.values, strict=True):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                yield key.value, value
    elif isinstance(dictionary, ast.Call) and _function_name(dictionary) == "dict":
        for keyword in dictionary.keywords:
            if keyword.arg:
                yield keyword.arg, keyword.value


def _function_name(call: ast.Call) -> str:
    """Return the name of the called function, without its module or object: "setup" for `setuptools.setup()`."""
    if isinstance(call.func, ast.Name):
        return call.func.id
    if isinstance(call.func, ast.Attribute):
        return call.func.attr
    return ""
