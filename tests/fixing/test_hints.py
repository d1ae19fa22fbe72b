"""The words for a fault, where they depend on the source or on its absence. Nothing is built."""

import json

import pytest

from pytest_wheelcheck._analysis.compare.source import open_source
from pytest_wheelcheck._edits.plan import Moves, fix_for, moves_for
from pytest_wheelcheck._edits.project import Project
from pytest_wheelcheck._edits.wanted_change import ship_module
from pytest_wheelcheck._wheel.wheelfile import WheelFile
from support.projects import commit_all, make_sdist, needs_git, write_files
from support.verdicts import command, fails
from support.wheels import make_wheel

READS = "from pathlib import Path\nDATA = (Path(__file__).parent / 'data' / 'a.json').read_text()\n"
SOURCE = {"src/demo/__init__.py": READS, "src/demo/data/a.json": "{}", "src/demo/data/b.json": "{}"}


def pyproject(module, tables=""):
    return f'[build-system]\nbuild-backend = "{module}"\n[project]\nname = "demo"\nversion = "1.0"\n{tables}'


def hint_with_source(folder, files, rule="missing-data-file", shipped=None):
    source = write_files(folder / "source", SOURCE | files)
    wheel = make_wheel(folder / "dist", {"demo/__init__.py": READS} | (shipped or {}))
    findings = json.loads(command("check", wheel, "--source", source, "--format", "json").out)["wheels"][0]["findings"]
    return next(finding["hint"] for finding in findings if finding["rule"] == rule)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            {"pyproject.toml": pyproject("setuptools.build_meta")},
            'add "data/*.json" to `demo` in [tool.setuptools.package-data]',
        ),
        (
            {"pyproject.toml": pyproject("setuptools.build_meta"), "MANIFEST.in": "include NEWS"},
            "add `include src/demo/data/*.json` to the end of MANIFEST.in",
        ),
        (
            {"pyproject.toml": pyproject("hatchling.build"), "hatch.toml": "build.targets.sdist.artifacts = []"},
            'add "src/demo/data/*.json" to `artifacts` in [build.targets.sdist] of hatch.toml, and '
            'add "src/demo/data/*.json" to `artifacts` in [build] of hatch.toml',
        ),
        *(
            (
                {"setup.py": script},
                'add `include src/demo/data/*.json` to the end of MANIFEST.in, and add "demo.data" to `packages` in '
                "setup.py, so that setuptools does not warn",
            )
            for script in (
                "options = dict(packages=['demo'], include_package_data=True)\nsetup(**options)",
                "setup(**{'packages': ['demo'], 'include_package_data': True})",
            )
        ),
        (
            {"pyproject.toml": pyproject("mesonpy")},
            "add src/demo/data/a.json to py.install_sources() or install_subdir() in meson.build",
        ),
    ],
)
def test_the_hint_follows_the_projects_own_configuration(tmp_path, files, words):
    assert hint_with_source(tmp_path, files) == words


@pytest.mark.parametrize(
    ("module", "table"),
    [
        ("flit_core.buildapi", "tool.flit.sdist"),
        ("hatchling.build", "tool.hatch.build"),
        ("poetry.core.masonry.api", "tool.poetry"),
    ],
)
def test_a_script_in_an_excluded_package_needs_only_that_exclusion_removed(tmp_path, module, table):
    files = {f"src/demo/cli/{name}.py": "" for name in ("__init__", "main", "plugins")}
    files["pyproject.toml"] = pyproject(module, f'[{table}]\nexclude = ["src/demo/cli"]')
    shipped = {"{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo.cli.main:run\n"}
    assert hint_with_source(tmp_path, files, "entry-point-target-missing", shipped) == (
        f'remove "src/demo/cli" from `exclude` in [{table}]; if the target is wrong, correct it in [project.scripts]'
    )


@pytest.mark.parametrize(
    "excluded",
    [
        '"src/demo/cli", "*.csv", "keygen.py"',
        '"cli*", "**/*.csv", "**/keygen.py"',
        '"src/demo/cli", "src/demo/cli/*.csv", "src/demo/cli/keygen.py"',
    ],
)
@pytest.mark.parametrize("target", ["demo.cli", "demo.cli.main"])
def test_a_package_is_restored_without_the_files_that_have_their_own_exclusion(tmp_path, excluded, target):
    files = {f"src/demo/cli/{name}": "" for name in ("__init__.py", "main.py", "keygen.py", "customers.csv")}
    files["pyproject.toml"] = pyproject("hatchling.build", f"[tool.hatch.build]\nexclude = [{excluded}]")
    shipped = {"{dist_info}/entry_points.txt": f"[console_scripts]\ndemo = {target}:run\n"}
    hint = hint_with_source(tmp_path, files, "entry-point-target-missing", shipped)
    assert "src/demo/cli/main.py" in hint
    assert not any(word in hint for word in ("csv", "keygen", "*"))


@pytest.mark.parametrize(
    ("module", "table", "manifest"),
    [
        ("hatchling.build", '[tool.hatch.build]\nexclude = ["src/demo/cli", "src/demo/c?i/*.csv"]', ""),
        ("flit_core.buildapi", '[tool.flit.sdist]\nexclude = ["src/demo/cli", "src/demo/cl*/*.csv"]', ""),
        ("pdm.backend", '[tool.pdm.build]\nexcludes = ["src/demo/cli", "**/*.csv"]\n# not cli/sub/*', ""),
        ("uv_build", '[tool.uv.build-backend]\nwheel-exclude = ["cli", "*.csv"]\nsource-include = ["cli/sub"]', ""),
        ("setuptools.build_meta", "", "prune src/demo/cli\nrecursive-exclude src/demo/cli *.csv"),
        (
            "setuptools.build_meta",
            '[tool.setuptools]\npackages.find.exclude = ["demo.cli", "demo.cli.*"]\n'
            'exclude-package-data."demo.cli" = ["*.csv"]',
            "",
        ),
    ],
)
def test_a_files_own_exclusion_is_told_from_its_packages_however_it_is_written(tmp_path, module, table, manifest):
    wanted = ["demo/cli/__init__.py", "demo/cli/sub/__init__.py", "demo/cli/sub/tool.py"]
    files = {f"src/{path}": "" for path in (*wanted, "demo/__init__.py", "demo/cli/customers.csv")}
    source = write_files(
        tmp_path / "source", files | {"pyproject.toml": pyproject(module, table), "MANIFEST.in": manifest}
    )
    project = Project(open_source(source), WheelFile(make_wheel(tmp_path)), None)
    assert sorted(file.path for file in moves_for(project, [ship_module("demo.cli")]).into_wheel) == wanted


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("check", ["expect-contains", "missing-data-file"])
def test_a_check_that_needs_no_source_still_takes_its_hint_from_the_named_one(tmp_path, check, packed):
    table = '[tool.hatch.build.targets.wheel]\nexclude = ["*.json"]'
    files = {"pyproject.toml": pyproject("hatchling.build", table), "src/demo/data/b.json": None}
    source = write_files(tmp_path / "source", SOURCE | files)
    if packed:
        source = make_sdist(source, tmp_path)
    wheel = make_wheel(tmp_path / "dist", {"demo/__init__.py": READS})
    settings = write_files(tmp_path, {"own.toml": 'contains = ["demo/data/a.json"]'}) / "own.toml"
    done = command("check", wheel, "--source", source, "--config", settings, "--select", check, "--format", "json")
    [finding] = [finding for finding in json.loads(done.out)["wheels"][0]["findings"] if finding["rule"] == check]
    assert finding["hint"].startswith('remove "*.json" from `exclude` in [tool.hatch.build.targets.wheel]')


@pytest.mark.parametrize("missing", ["demo/data/a.json", "x" * 300], ids=["pattern beyond a limit", "name too long"])
def test_a_source_that_gives_no_hint_does_not_hide_the_failure(tmp_path, missing):
    table = f'[tool.maturin]\nexclude = ["{"{a,b}" * 11}"]'
    source = write_files(tmp_path / "source", SOURCE | {"pyproject.toml": pyproject("maturin", table)})
    wheel = make_wheel(tmp_path / "dist", {"demo/__init__.py": READS})
    settings = write_files(tmp_path, {"own.toml": f'contains = ["{missing}"]'}) / "own.toml"
    done = command("check", wheel, "--source", source, "--config", settings, "--select", "expect-contains")
    assert (done.status, "nothing matches" in done.out) == (1, True)


def test_an_exclusion_from_maturins_wheel_alone_has_no_effect_on_the_sdist(tmp_path):
    table = '[tool.maturin]\nexclude = [{ path = "*.json", format = "wheel" }]'
    hint = hint_with_source(tmp_path, {"pyproject.toml": pyproject("maturin", table), "src/demo/c.json": ""})
    assert 'add { path = "src/demo/c.json", format = "wheel" } to `exclude`' in hint
    project = Project(open_source(tmp_path / "source"), None, None)
    assert "exclude" not in str(fix_for(project, Moves(into_sdist={"src/demo/c.json"})))


@pytest.mark.parametrize("cause", ["src/demo/data", "**/*.json"])
@pytest.mark.parametrize("lists_the_folder", [False, True])
def test_a_folder_of_data_is_restored_without_excluded_files_that_no_code_reads(tmp_path, cause, lists_the_folder):
    code = "import os, pathlib\nDATA = pathlib.Path(__file__).parent / 'data'\n(DATA / 'a.json').read_text()\n"
    if lists_the_folder:
        code += "os.listdir(DATA)\n"
    table = f'[tool.flit.sdist]\nexclude = ["{cause}", "**/*.csv"]'
    files = {"pyproject.toml": pyproject("flit_core.buildapi", table), "src/demo/data/customers.csv": ""}
    hint = hint_with_source(tmp_path, files, shipped={"demo/__init__.py": code})
    assert f'remove "{cause}" from `exclude`' in hint
    assert ("csv" in hint) is lists_the_folder


def test_a_first_list_of_includes_names_the_packages_that_pdm_found(tmp_path):
    files = {"pyproject.toml": pyproject("pdm.backend"), "src/extra/__init__.py": ""}
    words = hint_with_source(
        tmp_path, files, "source-file-missing", dict.fromkeys(["demo/data/a.json", "demo/data/b.json"], "{}")
    )
    assert words == 'add "src/demo", "src/extra" to `includes` in [tool.pdm.build]'


def test_a_shipped_src_folder_is_to_be_searched_and_not_excluded(tmp_path):
    files = {"pyproject.toml": pyproject("setuptools.build_meta", "[tool.setuptools.packages.find]")}
    shipped = {"demo/__init__.py": None, "src/demo/__init__.py": READS}
    words = hint_with_source(tmp_path, files, "stray-top-level", shipped)
    assert words == 'set `where` in [tool.setuptools.packages.find] to ["src"]'


def test_a_marker_that_the_source_lacks_has_to_be_made(tmp_path):
    files = {"pyproject.toml": pyproject("hatchling.build")}
    words = hint_with_source(tmp_path, files, "py-typed-missing", {"demo/__init__.pyi": ""})
    assert words == "create an empty src/demo/py.typed"


@needs_git
def test_a_file_that_git_does_not_track_is_lost_there(tmp_path):
    settings = pyproject("setuptools.build_meta", "[tool.setuptools_scm]")
    commit_all(write_files(tmp_path / "source", {"pyproject.toml": settings, "src/demo/__init__.py": READS}))
    assert hint_with_source(tmp_path, {}) == (
        "setuptools-scm ships only what git tracks; `git add` src/demo/data/a.json, src/demo/data/b.json"
    )


def test_without_a_source_the_key_is_the_nearest_package(tmp_path):
    wheel = make_wheel(
        tmp_path, {"demo/__init__.py": None, "acme/tides/__init__.py": READS}, name="acme_tides", generator="setuptools"
    )
    assert 'fix: add "data/**" to package-data for acme.tides' in command("check", wheel).out


def test_a_fault_with_an_extension_is_in_the_build(made):
    wheel = made({"_core.abi3.so": "x"}, tag="cp310-abi3-linux_x86_64", generator="setuptools")
    assert "correct where the build installs it" in fails(wheel.assert_top_level, "demo")
