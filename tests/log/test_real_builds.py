"""Projects with planted faults, really built."""

import os
import shutil
import subprocess
import sys

import pytest

from pytest_wheelcheck import BuildLog, Wheel, WheelcheckError
from support.logs import explain_failure, part_for
from support.projects import write_files

needs_gcc = pytest.mark.skipif(not shutil.which("gcc") or os.name == "nt", reason="needs gcc")
needs_cmake = pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")

FRONT_ENDS = {
    "build": "-m build --wheel --no-isolation",
    "pip": "-m pip wheel -v --no-build-isolation --no-deps --no-index -w dist .",
    "quiet pip": "-m pip wheel --no-build-isolation --no-deps --no-index -w dist .",
    "uv": "-m uv build --wheel --no-build-isolation --offline",
    "setup.py": "setup.py bdist_wheel",
}


def project(folder, arguments="", files=None, before=""):
    setup = f"from setuptools import *\n{before}\nsetup(name='demo', version='1.0', packages=['demo'], {arguments})\n"
    pyproject = "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n"
    return write_files(
        folder, {"pyproject.toml": pyproject, "setup.py": setup, "demo/__init__.py": "", **(files or {})}
    )


def build(folder, front_end, *more):
    path = folder.with_suffix(".log")
    environment = {**os.environ, "UV_PYTHON": sys.executable, "CC": "gcc", "PYTHONUTF8": "1", "COLUMNS": "40"}
    with path.open("wb") as file:
        command = [sys.executable, *FRONT_ENDS[front_end].split(), *more]
        status = subprocess.call(command, cwd=folder, stdout=file, stderr=file, env=environment)
    log = BuildLog.from_path(path)
    assert log.outcome == ("failed" if status else "succeeded"), log.text
    return log


def built(folder):
    return Wheel(next(folder.glob("dist/*.whl")))


@needs_gcc
@pytest.mark.parametrize("front_end", ["build", "pip", "uv", "setup.py"])
def test_the_same_allow_list_works_under_each_front_end(tmp_path, front_end):
    folder = project(
        tmp_path / "p",
        "ext_modules=[Extension('demo._core', ['core.c'], extra_compile_args=['-Wall'])], include_package_data=True",
        {
            "core.c": "int step(void) {\n  int spare;\n  return 0;\n}\n",
            "demo/tables/tides.txt": "",
            "MANIFEST.in": "graft demo\ninclude NEWS\n",
        },
    )
    log = build(folder, front_end)
    allowed = ["'demo.tables' is absent", "no files found matching 'NEWS'", "setup.py install is deprecated"]

    log.assert_no_errors()
    log.assert_no_warnings(allow=[*allowed, "unused variable 'spare'"])
    with pytest.raises(
        AssertionError, match=r"1 warning\n  - core\.c:2: unused variable .spare. \[-Wunused-variable\]"
    ):
        log.assert_no_warnings(allow=allowed)
    with pytest.raises(AssertionError, match=r"demo\.tables"):
        log.assert_no_warnings(tool="setuptools")
    log.assert_added("demo/tables/tides.txt", "demo/_core.*")
    log.assert_describes(built(folder))


@needs_gcc
@pytest.mark.parametrize("front_end", ["build", "quiet pip", "uv"])
def test_a_missing_header_is_the_cause(tmp_path, front_end):
    folder = project(
        tmp_path / "p", "ext_modules=[Extension('demo._core', ['core.c'])]", {"core.c": "#include <tide.h>"}
    )
    log = build(folder, front_end)

    assert log.errors == [log.cause]
    assert (log.cause.file, log.cause.line) == ("core.c", 1)
    assert "tide.h" in log.text.split("\n")[log.cause.log_line - 1]
    assert explain_failure(log)[-1].startswith("hint: the header tide.h is missing")


@needs_gcc
def test_an_optional_extension_that_fails_to_link_is_noticed(tmp_path):
    extension = "ext_modules=[Extension('demo._core', ['core.c'], libraries=['tide'], optional=True)]"
    folder = project(tmp_path / "p", extension, {"core.c": "int level;\n"})
    log = build(folder, "build")
    path = built(folder).path
    shutil.copy(log.path, f"{path}.log")

    assert log.cause is None
    with pytest.raises(AssertionError, match="tide"):
        log.assert_no_errors()
    [finding] = Wheel(path).check(select=["log-extension-skipped"])
    assert "demo._core" in finding.message


@needs_gcc
@needs_cmake
def test_cmake_results_warnings_and_errors(tmp_path):
    lists = """\
cmake_minimum_required(VERSION 3.15)
project(demo C)
find_package(Threads)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Tides REQUIRED_VARS TIDES_LIBRARY)
message(WARNING "no tide tables")
find_package(Moon REQUIRED)
"""
    run_cmake = "import subprocess; subprocess.check_call(['cmake', '-S', '.', '-B', 'out'])"
    log = build(project(tmp_path / "p", files={"CMakeLists.txt": lists}, before=run_cmake), "build")

    log.assert_found("Threads")
    log.assert_not_found("Tides")
    log.assert_not_found("Moon")
    assert [(one.message, one.line) for one in log.warnings] == [("no tide tables", 6)]
    assert log.errors == [log.cause]
    assert (log.cause.tool, log.cause.file, log.cause.line) == ("cmake", "CMakeLists.txt", 7)
    assert "C" in log.compilers


def test_quiet_pip_is_no_evidence_but_its_log_file_is(tmp_path):
    folder = project(tmp_path / "p", files={"MANIFEST.in": "include NEWS\n"})
    quiet = build(folder, "quiet pip", "--log", str(tmp_path / "pip.log"))
    wheel = built(folder)

    quiet.assert_describes(wheel)
    with pytest.raises(WheelcheckError, match="hides the backend's output"):
        quiet.assert_no_warnings()
    with pytest.raises(AssertionError, match="NEWS"):
        part_for(BuildLog.from_path(tmp_path / "pip.log"), wheel.filename).assert_no_warnings()
