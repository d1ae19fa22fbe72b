"""What an sdist needs, and what it must not have."""

import bz2
import gzip
import json
import shutil

import pytest

from pytest_wheelcheck import Sdist
from pytest_wheelcheck._analysis.sdist.contents import named_in
from support.projects import commit_all, needs_git, write_files
from support.sdists import PYPROJECT, pack_sdist
from support.verdicts import command, only
from support.wheels import make_wheel

RULE = "sdist-build-input-missing"
HERE = "import os, pathlib\nhere = os.path.abspath(os.path.dirname(__file__))\n"
SOURCE = {"pyproject.toml": PYPROJECT, "demo/__init__.py": "VALUE = 1\n"}


def found_in_sdist(*arguments):
    (sdist,) = json.loads(command("check", *arguments, "--format", "json").out)["sdists"]
    return [(each["rule"], each["severity"], *each["paths"]) for each in sdist["findings"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\nreadme = "a/b.txt"'),
        ("pyproject.toml", '\ufeff[project]\r\nreadme = {file = "./a/b.txt"}\r\n'),
        ("pyproject.toml", '[project]\nlicense = {file = "a/b.txt"}'),
        ("pyproject.toml", '[project]\nlicense-files = ["a/b.txt"]'),
        ("pyproject.toml", '[tool.setuptools.dynamic]\ndependencies = {file = ["a/b.txt"]}'),
        ("pyproject.toml", '[tool.setuptools.dynamic.optional-dependencies]\ndev = {file = "a/b.txt"}'),
        ("setup.cfg", "[metadata]\nlong_description = file: PKG-INFO, a/b.txt"),
        ("setup.py", "open('a/b.txt').read()"),
        ("setup.py", HERE + "with open(os.path.join(here, 'a', 'b.txt'), encoding='utf-8') as f: pass"),
        ("setup.py", HERE + "(pathlib.Path(__file__).resolve().parent / 'a/b.txt').read_text()"),
        ("setup.py", HERE + "def read(*parts): return open(os.path.join(here, *parts)).read()\nread('a', 'b.txt')"),
        ("setup.py", "def main(): open('a/b.txt')\nif __name__ == '__main__': main()"),
        ("setup.py", "Extension('x', sources=['a/b.txt'])"),
        ("setup.py", HERE + "open(file=here + '/a/b.txt')"),
        ("setup.py", HERE + "def read(name): return open(f'{here}/a/{name}.txt').read()\nread('b')"),
        ("setup.py", "setuptools.setup(scripts=['a/b.txt'])"),
        ("setup.py", "setup(data_files=[('share', ['a/b.txt'])])"),
        ("pyproject.toml", '[tool.setuptools]\nscript-files = ["a/b.txt"]'),
    ],
)
def test_a_file_that_the_build_needs(packed, name, text):
    finding = only(packed({name: text}), RULE)
    assert (finding.severity, finding.paths) == ("error", ("a/b.txt",))
    assert name in finding.message
    assert "include a/b.txt" in finding.hint
    assert not packed({name: text, "a/b.txt": ""}).check()


@pytest.mark.parametrize(
    ("backend", "tables", "path"),
    [
        ("hatchling.build", "[tool.hatch.build.hooks.custom]", "hatch_build.py"),
        ("hatchling.build", '[tool.hatch.build.targets.wheel.force-include]\n"a.json" = "demo/a.json"', "a.json"),
        ("maturin", "", "Cargo.toml"),
        ("maturin", '[tool.maturin]\nmanifest-path = "rust/Cargo.toml"', "rust/Cargo.toml"),
        ("mesonpy", "", "meson.build"),
    ],
)
def test_a_file_that_the_backend_needs(packed, backend, tables, path):
    files = {"pyproject.toml": f'[build-system]\nbuild-backend = "{backend}"\n{tables}'}
    finding = only(packed(files), RULE)
    assert (finding.severity, finding.paths) == ("error", (path,))
    assert not packed(files | {path: ""}).check()


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": "setup(scripts=['a.txt'], cmdclass=ours)"},
        {"setup.py": "try: open('a.txt')\nexcept OSError: pass"},
        {"setup.py": "import os\nif os.path.exists('a.txt'): open('a.txt')"},
        {"pyproject.toml": '[tool.hatch.version]\npath = "a.txt"'},
    ],
)
def test_a_file_that_the_build_may_do_without_is_a_note(packed, files):
    assert only(packed(files), RULE).severity == "note"


@pytest.mark.parametrize(
    "script",
    [
        "open('a.txt', 'w').write('')\nopen('a.txt')",
        "def unused(): open('a.txt')",
        "class Release:\n def run(self): open('a.txt')",
        "name = 'a.txt'\nname = other()\nopen(name)",
        "open('/etc/os-release')",
        "open(f'{prefix}/a.txt')",
    ],
)
def test_what_is_no_input(packed, script):
    assert not packed({"setup.py": script}).check()


def test_what_a_hook_may_make_is_no_input(packed):
    tables = '[tool.hatch.build]\nforce-include = {"a.txt" = "demo/a.txt"}\nhooks.bundler = {command = "make"}'
    assert not packed({"pyproject.toml": f'[build-system]\nbuild-backend = "hatchling.build"\n{tables}'}).check()


@pytest.mark.parametrize(("code", "is_missed"), [("from .demo import *\n", False), ("OWN = 1\n", True)])
def test_the_init_that_maturin_writes_is_not_missed(dist, code, is_missed):
    pyproject = '[build-system]\nbuild-backend = "maturin"'
    pack_sdist(dist, {"pyproject.toml": pyproject, "rust/Cargo.toml": "", "demo/__init__.py": None})
    make_wheel(dist, {"demo/__init__.py": code})
    assert found_in_sdist(dist) == [("sdist-file-missing", "warning", "demo/__init__.py")] * is_missed


def test_a_script_that_cannot_be_read_is_not_passed_in_silence(packed, dist):
    packed({"setup.py": "print 'two'"})
    make_wheel(dist)
    assert "setup.py cannot be read" in command("check", dist).out


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        (".env", "API_KEY=a1b2c3d4e5f6a7b8c9d0\n", "secret-file"),
        ("demo/__pycache__/a.cpython-311.pyc", "x", "bytecode-file"),
        (".DS_Store", "x", "junk-file"),
        ("env3/pyvenv.cfg", "x", "junk-file"),
        ("build/lib/demo/old.py", "x", "junk-file"),
        ("dist/demo-0.9-py3-none-any.whl", "x", "junk-file"),
    ],
)
def test_secrets_and_litter(packed, name, text, rule):
    assert only(packed({name: text}), rule).paths == (name,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_environment_file_as_windows_saves_it(packed, encoding):
    assert only(packed({".env": "API_KEY=a1b2c3\r\n".encode(encoding)}), "secret-file").paths == (".env",)


@needs_git
def test_a_secret_is_a_fixture_only_if_git_tracks_it(dist, tmp_path):
    tracked = {**SOURCE, ".gitignore": "/tests/.env\n", "tests/app/.env": "A=1\n", ".env.test": "A=1\n"}
    private = dict.fromkeys([".env.ci", "deploy/prod.env", "tests/.env"], "API_KEY=a1b2c3\n")
    project = write_files(commit_all(write_files(tmp_path / "p", tracked)), private)
    make_wheel(dist)
    pack_sdist(dist, tracked | private)
    assert ("secret-file", "warning", *private) in found_in_sdist(dist, "--source", project)


@needs_git
def test_a_broad_pattern_does_not_vouch_for_an_ignored_secret_in_a_wheel(dist, tmp_path):
    settings = f'{PYPROJECT}\n[tool.setuptools.package-data]\ndemo = ["tests/.*"]\n'
    files = {"demo/__init__.py": "", "demo/tests/.env": "API_KEY=a1b2c3\n"}
    project = commit_all(write_files(tmp_path / "p", {**files, "pyproject.toml": settings, ".gitignore": ".env\n"}))
    done = command("check", make_wheel(dist, files), "--source", project)
    assert done.status == 1
    assert "demo/tests/.env" in done.out


def test_what_belongs_to_a_source_is_no_litter(packed):
    names = [".gitignore", ".editorconfig", "demo.egg-info/SOURCES.txt", "tests/data/old.pyc", ".env.example"]
    names += ["tests/env/pyvenv.cfg", "build/lib/bundle.js", "dist/bundle.js", "a/Cargo.toml", "a/Cargo.toml.orig"]
    assert not packed(dict.fromkeys(names, "A=1\n")).check()


@pytest.mark.parametrize("filename", ["demo-2.0.tar.gz", "other-1.0.tar.gz", "demo.tar.gz"])
def test_the_file_name_against_pkg_info(packed, filename):
    assert "demo 1.0" in only(packed(filename=filename), "name-version-mismatch").message


@pytest.mark.parametrize(
    ("in_sdist", "in_wheel", "differ"),
    [
        ("Requires-Dist: six\n", "", True),
        ("", "Requires-Dist: six\n", True),
        ("Requires-Python: >=3.9\n", "Requires-Python: >=3.10\n", True),
        ("Requires-Dist: Six (<2,>=1)\n", "Requires-Dist: six>=1,<2\n", False),
        ("Dynamic: requires-dist\n", "Requires-Dist: six\n", False),
    ],
)
def test_pkg_info_against_the_wheels(dist, in_sdist, in_wheel, differ):
    pack_sdist(dist, metadata=in_sdist)
    make_wheel(dist, metadata=in_wheel)
    assert found_in_sdist(dist) == [("sdist-metadata-mismatch", "warning", "PKG-INFO")] * differ


def test_a_module_of_the_wheels_is_missed_without_a_checkout(dist):
    pack_sdist(dist)
    make_wheel(dist, {"demo/__init__.py": "VALUE = 1\n", "demo/sub/__init__.py": ""})
    assert found_in_sdist(dist) == [("sdist-file-missing", "warning", "demo/sub/__init__.py")]


@needs_git
def test_against_what_git_tracks(dist, tmp_path):
    tracked = {"demo/a.json": "{}", "docs/a.md": "", ".github/ci.yml": "", ".gitignore": "built.js"}
    source = commit_all(write_files(tmp_path / "source", SOURCE | tracked))
    pack_sdist(dist, {"notes.txt": "mine", "demo/built.js": "", "setup.cfg": ""})
    make_wheel(dist)
    assert set(found_in_sdist(dist, "--source", source)) == {
        ("sdist-file-missing", "warning", "demo/a.json"),
        ("sdist-file-untracked", "warning", "notes.txt"),
        ("sdist-file-untracked", "note", "demo/built.js"),
    }


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ({"version": "1.0+local"}, "upload-local-version"),
        ({"name": "De-mo"}, "upload-filename"),
        ({"metadata": "Classifier: No :: Such\n"}, "upload-unknown-classifier"),
        ({"metadata": "License-File: COPYING\n"}, "upload-metadata"),
    ],
)
def test_the_profile_judges_it_as_an_upload(packed, options, rule):
    sdist = packed(**options)
    assert not sdist.check()
    assert [finding.rule for finding in sdist.check(select=["upload-*"]) if finding.severity == "error"] == [rule]


def test_data_of_the_wheels_is_a_note_without_a_checkout(dist):
    pack_sdist(dist)
    make_wheel(dist, {"demo/__init__.py": "VALUE = 1\n", "demo/page.html": "<p>"})
    assert found_in_sdist(dist) == [("sdist-file-missing", "note", "demo/page.html")]


@needs_git
@pytest.mark.parametrize(
    ("path", "more"),
    [
        ("helper.py", {}),
        ("space/part/a.py", {}),
        ("demo/page.html", {"MANIFEST.in": "exclude demo/page.html"}),
    ],
)
def test_a_tracked_file_that_the_wheels_have_is_needed(dist, tmp_path, path, more):
    source = commit_all(write_files(tmp_path / "source", SOURCE | more | {path: "A = 1"}))
    pack_sdist(dist, more)
    make_wheel(dist, {"demo/__init__.py": "VALUE = 1\n", path: "A = 1"})
    assert found_in_sdist(dist, "--source", source) == [("sdist-file-missing", "warning", path)]


@pytest.mark.parametrize(
    ("module", "installed", "lost", "severity"),
    [
        ("src/acme/tides/__init__.py", None, "src/acme/tides/fast.pyx", "warning"),
        ("src/demo/core.py", None, "src/demo/data/a.json", "warning"),
        ("demo/part/core.py", None, "demo/a.json", "warning"),
        ("lib/acme/tides/core.py", "acme/tides/core.py", "lib/acme/tides/a.json", "warning"),
        ("src/acme/tides/__init__.py", "acme/tides/__init__.py", "src/acme/other/__init__.py", "note"),
        ("src/native/generate.py", None, "src/native/a.txt", "note"),
        ("demo/demo/__init__.py", None, "demo/a.json", "note"),
    ],
)
def test_what_a_namespace_package_needs(dist, tmp_path, module, installed, lost, severity):
    source = write_files(tmp_path / "source", {"pyproject.toml": PYPROJECT, "other.py": "", module: "", lost: ""})
    pack_sdist(dist, {"demo/__init__.py": None, "other.py": "", module: ""})
    make_wheel(dist, {"demo/__init__.py": None, installed or "other.py": ""})
    assert found_in_sdist(dist, "--source", source) == [("sdist-file-missing", severity, lost)]


def test_git_is_not_named_where_there_is_none(dist, tmp_path):
    source = write_files(tmp_path / "source", SOURCE | {"demo/a.json": "{}", "docs/a.md": ""})
    pack_sdist(dist, {"notes.txt": "mine"})
    make_wheel(dist)
    out = command("check", dist, "--source", source).out
    assert "in the checkout but not in the sdist: demo/a.json" in out
    assert "in the sdist but not in the checkout: notes.txt" in out
    assert "tracked by" not in out


@needs_git
def test_a_tracked_header_that_the_c_code_includes_is_needed(dist, tmp_path):
    code = {"native/a.c": '#include "used.h"\n#include "made_by_the_build.h"\n'}
    source = commit_all(write_files(tmp_path / "source", SOURCE | code | {"inc/used.h": "", "inc/other.h": ""}))
    pack_sdist(dist, code)
    make_wheel(dist)
    assert found_in_sdist(dist, "--source", source) == [("sdist-file-missing", "warning", "inc/used.h")]


@needs_git
@pytest.mark.parametrize(
    ("packed", "untracked", "is_reported"),
    [
        ({"LICENSE": "terms"}, {}, False),
        ({"legal/COPYING": "terms"}, {}, False),
        ({"NEWS.md": "news"}, {}, False),
        ({"legal/COPYING": "terms", "legal/empty.txt": ""}, {}, False),
        ({"legal/empty.txt": ""}, {}, True),
        ({"LICENSE": "TERMS"}, {}, True),
        ({"notes.txt": "mine"}, {"notes.txt": "mine"}, True),
        ({"LICENSE": "terms"}, {"libs/one/LICENSE": "terms"}, True),
    ],
)
def test_the_build_may_copy_a_tracked_file_from_elsewhere(dist, tmp_path, packed, untracked, is_reported):
    files = {f"libs/one/{name}": text for name, text in (SOURCE | {"docs/news.md": "news"}).items()}
    top = commit_all(write_files(tmp_path / "all", files | {"LICENSE": "terms", "empty.txt": ""}))
    write_files(top, untracked)
    pack_sdist(dist, packed)
    make_wheel(dist)
    expected = [("sdist-file-untracked", "warning", *packed)] * is_reported
    assert found_in_sdist(dist, "--source", top / "libs/one") == expected


@needs_git
def test_in_a_workspace_it_is_compared_with_its_own_member(dist, tmp_path):
    member = SOURCE | {"pyproject.toml": PYPROJECT + '[project]\nname = "Demo"\nversion = "1.0"'}
    files = {f"libs/one/{name}": text for name, text in member.items()}
    source = commit_all(
        write_files(tmp_path / "all", files | {"pyproject.toml": "tool.uv.workspace.members = ['libs/*']"})
    )
    pack_sdist(dist, {"notes.txt": "mine"})
    make_wheel(dist)
    assert found_in_sdist(dist, "--source", source) == [("sdist-file-untracked", "warning", "notes.txt")]


@pytest.mark.parametrize(
    ("error", "named"),
    [
        ("../inc/a.h: No such file or directory", ["inc/a.h"]),
        ("a.h: No such file or directory", ["inc/a.h"]),
        (r"cannot open C:\work\demo-1.0\inc\a.h.", ["inc/a.h"]),
        ("No module named 'helper'", ["helper.py"]),
        ('add_subdirectory given source "build" which is not an existing directory', ["build/a.txt"]),
        ("the build of helper needs data.h", []),
    ],
)
def test_the_files_that_an_error_names(error, named):
    assert named_in(error, ["inc/a.h", "helper.py", "build/a.txt"]) == named


def test_a_pyproject_that_does_not_parse(packed):
    assert "pyproject.toml is not valid TOML" in only(packed({"pyproject.toml": "[project"}), "sdist-corrupt").message


@pytest.mark.parametrize("pack", [bytes, bz2.compress])
def test_a_tar_gz_that_gzip_did_not_pack(dist, pack):
    path = pack_sdist(dist)
    path.write_bytes(pack(gzip.decompress(path.read_bytes())))
    assert "gzip" in only(Sdist(path), "sdist-corrupt").message


@pytest.mark.parametrize(("root", "differs"), [("demo-0.9", True), ("package", True), ("Demo-1.0.0", False)])
def test_the_name_of_the_root_folder(dist, tmp_path, root, differs):
    write_files(tmp_path / root, SOURCE | {"PKG-INFO": "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n"})
    path = shutil.make_archive(dist / "demo-1.0", "gztar", tmp_path, root)
    assert [finding.rule for finding in Sdist(path).check()] == ["name-version-mismatch"] * differs
