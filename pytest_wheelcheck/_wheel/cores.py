"""How many cores one wheel's check may use."""

from __future__ import annotations

import os
import sys

_MOST_CORES = 4


def cores_for(jobs: int) -> int:
    """Return how many threads or processes to use for this many independent jobs."""
    if sys.platform in ("emscripten", "wasi"):  # these can start neither threads nor processes
        return 1
    return min(jobs, os.cpu_count() or 1, _MOST_CORES)
