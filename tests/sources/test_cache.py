import os
import time

import pytest

from pytest_wheelcheck import BuildError, WheelcheckError
from pytest_wheelcheck._sources import cache
from pytest_wheelcheck._sources.building import build as building
from pytest_wheelcheck._sources.checkout import tree
from support.projects import make_quick_project, make_sdist, write_files
from support.sources import origin_of


@pytest.fixture
def project(tmp_path):
    return make_quick_project(tmp_path / "p", hook=f"assert not os.path.exists({str(tmp_path / 'flag')!r})")


@pytest.fixture
def reused(project, build):
    """Builds the project in the quickest way, and says whether the cache answered."""
    quick = {"mode": "direct", "isolation": False}
    return lambda **arguments: "reused from the cache" in origin_of(build(project, **quick | arguments)).description


def test_unchanged_source_reuses_the_wheel_its_sdist_and_its_log(project, build):
    first, second = build(project), build(project, timeout=500)
    assert origin_of(first).description.startswith("built from a copy of")
    assert origin_of(second).description.startswith("reused from the cache, built ")
    assert (second.path, origin_of(second).sdist, second.log.text) == (
        first.path,
        origin_of(first).sdist,
        first.log.text,
    )


def test_an_sdist_is_known_by_its_contents(project, tmp_path, build):
    first = make_sdist(project, tmp_path / "1")
    again = write_files(tmp_path / "2", {first.name: first.read_bytes()}) / first.name
    assert build(first).path == build(again).path
    write_files(project, {"demo/new.py": ""})
    assert "demo/new.py" in build(make_sdist(project, tmp_path / "1")).files


def test_changed_source_or_settings_rebuild(project, reused):
    assert not reused()
    write_files(project, {"demo/new.py": ""})
    assert not reused()
    for arguments in ({"config_settings": {"a": "b"}}, {"env": {"TERM": "x"}}, {"frontend": "uv"}, {"isolation": True}):
        assert not reused(**arguments)
    assert reused()


def test_variables_rebuild_unless_they_are_volatile(reused, monkeypatch):
    reused()
    for name in ("PYTEST_XDIST_WORKER", "PYTHONHASHSEED", "TERM", "SHLVL", "COLUMNS", "TOX_PACKAGE", "SSH_AUTH_SOCK"):
        monkeypatch.setenv(name, "7")
    assert reused()
    for name in ("CFLAGS", "DEMO_WITH_CUDA"):
        monkeypatch.setenv(name, "1")
        assert not reused()


def test_a_changed_constraints_file_rebuilds(tmp_path, reused, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"pins.txt": "a<1"}))
    monkeypatch.setenv("PIP_CONSTRAINT", "pins.txt")
    reused()
    write_files(tmp_path, {"pins.txt": "a<20"})
    assert not reused()


def test_an_entry_is_not_trusted_for_ever(reused, monkeypatch):
    reused()
    monkeypatch.setattr(building, "MAX_AGE", 0)
    assert not reused()


def test_a_rebuild_leaves_the_wheel_that_another_run_is_reading(project, build):
    old, new = build(project, mode="direct"), build(project, mode="direct", rebuild=True)
    assert old.path != new.path
    old.assert_record_valid()
    assert build(project, mode="direct").path == new.path


def test_a_failure_is_not_kept_and_no_older_success_outlives_it(tmp_path, reused):
    reused()
    (tmp_path / "flag").touch()
    with pytest.raises(BuildError):
        reused(rebuild=True)
    (tmp_path / "flag").unlink()
    assert not reused()


@pytest.mark.parametrize("pattern", ["*.whl", "*.log", "entry.json", "receipt.json"])
def test_a_damaged_entry_is_built_again(reused, cache_folder, pattern):
    reused()
    [path] = cache_folder.glob(f"*/{pattern}")
    path.write_bytes(path.read_bytes()[:-9] + bytes(9))
    assert not reused()
    assert reused()


def test_a_file_saved_while_the_copy_is_made_does_not_poison_the_cache(project, reused, monkeypatch):
    copy_to = tree.Tree.copy_to
    with monkeypatch.context() as patch:
        patch.setattr(
            tree.Tree, "copy_to", lambda *both: write_files(project, {"demo/__init__.py": ""}) and copy_to(*both)
        )
        reused()
    write_files(project, {"demo/__init__.py": "VALUE = 1\n"})
    assert not reused()


def test_a_cache_inside_the_project_is_no_part_of_it(project, reused, monkeypatch):
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(project / "cache"))
    assert [reused(), reused()] == [False, True]


def test_a_cache_that_cannot_be_made_is_a_clear_error(project, reused, monkeypatch):
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(project / "pyproject.toml"))
    with pytest.raises(WheelcheckError, match=r"cannot write to the cache at .*set WHEELCHECK_CACHE_DIR"):
        reused()


@pytest.mark.skipif(os.name != "posix", reason="the fallback is for POSIX")
def test_a_user_without_a_home_gets_a_private_cache_in_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("WHEELCHECK_CACHE_DIR")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    private = cache.root().parent
    assert private.parent == tmp_path
    private.chmod(0o777)
    with pytest.raises(WheelcheckError, match="cannot write to the cache"):
        cache.root()


def test_pruning_removes_the_idle_and_the_excess_but_nothing_in_use(monkeypatch, cache_folder):
    monkeypatch.setattr(cache, "MAX_SIZE", 250)
    hours = {"in-use": 0, "yesterday": 20, "last-week": 170, "last-year": 9000, "partial.old": 30}
    for name, idle in hours.items():
        folder = write_files(cache.root() / name, {"file": bytes(100)})
        os.utime(folder, (time.time() - idle * 3600,) * 2)
    mine = write_files(cache_folder.parent / "unrelated", {"file": ""})
    os.utime(mine, (0, 0))
    cache.prune()
    assert [name for name in hours if (cache_folder / name).exists()] == ["in-use", "yesterday"]
    monkeypatch.setattr(cache, "MAX_SIZE", 1)
    cache.prune()
    assert [name for name in hours if (cache_folder / name).exists()] == ["in-use"]
    assert mine.exists()
