import json
import tarfile
from pathlib import Path

import pytest

from pytest_wheelcheck import Sdist, Wheel
from pytest_wheelcheck._cli import main
from support.projects import make_quick_project, write_files
from support.sdists import entry, pack_sdist
from support.verdicts import command
from support.wheels import make_wheel

NAME = "demo-1.0-py3-none-any.whl"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_always_builds_and_leaves_only_what_can_be_uploaded(tmp_path, monkeypatch):
    outside = write_files(tmp_path, {"value.txt": "old"}) / "value.txt"
    monkeypatch.chdir(
        make_quick_project(tmp_path / "p", hook=f"files['demo/a.txt'] = open({str(outside)!r}, 'rb').read()")
    )
    assert command("build", "--sdist", "-o", "my out").out.splitlines()[1] == str(Path("my out", NAME))
    outside.write_text("new")
    write_files(Path("dist"), {f"{NAME}.log": "the log of an earlier build"})
    assert main(["build", "--sdist"]) == 0
    assert sorted(path.name for path in Path("dist").glob("[!.]*")) == [NAME, "demo-1.0.tar.gz"]
    assert Wheel(Path("dist", NAME)).read_text("demo/a.txt") == "new"
    assert Wheel(Path("dist", NAME)).log.outcome == "succeeded"
    assert not Sdist("dist/demo-1.0.tar.gz").glob("my out/**")


def test_the_other_members_of_a_workspace_are_named_as_not_built(tmp_path):
    make_quick_project(tmp_path / "p", tables='[tool.uv.workspace]\nmembers = ["libs/*"]')
    make_quick_project(tmp_path / "p/libs/one", name="one")
    done = command("build", "p")
    assert (done.status, done.out) == (0, f"{Path('dist', NAME)}\n")
    assert "other members are not built; run `wheelcheck build` on each: p/libs/one" in " ".join(done.err.split())


@pytest.mark.parametrize("logs", [None, "logs", "dist"])
def test_the_log_of_an_earlier_build_does_not_pass_for_a_newer_wheels(tmp_path, logs):
    make_quick_project(tmp_path / "p")
    assert main(["build", "p", *(["--log-dir", logs] if logs else [])]) == 0
    check = ["check", "dist", "--select", "log-build-failed", *(["--log", logs] if logs == "logs" else [])]
    assert command(*check).status == 0
    make_wheel(tmp_path / "dist")
    result = command(*check)
    assert result.status == 2
    assert ("the log of another build" if logs == "logs" else "there is no build log") in result.err


def test_a_failed_build_exits_1_with_its_cause_and_leaves_no_wheel(tmp_path, capsys):
    make_quick_project(tmp_path / "p", hook="raise RuntimeError('no luck')")
    assert main(["build", "p"]) == 1
    error = capsys.readouterr().err
    assert "RuntimeError: no luck" in error
    assert "full log: " in error
    assert not (tmp_path / "dist").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "no project to build"), (["absent"], "does not exist"), (["-o", "file/out"], "file is a file")],
)
def test_bad_input_exits_2(tmp_path, capsys, words, message):
    write_files(tmp_path, {"file": ""})
    assert main(["build", *words]) == 2
    assert message in capsys.readouterr().err


def test_a_build_without_an_sdist_cannot_keep_one(tmp_path, capsys):
    make_quick_project(tmp_path, tables='[tool.wheelcheck.build]\nmode = "direct"')
    assert main(["build", "--sdist"]) == 2
    assert "--sdist needs a build through the sdist" in capsys.readouterr().err


def test_check_keeps_the_build_environment_and_both_build_and_rebuild_make_a_new_one(tmp_path, monkeypatch):
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "cache"))
    tally = tmp_path / "uses"
    # The build leaves a mark among the bytecode, the one part of the environment that it may change.
    hook = (
        "import pathlib, sys; mark = pathlib.Path(sys.prefix, '__pycache__')\n"
        f"open({str(tally)!r}, 'a').write('kept ' if mark.exists() else 'new '); mark.mkdir(exist_ok=True)"
    )
    monkeypatch.chdir(make_quick_project(tmp_path / "p", hook=hook))
    for words in (["check"], ["check"], ["check", "--rebuild"], ["check"], ["build"]):
        command(*words)
    assert tally.read_text().split() == ["new", "kept", "new", "kept", "new"]


@pytest.mark.parametrize("form", ["json", "markdown", "github"])
def test_a_failed_build_is_reported_in_each_format(tmp_path, form):
    make_quick_project(tmp_path, hook="raise RuntimeError('no luck')")
    status, out, _ = command("build", "--format", form)
    assert (status, "log-build-failed" in out, "no luck" in out) == (1, True, True)


def test_json_names_the_files_that_were_built(tmp_path):
    make_quick_project(tmp_path)
    report = json.loads(command("build", "--sdist", "--format=json").out)
    assert [each["filename"] for each in report["wheels"] + report["sdists"]] == [NAME, "demo-1.0.tar.gz"]


@pytest.mark.parametrize(("link", "rule"), [(None, "sdist-corrupt"), ("../../outside.py", "unsafe-path")])
def test_an_sdist_that_cannot_be_installed_is_not_delivered(tmp_path, link, rule):
    project = make_quick_project(tmp_path / "p")
    files = {name: (project / name).read_text() for name in ("pyproject.toml", "backend.py")}
    if link:
        sdist = pack_sdist(tmp_path, files, more=[entry("demo-1.0/demo/core.py", tarfile.SYMTYPE, link)])
    else:
        sdist = pack_sdist(tmp_path, files | {"PKG-INFO": None})
    with (project / "backend.py").open("a") as backend:
        backend.write("\ndef build_sdist(out, config_settings=None):\n")
        backend.write(f"    import shutil; shutil.copy({str(sdist)!r}, out); return {sdist.name!r}\n")
    status, _, err = command("build", "p", "--sdist")
    assert (status, f"[{rule}]" in err) == (1, True)
    assert not (tmp_path / "dist").exists()
