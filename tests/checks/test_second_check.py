"""A large wheel is not read twice, and no finding is lost by that."""

import os
import random

import pytest

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._wheel.archive import Archive
from support.projects import write_files
from support.verdicts import command, refuses
from support.wheels import make_wheel

FILES = {"demo/__init__.py": "import demo.a", "demo/a.py": "", "demo/big.bin": random.Random(0).randbytes(2**20)}


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def rules_of(path):
    return [finding.rule for finding in Wheel(path).check()]


def test_what_has_passed_is_not_read_again(tmp_path, monkeypatch):
    path = make_wheel(tmp_path, FILES)
    first = command("check", path)
    read, chunks = [], Archive.chunks
    monkeypatch.setattr(Archive, "chunks", lambda self, info, *more: read.append(info) or chunks(self, info, *more))
    assert command("check", path) == first
    assert "big.bin" not in str(read)


def test_a_note_is_repeated_without_reading_and_can_still_be_ignored(tmp_path, monkeypatch):
    files = FILES | {"demo/a.pyi": "from .gone import Shape"}
    path = make_wheel(tmp_path, files)
    write_files(tmp_path, {"quiet.toml": 'per-file-ignores = {"**" = ["stub-broken"]}'})
    assert "stub-broken]" not in command("check", path, "--config", "quiet.toml").out
    read, chunks = [], Archive.chunks
    monkeypatch.setattr(Archive, "chunks", lambda self, info, *more: read.append(info) or chunks(self, info, *more))
    second = command("check", path, "--format", "json")
    assert "demo.gone is not in the wheel" in second.out
    assert "big.bin" not in str(read)
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "empty"))
    assert command("check", path, "--format", "json") == second


def test_a_note_that_shows_a_secret_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "made_up_0123456789")
    assert "stub-broken" in rules_of(make_wheel(tmp_path, FILES | {"demo/a.pyi": "import demo.made_up_0123456789"}))
    (passes,) = (tmp_path / "cache").rglob("passes.json")
    assert "made_up" not in passes.read_text()


@pytest.mark.parametrize("damage", ["", "[1]", '{"missing-module": 1}', '{"missing-module": [[]]}'])
def test_damaged_passes_are_not_used(tmp_path, damage):
    path = make_wheel(tmp_path, FILES | {"demo/a.py": None})
    assert rules_of(path) == ["missing-module"]
    (passes,) = (tmp_path / "cache").rglob("passes.json")
    passes.write_text(damage)
    assert rules_of(path) == ["missing-module"]


def test_a_finding_is_found_again(tmp_path):
    path = make_wheel(tmp_path, FILES | {"demo/a.py": None})
    assert rules_of(path) == rules_of(path) == ["missing-module"]


def test_a_changed_byte_is_seen_whatever_the_files_time(tmp_path):
    path = make_wheel(tmp_path, FILES)
    assert rules_of(path) == []
    before, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rules_of(path) == ["zip-corrupt"]


def test_a_wheel_that_is_replaced_during_a_run_inherits_no_passes(tmp_path):
    wheel = Wheel(make_wheel(tmp_path, FILES))
    wheel.assert_record_valid()
    make_wheel(tmp_path / "next", FILES | {"demo/.env": "API_KEY=made-up-0123456789"}).replace(wheel.path)
    assert "was replaced while it was being checked" in refuses(wheel.check)
    assert rules_of(wheel.path) == ["secret-file"]


def test_what_an_ignore_hid_is_no_pass(tmp_path):
    path = make_wheel(tmp_path, FILES | {"demo/.DS_Store": "x"})
    write_files(tmp_path, {"quiet.toml": 'per-file-ignores = {"**" = ["junk-file"]}'})
    assert command("check", path, "--config", "quiet.toml").status == 0
    assert command("check", path).status == 1


def test_a_pass_without_the_source_says_nothing_of_one_with_it(tmp_path):
    path = make_wheel(tmp_path, FILES)
    source = write_files(tmp_path / "source", FILES | {"demo/py.typed": ""})
    assert command("check", path).status == 0
    assert "py-typed-missing" in command("check", path, "--source", source).out
