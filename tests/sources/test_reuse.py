"""By default each run builds. With `reuse = true`, a wheel is reused while its sdist's contents are the same."""

import pytest

from pytest_wheelcheck import BuildError
from pytest_wheelcheck._settings import load_settings
from pytest_wheelcheck._sources.building import reuse
from support.projects import commit_all, make_project, make_quick_project, make_sdist, needs_git, write_files
from support.sources import build_wheel, origin_of
from support.wheels import make_wheel

pytestmark = pytest.mark.usefixtures("cache_folder")

REUSE = "[tool.wheelcheck.build]\nreuse = true"


@pytest.fixture
def project(tmp_path):
    hook = f"assert not os.path.exists({str(tmp_path / 'flag')!r})"
    return make_quick_project(tmp_path / "p", hook=hook, tables=REUSE)


@pytest.fixture
def reused(project, build):
    return lambda **arguments: origin_of(build(project, **arguments)).description.startswith("reused from the cache")


def test_by_default_a_build_sees_a_change_to_a_file_outside_the_project(tmp_path, build):
    project = make_quick_project(tmp_path / "p", hook=f"files['demo/a'] = open({str(tmp_path / 'a')!r}, 'rb').read()")
    for text in ("one", "two"):
        write_files(tmp_path, {"a": text})
        assert build(project).read_text("demo/a") == text


def test_the_same_sdist_gives_the_earlier_wheel_and_log_with_the_new_sdist(project, build):
    first, second = build(project), build(project, timeout=500)
    assert origin_of(second).description.startswith("reused from the cache, built ")
    assert (second.path, second.log.text) == (first.path, first.log.text)
    assert origin_of(second).sdist.is_file()
    assert origin_of(second).sdist != origin_of(first).sdist


@needs_git
def test_only_a_change_that_reaches_the_sdist_builds_again(tmp_path, build):
    project = commit_all(make_project(tmp_path / "p", "flit-core", tables=f"{REUSE}\nisolation = false"))
    first = build(project)
    commit_all(write_files(project, {"notes.txt": ""}), tag="v2")
    assert build(project).path == first.path
    write_files(project, {"demo/__init__.py": "VALUE = 2\n"})
    assert build(project).read_text("demo/__init__.py") == "VALUE = 2\n"


def test_other_settings_or_any_other_variable_build_again(reused, monkeypatch):
    assert not reused()
    for name in ("PYTEST_XDIST_WORKER", "PYTHONHASHSEED", "SHLVL", "TOX_PACKAGE"):  # a build gets none of these
        monkeypatch.setenv(name, "7")
    assert reused()
    assert not reused(config_settings={"a": "b"})
    for name in ("CFLAGS", "TOX_ENV_NAME", "TERM"):
        monkeypatch.setenv(name, "other")
        assert not reused()


def test_a_build_without_an_sdist_is_never_reused(reused):
    assert [reused(mode="direct"), reused(mode="direct")] == [False, False]


def test_a_given_sdist_is_known_by_its_contents(project, tmp_path):
    def built_from(folder):
        return build_wheel(make_sdist(project, tmp_path / folder), load_settings(project))

    first = built_from("1")
    (project / "demo/__init__.py").touch()
    assert built_from("2").path == first.path
    write_files(project, {"demo/new.py": ""})
    assert "demo/new.py" in built_from("2").files


def test_a_changed_local_requirement_that_the_backend_asks_for_builds_again(tmp_path, build):
    helper = make_wheel(tmp_path / "helper", {"helper.py": "VALUE = b'1'"}, name="helper")
    project = make_quick_project(tmp_path / "p", hook="import helper; files['demo/a'] = helper.VALUE", tables=REUSE)
    with (project / "backend.py").open("a") as backend:
        backend.write(f"def get_requires_for_build_wheel(config_settings): return ['helper @ {helper.as_uri()}']\n")
    assert build(project).path == build(project).path
    make_wheel(tmp_path / "helper", {"helper.py": "VALUE = b'2'"}, name="helper")
    assert build(project).read_text("demo/a") == "2"


def test_a_wheel_is_not_reused_for_ever(reused, monkeypatch):
    reused()
    monkeypatch.setattr(reuse, "MAX_AGE", 0)
    assert not reused()


def test_a_failure_is_not_kept_and_no_older_success_outlives_it(tmp_path, reused):
    reused()
    (tmp_path / "flag").touch()
    with pytest.raises(BuildError):
        reused(rebuild=True)
    (tmp_path / "flag").unlink()
    assert not reused()


@pytest.mark.parametrize("pattern", ["*.whl", "*.log", "entry.json", "local-requirements.json"])
def test_a_damaged_entry_is_built_again(reused, cache_folder, pattern):
    reused()
    [path] = cache_folder.glob(f"*/{pattern}")
    path.write_bytes(path.read_bytes()[:-9] + bytes(9))
    assert [reused(), reused()] == [False, True]
