"""Which changes make a new build, and which do not."""

import os

import pytest

from pytest_wheelcheck._settings.build import BuildSettings
from pytest_wheelcheck._sources.building import inputs, reuse
from support.projects import commit_all, make_project, make_quick_project, make_sdist, needs_git, write_files
from support.sources import origin_of

pytestmark = needs_git
FILES = {"tests/test_a.py": "one", ".gitignore": "*.tmp\n/out/\n", "state.tmp": "one", "out/1": "one"}


@pytest.fixture
def reused(tmp_path, build):
    def reused(source=tmp_path / "p", **arguments):
        wheel = build(source, **{"mode": "direct", "isolation": False} | arguments)
        return origin_of(wheel).description.startswith("reused")

    return reused


@pytest.fixture
def needs_access_times(tmp_path):
    path = write_files(tmp_path, {"probe": "a"}) / "probe"
    os.utime(path, (4e8, 5e8))
    path.read_bytes()
    if path.stat().st_atime == 4e8:
        pytest.skip("the file system does not record reading")


def project_with(tmp_path, hook="", files=None, **options):
    return commit_all(make_quick_project(tmp_path / "p", FILES | (files or {}), hook=hook, **options))


@pytest.mark.usefixtures("needs_access_times")
def test_what_the_build_did_not_use_may_be_edited_but_not_added_or_removed(tmp_path, reused):
    project = project_with(tmp_path)
    reused()
    write_files(project, {"tests/test_a.py": "two", "state.tmp": "two", "out/2": ""})
    assert reused()
    for name in ("tests/test_b.py", "demo/new.tmp"):
        write_files(project, {name: ""})
        assert not reused()
    (project / "tests/test_b.py").unlink()
    (project / "tests/test_a.py").unlink()
    assert not reused()


@pytest.mark.usefixtures("needs_access_times")
@pytest.mark.parametrize(
    ("name", "hook"),
    [
        ("demo/test_b.py", ""),
        ("demo/b.tmp", ""),
        ("tests/test_a.py", "import glob; [open(name).read() for name in glob.glob('*/*_a.py')]"),
        ("state.tmp", "import glob; [open(name).read() for name in glob.glob('*.tmp')]"),
        ("out/2", "import glob; [open(name).read() for name in glob.glob('o*/*')]"),
        ("tests/test_a.py", "import subprocess; subprocess.run(['git', 'describe', '--always', '--dirty'])"),
    ],
    ids=["shipped", "shipped and ignored", "read", "read and ignored", "in a folder that was read", "dirty"],
)
def test_what_the_build_used_rebuilds(tmp_path, reused, name, hook):
    project = project_with(tmp_path, hook, {"demo/test_b.py": "x", "demo/b.tmp": "y"})
    assert [reused(), reused()] == [False, True]
    write_files(project, {name: "two"})
    assert not reused()


@pytest.mark.parametrize(
    ("pattern", "name"), [("o*/*.dat", "out/a.dat"), ("*/deep/*.dat", "out/deep/a.dat"), ("e*/*.dat", "empty/a.dat")]
)
def test_a_new_file_that_a_glob_of_the_build_would_find_rebuilds(tmp_path, build, pattern, name):
    hook = f"import glob; files['demo/found'] = str(len(glob.glob({pattern!r}))).encode()"
    project = project_with(tmp_path, hook, {".gitignore": "/out/\n/empty/\n", "out/deep/1": ""})
    (project / "empty").mkdir()
    assert build(project, mode="direct", isolation=False).read_text("demo/found") == "0"
    write_files(project, {name: ""})
    assert build(project, mode="direct", isolation=False).read_text("demo/found") == "1"


def test_without_access_times_every_ignored_file_and_a_dirty_tree_count(tmp_path, reused, monkeypatch):
    monkeypatch.setattr(reuse.BuildWatch, "_was_read", lambda *_: False)
    project = project_with(tmp_path)
    reused()
    for name in ("state.tmp", "tests/test_a.py"):
        write_files(project, {name: "two"})
        assert not reused()
    write_files(project, {"tests/test_a.py": "three"})
    assert reused()


@pytest.mark.usefixtures("needs_access_times")
def test_an_edited_test_outdates_only_the_sdist_that_holds_it(tmp_path, build):
    project = commit_all(make_project(tmp_path / "p", "hatchling", FILES))
    first = build(project, isolation=False)
    write_files(project, {"tests/test_a.py": "two"})
    second = build(project, isolation=False)
    assert second.path == first.path
    assert [origin_of(each).sdist_is_outdated for each in (first, second)] == [False, True]


def test_a_test_that_the_build_reads_from_the_sdist_rebuilds(tmp_path, build):
    project = project_with(tmp_path, "files['demo/a.txt'] = open('tests/test_a.py', 'rb').read().upper()")
    build(project, isolation=False)
    write_files(project, {"tests/test_a.py": "two"})
    assert build(project, isolation=False).read_text("demo/a.txt") == "TWO"


@pytest.mark.parametrize("as_sdist", [False, True])
def test_a_changed_local_build_requirement_rebuilds(tmp_path, build, as_sdist):
    helper = make_quick_project(tmp_path / "the helper", name="helper")
    hook = "import helper; files['demo/value'] = str(helper.VALUE).encode()"
    source = make_quick_project(tmp_path / "p", hook=hook, requires=[f"helper @ {helper.as_uri()}"])
    source = make_sdist(source, tmp_path) if as_sdist else source
    assert build(source, mode="direct").path == build(source, mode="direct").path
    write_files(helper, {"helper/__init__.py": "VALUE = 2\n"})
    assert build(source, mode="direct").read_text("demo/value") == "2"


@pytest.mark.parametrize(
    ("variables", "options", "changed"),
    [
        ({"DEMO_TEMPLATE": "{}/a b.txt"}, {}, "a b.txt"),
        ({"DEMO_FILES": f"x{os.pathsep}wheels/a.whl"}, {}, "wheels/a.whl"),
        ({"CMAKE_ARGS": "-DA=1 -DB=wheels/a.whl"}, {}, "wheels/a.whl"),
        ({"PIP_FIND_LINKS": "wheels"}, {}, "wheels/new.whl"),
        ({"UV_FIND_LINKS": "x,wheels"}, {}, "wheels/a.whl"),
        ({"PIP_CONSTRAINT": "pins.txt"}, {}, "more/pins.txt"),
        ({"PIP_CONSTRAINT": "pins.txt"}, {}, "wheels/a.whl"),
        ({"PIP_CONFIG_FILE": "pip.conf"}, {}, "wheels/new.whl"),
        ({}, {"env": {"ASSETS": "more"}}, "more/deep/new"),
        ({}, {"config_settings": {"args": ("--cross-file=a b.txt",)}}, "a b.txt"),
        ({}, {"constraints": ("a @ file:wheels/a.whl",)}, "wheels/a.whl"),
    ],
)
def test_a_file_that_a_variable_or_a_setting_leads_to_counts(tmp_path, monkeypatch, variables, options, changed):
    files = {
        "a b.txt": "one",
        "wheels/a.whl": "one",
        "pins.txt": "-c more/pins.txt\n",
        "more/pins.txt": f"-c ../pins.txt\na @ {(tmp_path / 'wheels/a.whl').as_uri()}\n",
        "pip.conf": "[global]\nfind-links =\n  wheels\n",
    }
    monkeypatch.chdir(write_files(tmp_path, files))
    settings = BuildSettings(**options)
    variables = {name: value.format(tmp_path) for name, value in variables.items()} | dict(settings.env)
    states = [inputs.of_settings(variables, settings, tmp_path / "p") for _ in range(2)]
    assert states[0] == states[1]
    write_files(tmp_path, {changed: "other"})
    assert inputs.of_settings(variables, settings, tmp_path / "p") != states[0]


def test_a_folder_counts_if_a_script_speaks_of_its_variable(tmp_path, reused, monkeypatch):
    project_with(tmp_path, hook="import os; os.environ['DEMO_ASSETS']")
    for name in ("DEMO_ASSETS", "OTHER"):
        monkeypatch.setenv(name, str(write_files(tmp_path / name, {"a.js": "1"})))
    reused()
    write_files(tmp_path, {"OTHER/a.js": "22"})
    assert reused()
    write_files(tmp_path, {"DEMO_ASSETS/a.js": "22"})
    assert not reused()


def test_an_entry_without_a_receipt_is_not_reused(tmp_path, reused, monkeypatch):
    project_with(tmp_path)
    monkeypatch.setattr(reuse.Receipt, "write", lambda *_: None)
    assert [reused(), reused()] == [False, False]
