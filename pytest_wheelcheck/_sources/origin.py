"""Where a wheel came from, and what is known of it besides its contents."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Origin(NamedTuple):
    """Where a wheel came from. For a wheel that we built, `checkout` and `sdist` are what it was built from."""

    description: str = ""
    log: Path | None = None
    checkout: Path | None = None
    sdist: Path | None = None
    # The file is our repacking of an installed distribution, so its size and hash are not those of the original.
    installed: bool = False
    # The patterns of the build setting `include`. They name files that git does not track, but that are meant to ship.
    include: tuple[str, ...] = ()
    log_was_named: bool = False  # The user gave the log, for a wheel that was built elsewhere.
    by_tox: bool = False  # tox made the wheel from `checkout`, or made the sdist that we built it from.

    @property
    def is_for_testing(self) -> bool:
        """Whether wheelcheck or tox built the wheel from a checkout, so that it is only tested and never uploaded."""
        return self.checkout is not None

    @property
    def was_built(self) -> bool:
        """Whether wheelcheck built the wheel."""
        return self.log is not None and not self.log_was_named


Found = tuple[Path, Origin]  # A wheel file on disk, and where it came from.
Progress = Callable[[str], object]  # A function that shows a line of progress to the user.
