"""What looks like a diagnostic is reported, and what was not understood is no evidence."""

import pytest

from pytest_wheelcheck import BuildLog, WheelcheckError
from support.logs import failed, pip_run, succeeded


@pytest.mark.parametrize(
    ("line", "tool", "code"),
    [
        ("[WARNING] falling back to the slow path", "backend", None),
        ("WARNING:codegen.tables:two names clash", "backend", None),
        ("*** Warning: linking against a static library", "backend", None),
        ("tide.i:4: Warning 401: nothing known about the base class", "backend", None),
        ("DeprecationWarning: the old layout is going away", "backend", None),
        ("-- Warning: the cache is stale", "cmake", None),
        ("a.c:3:7: Warnung: Variable wird nicht verwendet [-Wunused-variable]", "gcc", "-Wunused-variable"),
        ("a.c:3:7: varoitus: muuttuja [-Wunused-variable]", "gcc", "-Wunused-variable"),
        ("a.c:3:7: \u8b66\u544a\uff1a\u672a\u4f7f\u7528", "gcc", None),
        ("a.o:(.text+0x1c): Warnung: gets ist unsicher", "ld", None),
        ("cl : Befehlszeile warning D9002 : Unbekannte Option", "msvc", "D9002"),
        ("a.c(3): avertissement C4244: perte possible", "msvc", "C4244"),
        ("warning C1234: the word counts, whatever the number", "msvc", "C1234"),
        ("a.c(3): warning C4244 with no colon", "msvc", "C4244"),
        ("a.c:3:7: waarschuwing: ongebruikte variabele", "gcc", None),
        ("a.c:3:7: Warnung: hier fehlt ein ;", "gcc", None),
        ("/home/o'neil/a b c d e f g/a.c:3:7: Warnung: ungenutzt", "gcc", None),
        ("ifx: command line warning #10006: ignoring an option", "backend", None),
        ("2026-01-02 03:04:05,678 - codegen - WARNING - two names clash", "backend", None),
        ("    2026-01-02 03:04:05,678 - codegen - WARNING - two names clash", "backend", None),
        ("    2026-01-02 03:04:05,678 - scikit_build_core - WARNING - no licence", "scikit-build-core", None),
        ("    [2026-01-02 03:04:05,678] [WARNING] two names clash", "backend", None),
        (r"C:\kelp\old_api.h(14) : Warning Msg: this interface is going away", "msvc", None),
        ("*** WARNING *** two names clash", "backend", None),
        ("nvcc_wrapper - *warning* two options clash", "backend", None),
        ("WARNING  padded to a column", "python", None),
        ("##[warning]the cache is stale", "backend", None),
        ("::warning file=a.py,line=1::the cache is stale", "backend", None),
        ("##[warning]a.c:3:7: warning: unused [-Wunused]", "gcc", "-Wunused"),
        ("WARNING: In function 'level':", "backend", None),
        ("warn: the cache is stale", "backend", None),
        ("-- kelp: warning: the cache is stale", "cmake", None),
        ("-- WARNING the cache is stale", "cmake", None),
        ("Message: WARNING: the cache is stale", "meson", None),
    ],
)
def test_a_warning_in_an_unknown_shape_is_reported(line, tool, code):
    log = BuildLog.from_text(succeeded(line))
    assert [(one.tool, one.code) for one in log.warnings] == [(tool, code)]
    with pytest.raises(AssertionError, match="1 warning"):
        log.assert_no_warnings()


@pytest.mark.parametrize("heading", ["Warning:", "WARNING:", "codegen.py: Warning: left out:"])
def test_a_warning_whose_text_is_on_the_next_line_is_reported(heading):
    (warning,) = BuildLog.from_text(succeeded(f"{heading}\n  the tide tables")).warnings
    assert (warning.message, warning.log_line) == (f"{heading} the tide tables", 3)


@pytest.mark.parametrize(
    "line",
    [
        "Treat warnings as errors: no",
        "  Warning level : 3",
        "Stop on error: OFF",
        "checking whether gcc gives a warning: yes, twice",
        "Compiler for C supports arguments -Wall: YES",
        "a.c:3:1: note: the warning: is issued here [-Wformat]",
        'log("warning: %s", text);',
        "a.c: In function 'warning':",
        "-- Warnings as errors: OFF",
        "Message: no warning is enabled",
        "Package kelp was not found in the pkg-config search path.",
        "a.cpp: In function 'void tide::error::raise()':",
        "a.cpp: In member function \u2018void Log<L>::say() [with Level L = WARNING]\u2019:",
        "WARNING: Running pip as the 'root' user can result in broken permissions",
        "_configtest.c:1:5: warning: conflicting types for built-in function 'sin' [-Wbuiltin-declaration-mismatch]",
        "conftest.c:9:10: fatal error: kelp.h: No such file or directory",
        "fatal: not a git repository (or any of the parent directories): .git",
    ],
)
def test_a_harmless_line_stays_unreported(line):
    log = BuildLog.from_text(succeeded(line))
    assert log.warnings + log.errors == []


def test_the_machines_warnings_around_a_build_stay_unreported():
    line = "[WARNING] the disk is nearly full\n##[warning]this action is old\n"
    assert BuildLog.from_text(line + succeeded() + line).warnings == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (failed("running build_ext"), "no error in its report was recognised"),
        (failed("error: command 'gcc' failed with exit code 1"), "no error in its report was recognised"),
        (failed("Command '['kelpgen']' returned non-zero exit status 1."), "no error in its report was recognised"),
        ("Processing ./a\n  [90 lines of output]\n  a.c:1:1: error: real\n", "its report is cut short"),
    ],
)
def test_a_failure_that_was_not_read_whole_is_no_evidence_of_no_warnings(text, reason):
    with pytest.raises(WheelcheckError, match=reason):
        BuildLog.from_text(text).assert_no_warnings()


def test_a_failure_that_was_read_whole_can_have_no_warnings():
    BuildLog.from_text(failed("a.c:1:1: error: real")).assert_no_warnings()


def test_a_log_in_an_unknown_form_is_said_to_be_that():
    with pytest.raises(WheelcheckError, match="form that wheelcheck does not know") as raised:
        BuildLog.from_text('{"event": "compile", "ok": true}\n').assert_no_warnings()
    assert "PIP_LOG" not in str(raised.value)


def test_the_traceback_of_another_command_is_not_the_builds():
    traceback = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 1\n'
    log = BuildLog.from_text(f"$ python a.py\n{traceback}$ pip wheel -v .\n{pip_run('')}$ python a.py\n{traceback}")
    assert (log.outcome, log.errors) == ("succeeded", [])
    assert BuildLog.from_text(f"$ python setup.py build\n{traceback}$ ls\n").cause.message == "KeyError: 1"
