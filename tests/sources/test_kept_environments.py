"""A build environment is kept for later builds, as long as it is what a new one would be."""

import os
import re
import subprocess
import sys

import pytest

from pytest_wheelcheck import BuildError, BuildLog
from pytest_wheelcheck._settings.build import BuildSettings
from pytest_wheelcheck._sources import cache
from pytest_wheelcheck._sources.building import cache_key, kept
from support.projects import make_quick_project, make_sdist, write_files

pytestmark = pytest.mark.usefixtures("cache_folder")

REPORT = "import helper, sys; files['demo/helper'] = str(helper.VALUE).encode()"


def publish(index, version, name="helper"):
    index.add_wheel({f"{name}.py": f"VALUE = {version}"}, name=name, version=f"{version}.0")


def add_to_backend(project, code):
    with (project / "backend.py").open("a", encoding="utf-8") as backend:
        backend.write(f"\n{code}\n")
    return project


def environments():
    return sorted(cache.root("environments-1").glob("*/venv"))


def test_projects_share_an_environment_until_a_rebuild(tmp_path, index, build):
    publish(index, 1)
    one, other = (make_quick_project(tmp_path / name, hook=REPORT, requires=["helper"]) for name in "ab")
    first = build(one)
    assert index.requests.count("/simple/helper/") == 1  # for the sdist and the wheel together
    publish(index, 2)
    second = build(other)
    assert second.read_text("demo/helper") == "1"
    assert "  - helper==1.0" in second.log.text
    assert second.log.steps == first.log.steps
    assert [build(one, rebuild=rebuild).read_text("demo/helper") for rebuild in (True, False)] == ["2", "2"]
    assert index.requests.count("/simple/helper/") == 2


def test_a_script_named_venv_in_the_current_folder_is_not_run(tmp_path, build, monkeypatch):
    project = make_quick_project(tmp_path / "p")
    write_files(project, {"venv.py": "raise SystemExit('this is the script of the project')"})
    monkeypatch.chdir(project)
    assert build(project).name == "demo"


def test_the_log_has_the_lines_of_python_m_build(tmp_path, index, build):
    publish(index, 1)
    hook = "import warnings; print('said'); warnings.warn('a warning of the backend')"
    project = make_quick_project(tmp_path / "p", hook=hook, requires=["helper"])
    ours = build(project).log
    command = [sys.executable, "-m", "build", "--outdir", tmp_path / "out", project]
    theirs = BuildLog.from_text(subprocess.check_output(command, stderr=subprocess.STDOUT, text=True))
    assert (ours.steps, ours.outcome) == (theirs.steps, "succeeded")
    assert [each.message for each in ours.warnings] == [each.message for each in theirs.warnings] != []
    assert set(theirs.text.splitlines()) <= set(re.sub(r" \(kept .*\)", "", ours.text).splitlines())


def test_what_a_backend_asks_for_is_kept_and_reaches_no_other_project(tmp_path, index, build):
    publish(index, 1)
    asks = "def get_requires_for_build_wheel(config_settings=None): return ['helper']"
    project = add_to_backend(make_quick_project(tmp_path / "a", hook=REPORT), asks)
    assert [build(project).read_text("demo/helper") for _ in range(2)] == ["1", "1"]
    assert index.requests.count("/simple/helper/") == 1
    with pytest.raises(BuildError, match="No module named 'helper'"):
        build(make_quick_project(tmp_path / "b", hook=REPORT))


@pytest.mark.parametrize("as_sdist", [False, True])
def test_a_changed_local_requirement_is_installed_again(tmp_path, build, as_sdist):
    helper = make_quick_project(tmp_path / "the helper", name="helper")
    source = make_quick_project(tmp_path / "p", hook=REPORT, requires=[f"helper @ {helper.as_uri()}"])
    source = make_sdist(source, tmp_path) if as_sdist else source
    build(source, mode="direct")
    assert "(kept from" in build(source, mode="direct").log.text
    write_files(helper, {"helper/__init__.py": "VALUE = 2\n"})
    assert build(source, mode="direct").read_text("demo/helper") == "2"


def test_uv_builds_a_changed_local_requirement_again(tmp_path, build, monkeypatch):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    helper = make_quick_project(tmp_path / "helper", name="helper")
    project = make_quick_project(tmp_path / "p", hook=REPORT, requires=[f"helper @ {helper.as_uri()}"])
    build(project, mode="direct", frontend="uv")
    write_files(helper, {"helper/__init__.py": "VALUE = 2\n"})
    assert build(project, mode="direct", frontend="uv").read_text("demo/helper") == "2"


def test_what_a_build_adds_to_its_environment_reaches_no_other_build(tmp_path, build):
    hook = "import pathlib, sysconfig; pathlib.Path(sysconfig.get_path('purelib'), 'helper.py').write_text('VALUE = 1')"
    build(make_quick_project(tmp_path / "a", hook=hook), mode="direct")
    assert environments() == []
    with pytest.raises(BuildError, match="No module named 'helper'"):
        build(make_quick_project(tmp_path / "b", hook=REPORT), mode="direct")


def test_a_failed_installation_gives_its_cause_and_leaves_no_environment(tmp_path, index, build):
    with pytest.raises(BuildError, match=r"(No matching distribution|Could not find a version).* helper"):
        build(make_quick_project(tmp_path / "p", requires=["helper"]))
    assert environments() == []


def test_the_token_in_a_requirements_url_is_not_kept(tmp_path, index, build):
    url = index.url_of(index.add_wheel({"helper.py": "VALUE = 1"}, name="helper"))
    build(make_quick_project(tmp_path / "p", hook=REPORT, requires=[f"helper @ {url}?key=t0ken-value"]), mode="direct")
    [venv] = environments()
    assert not [path for path in venv.rglob("*") if path.is_file() and b"t0ken-value" in path.read_bytes()]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('requires = []\nbuild-backend = "absent"', "absent"),
        ('requires = "setuptools"', "must be an array of strings"),
        ('requires = []\nbuild-backend = "backend"\nbackend-path = [".."]', "inside source tree"),
    ],
)
def test_a_bad_build_system_is_named(tmp_path, build, table, message):
    with pytest.raises(BuildError, match=message):
        build(make_quick_project(tmp_path / "p", {"pyproject.toml": f"[build-system]\n{table}\n"}))


def test_a_backend_that_exits_without_an_answer_fails_the_build(tmp_path, build):
    with pytest.raises(BuildError, match="no answer to build_wheel"):
        build(make_quick_project(tmp_path / "p", hook="os._exit(0)"), mode="direct")


def make(venv):
    write_files(venv, {"lib/a.py": "one"})


def is_kept(key="key"):
    with kept.borrow(key, make) as environment:
        return environment.age is not None


def edit_in_secret(venv):
    """Change a file, and neither its size nor its time of modification."""
    status = (venv / "lib/a.py").stat()
    while (venv / "lib/a.py").stat().st_ctime_ns == status.st_ctime_ns:
        (venv / "lib/a.py").write_text("two")
        os.utime(venv / "lib/a.py", ns=(status.st_atime_ns, status.st_mtime_ns))


DAMAGE = {
    "added": lambda venv: write_files(venv, {"lib/b.pth": ""}),
    "removed": lambda venv: (venv / "lib/a.py").unlink(),
    "edited": lambda venv: write_files(venv, {"lib/a.py": "three"}),
    "half made": lambda venv: (venv.parent / "seal.json").unlink(),
    "bad seal": lambda venv: write_files(venv.parent, {"seal.json": '{"made": 1}'}),
} | ({} if sys.platform == "win32" else {"edited in secret": edit_in_secret})


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_environment_that_is_not_as_it_was_made_is_made_again(damage):
    assert [is_kept(), is_kept()] == [False, True]
    DAMAGE[damage](*environments())
    assert [is_kept(), is_kept()] == [False, True]


def test_bytecode_is_no_change():
    is_kept()
    write_files(*environments(), {"lib/__pycache__/a.pyc": ""})
    assert is_kept()


def test_an_environment_lasts_a_day_and_is_then_removed(monkeypatch):
    is_kept("one"), is_kept("other")
    monkeypatch.setattr(kept, "MAX_AGE", 0)
    assert not is_kept("one")
    assert environments() == []


def test_builds_at_the_same_time_get_one_each_and_neither_is_pruned(monkeypatch):
    monkeypatch.setattr(cache, "MAX_SIZE", 0)
    with kept.borrow("key", make) as first, kept.borrow("key", make) as second:
        assert environments() == [first.venv, second.venv]
    is_kept("other")
    assert len(environments()) == 1


def test_an_environment_that_is_discarded_during_a_build_lasts_until_its_end():
    with kept.borrow("key", make) as environment:
        kept.discard("key")
        assert not is_kept()
        assert (environment.venv / "lib/a.py").exists()
    assert not environment.venv.exists()


@pytest.mark.parametrize(
    ("requirement", "variables", "constraint", "changed"),
    [
        ("a", {"PIP_FIND_LINKS": "wheels"}, "a<2", "wheels/new.whl"),
        ("a", {"PIP_CONSTRAINT": "pins.txt"}, "a<2", "more/pins.txt"),
        ("a", {"PIP_CONSTRAINT": "pins.txt"}, "a<2", "wheels/a.whl"),
        ("a", {"PIP_CONFIG_FILE": "pip.conf"}, "a<2", "pip.conf"),
        ("a", {"PIP_CONFIG_FILE": "pip.conf"}, "a<2", "wheels/new.whl"),
        ("a", {}, "a @ file:wheels/a.whl", "wheels/a.whl"),
        ("./wheels/a.whl[extra]", {}, "a<2", "wheels/a.whl"),
        ("a @ ${WHEELS}/a.whl ; python_version > '3'", {"WHEELS": "file:wheels"}, "a<2", "wheels/a.whl"),
    ],
)
def test_a_file_that_pip_would_read_counts(tmp_path, monkeypatch, requirement, variables, constraint, changed):
    files = {
        "wheels/a.whl": "one",
        "pins.txt": "-c more/pins.txt\n",
        "more/pins.txt": f"-c ../pins.txt\na @ {(tmp_path / 'wheels/a.whl').as_uri()}\n",
        "pip.conf": "[global]\nfind-links =\n  wheels\n",
    }
    monkeypatch.chdir(write_files(tmp_path, files))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    settings = BuildSettings(constraints=(constraint,))
    before = cache_key.of_installation([requirement], settings)
    assert cache_key.of_installation([requirement], settings) == before
    write_files(tmp_path, {changed: "other"})
    assert cache_key.of_installation([requirement], settings) != before


def test_the_index_and_the_constraints_count_and_other_variables_do_not(monkeypatch):
    before = cache_key.of_installation(["a"], BuildSettings())
    monkeypatch.setenv("DEMO_FLAVOUR", "mint")
    assert cache_key.of_installation(["a"], BuildSettings()) == before
    assert cache_key.of_installation(["a"], BuildSettings(constraints=("a<2",))) != before
    monkeypatch.setenv("PIP_INDEX_URL", "https://example.org/simple")
    assert cache_key.of_installation(["a"], BuildSettings()) != before
