"""Sets up memory management for a process of our own, which makes and frees one syntax tree after another."""

from __future__ import annotations

import atexit
import gc

_LARGE_BLOCK = 16 * 2**20


def tune_for_parsing() -> None:
    """Spend less time on managing memory. This affects the whole process, so the pytest plugin must not call it."""
    # A check makes almost no reference cycles, so frequent garbage collections, and the last one at exit, would only
    # cost time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # glibc would give the memory of each tree back to the system, and fetch it again for the next. Once it has freed a
    # large block, it keeps up to twice that size for reuse. See M_MMAP_THRESHOLD in mallopt(3).
    bytes(_LARGE_BLOCK)
