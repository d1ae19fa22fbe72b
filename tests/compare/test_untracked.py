"""Files that ship though git does not track them, and hints that fit the project."""

import json

import pytest

from support.projects import commit_all, make_project, write_files
from support.verdicts import command, fails
from support.wheels import make_wheel

PACKAGE = {"demo/__init__.py": ""}
HATCH = 'build-system.build-backend = "hatchling.build"\n'
POETRY = 'build-system.build-backend = "poetry.core.masonry.api"\n'


def findings(*arguments):
    report = json.loads(command("check", *arguments, "--format=json").out)
    return [finding for file in (*report["wheels"], *report["sdists"]) for finding in file["findings"]]


def test_a_new_module_is_a_note_until_the_release(tmp_path, monkeypatch):
    monkeypatch.chdir(project := commit_all(make_project(tmp_path, "hatchling")))
    [package] = (path.parent for path in project.glob("**/demo/__init__.py"))
    write_files(package, {"new.py": ""})
    status, out, _ = command("check")
    assert (status, out.count("demo/new.py"), "`git add`" in out) == (0, 1, True)
    write_files(package, {"chat.json": "{}"})
    [warning] = (each for each in findings() if each["severity"] == "warning")
    assert (warning["paths"], warning["hint"].startswith("move it")) == (["demo/chat.json"], True)
    (package / "chat.json").unlink()
    command("build")
    assert [each["paths"] for each in findings("dist") if each["severity"] == "warning"] == [["demo/new.py"]]


@pytest.mark.parametrize(
    ("configuration", "is_made"),
    [
        ({"pyproject.toml": HATCH + 'tool.hatch.build.targets.sdist.exclude = ["/demo/table.py"]'}, False),
        ({"pyproject.toml": 'tool.ruff.exclude = ["demo/table.py"]  # demo/table.py'}, False),
        ({"MANIFEST.in": "exclude demo/table.py"}, False),
        ({"setup.py": "data = {'': ['demo/table.py']}\nsetup(exclude_package_data=data)"}, False),
        ({"setup.py": "open('demo/table.py').read()"}, False),
        ({"pyproject.toml": 'tool.setuptools_scm.write_to = "other/table.py"'}, False),
        ({"pyproject.toml": 'tool.setuptools_scm.write_to = "demo/table.py"'}, True),
        ({"pyproject.toml": HATCH + 'tool.hatch.build.hooks.vcs.version-file = "demo/table.py"'}, True),
        ({"setup.py": "open(f'{build_lib}/demo/table.py', 'w').write(code)"}, True),
        ({"setup.py": "setup(use_scm_version={'write_to': 'demo/table.py'})"}, True),
    ],
)
def test_only_a_setting_that_writes_a_file_explains_it(made, tmp_path, configuration, is_made):
    project = write_files(tmp_path / "project", PACKAGE | configuration)
    wheel = made(PACKAGE | {"demo/table.py": ""})
    assert bool(findings(wheel.path, "--source", project, "--select=file-not-in-source")) != is_made


@pytest.mark.parametrize(
    ("configuration", "dependencies", "python"),
    [
        ({"pyproject.toml": 'project.name = "demo"'}, "`dependencies` in [project]", '">=3.11"` in [project]'),
        (
            {"pyproject.toml": POETRY + 'tool.poetry.name = "demo"'},
            "to [tool.poetry.dependencies]",
            '`python = ">=3.11"` in [tool.poetry.dependencies]',
        ),
        (
            {"pyproject.toml": POETRY + 'project = {name = "demo", dynamic = ["dependencies"]}'},
            "to [tool.poetry.dependencies]",
            '">=3.11"` in [project]',
        ),
        (
            {"setup.cfg": "[metadata]\nname = demo"},
            "`install_requires` in [options] of setup.cfg",
            "`python_requires = >=3.11` in [options] of setup.cfg",
        ),
        ({"setup.py": "setup()"}, "`install_requires` in setup.py", '`python_requires = ">=3.11"` in setup.py'),
    ],
)
def test_a_hint_names_the_place_that_the_project_uses(made, tmp_path, configuration, dependencies, python):
    code = {"demo/__init__.py": "import tomllib, yaml\n"}
    project = write_files(tmp_path / "project", code | configuration)
    wheel = made(code, metadata="Requires-Python: >=3.9\n")
    hints = {each["rule"]: each["hint"] for each in findings(wheel.path, "--source", project)}
    assert dependencies in hints["undeclared-dependency"]
    assert python in hints["python-floor-too-low"]


def test_a_lost_file_that_is_tracked_elsewhere_is_not_to_be_created(made, tmp_path):
    project = write_files(tmp_path / "project", PACKAGE | {"specs/winds.json": "{}"})
    previous = made(PACKAGE | {"demo/winds.json": "{}"}, version="0.9")
    found = findings(made(PACKAGE).path, "--source", project, "--previous", previous.path)
    [lost] = (each for each in found if each["rule"] == "file-dropped")
    assert "has specs/winds.json" in lost["hint"]


def test_an_old_wheel_beside_the_new_one_is_to_be_deleted(tmp_path):
    project = write_files(tmp_path, PACKAGE | {"pyproject.toml": 'project = {name = "demo", version = "2.0"}'})
    for version in ("1.0", "2.0"):
        make_wheel(project / "dist", PACKAGE, version=version)
    assert "delete this wheel, since 2.0 lies" in command("check", project / "dist", "--source", project).err


def test_a_script_may_be_given_with_its_target(made):
    entry = {"{dist_info}/entry_points.txt": "[console_scripts]\nrun = demo:main\n"}
    wheel = made({"demo/__init__.py": "def main(): pass\n"} | entry)
    wheel.assert_scripts("run = demo:main")
    assert "points at demo:main, not at demo:other" in fails(wheel.assert_scripts, "run = demo:other")
