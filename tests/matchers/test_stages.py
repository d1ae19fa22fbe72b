"""Real builds, in which a file is lost at each stage."""

import sys

import pytest

from pytest_wheelcheck._settings import Settings
from support.projects import commit_all, make_project, write_files
from support.sources import build_wheel
from support.verdicts import fails


def build(project):
    return build_wheel(project, Settings(root=project), isolation=False)


@pytest.fixture(scope="module")
def lossy(tmp_path_factory):
    files = {
        "demo/py.typed": "",
        "demo/in_sdist.json": "{}",
        "demo/ignored.json": "{}",
        "MANIFEST.in": "include demo/in_sdist.json\n",
        ".gitignore": "ignored.json\n",
    }
    tables = '[tool.setuptools]\npackages = ["demo"]\ninclude-package-data = false\n'
    project = commit_all(
        make_project(tmp_path_factory.mktemp("lossy"), files=files | {"demo/x.css": "a{}"}, tables=tables)
    )
    write_files(project, {"demo/scratch.py": ""})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        return build(project)


@pytest.mark.parametrize(
    ("pattern", "row", "fix"),
    [
        ("demo/*.css", "demo/x.css    checkout: yes    sdist: no    wheel: no", 'add "x.css" to `demo` in [tool.setup'),
        ("demo/in_sdist.json", "checkout: yes    sdist: yes    wheel: no", "package-data"),
        ("demo/ignored.json", "checkout: ignored by git    sdist: no", 'add "*.json" to `demo`'),
        ("demo/_c.abi3.so", "checkout: no    sdist: no    wheel: no", "use assert_extension()"),
        ("demo/never.txt", "checkout: no    sdist: no    wheel: no", "not in the checkout either"),
    ],
)
def test_the_stage_that_lost_a_file_is_named(lossy, pattern, row, fix):
    message = fails(lossy.assert_contains, pattern)
    assert row in message
    assert fix in message


def test_a_wheel_that_we_built_is_held_against_its_checkout(lossy):
    found = {
        finding.rule: finding.paths for finding in lossy.check(select=["source-file-missing", "file-not-in-source"])
    }
    assert found == {
        "source-file-missing": ("demo/in_sdist.json", "demo/x.css"),
        "file-not-in-source": ("demo/scratch.py",),
    }
    assert all(name in fails(lossy.assert_matches_source) for name in ("in_sdist.json", "x.css", "scratch.py"))
    lossy.assert_matches_source(ignore_files=["demo/*.{json,css}", "demo/scratch.py"])


@pytest.mark.parametrize(
    ("backend", "tables", "said"),
    [
        ("hatchling", '[tool.hatch.build.targets.wheel]\nexclude = ["*.json"]', "[tool.hatch.build.targets.wheel]"),
        ("hatchling", '[tool.hatch.build.targets.sdist]\nexclude = ["*.json"]', "[tool.hatch.build.targets.sdist]"),
        ("flit-core", '[tool.flit.sdist]\nexclude = ["demo/a.json"]', "[tool.flit.sdist]"),
        ("poetry-core", '[tool.poetry]\nexclude = ["demo/a.json"]', "[tool.poetry]"),
    ],
)
def test_the_fix_is_the_backends_own(tmp_path, backend, tables, said):
    wheel = build(make_project(tmp_path, backend, {"demo/a.json": "{}"}, tables=tables))
    assert said in fails(wheel.assert_data, "demo/a.json")
    wheel.assert_valid()  # to the rules, the exclusion is deliberate


@pytest.mark.skipif(sys.platform == "win32", reason="Windows drops the space")
def test_a_lost_file_whose_name_is_no_glob_is_a_failure(made, tmp_path):
    source = write_files(tmp_path / "source", {"demo/__init__.py": "", "demo/a.json ": "{}"})
    assert "a.json" in fails(made({"demo/__init__.py": ""}).assert_matches_source, source)
