"""Decides whether a wheel installs on a target that is named as a cibuildwheel build is, such as cp312-win_amd64."""

from __future__ import annotations

from ..._wheel.pythons import allows
from ..._wheel.selectors import Identifier
from ..._wheel.wheelfile import WheelFile


def covers(wheel: WheelFile, target: Identifier) -> bool:
    """Return whether an installer on the target would take the wheel."""
    if not allows(wheel.metadata.requires_python, target.interpreter.version):
        return False
    return any(target.takes(tag) for tag in wheel.tags)
