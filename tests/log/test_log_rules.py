import json

import pytest

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._cli import main
from support.logs import WHEEL, failed, pip_run, succeeded
from support.wheels import findings, make_wheel

BUILDING = "building 'demo._core' extension"
MISSING = "fatal error: simd.h: No such file or directory"


@pytest.fixture
def check(tmp_path):
    def check(rule, text, files=None):
        path = make_wheel(tmp_path, files)
        path.with_name(f"{path.name}.log").write_text(text, encoding="utf-8")
        return findings(path, rule)

    return check


def test_a_failed_build_is_reported_with_its_cause(check):
    [finding] = check("log-build-failed", failed(f"core.c:1:1: {MISSING}"))
    assert finding.message.startswith("the build failed; cause: core.c:1: simd.h")
    assert check("log-build-failed", succeeded()) == []


@pytest.mark.parametrize(
    "output",
    [
        f"{BUILDING}\ncore.c:1:1: {MISSING}",
        f'{BUILDING}\nwarning: build_ext: building extension "demo._core" failed: no compiler',
        f"{BUILDING}\nWARNING: The C extension could not be compiled",
        f"src/core.c:1:1: {MISSING}",
    ],
)
def test_a_compile_that_failed_in_a_successful_build_is_reported_once(check, output):
    [finding] = check("log-extension-skipped", succeeded(output))
    assert finding.severity == "warning"
    assert check("log-backend-warning", succeeded(output)) == []


@pytest.mark.parametrize(
    "text",
    [
        succeeded(BUILDING),
        succeeded(f"/tmp/x/test_openmp.c:1:1: {MISSING}"),
        succeeded(f"{BUILDING}\ncore.c:1:1: {MISSING}\n{BUILDING}"),
        failed(f"{BUILDING}\ncore.c:1:1: {MISSING}"),
    ],
    ids=["clean", "probe", "second try", "failed"],
)
def test_no_extension_was_skipped(check, text):
    assert check("log-extension-skipped", text, {"demo/_core.abi3.so": ""}) == []


@pytest.mark.parametrize(
    ("rule", "output", "severity"),
    [
        ("log-backend-warning", "WARNING Package 'demo.x' is absent from the `packages` configuration.", "warning"),
        ("log-backend-warning", "warning: no files found matching 'NEWS'", "warning"),
        ("log-backend-warning", "warning: no previously-included files found matching 'x'", None),
        (
            "log-backend-warning",
            "warning: no previously-included files matching '*.o' found anywhere in distribution",
            None,
        ),
        ("log-backend-warning", "WARNING License classifiers are deprecated.", None),
        ("log-backend-warning", "WARNING `project.license` as a TOML table is deprecated", None),
        ("log-backend-warning", "WARNING Cannot find any files for the license pattern 'COPYING'", "note"),
        ("log-backend-warning", "WARNING Invalid dash-separated options", "note"),
        ("log-backend-warning", "a.c:1:1: warning: odd", None),
        ("log-compiler-warning", "a.c:1:1: warning: f [-Wimplicit-function-declaration]", "warning"),
        ("log-compiler-warning", "a.c:1:1: warning: p [-Wincompatible-pointer-types]", "warning"),
        ("log-compiler-warning", "a.c(1): warning C4013: 'f' undefined", "warning"),
        (
            "log-compiler-warning",
            "a.c:1:1: warning: discards [-Wincompatible-pointer-types-discards-qualifiers]",
            "note",
        ),
        ("log-compiler-warning", "a.c:1:1: warning: x [-Wimplicit-int-conversion]", "note"),
        ("log-compiler-warning", "a.c:1:1: warning: x [-Wunused-variable]", "note"),
        ("log-compiler-warning", "WARNING License classifiers are deprecated.", None),
    ],
)
def test_a_warning_is_as_grave_as_its_kind(check, rule, output, severity):
    assert [finding.severity for finding in check(rule, succeeded(output))] == ([severity] if severity else [])


@pytest.mark.parametrize("start", ["WARNING", "/env/vcs_versioning/_deprecation.py:7: UserWarning:"])
def test_a_warning_that_begins_with_a_place_keeps_its_reason(check, start):
    place, reason = "pyproject.toml: at [tool.setuptools.dynamic]", "version = {attr = ...} is forcing an override"
    [finding] = check("log-backend-warning", succeeded(f"{start} {place}\n{reason}\nPlease remove it."))
    assert f"{place} {reason}" in finding.message


UNDECLARED = "WARNING Package 'demo.tables' is absent from the `packages` configuration."


@pytest.mark.parametrize(
    ("output", "lost", "severity"),
    [
        (UNDECLARED, None, "note"),
        (UNDECLARED, "demo/tables/winter.csv", "warning"),
        (UNDECLARED, "demo/tables_old/winter.csv", "note"),
        ("warning: no files found matching 'demo/*.cvs'", None, "note"),
        ("warning: no files found matching 'demo/*.cvs'", "demo/rates.csv", "warning"),
        ("warning: no files found matching '*.csv' under directory 'deom'", "demo/rates.csv", "warning"),
        ("warning: no files found matching 'NEWS.txt'", "demo/rates.txt", "note"),
        ("warning: no files found matching '*.rst' under directory 'docs'", "demo/rates.csv", "note"),
    ],
)
def test_a_packaging_warning_fails_only_if_the_checkout_shows_a_loss(capsys, tmp_path, output, lost, severity):
    shipped = {"demo/__init__.py": "", "demo/tables/summer.txt": ""}
    checkout = tmp_path / "checkout"
    for path in filter(None, [*shipped, lost, "pyproject.toml"]):
        (checkout / path).parent.mkdir(parents=True, exist_ok=True)
        (checkout / path).touch()
    path = make_wheel(tmp_path, shipped)
    path.with_name(f"{path.name}.log").write_text(succeeded(output))
    main(["check", str(path), "--source", str(checkout), "--select", "log-backend-warning", "--format", "json"])
    [finding] = json.loads(capsys.readouterr().out)["wheels"][0]["findings"]
    assert finding["severity"] == severity


def test_folders_that_ship_without_being_listed_are_one_note_even_without_a_checkout(check):
    languages = ["de", "fr", "it", "nl", "pl"]
    output = "\n".join(UNDECLARED.replace("tables", f"locale.{language}") for language in languages)
    files = {f"demo/locale/{language}/demo.po": "" for language in languages}
    [finding] = check("log-backend-warning", succeeded(output), files)
    assert finding.severity == "note"
    assert finding.message == (
        "setuptools warns that `packages` lacks demo.locale.de, demo.locale.fr, demo.locale.it and 2 more"
    )


def test_many_warnings_of_a_kind_are_one_finding(check):
    [finding] = check(
        "log-compiler-warning", succeeded("\n".join(f"a.c:{n}:1: warning: odd {n}" for n in range(1, 31)))
    )
    assert finding.message.startswith("30 warnings in the log\n- a.c:1: odd")
    assert finding.message.endswith("and 20 more")


def test_another_wheels_log_is_a_mismatch_and_nothing_else(check):
    text = succeeded("a.c:1:1: warning: odd", WHEEL.replace("demo", "other"))
    [finding] = check("log-mismatch", text)
    assert "other-1.0" in finding.message
    assert check("log-mismatch", succeeded()) == []
    with pytest.raises(WheelcheckError, match="not of demo"):
        check("log-compiler-warning", text)


@pytest.mark.parametrize("rule", ["log-extension-skipped", "log-backend-warning", "log-compiler-warning"])
def test_a_quiet_log_cannot_answer(check, rule):
    with pytest.raises(WheelcheckError, match="hides the backend's output"):
        check(rule, pip_run())


def test_a_silent_log_cannot_answer_for_a_backend_that_always_prints(tmp_path):
    def check(generator):
        path = make_wheel(tmp_path, generator=generator)
        path.with_name(f"{path.name}.log").write_text(f"* Building wheel...\nSuccessfully built {WHEEL}\n")
        return findings(path, "log-backend-warning")

    assert check("hatchling 1.27.0") == []
    with pytest.raises(WheelcheckError, match="as `build -q`"):
        check("setuptools (80.0.0)")
