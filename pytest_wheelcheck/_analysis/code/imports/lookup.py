"""Whether a module plainly lacks a name."""

from __future__ import annotations

from ..program import Program

_NEVER_LACKING = frozenset(["*", "__file__", "__path__", "__name__", "__doc__", "__package__", "__spec__"])
_BINDS_NOTHING_OF_OURS = ("__future__", "typing")


def lacking(program: Program, module: str, names: set[str], before: int | None = None) -> set[str]:
    """Those names that nothing in a module binds, or nothing before a line. In doubt, a name is there."""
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
        for found in program.imports(current):
            if found.line >= end:
                continue
            # To import a name from the very module that is asked about does not make it.
            if found.module != module:
                bound.update(set(found.names).difference(found.unbound))
            if "*" not in found.names or found.module in (module, *_BINDS_NOTHING_OF_OURS):
                continue
            if found.module not in program.modules:
                return set()
            bound.update(name for name in names if program.has(f"{found.module}.{name}"))
            if found.module not in seen:
                seen.add(found.module)
                queue.append(found.module)
        if "__getattr__" in bound or "any-name" in summary.namespace.traits or len(program.layout.modules[current]) > 1:
            return set()
        names -= bound
    return names
