import pytest

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._cli import main
from support.projects import make_quick_project, write_files

NAME = "demo-1.0-py3-none-any.whl"


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def test_the_wheel_and_its_log_are_left_in_the_folder_and_do_not_cause_a_rebuild(tmp_path, monkeypatch, capsys):
    project = make_quick_project(tmp_path / "p")
    monkeypatch.chdir(project)
    said = []
    for words in (["-o", "my out"], [], [], ["--rebuild"]):
        assert main(["build", *words]) == 0
        said.append(capsys.readouterr())
    assert said[0].out == f"{(project / 'my out' / NAME).relative_to(project)}\n"
    assert ["reused from the cache" in each.err for each in said] == [False, True, True, False]
    assert sorted(path.name for path in (project / "dist").iterdir()) == [NAME, f"{NAME}.log"]
    assert Wheel(project / "dist" / NAME).log.outcome == "succeeded"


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


def test_with_the_sdist_and_the_log_elsewhere_the_folder_can_be_uploaded(tmp_path):
    make_quick_project(tmp_path / "p")
    assert main(["build", "p"]) == 0
    assert main(["build", "p", "--sdist", "--log-dir", "logs"]) == 0
    assert sorted(path.name for path in (tmp_path / "dist").iterdir()) == [NAME, "demo-1.0.tar.gz"]
    assert main(["check", "dist", "--log", "logs", "--select", "log-build-failed"]) == 0


def test_a_build_without_an_sdist_cannot_keep_one(tmp_path, capsys):
    make_quick_project(tmp_path, tables='[tool.wheelcheck.build]\nmode = "direct"')
    assert main(["build", "--sdist"]) == 2
    assert "--sdist needs a build through the sdist" in capsys.readouterr().err
