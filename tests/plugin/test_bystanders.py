"""A run that does not use us should not notice us."""

import subprocess
import sys

import pytest

from support.wheels import make_wheel

LIST_MODULES = """
    import sys
    def pytest_terminal_summary(terminalreporter):
        terminalreporter.line("loaded: " + " ".join(sys.modules))
"""
ALWAYS = {"pytest_wheelcheck", "pytest_wheelcheck._errors", "pytest_wheelcheck._secrets", "pytest_wheelcheck.plugin"}


def loaded(result):
    [line] = [line for line in result.outlines if line.startswith("loaded: ")]
    return set(line.split()[1:])


@pytest.mark.parametrize(
    ("processes", "more"),
    [("-n0", set()), ("-n1", {f"pytest_wheelcheck.{name}" for name in ("_pytest", "_pytest.summary", "_text")})],
)
def test_we_load_only_these_modules(run, pytester, processes, more):
    pytester.makeconftest(LIST_MODULES)
    without = loaded(run(processes, "-p", "no:wheelcheck", tests="def test_it(): assert True"))
    assert loaded(run(processes)) - without == ALWAYS | more


def test_pytest_rewrites_the_users_assertions_and_not_our_modules(run, pytester):
    pytester.makeconftest("from pytest_wheelcheck import Wheel")
    tests = """
        import sys
        def test_it():
            assert type(sys.modules["pytest_wheelcheck._api.wheel"].__loader__).__name__ == "SourceFileLoader"
            assert type(__loader__).__name__ == "AssertionRewritingHook"
    """
    run(tests=tests).assert_outcomes(passed=1)


def test_a_finished_run_leaves_the_import_system_as_it_was(pytester):
    before = list(sys.meta_path)
    assert pytester.inline_run("-p", "no:hypothesispytest").ret == pytest.ExitCode.NO_TESTS_COLLECTED
    assert sys.meta_path == before


def test_broken_settings_and_stray_variables_disturb_nothing(run, pytester, monkeypatch):
    pytester.makepyprojecttoml("[tool.wheelcheck]\nno-such-setting = 1")
    for name in ("TOX_PACKAGE", "WHEELCHECK_WHEEL", "WHEELCHECK_LOG", "CIBUILDWHEEL"):
        monkeypatch.setenv(name, "absent")
    tests = """
        import pytest
        @pytest.fixture
        def wheel(): return "round"
        def test_own(wheel): assert wheel == "round"
        def test_plain(): assert True
    """
    result = run(tests=tests)
    result.assert_outcomes(passed=2)
    result.stdout.no_fnmatch_line("*= wheelcheck =*")


def test_we_need_none_of_pytests_optional_plugins(run, project):
    project(folder=".")
    off = [f"-pno:{name}" for name in ("xdist", "cacheprovider", "capture")]
    run(*off, tests="def test_it(wheel): assert wheel.files").assert_outcomes(passed=1)


def test_runs_inside_one_process_do_not_affect_each_other(run, pytester):
    wheel = make_wheel(pytester.path / "dist")
    tests = f"""
        import pytest
        @pytest.mark.parametrize("time", range(2))
        def test_it(pytester, time):
            pytester.makepyfile(test_inner="def test_inner(wheel): wheel.assert_record_valid()")
            pytester.runpytest("--wheelcheck-wheel=absent").assert_outcomes(errors=1)
            assert pytester.runpytest("--wheelcheck", "--wheelcheck-wheel=" + {str(wheel)!r}).ret == 0
    """
    run("-p", "pytester", tests=tests).assert_outcomes(passed=2)


def test_the_factories_types_load_without_pytest():
    code = "import sys; from pytest_wheelcheck import BuildWheel, FetchWheel; assert 'pytest' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
