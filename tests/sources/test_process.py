"""Ending a program and its children, on every system. A process is known to live by the lock that it holds."""

import os
import subprocess
import sys
import time

import pytest
from filelock import FileLock, Timeout

from pytest_wheelcheck import BuildError
from pytest_wheelcheck._sources import process
from support.clock import LONG_TIMEOUT, time_out_when
from support.projects import write_files

# Each generation starts the next. The second then ends, which leaves the third an orphan.
FAMILY = """\
import os, pathlib, subprocess, sys, time, filelock
name, *younger = sys.argv[1:]
if younger:
    subprocess.Popen([sys.executable, __file__, *younger])
if name != "brief":
    with filelock.FileLock(name + ".lock"):
        pathlib.Path(name + ".ready").touch()
        while os.path.exists("hold"):
            time.sleep(0.02)
"""
MEMBERS = ["parent", "orphan"]


@pytest.fixture
def family(tmp_path):
    write_files(tmp_path, {"family.py": FAMILY, "hold": ""})
    yield [sys.executable, "family.py", "parent", "brief", "orphan"]
    (tmp_path / "hold").unlink()


def are_ready(folder, names):
    return all((folder / f"{name}.ready").exists() for name in names)


def wait_for(folder, names):
    deadline = time.monotonic() + 120
    while not are_ready(folder, names):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(folder, name, patience=30):
    try:
        with FileLock(folder / f"{name}.lock", timeout=patience):
            return True
    except Timeout:
        return False


def test_a_deadline_ends_the_tree_without_another_program(tmp_path, family, monkeypatch):
    env = dict(os.environ)
    monkeypatch.setenv("PATH", "")
    time_out_when(monkeypatch, lambda: are_ready(tmp_path, MEMBERS))
    assert process.run(family, tmp_path, env, tmp_path / "log", deadline=time.monotonic() + LONG_TIMEOUT) is None
    assert all(has_ended(tmp_path, name) for name in MEMBERS)


def test_the_tree_ends_when_we_are_killed(tmp_path, family):
    code = (
        "import os, pathlib, sys; from pytest_wheelcheck._sources import process; "
        "process.run(sys.argv[1:], pathlib.Path(), os.environ, pathlib.Path('log'))"
    )
    with subprocess.Popen([sys.executable, "-c", code, *family], cwd=tmp_path) as ours:
        try:
            wait_for(tmp_path, MEMBERS)
        finally:
            ours.kill()
    assert all(has_ended(tmp_path, name) for name in MEMBERS)


def test_a_server_outlives_a_program_that_ends_by_itself(tmp_path, family):
    assert process.run([*family[:2], "brief", "server"], tmp_path, os.environ, tmp_path / "log") == 0
    wait_for(tmp_path, ["server"])
    assert not has_ended(tmp_path, "server", patience=0.2)


def test_a_front_end_that_dies_silently_is_reported_with_its_status(tmp_path, build):
    write_files(tmp_path, {"p/setup.py": "", "site/build.py": "import os; os._exit(53)"})
    with pytest.raises(BuildError, match="the build failed with status 53\n  the log is empty"):
        build(tmp_path / "p", isolation=False, env={"PYTHONPATH": str(tmp_path / "site")})


def test_a_crash_on_windows_is_given_by_the_number_that_can_be_looked_up():
    assert process.describe_status(3221225477) == "status 0xC0000005"
