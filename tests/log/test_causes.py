"""Which line is the cause of a failure, and what the hint says."""

import pytest

from pytest_wheelcheck import BuildLog
from support.logs import explain_failure, failed

REAL = "a.c:1:1: error: real"
UV = "  \u00d7 Failed to build `tide==2.0`\n  ╰─▶ Call to `backend.build_wheel` failed (exit status: 1)\n"


@pytest.mark.parametrize(
    "text",
    [
        "error: Failed to prepare distributions\n  Caused by: Failed to fetch wheel: tide==2.0\n"
        f"  Caused by: Build backend failed to build wheel with exit status: 1\n--- stderr:\n{REAL}\n---",
        f"error: The build backend returned an error\n\n[stderr]\n{REAL}",
        f"{UV}      [stderr]\n      {REAL}",
        f"running build_ext\n{REAL}\nrunning install\n"
        "dpkg-buildpackage: error: debian/rules build subprocess returned exit status 2\nERROR: Job failed",
        failed(f"[ERROR] a first try went wrong\n{REAL}"),
        failed(f"{REAL}\nrunning install\n[ERROR] so did the rest"),
    ],
)
def test_a_specific_error_beats_a_relay_and_a_doubtful_line(text):
    assert BuildLog.from_text(text).cause.message == "real"


@pytest.mark.parametrize("text", [f" Downloaded kelp\n{UV}", failed("Generating the tables"), failed("*****")])
def test_no_cause_is_better_than_a_guess(text):
    log = BuildLog.from_text(text)
    assert (log.outcome, log.cause) == ("failed", None)


@pytest.mark.parametrize(
    "line",
    [
        "tide runs only on Linux",
        "kelpgen: Fehler: nicht gefunden",
        "ImportError: cannot import name 'ebb'",
        "Fatal Python error: no memory for the interpreter",
        "/src/missing: line 3: kelpgen: command not found",
    ],
)
def test_the_cause_is_found_inside_a_front_ends_report(line):
    uv = f"{UV}\n      [stderr]\n      {line}\n\n      hint: This usually indicates a problem with the package\n"
    pip = f"Processing ./tide\n  [1 lines of output]\n  {line}\n  [end of output]\n"
    assert [BuildLog.from_text(text).cause.message for text in (uv, pip)] == [line, line]


def test_gits_own_words_beat_uvs_about_git():
    text = (
        "  \u00d7 Failed to download and build `tide @\n  │ git+file:///tide`\n  ├─▶ Git operation failed\n"
        "  ╰─▶ process didn't exit successfully: `git fetch` (exit status: 128)\n"
        "      --- stderr\n      fatal: no ref\n"
    )
    assert BuildLog.from_text(text).cause.message == "no ref"


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("error: command 'cmake' failed: No such file or directory", "the program cmake is missing"),
        ("error: [Errno 2] No such file or directory: 'ninja'", "the program ninja is missing"),
        ("error: [Errno 2] No such file or directory: 'README.md'", "the sdist"),
        ("sh: 1: swig: not found", "the program swig is missing"),
        ("error: command 'g++' failed: No such file or directory", "the compiler is missing"),
        ('  error occurred in cc-rs: failed to find tool "cc"', "the compiler is missing"),
        ("Error: pg_config executable not found.", "libpq-dev"),
        ("error: [Errno 2] No such file or directory: 'geos-config'", "geos-config is missing"),
        ("a.c(1): fatal error C1083: Cannot open include file: 'io.h': No such file or directory", "Windows SDK"),
        ("xcrun: error: invalid active developer path (/Library/Tools)", "xcode-select"),
        ("OSError: CUDA_HOME environment variable is not set", "the CUDA toolkit"),
        ("ModuleNotFoundError: No module named 'imp'", "too old for this Python"),
        ("a.c:1:1: fatal error: longintrepr.h: No such file or directory", "too old for this Python"),
        ("a.c:1:1: error: too few arguments to function '_PyLong_AsByteArray'", "too old for this Python"),
        ("ModuleNotFoundError: No module named 'impala'", "the build imports impala"),
        ("error in tide setup command: use_2to3 is invalid.", "too old for the newest build tools"),
    ],
)
def test_a_well_known_error_gets_its_hint(line, hint):
    last = explain_failure(BuildLog.from_text(failed(line)))[-1]
    assert last.startswith("hint: ")
    assert hint in last
