"""What a statement does with the paths in it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Literal

from . import paths
from .paths import Evaluator, Place
from .source import SourceCode, Statement, last_name

_TESTS_OR_WRITES = (
    r"exist|^_*is_?(file|dir)|^access$|mkdir|makedir|ensure|write|save|dump|touch|unlink|remove|rmtree|rmdir|rename"
    r"|download|retrieve|^to_|export|create|generate|extract|filehandler|basicconfig|lock|connect|cache|dotenv"
)
_READS = (
    r"^open_|read|load|parse|^from_?|listdir|scandir|iterdir|^c?dll$|^copy|staticfiles|templates$|fileconfig"
    r"|send_file|^fileresponse$|^q?(icon|pixmap)$"
)
_SEARCHES = ("glob", "iglob", "rglob", "walk")

Action = Literal["reads", "names", "provides"]


def places(
    evaluator: Evaluator, node: ast.AST, above: tuple[ast.AST, ...]
) -> Iterator[tuple[ast.AST, Place, tuple[ast.AST, ...]]]:
    """The outermost expressions that are paths, each with the nodes above it."""
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return
    if isinstance(node, ast.expr) and (found := evaluator.path(node)):
        yield node, found, above
    else:
        for child in ast.iter_child_nodes(node):
            yield from places(evaluator, child, (*above, node))


def action_on(evaluator: Evaluator, node: ast.AST, above: tuple[ast.AST, ...], readers: set[str]) -> Action:
    """What a statement does with a path in it. 'provides' is all that shows the path need not be shipped."""
    if isinstance(node, ast.Call):
        name = last_name(node.func)
        if name in paths.RESOURCE_PROBES:
            return "provides"
        if name in paths.RESOURCE_READERS or name == "PackageLoader" or name in readers:
            return "reads"
    if any(isinstance(each, ast.IfExp | ast.BoolOp | ast.Compare | ast.Assert) for each in above):
        return "provides"
    parent = above[-1]
    if isinstance(parent, ast.keyword) and re.search(_TESTS_OR_WRITES, parent.arg or ""):
        return "provides"
    call = above[-2] if isinstance(parent, ast.Attribute | ast.keyword) else parent
    if not isinstance(call, ast.Call):
        return "names"
    name = last_name(call.func).lower()
    if name.endswith("open") or last_name(call.func).endswith("File"):
        modes = [*call.args[0 if isinstance(parent, ast.Attribute) else 1 :][:1]]
        modes += [each.value for each in call.keywords if each.arg == "mode"]
        return "reads" if all(evaluator.text(mode)[:1] == "r" for mode in modes) else "provides"
    if re.search(_TESTS_OR_WRITES, name) or (name.startswith(("copy", "move")) and node not in call.args[:1]):
        return "provides"
    return "reads" if re.search(_READS, name) or name in _SEARCHES else "names"


def insists(source: SourceCode, statement: Statement, tree: ast.stmt) -> bool:
    """Whether a statement tests for files only to fail without them."""
    code = source.code_of(statement)
    if not re.search(r"exists\(|is_?(file|dir)\(", code):
        return False
    if isinstance(tree, ast.Assert):
        return not re.search(r"\b(not|or)\b", code)
    following = source.first_in(statement) if code.startswith("if not ") and " and " not in code else None
    return following is not None and source.code_of(following).startswith("raise ")
