"""Which wheel is tested, and what bad input looks like."""

import os

import pytest

from support.index import closed_index_url, index, use_index  # noqa: F401
from support.projects import write_files
from support.wheels import make_wheel

SHOW = "def test_it(wheel): assert wheel.files"
THREE = """
    def test_one(wheel): assert wheel.files
    def test_two(wheels): assert wheels[0].files
    def test_other(): assert True
"""


def test_option_comes_before_variable_before_tox_before_setting(run, pytester, monkeypatch):
    paths = {name: make_wheel(pytester.path / name, name=name) for name in ("option", "variable", "tox", "setting")}
    pytester.makepyprojecttoml('[tool.wheelcheck]\nwheel = "setting"')
    run(tests=SHOW).stdout.fnmatch_lines(["setting-1.0-py3-none-any.whl: found in *setting (the `wheel` setting)"])
    monkeypatch.setenv("TOX_PACKAGE", str(paths["tox"]))
    monkeypatch.setenv("WHEELCHECK_WHEEL", "")
    run().stdout.fnmatch_lines(["tox-1.0-*(TOX_PACKAGE)"])
    monkeypatch.setenv("WHEELCHECK_WHEEL", "variable")
    run().stdout.fnmatch_lines(["variable-1.0-*(WHEELCHECK_WHEEL)"])
    result = run("--wheelcheck-wheel=option/*.whl", "-v")
    result.stdout.fnmatch_lines(["test_it.py::test_it PASSED*", "option-1.0-*(--wheelcheck-wheel)", "1 wheel test ran"])


def test_tox_may_name_several_packages(run, wheelhouse, monkeypatch):
    monkeypatch.setenv("TOX_PACKAGE", os.pathsep.join(map(str, wheelhouse)))
    run(tests=SHOW).assert_outcomes(passed=3)


def test_a_wheel_named_twice_is_tested_once(run, wheelhouse):
    run("--wheelcheck-wheel=wheelhouse", f"--wheelcheck-wheel={wheelhouse[0]}", tests=SHOW).assert_outcomes(passed=3)


def test_requirement_is_fetched_and_an_installed_distribution_is_read(run, index):  # noqa: F811
    index.add_wheel(version="2.0")
    tests = "def test_it(wheels): assert [wheel.name for wheel in wheels] == ['demo', 'iniconfig']"
    run("--wheelcheck-wheel=demo==2.0", "--wheelcheck-wheel=installed:iniconfig", tests=tests).assert_outcomes(passed=1)


def test_settings_from_another_file_have_paths_relative_to_it(run, pytester):
    make_wheel(pytester.path / "conf" / "dist")
    write_files(pytester.path, {"conf/checks.toml": 'wheel = "dist"'})
    run("--wheelcheck-config=conf/checks.toml", tests=SHOW).assert_outcomes(passed=1)


def test_an_option_written_with_a_space_does_not_lose_the_settings(run, pytester, tmp_path):
    pytester.makepyprojecttoml('[tool.wheelcheck]\ncontains = ["demo/absent.py"]')
    elsewhere = write_files(tmp_path / "elsewhere", {"pytest.ini": "[pytest]"})
    result = run("--wheelcheck", "--wheelcheck-wheel", make_wheel(elsewhere), "-k", "contains")
    result.assert_outcomes(failed=1)


@pytest.mark.parametrize(
    ("option", "settings", "cause"),
    [
        ("--wheelcheck-wheel=dist", "", "--wheelcheck-wheel: *dist does not exist*"),
        ("--wheelcheck-wheel=dist/*.whl", "", "--wheelcheck-wheel: the glob * matches no wheel*"),
        ("--wheelcheck-config=none.toml", "", "cannot read *none.toml*"),
        ("--wheelcheck-log=none.log", "wheel = 'good'", "--wheelcheck-log: there is no file *none.log"),
        ("-ra", "contain = []", "bad settings in *'contain' (did you mean 'contains'?)"),
        ("-ra", "", "no wheel was named*no project to build*"),
        ("--wheelcheck-wheel=absent==1", "", "*absent*"),
    ],
)
def test_bad_input_is_one_message_and_other_tests_still_run(run, pytester, index, option, settings, cause):  # noqa: F811
    make_wheel(pytester.path / "good")
    pytester.makepyprojecttoml(f"[tool.wheelcheck]\n{settings}")
    result = run(option, tests=THREE)
    result.assert_outcomes(passed=1, errors=2)
    result.stdout.fnmatch_lines(
        [
            "*ERROR at setup of test_one*",
            f"WheelcheckError: {cause}",
        ],
        consecutive=True,
    )
    result.stdout.fnmatch_lines(["not checked, *test_it.py::test_one", "0 wheel tests ran, 2 could not run"])
    assert "pytest_wheelcheck" not in result.text


def test_an_index_that_is_down_is_named_without_its_password(run, monkeypatch):
    url = closed_index_url()
    use_index(monkeypatch, url.replace("//", "//user:hunter2secret@"))
    result = run("--wheelcheck-wheel=demo==1.0", tests=THREE)
    result.assert_outcomes(passed=1, errors=2)
    result.stdout.fnmatch_lines(["WheelcheckError: *127.0.0.1*"])
    assert "hunter2secret" not in result.text


def test_a_damaged_archive_shows_no_frame_of_ours(run, pytester):
    (pytester.path / "demo-1.0-py3-none-any.whl").write_text("<html>Not found</html>")
    result = run("--wheelcheck-wheel=demo-1.0-py3-none-any.whl", tests=SHOW)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E *demo-1.0-py3-none-any.whl*HTML*"])
    result.stdout.no_fnmatch_line("*pytest_wheelcheck/*.py*")
    assert "functools" not in result.text


def test_xfail_does_not_excuse_a_missing_wheel(run):
    tests = """
        import pytest
        @pytest.mark.xfail(reason="a known fault")
        def test_it(wheel): wheel.assert_typed()
    """
    result = run("--wheelcheck-wheel=dist", tests=tests)
    result.assert_outcomes(errors=1)
    assert result.ret == 1


def test_a_named_wheel_that_no_test_used_is_reported(run, wheelhouse):
    run("--wheelcheck-wheel=wheelhouse", tests="def test_it(): assert True").stdout.fnmatch_lines(["0 wheel tests ran"])


@pytest.mark.parametrize("inherited", [False, True])
def test_inside_cibuildwheel_nothing_is_built_in_the_wheels_place(run, project, pytester, monkeypatch, inherited):
    builds = project(folder=".")
    monkeypatch.setenv("CIBUILDWHEEL", "1")
    if inherited:
        monkeypatch.setenv("TOX_PACKAGE", str(pytester.path))
    result = run(tests=SHOW)
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(['*inside cibuildwheel*--wheelcheck-wheel="{wheel}"*'])
    assert builds() == 0


@pytest.mark.parametrize(
    "options", [["--wheelcheck-wheel="], ["--wheelcheck-config= "], ["--wheelcheck-log=", "--wheelcheck"]]
)
def test_an_empty_value_ends_the_run(run, options):
    result = run(*options, tests=THREE)
    assert result.ret == 2
    assert result.text.count(f"{options[0].partition('=')[0]} is empty; was it given a variable") == 1
