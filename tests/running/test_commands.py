import json
import os
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from pytest_wheelcheck import Wheel
from support.clock import LONG_TIMEOUT, time_out_when
from support.index import closed_index_url, use_index
from support.projects import write_files
from support.verdicts import fails, refuses
from support.wheels import make_wheel

FILES = {
    "demo/__init__.py": "import sys\ndef main(): print('usage', *sys.argv[1:], sys.stdin.read())\n",
    "{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="uses sh")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        use_index(patch, closed_index_url())
        return Wheel(make_wheel(tmp_path_factory.mktemp("demo"), FILES)).install()


def test_a_script_gets_its_arguments_and_input_as_text(demo):
    done = demo.run("demo", "--help", Path("a b"), input="naïve ✓")
    assert (done.returncode, done.stdout, done.stderr) == (0, "usage --help a b naïve ✓\n", "")


def test_each_command_starts_in_an_empty_folder_without_the_checkout(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"forgotten.py": ""}))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    code = "import json, os, sys; print(json.dumps([os.listdir(), sys.prefix, os.environ['A']])); open('left', 'w')"
    for _ in range(2):
        assert json.loads(demo.run("python", "-c", code, env={"A": "b"}).stdout) == [
            [],
            str(demo.python.parents[1]),
            "b",
        ]
    assert fails(demo.run, "python", "-c", "import forgotten").startswith("ModuleNotFoundError: No module named 'forg")


@pytest.mark.parametrize(
    ("code", "start"),
    [
        ("print('noise'); raise ValueError('first\\nsecond')", "ValueError: first: `python -c"),
        ("import argparse; argparse.ArgumentParser('x').parse_args(['y'])", "x: error: unrecognized arguments: y"),
        ("print('no luck'); raise SystemExit(3)", "no luck: "),
        ("raise SystemExit(3)", "ended with status 3: "),
        pytest.param("import os; os.kill(os.getpid(), 9)", "ended with signal SIGKILL", marks=posix),
    ],
)
def test_a_failure_leads_with_its_cause(demo, code, start):
    assert fails(demo.run, "python", "-c", code).startswith(start)


def test_secrets_stay_out_of_a_failure(demo):
    code = "import os; raise SystemExit(os.environ['API_TOKEN'] + ' https://me:hunter2@example.invalid')"
    message = fails(demo.run, "python", "-c", code, env={"API_TOKEN": "t0ken-0123456789"})
    assert "t0ken" not in message
    assert "hunter2" not in message


@posix
def test_a_timeout_ends_what_the_command_has_started(demo, tmp_path, monkeypatch):
    lock, ready = tmp_path / "lock", tmp_path / "ready"
    child = (
        f"import fcntl, time; lock = open({str(lock)!r}, 'w'); fcntl.flock(lock, fcntl.LOCK_EX); "
        f"open({str(ready)!r}, 'w'); time.sleep(300)"
    )
    time_out_when(monkeypatch, ready.exists)
    message = fails(demo.run, "sh", "-c", 'echo be""gun; python -c "$0" & wait', child, timeout=LONG_TIMEOUT)
    assert message.startswith(f"timed out after {LONG_TIMEOUT} seconds")
    assert "begun" in message
    # The child holds the lock for as long as it lives.
    with FileLock(lock, timeout=120) as acquired:
        assert acquired.is_locked


@posix
def test_the_host_lends_system_programs_but_no_stand_ins(demo, tmp_path, monkeypatch):
    shell, python = "#!/bin/sh\necho host", f"#!{sys.executable}\n"
    programs = {"demo-admin": shell, "pip": shell, "wheelcheck": shell, "linter": python, "other": shell}
    for name in programs:
        (write_files(tmp_path, {name: programs[name]}) / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert demo.run("other").stdout == "host\n"
    assert demo.run("sh", "-c", "demo").stdout.startswith("usage")
    for name in ("demo-admin", "pip", "wheelcheck", "linter", "absent"):
        assert fails(demo.run, name).startswith(f"there is no command {name!r}")
    assert "a string of its own" in fails(demo.run, "demo --help")


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ([], {}, "needs a command"),
        ([["demo", "--help"]], {}, "put * before a list"),
        (["demo"], {"input": b""}, "input is text"),
        (["demo"], {"timeout": 0}, "above 0"),
        (["demo"], {"env": {"A": 1}}, "env takes strings"),
    ],
)
def test_bad_arguments(demo, command, options, message):
    assert message in refuses(demo.run, *command, **options)
