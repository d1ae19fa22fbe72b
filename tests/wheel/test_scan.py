import os

from pytest_wheelcheck._wheel import scan
from pytest_wheelcheck._wheel.archive import Archive


def test_threads_give_the_same_results_in_the_same_order(made, monkeypatch):
    archive = Archive(made({f"demo/{size}.bin": bytes(size) for size in (600_000, 10, 900_000, 700_000)}).path)
    alone = scan.scan(archive, {})
    monkeypatch.setattr(scan, "_BYTES_FOR_EACH_THREAD", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    assert list(scan.scan(archive, {}).items()) == list(alone.items())
