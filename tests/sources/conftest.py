import pytest

from pytest_wheelcheck._settings import Settings
from pytest_wheelcheck._sources import planned
from support import sources
from support.index import index  # noqa: F401
from support.projects import need_uv


@pytest.fixture
def cache_folder(tmp_path_factory, monkeypatch):
    """An empty cache, in place of the one that all tests share. Gives the folder of its entries."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(folder))
    return folder / "entries-1"


@pytest.fixture
def build(tmp_path):
    def build(source, **arguments):
        if arguments.get("frontend") == "uv":
            need_uv()
        return sources.build_wheel(source, Settings(root=tmp_path), **arguments)

    return build


@pytest.fixture
def fetch(tmp_path, cache_folder):
    return lambda source, **arguments: sources.fetch_wheel(source, Settings(root=tmp_path), **arguments)


@pytest.fixture
def plan(tmp_path, cache_folder):
    return lambda source: planned.plan(str(source), Settings(root=tmp_path), tmp_path)
