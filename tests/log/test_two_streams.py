"""stdout and stderr each keep their order, and arrive in any order between them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import BuildLog, WheelcheckError
from support.examples import examples
from support.logs import part_for

turns = st.lists(st.integers(0, 12), max_size=40)  # how many lines each stream gives before the other goes on


def wheel_of(name):
    return f"{name}-1.0-cp312-cp312-linux_x86_64.whl"


def pip_preparing(name, nested=()):
    """Lines in their true order. Each begins with its stream, 1 or 2."""
    return [
        f"1Processing ./{name}",
        "1  Installing build dependencies: started",
        "2  Running command installing build dependencies",
        "2  Collecting setuptools",
        *(f"2  {line[1:]}" for line in nested),
        "2  Successfully installed setuptools-80.0",
        "1  Installing build dependencies: finished with status 'done'",
        "1  Getting requirements to build wheel: started",
        "2  Running command Getting requirements to build wheel",
        "2  running egg_info",
        "1  Getting requirements to build wheel: finished with status 'done'",
        "1  Installing backend dependencies: started",
        "2  Running command installing backend dependencies",
        "2  Collecting wheel",
        "1  Installing backend dependencies: finished with status 'done'",
        "1  Preparing metadata (pyproject.toml): started",
        "2  Running command Preparing metadata (pyproject.toml)",
        "2  running dist_info",
        "1  Preparing metadata (pyproject.toml): finished with status 'done'",
    ]


def pip_building(name):
    return [
        f"1  Building wheel for {name} (pyproject.toml): started",
        f"2  Running command Building wheel for {name} (pyproject.toml)",
        "2  running bdist_wheel",
        f"2  {name}.c:1:1: warning: in {name}",
        f"2  adding '{name}-1.0.dist-info/RECORD'",
        f"1  Building wheel for {name} (pyproject.toml): finished with status 'done'",
        f"1  Created wheel for {name}: filename={wheel_of(name)}",
    ]


def pip_wheel(*names, nested=()):
    lines = [line for name in names for line in pip_preparing(name, nested)]
    lines.append(f"1Building wheels for collected packages: {', '.join(names)}")
    lines += [line for name in names for line in pip_building(name)]
    return [*lines, f"1Successfully built {' '.join(names)}"]


def pypa_build(name):
    return [
        "2* Creating isolated environment: venv+pip...",
        "2* Getting build dependencies for sdist...",
        "1running egg_info",
        "2* Building sdist...",
        "1running sdist",
        "2* Building wheel from sdist",
        "2* Creating isolated environment: venv+pip...",
        "2* Getting build dependencies for wheel...",
        "2* Building wheel...",
        "1running bdist_wheel",
        f"2{name}.c:1:1: warning: in {name}",
        f"1adding '{name}-1.0.dist-info/RECORD'",
        f"1Successfully built {name}-1.0.tar.gz and {wheel_of(name)}",
    ]


def stream(lines, number):
    return [f"{line[1:]}\n" for line in lines if line[0] == number]


def interleaved(lines, turns):
    one, other = stream(lines, "1"), stream(lines, "2")
    arrived = []
    for length in turns:
        arrived += one[:length]
        one, other = other, one[length:]
    return "".join([*arrived, *one, *other])


def in_cibuildwheel(outputs):
    text = ""
    for minor, output in enumerate(outputs, 12):
        identifier = f"cp3{minor}-manylinux_x86_64"
        text += f"Building {identifier} wheel\nSetting up build environment...\nBuilding wheel...\n{output}"
        text += f"Testing wheel...\n\u2713 {identifier} finished in 9s\n"
    return f"{text}{len(outputs)} wheels produced in 20 seconds\n"


def assert_each_has_its_own(text, names):
    log = BuildLog.from_text(text)
    assert (log.outcome, sorted(log.wheels), len(log.builds)) == ("succeeded", [*map(wheel_of, names)], len(names))
    for name in names:
        part = part_for(log, wheel_of(name))
        assert [one.message for one in part.warnings] == [f"in {name}"]
        assert part.added == [f"{name}-1.0.dist-info/RECORD"]
        part.assert_no_warnings(allow=[f"in {name}"])


FRONT_ENDS = {
    "pip": pip_wheel,
    "pip, which builds a build dependency": lambda name: pip_wheel(name, nested=pip_wheel("tool")),
    "build": pypa_build,
}


@pytest.mark.parametrize("front_end", FRONT_ENDS)
@examples(200)
@given(turns)
def test_a_build_keeps_its_output(front_end, turns):
    assert_each_has_its_own(interleaved(FRONT_ENDS[front_end]("ebb"), turns), ["ebb"])


@pytest.mark.parametrize("front_end", FRONT_ENDS)
@examples(200)
@given(turns, turns)
def test_each_of_cibuildwheels_builds_keeps_its_output(front_end, first, second):
    lines = FRONT_ENDS[front_end]
    text = in_cibuildwheel([interleaved(lines("ebb"), first), interleaved(lines("flow"), second)])
    assert_each_has_its_own(text, ["ebb", "flow"])


@pytest.mark.parametrize("front_end", FRONT_ENDS)
@examples(200)
@given(turns)
def test_a_warning_that_outlasts_cibuildwheels_headings_is_no_pass(front_end, turns):
    lines = [*FRONT_ENDS[front_end]("ebb"), "1Repairing wheel...", "1\u2713 cp312-win_amd64 finished in 9s"]
    text = interleaved([*lines, "11 wheel produced in 9 seconds"], turns)
    log = BuildLog.from_text(f"Building cp312-win_amd64 wheel\nBuilding wheel...\n{text}")
    with pytest.raises((AssertionError, WheelcheckError)):
        log.assert_no_warnings()


@pytest.mark.parametrize("front_end", ["pip", "build"])
@examples(200)
@given(turns)
def test_stderr_that_lags_into_the_test_step_stays_with_the_build(front_end, turns):
    repaired = wheel_of("ebb").replace("linux", "manylinux_2_28")
    lines = [
        *FRONT_ENDS[front_end]("ebb"),
        "1Repairing wheel...",
        f"2INFO:auditwheel.main_repair:Repairing {wheel_of('ebb')}",
        f"2Fixed-up wheel written to /tmp/repaired_wheel/{repaired}",
        "1Auditing wheel...",
        "1Testing wheel...",
    ]
    text = f"Building cp312-manylinux_x86_64 wheel\nBuilding wheel...\n{interleaved(lines, turns)}"
    text += "helper.c:1:1: warning: in a test\n"
    assert BuildLog.from_text(text).outcome == "unknown"
    text += "\u2713 cp312-manylinux_x86_64 finished in 9s\n1 wheel produced in 9 seconds\n"
    part = part_for(BuildLog.from_text(text), repaired)
    assert (part.outcome, [one.message for one in part.warnings]) == ("succeeded", ["in ebb"])
    part.assert_no_warnings(allow=["in ebb"])


@examples(200)
@given(turns)
def test_each_project_of_one_pip_run_keeps_its_output(turns):
    assert_each_has_its_own(interleaved(pip_wheel("ebb", "flow"), turns), ["ebb", "flow"])


@examples(200)
@given(turns)
def test_a_failed_build_keeps_its_cause(turns):
    lines = [
        *pip_preparing("ebb"),
        "1Building wheels for collected packages: ebb",
        *pip_building("ebb")[:3],
        "2  ebb.c:1:1: error: real",
        "2  error: subprocess-exited-with-error",
        "1  Building wheel for ebb (pyproject.toml): finished with status 'error'",
        "2  ERROR: Failed building wheel for ebb",
        "1Failed to build ebb",
    ]
    log = BuildLog.from_text(interleaved(lines, turns))
    assert (log.outcome, log.cause.message, len(log.builds)) == ("failed", "real", 1)


@pytest.mark.parametrize("wrap", ["".join, in_cibuildwheel], ids=["alone", "cibuildwheel"])
@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_a_build_whose_stderr_never_arrives_is_no_evidence(front_end, wrap):
    log = BuildLog.from_text(wrap(["".join(stream(FRONT_ENDS[front_end]("ebb"), "1"))]))
    with pytest.raises(WheelcheckError, match="hides the backend's output"):
        log.assert_no_warnings()


def test_a_build_of_which_nothing_arrives_is_no_evidence():
    with pytest.raises(WheelcheckError, match="hides the backend's output"):
        BuildLog.from_text(in_cibuildwheel([""])).assert_no_warnings()
