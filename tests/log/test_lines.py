"""Single shapes, among them those of tools that do not run on Linux, written here from their documentation."""

import pytest

from pytest_wheelcheck import BuildLog
from support.logs import explain_failure, failed, succeeded


def summary(diagnostics):
    return [(one.tool, one.file, one.line, one.code, one.message) for one in diagnostics]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            r"C:\Program Files (x86)\Kit\a.h(8,2): warning C4244: 'x': loss of data [C:\p\a.vcxproj]",
            ("msvc", r"C:\Program Files (x86)\Kit\a.h", 8, "C4244", "'x': loss of data"),
        ),
        ("cl : Command line warning D9025 : overriding '/W3'", ("msvc", None, None, "D9025", "overriding '/W3'")),
        ("LINK : warning LNK4044: unrecognized option", ("link", None, None, "LNK4044", "unrecognized option")),
        (r"C:\p\a.c:3:1: warning: odd [-Wodd]", ("gcc", r"C:\p\a.c", 3, "-Wodd", "odd")),
        ("my dir/a.c:3: warning: odd", ("gcc", "my dir/a.c", 3, None, "odd")),
        ("a.c(3,5): warning: odd [-Wodd]", ("gcc", "a.c", 3, "-Wodd", "odd")),
        ("cc1plus: warning: option is for C only", ("gcc", None, None, None, "option is for C only")),
        ("ld: warning: ignoring duplicate libraries", ("ld", None, None, None, "ignoring duplicate libraries")),
        ("a.c:(.text+0x7): warning: gets is dangerous", ("ld", None, None, None, "gets is dangerous")),
        ("k.cu(9): warning #550-D: never used", ("nvcc", "k.cu", 9, "550-D", "never used")),
        ("ptxas warning : too many registers", ("ptxas", None, None, None, "too many registers")),
        ("\u26a0\ufe0f  Warning: soon an error.", ("maturin", None, None, None, "soon an error.")),
        ("<string>:4: UserWarning: hm", ("python", "<string>", 4, "UserWarning", "hm")),
        (
            "/e/setuptools/a.py:4: _DeprecatedConfig: old key\n!!\n\n  ****\n  error: quoted\n  ****\n\n!!\n  call()",
            ("setuptools", "/e/setuptools/a.py", 4, "_DeprecatedConfig", "old key"),
        ),
        ("CMake Warning:\n  unused:\n\n    SPARE\n\n\nnext", ("cmake", None, None, None, "unused: SPARE")),
        ("configure: WARNING: no docs", ("backend", None, None, None, "configure: no docs")),
        ("scikit_build_core - WARNING - no ninja", ("scikit-build-core", None, None, None, "no ninja")),
        ("WARNING:root:no compiler", ("backend", None, None, None, "no compiler")),
        (
            "[WARNING] This wheel needs a higher macOS",
            ("setuptools", None, None, None, "This wheel needs a higher macOS"),
        ),
        ("Makefile:3: warning: overriding recipe", ("make", "Makefile", 3, None, "overriding recipe")),
        ("a.py:4: UserWarning: hm\n  error: int = old()", ("python", "a.py", 4, "UserWarning", "hm")),
        *(
            ("\u26a0\ufe0f  Warning: odd".encode().decode(page, "replace"), ("maturin", None, None, None, "odd"))
            for page in ("cp437", "cp1252")
        ),
        ("DEPRECATION: legacy build", ("pip", None, None, None, "legacy build")),
    ],
)
def test_a_warning_is_read(output, expected):
    log = BuildLog.from_text(succeeded(output))
    assert (summary(log.warnings), log.errors, log.outcome) == ([expected], [], "succeeded")


@pytest.mark.parametrize(
    ("output", "message", "hint"),
    [
        (
            'Undefined symbols for architecture arm64:\n  "_tide", referenced from:\n      _main in a.o\n'
            "ld: symbol(s) not found for architecture arm64\nclang: error: linker command failed with exit code 1",
            'Undefined symbols for architecture arm64: "_tide"',
            "defines this symbol",
        ),
        ("ld: Undefined symbols:\n  _tide, referenced from:\n    _main in a.o", "Undefined symbols: _tide", "symbol"),
        ("ld: library 'tide' not found", "library 'tide' not found", "the library tide is missing"),
        ("/usr/bin/ld: cannot find -ltide\ncollect2: error: ld returned 1", "cannot find -ltide", "library tide"),
        (
            "a.obj : error LNK2001: unresolved external symbol f\na.pyd : fatal error LNK1120: 1 unresolved externals",
            "unresolved external symbol f",
            "defines this symbol",
        ),
        (
            "a.c(1): fatal error C1083: Cannot open include file: 'tide.h': No such file or directory",
            "Cannot open include file: 'tide.h': No such file or directory",
            "the header tide.h is missing",
        ),
        ("a.c:1:10: fatal error: 'Python.h' file not found", "'Python.h' file not found", "python3-dev"),
        (
            "error: command 'x86_64-linux-gnu-gcc' failed: No such file or directory",
            "command 'x86_64-linux-gnu-gcc' failed: No such file or directory",
            "the compiler is missing",
        ),
        ("error: Microsoft Visual C++ 14.0 is required.", "Microsoft Visual C++ 14.0 is required.", "Build Tools"),
        ("error: command 'swig' failed with exit code 1", "command 'swig' failed with exit code 1", None),
        ("/bin/sh: 1: tide-config: not found", "/bin/sh: 1: tide-config: not found", "tide-config is missing"),
        ("ninja: error: 'a.c' is missing", "'a.c' is missing", None),
        ("meson-python: error: no ninja", "no ninja", None),
        (
            "ERROR:delocate.libsana:\nlibz.dylib not found:\n  Needed by: a.so",
            "libz.dylib not found: Needed by: a.so",
            "delocate cannot find libz.dylib",
        ),
        (
            'Traceback (most recent call last):\n  File "<string>", line 1, in f\nKeyError: 1\n\n'
            "During handling of the above exception, another exception occurred:\n\n"
            'Traceback (most recent call last):\n  File "<string>", line 3, in f\n    raise Stop(why)\nStop: a\n\nb',
            "Stop: a b",
            None,
        ),
    ],
)
def test_an_error_is_read_without_its_relays(output, message, hint):
    log = BuildLog.from_text(failed(output))
    assert [one.message for one in log.errors] == [log.cause.message] == [message]
    last = explain_failure(log)[-1]
    assert hint in last if hint else not last.startswith("hint")


@pytest.mark.parametrize(
    "output",
    [
        "copying demo/error: notes.txt -> build/lib\nadding 'demo/warning: x.py'",
        "gcc -Werror=format-security -c error.c -o error.o",
        '    7 |     puts("a.c:1:1: error: quoted");',
        "a.c:1:1: note: declared here\nerror: return 1;\n^~~~~~",
        "-- Performing Test HAS_ERROR - Failed\n-- error: a project's own status line",
        "2 warnings generated.\ncc1: some warnings being treated as errors",
        "warning: build_py: byte-compiling is disabled, skipping.",
        "WARNING: Running pip as the 'root' user can result in broken permissions",
        '+ echo "error: no"\nMessage: error: none',
        "##[group]Run ./build.sh\nerror: an echoed script\nshell: bash\n##[endgroup]",
        "fatal: not a git repository",
        "cibuildwheel: note: using a default",
    ],
)
def test_a_line_that_only_looks_like_a_diagnostic_is_not_one(output):
    log = BuildLog.from_text(succeeded(output))
    assert (log.warnings, log.errors) == ([], [])


def test_repeats_are_counted_and_different_messages_on_one_line_are_kept():
    log = BuildLog.from_text(succeeded("a.c:5:1: warning: one\na.c:5:9: warning: two\na.c:5:1: warning: one"))
    assert [(one.message, one.count, one.log_line) for one in log.warnings] == [("one", 2, 3), ("two", 1, 4)]


def test_a_warning_from_two_temporary_environments_is_one():
    lines = [f"/tmp/{name}/site-packages/setuptools/dist.py:7: UserWarning: old" for name in ("one", "two")]
    assert [one.count for one in BuildLog.from_text(succeeded("\n".join(lines))).warnings] == [2]


def test_a_probe_that_the_build_survived_is_not_the_cause():
    probe = "test.c:1:10: fatal error: omp.h: No such file or directory"
    log = BuildLog.from_text(failed(f"{probe}\nbuilding 'demo._core' extension\ncore.c:9:1: error: real"))
    assert (log.cause.message, len(log.errors)) == ("real", 2)


@pytest.mark.parametrize(
    "end", ["needs OpenMP", 'Traceback (most recent call last):\n  File "s", line 1\nOSError: needs OpenMP']
)
def test_a_script_that_gives_up_after_a_probe_has_the_last_word(end):
    log = BuildLog.from_text(failed(f"sh: 1: omp-config: not found\n/tmp/tmpab12/test.c:1:1: error: no omp.h\n{end}"))
    assert log.cause.message.endswith("needs OpenMP")


def test_output_that_was_flushed_late_does_not_hide_the_cause():
    late = "running build_ext\nerror: command 'gcc' failed with exit code 1"
    assert BuildLog.from_text(failed(f"core.c:9:1: error: real\n{late}")).cause.message == "real"


def test_a_build_that_we_stopped_failed_for_that_reason():
    log = BuildLog.from_text("* Building wheel...\ntest.c:1:1: error: probe\nwheelcheck: error: stopped after 5 s\n")
    assert (log.outcome, log.cause.message) == ("failed", "stopped after 5 s")


def test_a_failure_without_a_cause_shows_the_end_of_the_log():
    log = BuildLog.from_text(failed("running build_py"))
    assert (log.outcome, log.cause) == ("failed", None)
    assert explain_failure(log)[:3] == [
        "no cause was recognised; the log ends:",
        "  1 | * Building wheel...",
        "  2 | running build_py",
    ]


def test_only_a_wheels_members_are_added():
    sdist = "creating 'demo-1.0.zip' and adding 'demo-1.0' to it\nadding 'demo-1.0/setup.py'\nadding license file 'L'"
    wheel = "creating 'd/demo-1.0-py3-none-any.whl' and adding 'b' to it\nadding 'demo/it's caf\xe9.txt'"
    assert BuildLog.from_text(succeeded(sdist)).added is None
    assert BuildLog.from_text(succeeded(f"{sdist}\n{wheel}")).added == ["demo/it's caf\xe9.txt"]


@pytest.mark.parametrize(("before", "outcome"), [(succeeded(), "succeeded"), ("* Building wheel...\n", "failed")])
def test_a_failed_ci_job_fails_only_a_build_that_had_not_finished(before, outcome):
    assert BuildLog.from_text(f"{before}##[error]Process completed with exit code 1.\n").outcome == outcome


def test_the_tail_that_docker_repeats_is_not_counted_again():
    lines = failed("a.c:1:1: error: real").splitlines()
    step, tail = ("".join(f"{prefix} {line}\n" for line in lines) for prefix in ("#9 12.34", "12.34"))
    log = BuildLog.from_text(f"{step}------\n > [5/5] RUN python -m build:\n{tail}------\nERROR: failed to solve: x\n")
    assert ([one.count for one in log.errors], len(log.builds)) == ([1], 1)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "/usr/bin/ld: b.o:/p/b.c:7: multiple definition of `x'; a.o:/p/a.c:1: first defined here",
            ("ld", "/p/b.c", 7, None, "multiple definition of `x'; a.o:/p/a.c:1: first defined here"),
        ),
        (
            "unable to execute 'cc': No such file or directory\nerror: command 'cc' failed with exit status 1",
            ("setuptools", None, None, None, "unable to execute 'cc': No such file or directory"),
        ),
        (
            "virtual memory exhausted: Cannot allocate memory\nninja: build stopped: subcommand failed.",
            ("gcc", None, None, None, "virtual memory exhausted: Cannot allocate memory"),
        ),
        ("Makefile:3: *** missing separator.", ("make", "Makefile", 3, None, "missing separator.")),
        ("meson.build:3:0: ERROR: Expecting rparen.\ny = 2\n^", ("meson", "meson.build", 3, None, "Expecting rparen.")),
        (
            "cibuildwheel: error: \nThe wheel is pure.\n\nAdvice.",
            ("cibuildwheel", None, None, None, "The wheel is pure."),
        ),
        (
            'Traceback (most recent call last):\n  File "a.py", line 1, in f\nOSError: gone\n    ? 1.00s',
            ("python", "a.py", 1, "OSError", "OSError: gone"),
        ),
    ],
)
def test_an_error_has_its_own_place_and_words(output, expected):
    log = BuildLog.from_text(failed(output))
    assert summary(log.errors) == summary([log.cause]) == [expected]


def test_a_repair_in_a_later_step_is_of_the_same_build():
    built, repaired = (f"demo-1-cp312-cp312-{system}_x86_64.whl" for system in ("linux", "manylinux2014"))
    repair = f"INFO:auditwheel.main_repair:Repairing {built}\nFixed-up wheel written to {repaired}"
    (build,) = BuildLog.from_text(f"{succeeded(wheel=built)}#7 [4/4] RUN auditwheel repair\n{repair}").builds
    assert (build.outcome, build.wheels) == ("succeeded", [built, repaired])
