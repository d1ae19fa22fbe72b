import sys
from pathlib import Path

import pytest

from support.index import index  # noqa: F401
from support.wheels import make_wheel

pytestmark = pytest.mark.usefixtures("index")

TESTS = """
import pathlib, pytest

def test_imports(installed_wheel):
    installed_wheel.assert_all_import()
    pathlib.Path("environment").write_text(str(installed_wheel.python))

def test_runs(installed_wheel, wheel):
    installed_wheel.run("python", "-c", f"import {wheel.name}")

@pytest.mark.wheel_platform("macos")
def test_marked(installed_wheel):
    assert False
"""


def test_each_wheel_is_installed_once_and_one_for_another_machine_is_skipped(run, pytester):
    make_wheel(pytester.path / "dist", {"demo/__init__.py": "import core"}, metadata="Requires-Dist: core\n")
    make_wheel(pytester.path / "dist", name="core")
    make_wheel(pytester.path / "dist", tag="py3-none-win_ia64")
    result = run("--wheelcheck-wheel=dist", tests=TESTS)
    result.assert_outcomes(passed=4, skipped=5)
    assert result.text.count("wheelcheck: installing") == 2
    assert "skipped: installed_wheel for demo-1.0-py3-none-win_ia64.whl (this machine cannot run" in result.text
    assert "core-1.0-py3-none-any.whl: 1 module imported" in result.text
    assert not Path((pytester.path / "environment").read_text()).parent.exists()


def test_it_is_an_error_if_no_wheel_can_run(run, pytester):
    make_wheel(pytester.path / "dist", tag="py3-none-win_ia64")
    result = run("--wheelcheck-wheel=dist", tests=TESTS)
    result.assert_outcomes(errors=2, skipped=1)
    assert "no wheel can run here" in result.text


def test_the_setting_adds_tests_that_alone_run_the_code(run, pytester):
    make_wheel(pytester.path / "dist", {"demo/__init__.py": "1 / 0"})
    pytester.makepyprojecttoml('[tool.wheelcheck]\nwheel = "dist"\nrun = true\nselect = ["junk-file"]')
    result = run("--wheelcheck", tests="def test_it(wheel): assert wheel.check()[0].rule == 'import-failed'")
    result.assert_outcomes(passed=4, failed=1)
    assert "ZeroDivisionError" in result.text
    assert "installing" not in run("--wheelcheck", "-k", "junk-file").text


@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM cannot be handled there")
def test_sigterm_during_another_test_leaves_no_environment(pytester):
    make_wheel(pytester.path / "dist")
    pytester.makepyfile("""
        import pathlib, signal

        def test_installs(installed_wheel):
            pathlib.Path("environment").write_text(str(installed_wheel.python))

        def test_other():
            signal.raise_signal(signal.SIGTERM)
    """)
    assert pytester.runpytest_subprocess("--wheelcheck-wheel=dist").ret == pytest.ExitCode.INTERRUPTED
    assert not Path((pytester.path / "environment").read_text()).parent.exists()
