"""The imports of one module."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from .guards import Guard, Guards


class Import(NamedTuple):
    """One module that a statement imports. `names` is what `from` takes of it.

    In a summary `module` is as written, leading dots and all. `Program` gives it absolute.
    """

    module: str
    line: int
    names: tuple[str, ...] = ()
    guard: Guard = Guard()

    def asks_for(self, name: str) -> bool:
        """Whether this imports a module, something inside it, or a name that may be it."""
        package, _, last = name.rpartition(".")
        return f"{self.module}.".startswith(f"{name}.") or (self.module == package and last in self.names)


def imports_of(guards: Guards) -> Iterator[Import]:
    for node, guard, _ in guards.statements:
        if isinstance(node, ast.Import):
            yield from (Import(alias.name, node.lineno, (), guard) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = tuple(alias.name for alias in node.names)
            yield Import("." * node.level + (node.module or ""), node.lineno, names, guard)


def absolute(written: str, package: str) -> str | None:
    """The module that a name with leading dots means inside a package; None if it climbs out of the top."""
    name = written.lstrip(".")
    if not (level := len(written) - len(name)):
        return name
    parts = package.rsplit(".", level - 1)
    if not package or len(parts) < level:
        return None
    return f"{parts[0]}.{name}" if name else parts[0]


def lineage(name: str) -> list[str]:
    """['a', 'a.b', 'a.b.c'] for 'a.b.c'."""
    parts = name.split(".")
    return [".".join(parts[:size]) for size in range(1, len(parts) + 1)]
