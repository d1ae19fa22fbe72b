"""pytest --wheelcheck."""

from xml.etree import ElementTree

import pytest

from support.wheels import add_member, make_wheel

DIST = ("--wheelcheck", "--wheelcheck-wheel=dist")
HOUSE = ("--wheelcheck", "--wheelcheck-wheel=wheelhouse")


@pytest.fixture
def configure(pytester):
    return lambda text: pytester.makepyprojecttoml(f"[tool.wheelcheck]\n{text}")


@pytest.fixture
def unlisted(pytester):
    """A wheel in `dist` whose only fault is record-unlisted-file."""
    add_member(make_wheel(pytester.path / "dist"), "demo/late.py", "")


def test_a_sound_project_passes_with_no_test_file(run, project):
    project(folder=".")
    result = run("--wheelcheck", "-v", "-rs")
    assert result.ret == 0
    result.stdout.fnmatch_lines(
        ["wheelcheck::record-hash-mismatch PASSED*", "demo-1.0-*: built *", "* wheel tests ran*"]
    )


@pytest.mark.parametrize("processes", ["-n0", "-n2"])
def test_a_fault_fails_its_own_rule_alone_also_in_junit(run, unlisted, pytester, processes):
    result = run(*DIST, processes, "--junit-xml=report.xml", tests="def test_it(wheel): assert wheel.files")
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines(["*_ wheelcheck record-unlisted-file _*", "*demo/late.py*", "*fix: *"])
    cases = {case.get("name"): case for case in ElementTree.parse(pytester.path / "report.xml").iter("testcase")}
    assert "demo/late.py" in cases["record-unlisted-file"].find("failure").text
    assert cases["record-unlisted-file"].get("classname") == "wheelcheck"
    assert len(cases["record-hash-mismatch"]) == len(cases["test_it"]) == 0
    assert "there is no build log" in cases["log-build-failed"].find("skipped").get("message")


def test_keywords_choose_rules_and_last_failed_finds_them_again(run, unlisted):
    run(*DIST, "-k", "record-hash-mismatch").assert_outcomes(passed=1)
    run(*DIST, "-k", "record-unlisted-file or record-hash-mismatch").assert_outcomes(passed=1, failed=1)
    run(*DIST, "--last-failed").assert_outcomes(failed=1)


def test_without_the_option_no_rule_runs(run, unlisted):
    assert run("--wheelcheck-wheel=dist").ret == pytest.ExitCode.NO_TESTS_COLLECTED


def test_a_finding_below_the_failing_level_is_shown_and_passes(run, pytester, configure):
    make_wheel(pytester.path / "dist", {"demo/__init__.py": "", "{dist_info}/licenses/LICENSE": None})
    result = run(*DIST)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["*= wheelcheck =*", "  note [[]license-file-missing[]] *"])
    configure('fail-on = "note"')
    run(*DIST, "-k", "license-file-missing").assert_outcomes(failed=1)


def test_a_rule_selected_by_name_may_not_be_skipped(run, unlisted, configure):
    configure('select = ["log-build-failed"]')
    result = run(*DIST)
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["WheelcheckError: *cannot run log-build-failed: there is no build log*"])


@pytest.mark.parametrize(
    ("settings", "keywords"),
    [("", ""), ('ignore = ["zip-*"]', ""), ('select = ["record-*"]', ""), ("", "record-hash-mismatch")],
)
def test_an_unreadable_wheel_fails_once_whatever_is_chosen(run, pytester, configure, settings, keywords):
    make_wheel(pytester.path / "dist").write_bytes(b"")
    configure(settings)
    result = run(*DIST, "-k", keywords)
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines(["  error [[]zip-corrupt[]] *"])


def test_expectations_and_rules_follow_the_overrides(run, wheelhouse, configure):
    configure(
        'select = ["zip-corrupt"]\ncontains = ["demo/__init__.py"]\n'
        '[[tool.wheelcheck.overrides]]\nmatch = "windows"\nselect = ["record-malformed"]\nmax-size = 10'
    )
    result = run(*HOUSE, "-v")
    result.assert_outcomes(passed=7, failed=1, skipped=4)
    result.stdout.fnmatch_lines(
        [
            "wheelcheck::record-malformed[[]*manylinux*[]] SKIPPED (the overrides do not select*",
            "wheelcheck::max-size[[]*manylinux*[]] SKIPPED (`max-size` is not set*",
            "wheelcheck::max-size[[]*win_amd64[]] FAILED*",
        ]
    )


def test_the_wheels_of_a_release_are_compared_with_each_other(run, wheelhouse):
    for path in wheelhouse[:2]:
        make_wheel(path.parent, {"demo/__init__.py": "", "demo/table.json": "{}"}, tag=path.stem.split("-", 2)[2])
    result = run(*HOUSE, "-k", "platform-contents-differ")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*_ wheelcheck platform-contents-differ[[]*win_amd64[]] _*", "*demo/table.json*"])


def test_covers_is_one_test_for_the_whole_release(run, wheelhouse, configure):
    configure('covers = ["cp312-win_amd64"]')
    run(*HOUSE, "-k", "wheelcheck and covers").assert_outcomes(passed=1)
    configure('covers = ["cp312-win_amd64", "cp312-macosx_arm64"]')
    result = run(*HOUSE, "-k", "wheelcheck and covers")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*cp312-macosx_arm64*"])


@pytest.mark.parametrize("processes", ["-n0", "-n2"])
def test_bad_input_is_one_error_whatever_the_keywords(run, processes):
    result = run(*DIST, processes, "-k", "missing-module")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["WheelcheckError: --wheelcheck-wheel: *dist does not exist*"])
    assert result.ret != 0


@pytest.mark.parametrize("processes", ["-n0", "-n2"])
def test_a_failed_build_fails_the_run_and_is_shown_once(run, project, processes):
    builds = project("raise RuntimeError('the frobnicator is missing')", folder=".")
    result = run("--wheelcheck", processes, "-rsE", "--junit-xml=report.xml")
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["0 wheel tests ran, * could not run", "SKIPPED*not checked*", "*skipped, 1 error in *"]
    )
    assert result.text.count("full log:") == 1
    assert builds() == 1
