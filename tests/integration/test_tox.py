"""The configurations of docs/tox.md, run by tox."""

import pytest

from support.projects import make_project

TESTS = """
def test_wheel(wheel): wheel.assert_top_level("demo")
def test_log(build_log): build_log.assert_succeeded()
"""


@pytest.fixture
def run(tox, tmp_path):
    def run(configuration):
        files = {"tox.ini": configuration, "tests/test_it.py": TESTS}
        done = tox(make_project(tmp_path / "demo", "flit-core", files), "-e", "py", "--", "-v")
        return done.returncode, pytest.LineMatcher(done.stdout.splitlines())

    return run


def test_the_default_sdist_is_built_and_has_a_log(run, shown):
    status, output = run(shown("tox.md", "The default sdist"))
    assert status == 0
    output.fnmatch_lines(["*::test_log PASSED*", "demo-1.0-*.whl: *from *demo-1.0.tar.gz *(TOX_PACKAGE)"])


def test_toxs_own_wheel_is_tested_and_has_no_log(run, shown):
    status, output = run(shown("tox.md", "tox's own wheel"))
    assert status == 1
    output.fnmatch_lines(
        ["*::test_wheel PASSED*", "*has no build log*", "demo-1.0-*.whl: found in *(TOX_PACKAGE)", "*, 1 could not run"]
    )
    output.no_fnmatch_line("FAILED *")


def test_an_external_build_brings_its_log(run, shown):
    status, output = run(shown("tox.md", "An external build"))
    assert status == 0
    output.fnmatch_lines(["*::test_log PASSED*", "demo-1.0-*.whl: found in *(TOX_PACKAGE)"])


def test_an_editable_wheel_is_refused_unless_the_project_is_named(run, shown):
    configuration = shown("tox.md", "An editable install")
    status, output = run(configuration.replace("--wheelcheck-wheel=. ", ""))
    assert status == 1
    output.fnmatch_lines(["WheelcheckError: *is an editable wheel*package = wheel*", "0 wheel tests ran*"])
    status, output = run(configuration)
    assert status == 0
    output.fnmatch_lines(["demo-1.0-*.whl: *copy of *(--wheelcheck-wheel)"])
