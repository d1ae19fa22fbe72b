"""How much a run says, and how it fits a terminal and a CI runner."""

import re
from argparse import Namespace

import pytest

from pytest_wheelcheck._cli.common import start
from pytest_wheelcheck._report.terminal import wrapped
from support.projects import make_project
from support.verdicts import command
from support.wheels import make_wheel


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_clean_run_is_four_lines_whatever_it_does(tmp_path):
    project = make_project(tmp_path, "flit-core")
    previous = make_wheel(tmp_path / "old", version="0.1")
    status, out, err = command("check", project, "--run", "--previous", previous, "--ignore=file-dropped,metadata-*")
    assert status == 0
    assert len((out + err).splitlines()) <= 4
    assert re.search(r"since demo 0.1: \d+ added, \d+ removed; \d+ modules? imported", out)


@pytest.mark.parametrize(("is_terminal", "rest"), [(False, ""), (True, "\x1b[F\x1b[Kwheelcheck: second\n")])
def test_progress_takes_one_line(capsys, monkeypatch, is_terminal, rest):
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    host = start(Namespace(verbose=False, config=None)).host
    host.progress("first")
    host.progress("second")
    assert capsys.readouterr().err == f"wheelcheck: first\n{rest}"


def test_the_missing_inputs_share_a_line_and_verbose_names_every_check(tmp_path):
    wheel = make_wheel(tmp_path)
    _, skipped = command("check", wheel).out.splitlines()
    assert re.fullmatch(r"skipped: \d+ checks need --previous, \d+ need --source, \d+ need --log, .*", skipped)
    verbose = command("check", wheel, "-v").out
    assert "platform-import-added" in verbose
    assert "ask for it with --previous" in verbose


def test_text_wraps_at_the_terminal_and_not_in_a_pipe(tmp_path, monkeypatch):
    wheel = make_wheel(tmp_path, {"demo/__init__.py": "", "demo/a.pyc": "x"})
    monkeypatch.delenv("COLUMNS", raising=False)
    whole = command("check", wheel).out
    monkeypatch.setenv("COLUMNS", "50")
    narrow = command("check", wheel).out
    assert max(map(len, narrow.splitlines())) <= 50 < max(map(len, whole.splitlines()))
    assert narrow.split() == whole.split()
    assert '"bytecode-file: demo/a.pyc"' in narrow


def test_the_size_that_readline_exports_without_a_terminal_wraps_nothing(tmp_path, monkeypatch):
    wheel = make_wheel(tmp_path, {"demo/__init__.py": "", "demo/a.pyc": "x"})
    whole = command("check", wheel).out
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "24")
    assert command("check", wheel).out == whole


def test_a_count_stays_with_its_noun():
    assert wrapped(f"{'x' * 36} (1 accepted)", 40).splitlines()[1] == "    (1 accepted)"


def test_colour_takes_no_room():
    line = "\x1b[1;31merror\x1b[0m " + "word " * 8 + "end"
    assert wrapped(line, 40).splitlines() == ["\x1b[1;31merror\x1b[0m" + " word" * 7, "    word end"]


def test_a_wrapped_line_cannot_start_with_a_command_for_the_runner():
    assert wrapped(f"{'x' * 40} ::error::made-up", 40).splitlines()[1].strip() == "\\::error::made-up"


@pytest.mark.parametrize(("number", "last_title"), [(10, "missing-module in"), (14, "5 more errors")])
def test_the_last_annotation_holds_those_that_github_would_drop(tmp_path, number, last_title):
    code = "".join(f"from . import part{each}\n" for each in range(number))
    out = command("check", make_wheel(tmp_path, {"demo/__init__.py": code}), "--format=github").out
    errors = re.findall(r"(?m)^::error title=(.*)", out)
    assert (len(errors), errors[-1].startswith(last_title)) == (10, True)
    assert all(f"part{each} " in out for each in range(number))


def test_pytest_shows_a_note_that_wheels_share_once(pytester):
    for platform in ("win_amd64", "win32"):
        make_wheel(pytester.path / "dist", {"demo/__init__.py": "", "demo/.gitignore": "a"}, tag=f"py3-none-{platform}")
    out = pytester.runpytest_subprocess("--wheelcheck", "--wheelcheck-wheel=dist", "-k", "junk-file").stdout.str()
    assert out.count("note [junk-file]") == 1
    assert "and 1 other file: does not fail" in out


def test_pytest_gives_the_notes_of_a_wheel_one_heading(pytester):
    files = {"demo/__init__.py": "", "demo/.gitignore": "a", "{dist_info}/licenses/LICENSE": None}
    make_wheel(pytester.path / "dist", files)
    out = pytester.runpytest_subprocess("--wheelcheck", "--wheelcheck-wheel=dist").stdout.str()
    assert "note [junk-file]" in out
    assert "note [license-file-missing]" in out
    assert out.count(".whl: does not fail the run") == 1
