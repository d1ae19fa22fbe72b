"""One build for the whole run, in one process or in several."""

import sys

import pytest

from support.index import index  # noqa: F401

MANY = """
    import pytest
    @pytest.mark.parametrize("number", range(6))
    def test_it(wheel, build_log, number):
        wheel.assert_contains("demo/__init__.py")
        build_log.assert_succeeded()
"""
BROKEN = "raise RuntimeError('the frobnicator is missing')"
PROCESSES = pytest.mark.parametrize("processes", ["-n0", "-n2"])


def test_each_run_builds_unless_the_wheel_may_be_reused(run, project, pytester):
    builds = project()
    test = "def test_it(wheel): assert wheel.name == 'demo'"
    first = run("--wheelcheck-wheel=project", tests=test)
    first.stdout.fnmatch_lines(["wheelcheck: building a wheel *", "demo-1.0-py3-none-any.whl: built from *project*"])
    run("--wheelcheck-wheel=project").assert_outcomes(passed=1)
    assert builds() == 2
    with (pytester.path / "project/pyproject.toml").open("a") as settings:
        settings.write("reuse = true\n")
    run("--wheelcheck-wheel=project")
    run("--wheelcheck-wheel=project").stdout.fnmatch_lines(["demo-1.0-py3-none-any.whl: reused *"])
    assert builds() == 3
    run("--wheelcheck-wheel=project", "--wheelcheck-rebuild").assert_outcomes(passed=1)
    assert builds() == 4


def test_nothing_is_built_for_tests_that_are_deselected_skipped_or_only_collected(run, project):
    builds = project(folder=".")
    tests = """
        import pytest
        def test_wheel(wheel): assert wheel.files
        @pytest.mark.skip
        @pytest.mark.wheel_platform("pure")
        def test_skipped(wheel): assert wheel.files
    """
    run("-k", "skipped", tests=tests).assert_outcomes(skipped=1)
    assert run("--collect-only", "--wheelcheck").ret == 0
    assert builds() == 0


def test_workers_share_one_build_even_when_told_to_rebuild(run, project):
    builds = project()
    result = run("-n2", "--wheelcheck-wheel=project", "--wheelcheck-rebuild", tests=MANY)
    result.assert_outcomes(passed=6)
    result.stdout.fnmatch_lines(["*= wheelcheck =*", "demo-1.0-*: built *", "6 wheel tests ran"], consecutive=True)
    assert result.text.count("wheelcheck: building a wheel") == 1
    assert builds() == 1


@PROCESSES
def test_a_failed_build_is_tried_once_and_shown_once(run, project, processes):
    builds = project(BROKEN)
    result = run(processes, "--wheelcheck-wheel=project", tests=MANY)
    result.assert_outcomes(errors=6)
    result.stdout.fnmatch_lines(["BuildError: cannot build *", "*the frobnicator is missing*", "  full log: *"])
    assert result.text.count("full log:") == 1
    assert sum(line.startswith("not checked, for the cause shown at") for line in result.outlines) == 5
    assert builds() == 1


def test_build_log_works_for_a_failed_build(run, project):
    project(BROKEN)
    tests = """
        def test_it(build_log):
            assert build_log.outcome == "failed"
            assert "frobnicator" in build_log.cause.message
    """
    result = run("--wheelcheck-wheel=project", tests=tests)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["a build failed; its log is *build.log"])


@pytest.mark.skipif(sys.platform == "win32", reason="kills with a signal")
def test_another_worker_takes_over_from_one_that_is_killed_while_it_builds(run, project, pytester, tmp_path):
    # The first build kills the worker that started it, whose id the conftest has left in the environment.
    mark = tmp_path / "killed"
    pytester.makeconftest("import os\nos.environ['BUILDING_WORKER'] = str(os.getpid())")
    builds = project(
        f"if not os.path.exists({str(mark)!r}):\n"
        f"    open({str(mark)!r}, 'w').close()\n"
        "    os.kill(int(os.environ['BUILDING_WORKER']), 9)\n"
    )
    result = run("-n2", "--wheelcheck-wheel=project", tests=MANY)
    result.assert_outcomes(passed=5, failed=1)
    result.stdout.fnmatch_lines(["*crashed while running*", "demo-1.0-*: built *", "5 wheel tests ran*"])
    assert builds() == 2


@PROCESSES
def test_build_wheel_remembers_equal_calls_and_their_failures(run, project, processes):
    builds = project(f"if os.environ.get('BREAK'): {BROKEN}")
    tests = """
        import pathlib, pytest
        from pytest_wheelcheck import BuildError

        @pytest.mark.parametrize("number", range(3))
        def test_good(build_wheel, number):
            assert build_wheel("project") is build_wheel(pathlib.Path("project").absolute(), python=None)

        def test_caught(build_wheel):
            with pytest.raises(BuildError, match="frobnicator") as caught:
                build_wheel("project", env={"BREAK": "1"})
            assert caught.value.log.outcome == "failed"

        @pytest.mark.parametrize("number", range(3))
        def test_bad(build_wheel, number):
            build_wheel("project", env={"BREAK": "1"})
    """
    result = run(processes, "--wheelcheck-rebuild", tests=tests)
    result.assert_outcomes(passed=4, failed=3)
    result.stdout.fnmatch_lines(["demo-1.0-*: built * (build_wheel)", "7 wheel tests ran"])
    assert sum(line.startswith("not checked, for the cause shown at") for line in result.outlines) == 2
    assert builds() == 2


def test_a_call_in_a_changed_environment_is_another_call(run, project):
    project("files['demo/flavour'] = os.environ.get('FLAVOUR', 'plain').encode()")
    tests = """
        def test_it(build_wheel, monkeypatch):
            assert build_wheel("project").read_text("demo/flavour") == "plain"
            monkeypatch.setenv("FLAVOUR", "mint")
            assert build_wheel("project").read_text("demo/flavour") == "mint"
    """
    run(tests=tests).assert_outcomes(passed=1)


def test_a_call_on_a_changed_project_is_another_call(run, project):
    builds = project()
    tests = """
        import pathlib
        def test_it(build_wheel):
            first = build_wheel("project", env={"A": "1", "B": "2"})
            assert first is build_wheel("project", env={"B": "2", "A": "1"})
            pathlib.Path("project/demo/new.py").touch()
            assert set(build_wheel("project", env={"A": "1", "B": "2"}).files) - set(first.files) == {"demo/new.py"}
    """
    run(tests=tests).assert_outcomes(passed=1)
    assert builds() == 2


def test_fetch_wheel_serves_fixtures_of_any_scope_and_asks_the_index_once(run, index):  # noqa: F811
    index.add_wheel(tag="cp312-cp312-win_amd64")
    tests = """
        import pytest

        @pytest.fixture(scope="session")
        def wheel(fetch_wheel):
            return fetch_wheel("demo==1.0", platform="win_amd64", python="3.12")

        def test_it(wheel, fetch_wheel):
            assert wheel.platforms == {"windows"}
            assert wheel is fetch_wheel("demo==1.0", python="3.12", platform="win_amd64")
    """
    run(tests=tests).assert_outcomes(passed=1)
    assert index.requests.count("/simple/demo/") == 1
