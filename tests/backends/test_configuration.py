"""What we take a backend's configuration to say, against what that backend does."""

import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec

import pytest

from pytest_wheelcheck._backends import PackageFile, backend_of, read_configuration
from support.projects import need_uv, uv_backend, write_files

FILES = """
    __init__.py a.json b.txt c.csv d.ini e.yaml f.dat g.cfg
    data/a.json data/b.txt data/c.csv data/keep.csv data/deep/d.ini data/deep/e.yaml data/deep/f.dat data/deep/g.cfg
    dev/__init__.py dev/tool.py dev/x.bin dev/sub/__init__.py other/x.bin other/keep.bin
""".split()
MODULES = {
    "setuptools": "setuptools.build_meta",
    "hatchling": "hatchling.build",
    "flit_core": "flit_core.buildapi",
    "poetry": "poetry.core.masonry.api",
    "pdm": "pdm.backend",
    "uv": "uv_build",
    "scikit_build_core": "scikit_build_core.build",
    "maturin": "maturin",
}
MANIFEST = """
graft src
exclude *.json src/*/b.txt  # at the top, and at one depth
global-exclude *.csv
include src/demo/data/keep.csv
recursive-exclude src/demo/data *.ini \\
    *.yaml
recursive-exclude demo *.dat
prune dev
prune ./src/demo/dev
recursive-exclude . *.cfg
prune src/demo/other/
recursive-include src keep.bin
"""
SCRIPT = """
from setuptools import find_packages, setup
UNWANTED = {"demo": ["a.json"], "": ["b.*"]}
setup(
    package_dir={"": "src"},
    packages=find_packages("src", ["demo.dev*", "other"]),  # exclude=["demo.data"]
    package_data={"": ["*.*", "data/**", "other/*"]},
    exclude_package_data=UNWANTED,
)
"""
SETUP_CFG = """
[options]
package_dir = =src
packages = find:
[options.packages.find]
where = src
exclude = demo.dev*, other
[options.package_data]
demo = *.*, data/**, other/*
[options.exclude_package_data]
demo =
    *.json
    data/*.ini
"""
RUST = {
    "Cargo.toml": '[package]\nname = "tool"\nversion = "1.0.0"\n[[bin]]\nname = "tool"\npath = "main.rs"',
    "main.rs": "fn main() {}",
}
CASES = {
    "manifest": ("setuptools", '[tool.hatch.build]\nexclude = ["*.dat"]', {"MANIFEST.in": MANIFEST}),
    "setup.py": ("setuptools", "", {"setup.py": SCRIPT}),
    "setup.cfg": ("setuptools", "", {"setup.cfg": SETUP_CFG}),
    "hatch": (
        "hatchling",
        """[tool.hatch.build]
        exclude = ["/a.json", "*.csv", "!keep.csv", "dev/", "data/b.txt", "src/*/*.ini", "*.bin"]
        artifacts = ["keep.bin"]
        targets.sdist.exclude = ["*.yaml"]""",
        {"MANIFEST.in": "global-exclude *.dat"},
    ),
    "hatch.toml": (
        "hatchling",
        '[tool.hatch.build]\nexclude = ["*.json"]',
        {"hatch.toml": '[build]\nexclude = ["*.dat"]\ntargets.wheel.exclude = ["*.txt"]\ntargets.sdist.exclude = []'},
    ),
    "flit": (
        "flit_core",
        """[tool.flit.sdist]
        include = ["src/demo/other/keep.bin"]
        exclude = ["*.json", "src/demo/*.txt", "**/*.csv", "./src/demo/other/", "dev"]""",
        {},
    ),
    "poetry": (
        "poetry",
        """[tool.poetry]
        exclude = ["*.json", "src/demo/*.txt", "**/*.csv", "src/demo/other", "dev", "src/**/deep/*.ini"]
        include = [{ path = "src/demo/data/keep.csv", format = ["sdist", "wheel"] }, "src/demo/other/keep.bin"]""",
        {},
    ),
    "pdm": (
        "pdm",
        """[tool.pdm.build]
        package-dir = "src"
        includes = ["src/demo", "src/demo/data/keep.csv", "src/demo/other/*p.bin", "**/e.yaml"]
        excludes = ["*.json", "src/demo/*.txt", "**/*.csv", "src/demo/other/", "dev", "src/demo/*.yaml"]
        source-includes = ["src/demo/dev/sub"]""",
        {},
    ),
    "uv": (
        "uv",
        """[tool.uv.build-backend]
        source-exclude = ["/a.json", "*.csv", "data/b.txt"]
        wheel-exclude = ["dev", "/src/demo/*.ini", "deep/*.yaml", "/demo/f.dat", "demo/*.cfg"]""",
        {},
    ),
    "scikit-build": (
        "scikit_build_core",
        """[tool.scikit-build]
        wheel.cmake = false
        wheel.exclude = ["/a.json", "*.csv", "!keep.csv", "demo/dev", "src/demo/b.txt"]
        sdist.exclude = ["*.bin", "demo/d.ini", "src/demo/*.yaml"]
        sdist.include = ["keep.bin"]""",
        {},
    ),
    "maturin": (
        "maturin",
        """[tool.maturin]
        bindings = "bin"
        python-source = "src"
        module-name = "demo"
        exclude = ["/a.json", "*.csv", "!keep.csv", "src/demo/b.txt", { path = "demo/*.ini", format = "wheel" },
            { path = "src/demo/other/*", format = "sdist" }, "dev/", "deep", "**/*.{dat,cfg}"]""",
        RUST,
    ),
}


def shipped_by_the_backend(project, package):
    if package == "uv":
        need_uv()
        command = ["uv", "build", "--offline", "--python", sys.executable]  # it has its own backend built in
    else:
        command = ["build", "--no-isolation", "--skip-dependency-check"]
    result = subprocess.run([sys.executable, "-m", *command], cwd=project, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        return wheel.namelist()


@pytest.mark.parametrize("case", CASES)
def test_the_excluded_files_are_those_that_the_backend_leaves_out(tmp_path, case):
    package, tables, more = CASES[case]
    if not find_spec(package) or (package == "maturin" and not shutil.which("cargo")):
        pytest.skip(f"needs {package}")
    requirement = {"uv": uv_backend()}.get(package, package)
    pyproject = f'[build-system]\nrequires = ["{requirement}"]\nbuild-backend = "{MODULES[package]}"\n'
    if not case.startswith("setup."):
        pyproject += '[project]\nname = "demo"\nversion = "1.0"\ndescription = "A sample."\n'
    files = {f"src/demo/{name}": "" for name in FILES}
    project = write_files(tmp_path, {"pyproject.toml": pyproject + tables} | files | more)
    backend = backend_of(read_configuration(project), files)
    excluded = [name for name in FILES if backend.excludes(PackageFile(f"demo/{name}", f"src/demo/{name}"))]
    shipped = shipped_by_the_backend(project, package)
    assert excluded == [name for name in FILES if f"demo/{name}" not in shipped]
    assert excluded


def test_meson_python_matches_paths_of_the_wheel():
    tables = 'build-system.build-backend = "mesonpy"\n[tool.meson-python.wheel]\n'
    backend = backend_of({"pyproject.toml": tables + 'exclude = ["demo/*.csv", "a.json"]\ninclude = ["*/keep.*"]'})
    excluded = [name for name in FILES if backend.excludes(PackageFile(f"demo/{name}", f"src/demo/{name}"))]
    assert excluded == ["c.csv", "data/c.csv"]


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ("", "setuptools"),
        ('build-backend = "scikit_build_core.setuptools.build_meta"', "setuptools"),
        ('build-backend = "poetry.masonry.api"', "poetry-core"),
        ('build-backend = "own"\nrequires = ["setuptools", "Flit_Core >=3"]', "flit-core"),
        ('build-backend = "own"', ""),
    ],
)
def test_which_backend_it_is(table, name):
    assert backend_of({"pyproject.toml": f"[build-system]\n{table}"}).name == name


@pytest.mark.parametrize("module", MODULES.values())
@pytest.mark.parametrize("value", ["1", '"*"', "{ a = 1 }", '[1, {}, "", "!", "[z-a]", { path = 1, format = 1 }]'])
def test_settings_that_make_no_sense_exclude_nothing(module, value):
    keys = "hatch.build.exclude flit.sdist.exclude poetry.exclude pdm.build.excludes uv.build-backend.wheel-exclude"
    keys += " scikit-build.wheel.exclude maturin.exclude setuptools.exclude-package-data setuptools.packages"
    lines = [f'build-system.build-backend = "{module}"', *(f"tool.{key} = {value}" for key in keys.split())]
    texts = {"pyproject.toml": "\n".join(lines), "setup.py": "print 1", "setup.cfg": "[", "MANIFEST.in": "prune\nx y"}
    assert not backend_of(texts).excludes(PackageFile("demo/a.json", "demo/a.json"))
