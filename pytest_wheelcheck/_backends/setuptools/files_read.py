"""Finds the files that a setup.py reads, compiles or installs by a literal path.

This part of `SetupScript` follows only the code that runs: the top level, and the script's functions that it calls.
"""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterable
from typing import NamedTuple

_DEEPEST_CALL = 4
_MOST_CALLS = 2_000
_OPENING_FUNCTIONS = ("open", "io.open", "codecs.open", "tokenize.open", "runpy.run_path", "run_path")
_FILE_METHODS = ("read_text", "read_bytes", "open", "write_text", "write_bytes")
# These functions return another spelling of the same path.
_SAME_PATH_FUNCTIONS = ("abspath", "realpath", "normpath", "str", "fspath", "convert_path", "resolve", "absolute")
_JOINING_FUNCTIONS = ("join", "Path", "PurePath", "joinpath")

# This maps each variable whose value is known to that string or path.
Values = dict[str, str]


class FileRead(NamedTuple):
    """A file that setup.py reads.

    `is_guarded` is true if the script may succeed without the file, for example because the read is in an `if` or a
    `try`.
    """

    path: str
    line: int
    is_guarded: bool


def files_read(tree: ast.Module) -> list[FileRead]:
    """Return the files that the script reads and does not write. Paths are relative to the script's folder."""
    tracer = _Tracer(tree)
    tracer.run(tree.body, tracer.globals, is_guarded=False)
    return [read for read in tracer.reads if read.path not in tracer.written]


class _Tracer:
    """Walks the statements in the order in which they run, and tracks the variables that hold paths."""

    def __init__(self, tree: ast.Module) -> None:
        self.globals: Values = {"__file__": "setup.py"}
        self.reads: list[FileRead] = []
        self.written: set[str] = set()
        self._functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
        self._call_stack: list[str] = []
        self._calls_followed = 0

    def run(self, nodes: Iterable[ast.AST], values: Values, *, is_guarded: bool) -> None:
        """Trace the nodes in order. `is_guarded` says that they may be skipped, or that their errors are caught."""
        for node in nodes:
            if isinstance(node, ast.FunctionDef) and self._call_stack:
                self._functions.setdefault(node.name, node)
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)):
                continue
            self.run(ast.iter_child_nodes(node), values, is_guarded=is_guarded or _is_guard(node))
            if isinstance(node, ast.Call):
                self._call(node, values, is_guarded=is_guarded)
            elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For)):
                self._assign(node, values, is_guarded=is_guarded)
            # The statements after `if ...: return` may not run.
            is_early_exit = isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return)
            is_guarded = is_guarded or is_early_exit

    def _assign(
        self, node: ast.Assign | ast.AnnAssign | ast.AugAssign | ast.For, values: Values, *, is_guarded: bool
    ) -> None:
        """Record a variable's path. Forget it if the new value is unknown, or is assigned only under a condition."""
        value = _path(node.value, values) if isinstance(node, (ast.Assign, ast.AnnAssign)) else None
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for target in targets:
            if not isinstance(target, ast.Name):
                continue
            if value is None or (is_guarded and target.id in values):
                values.pop(target.id, None)
            else:
                values[target.id] = value

    def _call(self, call: ast.Call, values: Values, *, is_guarded: bool) -> None:
        """Enter a function of the script, or record the files in a call such as open(), Extension() or setup()."""
        name = ast.unparse(call.func)
        if name in self._functions:
            self._enter(self._functions[name], call, values, is_guarded=is_guarded)
        elif name in _OPENING_FUNCTIONS:
            is_write = _may_write(call, call.args[1:2])
            files = call.args[:1] or _keyword_values(call, "file")
            for file in files:
                self._record(file, call, values, is_write=is_write, is_guarded=is_guarded)
        elif isinstance(call.func, ast.Attribute) and call.func.attr in _FILE_METHODS:
            method = call.func.attr
            is_write = _may_write(call, call.args[:1]) if method == "open" else method.startswith("write")
            self._record(call.func.value, call, values, is_write=is_write, is_guarded=is_guarded)
        elif name.endswith("Extension"):
            for source in _items(_keyword_values(call, "sources") + call.args[1:2]):
                self._record(source, call, values, is_write=False, is_guarded=is_guarded)
        elif name.rpartition(".")[2] == "setup":
            # The script's own commands may generate these files before they are installed.
            may_be_generated = bool(_keyword_values(call, "cmdclass"))
            for file in _files_to_install(call):
                self._record(file, call, values, is_write=False, is_guarded=is_guarded or may_be_generated)

    def _enter(self, function: ast.FunctionDef, call: ast.Call, values: Values, *, is_guarded: bool) -> None:
        """Follow a call into a function of the script, with its arguments as variables."""
        if function.name in self._call_stack or len(self._call_stack) >= _DEEPEST_CALL:
            return
        self._calls_followed += 1
        if self._calls_followed > _MOST_CALLS:
            raise ValueError(f"it calls its own functions more than {_MOST_CALLS:,} times")
        parameters = [parameter.arg for parameter in function.args.args]
        # A nested function can use the variables of the function around it. For simplicity, every called function is
        # given its caller's variables, since a function that is not nested does not refer to them.
        visible = self.globals | values
        local_values = {name: value for name, value in visible.items() if name not in parameters}
        for name, node in _bound_arguments(function, call).items():
            path = _path(node, values)
            if path is not None:
                local_values[name] = path
        if function.args.vararg:
            # In a function such as `def read(*parts)`, the parts are almost always joined into one path.
            path = _joined(call.args[len(parameters) :], values)
            if path is not None:
                local_values[function.args.vararg.arg] = path
        self._call_stack.append(function.name)
        self.run(function.body, local_values, is_guarded=is_guarded)
        self._call_stack.pop()

    def _record(self, node: ast.expr, call: ast.Call, values: Values, *, is_write: bool, is_guarded: bool) -> None:
        """Record a read or a write of the path that `node` stands for, unless it is absolute, a URL or a glob."""
        path = _path(node, values)
        if not path or path.startswith(("/", "~")) or ":" in path or "*" in path:
            return
        if is_write:
            self.written.add(posixpath.normpath(path))
        else:
            self.reads.append(FileRead(posixpath.normpath(path), call.lineno, is_guarded))


def _bound_arguments(function: ast.FunctionDef, call: ast.Call) -> dict[str, ast.expr]:
    """Map the function's parameters to the call's arguments, or else to their defaults."""
    parameters = [parameter.arg for parameter in function.args.args]
    # The defaults belong to the last parameters.
    arguments = dict(zip(reversed(parameters), reversed(function.args.defaults), strict=False))
    arguments.update(zip(parameters, call.args, strict=False))
    for keyword in call.keywords:
        if keyword.arg:
            arguments[keyword.arg] = keyword.value
    return arguments


def _files_to_install(setup_call: ast.Call) -> list[ast.expr]:
    """Return the files that a call of setup() lists in `scripts` and `data_files`."""
    file_lists = _keyword_values(setup_call, "scripts")
    for pair in _items(_keyword_values(setup_call, "data_files")):
        if isinstance(pair, ast.Tuple):  # A pair is (folder, [file, ...]).
            file_lists += pair.elts[1:]
    return _items(file_lists)


def _keyword_values(call: ast.Call, name: str) -> list[ast.expr]:
    return [keyword.value for keyword in call.keywords if keyword.arg == name]


def _items(nodes: Iterable[ast.expr]) -> list[ast.expr]:
    """Return the items of those nodes that are list or tuple literals."""
    items = []
    for node in nodes:
        if isinstance(node, (ast.List, ast.Tuple)):
            items += node.elts
    return items


def _is_guard(node: ast.AST) -> bool:
    """Return whether the code inside a node may be skipped, or may fail without stopping the script."""
    if isinstance(node, ast.If):
        return "__name__" not in ast.unparse(node.test)
    if isinstance(node, ast.With):
        return any("suppress(" in ast.unparse(item) for item in node.items)
    if getattr(node, "handlers", None):  # This is a `try` with `except` or `except*`.
        return True
    return isinstance(node, (ast.IfExp, ast.BoolOp, ast.While, ast.For, ast.Match))


def _may_write(call: ast.Call, positional_mode: list[ast.expr]) -> bool:
    """Return whether a call of `open` may write: it has a mode, and that is not a literal that starts with "r"."""
    for mode in positional_mode + _keyword_values(call, "mode"):
        is_for_reading = isinstance(mode, ast.Constant) and str(mode.value).startswith("r")
        if not is_for_reading:
            return True
    return False


def _path(node: ast.expr | None, values: Values) -> str | None:
    """Return the path that an expression stands for, relative to the script's folder, or None if it is unknown."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else None
    if isinstance(node, ast.Name):
        return values.get(node.id)
    if isinstance(node, ast.Starred):
        return _path(node.value, values)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        return _joined([node.left, node.right], values)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _concatenated([node.left, node.right], values)
    if isinstance(node, ast.JoinedStr):
        return _concatenated(node.values, values)
    if isinstance(node, ast.FormattedValue) and node.format_spec is None and node.conversion == -1:
        return _path(node.value, values)
    if isinstance(node, ast.Attribute) and node.attr == "parent":
        return _parent(_path(node.value, values))
    if isinstance(node, ast.Call):
        return _path_of_call(node, values)
    return None


def _path_of_call(call: ast.Call, values: Values) -> str | None:
    """Return the path that a call such as `os.path.join(here, "README")` gives, or None if it is unknown."""
    *owner, name = ast.unparse(call.func).split(".")
    arguments = list(call.args)
    if isinstance(call.func, ast.Attribute) and name in ("joinpath", "resolve", "absolute", "with_name"):
        arguments.insert(0, call.func.value)
    is_join_of_strings = name == "join" and owner and owner[-1] not in ("path", "osp", "op")
    if not arguments or is_join_of_strings:
        return None
    if name in _SAME_PATH_FUNCTIONS:
        return _path(arguments[0], values)
    if name in _JOINING_FUNCTIONS:
        return _joined(arguments, values)
    if name == "dirname":
        return _parent(_path(arguments[0], values))
    if name == "with_name" and len(arguments) == 2:
        folder, base = _parent(_path(arguments[0], values)), _path(arguments[1], values)
        return None if folder is None or base is None else posixpath.join(folder, base)
    return None


def _joined(nodes: list[ast.expr], values: Values) -> str | None:
    parts = _all_paths(nodes, values)
    return None if parts is None else posixpath.join("", *parts)


def _concatenated(nodes: list[ast.expr], values: Values) -> str | None:
    parts = _all_paths(nodes, values)
    return None if parts is None else "".join(parts)


def _all_paths(nodes: list[ast.expr], values: Values) -> list[str] | None:
    """Return the path of each expression, or None if any of them is unknown."""
    paths = []
    for node in nodes:
        path = _path(node, values)
        if path is None:
            return None
        paths.append(path)
    return paths


def _parent(path: str | None) -> str | None:
    return None if path is None else posixpath.normpath(posixpath.join(path, ".."))
