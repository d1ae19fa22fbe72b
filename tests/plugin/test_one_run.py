"""pytest and the command give one answer."""

import json
import re

import pytest

from support.verdicts import command
from support.wheels import make_wheel

SETTINGS = """
[tool.wheelcheck]
contains = ["demo/py.typed"]
excludes = ["**/*.c"]
max-size = "1 MB"
covers = ["cp312-win_amd64"]
"""


@pytest.mark.parametrize("named", ["dist", "dist/*.whl", "dist/demo-1.0-py3-none-win32.whl"])
def test_both_account_for_the_same_checks(run, pytester, monkeypatch, named):
    monkeypatch.setenv("CIBUILDWHEEL", "1")  # elsewhere the command takes a lone wheel for what a shell's glob found
    make_wheel(pytester.path / "dist", {"demo/__init__.py": "", "demo/a.c": "", "demo/a.pyc": ""}, tag="py3-none-win32")
    pytester.makepyprojecttoml(SETTINGS)
    [report] = json.loads(command("check", named, "--format=json").out)["wheels"]
    text = run("--wheelcheck", f"--wheelcheck-wheel={named}", "-v").text

    def tests(outcome):
        return set(re.findall(rf"(?m)^wheelcheck::(\S+) {outcome}", text))

    failed = {each["rule"].removeprefix("expect-") for each in report["findings"] if each["severity"] != "note"}
    assert tests("FAILED") == failed
    assert failed - {"covers"} == {"contains", "excludes", "bytecode-file"}
    assert tests("SKIPPED") == {name.removeprefix("expect-") for name in report["skipped"]}
    assert ("covers" in failed) == (not named.endswith("win32.whl"))


def test_neither_builds_inside_cibuildwheel(run, project, monkeypatch):
    builds = project(folder=".", tables='[tool.wheelcheck]\nwheel = "."')
    monkeypatch.setenv("CIBUILDWHEEL", "1")
    status, _, said = command("check")
    assert status == 2
    assert "name the wheel with `wheelcheck check {wheel}`" in said
    assert 'name the wheel with --wheelcheck-wheel="{wheel}"' in run("--wheelcheck").text
    assert builds() == 0
