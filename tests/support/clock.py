"""A clock for tests of timeouts, which runs out on an event and not after a number of seconds."""

import time
from types import SimpleNamespace

from pytest_wheelcheck._sources import process

# A timeout that never passes by itself during a test.
LONG_TIMEOUT = 500


def time_out_when(monkeypatch, condition):
    """Make `LONG_TIMEOUT` pass for a running command once the condition holds. Only `process` sees this clock."""

    def monotonic():
        return time.monotonic() + (2 * LONG_TIMEOUT if condition() else 0)

    monkeypatch.setattr(process, "time", SimpleNamespace(monotonic=monotonic))
    monkeypatch.setattr(process, "TICK", 0.02)
