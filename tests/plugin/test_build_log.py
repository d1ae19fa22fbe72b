"""Where `build_log` comes from when we did not build the wheel."""

import pytest

from support.wheels import make_wheel

PER_PLATFORM = """
    import pytest

    @pytest.mark.wheel_platform("linux")
    def test_linux(build_log): build_log.assert_no_warnings()

    @pytest.mark.wheel_platform("windows")
    def test_windows(build_log): assert [warning.code for warning in build_log.warnings] == ["C4244"]
"""


def build_of(wheel):
    warning = "core.c(42): warning C4244: possible loss of data\n" if "win" in wheel.name else ""
    return f"* Building wheel...\nrunning bdist_wheel\n{warning}Successfully built {wheel.name}\n"


def test_each_wheel_gets_its_own_part_of_one_teed_log(run, wheelhouse, pytester):
    identifiers = ["cp312-manylinux_x86_64", "cp312-musllinux_aarch64", "cp312-win_amd64"]
    parts = [
        f"Building {identifier} wheel\n\nBuilding wheel...\n{build_of(wheel)}\n✓ {identifier} finished in 9.33s\n"
        for identifier, wheel in zip(identifiers, wheelhouse, strict=True)
    ]
    (pytester.path / "all.log").write_text("".join(parts) + "3 wheels produced in 28 seconds:\n", encoding="utf-8")
    result = run("--wheelcheck-wheel=wheelhouse", "--wheelcheck-log=all.log", tests=PER_PLATFORM)
    result.assert_outcomes(passed=3, skipped=3)


def test_a_log_beside_a_wheel_is_found_and_a_wheel_without_one_is_an_error(run, wheelhouse):
    for wheel in wheelhouse[1:]:
        wheel.with_name(f"{wheel.name}.log").write_text(build_of(wheel))
    result = run("--wheelcheck-wheel=wheelhouse", tests=PER_PLATFORM)
    result.assert_outcomes(passed=2, skipped=3, errors=1)
    result.stdout.fnmatch_lines([f"WheelcheckError: {wheelhouse[0].name} has no build log*"])


def test_a_log_needs_no_wheel_and_the_marker_reads_its_wheels_name(run, wheelhouse, pytester, monkeypatch):
    (pytester.path / "build.log").write_text(build_of(wheelhouse[2]))
    monkeypatch.setenv("WHEELCHECK_LOG", "build.log")
    result = run(tests=PER_PLATFORM)
    result.assert_outcomes(passed=1, skipped=1)
    result.stdout.fnmatch_lines(["*build.log: a log with no wheel"])


def test_the_marker_refuses_a_log_that_names_no_wheel(run, pytester):
    (pytester.path / "build.log").write_text("running bdist_wheel\n")
    result = run("--wheelcheck-log=build.log", tests=PER_PLATFORM)
    result.assert_outcomes(errors=2)
    result.stdout.fnmatch_lines(["*wheel_platform needs a wheel's tags*"])


@pytest.mark.parametrize("with_wheel", [[], ["--wheelcheck-wheel=dist"]])
def test_the_option_beats_the_variable_and_the_projects_patterns_apply(run, pytester, monkeypatch, with_wheel):
    wheel = make_wheel(pytester.path / "dist")
    (pytester.path / "build.log").write_text(build_of(wheel).replace("running", "no GPU today\nrunning"))
    pytester.makepyprojecttoml('[tool.wheelcheck.log]\nwarning-patterns = ["no GPU"]')
    monkeypatch.setenv("WHEELCHECK_LOG", "absent.log")
    tests = "def test_it(build_log): assert [each.message for each in build_log.warnings] == ['no GPU today']"
    run("--wheelcheck-log=build.log", *with_wheel, tests=tests).assert_outcomes(passed=1)


def test_a_given_log_is_not_skipped_for_a_build_of_what_tox_made(run, project, wheelhouse, pytester, monkeypatch):
    builds = project()
    (pytester.path / "build.log").write_text(build_of(wheelhouse[2]))
    monkeypatch.setenv("TOX_PACKAGE", "project")
    run("--wheelcheck-log=build.log", tests=PER_PLATFORM).assert_outcomes(passed=1, skipped=1)
    assert builds() == 0
