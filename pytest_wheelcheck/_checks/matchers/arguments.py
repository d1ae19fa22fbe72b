"""Checks on a matcher's arguments: a call that names nothing must not pass."""

from __future__ import annotations

from collections.abc import Iterable

from ..._analysis.compare.manifest import Ignores
from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.wheelfile import WheelFile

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


def ignores(files: Iterable[str], metadata: Iterable[str] = ()) -> Ignores:
    """The `ignore_files` and `ignore_metadata` of a comparison."""
    return Ignores(strings(files, "ignore_files"), strings(metadata, "ignore_metadata"))


def having(wheel: WheelFile, name: str) -> WheelFile:
    """The wheel, if its dist-info folder has this file. An absent one would read as empty, and prove nothing."""
    if not wheel.has(name):
        raise WheelcheckError(printable(f"{wheel.filename} has no {wheel.in_dist_info(name)}"))
    return wheel
