"""Under pytest too, nothing that was configured vanishes."""

import pytest

from support.projects import commit_all, make_sdist, write_files
from support.wheels import make_wheel

DIST = "--wheelcheck-wheel=dist"


@pytest.mark.parametrize("name", ["pytest.ini", "tox.ini"])
def test_an_ini_file_among_the_tests_does_not_hide_the_settings(run, pytester, name):
    make_wheel(pytester.path / "dist")
    files = {
        "pyproject.toml": '[tool.wheelcheck]\ncontains = ["demo/missing.json"]',
        f"tests/{name}": "[pytest]\n",
        "tests/test_a.py": "def test_a(wheel): wheel.assert_matches_snapshot('kept.txt')",
    }
    write_files(pytester.path, files)
    result = run("tests", "--wheelcheck", DIST, "--wheelcheck-update")
    result.stdout.fnmatch_lines(["*nothing matches demo/missing.json*"])
    assert (pytester.path / "tests" / "kept.txt").exists()  # relative to pytest's rootdir


@pytest.mark.parametrize("processes", ["-n0", "-n2"])
@pytest.mark.parametrize("way", [["--wheelcheck", "-k", "not test_it"], []])
def test_the_summary_says_what_was_skipped_with_pytests_option(run, pytester, way, processes):
    make_wheel(pytester.path / "dist")
    result = run(DIST, *way, processes, tests="def test_it(wheel): wheel.assert_valid()")
    result.stdout.fnmatch_lines(["skipped: * need --wheelcheck-log=PATH*"])


@pytest.mark.parametrize("option", ["--wheelcheck-log=x", "--wheelcheck-config=x", "--wheelcheck-update"])
def test_an_option_that_no_test_uses_is_noticed(run, option):
    run(option, tests="def test_it(): assert True").stdout.fnmatch_lines(["0 wheel tests ran"])


def test_toxs_wheel_is_held_against_the_checkout(run, project, pytester, monkeypatch, tmp_path):
    project(folder=".")
    commit_all(write_files(pytester.path, {"demo/static/app.js": "1"}))
    monkeypatch.setenv("TOX_PACKAGE", str(make_wheel(tmp_path)))
    result = run("--wheelcheck", "-k", "source-file-missing")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*demo/static/app.js*"])
    # As with --installpkg. Nobody named the source, so this is no error.
    monkeypatch.setenv("TOX_PACKAGE", str(make_wheel(tmp_path, name="other")))
    run("--wheelcheck", "-k", "source-file-missing").stdout.fnmatch_lines(["skipped: *none of the packages*"])


def test_toxs_sdist_is_held_against_the_checkout(run, project, pytester, monkeypatch, tmp_path):
    project(folder="p")
    monkeypatch.setenv("TOX_PACKAGE", str(make_sdist(pytester.path / "p", tmp_path)))
    monkeypatch.chdir(commit_all(write_files(pytester.path / "p", {"demo/static/app.js": "1"})))
    result = run("--wheelcheck", "-k", "source-file-missing")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*demo/static/app.js*"])


@pytest.mark.parametrize(
    ("top", "said"),
    [
        ({"pytest.ini": "[pytest]\n"}, "*nothing matches demo/missing.json*"),
        ({"pytest.ini": "[pytest]\n", "setup.py": ""}, "*is not used here; name that file with --wheelcheck-config*"),
    ],
    ids=["no project", "a project"],
)
def test_an_ini_file_above_the_project_does_not_hide_the_settings(run, pytester, monkeypatch, tmp_path, top, said):
    write_files(pytester.path, {**top, "p/pyproject.toml": '[tool.wheelcheck]\ncontains = ["demo/missing.json"]'})
    monkeypatch.chdir(pytester.path / "p")
    run("--wheelcheck", f"--wheelcheck-wheel={make_wheel(tmp_path)}").stdout.fnmatch_lines([said])


def test_a_log_that_a_new_build_replaces_is_mentioned(run, project, pytester):
    project(folder=".")
    write_files(pytester.path, {"old.log": ""})
    run("--wheelcheck", "--wheelcheck-log=old.log").stdout.fnmatch_lines(["*old.log is not used for demo-*"])


def test_named_expectations_that_nothing_runs_are_mentioned(run, pytester):
    make_wheel(pytester.path / "dist")
    write_files(pytester.path, {"own.toml": 'contains = ["demo/missing.json"]'})
    result = run(DIST, "--wheelcheck-config=own.toml", tests="def test_it(wheel): assert wheel.files")
    result.stdout.fnmatch_lines(["skipped: expect-contains (the expectations run only with --wheelcheck)"])


def test_an_expectation_cannot_be_selected_as_a_rule(run, pytester):
    make_wheel(pytester.path / "dist")
    write_files(pytester.path, {"pyproject.toml": '[tool.wheelcheck]\ncontains = ["demo/__init__.py"]'})
    result = run(DIST, tests="def test(wheel): wheel.assert_valid(select=['expect-contains'])")
    result.assert_outcomes(failed=1)
    assert "call its matcher" in result.text
