"""Whether a wheel installs on a target that is named as cibuildwheel names its builds."""

from __future__ import annotations

from ..._wheel.pythons import allows
from ..._wheel.selectors import Identifier
from ..._wheel.wheelfile import WheelFile


def covers(wheel: WheelFile, target: Identifier) -> bool:
    """Whether an installer on the target would take the wheel."""
    return allows(wheel.metadata.requires_python, target.interpreter.version) and any(map(target.takes, wheel.tags))
