import pytest

from pytest_wheelcheck import Sdist
from support.sdists import pack_sdist


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def dist(tmp_path):
    return tmp_path / "dist"


@pytest.fixture
def packed(dist):
    """Makes an Sdist from the arguments of `pack_sdist`, in the folder `dist`."""
    return lambda files=None, **options: Sdist(pack_sdist(dist, files, **options))
