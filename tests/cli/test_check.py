import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.projects import make_quick_project
from support.verdicts import command

MESSY = {"demo/__init__.py": "", "demo/a.pyc": "", "demo/t/b.pyc": "", "demo/.gitignore": "x"}
HOSTILE = "demo/\x1b[2J\n::error::x ##[error] <b>[a](b) @you `|*.pyc"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_exit_status(made):
    assert command("check", made().path).status == 0
    assert command("check", made(MESSY).path).status == 1
    assert command("check", made(MESSY).path, "--fail-on", "error").status == 0
    assert command("check", made(MESSY).path, "--ignore", "bytecode-file").status == 0
    assert command("check", made(version="1+x").path, "--profile", "pypi").status == 1
    Path("a-1-py3-none-any.whl").write_text("junk")
    assert command("check", "a-1-py3-none-any.whl").status == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--select", "junk"], "did you mean 'junk-file'"),
        (["--select", "file-dropped"], "no previous release"),
        (["--log", "absent.log"], "absent.log"),
        (["--source", "absent"], "does not exist"),
        (["--previous", "absent"], "absent"),
        (["absent.whl"], "absent.whl"),
    ],
)
def test_could_not_check(made, arguments, said):
    status, out, err = command("check", made().path, *arguments)
    assert (status, out) == (2, "")
    assert said in err


def test_json(made):
    report = json.loads(command("check", made(MESSY).path, "--format", "json").out)
    (entry,) = report["wheels"]
    assert (report["schema"], entry["filename"]) == (1, "demo-1.0-py3-none-any.whl")
    assert list(entry["findings"][0]) == ["rule", "severity", "message", "paths", "hint", "subjects", "file", "line"]
    assert entry["findings"][0]["paths"] == ["demo/a.pyc", "demo/t/b.pyc"]
    assert {"file-dropped", "log-mismatch"} <= set(entry["skipped"])


def test_settings_apply(made):
    Path("pyproject.toml").write_text(
        '[tool.wheelcheck]\nignore = ["junk-file"]\nper-file-ignores = {"demo/t/**" = ["bytecode-file"]}\n'
        '[[tool.wheelcheck.overrides]]\nmatch = "pure"\ncontains = ["demo/py.typed"]\n'
    )
    found = json.loads(command("check", made(MESSY).path, "--format", "json").out)["wheels"][0]["findings"]
    assert [(each["rule"], each["message"].partition("\n")[0]) for each in found] == [
        ("expect-contains", "nothing matches demo/py.typed"),
        ("bytecode-file", "bytecode: demo/a.pyc"),
    ]


def test_covers_is_held_against_a_folder_of_wheels(made):
    Path("pyproject.toml").write_text('[tool.wheelcheck]\ncovers = ["cp312-win32"]\n')
    path = made(tag="py3-none-win_amd64").path
    assert "[expect-covers] no wheel for 1 of 1 target" in command("check", path.parent).out


def test_without_a_source_it_takes_the_wheel_that_pytest_would(made, tmp_path, monkeypatch):
    monkeypatch.chdir(make_quick_project(tmp_path / "project", version="3.0"))
    assert "demo-3.0-py3-none-any.whl" in command("check").out
    monkeypatch.setenv("CIBUILDWHEEL", "1")
    assert "name the wheel" in command("check").err
    monkeypatch.setenv("WHEELCHECK_WHEEL", str(made().path))
    assert "demo-1.0-py3-none-any.whl" in command("check").out


@pytest.mark.parametrize("arguments", [["check"], ["check", "--format=markdown"], ["check", "--format=json"], ["show"]])
def test_a_wheels_text_stays_text(made, arguments):
    out = command(*arguments, made({"demo/a.py": "", HOSTILE: ""}).path).out
    assert "2J" in out
    assert "\x1b" not in out
    assert "##[" not in out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())


def test_markdown_makes_no_markup_of_names(made):
    out = command("check", made({"demo/a.py": "", HOSTILE: ""}).path, "--format", "markdown").out
    assert r"&lt;b&gt;\[a\](b) &#64;you \`\|\*.pyc" in out


def test_github_has_one_line_for_each_finding(made):
    out = command(
        "check", made(MESSY | {"demo/100%\n::error::x.pyc": ""}, tag="py3-none-linux_x86_64").path, "--format", "github"
    ).out
    assert [line.partition(" ")[0] for line in out.splitlines()[:-1]] == ["FAILED", "::error", "::warning", "::notice"]
    assert "100%25" in out


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(made, variables, coloured):
    reader, writer = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    subprocess.run(
        [sys.executable, "-m", "pytest_wheelcheck", "check", made().path], stdout=writer, env=environment, check=True
    )
    os.close(writer)
    assert (b"\x1b[" in os.read(reader, 4096)) is coloured
    os.close(reader)


def test_a_locale_that_is_not_utf_8_gives_the_same_result(made):
    path = made({"demo/a.py": "", "demo/é中.pyc": ""}, metadata="Summary: 中\n").path
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    arguments = [sys.executable, "-m", "pytest_wheelcheck", "check", path]
    text = subprocess.run(arguments, env=environment, capture_output=True, check=False)
    report = subprocess.run([*arguments, "--format=json"], env=environment, capture_output=True, check=False)
    assert (text.returncode, text.stderr) == (1, b"")
    assert json.loads(report.stdout) == json.loads(command("check", path, "--format=json").out)


def test_an_expectation_is_a_finding_like_any_other(made):
    path = made({"demo/__init__.py": "", "demo/a.c": "", "demo/keep.c": ""}).path
    Path("pyproject.toml").write_text(
        '[tool.wheelcheck]\nexcludes = ["**/*.c"]\nper-file-ignores = {"demo/keep.c" = ["expect-excludes"]}\n'
    )
    [finding] = json.loads(command("check", path, "--format", "json").out)["wheels"][0]["findings"]
    assert (finding["rule"], finding["paths"]) == ("expect-excludes", ["demo/a.c"])
    assert "exclude-package-data" in finding["hint"]
    assert command("check", path, "--ignore", "expect-excludes").status == 0
    assert command("check", path, "--ignore", "e*").status == 1
    assert command("check", path, "--select", "expect-*").status == 1
    assert "`contains` is not set" in command("check", path, "--select", "expect-contains").err
