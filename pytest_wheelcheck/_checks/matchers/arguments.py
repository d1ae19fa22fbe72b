"""Checks on a matcher's arguments: a call that names nothing must not pass."""

from __future__ import annotations

from collections.abc import Iterable

from ..._errors import WheelcheckError, hide_expected

__tracebackhide__ = hide_expected


def strings(values: Iterable[object], what: str) -> tuple[str, ...]:
    """The values of an argument that takes several strings. A lone string counts as one."""
    found = []
    for value in [values] if isinstance(values, str) or not isinstance(values, Iterable) else values:
        if not isinstance(value, str) or not value.strip():
            unpack = "; put * before a list to pass its items" if isinstance(value, (list, tuple, set)) else ""
            raise WheelcheckError(f"{what} takes strings that are not empty, not {value!r}{unpack}")
        found.append(value)
    return tuple(found)


def at_least_one(values: Iterable[object], matcher: str, noun: str) -> tuple[str, ...]:
    """The positional arguments of a matcher that would check nothing without them."""
    if found := strings(values, f"{matcher}()"):
        return found
    raise WheelcheckError(f"{matcher}() needs at least one {noun}")
