"""Which line is the cause of a failure, and what the hint says."""

import pytest

from pytest_wheelcheck import BuildLog
from support.logs import explain_failure, failed, succeeded

REAL = "a.c:1:1: error: real"
UV = "  \u00d7 Failed to build `tide==2.0`\n  ╰─▶ Call to `backend.build_wheel` failed (exit status: 1)\n"


def poetry_report(output):
    return (
        "  - Installing tide (2.0): Failed\n\n  ChefBuildError\n\n"
        f"  Backend subprocess exited when trying to invoke build_wheel\n\n  {output}\n\n"
        "Note: This error originates from the build backend\n"
    )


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
        "Exception: install the tide tables first",
        "Fatal Python error: no memory for the interpreter",
        "/src/missing: line 3: kelpgen: command not found",
    ],
)
def test_the_cause_is_found_inside_a_front_ends_report(line):
    uv = f"{UV}\n      [stderr]\n      {line}\n\n      hint: This usually indicates a problem with the package\n"
    pip = f"Processing ./tide\n  [1 lines of output]\n  {line}\n  [end of output]\n"
    assert [BuildLog.from_text(text).cause.message for text in (uv, pip, poetry_report(line))] == [line] * 3


def test_poetry_without_its_backend_has_failed():
    log = BuildLog.from_text(poetry_report("Backend 'kelp.api' is not available."))
    assert (log.outcome, log.cause.message) == ("failed", "Backend 'kelp.api' is not available")


def test_poetrys_own_source_is_no_part_of_the_cause():
    traceback = 'Traceback (most recent call last):\n    File "setup.py", line 1\n  KeyError: 1'
    output = f"{traceback}\n\n  at /lib/poetry/installation/chef.py:164 in _prepare"
    assert BuildLog.from_text(poetry_report(output)).cause.message == "KeyError: 1"


def test_poetry_build_has_an_outcome():
    text = "Building tide (2.0)\n  - Building sdist\n  - Built tide-2.0.tar.gz\n  - Building wheel\n"
    assert BuildLog.from_text(text).outcome == "unknown"
    log = BuildLog.from_text(f"{text}  - Built tide-2.0-py3-none-any.whl\n")
    assert (log.outcome, log.wheels) == ("succeeded", ["tide-2.0-py3-none-any.whl"])
    log.assert_no_warnings()


def test_cibuildwheel_2s_own_refusal_is_the_cause():
    reason = "Build failed because a pure Python wheel was generated."
    log = BuildLog.from_text(f"Building cp311-win_amd64 wheel\nBuilding wheel...\n##[error]{reason}\n")
    assert (log.outcome, log.cause.message) == ("failed", reason)


def test_flit_build_has_an_outcome():
    log = BuildLog.from_text("Built wheel: dist/tide-2.0-py3-none-any.whl      I-flit_core.wheel\n")
    assert (log.outcome, log.wheels) == ("succeeded", ["tide-2.0-py3-none-any.whl"])


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (
            "error: failed to get `kelp`\n\nCaused by:\n  failed to clone\n\nCaused by:\n  the disk is full",
            "failed to get `kelp`: the disk is full",
        ),
        ("thread 'main' panicked at 'no tables', build.rs:3:5\nnote: run with a backtrace", "no tables"),
        (
            "Package kelp was not found in the pkg-config search path.\n"
            "Command '['pkg-config']' returned non-zero exit status 1.",
            "Package kelp was not found in the pkg-config search path",
        ),
    ],
)
def test_the_cause_says_why(output, message):
    assert BuildLog.from_text(failed(output)).cause.message == message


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
        ("error: [Errno 2] No such file or directory: 'cargo'", "the program cargo is missing"),
        ("error: [WinError 2] The system cannot find the file specified", "a program that the build runs"),
        ("meson-python: error: Could not find ninja version 1.8.2 or newer.", "the program ninja is missing"),
        ("meson.build:3:0: ERROR: Pkg-config for machine host machine not found.", "the program Pkg-config"),
        ("RuntimeError: llvm-config failed executing", "llvm-config is missing"),
        ("error: invalid command 'bdist_wheel'", "install wheel"),
        ("ImportError: cannot import name 'Mapping' from 'collections'", "too old for this Python"),
        ("NameError: name 'execfile' is not defined", "too old for this Python"),
        ("ModuleNotFoundError: No module named 'numpy.distutils'", "too old for this Python"),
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
        ("error: AttributeError: cython_sources", "too old for the newest build tools"),
        ("a.c(7): error C2039: 'use_tracing': is not a member of '_ts'", "too old for this Python"),
        ("a.c:1:1: error: too few arguments to function 'int _PyLong_AsByteArray(int)'", "too old for this Python"),
        ("error: No module named 'termios'", "that Windows lacks"),
        ("error: No module named 'winreg'", "does not support this Python or system"),
        ("error: No module named 'imghdr'", "too old for this Python"),
        ("error: No module named '_ssl'", "built without _ssl"),
        ("error: No module named 'math'", "its standard library"),
        ("error: No module named 'mathkit'", "the build imports mathkit"),
        ("error: module 'setuptools.build_meta' has no attribute 'build_editable'", "setuptools 64"),
        ("error: The detected CUDA version (1.0) mismatches the other", "that PyTorch was built with"),
        ("error: The headers or library files could not be found for kelp", "the library kelp is missing"),
        ("a.cc:1:1: error: 'uint8_t' does not name a type", "<cstdint>"),
        ("gcc: error: unrecognized command-line option '-mtide=2'", "does not know -mtide=2;"),
        ("meson.build:1:0: ERROR: Unknown compiler(s): [['cl'], ['cc']]", "Microsoft's C++ Build Tools"),
        ("meson.build:1:0: ERROR: Unknown compiler(s): [['cc'], ['gcc']]", "the compiler is missing"),
        ("error: package `kelp` cannot be built because it requires rustc 1.90", "rustup update"),
        ("CMake Error: Running '/gone/bin/ninja' '--version' failed with: no such file", "delete the build folder"),
        ("error: the required `project.version` field is not set", "give `version`"),
        ("error: Multiple top-level packages discovered: ['a', 'b']", "[tool.setuptools]"),
        ("error: Unable to determine which files to ship", "[tool.hatch.build.targets.wheel]"),
        ("error: Expected a Python module at: src/tide/__init__.py", "module-name"),
        ('error: required library "libkelp.so" could not be located', "cannot find libkelp.so"),
        ("auditwheel: error: it has too-recent versioned symbols", "manylinux image"),
        ("Build failed because a pure Python wheel was generated.", "no extension"),
        ("error: ZIP does not support timestamps before 1980", "SOURCE_DATE_EPOCH"),
        (r"error: could not create 'build\bdist.win-amd64\wheel\a.py': No such file or directory", "long paths"),
        ("error: failed to execute command: No such file or directory (os error 2)", "a program that the build runs"),
        ("Killed\nninja: build stopped: subcommand failed.", "lack of memory"),
    ],
)
def test_a_well_known_error_gets_its_hint(line, hint):
    last = explain_failure(BuildLog.from_text(failed(line)))[-1]
    assert last.startswith("hint: ")
    assert hint in last


def test_uvs_cause_goes_on_past_the_source_that_it_quotes():
    log = BuildLog.from_text(
        "Building source distribution...\n"
        "error: Failed to build `/project`\n"
        "  cause: TOML parse error at line 8, column 8\n"
        "           |\n"
        "         8 | oops = \n"
        "           |        ^\n"
        "         string values must be quoted\n"
    )
    assert log.cause.message == "TOML parse error at line 8, column 8 string values must be quoted"


def test_a_missing_cargo_beats_the_progress_that_is_flushed_after_it():
    said = "Cargo, the Rust package manager, is not installed or is not on PATH."
    assert BuildLog.from_text(failed(f"{said}\n\nRust not found, fetching it")).cause.message == said


def test_an_exception_does_not_take_in_dockers_closing_lines():
    raised = 'Traceback (most recent call last):\n  File "setup.py", line 2, in <module>\nValueError: no tide'
    log = BuildLog.from_text(f"running egg_info\n{raised}\n------\nDockerfile:4\n")
    assert log.cause.message == "ValueError: no tide"


TRACEBACK = 'Traceback (most recent call last):\n  File "setup.py", line 2, in <module>\n    check()\n'
STARS = "*" * 40


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (f"{TRACEBACK}OSError: no tide\nReleased lock at `/cache/.lock`", "OSError: no tide"),
        (f"{TRACEBACK}OSError:\n{STARS}\n\nno tide\n{STARS}\nmore", "OSError: no tide"),
        (f"{TRACEBACK}RuntimeError: {TRACEBACK}OSError: no tide", "OSError: no tide"),
        (f"{TRACEBACK}OSError: no tide\n\nNOTE: Shared object (.so) files found here.", "OSError: no tide"),
        ("Error: Bad settings\n\nCaused by:\n    no tide", "Bad settings: no tide"),
        ("CMake Error: The variable that is missing is:\nTIDE_ROOT", "The variable that is missing is: TIDE_ROOT"),
        ("FAILED: a.o\nSegmentation fault\nninja: build stopped: subcommand failed.", "Segmentation fault"),
        ("error: linking with `link.sh` failed\n  = note: link.sh: 2: exec: kelp: not found", "kelp: not found"),
        (
            "[2 lines of output]\nno Rust for this machine\nRust not found, installing into a folder\n[end of output]",
            "no Rust for this machine",
        ),
    ],
)
def test_the_cause_is_the_whole_reason_and_no_more(output, message):
    assert BuildLog.from_text(failed(output)).cause.message == message


def test_a_probe_that_crashes_is_no_error_of_a_build_that_succeeds():
    assert BuildLog.from_text(succeeded("Illegal instruction (core dumped)")).errors == []


@pytest.mark.parametrize(
    ("error", "hint"),
    [("ld: library 'c++' not found", "xcode-select"), ("a.c:1:1: error: expected ';'", None)],
)
def test_a_missing_sdk_explains_only_what_is_not_found(error, hint):
    warning = "clang: warning: no such sysroot directory: '/gone.sdk' [-Wmissing-sysroot]"
    last = explain_failure(BuildLog.from_text(failed(f"{warning}\n{error}")))[-1]
    assert hint in last if hint else not last.startswith("hint:")


def test_the_end_of_a_docker_step_is_read_without_its_heading():
    lines = ["  \u00d7 Failed to build `tide==2.0`", "  ╰─▶ the archive is empty"]
    log = BuildLog.from_text("".join(f"11.47 {line}\n" for line in lines))
    assert (log.outcome, log.cause.message) == ("failed", "the archive is empty")


def test_docker_compose_fails_a_build_that_had_not_finished():
    assert BuildLog.from_text("* Building wheel...\ntarget web: failed to solve: exit code: 1\n").outcome == "failed"


STEP_FAILED = "\u2715 1.20s\ncibuildwheel: error: Command ['sh', '-c', 'step'] failed with code 1.\n"
BEFORE_ALL = "Running before_all...\n"
BUILT = f"Building cp312-macosx_arm64 wheel\nBuilding wheel...\n{succeeded()}"
REPAIR = f"{BUILT}Repairing wheel...\n"
TEST = f"{BUILT}Testing wheel...\n"


@pytest.mark.parametrize(
    ("step", "output", "cause", "hint"),
    [
        (BEFORE_ALL, "sh: yum: not found", "yum: not found", "musllinux has apk"),
        (BEFORE_ALL, "No package kelp available.\nError: Nothing to do", "No package kelp", "have no kelp;"),
        (BEFORE_ALL, "E: Unable to locate package kelp", "Unable to locate", "have no kelp;"),
        (BEFORE_ALL, "sh: ./deps.sh: Permission denied", "Permission denied", "./deps.sh is probably not executable"),
        (BEFORE_ALL, "sh: line 1: ./deps.sh: No such file or directory", "No such", "the program ./deps.sh is missing"),
        ("", "exec /bin/entry: exec format error", "exec format error", "QEMU"),
        ("", "cibuildwheel: No build identifiers selected: none", "No build identifiers", "`skip`"),
        (REPAIR, "ERROR:delocate.libsana:libkelp.dylib not found", "not found", "cannot find libkelp.dylib"),
        (REPAIR, f"{TRACEBACK}OSError: Unable to find library: kelp.dll", "kelp.dll", "--add-path"),
        (REPAIR, f"{TRACEBACK}OSError: Some missing architectures in wheel", "architectures", "ARCHFLAGS"),
        (
            REPAIR,
            f"{TRACEBACK}OSError: they do not satisfy target MacOS 11.0:\nlibkelp has a minimum target of 14.0",
            "libkelp",
            "MACOSX_DEPLOYMENT_TARGET=14.0,",
        ),
        (TEST, "E   ModuleNotFoundError: No module named 'kelp'", "kelp", "the tests import kelp"),
        (TEST, "sh: pytest: command not found", "pytest", "test-requires"),
        (TEST, "E       assert 1 == 2", "assert 1 == 2", None),
        (TEST, "E       FileNotFoundError: No such file or directory: 'tides.csv'", "tides.csv", None),
    ],
)
def test_a_failed_step_of_cibuildwheel_has_its_cause_and_hint(step, output, cause, hint):
    log = BuildLog.from_text(f"{step}{output}\n{STEP_FAILED}")
    assert cause in log.cause.message
    last = explain_failure(log)[-1]
    assert not last.startswith("hint:") if hint is None else hint in last
