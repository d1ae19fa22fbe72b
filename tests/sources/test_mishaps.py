"""Builds that are cut off, run at once, or have no room. Each must end clearly and leave the cache sound."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pytest_wheelcheck import BuildError, Wheel, WheelcheckError
from support.clock import LONG_TIMEOUT, time_out_when
from support.projects import commit_all, make_quick_project, make_sdist, needs_git, write_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and modes")

# Counts the build, and waits, with a child in a session of its own, for as long as the file 'hold' exists.
HELD = """\
import pathlib, subprocess, sys, time
folder = pathlib.Path(os.environ['SIGNALS'])
wait = 'import os, sys, time\\nwhile os.path.exists(sys.argv[1]): time.sleep(0.02)'
child = subprocess.Popen([sys.executable, '-c', wait, str(folder / 'hold')], start_new_session=True)
with open(folder / 'builds', 'a') as builds:
    builds.write(f'{os.getpid()} {child.pid}\\n')
child.wait()
"""


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A project whose build does not end until `release`."""
    monkeypatch.setenv("SIGNALS", str(write_files(tmp_path, {"hold": "", "builds": ""})))
    monkeypatch.setenv("TMPDIR", str(write_files(tmp_path / "tmp", {})))
    yield make_quick_project(tmp_path / "p", hook=HELD, tables="[tool.wheelcheck.build]\nreuse = true")
    release(tmp_path)


def release(tmp_path):
    (tmp_path / "hold").unlink(missing_ok=True)


def builds(tmp_path):
    """For each build so far, the ids of the backend's process and of its child."""
    return [list(map(int, line.split())) for line in (tmp_path / "builds").read_text().splitlines()]


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def is_gone(pid):
    try:
        os.kill(pid, 0)
        return sys.platform == "linux" and ") Z " in Path(f"/proc/{pid}/stat").read_text()  # which nobody has reaped
    except (ProcessLookupError, FileNotFoundError):
        return True


def start(cwd, *words, name="build", **options):
    command = [sys.executable, "-m", "pytest_wheelcheck", name, *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, cwd=cwd, **pipes, **options)


def test_a_timeout_ends_the_whole_process_tree(tmp_path, held, build, monkeypatch):
    time_out_when(monkeypatch, lambda: builds(tmp_path))
    with pytest.raises(BuildError, match=f"timed out after {LONG_TIMEOUT} seconds") as caught:
        build(held, timeout=LONG_TIMEOUT)
    assert "timed out" in caught.value.log.cause.message
    assert until(lambda: all(map(is_gone, builds(tmp_path)[0])))


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_ends_the_build_and_leaves_nothing(tmp_path, held, cache_folder, name, status):
    number = getattr(signal, name)
    run = start(held, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    [pids] = until(lambda: builds(tmp_path))
    run.send_signal(number)
    assert run.communicate()[1].endswith("wheelcheck: interrupted\n")
    assert run.returncode == status
    assert until(lambda: all(map(is_gone, pids)))
    assert not any(path.is_dir() for folder in (cache_folder, tmp_path / "tmp") for path in folder.iterdir())


def test_sigterm_leaves_no_copy_under_pytest_either(tmp_path, held):
    command = [sys.executable, "-m", "pytest", "--wheelcheck"]
    run = subprocess.Popen(command, cwd=held, stdout=subprocess.PIPE, encoding="utf-8")
    until(lambda: builds(tmp_path))
    run.terminate()
    assert "SIGTERM" in run.communicate()[0]
    assert run.returncode == pytest.ExitCode.INTERRUPTED
    assert list((tmp_path / "tmp").glob("wheelcheck-*")) == []


def test_a_killed_run_frees_its_lock_and_takes_its_build_with_it(tmp_path, held):
    first = start(held)
    [[backend, _]] = until(lambda: builds(tmp_path))
    second = start(held, "-v", name="check")
    assert any("waiting for another build" in line for line in iter(second.stderr.readline, ""))
    first.kill()
    first.communicate()
    assert until(lambda: is_gone(backend))
    release(tmp_path)
    assert "demo-1.0-py3-none-any.whl" in second.communicate()[0]
    assert len(builds(tmp_path)) == 2


def test_two_runs_at_once_share_a_wheel_that_may_be_reused(tmp_path, held):
    first = start(held)
    until(lambda: builds(tmp_path))
    second = start(held, "-v", name="check")
    assert any("waiting for another build" in line for line in iter(second.stderr.readline, ""))
    release(tmp_path)
    assert first.communicate()[0] == "dist/demo-1.0-py3-none-any.whl\n"
    assert "reused from the cache" in second.communicate()[1]
    assert len(builds(tmp_path)) == 1
    Wheel(held / "dist/demo-1.0-py3-none-any.whl").assert_record_valid()


@pytest.mark.parametrize("step", ["shutil.copyfile", "shutil.move", "pathlib.Path.rename"])
def test_a_full_disk_is_named_and_leaves_no_entry(tmp_path, build, monkeypatch, cache_folder, step):
    def no_room(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(step, no_room)  # a small file system takes privileges to make
    with pytest.raises(WheelcheckError, match="the disk is full"):
        build(make_quick_project(tmp_path / "p"), mode="direct", isolation=False)
    assert not any(path.is_dir() for path in cache_folder.iterdir())


@needs_git
def test_a_read_only_checkout_gives_a_copy_that_can_be_written(tmp_path, build):
    hook = "assert all(os.stat(name).st_mode & 0o200 for name in ('.', 'demo', 'demo/__init__.py', '.git/index'))"
    project = commit_all(make_quick_project(tmp_path / "p", hook=hook))
    for path in (project, *project.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)
    try:
        assert build(project, mode="direct").name == "demo"
    finally:
        for path in (project, *project.rglob("*")):
            path.chmod(0o755)


@needs_git
@pytest.mark.parametrize("source", [".", "../demo-1.0.tar.gz"])
def test_accents_survive_a_locale_that_lacks_them(tmp_path, source):
    project = make_quick_project(tmp_path / "mon projét", {"demo/données/é.txt": ""}, hook="print('\\u2713 ok')")
    make_sdist(project, tmp_path)
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env["WHEELCHECK_CACHE_DIR"] = str(tmp_path / "ma câche")
    run = start(commit_all(project), source, env=env)
    said = run.communicate()[1]
    assert run.returncode == 0, said
    wheel = Wheel(project / "dist/demo-1.0-py3-none-any.whl")
    assert "demo/données/é.txt" in wheel.files
    assert "\u2713 ok" in wheel.log.text
    check = ["check", "dist", "--source=.", "--select=source-file-missing", "--select=file-not-in-source"]
    subprocess.run([sys.executable, "-m", "pytest_wheelcheck", *check], cwd=project, env=env, check=True)
