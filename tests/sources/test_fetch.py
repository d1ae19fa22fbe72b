import hashlib
import os

import pytest

from pytest_wheelcheck import Wheel, WheelcheckError
from support.index import closed_index_url, serve, use_index
from support.projects import make_quick_project, make_sdist, write_files
from support.sources import fetch_for, fetch_previous, obtain, origin_of
from support.wheels import make_wheel


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def entries(cache_folder):
    return [path for path in cache_folder.iterdir() if path.is_dir()]


@pytest.mark.parametrize("as_json", [False, True])
def test_the_newest_release_that_fits_is_fetched_for_any_platform(index, fetch, as_json):
    index.as_json = as_json
    wanted = index.add_wheel(name="My_Demo", version="1.1+cpu", tag="cp313-cp313-win_amd64")
    for version in ("1.0", "1.2", "1.3", "1.4rc1", "2.0"):
        index.add_wheel(name="My_Demo", version=version, tag="cp313-cp313-win_amd64")
    index.add_wheel(name="My_Demo", version="1.5", tag="cp313-cp313-win32")
    index.yanked = {"My_Demo-1.2-cp313-cp313-win_amd64.whl"}
    index.requires_python = {"My_Demo-1.3-cp313-cp313-win_amd64.whl": ">=3.14", wanted.name: ">=3.13.1"}
    wheel = fetch("my.demo<2", platform="win_amd64", python="3.13")
    assert (wheel.filename, wheel.path.read_bytes()) == (wanted.name, wanted.read_bytes())
    assert origin_of(wheel).description == f"fetched from http://{index.host}"


def test_a_named_release_is_fetched_though_yanked_or_broken_and_only_once(index, plan):
    path = index.add_wheel({"{dist_info}/METADATA": None})
    index.yanked, index.requires_python = {path.name}, {path.name: ">=4"}
    assert obtain(plan("demo==1.0")[0]).filename == path.name
    assert "reused from the cache" in origin_of(obtain(plan("demo==1.0")[0])).description
    assert index.requests.count(f"/files/{path.name}") == 1


def test_pips_configuration_file_and_find_links_apply(tmp_path, index, fetch, monkeypatch):
    make_wheel(tmp_path / "links", name="local")
    with serve(tmp_path / "extra") as extra:
        extra.add_wheel()
        write_files(tmp_path, {"pip.conf": f"[global]\nextra-index-url = {extra.url}\nfind-links = links\n"})
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        monkeypatch.chdir(write_files(tmp_path, {"pip.py": "raise SystemExit('not pip')"}))
        assert [fetch("demo").name, fetch("local==1.0").name] == ["demo", "local"]
        with pytest.raises(WheelcheckError, match="no project named 'demo' was found at"):
            fetch("demo==1.0", index_url=index.url)


def test_a_hash_is_verified(index, fetch, plan, cache_folder):
    path = index.add_wheel()
    for attempt in (
        lambda: fetch("demo==1.0", sha256="0" * 64),
        lambda: obtain(plan(f"{index.url_of(path)}#sha256={'0' * 64}")[0]),
    ):
        with pytest.raises(WheelcheckError, match=f"has the sha256 hash {sha256(path)}, not 000"):
            attempt()
    assert entries(cache_folder) == []
    assert fetch(f"demo @ {index.url_of(path)}", sha256=sha256(path).upper()).name == "demo"


def test_a_url_without_a_hash_is_fetched_afresh(index, fetch):
    url = index.url_of(index.add_wheel())
    fetch(url)
    path = index.add_wheel({"new.py": ""})
    assert "new.py" in fetch(url).files
    assert "new.py" in fetch(path.as_uri()).files


def test_a_download_that_is_cut_short_is_not_kept(index, fetch, cache_folder):
    url = index.url_of(index.add_wheel())
    index.cut_short = True
    with pytest.raises(WheelcheckError, match="the download was cut short"):
        fetch(url)
    assert entries(cache_folder) == []


def test_credentials_are_used_but_neither_shown_nor_stored(index, fetch, plan, cache_folder):
    path = index.add_wheel()
    index.credentials = "me:s3cret"
    url = index.url_of(path).replace("//", "//me:s3cret@") + "?token=s3cret"
    [planned] = plan(url)
    said = [
        planned,
        origin_of(obtain(planned)),
        origin_of(fetch("demo==1.0", index_url=f"http://me:s3cret@{index.host}/simple")),
    ]
    for attempt, message in (
        (lambda: fetch(url.replace("1.0", "2.0")), "404"),
        (lambda: fetch("demo==1.0", index_url=f"http://you:s3cret@{index.host}/simple"), "401.*check the credentials"),
        (lambda: plan(url.replace("me:s3cret", "me:s3cret/#")), "not a valid URL"),
        (lambda: plan(url.replace("me:s3cret", "me:1s3cret/x")), "not a valid URL"),
    ):
        with pytest.raises(WheelcheckError, match=message) as caught:
            attempt()
        said.append(caught.value)
    stored = [(file, file.read_bytes()) for file in cache_folder.rglob("*") if file.is_file()]
    assert "s3cret" not in repr([said, stored])


@pytest.mark.parametrize(
    ("requirement", "message"),
    [
        ("other==1.0", "no project named 'other' was found at http://127.0.0.1"),
        ("demo==3.0", "no release matches demo==3.0; there are 2.0, 1.0"),
        ("demo==1.0", "no wheel for cp312 on win_amd64; 1.0 has cp312-cp312-win32"),
        ("demo==2.0", r"no published wheel, only an sdist; build it with build_wheel\('demo==2.0'\)"),
        ("http://127.0.0.1/demo-2.0.tar.gz", "is not a wheel; build it with build_wheel"),
        ("dist/demo-1.0-py3-none-any.whl", r"with Wheel\(path\)"),
    ],
)
def test_what_cannot_be_fetched_is_explained_and_no_sdist_is_touched(index, fetch, requirement, message):
    index.add_wheel(tag="cp312-cp312-win32")
    write_files(index.folder, {"demo-2.0.tar.gz": ""})
    with pytest.raises(WheelcheckError, match=message):
        fetch(requirement, platform="win_amd64", python="3.12")
    assert not any(path.startswith("/files") for path in index.requests)


def test_an_index_that_is_down_is_not_taken_for_an_empty_one(tmp_path, fetch, monkeypatch):
    use_index(monkeypatch, closed_index_url())
    monkeypatch.setenv("PIP_FIND_LINKS", make_wheel(tmp_path / "links", version="0.1").parent.as_uri())
    with pytest.raises(WheelcheckError, match=r"cannot reach the index to look for demo==1.0: http://127.*refused"):
        fetch("demo==1.0")
    with pytest.raises(WheelcheckError, match=r"cannot reach the index to look for the release before demo 1\.0"):
        fetch_previous(Wheel(make_wheel(tmp_path)))
    assert str(fetch("demo==0.1").version) == "0.1"


@pytest.mark.parametrize("status", [403, 503])
def test_an_index_that_refuses_does_not_make_a_first_release(tmp_path, index, status):
    index.status = status
    with pytest.raises(WheelcheckError, match="cannot reach the index"):
        fetch_previous(Wheel(make_wheel(tmp_path)))


def test_a_first_release_has_no_previous_one(tmp_path, index):
    wheel = Wheel(make_wheel(tmp_path))
    assert fetch_previous(wheel) is None
    index.add_wheel(version="1.0")
    index.add_wheel(version="1.1")
    assert fetch_previous(wheel) is None


@pytest.mark.parametrize(
    ("version", "previous"),
    [("2.1", "2.0"), ("2.0.0", "2.0"), ("2.0rc2.dev1", "1.9"), ("2.0rc2", "2.0rc1"), ("2.0.1.dev3+gabc", "2.0")],
)
def test_the_previous_release_is_the_newest_that_users_have_for_the_platform(tmp_path, index, version, previous):
    for each in ("1.8", "1.9", "1.10", "2.0rc1", "2.0"):
        index.add_wheel(version=each, tag="cp311-cp311-manylinux_2_17_x86_64")
    for each in ("1.9", "1.11"):
        index.add_wheel(version=each, tag="cp312-cp312-win_amd64")
    index.yanked = {"demo-1.10-cp311-cp311-manylinux_2_17_x86_64.whl"}
    wheel = Wheel(make_wheel(tmp_path, version=version, tag="cp312-cp312-linux_x86_64"))
    assert fetch_previous(wheel).filename == f"demo-{previous}-cp311-cp311-manylinux_2_17_x86_64.whl"


def test_earlier_releases_without_a_comparable_wheel_are_an_error(tmp_path, index):
    index.add_wheel(version="0.9", tag="cp312-cp312-win_amd64")
    with pytest.raises(WheelcheckError, match=r"no earlier release of demo has a wheel.*0.9 has only cp312-cp312-win"):
        fetch_previous(Wheel(make_wheel(tmp_path, tag="cp312-cp312-macosx_11_0_arm64")))


def test_any_source_gives_the_wheel_that_compares_best(tmp_path, index):
    wheel = Wheel(make_wheel(tmp_path, tag="cp312-cp312-win_amd64"))
    for version in ("0.8", "0.9", "1.0"):
        for tag in ("cp311-cp311-win_amd64", "cp312-cp312-win_amd64", "cp312-cp312-win32"):
            index.add_wheel(version=version, tag=tag)
    index.add_wheel(name="other", version="0.9.5")
    make_sdist(make_quick_project(tmp_path / "p", version="0.7"), tmp_path, version="0.7")
    assert fetch_for("demo==0.8", wheel, tmp_path).filename == "demo-0.8-cp312-cp312-win_amd64.whl"
    assert fetch_for(os.fspath(index.folder), wheel, tmp_path).filename == "demo-0.9-cp312-cp312-win_amd64.whl"
    assert fetch_for("demo-0.7.tar.gz", wheel, tmp_path).filename == "demo-0.7-py3-none-any.whl"
    with pytest.raises(WheelcheckError, match="has no wheel that can be compared"):
        fetch_for(f"{index.folder}/*0.9*win32.whl", wheel, tmp_path)


@pytest.mark.parametrize("as_json", [False, True])
def test_a_number_too_long_for_python_in_an_index_page_is_invalid(index, fetch, as_json):
    number = "9" * 5_000
    wheel = index.add_wheel()
    index.as_json, index.requires_python = as_json, {wheel.name: f">=3.{number}"}
    content_type, page = index.answer("/simple/demo/")
    assert fetch("demo").filename == wheel.name
    index.page = content_type, page.replace(b"demo-1.0-", f"demo-{number}-".encode())
    with pytest.raises(WheelcheckError):
        fetch("demo>1")
