"""Where a matcher is stricter than its rule on purpose, and where the two agree."""

import pytest

from pytest_wheelcheck import WheelSet
from pytest_wheelcheck._settings import Settings
from support.projects import write_files
from support.sources import open_wheel
from support.verdicts import command, fails

INIT = {"demo/__init__.py": ""}
SCRIPT = "{dist_info}/entry_points.txt"
LINUX = "cp312-cp312-manylinux_2_28_x86_64"


def failing_rules(wheel):
    return {finding.rule for finding in wheel.check() if finding.severity != "note"}


@pytest.mark.parametrize(
    ("files", "metadata", "call"),
    [
        ({"{dist_info}/top_level.txt": "demo\nold\n"}, "", lambda wheel: wheel.assert_top_level("demo")),
        ({}, "", lambda wheel: wheel.assert_typed()),
        (
            {SCRIPT: "[console_scripts]\nx = other:main"},
            "Requires-Dist: other\n",
            lambda wheel: wheel.assert_scripts("x"),
        ),
        (
            {"{dist_info}/licenses/LICENSE": ""},
            "License-File: LICENSE\n",
            lambda wheel: wheel.assert_licenses("LICENSE"),
        ),
    ],
    ids=["top_level", "typed", "scripts", "licenses"],
)
def test_the_matcher_alone_fails(made, files, metadata, call):
    wheel = made(INIT | files, metadata=metadata)
    assert failing_rules(wheel) == set()
    assert fails(call, wheel)


def test_what_the_backend_excludes_fails_the_matcher_alone(made, tmp_path):
    pyproject = '[project]\nname = "demo"\nversion = "1.0"\n[tool.hatch.build]\nexclude = ["*.json"]\n'
    pyproject += '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    project = write_files(tmp_path / "project", INIT | {"demo/a.json": "{}", "pyproject.toml": pyproject})
    wheel = open_wheel(made(generator="hatchling 1.27").path, Settings(root=project, source="."))
    assert failing_rules(wheel) == set()
    assert "demo/a.json" in fails(wheel.assert_matches_source)


@pytest.mark.parametrize(
    ("files", "metadata", "lost"),
    [
        ({"demo/_old.py": ""}, "", "demo/_old.py"),
        ({}, "Requires-Dist: six\n", "six"),
        ({}, "Provides-Extra: dev\nRequires-Dist: ruff; extra == 'dev'\n", "dev"),
        ({}, "Requires-Dist: enum34; python_version < '3'\n", "enum34"),
    ],
)
def test_a_loss_that_looks_deliberate_fails_the_matcher_alone(made, files, metadata, lost):
    previous, wheel = made(INIT | files, metadata=metadata), made(INIT, version="1.1")
    assert command("check", wheel.path, "--previous", previous.path).status == 0
    assert lost in fails(wheel.assert_no_regressions, previous)


def test_two_versions_fail_the_matcher_alone(made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # away from our own settings, whose profile refuses two versions
    wheels = [made(version="1.0"), made(version="1.1")]
    assert command("check", *(wheel.path for wheel in wheels)).status == 0
    assert "not of one release" in fails(WheelSet(wheels).assert_consistent)


@pytest.mark.parametrize("matcher", ["assert_record_valid", "assert_installs"])
def test_an_ignore_reaches_the_rule_alone(made, matcher):
    path = made(edit=lambda members: members.update({"demo/late.py": b""})).path
    wheel = open_wheel(path, Settings(ignore=("record-*",)))
    assert failing_rules(wheel) == set()
    assert "demo/late.py" in fails(getattr(wheel, matcher))


@pytest.mark.parametrize(
    ("files", "options", "rule", "call"),
    [
        ({"{dist_info}/top_level.txt": ""}, {}, "top-level-txt-mismatch", lambda w: w.assert_top_level("demo")),
        ({}, {"metadata": "Classifier: Typing :: Typed\n"}, "py-typed-missing", lambda w: w.assert_typed()),
        (
            {SCRIPT: "[console_scripts]\nx = demo:gone"},
            {},
            "entry-point-target-missing",
            lambda w: w.assert_scripts("x"),
        ),
        ({SCRIPT: "[console_scripts]\nx = demo"}, {}, "entry-point-invalid", lambda w: w.assert_scripts("x")),
        ({}, {"metadata": "License-File: NOTICE\n"}, "license-file-missing", lambda w: w.assert_licenses("NOTICE")),
        ({"demo/_c.abi3.so": "text"}, {"tag": LINUX}, "binary-wrong-platform", lambda w: w.assert_extension("demo._c")),
    ],
)
def test_what_fails_the_rule_fails_the_matcher(made, files, options, rule, call):
    wheel = made(INIT | files, **options)
    assert failing_rules(wheel) == {rule}
    assert fails(call, wheel)
