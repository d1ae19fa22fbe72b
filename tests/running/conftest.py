import pytest

from support.index import index  # noqa: F401


@pytest.fixture(autouse=True)
def _loopback_only(index):  # noqa: F811
    """No test here reaches another index than its own."""
