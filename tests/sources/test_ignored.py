"""The wheel that we build is the project's own: with the ignored files that it ships, and with its submodules."""

import json
import sys

import pytest

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._sources.checkout import ignored
from support.projects import commit_all, git, make_project, make_quick_project, needs_git, write_files
from support.sources import origin_of
from support.verdicts import command, fails

pytestmark = needs_git
RULES = ["source-file-missing", "file-not-in-source"]
QUICK = {"mode": "direct", "isolation": False}
DATA = {"demo/words/a.bin": "a", "demo/words/b.bin": "b"}
IGNORE = {".gitignore": "words/\n.env\n*.so\nlocal.py\n/web/out/\n/dist/\n/data/\n"}


def findings(wheel):
    return {finding.rule: finding.paths for finding in wheel.check(select=RULES)}


def findings_from_outside(path, project):
    output = command("check", path, "--source", project, "--select", ",".join(RULES), "--format", "json").out
    return json.loads(output)["wheels"][0]["findings"]


@pytest.mark.parametrize(
    ("backend", "tables", "files"),
    [
        ("hatchling", '[tool.hatch.build]\nartifacts = ["*.bin"]', {}),
        ("setuptools", "", {"MANIFEST.in": "recursive-include demo *.bin"}),
        ("setuptools", "", {"setup.py": "import setuptools\nsetuptools.setup(package_data=dict(demo=['*/*.bin']))"}),
        ("poetry-core", '[tool.poetry]\ninclude = [{ path = "demo/words", format = ["sdist", "wheel"] }]', {}),
        ("poetry-core", '[tool.poetry]\ninclude = ["demo/words/*"]', {}),
        ("flit-core", '[tool.flit.sdist]\ninclude = ["demo/words"]', {}),
    ],
)
def test_what_the_backend_is_told_to_ship_is_shipped_and_is_no_fault(tmp_path, build, backend, tables, files):
    project = commit_all(make_project(tmp_path / "p", backend, DATA | IGNORE | files, tables=tables))
    wheel = build(project, isolation=False)
    wheel.assert_contains(*DATA)
    assert findings(wheel) == {}
    assert findings_from_outside(wheel.path, project) == []


def test_files_from_outside_the_package_ship_whatever_their_bulk(tmp_path, build, monkeypatch):
    monkeypatch.setattr(ignored, "UNREFERENCED_LIMIT", ignored.FolderSize(0, 0))
    tables = '[tool.hatch.build.force-include]\n"web/out" = "demo/out"\n"dist/app.js" = "demo/app.js"'
    files = {"web/out/a.js": "1", "web/package.json": "{}", "dist/app.js": "2", "data/big": "3"}
    project = commit_all(make_project(tmp_path / "p", "hatchling", IGNORE | files, tables=tables))
    wheel = build(project, **QUICK)
    wheel.assert_contains("demo/out/a.js", "demo/app.js")
    assert origin_of(wheel).description.endswith("large or unreadable: data")


def test_a_huge_ignored_folder_in_a_package_is_refused_unless_include_chooses(tmp_path, build, monkeypatch):
    monkeypatch.setattr(ignored, "REFERENCED_LIMIT", ignored.FolderSize(1, 100))
    project = commit_all(make_quick_project(tmp_path / "p", DATA | IGNORE))
    with pytest.raises(WheelcheckError, match=r"cannot copy .*words, which git ignores.*`include`"):
        build(project, **QUICK)
    wheel = build(project, include=["demo/words/a.bin"], **QUICK)
    assert list(wheel.glob("demo/words/*")) == ["demo/words/a.bin"]
    assert findings(wheel) == {}


def test_ignored_files_that_are_swept_up_are_found(tmp_path, build):
    strays = {"demo/.env": "A=1", "demo/_old.cpython-39-x86_64-linux-gnu.so": "old", "demo/local.py": "A = 1"}
    project = commit_all(make_project(tmp_path / "p", files=IGNORE | strays | {"MANIFEST.in": "graft demo"}))
    wheel = build(project, isolation=False)
    assert findings(wheel) == {"file-not-in-source": tuple(strays)}
    assert [each["paths"] for each in findings_from_outside(wheel.path, project)] == [list(strays)]


def test_an_ignored_file_that_the_build_writes_anew_is_no_stray(tmp_path, build):
    made = dict.fromkeys(["demo/_core.abi3.so", "demo/local.py"], b"new")
    old = dict.fromkeys(made, "old")
    project = commit_all(make_quick_project(tmp_path / "p", IGNORE | old, hook=f"files.update({made})"))
    assert findings(build(project, isolation=False)) == {}


@pytest.mark.parametrize("is_tracked", [True, False])
def test_the_fix_for_what_gitignore_kept_out_works(tmp_path, build, is_tracked):
    tables = "" if is_tracked else '[tool.hatch.build.targets.wheel]\nartifacts = ["*.bin"]'
    project = commit_all(make_project(tmp_path / "p", "hatchling", DATA | IGNORE, tables=tables))
    if is_tracked:
        git(project, "add", "--force", "demo")
    wheel = build(project, isolation=False)
    assert findings(wheel) == {"source-file-missing": tuple(DATA)}
    assert 'add "demo/words/*.bin" to `artifacts` in [tool.hatch.build]' in fails(wheel.assert_valid)
    assert "`artifacts` in [tool.hatch.build]" in fails(wheel.assert_contains, "**/*.bin")
    make_project(project, "hatchling", tables='[tool.hatch.build]\nartifacts = ["demo/words/*.bin"]')
    build(project, isolation=False).assert_contains(*DATA)


def clone_without_submodule(tmp_path, place, files=None):
    project = commit_all(make_quick_project(tmp_path / "p", files))
    git(project, "submodule", "add", commit_all(write_files(tmp_path / "lib", {"t.json": "{}"})), place)
    git(tmp_path, "clone", commit_all(project), "clone")
    return tmp_path / "clone"


@pytest.mark.parametrize("mode", ["sdist", "in-tree"])
@pytest.mark.parametrize("place", ["demo/tables", "extern/zlib"])
def test_a_submodule_that_the_wheel_needs_is_refused(tmp_path, build, place, mode):
    clone = clone_without_submodule(tmp_path, place, {"CMakeLists.txt": "add_subdirectory(extern/zlib)"})
    with pytest.raises(WheelcheckError, match=f"{place} is not checked out.*git submodule update --init"):
        build(clone, mode=mode)


@pytest.mark.skipif(sys.platform == "win32", reason="links need POSIX")
def test_a_link_in_a_package_needs_its_submodule(tmp_path, build):
    clone = clone_without_submodule(tmp_path, "shared")
    (clone / "demo/t.json").symlink_to("../shared/t.json")
    with pytest.raises(WheelcheckError, match="shared is not checked out"):
        build(commit_all(clone), **QUICK)


@pytest.mark.parametrize("place", ["docs/theme", "demo/tests/cases"])
def test_any_other_submodule_is_mentioned(tmp_path, build, place):
    clone = clone_without_submodule(tmp_path, place)
    assert f"the submodule {place} is not checked out" in origin_of(build(clone, **QUICK)).description


def test_a_source_without_its_submodule_vouches_for_nothing_in_it(tmp_path, build):
    clone = clone_without_submodule(tmp_path, "demo/tables")
    result = command("check", build(tmp_path / "p", **QUICK).path, "--source", clone, "--select", ",".join(RULES))
    assert "demo/tables is not checked out" in result.out + result.err
    assert "t.json" not in result.out
