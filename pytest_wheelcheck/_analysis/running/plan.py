"""The order of the imports, laid out so that the work which several modules share is done once.

Importing `a.b` imports `a` first, so `a.b` can start where `a` has ended. In the same way, modules that all begin
with `import numpy` can start where that has ended, and none of them can tell.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from importlib.util import resolve_name
from typing import NamedTuple

from ..._sources.installing.venv import Venv
from ..code.parsing.source import parse

# With fewer modules, the extra fork saves little.
_FEWEST_TO_SHARE = 3
_MOST_SHARED = 6


class Step(NamedTuple):
    """`name` is a module or `module:attribute`, and `after` the number of the step that it starts from.

    A step that `is_preparation` is not asked about: it only imports what those after it would import first.
    """

    name: str
    after: int
    is_preparation: bool = False


def parent_of(name: str) -> str:
    """What Python imports before a module or a `module:attribute`. Empty for a top-level module."""
    return name.partition(":")[0] if ":" in name else name.rpartition(".")[0]


def steps_for(venv: Venv, names: Iterable[str]) -> list[Step]:
    """For the names and the packages above them. Each step comes after the one that it starts from."""
    inside: dict[str, set[str]] = {}
    for name in names:
        while name:
            inside.setdefault(parent_of(name), set()).add(name)
            name = parent_of(name)
    steps: list[Step] = []

    def add(openings: dict[str, list[str]], after: int) -> None:
        groups: dict[str, dict[str, list[str]]] = {}
        for name, opening in openings.items():
            groups.setdefault(opening[0] if opening else "", {})[name] = opening[1:]
        for shared, group in groups.items():
            if shared and len(group) >= _FEWEST_TO_SHARE:
                steps.append(Step(shared, after, is_preparation=True))
                add(group, len(steps) - 1)
                continue
            for name in group:
                steps.append(Step(name, after))
                below = sorted(inside.get(name, ()))
                is_worth_it = len(below) >= _FEWEST_TO_SHARE
                add({each: _opening(venv, each) if is_worth_it else [] for each in below}, len(steps) - 1)

    add({name: [] for name in sorted(inside.get("", ()))}, -1)
    return steps


def _opening(venv: Venv, module: str) -> list[str]:
    """What a module imports before it does anything else. The standard library is cheap, and left out."""
    layout = venv.wheel.layout
    members = layout.modules.get(module, [])
    if len(members) != 1 or not members[0].endswith(".py"):
        return []
    try:
        tree = parse((venv.site_packages / layout.destination(members[0])[1]).read_bytes()).tree
        package = module if layout.is_package(module) else parent_of(module)
        names = dict.fromkeys(_leading_imports(venv, tree, package))
    except (OSError, ValueError, ImportError):
        return []
    # The packages above it have been imported already.
    new = (name for name in names if not f"{module}.".startswith(f"{name}."))
    return [name for name in new if name.partition(".")[0] not in sys.stdlib_module_names][:_MOST_SHARED]


def _leading_imports(venv: Venv, tree: ast.Module, package: str) -> Iterator[str]:
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            base = resolve_name("." * statement.level + (statement.module or ""), package)
            yield base
            submodules = (f"{base}.{alias.name}" for alias in statement.names)
            yield from (name for name in submodules if name in venv.wheel.layout.modules)
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):  # a docstring
            return
