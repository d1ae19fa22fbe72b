"""All that the rules want to know of one module, as plain data."""

from __future__ import annotations

from typing import NamedTuple

from .guards import Guards
from .imports import Import, imports_of
from .parsing import Parsed, Unread, parse


class ModuleSummary(NamedTuple):
    """It follows from the module's bytes alone, since it is cached by their hash: no name or path goes into it.

    A field may be of any type that `plain` can store.
    """

    imports: tuple[Import, ...] = ()
    unread: tuple[Unread, ...] = ()
    # The files that the module uses.
    paths: tuple[str, ...] = ()


def summarise(source: bytes) -> ModuleSummary:
    try:
        return _summary_of(parse(source))
    except RecursionError:
        return ModuleSummary(unread=(Unread(1, "it is nested too deeply"),))


def _summary_of(parsed: Parsed) -> ModuleSummary:
    guards = Guards(parsed.tree)
    return ModuleSummary(
        imports=tuple(imports_of(guards)),
        unread=parsed.unread,
        paths=(),  # from parsed.tree, parsed.text and guards
    )
