"""Which published release a wheel is compared with, and what else the index's page tells."""

import json
import shutil

import pytest

from pytest_wheelcheck import Wheel, WheelcheckError
from pytest_wheelcheck._cli import main
from support.index import use_index
from support.projects import make_quick_project, make_sdist
from support.sources import fetch_previous
from support.wheels import make_wheel


@pytest.mark.parametrize("hashes", [True, False])
def test_a_tree_at_a_published_version_is_compared_with_that_version(tmp_path, index, hashes):
    index.hashes = hashes
    index.add_wheel(version="1.0")
    published = index.add_wheel(version="1.1")
    changed = Wheel(make_wheel(tmp_path, {"new.py": ""}, version="1.1"))
    assert str(fetch_previous(changed).version) == "1.1"
    assert str(fetch_previous(Wheel(published)).version) == "1.0"
    index.yanked = {published.name}
    assert str(fetch_previous(Wheel(changed.path)).version) == "1.0"


def test_a_platform_that_the_same_version_lacks_is_compared_with_the_release_before(tmp_path, index):
    index.add_wheel(version="1.0", tag="cp312-cp312-win_amd64")
    index.add_wheel(version="1.1", tag="cp312-cp312-macosx_11_0_arm64")
    assert str(fetch_previous(Wheel(make_wheel(tmp_path, version="1.1", tag="cp312-cp312-win_amd64"))).version) == "1.0"


@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"])
def test_a_mistyped_index_proves_no_first_release(tmp_path, index, monkeypatch, variable):
    monkeypatch.setenv(variable, index.url.replace("simple", "simpel"))
    with pytest.raises(WheelcheckError, match="simpel has no page for it, and no list of projects"):
        fetch_previous(Wheel(make_wheel(tmp_path)))


def test_an_index_without_a_root_page_shows_itself_by_a_well_known_project(tmp_path, index):
    index.lists_projects = False
    index.add_wheel(name="pip")
    assert fetch_previous(Wheel(make_wheel(tmp_path))) is None
    assert "/simple/" not in index.requests


@pytest.mark.parametrize(
    ("root_page", "is_index"),
    [
        (b'{"meta": {"api-version": "1.0"}, "projects": []}', True),
        (b"<title>Simple index</title>", True),
        (b'<a href="/simple/other/">other</a>', True),
        (b'<a href="simple/">simple/</a><a href="docs/">docs/</a>', False),
        (b'<a href="other-1.0.tar.gz">other</a>', False),
        (b'<a href="/about">About us</a>', False),
        (b'<input type="password">', False),
        (b"Down for maintenance", False),
    ],
)
def test_a_root_page_must_list_projects(tmp_path, index, root_page, is_index):
    index.answer = lambda path: ("text/html", root_page) if path == "/simple/" else None
    wheel = Wheel(make_wheel(tmp_path))
    if is_index:
        assert fetch_previous(wheel) is None
    else:
        with pytest.raises(WheelcheckError, match="it may not be an index"):
            fetch_previous(wheel)


def test_the_folder_above_an_index_is_no_index(tmp_path, monkeypatch):
    make_wheel(tmp_path / "site/simple/demo", version="0.9")
    use_index(monkeypatch, (tmp_path / "site").as_uri())
    with pytest.raises(WheelcheckError, match="it may not be an index"):
        fetch_previous(Wheel(make_wheel(tmp_path)))


def test_a_quarantined_project_is_no_first_release(tmp_path, index):
    index.page = "text/html", b'<meta name="pypi:project-status" content="quarantined">'
    with pytest.raises(WheelcheckError, match="demo is quarantined at"):
        fetch_previous(Wheel(make_wheel(tmp_path)))


@pytest.fixture
def refusals(tmp_path, capsys, monkeypatch):
    """The messages of upload-closed for the files in dist."""
    monkeypatch.chdir(tmp_path)

    def refusals():
        main(["check", "dist", "--previous", "--profile", "pypi", "--format", "json"])
        report = json.loads(capsys.readouterr().out)
        findings = [finding for file in (*report["wheels"], *report["sdists"]) for finding in file["findings"]]
        return [each["message"] for each in findings if (each["rule"], each["severity"]) == ("upload-closed", "error")]

    return refusals


def test_a_taken_file_name_is_an_error_unless_it_is_the_same_file(tmp_path, index, refusals):
    wheel = make_wheel(tmp_path / "dist")
    sdist = make_sdist(make_quick_project(tmp_path / "project"), tmp_path / "dist")
    index.add_wheel(version="0.9")
    assert refusals() == []
    for file in (wheel, sdist):
        shutil.copy(file, index.folder)
    assert refusals() == []
    index.add_wheel({"other.py": ""})
    (index.folder / sdist.name).write_bytes(b"other")
    assert refusals() == [
        f"{file.name} is already published at {index.url}, with other contents" for file in (wheel, sdist)
    ]


@pytest.mark.parametrize("as_json", [False, True])
def test_an_archived_project_takes_no_uploads(tmp_path, index, refusals, as_json):
    make_wheel(tmp_path / "dist")
    index.add_wheel(version="0.9")
    index.as_json, index.project_status = as_json, "deprecated"
    assert refusals() == []
    index.project_status = "archived"
    assert refusals() == [f"the project is archived at {index.url}, and takes no uploads"]
