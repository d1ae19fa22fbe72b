import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_wheelcheck import _limits
from pytest_wheelcheck._cli import main
from support.logs import ENCODINGS, SAMPLES, WHEEL, cibuildwheel_build, failed, pip_run, succeeded


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        (tmp_path / "build.log").write_text(text, encoding="utf-8")
        status = main(["log", "build.log", *options])
        return status, "".join(capsys.readouterr())

    return run


def test_a_failure_leads_with_the_cause_its_context_and_a_hint(run):
    status, output = run(failed("a.c:1:1: warning: odd\na.c:2:10: fatal error: tide.h: No such file or directory"))
    lines = output.splitlines()
    assert status == 1
    assert lines[:2] == [
        "build.log: failed, 1 error, 1 warning",
        "cause: a.c:2: tide.h: No such file or directory (gcc, log line 3)",
    ]
    assert "> 3 | a.c:2:10: fatal error: tide.h: No such file or directory" in lines
    assert "hint: the header tide.h is missing" in output


def test_several_builds_name_each_wheel_once(run):
    wheels = [f"demo-1.0-{python}-{python}-manylinux_2_28_x86_64.whl" for python in ("cp312", "cp313")]
    builds = [
        cibuildwheel_build(f"{wheel.split('-')[2]}-manylinux_x86_64", wheel.replace("manylinux_2_28", "linux"), wheel)
        for wheel in wheels
    ]
    _, output = run("".join(builds) + "2 wheels produced in 9 seconds\n")
    assert [word.rstrip(":") for word in output.split() if ".whl" in word] == wheels


def test_warnings_do_not_fail_the_command(run):
    status, output = run(succeeded("a.c:1:1: warning: odd\n-- Found ZLIB: z"))
    assert status == 0
    assert output.endswith(f"warnings:\n  - a.c:1: odd (gcc, log line 3)\nwheels: {WHEEL}\nfound: ZLIB\n")


def test_a_quiet_log_is_said_to_be_one(run):
    assert "note: the log hides the backend's output" in run(pip_run())[1]


def test_several_builds_are_listed(run):
    assert f"  - {WHEEL}: succeeded, 0 errors, 0 warnings" in run(SAMPLES["pip-two-projects"].read_text("utf-8"))[1]


def test_json_has_the_data_of_the_log_and_of_each_build(run):
    report = json.loads(run(failed("a.c:2:1: error: real [-Werror=odd]"), "--format", "json")[1])
    error = {
        "message": "real",
        "tool": "gcc",
        "file": "a.c",
        "line": 2,
        "code": "-Werror=odd",
        "log_line": 2,
        "count": 1,
    }
    data = {"outcome": "failed", "cause": error, "errors": [error], "warnings": [], "wheels": [], "added": None}
    data |= {"found": {}, "not_found": [], "compilers": {}, "steps": ["Building wheel"]}
    assert report == {"schema": 1, **data, "builds": [data]}


def test_json_of_very_many_warnings_is_whole(run):
    text = succeeded("\n".join(f"a.c:{line}:1: warning: odd" for line in range(1, 2002)))
    assert len(json.loads(run(text, "--format", "json")[1])["warnings"]) == 2001


def test_the_projects_own_patterns_apply(run, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.wheelcheck.log]\nwarning-patterns = ["^NOTICE"]\n')
    assert "NOTICE slow (custom" in run(succeeded("NOTICE slow"))[1]


@pytest.mark.parametrize("form", ["text", "json"])
def test_text_from_the_log_stays_text(run, form):
    nasty = "\x1b]0;title\a\x07\x9b2J\u202e ##[error]x https://me:secret@example.org/?token=secret"
    _, output = run(failed(f"::error::a\nwarning: ::stop-commands::b\na.c:1:1: error: {nasty}"), "--format", form)
    assert "secret" not in output
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in output.splitlines())
    assert "##[" not in output


@pytest.fixture
def two_logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.log").write_text(succeeded("a.c:1:1: warning: odd"))
    (tmp_path / "b[1].log").write_text(failed("b.c:1:1: error: real"))


@pytest.mark.parametrize("paths", [["a.log", "b[1].log"], ["*.log"], ["a.log", "*.log"]])
def test_several_logs_are_summarised_in_turn(two_logs, capsys, paths):
    assert main(["log", *paths]) == 1
    headings = [line for line in capsys.readouterr().out.splitlines() if ".log: " in line]
    assert headings == ["a.log: succeeded, 0 errors, 1 warning", "b[1].log: failed, 1 error, 0 warnings"]


def test_json_of_several_logs_has_the_keys_of_one_and_a_report_of_each(two_logs, capsys):
    def report(path):
        main(["log", path, "--format", "json"])
        return json.loads(capsys.readouterr().out)

    one, both = report("a.log"), report("*.log")
    assert list(both) == [*one, "logs"]
    assert (both["outcome"], both["cause"]["message"], len(both["builds"])) == ("failed", "real", 2)
    assert {"schema": 1, **both["logs"][0]} == {"path": "a.log", **one}
    assert report("a*.log") == {**one, "logs": both["logs"][:1]}


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_glob_is_written_with_the_systems_separator(tmp_path, monkeypatch, capsys, is_absolute):
    monkeypatch.chdir(tmp_path)
    folder = (tmp_path if is_absolute else Path()) / "dist"
    folder.mkdir()
    (folder / "a.log").write_text(succeeded())
    assert main(["log", str(folder / "*.log")]) == 0
    assert capsys.readouterr().out.startswith(f"{folder / 'a.log'}: succeeded")


def test_a_glob_that_matches_nothing_is_refused(two_logs, capsys):
    assert main(["log", "a.log", "*.txt"]) == 2
    assert capsys.readouterr() == ("", "wheelcheck: error: no file matches *.txt\n")


def test_a_message_comes_before_a_long_path(run):
    path = "/tmp/" + "folder/" * 9 + "a.c"
    assert f"cause: real ({path}:2, gcc, log line 2)" in run(failed(f"{path}:2:1: error: real"))[1]


def test_one_error_in_many_files_is_one_entry(run):
    _, output = run(failed("\n".join(f"unit{n}.c:1:1: error: real" for n in range(17)) + "\nb.c:1:1: error: other"))
    assert "cause: unit0.c:1: real (gcc, log line 2, and in 16 more places)" in output
    assert output.endswith("other errors:\n  - b.c:1: other (gcc, log line 19)\n")


def test_a_long_cmake_message_is_cut_to_its_first_sentence_in_the_summary_alone(run):
    text = succeeded("CMake Warning at CMakeLists.txt:3 (project):\n  Policy CMP0048 is not set.  " + "Advice. " * 30)
    assert "CMakeLists.txt:3: Policy CMP0048 is not set. (cmake" in run(text)[1]
    assert "Advice" in run(text, "--format", "json")[1]


def test_an_empty_or_missing_log_cannot_be_checked(run):
    assert run("\n") == (2, "wheelcheck: error: build.log: the log is empty\n")
    assert main(["log", "absent.log"]) == 2


def test_standard_input_over_the_limit_is_refused(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_limits, "LOG_SIZE", 10)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(succeeded().encode())))
    assert main(["log", "-"]) == 2
    assert "on standard input: it is over the limit of 10 B" in capsys.readouterr().err


def test_standard_input_is_read_as_bytes(tmp_path):
    data = ENCODINGS["gzip of utf-16"](failed("a.c:2:1: error: real"))
    command = [sys.executable, "-m", "pytest_wheelcheck", "log", "-"]
    done = subprocess.run(command, input=data, capture_output=True, cwd=tmp_path)
    assert done.returncode == 1
    assert b"> 2 | a.c:2:1: error: real" in done.stdout


@pytest.mark.parametrize("form", ["text", "json"])
def test_an_unknown_outcome_is_reported_and_is_no_pass(tmp_path, capsys, form):
    (tmp_path / "killed.log").write_text("* Building wheel...\nrunning bdist_wheel\nKilled\n")
    assert main(["log", str(tmp_path / "killed.log"), "--format", form]) == 2
    assert "unknown" in capsys.readouterr().out
