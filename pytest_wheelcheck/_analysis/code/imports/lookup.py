"""Finds the names that a module certainly does not have."""

from __future__ import annotations

from ..program import Program

# Python sets these names on modules itself, and a star import never fails for want of a name.
_NEVER_LACKING = frozenset(["*", "__file__", "__path__", "__name__", "__doc__", "__package__", "__spec__"])
# `from typing import *` and the like are ignored, since they cannot define a name that the wheel's code should have.
_BINDS_NOTHING_OF_OURS = ("__future__", "typing")


def lacking(program: Program, module: str, names: set[str], before: int | None = None) -> set[str]:
    """Return the names that a module certainly does not bind, or does not bind before the line `before`.

    Star imports are followed. If the module may bind names in a way that cannot be followed, the result is empty.
    """
    names = names - _NEVER_LACKING
    queue, seen = [module], {module}
    for current in queue:
        if not names:
            break
        end = before if before and current == module else float("inf")
        summary = program.summary(current)
        if summary.unread:
            return set()
        bound = {name for name, line in summary.namespace.names.items() if line < end}
        for statement in program.imports(current):
            if statement.line >= end:
                continue
            # An import from the very module that is being searched defines nothing new. For example,
            # `from . import name` in a package's __init__.py works only if the name already exists or is a submodule.
            if statement.module != module:
                bound.update(set(statement.names).difference(statement.unbound))
            if "*" not in statement.names or statement.module in (module, *_BINDS_NOTHING_OF_OURS):
                continue
            if statement.module not in program.modules:
                return set()
            bound.update(name for name in names if program.has(f"{statement.module}.{name}"))
            if statement.module not in seen:
                seen.add(statement.module)
                queue.append(statement.module)
        has_another_file = len(program.layout.modules[current]) > 1  # An extension may be imported in its place.
        if "__getattr__" in bound or "any-name" in summary.namespace.traits or has_another_file:
            return set()
        names -= bound
    return names
