"""What is known of an environment that a wheel was installed into."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..._wheel.wheelfile import WheelFile
from ..origin import Progress


class InstallRequest(NamedTuple):
    """The arguments of `Wheel.install`, not yet checked. A path in `python` or `packages` is relative to `root`."""

    root: Path
    python: object = None
    extras: Collection[str] = ()
    dependencies: object = "newest"
    packages: object = ()


@dataclass(frozen=True, eq=False)
class Venv:
    """A virtual environment that has the wheel installed.

    The folder `work` holds the environment and the files of the commands that run in it. `markers` are the
    interpreter's environment markers (PEP 508).
    """

    wheel: WheelFile
    work: Path
    python: Path
    site_packages: Path
    markers: Mapping[str, str]
    extras: frozenset[str]
    progress: Progress
    remove: Callable[[], None]
