"""What is known of an environment that a wheel was installed into."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..._errors import WheelcheckError
from ..._wheel.wheelfile import WheelFile
from ..origin import Progress


@dataclass(frozen=True, eq=False)
class Venv:
    """`work` holds the environment and all that running it leaves. `markers` are the interpreter's, as in PEP 508."""

    wheel: WheelFile
    work: Path
    python: Path
    site_packages: Path
    markers: Mapping[str, str]
    extras: frozenset[str]
    has_dependencies: bool
    progress: Progress


class CannotRunHere(WheelcheckError):
    """The wheel is for another platform or Python."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message, reason)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])


class Unresolvable(WheelcheckError):
    """Every index has answered, and nothing that they have meets the wheel's requirements."""
