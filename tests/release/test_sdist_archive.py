"""Reading an sdist, whatever state it is in."""

import gzip
import os
import random
import tarfile
import zipfile
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import Sdist, _limits
from pytest_wheelcheck._wheel import sdistfile
from support.sdists import PYPROJECT, entry, pack_sdist
from support.verdicts import command, fails, only, refuses
from support.wheels import make_wheel

NOISE = random.Random(0).randbytes(20_000)


def test_its_data(packed):
    sdist = packed({"docs/é.txt": "é\n"}, name="my_demo", metadata="Summary: A sample.\n")
    assert (sdist.name, str(sdist.version), sdist.filename) == ("my-demo", "1.0", "my_demo-1.0.tar.gz")
    assert sdist.files == ("PKG-INFO", "docs/é.txt", "my_demo/__init__.py", "pyproject.toml")
    assert sdist.size == sdist.path.stat().st_size
    assert sdist.metadata.summary == "A sample."
    assert list(sdist.glob("docs/*")) == ["docs/é.txt"]
    assert sdist.read_bytes("pyproject.toml") == PYPROJECT.encode()
    assert sdist.read_text("docs/é.txt") == "é\n"
    assert "docs/é.txt" in refuses(sdist.read_text, "docs/e.txt")
    assert not sdist.check()


def test_a_path_that_is_no_file_is_refused(tmp_path):
    assert "does not exist" in refuses(Sdist, tmp_path / "demo-1.0.tar.gz")
    assert "is a folder" in refuses(Sdist, tmp_path)


def test_a_file_too_large_to_keep_is_read_again(packed):
    assert packed({"big.bin": NOISE * 20}).read_bytes("big.bin") == NOISE * 20


def test_a_link_inside_it_is_followed(packed):
    sdist = packed({"docs/README": "Hello"}, more=[entry("demo-1.0/README", tarfile.SYMTYPE, "docs/README")])
    assert sdist.read_text("README") == "Hello"
    assert not sdist.check()


def test_an_old_zip_is_read_too(tmp_path):
    with zipfile.ZipFile(tmp_path / "de-mo-1.0.zip", "w") as archive:
        archive.writestr("de-mo-1.0/PKG-INFO", "Metadata-Version: 1.0\nName: de-mo\nVersion: 1.0\n")
        archive.writestr("de-mo-1.0/setup.py", "")
    sdist = Sdist(tmp_path / "de-mo-1.0.zip")
    assert (sdist.name, sdist.files) == ("de-mo", ("PKG-INFO", "setup.py"))
    assert not sdist.check()


def with_a_bad_header(data):
    plain = bytearray(gzip.decompress(data))
    plain[plain.index(b"demo-1.0/noise")] ^= 1
    return gzip.compress(plain)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:-4], "cut short"),
        (lambda data: data[:-8] + b"\0" * 8, "damaged"),
        (with_a_bad_header, "header"),
        (lambda data: b"", "empty"),
        (lambda data: b"<html>404</html>", "not a tar archive"),
    ],
)
def test_damage_is_one_finding_that_no_selection_hides(packed, dist, damage, words):
    path = packed({"noise": NOISE}).path
    path.write_bytes(damage(path.read_bytes()))
    assert words in only(Sdist(path), "sdist-corrupt").message
    assert words in fails(Sdist(path).assert_valid, select=["secret-file"])
    assert words in refuses(Sdist(path).assert_excludes, "*.pyc")
    make_wheel(dist)
    for sources in ([dist], dist.iterdir()):
        run = command("check", *sources)
        assert (run.status, run.out.splitlines()[1].split()[1]) == (1, "[sdist-corrupt]")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"files": {"PKG-INFO": None}}, "no PKG-INFO"),
        ({"files": {"pyproject.toml": None}}, "cannot be built"),
        ({"more": [entry("other/a.txt")]}, "one folder at its top"),
    ],
)
def test_an_archive_that_is_no_sdist(packed, options, words):
    assert words in only(packed(**options), "sdist-corrupt").message


@pytest.mark.parametrize(
    "member",
    [
        entry("demo-1.0/../../x"),
        entry("/demo-1.0/x"),
        entry("demo-1.0/x", tarfile.SYMTYPE, "../../x"),
        entry("demo-1.0/x", tarfile.SYMTYPE, "/x"),
        entry("demo-1.0/x", tarfile.LNKTYPE, "x"),
        entry("demo-1.0/x", tarfile.FIFOTYPE),
    ],
)
def test_an_unsafe_member(packed, member):
    assert only(packed(more=[member]), "unsafe-path").paths == (member.name,)


@pytest.mark.parametrize(("limit", "value"), [("MEMBERS", 3), ("UNPACKED_SIZE", 10_000), ("NAME_LENGTH", 20)])
def test_a_limit_is_an_error_and_no_verdict(packed, monkeypatch, limit, value):
    monkeypatch.setattr(_limits, limit, value)
    assert "the limit is" in refuses(packed({"noise": NOISE}).check)


def test_none_of_its_code_is_run(packed, dist, tmp_path):
    packed({"setup.py": f"open({os.fspath(tmp_path / 'ran')!r}, 'w')"})
    make_wheel(dist)
    assert command("check", dist).status == 0
    assert not (tmp_path / "ran").exists()


def test_a_setup_cfg_that_breaks_off_is_no_crash(tmp_path):
    path = pack_sdist(tmp_path, {"setup.cfg": "[metadata]\nname = demo\nname = again\n"})
    assert Sdist(path).check(select=["sdist-build-input-missing"]) == ()


@given(st.lists(st.tuples(st.integers(0, 4095), st.integers(0, 255)), min_size=1, max_size=6), st.booleans())
def test_changed_bytes_never_crash(tmp_path_factory, edits, inside):
    path = pack_sdist(tmp_path_factory.getbasetemp() / "fuzzed", {"setup.py": "open('a').read()\n"})
    data = bytearray(gzip.decompress(path.read_bytes()) if inside else path.read_bytes())
    for place, value in edits:
        data[place % len(data)] = value
    path.write_bytes(gzip.compress(data) if inside else data)
    assert all(finding.message for finding in Sdist(path).check())


def test_many_suspect_files_cost_one_more_pass_over_the_archive(packed, monkeypatch):
    monkeypatch.setattr(sdistfile, "_MEMORY_BUDGET", 500)
    files = {f"demo/{index}.pem": "-----BEGIN CERTIFICATE-----\n" * 20 for index in range(30)}
    sdist = packed(files | {"demo/last.pem": "-----BEGIN PRIVATE KEY-----\nMIIE\n"})
    with mock.patch.object(tarfile, "open", wraps=tarfile.open) as opening:
        assert "demo/last.pem" in fails(sdist.assert_valid, select=["secret-file"])
    assert opening.call_count == 2


def test_a_file_that_was_not_kept_is_read_from_its_last_copy(dist, monkeypatch):
    monkeypatch.setattr(sdistfile, "_MEMORY_BUDGET", 0)
    link = entry("demo-1.0/link", tarfile.SYMTYPE, "a")
    sdist = sdistfile.SdistFile(pack_sdist(dist, {"a": "first", "b": "other", "./a": "last"}, more=[link]))
    assert dict(sdist.read_each(["link", "b", "a"])) == {"a": b"last", "b": b"other", "link": b"last"}
