"""The cache's folder, and what is removed from it."""

import os
import time

import pytest

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._sources import cache
from support.projects import make_quick_project, write_files


@pytest.fixture
def project(tmp_path):
    return make_quick_project(tmp_path / "p", hook="files['demo/seen'] = ' '.join(sorted(os.listdir())).encode()")


def test_a_build_leaves_the_wheel_that_another_run_is_reading(project, build):
    old, new = build(project, mode="direct"), build(project, mode="direct", rebuild=True)
    assert old.path != new.path
    old.assert_record_valid()


def test_a_cache_inside_the_project_is_no_part_of_it(project, build, monkeypatch):
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(project / "stored"))
    build(project, mode="direct")
    assert "stored" not in build(project, mode="direct").read_text("demo/seen")


def test_a_cache_that_cannot_be_made_is_a_clear_error(project, build, monkeypatch):
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(project / "pyproject.toml"))
    with pytest.raises(WheelcheckError, match=r"cannot write to the cache at .*set WHEELCHECK_CACHE_DIR"):
        build(project)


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
    hours = {"in-use": 0, "yesterday": 20, "last-week": 170, "last-year": 9000, "partial.old": 30, "run-old": 25}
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


@pytest.mark.parametrize("hours_ago", [2, -2])
def test_publishing_prunes_only_once_an_hour(hours_ago):
    def publish():
        with cache.staging() as folder:
            cache.publish(folder, "key")

    publish()
    idle = write_files(cache.root() / "last-year", {"file": ""})
    os.utime(idle, (0, 0))
    publish()
    assert idle.exists()
    os.utime(cache.root() / cache._LAST_PRUNED, (time.time() - hours_ago * cache.HOUR,) * 2)
    publish()
    assert not idle.exists()
