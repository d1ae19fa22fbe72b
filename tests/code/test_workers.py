import os
import sys

import pytest

from pytest_wheelcheck._analysis.code import store, workers
from pytest_wheelcheck._analysis.code.program import program_of
from pytest_wheelcheck._analysis.code.summary import summarise
from pytest_wheelcheck._wheel.wheelfile import WheelFile
from support.wheels import make_wheel

FILES = {
    "demo/__init__.py": "from . import café",
    "demo/café.py": "try:\n    import yaml\nexcept ImportError:\n    yaml = None\nopen(__file__ + '.json')",
    "demo/broken.py": "def (",
    "demo/new.py": "match 1:\n    case _: pass",
}
EXPECTED = {path: summarise(text.encode()) for path, text in FILES.items()}


@pytest.fixture
def parsed_here(monkeypatch, tmp_path):
    """The sources that this process parses, where any wheel is large enough for workers."""
    sources = []
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(workers, "_BYTES_FOR_EACH_WORKER", 1)
    monkeypatch.setattr(store, "summarise", lambda source, *rest: sources.append(source) or summarise(source, *rest))
    return sources


def summaries(path):
    wheel = WheelFile(path)
    program = program_of(wheel)
    return {program.modules[name].path: summary for name, summary in program.summaries.items()}


def test_workers_give_the_same_summaries_and_they_are_cached(tmp_path, parsed_here, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wheel = make_wheel(tmp_path, FILES).relative_to(tmp_path)
    assert summaries(wheel) == EXPECTED
    monkeypatch.setattr(workers, "_run_workers", lambda *_: pytest.fail("nothing is left to parse"))
    assert summaries(wheel) == EXPECTED
    assert parsed_here == []


def test_a_worker_imports_nothing_from_the_users_folder(tmp_path, parsed_here, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert summaries(make_wheel(tmp_path, FILES)) == EXPECTED
    assert parsed_here == []


def test_workers_that_cannot_start_only_cost_time(tmp_path, parsed_here, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert summaries(make_wheel(tmp_path, FILES)) == EXPECTED
    assert len(parsed_here) == len(FILES)


def test_what_a_worker_leaves_unfinished_is_parsed_here(tmp_path, parsed_here, monkeypatch):
    def run_and_cut_short(wheel, shares, oldest, run=workers._run_workers):
        run(wheel, shares, oldest)
        output = next(iter(shares)).with_suffix(".out")
        output.write_bytes(output.read_bytes()[:-10])

    monkeypatch.setattr(workers, "_run_workers", run_and_cut_short)
    assert summaries(make_wheel(tmp_path, FILES)) == EXPECTED
    assert len(parsed_here) == 1
