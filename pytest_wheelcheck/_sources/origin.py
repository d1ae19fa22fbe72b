"""Where a wheel came from, and what is known of it besides its contents."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Origin:
    """`checkout` and `sdist` are the earlier stages of a wheel that we built."""

    description: str = ""
    log: Path | None = None
    checkout: Path | None = None
    sdist: Path | None = None
    # The file is our repacking of an installed distribution, so its size and hash are not those of the original.
    installed: bool = False


Found = tuple[Path, Origin]
Progress = Callable[[str], object]
