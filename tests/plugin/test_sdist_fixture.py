"""The sdist, the set and the marker under pytest."""

from support.projects import make_quick_project, write_files
from support.sdists import pack_sdist
from support.verdicts import command
from support.wheels import make_wheel

DIST = "--wheelcheck-wheel=dist"
USES_IT = "def test_it(sdist): sdist.assert_contains('demo/__init__.py'); sdist.assert_valid()"


def test_it_is_the_one_beside_the_wheels_and_its_test_runs_once(run, pytester, wheelhouse):
    for version in ("0.9", "1.0"):
        pack_sdist(pytester.path / "wheelhouse", version=version)
    tests = "def test_it(sdist): assert sdist.filename == 'demo-1.0.tar.gz'"
    run("--wheelcheck-wheel=wheelhouse", tests=tests).assert_outcomes(passed=1)


def test_no_sdist_is_an_error(run, pytester):
    make_wheel(pytester.path / "dist")
    result = run(DIST, tests=USES_IT)
    result.assert_outcomes(errors=1)
    assert "there is no sdist of demo 1.0" in result.text


def test_it_is_the_one_that_we_built_and_is_never_stale(run, pytester, project):
    project(folder=".")
    run(tests=USES_IT).assert_outcomes(passed=1)
    run(tests="def test_it(sdist): assert 'edited' in sdist.read_text('test_it.py')").assert_outcomes(passed=1)


def test_the_option_judges_the_sdist_and_the_set(run, pytester):
    make_wheel(pytester.path / "dist")
    make_wheel(pytester.path / "dist", version="0.9")
    pack_sdist(pytester.path / "dist", {".DS_Store": "x"})
    write_files(pytester.path, {"pyproject.toml": '[tool.wheelcheck]\nprofile = "pypi"'})
    result = run(DIST, "--wheelcheck")
    assert result.parseoutcomes()["failed"] == 2
    result.stdout.fnmatch_lines_random(["FAILED *mixed-versions*", "FAILED *junk-file?sdist?*"])


def test_the_marker_leaves_out_whatever_would_build(run, project):
    builds = project(folder=".")
    tests = """
        import pytest

        @pytest.fixture
        def files(wheel): return wheel.files

        def test_through_a_fixture(files): pass
        def test_sdist(sdist): pass
        def test_log(build_log): pass
        def test_plain(): pass
    """
    result = run("--wheelcheck", "-m", "not wheelcheck", tests=tests)
    assert (result.parseoutcomes()["passed"], builds()) == (1, 0)


def test_init_leaves_a_project_that_passes_both_ways(run, pytester):
    files = {"demo/__init__.py": "", "demo/.DS_Store": "x", "{data}/data/share/demo/a.svg": "<svg/>"}
    make_wheel(pytester.path / "dist", files)
    settings = b'# Mine\r\n[tool.wheelcheck]\r\nwheel = "dist"\r\n'
    write_files(pytester.path, {"pyproject.toml": settings})
    assert command("init").status == 0
    added = b'accept = [\r\n    "junk-file: demo/.DS_Store",\r\n]\r\n'
    assert (pytester.path / "pyproject.toml").read_bytes() == settings + added
    assert "{data}/data/share/demo/a.svg" in (pytester.path / "tests" / "test_wheel_contents.py").read_text()
    assert run("--wheelcheck").ret == 0


def test_the_built_sdist_is_judged_as_tests_and_compared_with_its_wheel(run, pytester):
    make_quick_project(
        pytester.path, {".env": "API_KEY=made-up-0123456789\n"}, tables="[tool.wheelcheck.build]\nisolation = false"
    )
    text = run("--wheelcheck", "-v").text
    assert "wheelcheck::secret-file PASSED" in text
    assert "wheelcheck::secret-file[sdist] FAILED" in text
    assert "wheelcheck::sdist-metadata-mismatch[sdist] PASSED" in text
