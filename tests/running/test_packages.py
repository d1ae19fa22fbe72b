"""What a smoke test needs: more packages, an expected failure, a folder to run in, and extras under --run."""

import sys

import pytest

from pytest_wheelcheck import Wheel
from support.projects import need_uv
from support.verdicts import command, fails, refuses
from support.wheels import make_wheel


def installed(installation):
    return sorted(path.stem for path in installation.site_packages.glob("*.dist-info"))


@pytest.mark.parametrize(
    ("dependencies", "helper"), [("newest", ["helper-2.0"]), ("lowest", ["helper-1.0"]), ("none", [])]
)
def test_packages_are_the_newest_and_have_their_dependencies(made, index, tmp_path, dependencies, helper):
    if dependencies == "lowest":
        need_uv()
    for version in ("1.0", "2.0"):
        index.add_wheel(name="helper", version=version)
        index.add_wheel(name="deep", version=version)
        index.add_wheel(name="tool", version=version, metadata="Requires-Dist: deep\n")
    local = Wheel(make_wheel(tmp_path / "more", name="local"))
    installation = made(metadata="Requires-Dist: helper>=1\n").install(
        dependencies=dependencies, packages=["tool", local]
    )
    assert installed(installation) == ["deep-2.0", "demo-1.0", *helper, "local-1.0", "tool-2.0"]


def test_a_package_cannot_raise_a_lowest_dependency(made, index):
    need_uv()
    for version in ("1.0", "2.0"):
        index.add_wheel(name="helper", version=version)
    index.add_wheel(name="tool", metadata="Requires-Dist: helper>=2\n")
    wheel = made(metadata="Requires-Dist: helper>=1\n")
    assert "helper==1.0" in refuses(wheel.install, dependencies="lowest", packages=["tool"])


@pytest.mark.parametrize(
    ("package", "message"),
    [("--pre", "neither a requirement"), ("gone.whl", "no wheel at"), ("Demo[a]", "the wheel itself"), (3, "not int")],
)
def test_a_bad_package_is_refused(made, package, message):
    assert message in refuses(made().install, packages=[package])


def test_an_expected_failure_and_a_folder_to_run_in(made, tmp_path):
    installation = made().install()
    (folder := tmp_path / "above" / "here").mkdir(parents=True)
    done = installation.run("python", "-c", "open('made', 'w'); exit(3)", check=False, cwd=folder)
    assert done.returncode == 3
    assert sorted(path.name for path in folder.parent.rglob("*")) == ["here", "made"]
    assert "there is no command" in fails(installation.run, "absent-program", check=False)
    assert "cwd is not a folder" in refuses(installation.run, "python", cwd=folder / "made")
    if sys.platform != "win32":
        (folder / "made").write_text("#!/bin/sh\necho found\n")
        (folder / "made").chmod(0o755)
        assert installation.run("./made", cwd=folder).stdout == "found\n"


def test_run_extras_import_more_and_excuse_nothing(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index.add_wheel(name="turbo")
    files = {"demo/__init__.py": "import turbo\n", "demo/fast.py": "1 / 0\n"}
    wheel = make_wheel(tmp_path, files, metadata="Provides-Extra: fast\nRequires-Dist: turbo; extra == 'fast'\n")
    (tmp_path / "pyproject.toml").write_text('[tool.wheelcheck]\nrun-extras = ["fast"]\n')
    status, out, _ = command("check", wheel, "--run")
    assert status == 1
    assert "ZeroDivisionError" in out
    assert "[undeclared-dependency]" in out
    assert "but it works" not in out
