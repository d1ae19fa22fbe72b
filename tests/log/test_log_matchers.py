import re
from hashlib import sha256

import pytest

from pytest_wheelcheck import BuildLog, Wheel, WheelcheckError
from pytest_wheelcheck._log import scan
from support.logs import WHEEL, failed, pip_run, sample, succeeded
from support.wheels import make_wheel

WARNINGS = BuildLog.from_text(
    succeeded("src/a.c:4:9: warning: unused variable \u2018spare\u2019 [-Wunused-variable]\nWARNING License is old")
)
PACKAGES = BuildLog.from_text(
    succeeded(
        '-- Found ZLIB: /lib/libz.so (found suitable version "1.2.13", minimum required is "1")\n'
        '-- Found OpenSSL: /lib/libssl.so (found version "1.1.1w")\n-- Found Threads: TRUE\n-- Could NOT find SWIG'
    )
)

BLIND = {
    "is empty": " \n",
    "cut short": "* Building wheel...\nrunning bdist_wheel\n",
    "hides the backend's output": pip_run(),
    "shows no build": "Collecting setuptools\nSuccessfully installed setuptools-80.0\n",
}


def test_assert_succeeded_leads_with_the_cause():
    WARNINGS.assert_succeeded()
    with pytest.raises(AssertionError, match=r"the build failed\n  cause: a\.c:1: real \(gcc, log line 2\)"):
        BuildLog.from_text(failed("a.c:1:1: error: real")).assert_succeeded()
    with pytest.raises(WheelcheckError, match="cut short"):
        BuildLog.from_text(BLIND["cut short"]).assert_succeeded()


def test_assert_no_warnings_lists_them_all():
    with pytest.raises(AssertionError, match=r"(?s)2 warnings.*src/a\.c:4.*License is old.*allow="):
        WARNINGS.assert_no_warnings()


@pytest.mark.parametrize(
    "pattern", ["variable 'spare'", "-Wunused-variable", "src/a.c", re.compile(r"^unused \w+"), "unused  variable"]
)
def test_allow_matches_the_message_the_code_or_the_place(pattern):
    WARNINGS.assert_no_warnings(allow=[pattern, "License"])


def test_allow_is_a_substring_and_one_string_is_one_pattern():
    for allow in ("License", ["unused.*spare", "License"]):
        with pytest.raises(AssertionError, match="1 warning"):
            WARNINGS.assert_no_warnings(allow=allow)


def test_tool_narrows_to_the_tools_that_a_log_cannot_tell_apart():
    WARNINGS.assert_no_warnings(tool="cmake")
    for tool, words in (("clang", "spare"), ("compiler", "spare"), ("setuptools", "License")):
        with pytest.raises(AssertionError, match=f"1 warning\n.*{words}"):
            WARNINGS.assert_no_warnings(tool=tool)
    with pytest.raises(WheelcheckError, match="did you mean 'cmake'"):
        WARNINGS.assert_no_warnings(tool="cmak")


def test_assert_no_errors_sees_one_that_the_build_survived():
    log = BuildLog.from_text(succeeded("a.c:1:1: error: real"))
    log.assert_no_errors(allow=["real"])
    with pytest.raises(AssertionError, match="1 error"):
        log.assert_no_errors()


def test_assert_no_errors_fails_on_a_failure_that_it_cannot_explain():
    with pytest.raises(AssertionError, match="no cause was recognised"):
        BuildLog.from_text(failed("running build")).assert_no_errors()


@pytest.mark.parametrize("reason", BLIND)
@pytest.mark.parametrize("check", ["assert_no_warnings", "assert_no_errors", "assert_excludes"])
def test_absence_is_not_asserted_without_evidence(reason, check):
    with pytest.raises(WheelcheckError, match=f"{reason}.*pip wheel -v"):
        getattr(BuildLog.from_text(BLIND[reason]), check)(*["absent"] * (check == "assert_excludes"))


@pytest.mark.parametrize(
    "log",
    [
        sample("tox-quiet"),
        sample("build-pip-log-variable"),
        BuildLog.from_text(f"Successfully built {WHEEL}\n"),
        BuildLog.from_text("Building wheel...\nSuccessfully built demo-1.0-cp312-cp312-linux_x86_64.whl\n"),
    ],
)
def test_other_logs_that_lack_the_backends_output_are_refused(log):
    with pytest.raises(WheelcheckError, match="cannot tell"):
        log.assert_no_warnings()


@pytest.mark.parametrize("text", [pip_run(""), f"* Building wheel...\nSuccessfully built {WHEEL}\n"])
def test_a_backend_that_has_nothing_to_say_passes(text):
    BuildLog.from_text(text).assert_no_warnings()


@pytest.mark.parametrize("text", [pip_run("running bdist_wheel\nremoving build/bdist.linux/wheel"), succeeded("x")])
def test_no_beginning_of_a_log_passes_for_the_whole(text):
    lines = text.splitlines(keepends=True)
    for end in range(len(lines)):
        with pytest.raises(WheelcheckError):
            BuildLog.from_text("".join(lines[:end])).assert_no_warnings()


def test_past_the_limit_of_diagnostics_nothing_passes(monkeypatch):
    monkeypatch.setattr(scan, "MOST_DIAGNOSTICS", 1)
    log = BuildLog.from_text(succeeded("a.c:1:1: warning: kept\na.c:2:1: warning: dropped"))
    with pytest.raises(WheelcheckError, match="than the limit"):
        log.assert_no_warnings(allow=["kept"])


def test_assert_contains_and_excludes():
    WARNINGS.assert_contains("running bdist_wheel", re.compile(r"(?m)^Successfully built \S+$"))
    WARNINGS.assert_excludes("running.*wheel")
    with pytest.raises(AssertionError, match="2 patterns not in the log\n  'six'\n  'two'"):
        WARNINGS.assert_contains("six", "running", re.compile("two"))
    with pytest.raises(AssertionError, match="'is old' in: WARNING License is old"):
        WARNINGS.assert_excludes("is old")
    with pytest.raises(WheelcheckError, match="hides"):
        BuildLog.from_text(pip_run()).assert_contains("running build_ext")


@pytest.mark.parametrize("patterns", [(), ("",), (None,), (["a"],), (re.compile(b"a"),)])
def test_a_pattern_that_cannot_be_meant_is_refused(patterns):
    for matcher in (WARNINGS.assert_contains, WARNINGS.assert_excludes, WARNINGS.assert_added):
        with pytest.raises(WheelcheckError):
            matcher(*patterns)


def test_assert_found_compares_versions_and_ignores_case():
    PACKAGES.assert_found("zlib", ">=1.2,<2")
    PACKAGES.assert_found("OpenSSL", "==1.1.1")
    PACKAGES.assert_found("Threads")
    PACKAGES.assert_not_found("SWIG")


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (("ZLIB", ">=1.3"), AssertionError, "found version 1.2.13"),
        (("SWIG",), AssertionError, "did not find it"),
        (("ZLIP",), AssertionError, "never looked for ZLIP .did you mean 'ZLIB'"),
        (("Threads", ">=1"), WheelcheckError, "no version"),
        (("ZLIB", "1.2"), WheelcheckError, "not a version specifier"),
    ],
)
def test_assert_found_says_what_is_wrong(arguments, error, words):
    with pytest.raises(error, match=words):
        PACKAGES.assert_found(*arguments)


@pytest.mark.parametrize(("name", "words"), [("ZLIB", "ZLIB was found"), ("CUDA", "never looked for")])
def test_assert_not_found_needs_a_search_that_failed(name, words):
    with pytest.raises(AssertionError, match=words):
        PACKAGES.assert_not_found(name)


def test_a_package_must_be_found_by_every_build_that_looks_for_it():
    log = BuildLog.from_text(succeeded("-- Found OpenMP: TRUE") + succeeded("-- Could NOT find OpenMP"))
    with pytest.raises(AssertionError, match="did not find it"):
        log.assert_found("OpenMP")


def test_assert_added():
    log = BuildLog.from_text(succeeded("adding 'demo/a.py'\nadding 'demo-1.0.dist-info/METADATA'"))
    log.assert_added("demo/*.py", "{dist_info}/METADATA")
    with pytest.raises(AssertionError, match=r"demo/b\.py \(did you mean"):
        log.assert_added("demo/b.py")
    with pytest.raises(WheelcheckError, match="lists no members"):
        WARNINGS.assert_added("**")


def test_a_projects_own_patterns_add_diagnostics():
    text = succeeded("NOTICE slow path\ngen: tables.def line 7 BROKEN: no rows\na.c:1:1: warning: slow loop")
    located = r"^gen: (?P<file>\S+) line (?P<line>\d+) BROKEN: (?P<message>.+)"
    log = BuildLog.from_text(text, warning_patterns=["slow"], error_patterns=[located])
    assert [(one.tool, one.message) for one in log.warnings] == [("custom", "NOTICE slow path"), ("gcc", "slow loop")]
    assert [str(one) for one in log.errors] == ["tables.def:7: no rows"]


@pytest.mark.parametrize("pattern", ["(", "x*"])
def test_a_bad_own_pattern_is_refused(pattern):
    with pytest.raises(WheelcheckError, match="in error-patterns"):
        BuildLog.from_text("", error_patterns=[pattern])


def adding(files):
    return "\n".join(f"adding '{path}'" for path in files)


def test_assert_describes_holds_name_hash_and_members(tmp_path):
    wheel = Wheel(make_wheel(tmp_path))
    digest = sha256(wheel.path.read_bytes()).hexdigest()
    BuildLog.from_text(pip_run(adding(wheel.files), sha256=digest)).assert_describes(wheel)
    wrong = {
        "sha256": pip_run(adding(wheel.files)),
        r"log is of demo-0\.9": succeeded(wheel=WHEEL.replace("1.0", "0.9")),
        r"wheel lacks: demo/gone\.py": succeeded(adding([*wheel.files, "demo/gone.py"])),
        r"does not add: demo/__init__\.py": succeeded(adding(set(wheel.files) - {"demo/__init__.py"})),
    }
    for words, text in wrong.items():
        with pytest.raises(AssertionError, match=words):
            BuildLog.from_text(text).assert_describes(wheel)
    with pytest.raises(WheelcheckError, match="names no wheel"):
        BuildLog.from_text("* Building wheel...\n").assert_describes(wheel)


@pytest.mark.parametrize(
    ("built", "repaired", "brought"),
    [
        ("linux_x86_64", "manylinux_2_28_x86_64", ["demo.libs/libz-1a.so.1", "{dist_info}/sboms/auditwheel.cdx.json"]),
        ("macosx_11_0_arm64", "macosx_11_0_arm64", ["demo/.dylibs/libz.dylib"]),
        ("win_amd64", "win_amd64", ["{dist_info}/DELVEWHEEL", "demo.libs/z.dll"]),
    ],
)
def test_a_repair_that_the_log_does_not_show_is_no_mismatch(tmp_path, built, repaired, brought):
    before = Wheel(make_wheel(tmp_path / "a", {"demo/a.py": ""}, tag=f"cp312-cp312-{built}"))
    log = BuildLog.from_text(pip_run(adding(before.files), wheel=before.filename))
    files = dict.fromkeys(["demo/a.py", *brought], "")
    log.assert_describes(Wheel(make_wheel(tmp_path / "b", files, tag=f"cp312-cp312-{repaired}")))
    with pytest.raises(AssertionError, match=r"demo/new\.py"):
        log.assert_describes(Wheel(make_wheel(tmp_path, {**files, "demo/new.py": ""}, tag=f"cp312-cp312-{repaired}")))


@pytest.mark.parametrize("tag", ["cp313-cp313-manylinux_2_28_x86_64", "cp312-cp312-manylinux_2_28_aarch64"])
def test_a_repair_changes_neither_python_nor_machine(tmp_path, tag):
    log = BuildLog.from_text(succeeded(wheel="demo-1.0-cp312-cp312-linux_x86_64.whl"))
    with pytest.raises(AssertionError, match="not of"):
        log.assert_describes(Wheel(make_wheel(tmp_path, tag=tag)))


def test_a_name_that_a_code_page_garbled_is_no_mismatch(tmp_path):
    wheel = Wheel(make_wheel(tmp_path, {"demo/\u6f6e.txt": ""}))
    BuildLog.from_text(succeeded(adding(wheel.files)).encode("cp1252", "replace").decode()).assert_describes(wheel)


@pytest.mark.parametrize("wheel", ["demo-1-py3-none-any.whl", "demo-1-cp312-cp312-linux_x86_64.whl"])
@pytest.mark.parametrize("output", ["running build_ext", "gcc -O2 -c a.c", "-- Found ZLIB: z", "warning: odd"])
def test_a_log_of_stdout_alone_is_no_evidence(output, wheel):
    stdout = f"{output}\nSuccessfully built {wheel}\n"
    BuildLog.from_text(f"* Building wheel...\n{stdout}").assert_no_warnings(allow=["odd"])
    with pytest.raises(WheelcheckError, match="without 2>&1"):
        BuildLog.from_text(stdout).assert_no_warnings(allow=["odd"])


def test_a_build_that_compiled_nothing_is_no_evidence():
    packed = "installing to build/bdist/wheel\nadding 'demo/_c.cpython-312-x86_64-linux-gnu.so'"
    BuildLog.from_text(succeeded(f"running build_ext\nbuilding 'demo._c' extension\n{packed}")).assert_no_warnings()
    BuildLog.from_text(succeeded(f"running build_ext\n{packed.replace('.so', '.txt')}")).assert_no_warnings()
    with pytest.raises(WheelcheckError, match="compiled none of the wheel's extensions"):
        BuildLog.from_text(succeeded(f"running build_ext\n{packed}")).assert_no_warnings()


@pytest.mark.parametrize(
    "text",
    [
        "Successfully built demo-1-py3-none-any.whl",
        "$ make wheel\nSuccessfully built demo-1-cp312-cp312-win_amd64.whl",
        "* Building wheel...\nWARNING odd\n!!\n  ***\n!!\nSuccessfully built demo-1-cp312-cp312-win_amd64.whl",
        "ERROR: Failed building wheel for demo",
    ],
)
def test_a_front_ends_verdict_alone_is_no_evidence(text):
    with pytest.raises(WheelcheckError, match="hides the backend's output"):
        BuildLog.from_text(text).assert_no_warnings(allow=["odd"])


def test_a_warning_fails_an_excerpt_that_could_never_pass():
    excerpt = BuildLog.from_text("a.c:1:1: warning: odd")
    with pytest.raises(AssertionError, match="1 warning"):
        excerpt.assert_no_warnings()
    with pytest.raises(WheelcheckError, match="shows no build"):
        excerpt.assert_no_warnings(allow=["odd"])


def test_a_wheel_built_as_manylinux_is_held_to_its_hash(tmp_path):
    path = make_wheel(tmp_path)
    wheel = Wheel(path.rename(path.with_name("demo-1.0-cp312-cp312-manylinux_2_28_x86_64.whl")))
    with pytest.raises(AssertionError, match="sha256"):
        BuildLog.from_text(pip_run(wheel=wheel.filename)).assert_describes(wheel)
