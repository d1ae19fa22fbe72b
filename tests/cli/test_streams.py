"""What the command writes to real pipes."""

import os
import subprocess
import sys

import pytest

from support.wheels import make_wheel

COMMAND = [sys.executable, "-m", "pytest_wheelcheck"]
NAME = "demo/\xe9\u65e5.pyc"


def output_in_cp1252(folder, form):
    wheel = make_wheel(folder, {"demo/__init__.py": "", NAME: ""})
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    return subprocess.run([*COMMAND, "check", wheel, "--format", form], cwd=folder, env=env, capture_output=True).stdout


@pytest.mark.parametrize("form", ["markdown", "github"])
def test_a_format_for_programs_is_utf_8_whatever_the_locale(tmp_path, form):
    assert NAME.encode() in output_in_cp1252(tmp_path, form)


def test_text_follows_the_locale_except_on_windows(tmp_path):
    expected = NAME.encode("utf-8" if sys.platform == "win32" else "cp1252", "backslashreplace")
    assert expected in output_in_cp1252(tmp_path, "text")


@pytest.mark.parametrize(
    ("words", "closed"),
    [
        (["rules", "--format", "markdown"], "stdout"),
        (["rules", "zip-corrupt"], "stdout"),
        (["--help"], "stdout"),
        (["log", "absent.log"], "stderr"),
    ],
    ids=["long", "short", "help", "error"],
)
def test_a_closed_pipe_ends_the_command_quietly(tmp_path, words, closed):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writer}
    env = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run([*COMMAND, *words], cwd=tmp_path, env=env, **streams)
    os.close(writer)
    assert (done.returncode, done.stdout or done.stderr or b"") == (2, b"")
