"""Validates the arguments of matchers. A call that names nothing must not pass."""

from __future__ import annotations

from collections.abc import Iterable

from ..._analysis.compare.manifest import Ignores
from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected


def strings(values: Iterable[object], what: str) -> tuple[str, ...]:
    """Validate an argument that takes several strings, and return them. A single string counts as a list of one."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    validated = []
    for value in values:
        if not isinstance(value, str) or not value.strip():
            unpack = "; put * before a list to pass its items" if isinstance(value, (list, tuple, set)) else ""
            raise WheelcheckError(f"{what} takes strings that are not empty, not {value!r}{unpack}")
        validated.append(value)
    return tuple(validated)


def at_least_one(values: Iterable[object], matcher: str, noun: str) -> tuple[str, ...]:
    """Validate a matcher's positional arguments. Without any it would check nothing, so that is an error."""
    if validated := strings(values, f"{matcher}()"):
        return validated
    raise WheelcheckError(f"{matcher}() needs at least one {noun}")


def ignores(files: Iterable[str], metadata: Iterable[str] = ()) -> Ignores:
    """Validate the `ignore_files` and `ignore_metadata` arguments of a comparison."""
    return Ignores(strings(files, "ignore_files"), strings(metadata, "ignore_metadata"))


def require_file(wheel: WheelFile, name: str) -> WheelFile:
    """Return the wheel, or raise if its dist-info folder lacks this file.

    An absent file would be read as empty, and a check on it could pass by mistake.
    """
    if not wheel.has(name):
        raise WheelcheckError(printable(f"{wheel.filename} has no {wheel.in_dist_info(name)}"))
    return wheel
