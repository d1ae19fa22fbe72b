"""Which steps of a job belong to its builds."""

import pytest

from pytest_wheelcheck import BuildLog, WheelcheckError
from pytest_wheelcheck._cli import main
from support.logs import WHEEL, cibuildwheel_build, explain_failure, failed, pip_run, succeeded
from support.wheels import make_wheel

# How each runner begins a step, and how it marks a failure.
RUNNERS = {
    "actions": ("##[group]Run {0}\n{0}\nshell: bash\n##[endgroup]", "##[error]Process completed with exit code 1."),
    "azure": ("##[section]Starting: Bash\nScript contents:\n{0}", "##[error]Bash exited with code '1'."),
    "circleci": ("#!/bin/bash -eo pipefail\n{0}", "Exited with code exit status 1"),
    "jenkins": ("[Pipeline] sh\n+ {0}", "ERROR: script returned exit code 1"),
    "buildx": ("#6 [3/4] RUN {0}", '#6 ERROR: process "/bin/sh -c x" did not complete successfully: exit code: 1'),
    "docker": ("Step 3/4 : RUN {0}", "The command '/bin/sh -c x' returned a non-zero code: 1"),
    "copied actions": ("Run {0}\n  {0}\n  shell: bash", "Error: Process completed with exit code 1."),
    "podman": ("STEP 3/4: RUN {0}", 'Error: building at STEP "RUN x": while running runtime: exit status 1'),
    "codebuild": (
        "[Container] 2026/01/02 03:04:05.123 Running command {0}",
        "[Container] 2026/01/02 03:04:05.123 Command did not exit successfully x exit status 1",
    ),
    "trace": ("+ {0}", "Build step 'Execute shell' marked build as failure"),
    "shell": ("$ {0}", "ERROR: Job failed: exit code 1"),
}
FAILS = "@"
BUILD = ("python -m build", succeeded("ours.c:1:1: warning: ours"))
CRASH = 'Traceback (most recent call last):\n  File "run.py", line 1, in <module>\nKeyError: 1\n'
RECORD = "adding 'demo-1.0.dist-info/RECORD'"


@pytest.fixture(params=RUNNERS)
def job(request):
    heading, failure = RUNNERS[request.param]

    def job(*steps):
        text = "".join(f"{heading.format(command)}\n{output}\n" for command, output in steps)
        return BuildLog.from_text(text.replace(FAILS, failure))

    return job


def outline(log):
    return log.outcome, [one.message for one in log.warnings + log.errors]


@pytest.mark.parametrize(
    "other",
    [
        ("git fetch", "warning: redirecting to a mirror\nerror: pathspec 'old' did not match"),
        ("make -C zlib", "-- The C compiler identification is GNU 12.2.0\nz.c:1:1: warning: theirs"),
        ("ninja -C zlib", "The Meson build system\nz.c:1:1: warning: theirs"),
        ("pytest", f"{CRASH}{FAILS}"),
        ("cargo test", f"thread 'tide' panicked at src/lib.rs:3:9:\nassertion failed\n{FAILS}"),
        ("mypy src", f"src/a.py:3: error: no such name  [name-defined]\n{FAILS}"),
        ("make html", f"index.rst:4: ERROR: Unknown directive\nmake: *** [Makefile:9: html] Error 1\n{FAILS}"),
        ("make style", f"README.md:4:1: error: line too long\n{FAILS}"),
        ("pytest tests/test_wheel.py", f"{CRASH}{FAILS}"),
        ("python setup.py flake8", f"{CRASH}{FAILS}"),
        ("tox -e lint", f"lint: exit 1 (0.2 seconds) ruff\nevaluation failed :( (1 seconds)\n{FAILS}"),
    ],
    ids=lambda step: step[0],
)
def test_a_step_that_packages_nothing_is_dropped(job, other):
    assert outline(job(other, BUILD)) == outline(job(BUILD, other)) == ("succeeded", ["ours"])


@pytest.mark.parametrize(
    "step",
    [("python setup.py bdist_wheel", f"{CRASH}{FAILS}"), ("./compile.sh", f"a.c:1:1: error: KeyError: 1\n{FAILS}")],
    ids=["by its command", "by its error"],
)
def test_a_failed_step_that_was_to_build_counts_after_another_build(job, step):
    log = job(("pip install tool", pip_run()), step)
    assert (log.outcome, log.cause.message) == ("failed", "KeyError: 1")


def test_a_failed_step_counts_if_nothing_was_built(job):
    log = job(("git fetch", "warning: redirecting"), ("./install-sdk.sh", f"error: no SDK\n{FAILS}"), ("rm -r x", ""))
    assert outline(log) == ("failed", ["no SDK"])


def test_extensions_that_an_earlier_step_compiles_belong_to_the_wheel(job):
    compiled = ("python setup.py build_ext", "running build_ext\na.c:1:1: warning: early")
    log = job(compiled, ("ls", ""), BUILD)
    assert (outline(log), len(log.builds)) == (("succeeded", ["early", "ours"]), 1)


def test_a_build_without_a_front_end_outlives_a_later_command(job):
    log = job(("python setup.py bdist_wheel && false", f"creating '{WHEEL}' and adding '.' to it\n{RECORD}\n{FAILS}"))
    assert (log.outcome, log.wheels) == ("succeeded", [WHEEL])


@pytest.mark.parametrize(
    "tests",
    [
        f"ERROR: test_low (test_ebb.Tide)\n{CRASH}\nRan 1 test in 0.1s\nFAILED (errors=1)\n",
        f"===== FAILURES =====\n{CRASH}\n1 failed in 0.1s\n",
    ],
    ids=["unittest", "pytest -q"],
)
def test_tests_in_the_step_of_a_build_are_not_the_builds(tests):
    built = "Built wheel to dist/demo-2.0-py3-none-any.whl\n"
    assert outline(BuildLog.from_text(built + tests)) == ("succeeded", [])
    assert outline(BuildLog.from_text(built + tests + BUILD[1])) == ("succeeded", ["ours"])


def test_a_build_with_no_last_line_succeeded_if_the_runner_went_on():
    output = "Step 1/1 : RUN python setup.py bdist_wheel\nrunning bdist_wheel\n"
    went_on = "Removing intermediate container 0123456789ab\n"
    assert BuildLog.from_text(f"{output}running install_scripts\n{went_on}").outcome == "succeeded"
    assert BuildLog.from_text(f"{output}running install_scripts\nKilled\n{went_on}").outcome == "unknown"
    assert BuildLog.from_text(output + went_on).outcome == "unknown"


def test_a_prompt_ends_an_old_bdist_wheel():
    text = f"$ python setup.py bdist_wheel\nrunning bdist_wheel\nrunning install_scripts\n$ ./test.sh\n{CRASH}"
    assert outline(BuildLog.from_text(text)) == ("succeeded", [])


def test_advice_to_run_something_is_no_heading():
    assert BuildLog.from_text(failed("running bdist_wheel\nRun ./configure first")).cause.message.endswith("first")


def test_gitlabs_uploads_are_not_the_builds():
    upload = "Uploading artifacts for successful job\nWARNING: out/: no matching files\nERROR: No files to upload\n"
    assert outline(BuildLog.from_text(f"{BUILD[1]}{upload}Job succeeded\n")) == ("succeeded", ["ours"])


@pytest.mark.parametrize(
    "mark",
    [
        "Command exited with code 1",
        "Error: The command exited with status 137",
        'The command "python setup.py bdist_wheel" exited with 1.',
        "==> ERROR: A failure occurred in build().",
    ],
)
def test_a_runners_mark_fails_a_build_that_gave_no_error(mark):
    assert BuildLog.from_text(f"running bdist_wheel\ngiving up\n{mark}\n").outcome == "failed"


def test_a_repair_behind_a_services_name():
    text = f"win_1  | repairing dist/{WHEEL}\nwin_1  | fixed wheel written to out/{WHEEL}\n"
    assert BuildLog.from_text(text).wheels == [WHEEL]


def test_a_missing_file_after_the_build_is_not_blamed_on_the_sdist():
    missing = "error: [Errno 2] No such file or directory: 'notes.txt'"
    built = f"creating '{WHEEL}' and adding '.' to it\n{RECORD}\n"
    assert "the sdist" in explain_failure(BuildLog.from_text(f"running bdist_wheel\n{missing}"))[-1]
    assert "the sdist" not in explain_failure(BuildLog.from_text(f"running bdist_wheel\n{built}{missing}"))[-1]


def test_a_type_checkers_error_is_not_a_compilers():
    [error] = BuildLog.from_text("src/a.py:3: error: no such name  [name-defined]").errors
    assert (error.tool, error.file, error.line) == ("backend", "src/a.py", 3)


def test_many_steps_do_not_count_against_the_limit_on_builds(job):
    job(*[("ls", "")] * 2500, BUILD).assert_no_warnings(allow=["ours"])


def test_steps_past_the_limit_on_builds_are_no_evidence():
    log = BuildLog.from_text(f"$ make\n{BUILD[1]}" * 2100 + "$ ls\n" * 2100)
    with pytest.raises(WheelcheckError, match="than the limit"):
        log.assert_no_warnings(allow=["ours"])


@pytest.mark.parametrize(
    "line", ["error: builder for 'a.drv' failed\nlast 9999 log lines:", "ERROR: ERROR: Complete output from command"]
)
def test_quotes_inside_quotes_are_read_without_recursion(line):
    assert BuildLog.from_text("ERROR: Complete output from command\n" + f"{line}\n" * 1500).outcome == "failed"


@pytest.mark.parametrize("output", ["running build_ext", "* Building wheel...", "Building cp312-win_amd64 wheel"])
def test_a_cancelled_build_has_no_outcome(output):
    log = BuildLog.from_text(f"{output}\n##[error]The operation was canceled.\nPost job cleanup.\n")
    assert log.outcome == "unknown"


def test_a_scripts_own_group_hides_no_build():
    log = BuildLog.from_text(f"##[group]Run the build\n{BUILD[1]}##[endgroup]\n")
    assert outline(log) == ("succeeded", ["ours"])


def test_what_pip_installs_before_cibuildwheel_is_no_build():
    tool = pip_run(name="tool", wheel="tool-1-py3-none-any.whl") + "Successfully installed tool-1\n"
    build = cibuildwheel_build("cp312-manylinux_x86_64", WHEEL, WHEEL)
    log = BuildLog.from_text(f"{tool}{build}1 wheel produced in 9 seconds\n")
    assert log.wheels == [WHEEL]
    log.assert_no_warnings()


def test_a_failure_without_a_cause_is_quoted_without_the_clean_up():
    cleanup = "Post job cleanup.\n" + "Entering 'vendor'\n" * 20
    log = BuildLog.from_text(f"running bdist_wheel\ngiving up\nProcess completed with exit code 3.\n{cleanup}")
    assert "giving up" in explain_failure(log)[-2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"ERROR: /src/BUILD:2:9: Action wheel failed: (Exit 1): error executing command\n{CRASH}", "KeyError: 1"),
        ("/usr/bin/python3: No module named build\nmake: *** [rules:4: all] Error 1\n", "No module named build"),
        (
            "error: builder for '/nix/store/a-demo.drv' failed with exit code 1;\n  last 3 log lines:\n"
            f"  > * Building wheel...\n  > Successfully built {WHEEL}\n  > tide not installed\n",
            "tide not installed",
        ),
        (
            "ERROR: /src/BUILD:2:9: Executing genrule //:w failed (Exit 127): bash\nsh: 1: patchelf: not found\n",
            "sh: 1: patchelf: not found",
        ),
    ],
    ids=["bazel", "make", "nix", "bazel's shell"],
)
def test_a_runners_own_error_is_not_the_cause(text, cause):
    assert BuildLog.from_text(text).cause.message == cause


def test_the_hint_for_a_missing_front_end_is_to_install_it():
    log = BuildLog.from_text("/usr/bin/python3: No module named build\nmake: *** [rules:4: all] Error 1\n")
    assert "pip install build" in explain_failure(log)[-1]


@pytest.mark.parametrize(
    ("step", "error"),
    [("Auditing wheel", "Audit command failed: x"), ("Testing wheel", "Command x failed with code 1.")],
)
@pytest.mark.parametrize(("form", "mark"), [("text", ""), ("github", ""), ("text", "E   ")])
def test_our_own_failed_rule_is_the_cause(tmp_path, capsys, step, error, form, mark):
    code = "from pathlib import Path\n(Path(__file__).parent / 'units.json').read_text()\n"
    main(["check", str(make_wheel(tmp_path, {"demo/__init__.py": code})), "--format", form])
    report = capsys.readouterr().out.splitlines()
    if mark:
        report[0] = f"AssertionError: {WHEEL}: 1 warning"
    output = "".join(f"{mark}{line}\n" for line in report)
    failure = f"cibuildwheel: error: {error}"
    cause = BuildLog.from_text(f"Building cp312-win_amd64 wheel\n{step}...\n{output}{failure}").cause
    assert (cause.tool, cause.code, "units.json" in cause.message) == ("wheelcheck", "missing-data-file", True)


@pytest.mark.parametrize("end", ["::endgroup::Repairing wheel...", "##[endgroup]", "travis_fold:end:repairing_wheel"])
def test_the_end_of_a_fold_is_no_part_of_the_cause(end):
    failure = "cibuildwheel: error: Command x failed with code 1."
    log = BuildLog.from_text(f"Building cp312-win_amd64 wheel\nRepairing wheel...\n{CRASH}{end}\n\n{failure}")
    assert log.cause.message == "KeyError: 1"
