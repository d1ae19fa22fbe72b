"""What is read from captured logs of each tool."""

import pytest

from support.logs import SAMPLES, sample

# The sample, then its cause's tool, words and line, and the number of errors.
FAILURES = [
    ("build-auditwheel-refuses", "auditwheel", "too-recent versioned symbols", None, 1),
    ("build-bad-toml", "build", "Expected ']'", None, 1),
    ("build-cmake-packages", "cmake", 'provided by "Gone"', 9, 1),
    ("build-cython", "cython", "undeclared name not builtin: zz", 7, 2),
    ("build-gfortran", "gfortran", "has no IMPLICIT type", 3, 2),
    ("build-meson", "gcc", "undeclared", 1, 1),
    ("build-no-version", "pip", "requirement flit-core>=999 (from versions", None, 1),
    ("build-nvcc", "nvcc", 'identifier "zz" is undefined', 2, 1),
    ("build-rust-linker", "ld", "undefined symbol: frob", None, 1),
    ("build-undefined-reference", "ld", "undefined reference to `frob'", 2, 2),
    ("build-uv-no-version", "uv", "you require flit-core>=999", None, 1),
    ("pdm-missing-header", "gcc", "kelp.h: No such file", 1, 1),
    ("pip-dependency-fails", "gcc", "nope.h: No such file", 1, 1),
    ("pip-exit", "backend", "libfoo 2 is required to build demo", None, 1),
    ("pip-logfile-import", "python", "No module named 'numpyx'", 1, 1),
    ("pip-logfile-werror", "gcc", "old header", 2, 7),
    ("pip-no-backend", "pip", "Cannot import build backend 'nope.api'", None, 1),
    ("pip-no-version", "pip", "requirement flit-core>=999", None, 1),
    ("pip18-traceback", "python", "No module named 'nopex'", 1, 1),
    ("pip20-missing-header", "gcc", "nope.h: No such file", 1, 1),
    ("tox-missing-header", "gcc", "nope.h: No such file", 1, 1),
    ("uv-build-backend", "uv", "Expected a Python module", None, 1),
    ("uv-hatchling-no-files", "python", "no directory that matches the name of your project", 281, 1),
    ("uv-rustc-errors", "rustc", "mismatched types", 2, 2),
]


@pytest.mark.parametrize(("name", "tool", "words", "line", "errors"), FAILURES)
def test_the_cause_is_the_first_real_error(name, tool, words, line, errors):
    log = sample(name)
    assert log.outcome == "failed"
    assert words in log.cause.message
    assert (log.cause.tool, log.cause.line, len(log.errors)) == (tool, line, errors)
    assert log.cause == log.errors[0]


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {failure[0] for failure in FAILURES}))
def test_a_log_without_a_failure_has_no_errors(name):
    log = sample(name)
    assert log.outcome != "failed"
    assert (log.errors, log.cause) == ([], None)


def test_source_that_clang_quotes_without_a_gutter_is_not_read():
    log = sample("build-clang-warnings")
    assert {one.tool for one in log.warnings} == {"clang"}
    assert [one.code for one in log.warnings if one.line == 4] == ["-Wimplicit-function-declaration", "-Wunused-label"]


def test_rustc_names_a_lint_once_and_its_later_warnings_get_the_name():
    codes = {one.message: one.code for one in sample("pip-rustc-warnings").warnings}
    assert codes["unused variable: `a`"] == codes["unused variable: `b`"] == "unused_variables"
    assert not any("generated" in message for message in codes)


def test_cmake_packages_are_found_or_not_and_probes_are_no_errors():
    log = sample("build-cmake-packages")
    assert log.found == {"PkgConfig": "1.8.1", "zlib": "1.2.13", "OpenMP_C": "4.5", "OpenMP": "4.5"}
    assert log.not_found == ["nope", "Frob", "ZLIB", "Gone"]
    assert log.compilers == {"C": "GNU 12.2.0"}
    assert log.steps[-1] == "Configuring CMake"


def test_meson_dependencies_leave_out_its_own_tools():
    log = sample("build-meson")
    assert log.found == {"threads": None, "OpenMP": "4.5"}
    assert "zlib" in log.not_found
    assert (log.warnings[0].file, log.warnings[0].line) == ("../meson.build", 5)


def test_pdm_lists_the_members_of_the_wheel_and_not_of_the_sdist():
    added = sample("build-pdm").added
    assert "demo/__init__.py" in added
    assert "pyproject.toml" not in added


@pytest.mark.parametrize("name", ["build-dependency-built", "build-pip-log-variable"])
def test_a_build_dependency_that_is_built_is_not_the_wheel(name):
    log = sample(name)
    assert "dep-1.0" in log.text
    assert not any(wheel.startswith("dep") for wheel in log.wheels)
    assert log.warnings == []
