"""Editable wheels (PEP 660), which point at a checkout and hold none of what users get."""

from __future__ import annotations

import re
from contextlib import suppress
from fnmatch import fnmatchcase

from packaging.utils import canonicalize_name

from .. import _limits
from .._errors import WheelcheckError, hide_expected
from .._text import printable
from .._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected


def refuse_editable(wheel: WheelFile, advice: str) -> None:
    """Raise if the wheel is editable. The error's message ends with `advice`."""
    sign = None
    with suppress(WheelcheckError):  # The rules report a wheel that cannot be read.
        sign = _editable_sign(wheel)
    if sign:
        raise WheelcheckError(
            printable(
                f"{wheel.filename} is an editable wheel ({sign}): it points at a checkout, and is not what users get. "
                f"{advice}."
            )
        )


def _editable_sign(wheel: WheelFile) -> str | None:
    """Return what shows that the wheel is editable. PEP 660 defines no marker, so each backend has its own."""
    if "-0.editable-" in wheel.filename:
        return "its name says so"
    at_root = [name for name in wheel.archive.files if "/" not in name]
    for name in at_root:
        if "editable" in name and _is_editable_file(name):
            return f"it has {name}"
        if name.endswith(".pth") and _is_editable_pth(wheel, name):
            return f"{name} names a folder outside it"
    return None


def _is_editable_file(name: str) -> bool:
    """Return whether some backend puts a file of this name in its editable wheels."""
    from .._backends import EDITABLE_FILES

    return any(fnmatchcase(name, glob) for glob in EDITABLE_FILES)


def _is_editable_pth(wheel: WheelFile, name: str) -> bool:
    """Return whether a .pth file holds an absolute path, and the wheel lacks the project's own modules."""
    pth_content = wheel.archive.read(name, _limits.METADATA_SIZE)
    has_absolute_path = re.search(rb"(?m)^(/|[A-Za-z]:[/\\]|\\\\)", pth_content)
    if not has_absolute_path:
        return False
    # An editable wheel may contain a generated _version.py or an extension module inside a package's folder. But an
    # __init__.py or a top-level module shows that the wheel has the project's code, and is not editable.
    for path in wheel.layout.site:
        is_top_level_module = "/" not in path and path.endswith(".py")
        if is_top_level_module or path.endswith("/__init__.py"):
            return False
    if not wheel.layout.modules:
        return True
    return canonicalize_name(name.removesuffix(".pth").strip("_")) == wheel.name
