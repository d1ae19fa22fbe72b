"""Faults that belong to one backend or one way of writing its settings, each fixed by real builds."""

import shutil

import pytest

from support.fixing import plain_build
from support.projects import contents_of, needs_compiler, write_files
from support.verdicts import command

pytestmark = pytest.mark.matrix

MODULES = {
    "setuptools": "setuptools.build_meta",
    "hatchling": "hatchling.build",
    "poetry": "poetry.core.masonry.api",
    "scikit-build": "scikit_build_core.build",
}
PROJECT = '[project]\nname = "tides"\nversion = "1.0"\n'
PACKAGE = {"tides/__init__.py": "", "tides/pages/a.html": "<p>"}
IN_SRC = {f"src/{path}": text for path, text in PACKAGE.items()}
SETUP_CFG = "[metadata]\nname = tides\nversion = 1.0\n[options]\npackages = find:\n"
NATIVE = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18...3.30)\nproject(tides LANGUAGES C)\n"
    "find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)\n"
    "python_add_library(_core MODULE native/core.c WITH_SOABI)\ninstall(TARGETS _core DESTINATION tides)\n",
    "native/core.c": '#include <Python.h>\n#include "name.h"\n'
    "static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, NAME, NULL, -1, NULL};\n"
    "PyMODINIT_FUNC PyInit__core(void) { return PyModule_Create(&module); }\n",
    "native/name.h": '#define NAME "_core"\n',
}


def plant(folder, backend, tables, files, expectations=""):
    pyproject = (
        f'[build-system]\nrequires = []\nbuild-backend = "{MODULES[backend]}"\n\n{tables}\n\n'
        f'[tool.wheelcheck]\n{expectations}\nbuild = {{ isolation = false, frontend = "uv" }}\n'
    )
    return write_files(folder / "project", {"pyproject.toml": pyproject} | files)


def fixed_wheel(project, backend):
    """The files of a plain build's wheel, after a run that left nothing failing."""
    done = command("fix", project)
    assert (done.status, "fixed [" in done.out) == (0, True), done.out + done.err
    return plain_build(project, backend, project.parent / "plain")[0]


def setup_script(arguments):
    return f"from setuptools import *\nsetup(name='tides', version='1.0', {arguments})\n"


@pytest.mark.parametrize(
    ("packages", "advice", "advised"),
    [
        (
            "find_packages()",
            'by `find_namespace_packages` with `include=["tides", "tides.*"]`',
            "find_namespace_packages(include=['tides', 'tides.*'])",
        ),
        ("['tides']", 'add "tides.pages" to `packages` in setup.py', "['tides', 'tides.pages']"),
    ],
)
def test_data_ship_though_only_setup_py_can_end_the_warning(tmp_path, packages, advice, advised):
    script = setup_script(f"packages={packages}, include_package_data=True")
    project = plant(tmp_path, "setuptools", "", PACKAGE | {"setup.py": script})
    before = contents_of(project)
    done = command("fix", project)
    assert (done.status, advice in done.out) == (0, True), done.out
    assert contents_of(project) == before | {"MANIFEST.in": b"include tides/pages/*.html\n"}
    assert plain_build(project, "setuptools", tmp_path / "plain")[0] == set(PACKAGE)
    write_files(project, {"setup.py": script.replace(packages, advised)})
    assert command("fix", project).out.startswith("nothing to fix")


@pytest.mark.parametrize(
    ("backend", "tables", "files"),
    [
        ("setuptools", f'{PROJECT}[tool.setuptools.packages.find]\ninclude = ["tides*"]', {}),
        ("setuptools", f'{PROJECT}[tool.setuptools.packages.find]\nexclude = ["tests"]', {}),
        ("setuptools", f'{PROJECT}[tool.setuptools]\npackages.find = {{ where = ["src"], namespaces = false }}', {}),
        ("setuptools", "", {"setup.cfg": SETUP_CFG}),
        ("hatchling", f'{PROJECT}[tool.hatch.build]\npackages = ["src/tides"]', {}),
        ("hatchling", f'{PROJECT}[tool.hatch.build]\npackages = ["src/tides"]', {".gitignore": "*.html\n"}),
        ("hatchling", f'{PROJECT}[tool.hatch.build]\nsources = ["src"]\nonly-include = ["src/tides"]', {}),
        ("hatchling", f'{PROJECT}[tool.hatch.build]\nsources = {{ src = "" }}\ninclude = ["/src"]', {}),
        ("hatchling", f'{PROJECT}[tool.hatch.build.targets.wheel]\npackages = ["src"]', {}),
        ("poetry", f'{PROJECT}[[tool.poetry.packages]]\ninclude = "src/tides"', {}),
        ("scikit-build", f'{PROJECT}[tool.scikit-build.wheel]\ncmake = false\npackages = ["src"]', {}),
    ],
)
def test_a_package_in_src_that_is_lost_or_misplaced(tmp_path, backend, tables, files):
    assert fixed_wheel(plant(tmp_path, backend, tables, IN_SRC | files), backend) == set(PACKAGE)


def test_a_namespace_under_a_plain_finder(tmp_path):
    files = {"setup.cfg": SETUP_CFG, "acme/tides/__init__.py": "", "docs/conf.py": ""}
    project = plant(tmp_path, "setuptools", "", files, 'top-level = ["acme"]')
    assert fixed_wheel(project, "setuptools") == {"acme/tides/__init__.py"}


def test_tests_in_a_package_that_the_manifest_takes_whole(tmp_path):
    files = PACKAGE | {"MANIFEST.in": "graft tides\n", "tides/tests/__init__.py": "", "tides/tests/data/a.json": "{}"}
    project = plant(tmp_path, "setuptools", PROJECT, files, 'excludes = ["**/tests"]')
    assert fixed_wheel(project, "setuptools") == set(PACKAGE)


def test_a_module_that_another_imports(tmp_path):
    files = {"tides.py": "import helper\n", "helper.py": "", "release.py": ""}
    project = plant(tmp_path, "setuptools", f'{PROJECT}[tool.setuptools]\npy-modules = ["tides"]', files)
    assert fixed_wheel(project, "setuptools") == {"tides.py", "helper.py"}


@needs_compiler
def test_a_header_without_which_an_optional_extension_is_skipped(tmp_path):
    script = setup_script("packages=['tides'], ext_modules=[Extension('tides._core', ['tides/core.c'], optional=True)]")
    files = {"tides/core.c": NATIVE["native/core.c"], "tides/name.h": NATIVE["native/name.h"], "setup.py": script}
    project = plant(tmp_path, "setuptools", "", files | {"tides/__init__.py": ""})
    assert any(path.startswith("tides/_core.") for path in fixed_wheel(project, "setuptools"))


def test_a_module_that_setup_py_imports(tmp_path):
    script = "import versions\n" + setup_script("packages=['tides']")
    files = {"tides/__init__.py": "", "setup.py": script, "versions.py": "", "release.py": ""}
    project = plant(tmp_path, "setuptools", "", files)
    settings = project / "pyproject.toml"
    settings.write_text(settings.read_text().replace("build_meta", "build_meta:__legacy__"))
    assert fixed_wheel(project, "setuptools") == {"tides/__init__.py"}
    assert (project / "MANIFEST.in").read_text() == "include versions.py\n"


def test_a_file_that_a_failure_names_is_not_added_unless_that_cures_it(tmp_path):
    script = "import sys\nif 'bdist_wheel' in sys.argv:\n    raise ValueError('see notes.txt')\n" + setup_script("")
    project = plant(tmp_path, "setuptools", "", {"tides/__init__.py": "", "setup.py": script, "notes.txt": ""})
    before = contents_of(project)
    done = command("fix", project)
    assert (done.status, contents_of(project)) == (1, before)
    assert "with that, the build fails" in done.out


@needs_compiler
@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
@pytest.mark.parametrize(
    ("settings", "files", "gained"),
    [
        ("", {".gitignore": "*.html\n"}, []),
        ('sdist.exclude = ["native"]', {}, []),
        ('sdist.exclude = ["*.h"]', {}, []),
        ('wheel.packages = { tides = "src/tides" }', {"src/extra/__init__.py": ""}, ["extra/__init__.py"]),
        ("", {"CMakeLists.txt": NATIVE["CMakeLists.txt"] + "install(FILES native/name.h DESTINATION tests)\n"}, []),
    ],
    ids=["ignored-data", "excluded-source", "excluded-header", "table-of-packages", "installed-by-cmake"],
)
def test_a_build_with_cmake(tmp_path, settings, files, gained):
    project = plant(tmp_path, "scikit-build", f"{PROJECT}[tool.scikit-build]\n{settings}", IN_SRC | NATIVE | files)
    wheel = fixed_wheel(project, "scikit-build")
    (extension,) = (path for path in wheel if path.startswith("tides/_core."))
    assert wheel == {*PACKAGE, *gained, extension}
