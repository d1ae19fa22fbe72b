import tarfile

from pytest_wheelcheck import Sdist
from support.sdists import entry, pack_sdist
from support.verdicts import refuses


def test_an_sdist_unpacks_beside_other_files_and_replaces_none(tmp_path):
    sdist = Sdist(pack_sdist(tmp_path, {"notes.txt": "packed"}))
    project = sdist.unpack(tmp_path)
    assert project == tmp_path / "demo-1.0"
    assert (project / "notes.txt").read_text() == "packed"
    (project / "notes.txt").write_text("edited")
    assert "exists" in refuses(sdist.unpack, tmp_path)
    assert (project / "notes.txt").read_text() == "edited"


def test_an_unsafe_sdist_leaves_nothing(tmp_path):
    sdist = Sdist(pack_sdist(tmp_path, more=[entry("../outside")]))
    assert "outside its folder" in refuses(sdist.unpack, tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []


def test_an_sdist_is_a_path(tmp_path):
    with tarfile.open(Sdist(pack_sdist(tmp_path))) as archive:
        assert "demo-1.0/PKG-INFO" in archive.getnames()
