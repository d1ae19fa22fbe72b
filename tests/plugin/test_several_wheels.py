"""A wheelhouse: each test once for each wheel, the marker, and fixtures of the same names as ours."""

import pytest

from support.wheels import make_wheel

HOUSE = "--wheelcheck-wheel=wheelhouse"


def passed(result):
    return sorted(line.split()[1].partition("::")[2] for line in result.outlines if line.startswith("PASSED"))


@pytest.mark.parametrize("processes", ["-n0", "-n2"])
def test_each_test_runs_once_for_each_wheel(run, wheelhouse, processes):
    tests = """
        import pytest

        @pytest.fixture(scope="module")
        def filename(wheel):
            return wheel.filename

        def test_each(filename, wheel, request):
            assert filename == wheel.filename
            assert filename.endswith(request.node.callspec.id + ".whl")

        def test_all(wheels):
            assert len(wheels) == 3
    """
    result = run(HOUSE, processes, "-rp", tests=tests)
    assert passed(result) == ["test_all", *(f"test_each[{path.stem.removeprefix('demo-1.0-')}]" for path in wheelhouse)]
    result.stdout.fnmatch_lines([*(f"{path.name}: found in *" for path in wheelhouse), "4 wheel tests ran"])


def test_wheels_with_the_same_tag_get_different_ids(run, pytester):
    for version in ("1.0", "2.0"):
        make_wheel(pytester.path / "wheelhouse", version=version)
    make_wheel(pytester.path / "dist", version="2.0")
    options = [HOUSE, "--wheelcheck-wheel=dist", "--wheelcheck", "-k", "test_it or zip-corrupt", "-rp"]
    result = run(*options, tests="def test_it(wheel): assert wheel")
    ids = ["demo-1.0-py3-none-any", "demo-2.0-py3-none-any-1", "demo-2.0-py3-none-any-2"]
    assert passed(result) == [f"{test}[{text}]" for test in ("test_it", "zip-corrupt") for text in ids]


def test_asking_by_name_for_one_of_several_wheels_is_refused(run, wheelhouse):
    tests = """
        def test_first(wheel): assert wheel.files
        def test_late(request): request.getfixturevalue("wheel")
    """
    result = run(HOUSE, tests=tests)
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["E *there are 3 wheels under test*"])


def test_the_marker_chooses_by_family_or_glob(run, wheelhouse, pytester):
    make_wheel(pytester.path / "wheelhouse")
    tests = """
        import pytest
        only = pytest.mark.wheel_platform

        @pytest.fixture
        def for_linux(wheel):
            assert wheel.platforms == {"linux"}
            return wheel

        @only("linux")
        def test_linux(for_linux): assert for_linux.files
        @only("pure", "windows")
        def test_either(wheel): assert wheel.files
        @only("linux")
        class TestBoth:
            @only("*_aarch64", "windows")
            def test_both(self, wheel): assert wheel.files
        @only("windows")
        def test_some(wheels): assert len(wheels) == 4
        @only("macos")
        def test_none(wheels): assert not wheels
    """
    result = run(HOUSE, "-rps", tests=tests)
    assert passed(result) == [
        "TestBoth::test_both[cp312-cp312-musllinux_1_2_aarch64]",
        "test_either[cp312-cp312-win_amd64]",
        "test_either[py3-none-any]",
        "test_linux[cp312-cp312-manylinux_2_28_x86_64]",
        "test_linux[cp312-cp312-musllinux_1_2_aarch64]",
        "test_some",
    ]
    result.stdout.fnmatch_lines(["6 wheel tests ran, 8 skipped", "SKIPPED*test_it.py*only for linux wheels, not py3-*"])


def test_a_marker_that_could_match_nothing_is_an_error(run, wheelhouse):
    tests = """
        import pytest
        @pytest.mark.wheel_platform("linux", "widows")
        def test_unknown(wheel): assert wheel.files
        @pytest.mark.wheel_platform
        def test_bare(wheel): assert wheel.files
        @pytest.mark.wheel_platform(platform="linux")
        def test_keyword(wheel): assert wheel.files
    """
    result = run(f"--wheelcheck-wheel={wheelhouse[0]}", tests=tests)
    result.assert_outcomes(errors=3)
    result.stdout.fnmatch_lines(["*unknown platform 'widows' (did you mean 'windows'?)*", "*takes one or more*"])


def test_a_projects_own_wheel_fixture_is_left_alone(run, wheelhouse):
    for path in wheelhouse:
        path.with_name(f"{path.name}.log").write_text(f"Successfully built {path.name}\n")
    tests = """
        import pytest

        @pytest.fixture
        def wheel(): return "round"

        def test_own(wheel): assert wheel == "round"
        def test_with_all(wheel, wheels): assert (wheel, len(wheels)) == ("round", 3)
        def test_with_log(wheel, build_log): assert (wheel, len(build_log.wheels)) == ("round", 1)
    """
    result = run(HOUSE, tests=tests)
    result.assert_outcomes(passed=5)
    result.stdout.fnmatch_lines(["4 wheel tests ran"])


def test_a_parameter_named_wheel_is_left_alone(run, wheelhouse):
    tests = """
        import pytest

        def pytest_generate_tests(metafunc):
            if metafunc.function.__name__ == "test_by_hook":
                metafunc.parametrize("wheel", ["front"])

        def test_by_hook(wheel): assert wheel == "front"
        @pytest.mark.parametrize("wheel", ["rear"])
        def test_by_mark(wheel): assert wheel == "rear"
    """
    assert passed(run(HOUSE, "-rp", tests=tests)) == ["test_by_hook[front]", "test_by_mark[rear]"]


def test_an_override_that_builds_on_our_wheel_runs_for_each(run, wheelhouse):
    tests = """
        import pytest

        @pytest.fixture
        def wheel(wheel): return wheel.filename

        def test_it(wheel, request): assert request.node.callspec.id in wheel
    """
    run(HOUSE, tests=tests).assert_outcomes(passed=3)


def test_the_marker_judges_the_value_of_a_projects_own_wheel_fixture(run, wheelhouse):
    tests = f"""
        import pytest
        from pytest_wheelcheck import Wheel

        @pytest.fixture(params={[str(path) for path in wheelhouse] + [None]})
        def wheel(request): return request.param and Wheel(request.param)

        @pytest.mark.wheel_platform("windows")
        def test_it(wheel): assert wheel.platforms == {{"windows"}}
    """
    result = run(tests=tests)
    result.assert_outcomes(passed=1, skipped=2, failed=1)
    result.stdout.fnmatch_lines(["*wheel_platform needs a Wheel*"])
