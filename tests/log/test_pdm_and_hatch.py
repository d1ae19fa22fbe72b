"""`pdm build` and `hatch build`: how they end, and what their logs are evidence of."""

import pytest

from pytest_wheelcheck import BuildLog, WheelcheckError
from support.logs import WHEEL, explain_failure, sample

PDM_SDIST = "Building sdist...\nBuilt sdist at /project/dist/demo-1.0.tar.gz\nBuilding wheel from sdist...\n"
PDM_BUILT = f"Built wheel at /project/dist/{WHEEL}\n"
PDM_VERBOSE = "pdm.termui: Preparing environment(Isolated mode) for PEP 517 build...\n"
PDM_TAIL = "[BuildError]: Build backend raised error: Showing the last 10 lines of the build output:\n"


def pdm_failure(report):
    return f"See /logs/pdm.log for detailed debug log.\n{report}\nWARNING: Add '-v' to see the detailed traceback\n"


def heading(target, mark="─"):
    return f"{mark * 36} {target} {mark * 37}\n"


@pytest.mark.parametrize(
    "start",
    [PDM_SDIST, "Building wheel...\n", PDM_VERBOSE + PDM_SDIST, PDM_SDIST + PDM_VERBOSE + PDM_BUILT + PDM_SDIST],
    ids=["default", "--no-sdist", "after pdm install -v", "after pdm build -v"],
)
def test_pdm_without_v_shows_the_outcome_and_is_no_evidence_of_no_warnings(start):
    log = BuildLog.from_text(start + PDM_BUILT)
    assert (log.outcome, log.wheels) == ("succeeded", [WHEEL])
    with pytest.raises(WheelcheckError, match="as pdm does without -v"):
        log.assert_no_warnings()


def test_the_last_ten_lines_of_a_failure_are_no_evidence_of_absence():
    log = sample("pdm-missing-header")
    assert log.warnings == []
    for matcher in (log.assert_no_warnings, lambda: log.assert_excludes("deprecated")):
        with pytest.raises(WheelcheckError, match="as pdm does without -v"):
            matcher()


def test_pdm_with_v_is_evidence():
    BuildLog.from_text(PDM_SDIST + PDM_VERBOSE + PDM_BUILT).assert_no_warnings()
    log = sample("pdm-verbose-warning")
    assert [(one.tool, one.code) for one in log.warnings] == [("setuptools", None), ("gcc", "-Wunused-variable")]


def test_pdms_prefix_is_learned_when_the_backend_prints_no_known_line():
    lines = ["======== Start resolving requirements ========", "hook.py:4: UserWarning: stale"]
    log = BuildLog.from_text(PDM_SDIST + PDM_VERBOSE + "".join(f"pdm.termui: {line}\n" for line in lines) + PDM_BUILT)
    assert [str(one) for one in log.warnings] == ["hook.py:4: stale [UserWarning]"]


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (f"{PDM_TAIL}npm is required", "npm is required"),
        (f"{PDM_TAIL}ValueError: no files to ship\n\npackages = ['a']", "ValueError: no files to ship"),
        ("[BuildError]: Cannot import 'kelp.api'", "Cannot import 'kelp.api'"),
    ],
)
def test_the_cause_of_pdms_failure_is_not_its_own_framing(report, cause):
    log = BuildLog.from_text(PDM_SDIST + pdm_failure(report))
    assert (log.outcome, log.cause.message, log.warnings) == ("failed", cause, [])


def test_a_requirement_that_pdm_cannot_resolve_gets_a_hint():
    log = BuildLog.from_text(PDM_SDIST + pdm_failure("[ResolutionImpossible]: [RequirementInformation(kelp>=9)]"))
    assert "a build requirement cannot be installed" in explain_failure(log)[-1]


def test_pdms_own_traceback_only_relays_the_backends_error():
    traceback = 'Traceback (most recent call last):\n  File "pdm", line 8, in <module>\npdm.exceptions.'
    text = f"{PDM_SDIST}a.c:1:1: error: real\nrunning build_ext\n{traceback}BuildError: Build backend raised error: a\n"
    assert [one.message for one in BuildLog.from_text(text).errors] == ["real"]


def test_another_pdm_command_that_fails_is_not_the_build():
    log = BuildLog.from_text(PDM_SDIST + PDM_VERBOSE + PDM_BUILT + pdm_failure("[PublishError]: refused"))
    assert (log.outcome, log.errors, log.warnings) == ("succeeded", [], [])


@pytest.mark.parametrize("mark", ["─", "-", "─".encode().decode("cp1252")])
def test_hatchs_sdist_and_wheel_are_one_build(mark):
    log = BuildLog.from_text(f"{heading('sdist', mark)}dist/demo-1.0.tar.gz\n{heading('wheel', mark)}dist\\{WHEEL}\n")
    assert (log.outcome, log.wheels, len(log.builds)) == ("succeeded", [WHEEL], 1)
    log.assert_no_warnings()


def test_the_members_under_hatchs_sdist_heading_are_not_the_wheels():
    added = sample("hatch-pdm-backend").added
    assert "demo/__init__.py" in added
    assert "pyproject.toml" not in added


@pytest.mark.parametrize(
    "text",
    [
        f"dist/{WHEEL}\n",
        f"{heading('sdist')}dist/{WHEEL}\n",
        f"{heading('wheel')}dist/demo-1.0.tar.gz\n",
        f"{heading('sdist')}dist/demo-1.0.tar.gz\n{heading('wheel')}npm is required\n",
    ],
)
def test_only_the_path_under_its_own_heading_is_a_success(text):
    assert BuildLog.from_text(text).outcome == "unknown"


def boxed_traceback(exception):
    return (
        "╭─────── Traceback (most recent call last) ───────╮\n"
        "│ /venv/hatch/cli.py:243 in main                  │\n"
        "│ > 243 │   say(WARNING: 1, [-Wall]               │\n"
        "╰─────────────────────────────────────────────────╯\n"
        f"{exception}\n"
    )


def test_a_traceback_in_a_box_gives_its_last_exception_and_none_of_its_source():
    chained = "\nDuring handling of the above exception, another exception occurred:\n\n"
    last = "TOMLDecodeError: Invalid value (at line 8, column 8)"
    log = BuildLog.from_text(heading("wheel") + boxed_traceback("KeyError: 1") + chained + boxed_traceback(last))
    assert (log.outcome, [one.message for one in log.errors], log.warnings) == ("failed", [last], [])
    assert "pyproject.toml" in explain_failure(log)[-1]
