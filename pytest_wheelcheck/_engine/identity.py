"""Whether a wheel can be read, and which release it belongs to."""

from __future__ import annotations

from .._errors import WheelcheckError, hide_expected
from .._text import printable
from .._wheel.archive import DamagedArchive
from .._wheel.tags import WheelName
from .._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected


def is_readable(wheel: WheelFile) -> bool:
    """Return whether the wheel's archive, metadata and entry points can be read."""
    try:
        return wheel.metadata is not None and wheel.entry_points is not None
    except DamagedArchive:
        return False


def identity_of(wheel: WheelFile) -> WheelName:
    """Return the wheel's project name, version and tags."""
    if wheel.version is None:
        raise WheelcheckError(printable(f"{wheel.filename}: neither its name nor METADATA has a valid version"))
    return WheelName(wheel.name, wheel.version, wheel.tags)
