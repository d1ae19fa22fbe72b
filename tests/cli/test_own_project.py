"""Files that are checked inside their own project are held to its checkout and its settings, without a flag."""

import json
from pathlib import Path

import pytest

from support.projects import write_files
from support.verdicts import command
from support.wheels import make_wheel

INIT = {"demo/__init__.py": "VALUE = 1\n"}
LOST = INIT | {"demo/table.csv": "1\n"}
PROJECT = '[project]\nname = "demo"\nversion = "1.0"\n'
EXPECTS = '[tool.wheelcheck]\ncontains = ["demo/missing.json"]\n'
WORKSPACE = '[tool.uv.workspace]\nmembers = ["packages/*"]\n'
BUILDS = "[build-system]\nrequires = []\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files, folder="."):
    return write_files(Path(folder).absolute(), files)


def report(*arguments):
    return json.loads(command("check", *arguments, "--format=json").out)["wheels"]


def rules(*arguments):
    return [
        [finding["rule"] for finding in each["findings"] if finding["severity"] != "note"]
        for each in report(*arguments)
    ]


@pytest.mark.parametrize(
    "declaration",
    [
        {"pyproject.toml": PROJECT.replace("demo", "Demo")},
        {"pyproject.toml": f'{BUILDS}[tool.poetry]\nname = "demo"\n'},
        {"setup.py": "setup(name='demo')"},
        {"setup.py": "setup(name=NAME)"},
    ],
)
@pytest.mark.parametrize("here", [".", "dist"])
def test_a_wheel_is_compared_with_the_checkout_around_it(tmp_path, monkeypatch, declaration, here):
    wheel = make_wheel(write(LOST | declaration) / "dist", INIT)
    monkeypatch.chdir(here)
    assert rules(wheel) == [["source-file-missing"]]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (LOST | {"pyproject.toml": PROJECT.replace("1.0", "1.1")}, "the source of version 1.1"),
        (LOST | {"pyproject.toml": PROJECT.replace("demo", "other")}, "there is no source"),
        (LOST | {"setup.py": "", "setup.cfg": "[metadata]\nname = other"}, "there is no source"),
        ({"setup.py": "setup(name=NAME)", "src/other/__init__.py": ""}, "is not the project of"),
        ({"pyproject.toml": PROJECT}, "none of the packages"),
    ],
)
def test_a_checkout_that_does_not_fit_is_a_visible_skip(files, reason):
    make_wheel(write(files) / "dist", INIT)
    assert command("check", "dist").status == 0
    assert reason in report("dist")[0]["skip_reasons"]["source-file-missing"]


def test_only_the_newest_version_is_compared_where_the_build_decides_the_version(tmp_path):
    write(LOST | {"pyproject.toml": '[project]\nname = "demo"\ndynamic = ["version"]\n'})
    make_wheel(tmp_path / "dist", INIT)
    make_wheel(tmp_path / "dist", INIT, version="1.1")
    assert rules("dist") == [[], ["source-file-missing"]]


def test_each_member_of_a_workspace_has_its_own_expectations(tmp_path):
    root = f'{BUILDS}{PROJECT.replace("demo", "top")}{WORKSPACE}[tool.wheelcheck]\ntop-level = ["top"]\n'
    write({"pyproject.toml": root, "top/__init__.py": ""})
    write(LOST | {"pyproject.toml": BUILDS + PROJECT + EXPECTS}, "packages/demo")
    make_wheel(tmp_path / "dist", INIT)
    make_wheel(tmp_path / "dist", {"top/__init__.py": ""}, name="top")
    assert rules("dist") == [["expect-contains", "source-file-missing"], []]


def test_the_project_around_a_wheel_counts_only_within_the_repository_of_the_run(tmp_path, monkeypatch):
    make_wheel(write(INIT | {"pyproject.toml": PROJECT + EXPECTS}, "p") / "dist", INIT)
    assert rules("p/dist") == [[]]
    (tmp_path / ".git").mkdir()
    assert rules("p/dist") == [["expect-contains"]]


def test_covers_applies_to_the_only_wheel_that_a_shell_found(tmp_path, monkeypatch):
    write({"pyproject.toml": '[tool.wheelcheck]\ncovers = ["cp312-{win_amd64,manylinux_x86_64}"]\n'})
    wheel = make_wheel(tmp_path / "wheelhouse", INIT, tag="py3-none-win_amd64")
    assert "expect-covers" in rules(wheel)[0]
    with monkeypatch.context() as inside:
        inside.setenv("CIBUILDWHEEL", "1")
        assert "expect-covers" in report(wheel)[0]["skipped"]
    make_wheel(tmp_path / "wheelhouse", INIT, tag="py3-none-win32")
    assert "expect-covers" in report(wheel)[0]["skipped"]


def test_a_run_in_cibuildwheels_empty_folder_says_that_it_has_no_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("CIBUILDWHEEL", "1")
    assert "no [tool.wheelcheck] is read" in command("check", make_wheel(tmp_path / "dist", INIT)).err
