"""Logs of several builds, and each wheel's own part."""

import pytest

from pytest_wheelcheck import BuildLog, WheelcheckError
from support.logs import WHEEL, cibuildwheel_build, failed, part_for, pip_run, sample, succeeded

RAW = "demo-1.0-cp312-cp312-linux_x86_64.whl"
GLIBC = "demo-1.0-cp312-cp312-manylinux2014_x86_64.manylinux_2_17_x86_64.whl"
MUSL = "demo-1.0-cp312-cp312-musllinux_1_2_x86_64.whl"
TEST_OUTPUT = "tests/test_a.py:3: DeprecationWarning: from a test"

TWO_LIBCS = (
    "Running before_all...\nzlib.c:1:1: warning: in a library\n"
    + cibuildwheel_build("cp312-manylinux_x86_64", RAW, GLIBC, "a.c:1:1: warning: both", TEST_OUTPUT)
    + cibuildwheel_build("cp312-musllinux_x86_64", RAW, MUSL, "a.c:1:1: warning: both\nb.c:1:1: warning: musl")
)
SUMMARY = "\n2 wheels produced in 20 seconds\n"


def messages(log):
    return [one.message for one in log.warnings]


def test_cibuildwheel_is_split_at_its_headings():
    log = BuildLog.from_text(TWO_LIBCS + SUMMARY)
    assert (log.outcome, log.wheels) == ("succeeded", [RAW, GLIBC, MUSL])
    assert [(one.message, one.count) for one in log.warnings] == [("both", 2), ("musl", 1)]
    assert [build.wheels for build in log.builds] == [[RAW, GLIBC], [RAW, MUSL]]
    assert messages(part_for(log, GLIBC)) == ["both"]
    assert messages(part_for(log, MUSL)) == ["both", "musl"]


def test_a_part_has_its_own_text_and_the_whole_logs_line_numbers():
    log = BuildLog.from_text(TWO_LIBCS + SUMMARY)
    part = part_for(log, GLIBC)
    part.assert_excludes("musl", "in a library", "from a test")
    assert log.text.split("\n")[part.warnings[0].log_line - 1] == "a.c:1:1: warning: both"
    assert part.builds == [part]


def test_cibuildwheel_without_its_summary_is_cut_short_but_its_finished_builds_are_not():
    log = BuildLog.from_text(TWO_LIBCS)
    assert [log.outcome, *(build.outcome for build in log.builds)] == ["unknown", "succeeded", "succeeded"]


@pytest.mark.parametrize("marker", ["cibuildwheel: error: ", "##[error]cibuildwheel: ", "Error: "])
def test_a_later_build_can_fail_alone(marker):
    broken = f"Building cp313-manylinux_x86_64 wheel\nBuilding wheel...\n{failed('c.c:4:1: error: new')}"
    log = BuildLog.from_text(f"{TWO_LIBCS}{broken}\u2715 1.00s\n{marker}Command ['python'] failed with code 1.\n")
    assert [build.outcome for build in log.builds] == ["succeeded", "succeeded", "failed"]
    assert [one.message for one in log.errors] == [log.cause.message] == ["new"]
    part_for(log, GLIBC).assert_succeeded()


def test_a_failed_test_step_gives_the_cause():
    build = cibuildwheel_build("cp312-manylinux_x86_64", RAW, GLIBC, test_output="E   ImportError: no _core\n@")
    log = BuildLog.from_text(
        f"{build.partition('@')[0]}\u2715 1.00s\ncibuildwheel: error: Command x failed with code 1"
    )
    assert log.cause.message == "ImportError: no _core"


def test_a_reused_abi3_wheel_has_the_log_of_the_build_that_made_it():
    raw, wheel = (name.replace("cp312-cp312", "cp312-abi3") for name in (RAW, GLIBC))
    first = cibuildwheel_build("cp312-manylinux_x86_64", raw, wheel, "a.c:1:1: warning: once")
    reused = f"Building cp313-manylinux_x86_64 wheel\nFound previously built wheel {wheel}, that's compatible\n"
    end = (
        f"\u2713 cp313-manylinux_x86_64 finished in 2s\n{SUMMARY}  cp313-manylinux_x86_64: {wheel} 1 kB in 2 seconds\n"
    )
    log = BuildLog.from_text(first + reused + end)
    assert messages(part_for(log, wheel)) == ["once"]
    log.assert_no_warnings(allow=["once"])


def test_the_summary_gives_a_name_that_delocate_did_not_print():
    built, final = (f"demo-1.0-cp312-cp312-macosx_{version}_arm64.whl" for version in ("11_0", "14_0"))
    build = f"Building cp312-macosx_arm64 wheel\n{succeeded('', built)}Repairing wheel...\nFixing: /t/{built}\n"
    log = BuildLog.from_text(f"{build}\u2713 cp312-macosx_arm64 finished in 2s\n{SUMMARY}  {final}   12 kB\n")
    assert [one.wheels for one in log.builds] == [[built, final]]


def test_pip_prepares_all_projects_first_and_each_still_gets_its_own_lines():
    dep, demo = sample("pip-two-projects").builds
    assert (dep.wheels, demo.wheels) == (["dep-1.0-py3-none-any.whl"], [WHEEL])
    assert "dep.py" in dep.added
    assert "dep.py" not in demo.added
    assert (len(dep.warnings), demo.warnings) == (1, [])
    assert dep.warnings[0].count == 3  # twice while it is prepared, and once while it is built


def test_one_failed_project_fails_pips_whole_run():
    failure = "  Building wheel for bad (pyproject.toml): finished with status 'error'\n      a.c:1:1: error: real\n"
    text = pip_run().replace(": demo\n", ": demo, bad\n").replace("Successfully", f"{failure}Successfully")
    log = BuildLog.from_text(f"{text}Failed to build bad\n")
    assert [log.outcome, *(build.outcome for build in log.builds)] == ["failed", "succeeded", "failed"]


def test_of_an_appended_log_the_last_build_for_that_libc_counts():
    def run(warning, libc):
        return pip_run(f"a.c:1:1: warning: {warning}\nadding 'demo/_c.cpython-312-x86_64-linux-{libc}.so'", wheel=RAW)

    log = BuildLog.from_text(run("stale", "gnu") + run("fresh", "gnu") + run("other", "musl"))
    assert (messages(part_for(log, GLIBC)), messages(part_for(log, MUSL))) == (["fresh"], ["other"])


def test_a_build_dependency_is_left_out_of_the_part():
    nested = "".join(
        f"  {line}\n"
        for line in pip_run("z.c:1:1: warning: theirs", name="z", wheel="z-1-py3-none-any.whl").splitlines()
    )
    step = "  Installing build dependencies"
    text = pip_run("").replace(
        "/project\n", f"/project\n{step}: started\n{nested}{step}: finished with status 'done'\n"
    )
    log = BuildLog.from_text(text)
    assert (log.wheels, log.warnings) == ([WHEEL], [])
    log.assert_contains("theirs")
    part_for(log, WHEEL).assert_excludes("theirs")


@pytest.mark.parametrize("second", [succeeded(), pip_run("")])
def test_an_sdist_and_then_its_wheel_are_one_build(second):
    sdist = "* Building sdist...\nwarning: no files found matching 'NEWS'\nSuccessfully built demo-1.0.tar.gz\n"
    log = BuildLog.from_text(sdist + second)
    assert log.builds == [log]
    assert part_for(log, WHEEL).text == log.text
    assert len(log.warnings) == 1
    with pytest.raises(WheelcheckError, match="an sdist alone"):
        BuildLog.from_text(sdist).assert_no_errors()


@pytest.mark.parametrize("text", [succeeded(), succeeded() + succeeded(wheel=RAW)])
def test_another_wheels_log_is_no_evidence(text):
    part = part_for(BuildLog.from_text(text), "demo-2.0-py3-none-any.whl")
    for matcher in (part.assert_no_warnings, part.assert_no_errors, part.assert_succeeded):
        with pytest.raises(WheelcheckError, match=r"not of demo-2\.0"):
            matcher()


FAILED_TESTS = """\
========== test session starts ==========
E   TypeError: no tide
tests/test_ebb.py:3: DeprecationWarning: in a test
ERROR tests/test_ebb.py - TypeError: no tide
========== 2 passed, 1 error in 0.31s ==========
make: *** [Makefile:5: test] Error 2
"""
NEXT_STEP = "##[group]Run make test\n##[endgroup]\n"
JOB_FAILED = "##[error]Process completed with exit code 2.\n"


@pytest.mark.parametrize(
    "after",
    [
        FAILED_TESTS,
        NEXT_STEP + FAILED_TESTS + JOB_FAILED,
        NEXT_STEP + FAILED_TESTS.partition("========== 2")[0] + JOB_FAILED,
        f"{NEXT_STEP}ERROR tests/test_ebb.py::test_low - TypeError: no tide\n1 error in 0.31s\n{JOB_FAILED}",
    ],
    ids=["script", "job", "crashed", "quiet"],
)
def test_tests_that_fail_after_a_build_do_not_fail_it(after):
    log = BuildLog.from_text(succeeded() + after)
    assert (log.outcome, len(log.builds), log.errors, log.warnings) == ("succeeded", 1, [], [])


def test_a_build_after_the_tests_is_read():
    log = BuildLog.from_text(succeeded() + FAILED_TESTS + failed("a.c:1:1: error: real"))
    assert (log.outcome, log.cause.message) == ("failed", "real")


TOOL = "tool-1-py3-none-any.whl"
TOOL_BUILT = pip_run("a.c:1:1: warning: in a tool", name="tool", wheel=TOOL)
TOOL_INSTALLED = f"{TOOL_BUILT}Installing collected packages: tool\nSuccessfully installed tool-1\n"


@pytest.mark.parametrize(
    ("text", "wheels"),
    [
        (TOOL_INSTALLED + succeeded(), [WHEEL]),
        (f"{TOOL_INSTALLED}Building wheel...\nSuccessfully built dist/{WHEEL}\n", [WHEEL]),
        (TOOL_INSTALLED + failed("error: no"), []),
        (TOOL_INSTALLED, [TOOL]),
        (f"{TOOL_INSTALLED}* Building sdist...\nSuccessfully built tool-1.tar.gz\n", [TOOL]),
        (f"{TOOL_BUILT}Collecting build\nSuccessfully installed build-1.3\n{succeeded()}", [TOOL, WHEEL]),
    ],
    ids=["build", "uv", "failed build", "no other build", "sdist", "pip wheel"],
)
def test_a_wheel_that_pip_installed_before_the_build_is_left_out(text, wheels):
    log = BuildLog.from_text(text)
    assert log.wheels == wheels
    assert messages(log) == (["in a tool"] if TOOL in wheels else [])
